// pid,span,start_ns,end_ns,thread,correlation,name,process
// 884,api,1798219719698360001,1798219719698366420,884,17,cudaLaunchKernel,0

#include <fmt/core.h>

#include "import/exchange/recording.hpp"
#include "profile/operator_inputs.hpp"
#include "support/spreadsheet.hpp"
#include "support/text.hpp"

namespace memroof::import::exchange {
namespace {

profile::Id read_operator_inputs(text::Table& table, std::optional<text::Column> column,
                                 Recording& recording) {
  const auto inputs = support::cell_text(table.text(column));
  if (inputs.empty()) return profile::no_id;
  if (!profile::parse_inputs(inputs)) {
    table.fail(fmt::format(
        "the inputs '{:.60}' are not of the form f32[8,512]; scalar=1. Mend or empty the field.",
        inputs));
  }
  return recording.builder.name(inputs);
}

}  // namespace

void read_host(const std::filesystem::path& path, Recording& recording) {
  text::Table table(path, {.required = {"start_ns", "span", "thread"}});
  TimeColumns times(table);
  const auto kind = table.column("span");
  const auto thread = table.column("thread");
  const auto name = table.column("name");
  const auto pid = table.find("pid");
  const auto process = table.find("process");
  const auto correlation = table.find("correlation");
  const auto inputs = table.find("inputs");
  auto& profile = recording.builder.profile;
  while (table.next_row()) {
    const auto is_kind = [&](std::string_view word) {
      return support::equal_ignoring_case(table.text(kind), word);
    };
    const auto owner = recording.process(table.integer(process), table.integer(pid));
    const auto link = static_cast<std::uint64_t>(table.integer(correlation).value_or(0));
    const auto read_span = [&] {
      const auto [start_ns, end_ns] = times.read_required();
      return profile::HostSpan{
          .start_ns = start_ns,
          .end_ns = end_ns,
          .name = recording.builder.name(support::cell_text(table.text(name))),
          .process = owner,
          .thread = static_cast<std::uint32_t>(read_count(table, thread).value_or(0))};
    };
    if (is_kind("api")) {
      profile.api_calls.push_back({read_span(), link});
    } else if (is_kind("range")) {
      profile.ranges.push_back({read_span()});
    } else if (is_kind("operator")) {
      profile.operator_calls.push_back(
          {read_span(), read_operator_inputs(table, inputs, recording), link});
    } else if (is_kind("queue")) {
      const auto [queued_ns, submitted_ns] = times.read_each();
      profile.queue_times.push_back({queued_ns, submitted_ns, owner, link});
    } else {
      table.fail(fmt::format(
          "the span '{:.60}' is not api, range, operator or queue. Mend or delete the row.",
          table.text(kind)));
    }
    text::note_if_unterminated(table, recording.builder.profile);
  }
  times.check_precision(profile);
}

}  // namespace memroof::import::exchange
