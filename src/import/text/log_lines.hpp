#pragma once

// Lines as jobs and terminals leave them: behind a rank or a time, and in columns of fixed width.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace memroof::import::text {

struct LogLine {
  std::string_view
      rank;  // as it is written, such as "3:" or "[1,3]<stdout>:"; empty if there is none
  std::string_view text;
};

// Takes off what srun, mpirun, torchrun, Ray or a logger has put before a line.
LogLine without_label(std::string_view line);

// 3, of any of those ranks. Ray names only a pid.
std::optional<std::int64_t> rank_number(std::string_view rank);

// Where each run of dashes starts, in a line such as "-------  ----  ------". Empty for any other
// line.
std::vector<std::size_t> columns_of_ruler(std::string_view line);

// The trimmed cells under such a line. Nothing if the text runs across a gap between its columns.
std::optional<std::vector<std::string_view>> cells_at(std::string_view line,
                                                      std::span<const std::size_t> starts);

}  // namespace memroof::import::text
