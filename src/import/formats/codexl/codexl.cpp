// The .atp traces and counter tables of CodeXL and the Radeon Compute Profiler.

#include "import/format.hpp"
#include "import/formats/codexl/session.hpp"
#include "import/text/table.hpp"
#include "support/pattern.hpp"

namespace memroof::import::codexl {
namespace {

bool is_atp(const InputFile& file) {
  static const support::Pattern mark(
      R"((?m)^\x{FEFF}?(TraceFileVersion=|=====.*(API Trace|Timestamp) Output=====))");
  return mark.found_in(file.head);
}

bool recognises(const InputFile& file) {
  return is_atp(file) || text::has_columns(file, {"Method", "ExecutionOrder"});
}

std::vector<Part> read_file(const InputFile& file, const CounterFilter& wants_counter) {
  Session session;
  if (is_atp(file)) {
    read_atp(file.path, session);
  } else {
    read_counters(file.path, wants_counter, session);
  }
  if (session.profile().devices.empty()) {
    throw NothingMeasured(file.path,
                          "the file holds no kernel or transfer. Check that the program used the "
                          "GPU, and that the file is whole.");
  }
  std::vector<Part> parts;
  parts.push_back({file.path, session.builder.finish()});
  return parts;
}

std::vector<Part> read(const Request& request) { return read_each_file(request, read_file); }

}  // namespace

extern const Format format{"CodeXL traces (.atp) and counter CSV", recognises, read};

}  // namespace memroof::import::codexl
