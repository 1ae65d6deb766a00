#include "report/diagnostics.hpp"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <map>
#include <span>

#include "support/embedded_file.hpp"
#include "support/text.hpp"

namespace memroof::report {

std::span<const support::EmbeddedFile> diagnostic_files();

namespace {

struct RegisterEntry {
  std::string group;
  std::string id;
  std::string meaning;
  std::string remedy;
  std::string rule;  // may be empty
};

// By their line in the file.
std::map<std::size_t, RegisterEntry> register_entries() {
  const toml::table root = toml::parse(diagnostic_files().front().text);
  std::map<std::size_t, RegisterEntry> entries;
  for (const toml::node& node : *root["group"].as_array()) {
    const toml::table& group = *node.as_table();
    for (const auto& [id, entry] : group) {
      if (!entry.is_table()) continue;
      entries[entry.source().begin.line] = {
          group["title"].value_or(""), std::string(id.str()), group[id]["meaning"].value_or(""),
          group[id]["remedy"].value_or(""), group[id]["rule"].value_or("")};
    }
  }
  return entries;
}

}  // namespace

std::optional<std::string> explain_diagnostic(std::string_view id) {
  constexpr std::size_t columns = 80;
  for (const auto& [line, entry] : register_entries()) {
    if (support::letters_and_digits(entry.id) != support::letters_and_digits(id)) continue;
    std::string text = fmt::format("{} ({})\n", entry.id, support::lower_case(entry.group));
    for (const std::string& part : {entry.meaning, "Remedy: " + entry.remedy, entry.rule}) {
      if (!part.empty())
        text += fmt::format("\n{}\n", fmt::join(support::wrapped(part, columns), "\n"));
    }
    return text;
  }
  return std::nullopt;
}

std::vector<std::string> diagnostic_ids() {
  std::vector<std::string> ids;
  for (const auto& [line, entry] : register_entries()) ids.push_back(entry.id);
  return ids;
}

std::string diagnostics_page() {
  std::string page =
      "# Findings, warnings and notes\n\nThe JSON gives each an `id`, and `memroof explain ID` "
      "prints its entry. `scripts/generate` writes this page from\n`data/diagnostics.toml`. "
      "[Roofs, bounds and savings](findings.md) has the rules that all findings share.\n";
  std::string group;
  for (const auto& [line, entry] : register_entries()) {
    if (std::exchange(group, entry.group) != entry.group)
      page += fmt::format("\n## {}\n\n| Id | Meaning | Remedy |\n|---|---|---|\n", group);
    page += fmt::format("| `{}` | {}{}{} | {} |\n", entry.id, entry.meaning,
                        entry.rule.empty() ? "" : "<br>", entry.rule, entry.remedy);
  }
  return page;
}

}  // namespace memroof::report
