#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "devices/memory_name.hpp"
#include "report/bench/bench_report.hpp"
#include "report/bench/cells.hpp"
#include "report/numbers.hpp"
#include "report/terminal/layout.hpp"
#include "report/terminal/table.hpp"
#include "support/text.hpp"

namespace memroof::report {
namespace bench_text {
namespace {

using devices::Ceilings;

std::string level_label(Level level) {
  switch (level) {
    case Level::lds:
      return "Shared memory (LDS)";
    case Level::l1:
      return "L1";
    case Level::l2:
      return "L2";
    case Level::last_level:
      return "Last-level cache";
    case Level::hbm:
      break;
  }
  return "HBM";
}

std::string hbm_mixes(const Ceilings& ceilings, const Style& style) {
  if (ceilings.hbm_mixes.empty()) return "";
  Table table(
      {{"Mix", Align::left}, {"Reads"}, {"GB/s"}, {"Of peak"}, {"Spread"}, {"MHz"}, {"Counted"}});
  for (const devices::MixCeiling& mix : ceilings.hbm_mixes) {
    const devices::Figure& rate = mix.by_size.back().bytes_per_s;
    table.add({support::printable(mix.name), fmt::format("{:.0f}%", 100 * mix.read_share),
               format_gigabytes(rate.value), percent_of(rate.value, ceilings.hbm_peak_bytes_per_s),
               spread(rate), clocks(rate),
               mix.counted_hbm_share ? format_tenths_pct(100 * *mix.counted_hbm_share) : ""});
  }
  const auto& sizes = ceilings.hbm_mixes.front().by_size;
  std::string text =
      heading(style, "HBM", binary_size(sizes.back().bytes) + " a launch") + table.draw(style);
  if (sizes.size() == 1) return text;

  std::vector<Column> columns{{"Mix", Align::left}};
  for (const devices::RateAtSize& size : sizes) columns.push_back({binary_size(size.bytes)});
  Table by_size(columns);
  for (const devices::MixCeiling& mix : ceilings.hbm_mixes) {
    std::vector<std::string> cells{support::printable(mix.name)};
    for (const devices::RateAtSize& size : sizes)
      cells.push_back(format_gigabytes(rate_at(mix.by_size, size.bytes)));
    by_size.add(cells);
  }
  return text + heading(style, "HBM by size of launch", "GB/s") + by_size.draw(style);
}

std::string cache_levels(const Ceilings& ceilings, const Style& style) {
  if (ceilings.levels.empty()) return "";
  Table table({{"Level", Align::left}, {"GB/s"}, {"Spread"}, {"MHz"}, {"Holds up to"}});
  for (const devices::LevelCeiling& level : ceilings.levels) {
    table.add({level_label(level.level), format_gigabytes(level.bytes_per_s.value),
               spread(level.bytes_per_s), clocks(level.bytes_per_s),
               level.capacity_bytes ? binary_size(*level.capacity_bytes) : ""});
  }
  return heading(style, "Read bandwidth by level") + table.draw(style);
}

std::string compute_peaks(const Ceilings& ceilings, const Style& style) {
  if (ceilings.compute.empty()) return "";
  Table table({{"Pipe", Align::left}, {"Type", Align::left}, {"TFLOP/s"}, {"Spread"}, {"MHz"}});
  for (const devices::ComputeCeiling& peak : ceilings.compute) {
    const double rate = peak.operations_per_s.value / 1e12;
    table.add({std::string(name_of(peak.pipe)), support::printable(peak.type),
               fmt::format("{:.{}f}", rate, rate < 10 ? 3 : 1), spread(peak.operations_per_s),
               clocks(peak.operations_per_s)});
  }
  return heading(style, "Arithmetic") + table.draw(style);
}

std::string idle_latencies(const Ceilings& ceilings, const Style& style) {
  if (ceilings.latencies.empty()) return "";
  Table table({{"Level", Align::left}, {"ns"}, {"Cycles"}, {"Spread"}, {"MHz"}});
  for (const auto& [level, latency] : ceilings.latencies) {
    table.add(
        {level_label(level), fmt::format("{:.1f}", latency.value),
         latency.clock_hz ? fmt::format("{:.0f}", latency.value * *latency.clock_hz / 1e9) : "",
         spread(latency), clocks(latency)});
  }
  return heading(style, "Latency when idle") + table.draw(style);
}

// Every other size of each sweep: `bench` also measures between the powers of two.
std::string working_sets(const Ceilings& ceilings, const Style& style) {
  const auto& rates = ceilings.working_sets;
  const auto& latencies = ceilings.latency_by_working_set;
  if (rates.empty() && latencies.empty()) return "";
  double fastest = 0;
  for (const devices::RateAtSize& rate : rates) fastest = std::max(fastest, rate.bytes_per_s.value);
  struct Cells {
    std::string latency, rate, bar;
  };
  std::map<double, Cells> by_size;
  for (std::size_t i = 0; i < latencies.size(); i += 2)
    by_size[latencies[i].bytes].latency = fmt::format("{:.1f}", latencies[i].latency_ns.value);
  for (std::size_t i = 0; i < rates.size(); i += 2) {
    Cells& cells = by_size[rates[i].bytes];
    cells.rate = format_gigabytes(rates[i].bytes_per_s.value);
    cells.bar = style.bar(100 * rates[i].bytes_per_s.value / fastest, 40);
  }
  Table table({{"Data"}, {"Latency, ns"}, {"Read, GB/s"}, {"", Align::left}});
  for (const auto& [bytes, cells] : by_size)
    table.add({binary_size(bytes), cells.latency, cells.rate, cells.bar});
  return heading(style, "By working set") + table.draw(style);
}

std::string latency_curves(const Ceilings& ceilings, const Style& style) {
  if (ceilings.latency_curves.empty()) return "";
  std::vector<Column> columns;
  std::size_t rows = 0;
  for (const devices::LatencyCurve& curve : ceilings.latency_curves) {
    columns.push_back({.title = fmt::format("{:.0f}% reads", 100 * curve.read_share), .gap = 4});
    rows = std::max(rows, curve.points.size());
  }
  Table table(columns);
  for (std::size_t row = 0; row < rows; ++row) {
    std::vector<std::string> cells;
    cells.reserve(columns.size());
    for (const auto& [read_share, points] : ceilings.latency_curves) {
      cells.push_back(row < points.size()
                          ? fmt::format("{} {:6.0f}",
                                        format_gigabytes(points[row].bytes_per_s.value),
                                        points[row].latency_ns.value)
                          : "");
    }
    table.add(cells);
  }
  return heading(style, "HBM latency under load", "GB/s, then ns") + table.draw(style);
}

std::string transfer_rates(const Ceilings& ceilings, const Style& style) {
  if (ceilings.transfers.empty()) return "";
  std::vector<double> sizes;  // every other one, down from the largest that all kinds have
  const auto& measured = ceilings.transfers.front().by_size;
  for (std::size_t i = (measured.size() + 1) % 2; i < measured.size(); i += 2)
    sizes.push_back(measured[i].bytes);

  std::vector<Column> columns{{"Direction", Align::left}, {"Host memory", Align::left}};
  for (const double bytes : sizes) columns.push_back({binary_size(bytes)});
  columns.push_back({"Spread"});
  Table table(columns);
  for (const devices::TransferCeiling& transfer : ceilings.transfers) {
    const std::string& way = transfer.direction;
    std::vector<std::string> cells{way == "h2d"   ? "to the device"
                                   : way == "d2h" ? "to the host"
                                   : way == "d2d" ? "within the device"
                                                  : "both at once",
                                   support::printable(transfer.host_memory)};
    for (const double bytes : sizes)
      cells.push_back(format_gigabytes(rate_at(transfer.by_size, bytes)));
    cells.push_back(spread(transfer.by_size.back().bytes_per_s));
    table.add(cells);
  }
  return heading(style, "Copies", "GB/s copied, by size") + table.draw(style) +
         paragraph(
             "Copies to and from the host measure the host link, not HBM. A copy within the "
             "device reads and writes each byte, so HBM moves twice its rate.");
}

std::string not_measured(const Ceilings& ceilings, const Style& style) {
  std::map<std::string, std::string> keys_by_reason;
  for (const auto& [key, reason] : ceilings.unknown) {
    std::string& keys = keys_by_reason[reason];
    keys += (keys.empty() ? "" : ", ") + key;
  }
  std::string text = ceilings.unknown.empty() ? "" : heading(style, "Not measured");
  for (const auto& [reason, keys] : keys_by_reason) {
    text += paragraph(support::printable(fmt::format("{}: {}", keys, reason)), "- ");
  }
  return text;
}

}  // namespace
}  // namespace bench_text

std::string ceilings_text(const devices::Ceilings& ceilings, const Style& style) {
  namespace part = bench_text;
  std::string text =
      part::title(style, ceilings.device_name, ceilings.backend, ceilings.hbm_peak_bytes_per_s);
  for (const auto section :
       {part::hbm_mixes, part::cache_levels, part::compute_peaks, part::idle_latencies,
        part::working_sets, part::latency_curves, part::transfer_rates, part::not_measured}) {
    text += section(ceilings, style);
  }
  return devices::with_memory_named(text, devices::memory_of_board(ceilings.device_name));
}

}  // namespace memroof::report
