#pragma once

// A profile from a table of totals, which has no timeline. Each row becomes one launch or transfer
// that stands for all its calls.

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "import/text/table.hpp"
#include "profile/builder.hpp"

namespace memroof::import {

struct SummaryRow {
  std::int64_t count = 0;
  std::optional<std::int64_t> time_ns, bytes;
};

class SummaryRows {
 public:
  std::map<std::string, SummaryRow> by_name;

  // For the table's current row. `total` is its time or its bytes, as `field` says.
  void add(text::Table& table, text::Column name, text::Column count,
           std::optional<std::int64_t> total, std::optional<std::int64_t> SummaryRow::* field);

 private:
  std::int64_t calls_ = 0;
};

class SummaryBuilder {
 public:
  profile::Builder builder;

  SummaryBuilder(const char* source, const char* vendor);

  void add_launches(profile::Id kernel, const SummaryRow& row);
  void add_transfers(const std::string& operation, const SummaryRow& row);

 private:
  profile::Work work(const SummaryRow& row);

  std::int64_t clock_ns_ = 0;
};

}  // namespace memroof::import
