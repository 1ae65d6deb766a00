#include "report/text/memory_chart_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/numbers.hpp"
#include "report/terminal/layout.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::report {
namespace {

using analysis::ChartFlow;
using analysis::ChartNode;
using ChartLines = std::vector<std::string>;

constexpr std::size_t chart_columns = report_columns - 4;

struct ChartGlyphs {
  std::string_view across, down, top_left, top_right, bottom_left, bottom_right;
};
constexpr ChartGlyphs ascii_glyphs{"-", "|", "+", "+", "+", "+"};
constexpr ChartGlyphs line_glyphs{"─", "│", "┌", "┐", "└", "┘"};

// The caches next to the compute units stand side by side, and the rest follow, one below another.
class ChartDrawing {
 public:
  ChartDrawing(const analysis::MemoryChart& chart, const Style& style)
      : chart_(chart), style_(style), glyphs_(style.graphics ? line_glyphs : ascii_glyphs) {
    for (const ChartNode& node : chart.nodes) {
      if (node.from != "cores") {
        chain_.push_back(&node);
      } else if (says_anything(node) || feeds_another(node)) {
        near_.push_back(&node);
      }
    }
    width_ = chart_columns / std::max<std::size_t>(near_.size(), 1);
  }

  std::string draw() {
    put({box(chart_.cores_label, {}, chart_columns)});
    put_near([&](const ChartNode& node) { return path_into(node, width_); });
    put_near([&](const ChartNode& node) { return box_of(node, width_); });
    for (const ChartNode* node : chain_) {
      if (node == chain_.front() && !near_.empty()) {
        put_near([&](const ChartNode& upper) { return path_out_of(upper, *node); });
      } else {
        put({path_into(*node, chart_columns)});
      }
      put({box_of(*node, chart_columns)});
    }
    for (const std::string& note : chart_.notes)
      text_ += paragraph(support::printable(note), "  - ");
    return text_;
  }

 private:
  static bool says_anything(const ChartNode& node) {
    return node.read.bytes || node.write.bytes || node.total.bytes || node.to_l2.bytes ||
           node.hit_pct;
  }

  [[nodiscard]] bool feeds_another(const ChartNode& node) const {
    return std::ranges::count(chart_.nodes, node.id, &ChartNode::from) > 0;
  }

  // Sets blocks side by side. A path that is shorter than its neighbours is drawn on to their end.
  void put(const std::vector<ChartLines>& blocks) {
    std::size_t height = 0;
    for (const ChartLines& block : blocks) height = std::max(height, block.size());
    for (std::size_t row = 0; row < height; ++row) {
      std::string line = "  ";
      for (const ChartLines& block : blocks) {
        const std::string filler = block.empty() ? "" : stem();
        line += align_left(row < block.size() ? block[row] : filler, width_);
      }
      text_ += line.erase(line.find_last_not_of(' ') + 1) + "\n";
    }
  }

  template <typename Draw>
  void put_near(Draw draw_one) {
    std::vector<ChartLines> blocks;
    blocks.reserve(near_.size());
    for (const ChartNode* node : near_) blocks.push_back(draw_one(*node));
    put(blocks);
  }

  [[nodiscard]] std::string stem() const { return fmt::format("  {}", glyphs_.down); }

  void add_flow(ChartLines& lines, std::string_view word, const ChartFlow& flow, bool at_most,
                std::size_t width) const {
    if (!flow.bytes) return;
    const std::string bytes =
        (at_most && *flow.bytes > 0 ? "<= " : "") + support::format_bytes(*flow.bytes);
    lines.push_back(fmt::format("{} {:<5} {:>10}", stem(), word, bytes));
    if (!flow.bytes_per_s || *flow.bytes == 0) return;
    const std::string rate = support::format_rate(*flow.bytes_per_s);
    constexpr std::size_t one_line_columns = 36;
    if (width < one_line_columns) lines.push_back(stem() + "   ");
    lines.back() += style_.paint(align_right(rate, 14), Tone::accent);
  }

  [[nodiscard]] ChartLines path_into(const ChartNode& node, std::size_t width) const {
    ChartLines lines;
    add_flow(lines, "read", node.read, node.upper_bound, width);
    add_flow(lines, "write", node.write, node.upper_bound, width);
    constexpr double rounding = 1.01;
    if (!node.read.bytes || !node.write.bytes ||
        node.total.bytes > (*node.read.bytes + *node.write.bytes) * rounding) {
      add_flow(lines, "total", node.total, node.upper_bound, width);
    }
    if (lines.empty()) lines.push_back(stem() + style_.paint(" not counted", Tone::faint));
    return lines;
  }

  [[nodiscard]] ChartLines path_out_of(const ChartNode& upper, const ChartNode& lower) const {
    if (lower.from == upper.id) return path_into(lower, width_);
    ChartLines lines;
    add_flow(lines, "total", upper.to_l2, false, width_);
    return lines;
  }

  [[nodiscard]] ChartLines box_of(const ChartNode& node, std::size_t width) const {
    const std::string hits = node.hit_pct ? "  hit " + format_pct(node.hit_pct) : "";
    const auto has_latency = [](const ChartNode* each) { return each->latency_cycles.has_value(); };
    const std::string latency =
        node.latency_cycles ? fmt::format("{:.0f} cycles", *node.latency_cycles) : "";
    if (width == chart_columns) {
      return box(node.label, {hits + (latency.empty() ? "" : "  latency " + latency)}, width);
    }
    // Boxes side by side are of one height.
    if (std::ranges::any_of(near_, has_latency)) return box(node.label, {hits, latency}, width);
    return box(node.label, {hits}, width);
  }

  // The first detail follows the title.
  [[nodiscard]] ChartLines box(std::string_view title, ChartLines details,
                               std::size_t width) const {
    const std::size_t inner = width - 5;
    std::string rule;
    for (std::size_t i = 0; i < inner + 2; ++i) rule += glyphs_.across;
    if (details.empty()) details.emplace_back();
    const std::size_t room = inner - std::min(inner, details[0].size());
    details[0].insert(0, style_.paint(cut_to(support::printable(title), room), Tone::strong));
    ChartLines lines = {fmt::format("{}{}{}", glyphs_.top_left, rule, glyphs_.top_right)};
    for (const std::string& detail : details) {
      lines.push_back(fmt::format("{0} {1} {0}", glyphs_.down, align_left(detail, inner)));
    }
    lines.push_back(fmt::format("{}{}{}", glyphs_.bottom_left, rule, glyphs_.bottom_right));
    return lines;
  }

  const analysis::MemoryChart& chart_;
  const Style& style_;
  ChartGlyphs glyphs_;
  std::vector<const ChartNode*> near_;
  std::vector<const ChartNode*> chain_;
  std::size_t width_ = 0;
  std::string text_;
};

}  // namespace

std::string memory_chart_text(const analysis::MemoryChart& chart, const Style& style) {
  return chart.nodes.empty() ? "" : ChartDrawing(chart, style).draw();
}

}  // namespace memroof::report
