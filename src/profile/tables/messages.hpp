#pragma once

// What a reader of the profile should know.

#include "profile/table.hpp"
#include "vocabulary/diagnostic.hpp"

namespace memroof::profile {

struct Loss {
  std::string id;
  std::string text;
  std::uint64_t count = 0;
  std::optional<std::int64_t> time_ns;

  static constexpr Table table{.name = "losses",
                               .row_name = "loss",
                               .meaning = "Data that the source should hold and does not.",
                               .core = true};
  static void columns(auto& row, auto&& visit) {
    visit({"id", "Its kind, such as `records-dropped`"}, row.id);
    visit({"text"}, row.text);
    visit({"count"}, row.count);
    visit({"time_ns"}, row.time_ns);
  }
};

struct Note {
  std::string id;
  std::string text;
  bool warning = true;

  static constexpr Table table{.name = "notes",
                               .row_name = "note",
                               .meaning = "A remark on how the data was collected or read.",
                               .core = true};
  static void columns(auto& row, auto&& visit) {
    visit({"id", "Its kind"}, row.id);
    visit({"text"}, row.text);
    visit({"warning", "Whether figures may be wrong for it"}, row.warning);
  }
};

}  // namespace memroof::profile
