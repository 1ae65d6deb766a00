#include "analysis/scope/names.hpp"

#include <fmt/ranges.h>

namespace memroof::analysis::scope {

std::string some_of(const std::set<std::string>& names, std::string_view quote) {
  constexpr std::size_t most_names = 6;
  constexpr std::size_t longest_name = 48;
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    if (shown.size() == most_names) {
      return fmt::format("{} and {} more", fmt::join(shown, ", "), names.size() - most_names);
    }
    const bool cut = name.size() > longest_name;
    shown.push_back(
        fmt::format("{0}{1}{2}{0}", quote, name.substr(0, longest_name), cut ? ".." : ""));
  }
  return shown.empty() ? "none" : fmt::format("{}", fmt::join(shown, ", "));
}

std::string some_kernel_names(const profile::Profile& profile) {
  std::set<std::string> names;
  for (const profile::Kernel& kernel : profile.kernels) names.insert(kernel.name);
  return some_of(names);
}

std::string some_range_names(const profile::Profile& profile) {
  std::set<std::string> names;
  for (const profile::Range& range : profile.ranges) names.insert(profile.names[range.name]);
  return some_of(names);
}

}  // namespace memroof::analysis::scope
