#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "profile/builder.hpp"

namespace memroof::import {

// Copies the rows of one profile into another, giving them the ids that they have there.
class Merger {
 public:
  // Adds the runs, kernels, shapes, names and notes. `devices` and `processes` give the rows that
  // the target already has, which are completed; those with no_id, or beyond the list, are added.
  Merger(profile::Builder& target, const profile::Profile& source, std::vector<profile::Id> devices,
         std::vector<profile::Id> processes = {});

  [[nodiscard]] profile::Id device(profile::Id in_source) const {
    return ids_.at(profile::Device::table.name)[in_source];
  }
  [[nodiscard]] profile::Launch translated(profile::Launch launch) const;

  void add_everything();

  // Gives each source launch's id in the target, or no_id. The rest need this first, and leave out
  // what refers to a launch that is not there.
  void place_launches(std::vector<profile::Id> launches);
  void add_counters(const profile::CounterTable& table);
  // Transfers and side tables, of the processes for which the target has none of the kind. Rows
  // with times belong only on their own execution's timeline.
  void add_missing_rows(bool with_times);
  // Of time that no series of the same device and counters covers yet.
  void add_missing_samples();
  void add_losses();

 private:
  template <typename Row>
  void place_rows(std::vector<profile::Id> known);
  template <typename Row>
  void add_missing(std::vector<Row>& target);
  // Returns false if the row refers to one that is not in the target.
  template <typename Row>
  bool renumber(Row& row) const;

  profile::Builder* target_;
  const profile::Profile* source_;
  // For each table that another refers to, the target's id of each source row.
  std::map<std::string_view, std::vector<profile::Id>> ids_;
  bool shares_processes_;  // if not, adding a rank need not look at the rows of all before it
};

}  // namespace memroof::import
