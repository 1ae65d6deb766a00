#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/common/inputs.hpp"
#include "cli/common/quantity_option.hpp"
#include "cli/common/report_output.hpp"
#include "profile/store.hpp"
#include "report/exchange_csv.hpp"
#include "report/folded_stacks.hpp"
#include "report/perfetto_trace.hpp"
#include "support/error.hpp"
#include "support/messages.hpp"
#include "support/units.hpp"

namespace memroof::cli {
namespace {

struct ExportArguments {
  Inputs inputs;
  std::string format;
  std::string output;
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::string weight;
  bool whole_run = false;
  bool force = false;
};

void tell_what_was_exported(const profile::Profile& profile, const std::string& output) {
  for (const auto& note : profile.notes) support::tell(note.text);
  std::size_t samples = 0;
  for (const auto& series : profile.sample_series) samples += series.size();
  support::tell(fmt::format("wrote {} (launches: {}, transfers: {}, samples: {})", output,
                            support::format_count(profile.launches.size()),
                            support::format_count(profile.transfers.size()),
                            support::format_count(samples)));
}

void export_timeline(const ExportArguments& arguments, support::Overwrite overwrite) {
  const report::TimeWindow window{
      quantity_option("--from", arguments.from, support::parse_nanoseconds),
      quantity_option("--to", arguments.to, support::parse_nanoseconds)};
  arguments.inputs.refuse_as_output(arguments.output);
  support::PendingFile file(arguments.output, overwrite);
  const analysis::Analysis analysis(arguments.inputs.read());
  save_result(file, [&](std::ostream& out) {
    report::write_perfetto(
        out, analysis.profile(),
        [&](const auto& take) { analysis::trace_bandwidth(analysis, take); }, window);
  });
  tell_what_was_exported(analysis.profile(), arguments.output);
}

void export_stacks(const ExportArguments& arguments, support::Overwrite overwrite) {
  arguments.inputs.refuse_as_output(arguments.output);
  support::PendingFile file(arguments.output, overwrite);
  const analysis::Analysis analysis(arguments.inputs.read(),
                                    {.filter = {.whole_run = arguments.whole_run}});
  const auto stacks = analysis::sites::weighted_stacks(analysis);
  const bool by_bytes =
      arguments.weight.empty()
          ? std::ranges::any_of(stacks,
                                [](const auto& stack) { return stack.hbm_bytes.has_value(); })
          : arguments.weight == "bytes";
  std::size_t left_out = 0;
  save_result(file, [&](std::ostream& out) {
    left_out = report::write_folded_stacks(out, stacks, by_bytes);
  });
  if (left_out > 0)
    support::tell(
        fmt::format("left out for lack of a weight: {} of {} stacks", left_out, stacks.size()));
  support::tell(fmt::format("wrote {} (weights: {})", arguments.output,
                            by_bytes ? "HBM bytes" : "nanoseconds"));
}

int run_export(const ExportArguments& arguments) {
  support::remove_drafts_on_signal();
  const auto overwrite = arguments.force ? support::Overwrite::replace : support::Overwrite::refuse;
  if (arguments.format != "folded" && (!arguments.weight.empty() || arguments.whole_run))
    throw support::UserError("--weight and --whole-run go only with --format folded.");
  if (arguments.format == "perfetto") {
    export_timeline(arguments, overwrite);
    return 0;
  }
  profile::Profile profile;
  if (arguments.from || arguments.to) {
    throw support::UserError(
        "--from and --to go only with --format perfetto: the other formats keep the whole "
        "profile.");
  }
  if (arguments.format == "folded") {
    export_stacks(arguments, overwrite);
    return 0;
  }
  if (arguments.format == "profile") {
    arguments.inputs.refuse_as_output(arguments.output);
    // Made first, so that a bad -o fails before a long read.
    support::PendingFile file(arguments.output, overwrite);
    profile = arguments.inputs.read();
    profile::save(profile, file);
  } else {
    for (const auto& file : report::exchange_files_in(arguments.output))
      arguments.inputs.refuse_as_output(file);
    profile = arguments.inputs.read();
    report::write_exchange_csv(profile, arguments.output, overwrite);
  }
  tell_what_was_exported(profile, arguments.output);
  return 0;
}

}  // namespace

Command add_export(CLI::App& app) {
  auto arguments = std::make_shared<ExportArguments>();
  auto* command = app.add_subcommand(
      "export", "Convert and join inputs, as a timeline, CSV, stacks or one profile");
  arguments->inputs.add_to(*command);
  command
      ->add_option("--format", arguments->format,
                   "JSON for ui.perfetto.dev, a folder of CSV files, a .memroof file, or stacks "
                   "for a flame graph")
      ->transform(CLI::IsMember({"perfetto", "csv", "profile", "folded"}, CLI::ignore_case))
      ->required();
  command->add_option("-o,--output", arguments->output, "The folder or file to write")
      ->type_name("PATH")
      ->required();
  command
      ->add_option("--from", arguments->from,
                   "The timeline from this time on: 1.5 (seconds), 200ms")
      ->type_name("TIME");
  command->add_option("--to", arguments->to, "The timeline before this time")->type_name("TIME");
  command
      ->add_option("--weight", arguments->weight,
                   "What a stack weighs (default: bytes, if the input has them)")
      ->transform(CLI::IsMember({"bytes", "time"}, CLI::ignore_case));
  command->add_flag("--whole-run", arguments->whole_run,
                    "The stacks of set-up too, beside the main loop's");
  command->add_flag("--force", arguments->force,
                    "Replace the file, or the earlier export in the folder");
  return {command, [arguments] { return run_export(*arguments); }};
}

}  // namespace memroof::cli
