#pragma once

// A declared table's fields from CSV cells.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "import/formats/exchange/recording.hpp"
#include "support/spreadsheet.hpp"
#include "support/text.hpp"

namespace memroof::import::exchange {

template <typename Target>
profile::Id read_id(text::Table& table, std::optional<text::Column> column, Recording& recording,
                    bool may_lack) {
  if (may_lack && table.text(column).empty()) return profile::no_id;
  if constexpr (std::same_as<Target, profile::Name>) {
    return recording.builder.name(support::cell_text(table.text(column)));
  } else if constexpr (std::same_as<Target, profile::Kernel>) {
    return recording.builder.kernel(support::cell_text(table.text(column)));
  } else if constexpr (std::same_as<Target, profile::Run>) {
    return recording.run(table.required_integer(column.value()));
  } else if constexpr (std::same_as<Target, profile::Device>) {
    return recording.device(table.integer(column));
  } else if constexpr (std::same_as<Target, profile::Process>) {
    return recording.process(table.integer(column), std::nullopt);
  } else {
    static_assert(!std::same_as<Target, profile::Shape>, "shapes have no ids in the CSV layout");
    const auto& ids = recording.labelled[Target::table.name];
    const auto found = ids.find(table.integer(column).value_or(-1));
    if (found != ids.end()) return found->second;
    table.fail(fmt::format("there is no {} '{:.60}'. Mend or delete the row.",
                           Target::table.row_name, table.text(column)));
  }
}

// An empty cell leaves a number as it is.
template <typename Field>
void read_field(text::Table& table, std::optional<text::Column> column, Recording& recording,
                Field& field) {
  if constexpr (profile::TextField<Field>) {
    field = support::cell_text(table.text(column));
  } else if constexpr (profile::RealField<Field>) {
    field = table.number(column).value_or(NAN);
  } else if constexpr (profile::IdField<Field>) {
    field = read_id<profile::TargetOf<Field>>(table, column, recording, Field::may_lack);
  } else if constexpr (profile::EnumField<Field>) {
    const auto words = words_of(field);
    const auto found = std::ranges::find(words, support::lower_case(table.text(column)));
    if (found == words.end()) {
      table.fail(fmt::format("'{:.60}' is none of {}. Mend or delete the row.", table.text(column),
                             fmt::join(words, ", ")));
    }
    field = static_cast<Field>(found - words.begin());
  } else if constexpr (profile::OptionalField<Field>) {
    field = table.integer(column);
  } else if constexpr (std::same_as<Field, std::uint32_t> || std::same_as<Field, std::uint16_t>) {
    field = read_count(table, column, std::numeric_limits<Field>::max()).value_or(field);
  } else {
    field = static_cast<Field>(table.integer(column).value_or(field));
  }
}

// Reads the current row of a file as one of a side table.
template <typename Row>
class RowReader {
 public:
  // `times` may be null for a table that has none.
  RowReader(text::Table& table, TimeColumns* times, Recording& recording)
      : table_(&table), times_(times), recording_(&recording), pid_(table.find("pid")) {
    for (const auto title : profile::csv_titles<Row>()) columns_.push_back(table.find(title));
  }

  Row read() {
    Row row{};
    auto next = columns_.begin();
    profile::for_each_column(
        row, [&]<typename Field>(const profile::Column& declared, Field& field) {
          const auto column = *next++;
          if constexpr (profile::IdFieldOf<Field, profile::Process>) {
            field = recording_->process(table_->integer(column), table_->integer(pid_));
          } else if (declared.role != profile::Role::start && declared.role != profile::Role::end) {
            read_field(*table_, column, *recording_, field);
          }
        });
    profile::with_times(row, [&](std::int64_t& start_ns, std::int64_t& end_ns) {
      constexpr profile::Times rule = Row::table.times;
      std::tie(start_ns, end_ns) = rule == profile::Times::required   ? times_->read_required()
                                   : rule == profile::Times::optional ? times_->read()
                                                                      : times_->read_each();
    });
    return row;
  }

 private:
  text::Table* table_;
  TimeColumns* times_;
  Recording* recording_;
  std::optional<text::Column> pid_;
  std::vector<std::optional<text::Column>> columns_;
};

// The file of a side table that is not part of host.csv.
template <typename Row>
void read_side_table(const std::filesystem::path& path, Recording& recording,
                     std::vector<Row>& rows) {
  text::Table table(path, {.required = {"id"}});
  std::optional<TimeColumns> times;
  if (Row::table.times != profile::Times::none) times.emplace(table);
  RowReader<Row> reader(table, times ? &*times : nullptr, recording);
  for (const text::Column id = table.column("id"); table.next_row();) {
    const profile::Id row = profile::append(rows, reader.read());
    recording.labelled[Row::table.name][table.required_integer(id)] = row;
    text::note_if_unterminated(table, recording.builder.profile);
  }
  if (times) times->check_precision(recording.builder.profile);
}

}  // namespace memroof::import::exchange
