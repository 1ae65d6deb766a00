#include "analysis/memory_chart.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "devices/properties.hpp"
#include "metrics/chip.hpp"
#include "metrics/readings.hpp"

namespace memroof::analysis {
namespace {

class ChartBuilder {
 public:
  explicit ChartBuilder(const metrics::Readings& readings) : readings_(readings) {}

  MemoryChart build() {
    const metrics::Chip& chip = readings_.chip();
    for (const metrics::ChartEntry& entry : chip.chart) chart_.nodes.push_back(node_for(entry));
    if (!any_traffic_) return {};
    const auto units = readings_.hardware().fact(devices::property::compute_units);
    chart_.cores_label =
        units ? fmt::format("{:g} {}", *units, chip.units_label) : chip.units_label;
    return std::move(chart_);
  }

 private:
  ChartNode node_for(const metrics::ChartEntry& entry) {
    ChartNode node{.id = entry.id, .label = entry.label, .from = entry.from};
    node.read = flow(entry.read, node);
    node.write = flow(entry.write, node);
    node.total = flow(entry.total, node);
    node.to_l2 = flow(entry.to_l2, node);
    node.hit_pct = readings_.value(entry.hit);
    node.latency_cycles = readings_.value(entry.latency);
    return node;
  }

  ChartFlow flow(const std::string& id, ChartNode& node) {
    if (!readings_.value(id)) return {};
    const metrics::Reading reading = readings_.get(id);
    any_traffic_ = true;
    if (*reading.value == 0) return {reading.value, reading.per_second()};
    node.upper_bound |= reading.bound == metrics::Exactness::upper;
    for (const auto* remarks : {&reading.caveats, &reading.corrections}) {
      for (const std::string& note : *remarks) {
        if (std::ranges::count(chart_.notes, note) == 0) chart_.notes.push_back(note);
      }
    }
    return {reading.value, reading.per_second()};
  }

  const metrics::Readings& readings_;
  MemoryChart chart_;
  bool any_traffic_ = false;
};

}  // namespace

MemoryChart memory_chart(const metrics::Readings& readings) {
  return readings.counted() ? ChartBuilder(readings).build() : MemoryChart{};
}

}  // namespace memroof::analysis
