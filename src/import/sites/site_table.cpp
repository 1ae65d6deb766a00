#include "import/sites/site_table.hpp"

#include "spool/stack.hpp"

namespace memroof::import::sites {

using profile::Id;
using profile::no_id;

Id SiteTable::frame(Id caller, std::string_view file, std::uint32_t line,
                    std::string_view function) {
  return frame({caller, builder_->name(spool::stored_path(file)), line, builder_->name(function)});
}

Id SiteTable::frame(const profile::Frame& frame) {
  const auto [entry, is_new] =
      frames_.try_emplace({frame.caller, frame.file, frame.line, frame.function});
  if (is_new) entry->second = profile::append(builder_->profile.frames, frame);
  return entry->second;
}

Id SiteTable::site(const profile::Site& site) {
  if (site.stack == no_id && site.operator_name == no_id && site.model == no_id) return no_id;
  const auto [entry, is_new] = sites_.try_emplace(
      {site.stack, site.model, site.module, site.module_class, site.operator_name, site.inputs,
       static_cast<std::uint32_t>(site.phase), site.continues ? 1U : 0U});
  if (is_new) entry->second = profile::append(builder_->profile.sites, site);
  return entry->second;
}

Id SiteTable::without_inputs(Id site) {
  if (site == no_id) return no_id;
  if (site >= without_inputs_.size()) without_inputs_.resize(site + 1, no_id);
  if (without_inputs_[site] == no_id) {
    profile::Site bare = builder_->profile.sites[site];
    bare.inputs = no_id;
    without_inputs_[site] = this->site(bare);
  }
  return without_inputs_[site];
}

Id SiteTable::common_stack(Id one, Id other) {
  const auto& frames = builder_->profile.frames;
  std::vector<profile::Frame> shared;
  for (; one != no_id && other != no_id; one = frames[one].caller, other = frames[other].caller) {
    const auto place_of = [&](Id row) {
      return std::array<Id, 3>{frames[row].file, frames[row].line, frames[row].function};
    };
    if (place_of(one) != place_of(other)) break;
    shared.push_back(frames[one]);
  }
  Id stack = no_id;
  std::ranges::reverse(shared);
  for (auto& next : shared) {
    next.caller = stack;
    stack = frame(next);
  }
  return stack;
}

Id SiteTable::common(Id one, Id other) {
  if (one == other) return one;
  if (one == no_id || other == no_id) return no_id;
  const auto [entry, is_new] = common_.try_emplace(std::minmax(one, other));
  if (!is_new) return entry->second;
  const profile::Site first = builder_->profile.sites[one];
  const profile::Site second = builder_->profile.sites[other];
  const auto agreed = [&](auto profile::Site::* field) -> Id {
    return Id(first.*field) == Id(second.*field) ? Id(first.*field) : no_id;
  };
  const bool same_call =
      agreed(&profile::Site::operator_name) != no_id && first.continues == second.continues;
  return entry->second =
             site({common_stack(first.stack, second.stack), agreed(&profile::Site::model),
                   agreed(&profile::Site::module), agreed(&profile::Site::module_class),
                   agreed(&profile::Site::operator_name),
                   same_call ? agreed(&profile::Site::inputs) : no_id,
                   first.phase == second.phase ? first.phase : profile::Phase::unknown,
                   same_call && first.continues});
}

}  // namespace memroof::import::sites
