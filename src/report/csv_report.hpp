#pragma once

#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/result.hpp"

namespace memroof::report {

// One of csv_tables(), with a header row. Unknown figures are empty, and names stay text in a
// spreadsheet and on a terminal.
void write_csv(std::ostream& out, const analysis::Result& result, std::string_view table);
std::vector<std::string> csv_tables();
// Whether a file that begins so has the first titles of one of those.
bool starts_a_csv_table(std::string_view head);

}  // namespace memroof::report
