#pragma once

// The register of findings, warnings, notes and losses, in words.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace memroof::report {

// Takes the id in any letter case, with any separator. Nothing if the register lacks it.
std::optional<std::string> explain_diagnostic(std::string_view id);

std::vector<std::string> diagnostic_ids();
std::string diagnostics_page();

}  // namespace memroof::report
