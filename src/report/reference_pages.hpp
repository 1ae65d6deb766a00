#pragma once

// Pages of the manual that are written from declarations in the code.

#include <string>

namespace memroof::report {

std::string datasheets_page();
std::string profile_tables_page();

}  // namespace memroof::report
