#pragma once

// A profile is the vendor-neutral tables that every input becomes and every analysis reads. This
// folder declares them (table.hpp says how), edits them and stores them.

#include "profile/tables/counters.hpp"
#include "profile/tables/footprints.hpp"
#include "profile/tables/host.hpp"
#include "profile/tables/messages.hpp"
#include "profile/tables/sites.hpp"
#include "profile/tables/work.hpp"

// The row type and member of each table. A table comes after those that it refers to.
#define MEMROOF_TABLES(TABLE)           \
  TABLE(Run, runs)                      \
  TABLE(Device, devices)                \
  TABLE(Process, processes)             \
  TABLE(Kernel, kernels)                \
  TABLE(Shape, shapes)                  \
  TABLE(Name, names)                    \
  TABLE(Launch, launches)               \
  TABLE(LaunchBatch, launch_batches)    \
  TABLE(Transfer, transfers)            \
  TABLE(CopyBatch, copy_batches)        \
  TABLE(Range, ranges)                  \
  TABLE(ApiCall, api_calls)             \
  TABLE(OperatorCall, operator_calls)   \
  TABLE(QueueTimes, queue_times)        \
  TABLE(Frame, frames)                  \
  TABLE(Site, sites)                    \
  TABLE(LaunchSite, launch_sites)       \
  TABLE(TransferSite, transfer_sites)   \
  TABLE(LearningSpell, learning_spells) \
  TABLE(Footprint, footprints)          \
  TABLE(Buffer, buffers)                \
  TABLE(Extent, extents)                \
  TABLE(Access, accesses)               \
  TABLE(Loss, losses)                   \
  TABLE(Note, notes)

namespace memroof::profile {

struct Profile {
#define MEMROOF_MEMBER(Row, member) std::vector<Row> member;
  MEMROOF_TABLES(MEMROOF_MEMBER)
#undef MEMROOF_MEMBER
  std::vector<CounterTable> counter_tables;
  std::vector<SampleSeries> sample_series;
};

// Calls `visit` with each declared table, as a vector of its rows.
void for_each_table(auto& profile, auto&& visit) {
#define MEMROOF_VISIT(Row, member) visit(profile.member);
  MEMROOF_TABLES(MEMROOF_VISIT)
#undef MEMROOF_VISIT
}

// The table of that row type.
template <typename Wanted>
auto& rows_of(auto& profile) {
#define MEMROOF_PICK(Row, member) \
  if constexpr (std::same_as<Wanted, Row>) return profile.member;
  MEMROOF_TABLES(MEMROOF_PICK)
#undef MEMROOF_PICK
}

template <typename Rows>
using RowOf = typename std::remove_cvref_t<Rows>::value_type;

inline std::vector<std::string_view> tables_with_own_csv_file() {
  std::vector<std::string_view> names;
  const Profile blank;
  for_each_table(blank, [&]<typename Row>(const std::vector<Row>&) {
    if (table_of<Row>.has_own_csv_file()) names.push_back(table_of<Row>.name);
  });
  return names;
}

// Calls `visit` with each id in the declared tables that refers to a row of that type.
template <typename Target>
void for_each_id_of(auto& profile, auto&& visit) {
  for_each_table(profile, [&](auto& rows) {
    for (auto& row : rows) {
      for_each_column(row, [&](const Column&, auto& field) {
        if constexpr (IdFieldOf<decltype(field), Target>) {
          if (field != no_id) visit(field);
        }
      });
    }
  });
}

}  // namespace memroof::profile
