#pragma once

// How a table of a profile is declared. Its row type has a `table`, which names it, and a function
// that shows each field to a visitor:
//
//   struct Spill {
//     IdOf<Launch> launch;
//     std::uint64_t bytes = 0;
//
//     static constexpr Table table{.name = "spills", .row_name = "spill", .meaning = "..."};
//     static void columns(auto& row, auto&& visit) {
//       visit({"launch"}, row.launch);
//       visit({"bytes", "Moved to scratch memory"}, row.bytes);
//     }
//   };
//
// Storage, range checks, CSV, merging, time checks and the manual's page all follow from that. A
// field is an integer, a double or a text, an optional integer, an enumeration with words_of(), an
// IdOf, or a map from texts.

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace memroof::profile {

// A row's position in its table.
using Id = std::uint32_t;
inline constexpr Id no_id = std::numeric_limits<Id>::max();

// Times are nanoseconds on their run's clock. They can pass 2^53: subtract before using a double.
inline constexpr std::int64_t no_time = std::numeric_limits<std::int64_t>::min();

// A column that refers to a row of another table. It reads as a position, but takes no other
// table's id.
template <typename Row, bool MayLack = false>
struct IdOf {
  using Target = Row;
  static constexpr bool may_lack = MayLack;  // then it is no_id

  constexpr IdOf() = default;
  constexpr IdOf(Id position) : position_(position) {}
  template <typename Other, bool OtherMayLack>
  constexpr IdOf(IdOf<Other, OtherMayLack> other) : position_(other) {
    static_assert(std::same_as<Other, Row>, "this id is one of another table");
  }
  constexpr operator Id() const { return position_; }

 private:
  Id position_ = MayLack ? no_id : 0;
};

template <typename Row>
using OptionalIdOf = IdOf<Row, true>;

// A row of Profile::names.
using Name = std::string;

enum class Role : std::uint8_t {
  value,
  shared,  // Many rows have the same value, which has at most 32 bits. It is stored once for them.
  start,   // The first time of a row that has two.
  end,     // The second.
  position,  // Mostly the row's own position, or a fixed distance from it.
};

struct Column {
  std::string_view name;
  std::string_view meaning;
  Role role = Role::value;
  std::string_view key_name;  // of a map: what one of its entries is called
};

// What becomes of a row whose start and end are missing or cannot be.
enum class Times : std::uint8_t {
  none,           // The table has no times.
  required,       // The row is dropped, so no table may refer to it.
  optional,       // The row loses both.
  each_optional,  // It loses only the one at fault.
};

struct Table {
  std::string_view name;
  std::string_view row_name;
  std::string_view meaning;
  // It may have millions of rows, and so holds only integers, which are packed behind a view.
  bool large = false;
  Times times = Times::none;
  // Importers and the merger know a core table by name. Any other is a side table, whose rows they
  // copy without knowing what they mean.
  bool core = false;
  // A side table's word in the column `span` of host.csv. Without one, it has a file of its own.
  std::string_view host_span;

  [[nodiscard]] constexpr bool has_own_csv_file() const { return !core && host_span.empty(); }
};

template <typename Row>
struct Declaration {
  static constexpr Table table = Row::table;
  static void columns(auto& row, auto&& visit) { Row::columns(row, visit); }
};

template <>
struct Declaration<Name> {
  static constexpr Table table{.name = "names",
                               .row_name = "name",
                               .meaning = "Texts that other tables refer to.",
                               .core = true};
  static void columns(auto& row, auto&& visit) { visit({"name"}, row); }
};

template <typename Row>
inline constexpr Table table_of = Declaration<std::remove_cvref_t<Row>>::table;

// Calls `visit(const Column&, field)` for each field of the row, in the order of declaration.
template <typename Row>
void for_each_column(Row& row, auto&& visit) {
  Declaration<std::remove_const_t<Row>>::columns(row, visit);
}

// The kinds of field.
template <typename Field>
concept IdField = requires { typename std::remove_cvref_t<Field>::Target; };
template <typename Field, typename Row>
concept IdFieldOf =
    IdField<Field> && std::same_as<typename std::remove_cvref_t<Field>::Target, Row>;
template <typename Field>
concept MapField = requires { typename std::remove_cvref_t<Field>::mapped_type; };
template <typename Field>
concept TextField = std::same_as<std::remove_cvref_t<Field>, std::string>;
template <typename Field>
concept RealField = std::same_as<std::remove_cvref_t<Field>, double>;
template <typename Field>
concept EnumField = std::is_enum_v<std::remove_cvref_t<Field>>;
template <typename Field>
concept OptionalField = requires(Field field) { field.has_value(); };
template <typename Field>
using TargetOf = typename std::remove_cvref_t<Field>::Target;

// The value of a field that is neither a text, a double nor a map, or nothing where it has none.
template <typename Field>
std::optional<std::int64_t> integer_of(const Column& column, const Field& field) {
  if constexpr (OptionalField<Field>) {
    return field;
  } else if constexpr (IdField<Field>) {
    return field == no_id ? std::nullopt : std::optional<std::int64_t>(field);
  } else {
    const auto value = static_cast<std::int64_t>(field);
    const bool is_time = column.role == Role::start || column.role == Role::end;
    return is_time && value == no_time ? std::nullopt : std::optional(value);
  }
}

// Calls `visit(start_ns, end_ns)` with the two times of a row that has them.
template <typename Row>
void with_times(Row& row, auto&& visit) {
  using Time = std::conditional_t<std::is_const_v<Row>, const std::int64_t, std::int64_t>;
  Time* start_ns = nullptr;
  for_each_column(row, [&]<typename Field>(const Column& column, Field& field) {
    if constexpr (std::same_as<Field, Time>) {
      if (column.role == Role::start) start_ns = &field;
      if (column.role == Role::end && start_ns != nullptr) visit(*start_ns, field);
    }
  });
}

// The titles of a table's columns in the CSV layout, where all times have the same two.
template <typename Row>
std::vector<std::string_view> csv_titles() {
  std::vector<std::string_view> titles;
  const Row blank{};
  for_each_column(blank, [&](const Column& column, const auto&) {
    titles.push_back(column.role == Role::start ? "start_ns"
                     : column.role == Role::end ? "end_ns"
                                                : column.name);
  });
  return titles;
}

// Appends a row and returns its id.
template <typename Row>
Id append(std::vector<Row>& table, Row row) {
  table.push_back(std::move(row));
  return static_cast<Id>(table.size() - 1);
}

}  // namespace memroof::profile

// So that the standard algorithms can look for a position among ids.
// NOLINTBEGIN(bugprone-std-namespace-modification): the standard invites these specialisations
template <typename Row, bool MayLack, std::integral Integer>
struct std::common_type<memroof::profile::IdOf<Row, MayLack>, Integer>
    : std::common_type<memroof::profile::Id, Integer> {};
template <typename Row, bool MayLack, std::integral Integer>
struct std::common_type<Integer, memroof::profile::IdOf<Row, MayLack>>
    : std::common_type<memroof::profile::Id, Integer> {};
template <typename Row, bool MayLack, std::integral Integer, template <typename> class A,
          template <typename> class B>
struct std::basic_common_reference<memroof::profile::IdOf<Row, MayLack>, Integer, A, B>
    : std::common_type<memroof::profile::Id, Integer> {};
template <typename Row, bool MayLack, std::integral Integer, template <typename> class A,
          template <typename> class B>
struct std::basic_common_reference<Integer, memroof::profile::IdOf<Row, MayLack>, A, B>
    : std::common_type<memroof::profile::Id, Integer> {};
// NOLINTEND(bugprone-std-namespace-modification)
