#pragma once

// The state that the files of one exchange folder are read into.

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

#include "import/text/table.hpp"
#include "import/timeline/rounding.hpp"
#include "profile/builder.hpp"

namespace memroof::import::exchange {

using Label = std::optional<std::int64_t>;  // a file's own number for a row of another file

class Recording {
 public:
  profile::Builder builder;
  // For each table that has no function below, its rows' ids by label.
  std::map<std::string_view, std::map<std::int64_t, profile::Id>> labelled;
  bool has_clock_origins = false;

  // Each adds the row if it is new.
  profile::Id run(std::int64_t label);
  profile::Id device(Label label);
  profile::Id process(Label label, std::optional<std::int64_t> pid);

  profile::Profile finish();

 private:
  std::map<std::int64_t, profile::Id> runs_;
  std::map<std::int64_t, profile::Id> devices_;
  std::map<std::pair<Label, Label>, profile::Id> processes_;
};

// A row's start_ns and end_ns.
class TimeColumns {
 public:
  explicit TimeColumns(text::Table& table);

  // Both are no_time if either is empty.
  std::pair<std::int64_t, std::int64_t> read();
  std::pair<std::int64_t, std::int64_t> read_required();
  // Only the one that is empty is no_time.
  std::pair<std::int64_t, std::int64_t> read_each();
  // After the last row: warns if the times were rounded, and throws if that left a row no time.
  void check_precision(profile::Profile& profile) const;

 private:
  text::Table* table_;
  text::Column start_, end_;
  timeline::RoundingWatch rounding_;
  bool any_vanished_ = false;  // whether a rounded row takes no time
  bool any_exact_ = false;
};

// The counter in a column of this title.
std::string counter_name(std::string_view title);

// A count or size that must fit `limit`; empty if the field is.
std::optional<std::uint64_t> read_count(text::Table& table, std::optional<text::Column> column,
                                        std::uint64_t limit = UINT32_MAX);

void read_metadata(const std::filesystem::path& path, Recording& recording);
void read_activity(const std::filesystem::path& path, Recording& recording);
void read_host(const std::filesystem::path& path, Recording& recording);
void read_counters(const std::filesystem::path& path, Recording& recording);
void read_samples(const std::filesystem::path& path, Recording& recording);

}  // namespace memroof::import::exchange
