#include "profile/store/format_1.hpp"

namespace memroof::profile::store {

Contents contents_of_format_1(const Database& database) {
  Contents contents;
  for (const char* name :
       {"runs", "devices", "processes", "kernels", "shapes", "names", "losses", "notes"}) {
    contents[name] = {name};
  }
  const std::map<std::string, std::string> columns{{"start", "start_ns"},
                                                   {"duration", "end_ns"},
                                                   {"dispatch_less_id", "dispatch"},
                                                   {"queued", "queued_ns"},
                                                   {"submitted", "submitted_ns"}};
  const auto add = [&](const char* name, const char* stored_name, bool optional = false) {
    auto sums = database.prepare("SELECT row_count, checksum FROM checksums WHERE table_name = ?");
    sums.bind(1, stored_name);
    if (sums.step()) {
      contents[name] = {stored_name, sums.integer(0), sums.integer(1), columns};
    } else if (!optional || database.has_table(stored_name)) {
      fail_as_changed(database, stored_name);
    }
  };
  add("launches_groups", "launch_sites");
  add("launches_rows", "launch_rows");
  add("transfers_groups", "transfer_sites");
  add("transfers_rows", "transfer_rows");
  add("api_calls_groups", "host_sites");
  add("api_calls_rows", "api_call_rows");
  add("ranges_groups", "host_sites");
  add("ranges_rows", "range_rows");
  add("operator_calls_groups", "host_sites");
  add("operator_calls_rows", "operator_call_rows", true);
  add("queue_times_rows", "queue_time_rows", true);
  return contents;
}

}  // namespace memroof::profile::store
