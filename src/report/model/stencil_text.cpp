#include <fmt/ranges.h>

#include "report/model/facts.hpp"
#include "report/model/model_report.hpp"
#include "report/numbers.hpp"
#include "report/terminal/table.hpp"
#include "support/units.hpp"

namespace memroof::report::model_text {
namespace {

using support::format_bytes;

std::string conditions_table(const model::StencilPrediction& prediction, const Style& style) {
  std::vector<Column> columns{{"Reuse of", Align::left}, {"Needs"}, {"Loads a point"}};
  std::vector<double> rooms;
  if (prediction.l1_bytes) {
    columns.push_back({fmt::format("L1 ({})", format_bytes(*prediction.l1_bytes))});
    rooms.push_back(*prediction.l1_bytes);
  }
  for (const model::CachePrediction& level : prediction.caches) {
    columns.push_back(
        {fmt::format("{} ({})", level.cache.name, format_bytes(level.cache.usable_bytes))});
    rooms.push_back(level.cache.usable_bytes);
  }
  Table table(columns);
  for (const auto& [reuse, need_bytes, loads] : prediction.conditions) {
    std::vector<std::string> row{std::string(reuse), format_bytes(need_bytes),
                                 fmt::format("{:.0f}", loads)};
    for (const double room : rooms) {
      row.push_back(
          need_bytes <= room
              ? style.paint("fits", Tone::good)
              : style.paint(fmt::format("{:.1f}x too large", need_bytes / room), Tone::poor));
    }
    table.add(row);
  }
  return table.draw(style);
}

std::string reads_through(const model::CachePrediction& level, double needed_bytes) {
  if (level.holds_everything) return "none after the first sweep: the arrays fit in the cache";
  const std::string least = format_bytes(level.least_read_bytes);
  const std::string most = format_bytes(level.most_read_bytes);
  return fmt::format(
      "{}, {:.2f}x the need{}", format_bytes(level.read_bytes), level.read_bytes / needed_bytes,
      least == most ? "" : fmt::format("; {} to {} by the order of loads", least, most));
}

std::string split_advice(const model::Stencil& stencil, const model::CachePrediction& level) {
  if (!level.least_split) return "no split is fine enough; tile the other axes too";
  if (level.safe_split == 1) return "none is needed";
  const char* axis = stencil.split_axis() == 0 ? "x" : "y";
  std::string text =
      level.least_split == 1 ? "1" : fmt::format("{} slabs along {}", *level.least_split, axis);
  if (level.safe_split && level.safe_split != level.least_split) {
    text += fmt::format(", which is marginal; {} leave a quarter of the cache to spare",
                        *level.safe_split);
  }
  return text;
}

std::string cache_facts(const model::StencilPrediction& prediction,
                        const model::CachePrediction& level) {
  const bool last = &level == &prediction.caches.back();
  std::string text = fact(last ? "Read from HBM" : "Read beyond L2",
                          reads_through(level, prediction.needed_read_bytes));
  if (const auto side = level.cliff_extent) {
    text += fact("  Cliff", prediction.stencil.size.size() == 3
                                ? fmt::format("beyond planes of {0} x {0}", *side)
                                : fmt::format("beyond rows of {}", *side));
  }
  return text + fact("  Least split", split_advice(prediction.stencil, level));
}

std::string speed_facts(const model::StencilPrediction& prediction) {
  if (!prediction.time_ns) return fact("Time", "unknown: " + prediction.why_no_time);
  const std::string source =
      prediction.bandwidth_source == "assumed"
          ? fmt::format("{:.0f}% of its peak; --ceilings or --bandwidth sets it",
                        100 * model::assumed_share_of_peak)
          : std::string(prediction.bandwidth_source);
  return fact("Fetch efficiency", format_tenths_pct(prediction.fetch_efficiency_pct)) +
         fact("Time",
              fmt::format("{} if HBM runs at {} ({})", support::format_time(*prediction.time_ns),
                          support::format_rate(*prediction.hbm_bytes_per_s), source)) +
         fact("Effective bandwidth", support::format_rate(*prediction.effective_bytes_per_s));
}

}  // namespace
}  // namespace memroof::report::model_text

namespace memroof::report {

std::string stencil_model_text(const model::StencilPrediction& prediction, const Style& style) {
  const model::Stencil& stencil = prediction.stencil;
  const std::string title = fmt::format(
      "{:.0f}-point {} stencil, {} {}{}{}", stencil.points_per_update(),
      stencil.shape == model::StencilShape::box ? "box" : "star", fmt::join(stencil.size, " x "),
      stencil.type.name, stencil.split > 1 ? fmt::format(" in {} slabs", stencil.split) : "",
      prediction.device.empty() ? "" : ", on " + support::printable(prediction.device));
  std::string text =
      style.paint(title, Tone::strong) + "\n" +
      model_text::fact(
          "Least traffic",
          fmt::format("{} read and {} written", support::format_bytes(prediction.needed_read_bytes),
                      support::format_bytes(prediction.needed_write_bytes))) +
      heading(style, "Layer conditions", "against what is usable of each cache") +
      model_text::conditions_table(prediction, style) + heading(style, "Predicted");
  for (const auto& level : prediction.caches) text += model_text::cache_facts(prediction, level);
  return text + model_text::speed_facts(prediction) + model_text::remarks(prediction.notes);
}

}  // namespace memroof::report
