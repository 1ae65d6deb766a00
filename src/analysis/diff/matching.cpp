#include "analysis/diff/matching.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analysis/diff/kernel_names.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"

namespace memroof::analysis::diff {
namespace {

struct Named {
  std::string name;
  std::string mangled_name;
  std::string part;
  NameKeys keys;
  bool graph = false;
  bool taken = false;
  bool ambiguous = false;
  std::size_t match = 0;  // its position among the matches, once it is taken
  std::string places;     // in the main loop, if it is not
};

using Chosen = std::vector<Named*>;

std::vector<Named> names_in(const std::vector<Work>& list) {
  std::vector<Named> names;
  std::set<std::string_view> seen;
  for (const auto& work : list) {
    const std::string& name = work.names.front();
    if (seen.insert(name).second) {
      names.push_back({name, work.mangled_name, work.part, keys_of(name), work.graph});
    }
  }
  return names;
}

template <typename Test>
Chosen those(std::vector<Named>& names, Test passes) {
  Chosen chosen;
  for (auto& named : names) {
    if (passes(named)) chosen.push_back(&named);
  }
  return chosen;
}

std::string a_few_of(const Chosen& names) {
  constexpr std::size_t most_names = 4;
  constexpr std::size_t longest_name = 60;
  std::vector<std::string> shown;
  for (const auto* named : std::span(names).first(std::min(names.size(), most_names))) {
    const std::string& name = named->name;
    shown.push_back(fmt::format("'{}{}'", name.substr(0, longest_name),
                                name.size() > longest_name ? ".." : ""));
  }
  if (names.size() > most_names) shown.push_back(fmt::format("{} more", names.size() - most_names));
  return names.empty() ? "no kernels" : fmt::format("{}", fmt::join(shown, ", "));
}

// A function's own name comes before a pattern, so that "copy" need not also select "copy_2d".
Chosen selected_by(const std::string& text, std::vector<Named>& names, bool group) {
  Chosen chosen = those(
      names, [&](const Named& named) { return named.name == text || named.mangled_name == text; });
  if (chosen.empty() && !group) {
    chosen = those(names, [&](const Named& named) { return named.keys.function == text; });
  }
  if (!chosen.empty() && (!group || chosen.front()->keys.function != text)) return chosen;
  const support::Pattern pattern(text);
  return those(names, [&](const Named& named) { return pattern.found_in(named.name); });
}

Chosen chosen_by(const Pairing& pairing, bool in_after, std::vector<Named>& names) {
  const std::string& text = in_after ? pairing.after : pairing.before;
  const auto fault = [&](const std::string& what) {
    return support::UserError(fmt::format("{} {}={}: {}", pairing.group ? "--group" : "--pair",
                                          pairing.before, pairing.after, what));
  };
  const char* run = in_after ? "AFTER" : "BEFORE";
  Chosen chosen;
  try {
    chosen = selected_by(text, names, pairing.group);
  } catch (const support::UserError& error) {
    throw fault(error.what());
  }
  if (chosen.empty()) {
    throw fault(fmt::format("'{}' matches no kernel in {}, which has {}.", text, run,
                            a_few_of(those(names, [](const Named&) { return true; }))));
  }
  if (chosen.size() > 1 && !pairing.group) {
    throw fault(fmt::format(
        "'{}' matches {} kernels in {}: {}. Narrow it to one, or add them up with --group.", text,
        chosen.size(), run, a_few_of(chosen)));
  }
  if (const auto twice = std::ranges::find_if(chosen, &Named::taken); twice != chosen.end()) {
    throw fault(fmt::format("{} in {} is already in another --pair or --group. Use it in one only.",
                            a_few_of({*twice}), run));
  }
  return chosen;
}

// Whether two names of one key may match depends only on these, and a template has thousands.
Chosen one_of_each_sort(Chosen names) {
  constexpr std::size_t most_sorts = 64;  // Beyond them, only the hint of ambiguity is lost.
  std::set<std::pair<std::vector<std::string>, bool>> seen;
  std::erase_if(names, [&](const Named* named) {
    return named->taken || seen.size() == most_sorts ||
           !seen.emplace(named->keys.namespaces, named->keys.has_template_arguments()).second;
  });
  return names;
}

// A launch's place is the matched kernels on either side, and where it lies in the gap between
// them. Kernels that were fused leave a gap of another length, and so take no one's place.
void note_places(const std::vector<std::string>& order, std::vector<Named>& names) {
  std::map<std::string_view, Named*> by_name;
  for (auto& named : names) by_name[named.name] = &named;
  Chosen step;
  for (const auto& name : order) step.push_back(by_name.at(name));
  const auto anchor = std::ranges::find_if(step, &Named::taken);
  if (anchor == step.end()) {
    if (step.size() == 1) step.front()->places = "alone";
    return;
  }
  std::rotate(step.begin(), anchor, step.end());
  step.push_back(step.front());
  std::map<Named*, std::multiset<std::array<std::size_t, 4>>> places;
  for (std::size_t from = 0, to = 1; to < step.size(); ++to) {
    if (!step[to]->taken) continue;
    for (std::size_t at = from + 1; at < to; ++at) {
      places[step[at]].insert({step[from]->match, step[to]->match, at - from, to - at});
    }
    from = to;
  }
  for (const auto& [named, own] : places) named->places = fmt::format("{}", own);
}

class Matcher {
 public:
  Matcher(const std::vector<Work>& before, const std::vector<Work>& after)
      : runs_{names_in(before), names_in(after)} {}

  std::vector<Named>& before() { return runs_[0]; }
  std::vector<Named>& after() { return runs_[1]; }

  void take(const Chosen& before, const Chosen& after, MatchedBy by) {
    const auto taken = [&](const Chosen& chosen) {
      std::vector<std::string> names;
      for (auto* named : chosen) {
        named->taken = true;
        named->match = matches_.size();
        names.push_back(named->name);
      }
      return names;
    };
    matches_.push_back({taken(before), taken(after), by});
  }

  // Names that are already taken still count as rivals: beside f(float) in both runs, f(double) is
  // not f(int).
  template <typename Key, typename Test>
  void match(MatchedBy by, Key key_of, Test may_match) {
    for (const auto& [key, both] : grouped_by(key_of)) {
      const auto& [before, after] = both;
      if (key.empty()) continue;
      const auto fits = [&](const Named* a, const Named* b) {
        return !a->taken && !b->taken && may_match(a->keys, b->keys);
      };
      if (before.size() == 1 && after.size() == 1) {
        if (fits(before[0], after[0])) take(before, after, by);
        continue;
      }
      const auto mark = [&](const Chosen& names, const Chosen& others) {
        for (auto* named : names) {
          named->ambiguous |= std::ranges::any_of(others, [&](auto* b) { return fits(named, b); });
        }
      };
      mark(before, one_of_each_sort(after));
      mark(after, one_of_each_sort(before));
    }
  }

  template <typename Key>
  void match(MatchedBy by, Key key_of) {
    match(by, key_of, [](const NameKeys&, const NameKeys&) { return true; });
  }

  // What is left of one part of the program in both runs does the same job there.
  void match_by_part() {
    for (auto& [part, both] : grouped_by([](const Named& n) { return n.taken ? "" : n.part; })) {
      if (!part.empty() && !both[0].empty() && !both[1].empty())
        take(both[0], both[1], MatchedBy::site);
    }
  }

  Matching finish() {
    constexpr std::size_t most_candidates = 3;
    Matching matching{.matches = std::move(matches_)};
    for (auto& [function, both] : grouped_by([](const Named& n) { return n.keys.function; })) {
      for (auto& run : both) std::erase_if(run, [](const Named* named) { return named->taken; });
      for (const bool in_after : {false, true}) {
        const Chosen& others = both[in_after ? 0 : 1];
        for (const auto* named : both[in_after ? 1 : 0]) {
          Leftover leftover{named->name, in_after, named->ambiguous};
          for (std::size_t i = 0; i < std::min(others.size(), most_candidates); ++i) {
            leftover.candidates.push_back(others[i]->name);
          }
          matching.leftovers.push_back(std::move(leftover));
        }
      }
    }
    return matching;
  }

 private:
  template <typename Key>
  std::map<std::string, std::array<Chosen, 2>> grouped_by(Key key_of) {
    std::map<std::string, std::array<Chosen, 2>> groups;
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      for (auto& named : runs_[run]) groups[key_of(named)][run].push_back(&named);
    }
    return groups;
  }

  std::array<std::vector<Named>, 2> runs_;
  std::vector<Match> matches_;
};

std::string own_name(const Named& named) { return named.name; }

}  // namespace

Matching match_kernels(const MeasuredRun& before, const MeasuredRun& after,
                       const std::vector<Pairing>& pairings) {
  Matcher matcher(before.work.kernels, after.work.kernels);
  for (const auto& pairing : pairings) {
    const Chosen earlier = chosen_by(pairing, false, matcher.before());
    matcher.take(earlier, chosen_by(pairing, true, matcher.after()),
                 pairing.group ? MatchedBy::group : MatchedBy::pair);
  }
  matcher.match(MatchedBy::name, own_name);
  matcher.match(MatchedBy::mangled_name, [](const Named& n) { return n.mangled_name; });
  matcher.match(MatchedBy::spelling, [](const Named& n) { return n.keys.spelling; });
  matcher.match(MatchedBy::without_parameters,
                [](const Named& n) { return n.keys.without_parameters; });
  matcher.match(
      MatchedBy::without_namespaces, [](const Named& n) { return n.keys.without_namespaces; },
      namespaces_agree);
  // Other template arguments may be another tile size or another operation, so only a name that a
  // tool has cut down to the function is matched this way.
  matcher.match(
      MatchedBy::without_template_arguments, [](const Named& n) { return n.keys.function; },
      [](const NameKeys& a, const NameKeys& b) {
        return namespaces_agree(a, b) && a.has_template_arguments() != b.has_template_arguments();
      });
  if (before.loop && after.loop) {
    note_places(before.loop->order, matcher.before());
    note_places(after.loop->order, matcher.after());
    matcher.match(MatchedBy::place, [](const Named& n) { return n.places; });
  }
  matcher.match_by_part();
  return matcher.finish();
}

// An edit moves the lines below it, which still launch the same kernels.
Matching match_groups(const std::vector<Work>& before, const std::vector<Work>& after) {
  Matcher matcher(before, after);
  matcher.match(MatchedBy::name, [](const Named& n) { return n.name + n.mangled_name; });
  matcher.match(MatchedBy::site, [](const Named& n) { return n.taken ? "" : n.mangled_name; });
  // The work without a site has no name, and an empty key would match nothing.
  matcher.match(MatchedBy::name, [](const Named& n) { return n.name + '\n'; });
  return matcher.finish();
}

// A graph's name is only the number that its process gave it, which shifts if another is made.
Matching match_steps(const std::vector<Work>& before, const std::vector<Work>& after) {
  Matcher matcher(before, after);
  const auto graphs_in = [](std::vector<Named>& names) {
    Chosen graphs = those(names, [](const Named& named) { return named.graph; });
    std::ranges::sort(graphs, {}, &Named::name);
    return graphs;
  };
  const Chosen earlier = graphs_in(matcher.before());
  const Chosen later = graphs_in(matcher.after());
  const bool same_graphs = std::ranges::equal(earlier, later, {}, &Named::name, &Named::name);
  if (!same_graphs && earlier.size() == 1 && later.size() == 1) {
    matcher.take(earlier, later, MatchedBy::only_graph);
  }
  matcher.match(MatchedBy::name,
                [&](const Named& named) { return named.graph && !same_graphs ? "" : named.name; });
  return matcher.finish();
}

Matching match_by_name(const std::vector<Work>& before, const std::vector<Work>& after) {
  Matcher matcher(before, after);
  matcher.match(MatchedBy::name, own_name);
  return matcher.finish();
}

}  // namespace memroof::analysis::diff
