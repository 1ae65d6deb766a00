#pragma once

#include <map>
#include <vector>

#include "analysis/footprints/footprint_index.hpp"
#include "analysis/needs/needs_file.hpp"
#include "analysis/result.hpp"
#include "analysis/scope/issued_work.hpp"

namespace memroof::analysis::needs {

// Gives each launch of a profile its need: from the narrowest rule that matches it, else from
// its footprint, else from its operator's shapes. No filter has a say, so that a rule is not
// faulted for what one left out.
class Assignment {
 public:
  // `rules` may be null; a reference to them is kept. Throws UserError if none matches anything.
  Assignment(const profile::Profile& profile, const scope::IssuedWork& issued,
             const footprints::FootprintIndex& footprints, const Rules* rules);

  [[nodiscard]] const Need* of_launch(profile::Id row) const;  // null if unknown
  [[nodiscard]] const Need* of_step(const StepResult& step) const;
  // The time of the lesser launches that did the same operator's work, such as a split K's sum.
  [[nodiscard]] double helpers_ns(profile::Id row) const;

  [[nodiscard]] bool empty() const { return by_launch_.empty(); }
  // One for each rule that matches nothing.
  [[nodiscard]] const std::vector<Diagnostic>& warnings() const { return warnings_; }

 private:
  void assign_rules(const profile::Profile& profile, const scope::IssuedWork& issued);
  // The launches of one call of an operator. The longest gets its need.
  struct OperatorWork {
    profile::Id name = profile::no_id;
    profile::Id inputs = profile::no_id;
    profile::Id longest = 0;
    double longest_ns = -1;
    double all_ns = 0;

    void add(const profile::Profile& profile, profile::Id row);
  };

  void assign_footprints(const footprints::FootprintIndex& footprints);
  void assign_operators(const profile::Profile& profile);
  void assign_sites(const profile::Profile& profile);
  void assign(const profile::Profile& profile, const OperatorWork& work);

  const Rules* rules_;
  std::vector<Need> needs_;
  std::vector<profile::Id> by_launch_;  // in needs_; empty if nothing gives needs
  std::map<std::pair<profile::Id, profile::Id>, profile::Id> by_name_and_inputs_;
  std::vector<std::pair<profile::Id, float>> helpers_ns_;  // by launch
  std::vector<Diagnostic> warnings_;
};

}  // namespace memroof::analysis::needs
