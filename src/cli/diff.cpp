#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>

#include "analysis/diff/compare.hpp"
#include "cli/commands.hpp"
#include "cli/common/filter_arguments.hpp"
#include "cli/common/inputs.hpp"
#include "cli/common/quantity_option.hpp"
#include "cli/common/report_output.hpp"
#include "report/diff/diff_report.hpp"
#include "report/html/page.hpp"
#include "support/error.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace memroof::cli {
namespace {

using analysis::diff::Comparison;
using analysis::diff::GateStatus;

struct DiffInput {
  std::string path;
  std::string device;
};

struct DiffArguments {
  DiffInput before;
  DiffInput after;
  std::string combine;
  OutputArguments output;
  bool all_rows = false;
  std::vector<std::string> pairs;
  std::vector<std::string> groups;
  bool totals = false;
  bool per_step = false;
  bool ignore_idle = false;
  bool per_device = false;
  std::optional<std::string> noise;
  std::optional<std::string> fail_if_slower;
  std::optional<std::string> fail_if_more_traffic;
  std::optional<std::string> min_share;
  FilterArguments selection;
  std::string device;
  std::optional<std::string> peak_bandwidth;
  std::vector<std::string> metric_files;
};

double parse_percentage(std::string_view text) {
  std::string_view number = support::trimmed(text);
  if (number.ends_with('%')) number = support::trimmed(number.substr(0, number.size() - 1));
  double pct = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), pct);
  if (error == std::errc{} && end == number.data() + number.size() && std::isfinite(pct) &&
      pct >= 0) {
    return pct;
  }
  throw support::UserError(
      fmt::format("'{}' is not a percentage of 0 or more. Write it like 5 or 2.5%.", text));
}

analysis::diff::Pairing parse_pairing(const std::string& text, bool group) {
  const auto sides = support::split(text, '=');
  if (sides.size() != 2 || sides[0].empty() || sides[1].empty()) {
    throw support::UserError(fmt::format(
        "{} '{}' is not OLD=NEW. Give two names or regular expressions, and write any '=' within "
        "them as \\x3d.",
        group ? "--group" : "--pair", text));
  }
  return {std::string(support::trimmed(sides[0])), std::string(support::trimmed(sides[1])), group};
}

analysis::diff::Settings diff_settings(const DiffArguments& arguments) {
  analysis::diff::Settings settings{.same_work = arguments.totals,
                                    .lengths_differ = arguments.per_step,
                                    .ignore_idle = arguments.ignore_idle,
                                    .per_device = arguments.per_device};
  for (const auto& text : arguments.pairs) settings.pairings.push_back(parse_pairing(text, false));
  for (const auto& text : arguments.groups) settings.pairings.push_back(parse_pairing(text, true));
  const auto pct = [](const char* option, const std::optional<std::string>& text) {
    return quantity_option(option, text, parse_percentage);
  };
  if (const auto noise = pct("--noise", arguments.noise)) settings.noise = {*noise, *noise, true};
  settings.slower_limit_pct = pct("--fail-if-slower", arguments.fail_if_slower);
  settings.traffic_limit_pct = pct("--fail-if-more-traffic", arguments.fail_if_more_traffic);
  settings.least_share_pct =
      pct("--min-share", arguments.min_share).value_or(settings.least_share_pct);
  return settings;
}

analysis::Options options_for(const DiffArguments& arguments, const DiffInput& input) {
  return arguments.selection.options(input.device.empty() ? arguments.device : input.device,
                                     arguments.peak_bandwidth);
}

analysis::diff::MeasuredRun measure_input(const std::string& path, const std::string& combine,
                                          const analysis::Options& options,
                                          const metrics::Catalog& catalog) {
  const auto analysis = Inputs{.paths = {path}, .combine = combine}.analyse(options, catalog);
  try {
    return analysis::diff::measure_run(path, analysis);
  } catch (const support::UserError& error) {
    throw support::UserError(path, error.what());  // a filter's error does not say which input
  }
}

int status_of(const Comparison& comparison) {
  const auto any_is = [&](GateStatus status) {
    return std::ranges::count(comparison.gates, status, &analysis::diff::Gate::status) > 0;
  };
  if (any_is(GateStatus::failed)) return exit_gate_failed;
  return any_is(GateStatus::no_data) || any_is(GateStatus::within_noise) ? exit_bad_input : 0;
}

int run_diff(const DiffArguments& arguments) {
  // Reading the inputs can take long, so every option is checked first.
  const auto settings = diff_settings(arguments);
  const auto before_options = options_for(arguments, arguments.before);
  const auto after_options = options_for(arguments, arguments.after);
  const auto& metric_files = arguments.metric_files;
  ReportOutput output(arguments.output, std::array{arguments.before.path, arguments.after.path},
                      {metric_files.begin(), metric_files.end()});
  const auto catalog = metrics::Catalog::load({metric_files.begin(), metric_files.end()});

  const auto before =
      measure_input(arguments.before.path, arguments.combine, before_options, catalog);
  const auto after = measure_input(arguments.after.path, arguments.combine, after_options, catalog);
  const Comparison comparison = analysis::diff::compare(before, after, settings);

  output.write([&](std::ostream& out) {
    if (output.format() == Format::json) {
      out << report::diff_json_text(comparison);
    } else if (output.format() == Format::html) {
      report::html::write_page(out, "diff", report::diff_json_text(comparison));
    } else if (output.format() == Format::markdown) {
      report::write_diff_markdown(out, comparison, arguments.all_rows);
    } else {
      report::write_diff_text(out, comparison, output.style(), arguments.all_rows);
    }
  });
  for (const auto& message : report::gate_messages(comparison)) support::tell(message);
  return status_of(comparison);
}

void add_comparing_options(CLI::App& command, DiffArguments& arguments) {
  const char* group = "Gates (exit status 1 if one fails, 2 if the data cannot tell)";
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)
        ->type_name(type)
        ->group(group)
        ->allow_extra_args(false);
  };
  add("--fail-if-slower", arguments.fail_if_slower, "PCT",
      "Fail if the job, or a kernel or copy that matters to it, is this much slower");
  add("--fail-if-more-traffic", arguments.fail_if_more_traffic, "PCT",
      "Fail if the job, or a kernel that matters to it, moves this many more HBM bytes");
  add("--min-share", arguments.min_share, "PCT",
      "A kernel or copy matters if its growth adds this much to the job (default 1)");
  command
      .add_flag("--ignore-idle", arguments.ignore_idle,
                "Judge only the time in which the GPU works, as for a host that is not steady")
      ->group(group);

  group = "Comparing";
  add("--pair", arguments.pairs, "OLD=NEW",
      "Compare a renamed kernel: two names or RE2 patterns, each of which must select one kernel");
  add("--group", arguments.groups, "OLD=NEW",
      "Compare the totals of all kernels that two patterns match");
  auto* totals =
      command
          .add_flag("--totals", arguments.totals,
                    "Both runs did the same job: compare their totals, whatever their steps")
          ->group(group);
  command
      .add_flag("--per-step", arguments.per_step,
                "The runs differ in length: compare one step, or without a loop, one call")
      ->group(group)
      ->excludes(totals);
  command
      .add_flag("--per-device", arguments.per_device,
                "Compare device by device, rather than add devices up")
      ->group(group);
  add("--noise", arguments.noise, "PCT",
      "How much any two runs differ (default: times 3, bytes 1)");

  group = "Describing the devices";
  add("--device", arguments.device, "NAME", "A datasheet entry for both, such as h200 or mi300x");
  add("--before-device", arguments.before.device, "NAME", "A datasheet entry for BEFORE alone");
  add("--after-device", arguments.after.device, "NAME", "A datasheet entry for AFTER alone");
  add("--peak-bandwidth", arguments.peak_bandwidth, "RATE", "The HBM peak, such as 4800GB/s");
  add("--metrics", arguments.metric_files, "PATH",
      "More metric definitions: a TOML file or a folder");
}

}  // namespace

Command add_diff(CLI::App& app) {
  auto arguments = std::make_shared<DiffArguments>();
  auto* command = app.add_subcommand(
      "diff", "Compare two runs: what changed in time, traffic and bandwidth, and why");
  command->add_option("BEFORE", arguments->before.path, "A profile, a profiler's file, or a folder")
      ->type_name("")
      ->required();
  command->add_option("AFTER", arguments->after.path, "The same, of any vendor or format")
      ->type_name("")
      ->required();
  command
      ->add_option("--combine", arguments->combine,
                   "Take a folder's files as reruns of one program (passes), or as work that adds "
                   "up (ranks)")
      ->transform(CLI::IsMember({"passes", "ranks"}, CLI::ignore_case));
  arguments->output.add_to(*command, {Format::text, Format::json, Format::markdown, Format::html});
  command->add_flag("--all", arguments->all_rows, "Do not cut long lists");
  add_comparing_options(*command, *arguments);
  arguments->selection.add_to(*command);
  return {command, [arguments] { return run_diff(*arguments); }};
}

}  // namespace memroof::cli
