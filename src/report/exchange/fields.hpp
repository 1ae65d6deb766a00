#pragma once

// A declared table's fields as CSV cells.

#include <algorithm>

#include "profile/profile.hpp"
#include "report/exchange/csv_file.hpp"

namespace memroof::report::exchange {

// Names and kernels are spelled out, as they have no file of their own.
template <typename Field>
void write_field(const profile::Profile& profile, const profile::Column& column, const Field& field,
                 CsvFile& file) {
  if constexpr (profile::TextField<Field>) {
    file.text(field);
  } else if constexpr (profile::RealField<Field>) {
    file.number(field);
  } else if constexpr (profile::EnumField<Field>) {
    file.text(profile::word_of(field));
  } else if constexpr (profile::IdFieldOf<Field, profile::Name>) {
    file.text(field == profile::no_id ? std::string_view() : profile.names[field]);
  } else if constexpr (profile::IdFieldOf<Field, profile::Kernel>) {
    file.text(field == profile::no_id ? std::string_view() : profile.kernels[field].name);
  } else {
    file.integer(profile::integer_of(column, field));
  }
}

// Writes each row's cells under these titles, after what `begin_row` writes. A title that is none
// of its columns gets an empty cell.
template <typename Row>
void write_rows(const profile::Profile& profile, const std::vector<Row>& rows,
                const std::vector<std::string_view>& titles, CsvFile& file, auto begin_row) {
  const auto own = profile::csv_titles<Row>();
  std::vector<std::ptrdiff_t> places(titles.size());
  std::ranges::transform(titles, places.begin(),
                         [&](auto title) { return std::ranges::find(own, title) - own.begin(); });
  for (std::size_t done = 0; const Row& row : rows) {
    begin_row(row);
    for (const std::ptrdiff_t place : places) {
      if (place == std::ssize(own)) file.text("");
      std::ptrdiff_t at = 0;
      profile::for_each_column(row, [&](const profile::Column& column, const auto& field) {
        if (at++ == place) write_field(profile, column, field, file);
      });
    }
    file.end_row();
    file.show_progress(done++, rows.size());
  }
}

// The file of a side table that is not part of host.csv.
template <typename Row>
void write_side_table(const profile::Profile& profile, const std::vector<Row>& rows,
                      CsvFile& file) {
  const auto titles = profile::csv_titles<Row>();
  file.text("id");
  for (const auto title : titles) file.text(title);
  file.end_row();
  write_rows(profile, rows, titles, file,
             [&](const Row& row) { file.integer(&row - rows.data()); });
}

}  // namespace memroof::report::exchange
