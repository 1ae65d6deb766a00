#include "analysis/needs/assignment.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "analysis/needs/operators.hpp"
#include "analysis/scope/names.hpp"
#include "profile/correlation_index.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"

namespace memroof::analysis::needs {
namespace {

using profile::Id;
using profile::no_id;
using profile::Profile;

// A name that was pasted whole matches as it stands, whatever its brackets mean in an expression.
std::vector<bool> kernels_matching(const Profile& profile, const std::string& match) {
  std::optional<support::Pattern> pattern;
  try {
    pattern.emplace(match);
  } catch (const support::UserError&) {
    pattern.reset();
  }
  std::vector<bool> matches(profile.kernels.size());
  // A mangled name also holds the types of the parameters, so it is only a second resort.
  for (const auto name : {&profile::Kernel::name, &profile::Kernel::mangled_name}) {
    for (std::size_t i = 0; i < matches.size(); ++i) {
      const std::string& text = profile.kernels[i].*name;
      matches[i] = !text.empty() &&
                   (text.find(match) != std::string::npos || (pattern && pattern->found_in(text)));
    }
    if (std::ranges::count(matches, true) > 0) break;
  }
  return matches;
}

std::vector<bool> launches_in_range(const Profile& profile, const scope::IssuedWork& issued,
                                    const std::string& name) {
  std::vector<bool> inside(profile.launches.size(), name.empty());
  for (const scope::WorkSpan stretch : issued.inside(name)) {
    for (const scope::WorkRef work : stretch) {
      if (!work.transfer) inside[work.row] = true;
    }
  }
  return inside;
}

std::string why_no_range(const Profile& profile, const std::string& name) {
  const auto has_the_name = [&](const auto& range) { return profile.names[range.name] == name; };
  if (name.empty() || std::ranges::any_of(profile.ranges, has_the_name)) return {};
  return fmt::format("range '{}' matches no NVTX or ROCTx range. The input has {}.", name,
                     scope::some_range_names(profile));
}

std::string why_no_launch(const Profile& profile, const Rule& rule,
                          const std::vector<bool>& named) {
  if (std::ranges::count(named, true) == 0) {
    return fmt::format(
        "'{}' matches no kernel, as text or as a regular expression. The input has {}.", rule.match,
        scope::some_kernel_names(profile));
  }
  if (auto why = why_no_range(profile, rule.range); !why.empty()) return why;
  std::set<Id> shapes;
  for (const profile::Launch& launch : profile.launches) {
    if (named[launch.kernel]) shapes.insert(launch.shape);
  }
  const auto spelled = [](const auto& grid) { return fmt::format("[{}]", fmt::join(grid, ", ")); };
  std::set<std::string> grids;
  for (const Id shape : shapes) grids.insert(spelled(profile.shapes[shape].grid));
  if (rule.grid && !grids.contains(spelled(*rule.grid))) {
    return fmt::format("'{}' matches no kernel with grid {}. Its grids, in blocks, are {}.",
                       rule.match, spelled(*rule.grid), scope::some_of(grids, /*quote=*/""));
  }
  return fmt::format("'{}' matches no kernel launch {}that another rule has not taken.", rule.match,
                     rule.range.empty() ? "" : fmt::format("in range '{}' ", rule.range));
}

std::string why_no_step(const Profile& profile, const Rule& rule) {
  if (!rule.range.empty()) return why_no_range(profile, rule.range);
  const auto in_graph = [](const profile::Launch& launch) { return launch.graph != 0; };
  if (std::ranges::any_of(profile.launches, in_graph)) return {};
  return "a step without a range is a graph launch, and the input has none. Give a range.";
}

}  // namespace

Assignment::Assignment(const Profile& profile, const scope::IssuedWork& issued,
                       const footprints::FootprintIndex& footprints, const Rules* rules)
    : rules_(rules) {
  if (rules == nullptr && profile.operator_calls.empty() && profile.sites.empty() &&
      footprints.empty())
    return;
  by_launch_.assign(profile.launches.size(), no_id);
  if (rules != nullptr) assign_rules(profile, issued);
  assign_operators(profile);
  assign_sites(profile);
  std::ranges::sort(helpers_ns_);
  if (!footprints.empty()) assign_footprints(footprints);
}

// A launch keeps its operator's FLOPs.
void Assignment::assign_footprints(const footprints::FootprintIndex& footprints) {
  std::map<std::pair<Id, Id>, Id> known;
  for (Id row = 0; row < by_launch_.size(); ++row) {
    const Id footprint = footprints.of({row, 0});
    const Need* earlier = of_launch(row);
    if (footprint == no_id || footprints.volume(footprint).bytes() == 0) continue;
    if (earlier != nullptr && earlier->method == Method::declared) continue;
    const auto [entry, is_new] =
        known.try_emplace({footprints.typical(footprint), by_launch_[row]}, needs_.size());
    if (is_new) {
      const footprints::Volume& volume = footprints.needed(footprint);
      Need need = earlier != nullptr && !earlier->of_several_kernels ? *earlier : Need{};
      need.bytes = volume.bytes();
      need.read_bytes = volume.read_bytes;
      need.write_bytes = volume.write_bytes;
      need.method = Method::measured;
      need.origin = from_footprint;
      needs_.push_back(std::move(need));
    }
    by_launch_[row] = entry->second;
  }
}

void Assignment::assign_rules(const Profile& profile, const scope::IssuedWork& issued) {
  const auto warn = [&](const Rule& rule, const std::string& why) {
    warnings_.push_back(
        {"needs-unmatched"_id, support::UserError(rules_->file, rule.line, why).what()});
  };
  std::vector<Rule> narrowest_first = rules_->kernels;
  std::ranges::stable_sort(narrowest_first, std::greater{}, [](const Rule& rule) {
    return (rule.grid ? 1 : 0) + (rule.range.empty() ? 0 : 1);
  });
  for (const Rule& rule : narrowest_first) {
    const std::vector<bool> named = kernels_matching(profile, rule.match);
    const std::vector<bool> inside = launches_in_range(profile, issued, rule.range);
    bool used = false;
    for (Id row = 0; row < by_launch_.size(); ++row) {
      const profile::Launch& launch = profile.launches[row];
      if (by_launch_[row] != no_id || !named[launch.kernel] || !inside[row]) continue;
      if (rule.grid && profile.shapes[launch.shape].grid != *rule.grid) continue;
      by_launch_[row] = static_cast<Id>(needs_.size());
      used = true;
    }
    needs_.push_back(rule.need);
    if (!used) warn(rule, why_no_launch(profile, rule, named));
  }
  for (const Rule& rule : rules_->steps) {
    if (const std::string why = why_no_step(profile, rule); !why.empty()) warn(rule, why);
  }
  if (warnings_.size() == rules_->kernels.size() + rules_->steps.size()) {
    throw support::UserError(warnings_.front().text);
  }
}

// An operator's need goes to its longest launch, and of equally long ones to the first that ran.
void Assignment::OperatorWork::add(const Profile& profile, Id row) {
  const profile::Launch& launch = profile.launches[row];
  const profile::Launch& best = profile.launches[longest];
  const auto time_ns = static_cast<double>(launch.duration_ns());
  all_ns += time_ns;
  const bool earlier =
      std::tie(launch.start_ns, launch.dispatch) < std::tie(best.start_ns, best.dispatch);
  if (time_ns < longest_ns || (time_ns == longest_ns && !earlier)) return;
  longest = row;
  longest_ns = time_ns;
}

void Assignment::assign(const Profile& profile, const OperatorWork& work) {
  if (work.name == no_id || work.inputs == no_id || work.longest_ns < 0) return;
  const auto [known, is_new] = by_name_and_inputs_.try_emplace({work.name, work.inputs}, no_id);
  if (is_new) {
    if (auto need = operator_need(profile.names[work.name], profile.names[work.inputs]))
      known->second = profile::append(needs_, std::move(*need));
  }
  if (known->second == no_id || by_launch_[work.longest] != no_id) return;
  by_launch_[work.longest] = known->second;
  if (work.all_ns > work.longest_ns)
    helpers_ns_.emplace_back(work.longest, work.all_ns - work.longest_ns);
}

void Assignment::assign_operators(const Profile& profile) {
  const profile::CorrelationIndex index(profile.operator_calls);
  std::map<std::tuple<Id, std::uint32_t, std::int64_t, Id>, OperatorWork> calls;
  for (Id row = 0; row < profile.launches.size(); ++row) {
    const profile::Launch& launch = profile.launches[row];
    const profile::OperatorCall* call = index.of(launch);
    if (call == nullptr || !launch.timed() || launch.graph != 0) continue;
    calls
        .try_emplace({call->process, call->thread, call->start_ns, call->name}, call->name,
                     call->inputs)
        .first->second.add(profile, row);
  }
  for (const auto& [key, work] : calls) assign(profile, work);
}

// A call's launches follow each other on their stream.
void Assignment::assign_sites(const Profile& profile) {
  struct Open {
    OperatorWork work;
    std::array<Id, 3> place{};
  };
  std::map<std::pair<Id, std::uint32_t>, Open> streams;
  for (const auto& [row, site_id] : profile.launch_sites) {
    const profile::Launch& launch = profile.launches[row];
    const profile::Site& site = profile.sites[site_id];
    Open& open = streams[{launch.process, launch.stream}];
    const std::array<Id, 3> place{site.stack, site.module, site.inputs};
    if (!site.continues || place != open.place || site.operator_name != open.work.name) {
      assign(profile, open.work);
      open = {{site.operator_name, site.inputs}, place};
    }
    if (launch.timed()) open.work.add(profile, row);
  }
  for (const auto& [stream, open] : streams) assign(profile, open.work);
}

const Need* Assignment::of_launch(Id row) const {
  return by_launch_.empty() || by_launch_[row] == no_id ? nullptr : &needs_[by_launch_[row]];
}

const Need* Assignment::of_step(const StepResult& step) const {
  if (rules_ == nullptr || step.kind == StepKind::loop) return nullptr;
  const bool graph = step.kind == StepKind::graph;
  const auto rule = std::ranges::find(rules_->steps, graph ? "" : step.name, &Rule::range);
  return rule == rules_->steps.end() || (!graph && step.name.empty()) ? nullptr : &rule->need;
}

double Assignment::helpers_ns(Id row) const {
  const auto found = std::ranges::lower_bound(helpers_ns_, row, {}, &std::pair<Id, float>::first);
  return found == helpers_ns_.end() || found->first != row ? 0 : found->second;
}

}  // namespace memroof::analysis::needs
