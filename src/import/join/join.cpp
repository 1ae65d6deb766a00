#include "import/join/join.hpp"

#include <fmt/format.h>

#include "import/join/grouping.hpp"
#include "import/join/passes.hpp"
#include "import/join/ranks.hpp"
#include "support/error.hpp"

namespace memroof::import {
namespace {

std::vector<std::vector<std::size_t>> groups_of(const std::vector<Part>& parts, Combine combine,
                                                std::vector<profile::Note>& warnings) {
  if (combine == Combine::automatic) return group_passes(parts, warnings);
  std::vector<std::vector<std::size_t>> groups(combine == Combine::passes ? 1 : parts.size());
  for (std::size_t part = 0; part < parts.size(); ++part)
    groups[part % groups.size()].push_back(part);
  return groups;
}

profile::Note describe_join(std::size_t parts, std::size_t groups, Combine combine) {
  const bool chosen = combine != Combine::automatic;
  if (groups == 1) {
    return {
        "joined-passes"_id,
        fmt::format("{} inputs were joined as passes over one run, so each launch counts once.{}",
                    parts, chosen ? "" : " Use --combine ranks to add them up instead."),
        false};
  }
  if (groups == parts) {
    return {"joined-ranks"_id,
            fmt::format("{} inputs were added up as separate ranks, processes or runs.{}", parts,
                        chosen ? "" : " Use --combine passes if they are reruns of one program."),
            false};
  }
  return {
      "joined-passes-and-ranks"_id,
      fmt::format("{} inputs were joined as the passes of {} separate ranks, processes or runs, "
                  "which were added up. Use --combine passes or --combine ranks to do only one.",
                  parts, groups),
      false};
}

}  // namespace

profile::Profile join(std::vector<Part> parts, Combine combine) {
  if (parts.empty()) return {};
  if (parts.size() == 1) return std::move(parts.front().profile);
  // To tell passes from ranks, and to find shared GPUs, each is set against every other.
  constexpr std::size_t most_parts = 8192;
  if (parts.size() > most_parts) {
    throw support::UserError(fmt::format(
        "The inputs hold {} executions, and the limit is {}. Join them in groups first, with "
        "'memroof export --format profile'.",
        parts.size(), most_parts));
  }
  std::vector<profile::Note> warnings;
  const auto groups = groups_of(parts, combine, warnings);
  std::vector<profile::Profile> ranks;
  for (const auto& group : groups) {
    std::vector<Part> passes;
    passes.reserve(group.size());
    for (const std::size_t part : group) passes.push_back(std::move(parts[part]));
    ranks.push_back(join_passes(std::move(passes)));
  }
  auto profile = add_up(std::move(ranks));
  profile.notes.insert(profile.notes.end(), warnings.begin(), warnings.end());
  profile.notes.push_back(describe_join(parts.size(), groups.size(), combine));
  return profile;
}

}  // namespace memroof::import
