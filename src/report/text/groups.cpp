// The work by the code that issued it.

#include <algorithm>

#include "report/numbers.hpp"
#include "report/terminal/layout.hpp"
#include "report/text/cells.hpp"
#include "report/text/page.hpp"
#include "report/wording/places.hpp"
#include "support/text.hpp"

namespace memroof::report::text {
namespace {

using analysis::Grouping;
using analysis::GroupResult;

constexpr std::size_t widest_group_name = 40;
constexpr std::size_t room_for_detail = 34;

// What the group's name does not say.
std::string detail_cell(const GroupResult& group, Grouping by) {
  analysis::Place place = group.place;
  if (by == Grouping::module)
    return support::printable(place.part == group.name || place.other_lines > 2 ? "" : place.part);
  if (place.part == group.name || by == Grouping::operator_name) place.part.clear();
  if (place.line == group.name) place.line.clear();
  std::string_view operator_name =
      by == Grouping::operator_name ? "" : std::string_view(place.operator_name);
  if (operator_name.starts_with("aten::"))
    operator_name.remove_prefix(operator_name.rfind(':') + 1);
  std::string words = place_words(place);
  if (!words.empty() && words.size() + operator_name.size() >= room_for_detail) return words;
  return words + (words.empty() || operator_name.empty() ? "" : " ") +
         support::printable(operator_name);
}

// The longest, in their own order. A module is never shorter than those that it holds.
std::vector<const GroupResult*> groups_to_show(const Page& page) {
  const std::size_t usual_groups = page.result.by == Grouping::kernel ? 8 : 24;
  std::vector<const GroupResult*> groups;
  groups.reserve(page.result.groups.size());
  for (const GroupResult& group : page.result.groups) groups.push_back(&group);
  std::ranges::stable_sort(groups, std::greater{}, &GroupResult::time_ns);
  groups.resize(page.shown(groups.size(), usual_groups));
  std::ranges::sort(groups);
  return groups;
}

}  // namespace

std::string groups_section(const Page& page) {
  const analysis::Result& result = page.result;
  if (result.by == Grouping::buffer) return {};
  if (result.by == Grouping::kernel &&
      std::ranges::all_of(result.groups,
                          [](const GroupResult& group) { return group.name.empty(); }))
    return {};
  std::vector<double> all_ns(result.devices.size());
  for (const GroupResult& group : result.groups)
    all_ns[group.device] += group.depth == 0 ? group.time_ns.value_or(0) : 0;

  Table table({{std::string(name_of(result.by)), Align::left},
               {"GPU"},
               {"time"},
               {.title = "share", .gap = 1},
               {.title = "bwd", .gap = 1},
               {.title = "read", .gap = 1},
               {.title = "written", .gap = 1},
               {.title = "peak", .gap = 1},
               {"mostly", Align::left, true}});
  Footnotes notes;
  const auto groups = groups_to_show(page);
  bool in_loop = false;
  for (const GroupResult* group : groups) {
    const double steps = 1 / *page.per_step(group->device, 1);
    in_loop |= result.main_loop(group->device) != nullptr;
    const TrafficCells hbm = traffic_cells(page.style, group->traffic[Level::hbm], steps);
    const std::string detail = detail_cell(*group, result.by);
    const std::string name = group->name.empty() ? "(unknown)" : support::printable(group->name);
    table.add({cut_to(std::string(2 * group->depth, ' ') + name, widest_group_name),
               page.device_cell(group->device),
               time_cell(page.per_step(group->device, group->time_ns)),
               group->time_ns ? format_pct(100 * *group->time_ns / all_ns[group->device]) : "-",
               group->backward_ns > 0 && group->time_ns
                   ? format_pct(std::min(100.0, 100 * group->backward_ns / *group->time_ns))
                   : "",
               hbm.read.value, hbm.written.value, hbm.share, detail});
    notes.add_excess(group->traffic[Level::hbm]);
    if (group->backward_ns > 0)
      notes.add("'bwd' is the share of the row's time that is in the backward pass.");
    if (group->place.other_lines > 0 && result.by != Grouping::module)
      notes.add("'+' means that other lines have some of the work; --by line lists them.");
  }
  if (result.by == Grouping::kernel)
    notes.add("--by operator, module or line adds the work up in other ways.");
  return heading(page.style, "Code",
                 in_loop ? "kernels and copies in one step" : "kernels and copies") +
         table.draw(page.style) + page.cut_notice(result.groups.size() - groups.size(), "rows") +
         notes.draw(page.style);
}

}  // namespace memroof::report::text
