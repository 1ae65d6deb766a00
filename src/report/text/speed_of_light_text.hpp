#pragma once

#include <string>
#include <vector>

#include "analysis/speed_of_light.hpp"
#include "report/terminal/style.hpp"

namespace memroof::report {

// The table and its footnotes, indented by two, within 100 columns. Empty for no rows.
std::string speed_of_light_text(const std::vector<analysis::SpeedOfLightRow>& rows,
                                const Style& style = {});

}  // namespace memroof::report
