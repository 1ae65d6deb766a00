// Everything that rocprofv3 writes: rocpd databases, JSON and CSV. One run may write all three.

#include <algorithm>
#include <iterator>
#include <utility>

#include "import/format.hpp"
#include "import/formats/amd/settle.hpp"
#include "import/formats/rocpd/database.hpp"
#include "import/formats/rocprof_compute/roofline.hpp"
#include "import/formats/rocprofv3/csv.hpp"
#include "import/formats/rocprofv3/json.hpp"
#include "import/join/grouping.hpp"
#include "import/text/numbers.hpp"

namespace memroof::import::rocprofv3 {
namespace {

// Each line of a counter list runs the program again, into pmc_<N>/ or pmc_<N>/<host>/.
std::uint32_t pass_of_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  const auto whole = std::filesystem::weakly_canonical(folder, ignored);
  for (const auto& each : {whole.filename(), whole.parent_path().filename()}) {
    const std::string& name = each.native();
    if (!name.starts_with("pmc_") && !name.starts_with("pass_")) continue;
    const auto number = text::parse_integer(name.substr(name.find('_') + 1));
    if (number && std::in_range<std::uint32_t>(*number)) return *number;
  }
  return 0;
}

// The newest ROCm Compute Profiler leaves its passes as they were written, in <workload>/out/.
std::optional<std::filesystem::path> roofline_of_workload(const std::filesystem::path& folder) {
  std::error_code ignored;
  for (auto above = std::filesystem::weakly_canonical(folder, ignored); above.has_relative_path();
       above = above.parent_path()) {
    if (above.filename() != "out") continue;
    const auto file = above.parent_path() / "roofline.csv";
    return std::filesystem::exists(file, ignored) ? std::optional(file) : std::nullopt;
  }
  return std::nullopt;
}

bool adds_nothing_to(const profile::Profile& known, const profile::Profile& other) {
  return other.launches.size() <= known.launches.size() &&
         other.transfers.size() <= known.transfers.size() &&
         other.api_calls.size() <= known.api_calls.size() &&
         other.counter_tables.size() <= known.counter_tables.size() && same_execution(known, other);
}

void add_new_parts(std::vector<Part>& known, std::vector<Part> found) {
  std::erase_if(found, [&](const Part& part) {
    const profile::Profile& held = part.profile;
    // Launchers and shells leave files too, with no GPU work in them.
    if (held.launches.empty() && held.transfers.empty() && held.api_calls.empty()) return true;
    return std::ranges::any_of(known,
                               [&](const Part& k) { return adds_nothing_to(k.profile, held); });
  });
  std::ranges::move(found, std::back_inserter(known));
}

bool recognises(const InputFile& file) {
  return rocpd::is_database(file) || is_json(file) || is_csv(file);
}

std::vector<Part> read(const Request& request) {
  // The fullest form first: CSV lacks the sizes of copies.
  std::vector<Part> parts;
  for (const InputFile& file : request.files) {
    if (rocpd::is_database(file)) add_new_parts(parts, rocpd::read_database(file));
  }
  for (const InputFile& file : request.files) {
    if (is_json(file)) add_new_parts(parts, read_json(file));
  }
  add_new_parts(parts, read_csv(request));
  const std::uint32_t pass = pass_of_folder(request.folder);
  const auto roofline = pass > 0 ? roofline_of_workload(request.folder) : std::nullopt;
  for (Part& part : parts) {
    part.profile.runs.front().pass = pass;
    amd::settle(part.profile);
    if (roofline) rocprof_compute::add_ceilings(*roofline, part.profile);
  }
  return parts;
}

}  // namespace

extern const Format format{"rocprofv3 CSV, JSON and rocpd", recognises, read};

}  // namespace memroof::import::rocprofv3
