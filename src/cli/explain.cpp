#include "metrics/reference/explain.hpp"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/common/report_output.hpp"
#include "metrics/chip.hpp"
#include "metrics/reference/page.hpp"
#include "report/diagnostics.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace memroof::cli {
namespace {

struct ExplainArguments {
  std::vector<std::string> words;  // a label has spaces, and need not be quoted
  std::string device;
  std::string format = "text";
  std::vector<std::string> metric_files;
};

// Formulas depend on the architecture alone, so that may stand for a device.
std::optional<devices::Hardware> device_to_explain(const metrics::Catalog& catalog,
                                                   const std::string& name) {
  if (name.empty()) return std::nullopt;
  const std::string arch = support::lower_case(name);
  if (const auto chip = catalog.chip_for("", arch); !chip->archs.empty()) {
    return devices::Hardware{.vendor = chip->vendor, .arch = arch};
  }
  if (const auto chip = catalog.chip(arch); chip && !chip->archs.empty()) {
    return devices::Hardware{.vendor = chip->vendor, .arch = chip->archs.front()};
  }
  return devices::resolve({}, {.device = name});
}

int explain(const ExplainArguments& arguments) {
  const auto catalog =
      metrics::Catalog::load({arguments.metric_files.begin(), arguments.metric_files.end()});
  const auto hardware = device_to_explain(catalog, arguments.device);
  if (arguments.format == "markdown") {
    if (hardware || !arguments.words.empty()) {
      throw support::UserError(
          "--format markdown writes the whole reference: give no metric or device");
    }
    print_result(metrics::reference::markdown_page(catalog));
  } else if (arguments.words.empty()) {
    print_result(metrics::reference::metric_list(catalog, hardware));
  } else {
    const std::string name = fmt::format("{}", fmt::join(arguments.words, " "));
    const auto diagnostic = report::explain_diagnostic(name);
    print_result(diagnostic ? *diagnostic
                            : metrics::reference::explanation(catalog, hardware, name));
  }
  return 0;
}

}  // namespace

Command add_explain(CLI::App& app) {
  const auto arguments = std::make_shared<ExplainArguments>();
  CLI::App* command = app.add_subcommand(
      "explain", "Give the meaning of a metric, a finding or a warning, or list the metrics");
  command
      ->add_option("ID", arguments->words,
                   "An id or a label: hbm_read_bytes, L2 Cache BW, samples-lost")
      ->type_name("");
  command
      ->add_option("--device", arguments->device,
                   "Only for this device or architecture: mi300x, h200, gfx950, sm_90")
      ->type_name("NAME");
  command
      ->add_option("--metrics", arguments->metric_files,
                   "Your own metrics: a TOML file or a folder")
      ->type_name("PATH")
      ->allow_extra_args(false);
  command->add_option("--format", arguments->format, "markdown writes the whole reference page")
      ->check(CLI::IsMember({"text", "markdown"}));
  return {command, [arguments] { return explain(*arguments); }};
}

}  // namespace memroof::cli
