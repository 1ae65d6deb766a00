#include "import/formats/ncu/pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "import/builder_helpers.hpp"
#include "import/formats/ncu/labels.hpp"
#include "import/formats/ncu/units.hpp"
#include "import/text/header.hpp"

namespace memroof::import::ncu {
namespace {

// The leading columns, which both layouts share.
class Headings {
 public:
  Headings(text::Table& table, Launches& launches)
      : table_(&table),
        launches_(&launches),
        invocations_(table.find("Invocations")),
        id_(invocations_ ? std::nullopt : std::optional(table.column("ID"))),
        pid_(table.column("Process ID")),
        kernel_(table.column("Kernel Name")),
        command_(table.find("Process Name")),
        stream_(table.find("Stream")),
        block_(table.find("Block Size")),
        grid_(table.find("Grid Size")),
        device_(table.find_any({"Device", "Device Id"})),
        capability_(table.find("CC")) {}

  // The launch that the table's current row is about.
  profile::Id launch_of_row() {
    text::Table& table = *table_;
    text::note_if_unterminated(table, launches_->profile());
    const std::int64_t id = id_ ? table.required_integer(*id_) : 0;
    const auto pid = table.integer(pid_);
    const auto kernel = table.text(kernel_);
    // A summary's rows have no id.
    const std::string job = id_ ? ""
                                : fmt::format("{}|{}|{}|{}", kernel, table.text(grid_),
                                              table.text(block_), table.text(device_));
    const auto [place, is_new] = known_.try_emplace({id, pid, job});
    if (is_new) {
      const Heading heading{
          .id = id_ ? id : std::ssize(known_) - 1,
          .pid = pid,
          .kernel = kernel,
          .command = table.text(command_),
          .stream = table.integer(stream_).value_or(0),
          .grid = sizes_in(table.text(grid_)),
          .block = sizes_in(table.text(block_)),
          .device = table.text(device_),
          .capability = table.text(capability_),
          .invocations = id_ ? std::nullopt : std::optional(table.required_integer(*invocations_))};
      place->second = {launches_->add(heading), std::hash<std::string_view>()(kernel)};
    } else if (place->second.second != std::hash<std::string_view>()(kernel)) {
      table.fail(
          fmt::format("launch {} has another kernel name than in its earlier rows. If outputs were "
                      "pasted together, keep the header of each.",
                      id));
    }
    return place->second.first;
  }

 private:
  using Optional = std::optional<text::Column>;

  text::Table* table_;
  Launches* launches_;
  Optional invocations_, id_;
  text::Column pid_, kernel_;
  Optional command_, stream_, block_, grid_, device_, capability_;
  // Each launch, with the hash of its kernel's name.
  std::map<std::tuple<std::int64_t, std::optional<std::int64_t>, std::string>,
           std::pair<profile::Id, std::size_t>>
      known_;
};

struct Metric {
  std::size_t counter;
  double factor;
  bool may_be_text;  // launch and device attributes include policies, names and lists
};

Metric metric_in(const text::Table& table, Launches& launches, const std::string& name,
                 std::string_view unit) {
  const auto factor = factor_to_base_units(unit);
  if (!factor) {
    table.fail(fmt::format("the unit '{:.40}' of {} is not known. Run ncu with --print-units base.",
                           unit, name));
  }
  return {launches.counters.column(name), *factor,
          unit.empty() && name.find('.') == std::string::npos};
}

// With --print-metric-instances, a total is followed by its parts: "1,024 (512; 512)".
std::optional<double> read_value(text::Table& table, text::Column column, const Metric& metric) {
  auto field = table.text(column);
  // Words such as "no data" and "(!) n/a" stand for a value that was not collected.
  if (std::ranges::none_of(field, [](unsigned char c) { return std::isdigit(c) != 0; }))
    return std::nullopt;
  field = field.substr(0, field.find(" ("));
  if (metric.may_be_text && !text::parse_number_with_either_mark(field)) {
    return std::nullopt;
  }
  const auto value = table.number_within(column, field);
  if (!value) return std::nullopt;
  return scaled(*value, metric.factor);
}

// These rows may stop short, so their length does not show a 1,024 that has lost its quotes.
void check_value_is_whole(const text::Table& table, text::Column value) {
  const text::Column next = value + 1;
  if (next == table.columns().size() || !text::same_column_name(table.columns()[next], "Rule Name"))
    return;
  if (table.text(next).empty() || !text::parse_number(table.text(next))) return;
  table.fail(
      "the row's value runs on into the next column. A value that holds the separator needs "
      "quotes.");
}

}  // namespace

bool read_details_page(text::Table& table, Launches& launches) {
  const auto label = table.column("Metric Name");
  const auto unit = table.column("Metric Unit");
  const auto value = table.column(table.find("Invocations") ? "Average" : "Metric Value");
  Headings headings(table, launches);
  const std::size_t section = table.repeated_headers();
  while (table.repeated_headers() == section) {
    check_value_is_whole(table, value);
    const profile::Id launch = headings.launch_of_row();
    const std::string name = metric_name(table.text(label), table.text(unit));
    if (name == device_name_metric) {
      launches.name_device(launch, table.text(value));
    } else if (!name.empty() && std::isnan(launches.counters.value(launch, name))) {
      // Sections repeat metrics. The first is the one that was asked for, or the headline.
      const Metric metric = metric_in(table, launches, name, table.text(unit));
      const auto number = read_value(table, value, metric);
      if (number) launches.counters.set(launch, metric.counter, *number);
    }
    if (!table.next_row()) return false;
  }
  return true;
}

bool read_raw_page(text::Table& table, Launches& launches) {
  if (!table.text(table.column("ID")).empty()) {
    table.fail(
        "the row of units under the header is missing, so the values have no scale. Restore "
        "it, or write the file again.");
  }
  Headings headings(table, launches);
  const auto device_name = table.find(device_name_metric);
  std::vector<std::pair<text::Column, Metric>> metrics;
  for (text::Column column = 0; column < table.columns().size(); ++column) {
    const std::string& label = table.columns()[column];
    if (!is_nvidia_counter(label) || column == device_name) continue;
    metrics.emplace_back(
        column, metric_in(table, launches, nvidia_counter_name(label), table.text(column)));
  }
  const std::size_t section = table.repeated_headers();
  while (table.next_row()) {
    if (table.repeated_headers() != section) return true;
    const profile::Id launch = headings.launch_of_row();
    if (device_name) launches.name_device(launch, table.text(device_name));
    for (const auto& [column, metric] : metrics) {
      const auto number = read_value(table, column, metric);
      if (number) launches.counters.set(launch, metric.counter, *number);
    }
  }
  return false;
}

}  // namespace memroof::import::ncu
