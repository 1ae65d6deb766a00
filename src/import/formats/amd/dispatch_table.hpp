#pragma once

// A CSV file with a dispatch on each row. Every AMD tool writes one, under its own column names.

#include <array>
#include <optional>

#include "import/format.hpp"
#include "import/formats/amd/execution.hpp"
#include "import/text/table.hpp"

namespace memroof::import::amd {

bool is_dispatch_table(const InputFile& file);
bool is_from_rocprofv3(const InputFile& file);  // of a dispatch table

// The columns that say who did something and when, in any table.
class EventColumns {
 public:
  explicit EventColumns(const text::Table& table);
  Event read(text::Table& table) const;

 private:
  std::optional<text::Column> start_, end_, pid_, thread_, stream_, correlation_;
};

// 4, for `4` or "Agent 4". "GPU 1" counts GPUs alone, and becomes that GPU's number in `agents`.
std::int64_t read_agent(text::Table& table, std::optional<text::Column> column,
                        const Agents& agents);

class DispatchTable {
 public:
  DispatchTable(const InputFile& file, Agents agents);

  text::Table& table() { return table_; }
  // The current row. Its kernel's name lasts until the next row.
  Dispatch dispatch();
  // Whether a column is one of those that the tools write about a dispatch, and so no counter.
  static bool describes_dispatch(std::string_view column_name);

 private:
  using MaybeColumn = std::optional<text::Column>;
  std::array<MaybeColumn, 3> find_axes(std::initializer_list<std::string_view> names) const;
  std::array<std::int64_t, 3> read_axes(const std::array<MaybeColumn, 3>& axes);

  text::Table table_;
  Agents agents_;
  EventColumns event_;
  MaybeColumn kernel_, id_, agent_, lds_, scratch_, vector_registers_, accumulation_registers_;
  std::array<MaybeColumn, 3> grid_, workgroup_;
};

}  // namespace memroof::import::amd
