#include "report/watch/gpu_lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/numbers.hpp"
#include "report/terminal/layout.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::report::watch {
namespace {

std::size_t room_after(const std::string& line, std::size_t columns) {
  return columns - std::min(columns, display_width(line));
}

// From 0 to 100%, with the newest at the right.
std::string sparkline(const std::deque<std::optional<double>>& history_pct, std::size_t columns,
                      const Style& style) {
  constexpr std::array steps{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t shown = std::min(columns, history_pct.size());
  std::string line;
  for (std::size_t i = history_pct.size() - shown; i < history_pct.size(); ++i) {
    const auto pct = history_pct[i];
    line += pct ? steps.at(static_cast<std::size_t>(std::clamp(*pct, 0.0, 99.0) * 8 / 100)) : " ";
  }
  return std::string(columns - shown, ' ') + style.paint(line, Tone::accent);
}

// Every rate is in GB/s, so that the columns compare at a glance.
std::string rate_cell(const Meter& meter) {
  if (!meter.bytes_per_s) return "-";
  return (meter.upper_bound ? "<=" : "") + format_gigabytes(*meter.bytes_per_s);
}

std::string meter_line(const Meter& meter, const std::deque<std::optional<double>>& history_pct,
                       const Pen& pen) {
  const std::string label = fmt::format("  {:<8} ", meter.label);
  if (!meter.pct && !meter.bytes_per_s) return label + pen.style.paint("unknown", Tone::faint);
  const std::size_t bar_columns = std::clamp<std::size_t>(pen.columns / 5, 4, 24);
  std::string rate = meter.bytes_per_s ? rate_cell(meter) : "";
  if (meter.peak_bytes_per_s) rate += " of " + format_gigabytes(*meter.peak_bytes_per_s);
  const std::string line =
      fmt::format("{}{} {} {:>20}  ", label,
                  pen.style.paint(align_right(format_pct(meter.pct), 5), Tone::strong),
                  align_left(meter.pct ? pen.style.bar(*meter.pct, bar_columns) : "", bar_columns),
                  meter.bytes_per_s ? rate + " GB/s" : "not bandwidth");
  return line + sparkline(history_pct, room_after(line, pen.columns), pen.style);
}

std::string process_title(const monitor::Process& process) {
  if (process.name.empty()) return "(not visible from here)";
  return support::printable(process.command.empty() ? process.name : process.command);
}

std::string estimated_share_cell(const monitor::Process& process) {
  return process.estimated_share_pct ? "~" + format_pct(process.estimated_share_pct) : "-";
}

std::vector<std::string> process_lines(const monitor::Reading& reading, const Pen& pen,
                                       std::size_t most) {
  const auto& processes = reading.processes;
  if (processes.empty()) return {pen.style.paint("  no process is seen", Tone::faint)};
  const auto& rate = reading.traffic.hbm_bytes_per_s;
  const auto cells = [&](std::string_view share, std::string_view traffic, std::string_view memory,
                         std::string_view pid) {
    return fmt::format("  {:>14}{:>{}} {:>9} {:>8}  ", share, rate ? traffic : "", rate ? 13 : 0,
                       memory, pid);
  };
  const std::string more =
      processes.size() > most ? fmt::format(" (and {} more)", processes.size() - most) : "";
  std::vector<std::string> lines{pen.style.paint(
      cells("share (est.)", fmt::format("{} (est.)", reading.gpu.memory), "holds", "pid") +
          "process" + more,
      Tone::faint)};
  for (const auto& process : std::span(processes).first(std::min(most, processes.size()))) {
    const auto& pct = process.estimated_share_pct;
    const std::string line =
        cells(estimated_share_cell(process),
              pct && rate ? "~" + format_gigabytes(*pct / 100 * *rate) + " GB/s" : "-",
              process.memory_bytes ? support::format_bytes(*process.memory_bytes) : "-",
              std::to_string(process.pid));
    lines.push_back(line + cut_to(process_title(process), room_after(line, pen.columns)));
  }
  return lines;
}

std::string row_start(std::string_view gpu, std::string_view label, std::string_view pct,
                      std::string_view rate, std::string_view in, std::string_view out) {
  return fmt::format("{:>3} {:<8} {:>5} {:>6} {:>8} {:>8}  ", gpu, label, pct, rate, in, out);
}

std::size_t row_history_columns(const Pen& pen) {
  return std::max<std::size_t>(7, room_after(row_start("", "", "", "", "", ""), pen.columns) / 3);
}

}  // namespace

std::array<Meter, 3> meters_of(const monitor::Reading& reading) {
  const auto& [gpu, traffic, processes] = reading;
  std::array<Meter, 3> meters{{{std::string(gpu.memory), traffic.hbm_pct_of_peak,
                                traffic.hbm_bytes_per_s, gpu.hbm_peak_bytes_per_s},
                               {"PCIe in"},
                               {"PCIe out"}}};
  if (gpu.source == monitor::Source::sysfs) meters[0] = {"Mem busy", traffic.memory_busy_pct};
  if (!traffic.pcie) return meters;
  meters[1].bytes_per_s = traffic.pcie->in_bytes_per_s;
  meters[2].bytes_per_s = traffic.pcie->out_bytes_per_s;
  for (Meter& meter : std::span(meters).subspan(1)) {
    meter.upper_bound = traffic.pcie->upper_bound;
    meter.peak_bytes_per_s = gpu.pcie_peak_bytes_per_s;
    if (meter.peak_bytes_per_s) meter.pct = 100 * *meter.bytes_per_s / *meter.peak_bytes_per_s;
  }
  return meters;
}

std::vector<std::string> gpu_block(const Watched& gpu, const Pen& pen, std::size_t most_processes) {
  constexpr std::array sources{"", "from NVML's GPM", "from PM sampling", "from amdgpu's sysfs"};
  const monitor::Gpu& facts = gpu.latest.gpu;
  std::vector<std::string> lines{fmt::format(
      "{}  {}",
      pen.style.paint(fmt::format("GPU {}  {}", facts.index, support::printable(facts.name)),
                      Tone::strong),
      pen.style.paint(sources.at(static_cast<std::size_t>(facts.source)), Tone::faint))};
  const auto meters = meters_of(gpu.latest);
  for (std::size_t meter = 0; meter < meters.size(); ++meter) {
    lines.push_back(meter_line(meters[meter], gpu.history_pct[meter], pen));
  }
  std::ranges::move(process_lines(gpu.latest, pen, most_processes), std::back_inserter(lines));
  return lines;
}

std::string gpu_row_titles(const Pen& pen) {
  return pen.style.paint(row_start("GPU", "", "", "GB/s", "PCIe in", "PCIe out") +
                             align_left("history", row_history_columns(pen)) + "  top process",
                         Tone::faint);
}

std::string gpu_row(const Watched& gpu, const Pen& pen) {
  const auto [memory, in, out] = meters_of(gpu.latest);
  std::string line =
      row_start(std::to_string(gpu.latest.gpu.index), memory.label, format_pct(memory.pct),
                rate_cell(memory), rate_cell(in), rate_cell(out)) +
      sparkline(gpu.history_pct[0], row_history_columns(pen), pen.style);
  if (gpu.latest.processes.empty()) return line;
  const monitor::Process& top = gpu.latest.processes.front();
  line += fmt::format("  {:>5} {} ", estimated_share_cell(top), top.pid);
  return line + cut_to(support::printable(top.name), room_after(line, pen.columns));
}

}  // namespace memroof::report::watch
