#include "model/stencil/stencil.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "model/extents.hpp"
#include "support/error.hpp"

namespace memroof::model {
namespace {

// Distances in memory between the stencil's points, taken in the order of their addresses.
struct Gaps {
  std::size_t axis;  // the outermost along which the two points differ
  double length;     // in elements
  double count;
};

std::vector<Gaps> gaps_of(const Stencil& stencil) {
  const auto radius = static_cast<double>(stencil.radius);
  const double width = 2 * radius + 1;
  std::vector<Gaps> gaps;
  double stride = 1;
  double inner_reach = 0;  // how far the inner axes reach from their centre
  for (std::size_t axis = 0; axis < stencil.size.size(); ++axis) {
    if (stencil.shape == StencilShape::box) {
      const double copies = std::pow(width, stencil.size.size() - 1 - axis);
      gaps.push_back({axis, stride - 2 * inner_reach, 2 * radius * copies});
      inner_reach += radius * stride;
    } else {
      gaps.push_back({axis, stride - inner_reach, 2});
      if (radius > 1) gaps.push_back({axis, stride, 2 * radius - 2});
      inner_reach = radius * stride;
    }
    const std::int64_t slabs = axis == stencil.split_axis() ? stencil.split : 1;
    stride *= std::max(width, static_cast<double>(divided_up(stencil.size[axis], slabs)));
  }
  return gaps;
}

double all_points_of(const Stencil& stencil) {
  double points = 1;
  for (const std::int64_t extent : stencil.size) points *= static_cast<double>(extent);
  return points;
}

}  // namespace

double Stencil::interior_points() const {
  double points = 1;
  for (const std::int64_t extent : size) points *= static_cast<double>(extent - 2 * radius);
  return points;
}

double Stencil::points_per_update() const {
  const auto reach = static_cast<double>(2 * radius);
  const auto axes = static_cast<double>(size.size());
  return shape == StencilShape::box ? std::pow(reach + 1, axes) : reach * axes + 1;
}

void check(const Stencil& stencil) {
  constexpr std::int64_t most_of_any = 1000;
  const auto require = [](bool holds, const std::string& message) {
    if (!holds) throw support::UserError(message);
  };
  const std::string size = fmt::format("{}", fmt::join(stencil.size, " x "));
  require(stencil.size.size() == 2 || stencil.size.size() == 3,
          "a stencil's size has two or three extents, such as 512,512,128.");
  require(stencil.radius >= 1 && stencil.radius <= most_of_any,
          "a stencil's radius must be from 1 to 1000.");
  require(
      std::ranges::min(stencil.size) > 2 * stencil.radius,
      fmt::format("a size of {} has no interior: with radius {}, each extent must be at least {}.",
                  size, stencil.radius, 2 * stencil.radius + 1));
  const auto [fewest, most] = std::minmax({stencil.reads - 1, stencil.point_reads, stencil.writes});
  require(fewest >= 0 && most < most_of_any,
          "a stencil reads at least one array, and no count of arrays is negative or 1000.");
  const auto arrays = static_cast<double>(stencil.reads + stencil.point_reads + stencil.writes);
  require(all_points_of(stencil) * stencil.type.bytes() * arrays <= most_bytes,
          fmt::format("a size of {} is too large: its arrays would pass 2^53 bytes.", size));
  const std::int64_t layers = stencil.size[stencil.split_axis()] - 2 * stencil.radius;
  require(
      stencil.split >= 1 && stencil.split <= layers,
      fmt::format("a size of {} can be split 1 to {} ways, not {}.", size, layers, stencil.split));
}

double neighbourhood_bytes(const Stencil& stencil) {
  if (stencil.shape == StencilShape::box) return all_points_of(stencil) * stencil.type.bytes();
  const double interior = stencil.interior_points();
  double points = interior;
  for (const std::int64_t extent : stencil.size) {
    const double face = interior / static_cast<double>(extent - 2 * stencil.radius);
    points += face * static_cast<double>(2 * stencil.radius);
  }
  return points * stencil.type.bytes();
}

double needed_read_bytes(const Stencil& stencil) {
  return static_cast<double>(stencil.reads) * neighbourhood_bytes(stencil) +
         static_cast<double>(stencil.point_reads) * stencil.interior_points() *
             stencil.type.bytes();
}

double needed_write_bytes(const Stencil& stencil) {
  return static_cast<double>(stencil.writes) * stencil.interior_points() * stencil.type.bytes();
}

// While the sweep advances by the longest gap that is to hit, each shorter gap stays in the cache
// whole, and each longer one and each stream brings in that many elements.
std::vector<LayerCondition> layer_conditions(const Stencil& stencil) {
  constexpr std::array<std::string_view, 3> names{"x neighbours", "rows", "planes"};
  const std::vector<Gaps> gaps = gaps_of(stencil);
  const auto reads = static_cast<double>(stencil.reads);
  const double streams = reads + static_cast<double>(stencil.point_reads) +
                         stencil.store_room * static_cast<double>(stencil.writes);
  std::vector<LayerCondition> conditions;
  for (std::size_t axis = 0; axis < stencil.size.size(); ++axis) {
    double longest = 0;
    for (const Gaps& gap : gaps) {
      if (gap.axis <= axis) longest = std::max(longest, gap.length);
    }
    double elements = streams * longest;
    double loads = 1;
    for (const Gaps& gap : gaps) {
      elements += reads * gap.count * std::min(gap.length, longest);
      if (gap.axis > axis) loads += gap.count;
    }
    conditions.push_back({names.at(axis), elements * stencil.type.bytes(), loads});
  }
  return conditions;
}

}  // namespace memroof::model
