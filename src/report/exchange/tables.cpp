#include "report/exchange/tables.hpp"

#include <cmath>
#include <map>

#include "report/exchange/fields.hpp"

namespace memroof::report::exchange {

void write_samples(const profile::SampleSeries& series, CsvFile& file) {
  file.text("start_ns").text("end_ns");
  for (const auto& counter : series.counters) file.text(counter);
  if (series.device != 0) file.text("device");
  file.end_row();
  for (std::size_t sample = 0; sample < series.size(); ++sample) {
    file.integer(series.start_ns[sample]).integer(series.end_ns[sample]);
    for (std::size_t counter = 0; counter < series.counters.size(); ++counter)
      file.number(series.at(sample, counter));
    if (series.device != 0) file.integer(series.device);
    file.end_row();
    file.show_progress(sample, series.size());
  }
}

bool has_host_rows(const profile::Profile& profile) {
  bool any = false;
  profile::for_each_table(profile, [&]<typename Row>(const std::vector<Row>& rows) {
    any |= !profile::table_of<Row>.host_span.empty() && !rows.empty();
  });
  return any;
}

void write_host(const profile::Profile& profile, CsvFile& file) {
  std::vector<std::string_view> titles{"start_ns",    "end_ns", "thread",
                                       "correlation", "name",   "process"};
  profile::for_each_table(profile, [&]<typename Row>(const std::vector<Row>& rows) {
    if (profile::table_of<Row>.host_span.empty() || rows.empty()) return;
    for (const auto title : profile::csv_titles<Row>()) {
      if (std::ranges::count(titles, title) == 0) titles.push_back(title);
    }
  });
  file.text("pid").text("span");
  for (const auto title : titles) file.text(title);
  file.end_row();
  profile::for_each_table(profile, [&]<typename Row>(const std::vector<Row>& rows) {
    if constexpr (!profile::table_of<Row>.host_span.empty()) {
      write_rows(profile, rows, titles, file, [&](const Row& row) {
        file.integer(profile.processes[row.process].pid).text(profile::table_of<Row>.host_span);
      });
    }
  });
}

void write_counters(const profile::Profile& profile, CsvFile& file) {
  file.text("launch").text("pass").text("duration_ns");
  std::map<std::string_view, std::size_t> columns;
  for (const auto& table : profile.counter_tables) {
    for (const auto& counter : table.counters) {
      if (columns.try_emplace(counter, columns.size()).second) file.text(counter);
    }
  }
  file.end_row();
  for (std::int64_t pass = 0; const auto& table : profile.counter_tables) {
    std::vector<std::optional<std::size_t>> counter_in(columns.size());
    for (std::size_t i = 0; i < table.counters.size(); ++i)
      counter_in[columns[table.counters[i]]] = i;
    for (std::size_t row = 0; row < table.launches.size(); ++row) {
      file.integer(table.launches[row]).integer(pass).number(table.duration_ns[row]);
      for (const auto counter : counter_in) file.number(counter ? table.at(row, *counter) : NAN);
      file.end_row();
    }
    ++pass;
  }
}

}  // namespace memroof::report::exchange
