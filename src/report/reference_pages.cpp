#include "report/reference_pages.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "devices/datasheet.hpp"
#include "devices/properties.hpp"
#include "profile/profile.hpp"
#include "support/units.hpp"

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

std::string figure_cell(const devices::Datasheet& sheet, std::string_view key, double unit) {
  const auto found = sheet.figures.find(key);
  if (found == sheet.figures.end()) return {};
  const double value = found->second.value / unit;
  return (value < 100 ? fmt::format("{:g}", value)
                      : support::format_count(static_cast<std::uint64_t>(std::llround(value)))) +
         (found->second.standing == devices::Standing::unconfirmed ? " (unconfirmed)" : "");
}

}  // namespace

std::string datasheets_page() {
  namespace property = devices::property;
  std::string page =
      "# Datasheets\n\n`scripts/generate` writes this page from `data/devices/`, where every "
      "figure has its source.\n"
      "[Devices](devices.md) says how an entry is chosen.\n\n"
      "| `--device` | Name | Architecture | CUs or SMs | Top MHz | L2, MiB | Memory, GB/s | Note "
      "|\n"
      "|---|---|---|---|---|---|---|---|\n";
  std::vector<devices::Datasheet> sheets = devices::datasheets();
  std::ranges::stable_sort(sheets, {}, &devices::Datasheet::vendor);
  for (const devices::Datasheet& sheet : sheets) {
    page += fmt::format("| `{}` | {} | {} | {} | {} | {} | {} | {} |\n", sheet.id, sheet.name,
                        sheet.arch, figure_cell(sheet, property::compute_units, 1),
                        figure_cell(sheet, property::clock_hz, 1e6),
                        figure_cell(sheet, property::l2_bytes, 1 << 20),
                        figure_cell(sheet, property::hbm_peak_bytes_per_s, 1e9), sheet.note);
  }
  return page;
}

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
