#include "properties/figures.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <sstream>

#include "analysis/analysis.hpp"
#include "properties/property.hpp"
#include "report/report.hpp"

namespace memroof::properties {
namespace {

using nlohmann::json;

void require_same_json(const json& found, const json& expected, const std::string& path) {
  if (found == expected) return;
  if (found.is_number() && expected.is_number()) {
    const double rounding = expected.is_number_integer() ? 1 : 1e-9;
    return require_near(found, expected, rounding + 1e-9 * std::abs(expected.get<double>()), path);
  }
  const std::string fault = fmt::format("{} is {}, not {}", path, found.dump(), expected.dump());
  require(found.is_structured() && found.type() == expected.type(), fault);
  require(found.size() == expected.size(), fault);
  auto wanted = expected.items().begin();
  for (const auto& item : found.items()) {
    require(item.key() == wanted.key(), fault);
    require_same_json(item.value(), wanted.value(), path + "." + item.key());
    ++wanted;
  }
}

}  // namespace

analysis::Result analysed(const profile::Profile& profile, const analysis::Filter& filter) {
  static const auto catalog = metrics::Catalog::built_in();
  return analysis::Analysis(profile, {.filter = filter}, catalog).report();
}

KernelFigures kernel_figures(const profile::Profile& profile, const analysis::Result& result) {
  KernelFigures figures;
  for (analysis::KernelResult kernel : result.kernels) {
    const auto key = fmt::format("{} on {}", kernel.name, profile.devices.at(kernel.device).uuid);
    kernel.id = kernel.device = 0;
    std::ostringstream text;
    report::write_json(text, {{.kernels = {kernel}}});
    require(figures.emplace(key, text.str()).second, key + " is listed twice");
  }
  return figures;
}

KernelFigures kernel_figures(const profile::Profile& profile) {
  return kernel_figures(profile, analysed(profile));
}

void require_same(const KernelFigures& found, const KernelFigures& expected) {
  require(found.size() == expected.size(), "the number of kernels differs");
  for (const auto& [key, figures] : expected) {
    require(found.contains(key), key + " is missing");
    if (found.at(key) != figures)
      require_same_json(json::parse(found.at(key)), json::parse(figures), key);
  }
}

void require_near(double found, double expected, double tolerance, const std::string& what) {
  require(std::abs(found - expected) <= tolerance,
          fmt::format("{} is {}, not {}", what, found, expected));
}

}  // namespace memroof::properties
