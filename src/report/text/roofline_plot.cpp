// The roofline on logarithmic axes: a slope for each memory level, the compute ceiling on top, and
// the kernel as one point a level, all at the height of its FLOP rate.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/terminal/canvas.hpp"
#include "report/text/cells.hpp"
#include "report/text/page.hpp"

namespace memroof::report::text {
namespace {

constexpr std::size_t plot_columns = 84;
constexpr std::size_t plot_rows = 14;
constexpr std::size_t axis_columns = 9;

// Everything is a power of ten.
struct Slope {
  std::string label;
  double bandwidth = 0;
  double intensity = 0;  // the kernel's at this level
  Tone tone = Tone::faint;
};

struct Axes {
  double left = 0;
  double right = 0;
  double bottom = 0;
  double top = 0;

  [[nodiscard]] double column(double x) const { return (x - left) / (right - left) * plot_columns; }
  [[nodiscard]] double row(double y) const { return (top - y) / (top - bottom) * plot_rows; }
  [[nodiscard]] double x(double column) const {
    return std::lerp(left, right, column / plot_columns);
  }
};

Axes axes_for(const std::vector<Slope>& slopes, double height, double ceiling) {
  Axes axes{.left = slopes.front().intensity, .right = slopes.front().intensity};
  for (const auto& slope : slopes) {
    axes.left = std::min({axes.left, slope.intensity, ceiling - slope.bandwidth - 0.5});
    axes.right = std::max({axes.right, slope.intensity, ceiling - slope.bandwidth});
  }
  axes.left -= 0.4;
  axes.right += 0.8;
  axes.bottom = std::min(height - 0.4, ceiling - 1.5);
  axes.top = std::max(ceiling, height) + 0.11 * (ceiling - axes.bottom);
  return axes;
}

void draw_roofs(Canvas& canvas, const Axes& axes, const std::vector<Slope>& slopes, double ceiling,
                Tone ceiling_tone) {
  const double fastest = std::ranges::max(slopes, {}, &Slope::bandwidth).bandwidth;
  for (std::size_t half = 0; half < 2 * plot_columns; ++half) {
    const double column = static_cast<double>(half) / 2;
    const double x = axes.x(column);
    for (const auto& slope : slopes) {
      if (x + slope.bandwidth < ceiling)
        canvas.dot(column, axes.row(x + slope.bandwidth), slope.tone);
    }
    if (x + fastest >= ceiling) canvas.dot(column, axes.row(ceiling), ceiling_tone);
  }
}

// Each slope's name goes on it, as high as there is room.
void name_slopes(Canvas& canvas, const Axes& axes, const std::vector<Slope>& slopes,
                 double ceiling) {
  for (const auto& slope : slopes) {
    const std::string label = " " + slope.label + " ";
    for (auto row = static_cast<std::size_t>(axes.row(ceiling)) + 2; row < plot_rows; ++row) {
      const double middle = static_cast<double>(row) + 0.5;
      const double y = std::lerp(axes.top, axes.bottom, middle / plot_rows);
      const double column =
          axes.column(y - slope.bandwidth) - static_cast<double>(label.size()) / 2;
      if (!canvas.has_room(column, middle, label.size())) continue;
      canvas.write(column, middle, label, slope.tone);
      break;
    }
  }
}

void draw_points(Canvas& canvas, const Axes& axes, const std::vector<Slope>& slopes,
                 double height) {
  const double row = axes.row(height);
  std::map<int, std::string> names_by_column;
  for (const auto& slope : slopes) {
    std::string& names = names_by_column[static_cast<int>(axes.column(slope.intensity))];
    names += (names.empty() ? "" : "=") + slope.label;
  }
  for (const auto& [column, names] : names_by_column) canvas.write(column, row, "@", Tone::strong);
  for (const auto& [column, names] : names_by_column) {
    const auto length = static_cast<double>(names.size());
    for (const auto& [across, down] : {std::pair(1.0, 0), {-length, 0}, {0.0, 1}, {0.0, -1}}) {
      if (!canvas.has_room(column + across, row + down, names.size() + (across > 0 ? 1 : 0)))
        continue;
      canvas.write(column + across, row + down, names, Tone::strong);
      break;
    }
  }
}

// "100", "10k", "1T"
std::string power_of_ten(int power) {
  constexpr std::string_view prefixes = " kMGTPE";
  if (power < 0 || power / 3 >= static_cast<int>(prefixes.size())) {
    return fmt::format("{:g}", std::pow(10.0, power));
  }
  const std::string digits = "1" + std::string(static_cast<std::size_t>(power % 3), '0');
  return power < 3 ? digits : digits + prefixes[static_cast<std::size_t>(power / 3)];
}

std::string framed(const Canvas& canvas, const Axes& axes, const Style& style) {
  std::vector<std::string> row_labels(plot_rows);
  for (auto power = static_cast<int>(std::ceil(axes.bottom)); power < axes.top; ++power) {
    row_labels[std::min(static_cast<std::size_t>(axes.row(power)), plot_rows - 1)] =
        power_of_ten(power);
  }
  if (row_labels.front().empty()) row_labels.front() = "FLOP/s";
  std::string text;
  for (std::size_t row = 0; row < plot_rows; ++row) {
    const std::string axis =
        align_right(row_labels[row], axis_columns) + (style.graphics ? " │" : " |");
    text += style.paint(axis, Tone::faint) + canvas.line(row, style) + "\n";
  }
  Canvas labels(plot_columns, 1);
  std::vector<bool> ticks(plot_columns);
  for (auto power = static_cast<int>(std::ceil(axes.left)); power < axes.right; ++power) {
    const double column = axes.column(power);
    const std::string label = power_of_ten(power) + " ";
    ticks[std::min(static_cast<std::size_t>(column), plot_columns - 1)] = true;
    if (labels.has_room(column, 0, label.size())) labels.write(column, 0, label, Tone::plain);
  }
  std::string rule = std::string(axis_columns + 1, ' ') + (style.graphics ? "└" : "+");
  for (const bool tick : ticks) {
    rule += style.graphics ? (tick ? "┬" : "─") : (tick ? "+" : "-");
  }
  return text + style.paint(rule, Tone::faint) + "\n" +
         style.paint("  FLOP/byte" + labels.line(0, {}), Tone::faint) + "\n";
}

}  // namespace

std::string roofline_plot(const Style& style, const analysis::Roofline& roofline) {
  const auto compute = std::ranges::find_if(roofline.roofs, [](const auto& roof) {
    return roof.bound == analysis::Bound::compute && roof.limit;
  });
  if (roofline.flops_per_s.value_or(0) <= 0 || compute == roofline.roofs.end()) return {};
  const auto tone_of = [&](analysis::Bound bound) {
    return roofline.roofs.front().bound == bound ? Tone::fair : Tone::faint;
  };
  std::vector<Slope> slopes;
  for (const auto level : all_levels) {
    const auto bound = analysis::bound_at[level];
    for (const auto& roof : roofline.roofs) {
      if (roof.bound != bound || !roof.limit || !roofline.intensity[level]) continue;
      slopes.push_back({roof.label.substr(0, roof.label.find(' ')), std::log10(*roof.limit),
                        std::log10(*roofline.intensity[level]), tone_of(bound)});
    }
  }
  if (slopes.empty()) return {};

  // The point's height counts all pipes, so the ceiling is where this mix would fill the fullest.
  const double top_flops_per_s = *roofline.flops_per_s * 100 / compute->pct;
  const double height = std::log10(*roofline.flops_per_s);
  const double ceiling = std::log10(top_flops_per_s);
  const Axes axes = axes_for(slopes, height, ceiling);
  constexpr double most_powers = 40;  // more comes only from absurd counters or ceilings
  const bool drawable =
      axes.right - axes.left < most_powers && axes.top - axes.bottom < most_powers;
  if (!drawable) return {};
  const Tone ceiling_tone = tone_of(analysis::Bound::compute);
  Canvas canvas(plot_columns, plot_rows);
  draw_roofs(canvas, axes, slopes, ceiling, ceiling_tone);
  draw_points(canvas, axes, slopes, height);
  const std::string label = fmt::format("{} {}", compute->label, flops_per_s_cell(top_flops_per_s));
  for (const double column : {static_cast<double>(plot_columns - label.size()), 1.0}) {
    if (!canvas.has_room(column, axes.row(ceiling) - 1, label.size())) continue;
    canvas.write(column, axes.row(ceiling) - 1, label, ceiling_tone);
    break;
  }
  name_slopes(canvas, axes, slopes, ceiling);
  return framed(canvas, axes, style);
}

}  // namespace memroof::report::text
