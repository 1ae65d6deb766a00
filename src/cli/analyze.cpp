#include <CLI/CLI.hpp>

#include <algorithm>
#include <memory>

#include "analysis/analysis.hpp"
#include "analysis/needs/needs_file.hpp"
#include "cli/commands.hpp"
#include "cli/common/filter_arguments.hpp"
#include "cli/common/inputs.hpp"
#include "cli/common/report_output.hpp"
#include "cli/html_report.hpp"
#include "devices/ceilings_file.hpp"
#include "import/ceilings.hpp"
#include "report/bench/bench_report.hpp"
#include "report/csv_report.hpp"
#include "report/report.hpp"
#include "support/error.hpp"

namespace memroof::cli {
namespace {

struct AnalyzeArguments {
  Inputs inputs;
  OutputArguments output;
  std::string table = "kernels";
  FilterArguments selection;
  std::string device;
  std::optional<std::string> peak_bandwidth;
  std::optional<std::string> ceilings;
  std::optional<std::string> needs;
  std::vector<std::string> metric_files;
  std::vector<std::string> source_folders;
  report::TextOptions text;
};

// Reading the input can take long, so every option is checked first.
analysis::Options analysis_options(const AnalyzeArguments& arguments) {
  analysis::Options options =
      arguments.selection.options(arguments.device, arguments.peak_bandwidth);
  if (arguments.ceilings) options.ceilings = devices::load_ceilings(*arguments.ceilings);
  if (arguments.needs) {
    options.needs = std::make_shared<analysis::needs::Rules>(
        analysis::needs::read_needs_file(*arguments.needs));
  }
  return options;
}

int show_ceilings(const AnalyzeArguments& arguments) {
  const std::string& file = arguments.inputs.paths.front();
  ReportOutput output(arguments.output, {}, {file});
  if (output.format() == Format::csv) {
    throw support::UserError(file, "is a ceilings file, which has no CSV form. Use --format json.");
  }
  const devices::Ceilings ceilings = devices::load_ceilings(file);
  output.write([&](std::ostream& out) {
    if (output.format() == Format::html) {
      write_html_ceilings(out, devices::ceilings_to_json(ceilings));
    } else {
      out << (output.format() == Format::json ? devices::ceilings_to_json(ceilings)
                                              : report::ceilings_text(ceilings, output.style()));
    }
  });
  return 0;
}

int run_analyze(AnalyzeArguments arguments) {
  const auto& paths = arguments.inputs.paths;
  if (const auto file = std::ranges::find_if(paths, import::is_ceilings_file);
      file != paths.end()) {
    if (paths.size() == 1) return show_ceilings(arguments);
    throw support::UserError(*file, "is a ceilings file. Give it alone, or after --ceilings.");
  }
  const analysis::Options options = analysis_options(arguments);
  std::vector<std::optional<std::string>> other_inputs{arguments.needs, arguments.ceilings};
  other_inputs.insert(other_inputs.end(), arguments.metric_files.begin(),
                      arguments.metric_files.end());
  ReportOutput output(arguments.output, arguments.inputs.paths, other_inputs);
  if (!arguments.source_folders.empty() && output.format() != Format::html)
    throw support::UserError("--source puts source text into a page. Add -o report.html.");
  const auto catalog =
      metrics::Catalog::load({arguments.metric_files.begin(), arguments.metric_files.end()});
  const analysis::Analysis analysis = arguments.inputs.analyse(options, catalog);
  const analysis::Result result = analysis.report();

  arguments.text.style = output.style();
  output.write([&](std::ostream& out) {
    if (output.format() == Format::json) {
      report::write_json(out, result);
    } else if (output.format() == Format::csv) {
      report::write_csv(out, result, arguments.table);
    } else if (output.format() == Format::html) {
      write_html_report(out, analysis, result,
                        {arguments.source_folders.begin(), arguments.source_folders.end()});
    } else {
      report::write_text(out, result, arguments.text);
    }
  });
  return 0;
}

void add_device_options(CLI::App& command, AnalyzeArguments& arguments) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->group("Describing the device");
  };
  add("--device", arguments.device, "NAME", "A datasheet entry, such as h200 or mi300x");
  add("--peak-bandwidth", arguments.peak_bandwidth, "RATE", "The HBM peak, such as 4800GB/s");
  add("--ceilings", arguments.ceilings, "FILE", "Measured ceilings, from 'memroof bench -o FILE'");
  add("--metrics", arguments.metric_files, "PATH",
      "More metric definitions: a TOML file or a folder")
      ->allow_extra_args(false);
}

}  // namespace

Command add_analyze(CLI::App& app) {
  auto arguments = std::make_shared<AnalyzeArguments>();
  auto* command = app.add_subcommand(
      "analyze",
      "Report the traffic, limits and possible savings in a profile or a vendor's files");
  arguments->inputs.add_to(*command);
  arguments->output.add_to(*command, {Format::text, Format::json, Format::csv, Format::html});
  command->add_option("--table", arguments->table, "The table that --format csv writes")
      ->transform(CLI::IsMember(report::csv_tables(), CLI::ignore_case));
  command->add_flag("--all", arguments->text.all_rows, "Do not cut long lists");
  command->add_flag("--detail", arguments->text.detail,
                    "Show the roofline, memory chart and speed of light of every kernel");
  command
      ->add_option("--needs", arguments->needs,
                   "The bytes that kernels and steps have to move, in TOML")
      ->type_name("FILE");
  command
      ->add_option("--source", arguments->source_folders,
                   "Put the lines of source that a page names into it, from files in this folder")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("FOLDER")
      ->allow_extra_args(false);
  arguments->selection.add_to(*command);
  add_device_options(*command, *arguments);
  return {command, [arguments] { return run_analyze(*arguments); }};
}

}  // namespace memroof::cli
