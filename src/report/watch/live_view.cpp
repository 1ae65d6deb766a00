#include "report/watch/live_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/watch/figures.hpp"
#include "report/watch/gpu_lines.hpp"
#include "support/text.hpp"

namespace memroof::report::watch {
namespace {

std::vector<std::string> footnote_lines(const std::vector<Watched>& gpus, const Pen& pen) {
  std::vector<std::string> notes;
  const auto any = [&](auto holds) { return std::ranges::any_of(gpus, holds, &Watched::latest); };
  if (any([](const auto& reading) { return reading.traffic.memory_busy_pct.has_value(); })) {
    notes.emplace_back("Mem busy is the firmware's load figure, not a share of bandwidth.");
  }
  if (any([](const auto& one) { return one.traffic.pcie && one.traffic.pcie->upper_bound; })) {
    notes.emplace_back("<= takes every PCIe packet to be of the largest size.");
  }
  if (any([](const auto& reading) { return !reading.processes.empty(); })) {
    notes.emplace_back("~ is an estimate, given only while at most one process works.");
  }
  constexpr std::size_t most_notes = 5;
  for (const Watched& gpu : gpus) {
    for (const auto& sentence : missing_figures(gpu.latest)) {
      if (notes.size() < most_notes) notes.push_back(support::printable(sentence));
    }
  }
  std::vector<std::string> lines;
  for (const auto& note : notes) {
    for (const auto& line : support::wrapped(note, pen.columns)) {
      lines.push_back(pen.style.paint(line, Tone::faint));
    }
  }
  return lines;
}

// With as many processes as fit. Empty if even one for each GPU does not.
std::vector<std::string> block_lines(const std::vector<Watched>& gpus, const Pen& pen,
                                     std::size_t rows) {
  constexpr std::size_t most_processes = 32;
  for (std::size_t processes = most_processes; processes > 0; --processes) {
    std::vector<std::string> lines;
    for (const Watched& gpu : gpus) {
      lines.emplace_back();
      std::ranges::move(gpu_block(gpu, pen, processes), std::back_inserter(lines));
    }
    if (lines.size() <= rows) return lines;
  }
  return {};
}

std::vector<std::string> row_lines(const std::vector<Watched>& gpus, const Pen& pen,
                                   std::size_t rows) {
  std::vector<std::string> lines{gpu_row_titles(pen)};
  for (const Watched& gpu : gpus) lines.push_back(gpu_row(gpu, pen));
  if (lines.size() <= rows || rows < 2) return lines;
  lines.resize(rows - 1);
  lines.push_back(fmt::format("{} more GPUs: enlarge the window, or choose with --gpu",
                              gpus.size() - (rows - 2)));
  return lines;
}

}  // namespace

void LiveView::add(std::span<const monitor::Reading> readings) {
  constexpr std::size_t longest_history = 500;
  gpus_.resize(readings.size());
  for (std::size_t gpu = 0; gpu < readings.size(); ++gpu) {
    gpus_[gpu].latest = readings[gpu];
    const auto meters = meters_of(readings[gpu]);
    for (std::size_t meter = 0; meter < meters.size(); ++meter) {
      auto& history = gpus_[gpu].history_pct[meter];
      history.push_back(meters[meter].pct);
      if (history.size() > longest_history) history.pop_front();
    }
  }
}

std::vector<std::string> LiveView::draw(ScreenSize size) const {
  const Pen pen{style_, size.columns};
  std::vector<std::string> lines{style_.paint(title_, Tone::strong)};
  if (!gpus_.empty() && size.rows > 1) {
    const auto notes = footnote_lines(gpus_, pen);
    const std::size_t rows = size.rows - 1 - std::min(notes.size(), size.rows / 4);
    auto body = block_lines(gpus_, pen, rows);
    if (body.empty()) body = row_lines(gpus_, pen, rows);
    if (!notes.empty() && 1 + body.size() + notes.size() < size.rows) body.emplace_back();
    lines.insert(lines.end(), body.begin(), body.end());
    lines.insert(lines.end(), notes.begin(), notes.end());
  }
  lines.resize(std::min(lines.size(), size.rows));
  return lines;
}

}  // namespace memroof::report::watch
