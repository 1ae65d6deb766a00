#pragma once

// A function for each file of the exchange layout.

#include "profile/profile.hpp"
#include "report/exchange/csv_file.hpp"

namespace memroof::report::exchange {

void write_activity(const profile::Profile& profile, CsvFile& file);
void write_samples(const profile::SampleSeries& series, CsvFile& file);
bool has_host_rows(const profile::Profile& profile);
void write_host(const profile::Profile& profile, CsvFile& file);
void write_counters(const profile::Profile& profile, CsvFile& file);
void write_metadata(const profile::Profile& profile, CsvFile& file);

}  // namespace memroof::report::exchange
