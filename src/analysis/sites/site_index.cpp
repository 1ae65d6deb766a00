#include "analysis/sites/site_index.hpp"

#include <algorithm>
#include <map>

#include "analysis/sites/places.hpp"

namespace memroof::analysis::sites {
namespace {

using profile::Id;
using profile::no_id;

SiteFacts facts_of(const profile::Profile& profile, const profile::Site& site) {
  constexpr std::size_t most_frames = 400;  // A damaged file could also hold a cycle.
  const auto text = [&](Id name) { return name == no_id ? "" : profile.names[name]; };
  SiteFacts facts{{},
                  text(site.model),
                  text(site.module),
                  text(site.module_class),
                  text(site.operator_name),
                  text(site.inputs),
                  site.phase};
  for (Id row = site.stack; row != no_id && facts.stack.size() < most_frames;
       row = profile.frames[row].caller) {
    const profile::Frame& frame = profile.frames[row];
    facts.stack.push_back({text(frame.file), frame.line, text(frame.function)});
  }
  facts.place = place_of(facts);
  return facts;
}

}  // namespace

SiteIndex::SiteIndex(const profile::Profile& profile) : facts_(1), parts_(1) {
  std::map<std::array<Id, 4>, Id> distinct_frames;
  std::vector<Id> same_frame(profile.frames.size(), no_id);
  const auto stack_of = [&](Id row) { return row == no_id ? no_id : same_frame[row]; };
  for (Id row = 0; row < profile.frames.size(); ++row) {
    const profile::Frame& frame = profile.frames[row];
    same_frame[row] =
        distinct_frames
            .try_emplace({stack_of(frame.caller), frame.file, frame.line, frame.function}, row)
            .first->second;
  }
  std::map<std::array<Id, 7>, Id> distinct;
  std::map<std::string, Id> parts{{"", 0}};
  std::vector<Id> same_site(profile.sites.size(), no_id);
  const auto index_of = [&](Id row) {
    if (same_site[row] != no_id) return same_site[row];
    const profile::Site& site = profile.sites[row];
    const auto [entry, is_new] =
        distinct.try_emplace({stack_of(site.stack), site.model, site.module, site.module_class,
                              site.operator_name, site.inputs, static_cast<Id>(site.phase)},
                             facts_.size());
    if (is_new) {
      facts_.push_back(facts_of(profile, site));
      parts_.push_back(parts.try_emplace(facts_.back().place.part, parts.size()).first->second);
    }
    return same_site[row] = entry->second;
  };
  if (!profile.launch_sites.empty()) launches_.resize(profile.launches.size());
  if (!profile.transfer_sites.empty()) transfers_.resize(profile.transfers.size());
  for (const auto& row : profile.launch_sites) launches_[row.work] = index_of(row.site);
  for (const auto& row : profile.transfer_sites) transfers_[row.work] = index_of(row.site);
  buffers_.reserve(profile.buffers.size());
  for (const auto& row : profile.buffers)
    buffers_.push_back(row.site == no_id ? unknown : index_of(row.site));
}

Place SiteIndex::main_place(const std::map<Id, double>& times_ns) const {
  constexpr double least_share = 0.6;
  // The text of most of the time, if it has enough of it, and how many texts there are.
  const auto most_of = [&](std::string Place::* field, double share) {
    std::map<std::string_view, double> by_text;
    double all_ns = 0;
    for (const auto& [site, time_ns] : times_ns) {
      by_text[facts_[site].place.*field] += time_ns;
      all_ns += time_ns;
    }
    const auto most = std::ranges::max_element(by_text, {}, &decltype(by_text)::value_type::second);
    const bool found = most != by_text.end() && most->second >= share * all_ns;
    return std::pair(std::string(found ? most->first : ""), by_text.size() - by_text.count(""));
  };
  const auto [line, lines] = most_of(&Place::line, 0);
  return {most_of(&Place::part, least_share).first, line,
          most_of(&Place::caller, least_share).first,
          most_of(&Place::operator_name, least_share).first, line.empty() ? 0 : lines - 1};
}

}  // namespace memroof::analysis::sites
