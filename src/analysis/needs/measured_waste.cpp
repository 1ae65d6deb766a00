#include "analysis/needs/measured_waste.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace memroof::analysis::needs {
namespace {

constexpr double most_used_pct = 55;

double unused_bytes(const LineUse& line) {
  return line.used_pct() <= most_used_pct ? line.sector_bytes - line.asked_bytes : 0;
}

// "loads at solver.cu:40 use 25% of each sector of the 537 MB array from solver.cu:67"
std::string share_used(const FootprintResult& footprint, const LineUse& line) {
  const auto buffer = std::ranges::find_if(
      footprint.buffers, [&](const BufferUse& use) { return line.buffer == use.buffer; });
  return fmt::format("{}{}{} use {:.0f}% of each sector{}", line.written ? "stores" : "loads",
                     line.file.empty() ? "" : " at ", line.place(), line.used_pct(),
                     buffer != footprint.buffers.end() ? " of the " + buffer->name : "");
}

std::string times_read(const FootprintResult& footprint) {
  double requested = 0;
  for (const LineUse& line : footprint.lines) requested += line.written ? 0 : line.sector_bytes;
  const auto extra = [](const BufferUse& use) {
    return use.requested_read_bytes.value_or(0) - use.read_bytes;
  };
  const BufferUse& most = *std::ranges::max_element(footprint.buffers, {}, extra);
  const bool is_named = extra(most) > 0;
  const double times = is_named ? *most.times_read() : requested / footprint.read_bytes;
  std::vector<std::string> places;
  for (const LineUse& line : footprint.lines) {
    const bool counts =
        is_named && line.buffer == most.buffer && !line.written && !line.file.empty();
    if (counts && places.size() < 6) places.push_back(line.place());
  }
  return fmt::format("it reads {} {:.{}f} times{}{}", is_named ? "the " + most.name : "its input",
                     times, std::abs(times - std::round(times)) < 0.05 ? 0 : 1,
                     places.empty() ? "" : ", at ", fmt::join(places, ", "));
}

}  // namespace

Cause cause_of_excess_reads(const KernelResult& kernel) {
  const FootprintResult& footprint = *kernel.footprint;
  const auto calls = static_cast<double>(footprint.calls);
  const double distinct = footprint.read_bytes / calls;
  const double needed =
      *kernel.efficiency.needed_read_bytes / static_cast<double>(kernel.efficiency.calls);
  double requested = 0;
  const LineUse* sparsest = nullptr;
  for (const LineUse& line : footprint.lines) {
    if (line.written) continue;
    requested += line.sector_bytes / calls;
    if (unused_bytes(line) > (sparsest != nullptr ? unused_bytes(*sparsest) : 0)) sparsest = &line;
  }
  const bool is_own = kernel.author == Author::user;
  if (sparsest != nullptr &&
      (needed < 0.8 * distinct || unused_bytes(*sparsest) / calls > requested / 2)) {
    return {is_own ? " Sectors are read for a few of their bytes: have neighbouring threads read "
                     "neighbouring addresses, as a structure of arrays does."
                   : " Sectors are read for a few of their bytes: make the operator's input "
                     "contiguous along its last axis.",
            share_used(footprint, *sparsest)};
  }
  if (distinct > 0 && requested > 1.2 * distinct) {
    return {is_own ? " Data is read again after it has left the cache: go over it in fewer passes, "
                     "or in tiles that the cache holds."
                   : " The operator reads its input again after it has left the cache: give it "
                     "shorter rows or a narrower type, or use a fused operator.",
            times_read(footprint)};
  }
  return {
      " Whole sectors are used, but they lie far apart, and HBM delivers their neighbours too: "
      "pack the data that is read together."};
}

std::optional<Finding> scattered_lines(const KernelResult& kernel) {
  constexpr double least_share = 0.3;
  constexpr double least_bytes_a_call = 1e6;
  if (!kernel.footprint || kernel.footprint->lines.empty() || kernel.author != Author::user)
    return std::nullopt;
  const FootprintResult& footprint = *kernel.footprint;
  const LineUse& line = *std::ranges::max_element(footprint.lines, {}, unused_bytes);
  double requested = 0;
  for (const LineUse& each : footprint.lines) requested += each.sector_bytes;
  if (unused_bytes(line) <
      std::max(least_share * requested, least_bytes_a_call * static_cast<double>(footprint.calls)))
    return std::nullopt;
  return Finding{
      .id = "poor-coalescing"_id,
      .text =
          "Neighbouring threads touch scattered addresses, so each request uses little "
          "of the sectors that it fetches. Have neighbouring threads use neighbouring addresses.",
      .evidence = share_used(footprint, line),
      .open_question = true,
      .figures = {{"calls", footprint.calls},
                  {"asked_bytes", line.asked_bytes},
                  {"sector_bytes", line.sector_bytes}}};
}

}  // namespace memroof::analysis::needs
