#include "report/reference_pages.hpp"

#include <fmt/ranges.h>

#include "profile/profile.hpp"

namespace memroof::report {
namespace {

template <typename Field>
std::string kind_of(const Field& field) {
  if constexpr (profile::TextField<Field> || profile::IdFieldOf<Field, profile::Name>) {
    return "text";
  } else if constexpr (profile::IdField<Field>) {
    return fmt::format("an id of `{}`", profile::table_of<profile::TargetOf<Field>>.name);
  } else if constexpr (profile::EnumField<Field>) {
    const auto all = words_of(field);
    std::vector<std::string_view> words(all.begin(), all.end());
    std::erase(words, "unknown");
    return fmt::format("`{}`", fmt::join(words, "`, `"));
  } else {
    return profile::RealField<Field> ? "number" : std::same_as<Field, bool> ? "0 or 1" : "integer";
  }
}

template <typename Row>
std::string table_section() {
  constexpr profile::Table table = profile::table_of<Row>;
  constexpr const char* head = "| Column | Holds | Meaning |\n|---|---|---|\n";
  std::string rows;
  std::string maps;
  const auto add = [&](std::string_view name, std::string_view kind, std::string_view meaning) {
    rows += fmt::format("| `{}` | {} | {} |\n", name, kind, meaning);
  };
  const Row blank{};
  profile::for_each_column(
      blank, [&]<typename Field>(const profile::Column& column, const Field& field) {
        if constexpr (profile::MapField<Field>) {
          maps += fmt::format(
              "\n## {0}_{1}\n\n{2}.\n\n{3}| `{0}` | an id of `{4}` |  |\n| `key` | text |  |\n| "
              "`value` | {5} |  |\n",
              table.row_name, column.name, column.meaning, head, table.name,
              kind_of(typename Field::mapped_type{}));
        } else {
          if (rows.empty() && column.name != "id") add("id", "integer", "");
          if (table.large && profile::IdFieldOf<Field, profile::Kernel>)
            add("name", "text", "The kernel's");
          const bool shown_as_id = !table.large && profile::IdFieldOf<Field, profile::Name>;
          add(column.name, shown_as_id ? "an id of `names`" : kind_of(field), column.meaning);
          if (table.large && column.name == "end_ns") add("duration_ns", "integer", "");
        }
      });
  return fmt::format("\n## {}\n\n{}\n\n{}{}{}", table.name, table.meaning, head, rows, maps);
}

}  // namespace

std::string profile_tables_page() {
  std::string page =
      "# A profile's tables\n\n`scripts/generate` writes this page from `src/profile/tables/`. "
      "[profile-format.md](profile-format.md) describes the file.\n";
  const profile::Profile blank;
  profile::for_each_table(
      blank, [&]<typename Row>(const std::vector<Row>&) { page += table_section<Row>(); });
  return page;
}

}  // namespace memroof::report
