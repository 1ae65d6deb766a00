// The results of rocprof v1 and v2: CSV files of counters or times, and v1's trace.

#include <algorithm>

#include "import/format.hpp"
#include "import/formats/amd/dispatch_table.hpp"
#include "import/formats/amd/settle.hpp"
#include "import/formats/amd/wide_counters.hpp"
#include "import/formats/rocprof/rocminfo.hpp"
#include "import/formats/rocprof/trace.hpp"

namespace memroof::import::rocprof {
namespace {

bool is_results_table(const InputFile& file) {
  return amd::is_dispatch_table(file) && !amd::is_from_rocprofv3(file);
}

std::string_view results_name(const InputFile& file) {
  const std::string_view name = file.name;
  return name.substr(0, name.ends_with(".sysinfo.txt") ? name.rfind(".sys") : name.rfind('.'));
}

// The description saved with this file, else any in the folder: counter runs come without one.
Rocminfo rocminfo_for(const InputFile& file, const std::vector<InputFile>& descriptions) {
  Rocminfo rocminfo;
  if (descriptions.empty()) return rocminfo;
  const auto own = std::ranges::find(descriptions, results_name(file), results_name);
  rocminfo.add_file(own != descriptions.end() ? *own : descriptions.front());
  return rocminfo;
}

// rocprof makes the JSON from the database of the same name, and leaves some of it out.
bool repeats_a_database(const InputFile& json, const Request& request) {
  return std::ranges::any_of(request.files, [&](const InputFile& other) {
    return is_trace_database(other) && results_name(other) == results_name(json);
  });
}

std::optional<Part> read_results(const InputFile& file, Rocminfo rocminfo, const Request& request) {
  if (is_trace_database(file)) {
    return part_of_trace(read_trace_database(file), file.path, rocminfo.agents());
  }
  if (is_trace_json(file)) {
    if (repeats_a_database(file, request)) return std::nullopt;
    Trace trace = read_trace_json(file, rocminfo);
    return part_of_trace(std::move(trace), file.path, rocminfo.agents());
  }
  Part part = amd::read_wide_counters(file, "rocprof", rocminfo.agents());
  amd::settle(part.profile);
  return part;
}

bool recognises(const InputFile& file) {
  return is_trace_database(file) || is_trace_json(file) || is_rocminfo(file) ||
         is_results_table(file);
}

std::vector<Part> read(const Request& request) {
  std::vector<InputFile> descriptions = request.neighbours();
  descriptions.insert(descriptions.begin(), request.files.begin(), request.files.end());
  std::erase_if(descriptions, std::not_fn(is_rocminfo));

  std::vector<Part> parts;
  for (const InputFile& file : request.files) {
    if (is_rocminfo(file)) continue;
    auto part = read_results(file, rocminfo_for(file, descriptions), request);
    if (part && !part->profile.processes.empty()) parts.push_back(std::move(*part));
  }
  return parts;
}

}  // namespace

extern const Format format{"rocprof v1 and v2 results", recognises, read};

}  // namespace memroof::import::rocprof
