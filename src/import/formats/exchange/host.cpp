// pid,span,start_ns,end_ns,thread,correlation,name,process
// 884,api,1798219719698360001,1798219719698366420,884,17,cudaLaunchKernel,0

#include <fmt/ranges.h>

#include <functional>

#include "import/formats/exchange/fields.hpp"
#include "profile/operator_inputs.hpp"

namespace memroof::import::exchange {
namespace {

void check_inputs(const text::Table& table, const profile::Profile& profile,
                  const profile::OperatorCall& call) {
  if (call.inputs == profile::no_id || profile::parse_inputs(profile.names[call.inputs])) return;
  table.fail(fmt::format(
      "the inputs '{:.60}' are not of the form f32[8,512]; scalar=1. Mend or empty the field.",
      profile.names[call.inputs]));
}

}  // namespace

void read_host(const std::filesystem::path& path, Recording& recording) {
  text::Table table(path, {.required = {"start_ns", "span", "thread", "name"}});
  TimeColumns times(table);
  auto& profile = recording.builder.profile;
  std::vector<std::string_view> spans;
  std::vector<std::function<void()>> readers;
  profile::for_each_table(profile, [&]<typename Row>(std::vector<Row>& rows) {
    if constexpr (!profile::table_of<Row>.host_span.empty()) {
      spans.push_back(Row::table.host_span);
      readers.emplace_back([&, reader = RowReader<Row>(table, &times, recording)]() mutable {
        rows.push_back(reader.read());
        if constexpr (std::same_as<Row, profile::OperatorCall>)
          check_inputs(table, profile, rows.back());
      });
    }
  });
  for (const auto span = table.column("span"); table.next_row();) {
    const auto found = std::ranges::find_if(
        spans, [&](auto word) { return support::equal_ignoring_case(table.text(span), word); });
    if (found == spans.end()) {
      table.fail(fmt::format("the span '{:.60}' is none of {}. Mend or delete the row.",
                             table.text(span), fmt::join(spans, ", ")));
    }
    readers[found - spans.begin()]();
    text::note_if_unterminated(table, profile);
  }
  times.check_precision(profile);
}

}  // namespace memroof::import::exchange
