#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "profile/store/rows.hpp"

namespace memroof::profile::store {

// Sets a field from what integer_of() gave for it. Throws unless an id or an enumeration is in
// range, for which the table that it refers to must have been read.
template <typename Field>
void set_integer(const Database& database, const Profile& profile, Field& field, Cell cell) {
  if constexpr (OptionalField<Field>) {
    field = cell;
  } else if constexpr (IdField<Field>) {
    using Target = TargetOf<Field>;
    field = Field::may_lack && cell.value_or(no_id) == no_id
                ? no_id
                : checked_id(database, cell, rows_of<Target>(profile).size(),
                             table_of<Target>.row_name);
  } else if constexpr (EnumField<Field>) {
    field = static_cast<Field>(checked_id(database, cell, words_of(field).size(), "kind"));
  } else {
    field = static_cast<Field>(cell.value_or(0));
  }
}

// For each declared column, its place among the stored ones, or -1.
template <typename Row>
std::vector<int> places_of(const std::vector<std::string>& stored) {
  std::vector<int> places;
  const Row blank{};
  for_each_column(blank, [&](const Column& column, const auto&) {
    const auto found = std::ranges::find(stored, column.name);
    places.push_back(found == stored.end() ? -1 : static_cast<int>(found - stored.begin()));
  });
  return places;
}

// An id that must refer to something has no default. It must be at one of the two places.
template <typename Row>
void require_ids(const Database& database, std::span<const int> places,
                 std::span<const int> others) {
  const Row blank{};
  for_each_column(blank, [&, at = 0]<typename Field>(const Column& column, const Field&) mutable {
    if constexpr (IdField<Field>) {
      if (!Field::may_lack && places[at] < 0 && others[at] < 0) {
        fail_as_damaged(database, fmt::format("{} has no {}", table_of<Row>.name, column.name));
      }
    }
    ++at;
  });
}

// How a view shows a stored enumeration or name. The word "unknown" is NULL.
template <typename Field>
std::string shown_in_sql(const Field& field, std::string_view stored) {
  if constexpr (EnumField<Field>) {
    std::string cases;
    for (std::size_t value = 0; const std::string_view word : words_of(field)) {
      if (word != "unknown") cases += fmt::format(" WHEN {} THEN '{}'", value, word);
      ++value;
    }
    return fmt::format("CASE {}{} END", stored, cases);
  } else if constexpr (IdFieldOf<Field, Name>) {
    return fmt::format("(SELECT name FROM names WHERE names.id = {})", stored);
  } else {
    return std::string(stored);
  }
}

}  // namespace memroof::profile::store
