// launch,pass,duration_ns,dram__bytes_read.sum
// 0,0,275328,8192

#include <cmath>

#include "import/counter_grid.hpp"
#include "import/formats/exchange/recording.hpp"

namespace memroof::import::exchange {

void read_counters(const std::filesystem::path& path, Recording& recording) {
  text::Table table(path, {.required = {"launch", "pass", "duration_ns"}});
  const auto launch_column = table.column("launch");
  const auto pass = table.column("pass");
  const auto duration = table.column("duration_ns");
  std::vector<std::pair<text::Column, std::string>> counters;
  for (text::Column column = 0; column < table.columns().size(); ++column) {
    const std::string& title = table.columns()[column];
    if (column == launch_column || column == pass || column == duration || title.empty()) continue;
    counters.emplace_back(table.column(title), counter_name(title));
  }

  std::map<std::int64_t, CounterGrid> passes;
  const auto& launches = recording.labelled[profile::Launch::table.name];
  while (table.next_row()) {
    const auto launch = launches.find(table.required_integer(launch_column));
    if (launch == launches.end()) {
      recording.builder.lose({"rows-skipped"_id,
                              "Counters of launches that the activity table lacks were left out.",
                              1});
      continue;
    }
    CounterGrid& grid = passes[table.required_integer(pass)];
    grid.set_duration(launch->second, table.number(duration).value_or(NAN));
    for (const auto& [column, counter] : counters) {
      if (const auto value = table.number(column)) {
        grid.set(launch->second, grid.column(counter), *value);
      }
    }
    text::note_if_unterminated(table, recording.builder.profile);
  }
  for (const auto& [label, grid] : passes)
    recording.builder.profile.counter_tables.push_back(grid.table());
}

}  // namespace memroof::import::exchange
