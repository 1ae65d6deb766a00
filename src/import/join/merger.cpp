#include "import/join/merger.hpp"

#include <algorithm>

#include "import/join/pairing.hpp"
#include "import/join/samples.hpp"

namespace memroof::import {
namespace {

using profile::Column;
using profile::Id;
using profile::no_id;
using profile::table_of;

// Gives `ours` what only `theirs` knows.
template <typename Row>
void complete_row(Row& ours, const Row& theirs) {
  profile::for_each_column(ours, [&]<typename Field>(const Column& column, Field& field) {
    profile::for_each_column(
        theirs, [&]<typename Other>(const Column& other, [[maybe_unused]] const Other& value) {
          if constexpr (std::same_as<Field, Other>) {
            if (column.name != other.name) return;
            if constexpr (profile::MapField<Field>) {
              field.insert(value.begin(), value.end());
            } else if constexpr (profile::TextField<Field> || profile::OptionalField<Field>) {
              if (field == Field{}) field = value;
            }
          }
        });
  });
}

// A row belongs to the process that it names, or else to that of its launch.
template <typename Row>
Id process_of(const profile::Profile& profile, const Row& row) {
  Id process = no_id;
  profile::for_each_column(row, [&]<typename Field>(const Column&, const Field& field) {
    if constexpr (profile::IdFieldOf<Field, profile::Process>) process = field;
    if constexpr (profile::IdFieldOf<Field, profile::Launch>) {
      if (field != no_id) process = profile.launches[field].process;
    }
  });
  return process;
}

}  // namespace

template <typename Row>
bool Merger::renumber(Row& row) const {
  bool whole = true;
  profile::for_each_column(row, [&]<typename Field>(const Column&, Field& field) {
    if constexpr (profile::IdField<Field>) {
      if (field != no_id) field = ids_.at(table_of<profile::TargetOf<Field>>.name)[field];
      whole &= Field::may_lack || field != no_id;
    }
  });
  return whole;
}

template <typename Row>
void Merger::place_rows(std::vector<Id> known) {
  const auto& source = profile::rows_of<Row>(*source_);
  auto& target = profile::rows_of<Row>(target_->profile);
  known.resize(source.size(), no_id);
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (known[i] != no_id) {
      complete_row(target[known[i]], source[i]);
      continue;
    }
    known[i] = profile::append(target, source[i]);
    renumber(target.back());
  }
  ids_[table_of<Row>.name] = std::move(known);
}

Merger::Merger(profile::Builder& target, const profile::Profile& source, std::vector<Id> devices,
               std::vector<Id> processes)
    : target_(&target), source_(&source), shares_processes_(!processes.empty()) {
  const auto ids_given = [](const auto& rows, auto add) {
    std::vector<Id> ids(rows.size());
    std::ranges::transform(rows, ids.begin(), add);
    return ids;
  };
  place_rows<profile::Run>({});
  place_rows<profile::Device>(std::move(devices));
  place_rows<profile::Process>(std::move(processes));
  place_rows<profile::Kernel>(
      ids_given(source.kernels, [&](const auto& kernel) { return target.kernel(kernel.name); }));
  ids_[profile::Shape::table.name] =
      ids_given(source.shapes, [&](const auto& shape) { return target.shape(shape); });
  ids_[table_of<profile::Name>.name] =
      ids_given(source.names, [&](const auto& name) { return target.name(name); });
  for (const auto& note : source.notes) {
    const auto same = [&](const profile::Note& n) {
      return n.id == note.id && n.text == note.text;
    };
    if (std::ranges::none_of(target.profile.notes, same)) target.profile.notes.push_back(note);
  }
}

profile::Launch Merger::translated(profile::Launch launch) const {
  renumber(launch);
  return launch;
}

template <typename Row>
void Merger::add_missing(std::vector<Row>& target) {
  const profile::Profile& joined = target_->profile;
  std::vector<bool> has_rows(joined.processes.size());
  if (shares_processes_) {
    for (const Row& row : target) {
      if (const Id process = process_of(joined, row); process != no_id) has_rows[process] = true;
    }
  }
  std::vector<Id>& ids = ids_[table_of<Row>.name];
  const bool may_be_referred_to = table_of<Row>.times != profile::Times::required;
  for (Row row : profile::rows_of<Row>(*source_)) {
    const auto is_covered = [&] {
      const Id process = process_of(joined, row);
      return process != no_id && has_rows[process];
    };
    const Id id = renumber(row) && !is_covered() ? profile::append(target, row) : no_id;
    if (may_be_referred_to) ids.push_back(id);
  }
}

void Merger::add_everything() {
  std::vector<Id> launches;
  launches.reserve(source_->launches.size());
  for (const auto& launch : source_->launches) {
    launches.push_back(profile::append(target_->profile.launches, translated(launch)));
  }
  place_launches(std::move(launches));
  for (const auto& table : source_->counter_tables) add_counters(table);
  add_missing_rows(true);
  add_missing_samples();
  add_losses();
}

void Merger::place_launches(std::vector<Id> launches) {
  ids_[profile::Launch::table.name] = std::move(launches);
}

void Merger::add_counters(const profile::CounterTable& table) {
  profile::CounterTable copy = paired_rows(table, ids_.at(profile::Launch::table.name));
  if (!copy.launches.empty()) target_->profile.counter_tables.push_back(std::move(copy));
}

void Merger::add_missing_rows(bool with_times) {
  profile::for_each_table(target_->profile, [&]<typename Row>(std::vector<Row>& target) {
    constexpr profile::Table table = table_of<Row>;
    if constexpr (!table.core || std::same_as<Row, profile::Transfer>) {
      if (with_times || table.times == profile::Times::none) return add_missing(target);
      ids_[table.name].assign(profile::rows_of<Row>(*source_).size(), no_id);
    }
  });
}

void Merger::add_missing_samples() {
  // A part's own series are never at odds with each other: only earlier parts can cover its time.
  auto& target = target_->profile.sample_series;
  const std::size_t earlier = target.size();
  for (const auto& series : source_->sample_series) {
    add_uncovered_samples(target, earlier, series, device(series.device));
  }
}

void Merger::add_losses() {
  for (const auto& loss : source_->losses) target_->lose(loss);
}

}  // namespace memroof::import
