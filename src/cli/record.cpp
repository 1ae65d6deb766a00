#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <memory>

#include "analysis/analysis.hpp"
#include "cli/commands.hpp"
#include "cli/common/choice_option.hpp"
#include "record/footprint_run.hpp"
#include "record/launcher/child.hpp"
#include "record/launcher/held_signals.hpp"
#include "record/nvidia/attached.hpp"
#include "record/nvidia/recorder.hpp"
#include "record/recorder.hpp"
#include "report/report.hpp"
#include "spool/folder.hpp"
#include "spool/rank.hpp"
#include "support/messages.hpp"
#include "support/out_of_memory.hpp"
#include "support/units.hpp"

namespace memroof::cli {
namespace {

constexpr int exit_record_failed = 125;  // as `env` has it, apart from the program's own statuses

struct RecordArguments {
  record::Options options;
  std::filesystem::path output;
  std::string interval;
  std::string delay;
  std::string duration;
  std::string max_size;
  bool force = false;
  bool quiet = false;
  bool footprint = false;                // a second run measures them
  std::filesystem::path control_folder;  // set only by the Python package
  // Set only by reexec_for_import.
  std::optional<int> recorded_status;
  bool ended_by_keyboard = false;
};

std::chrono::nanoseconds sampling_interval(const std::string& text) {
  const double interval_ns = support::parse_nanoseconds(text);
  if (interval_ns < 5e3 || interval_ns > 1e8) {
    throw support::UserError(
        fmt::format("--interval {} is outside 5us to 100ms. Give its unit, as in 50us.", text));
  }
  return std::chrono::nanoseconds(static_cast<std::int64_t>(interval_ns));
}

std::optional<std::chrono::nanoseconds> window_time(const char* option, const std::string& text) {
  if (text.empty()) return std::nullopt;
  constexpr double a_year_ns = 3.2e16;
  const double time_ns = support::parse_nanoseconds(text);
  if (time_ns < 0 || time_ns > a_year_ns) {
    throw support::UserError(fmt::format("{} {} is outside 0 to a year.", option, text));
  }
  return std::chrono::nanoseconds(static_cast<std::int64_t>(time_ns));
}

void settle_window(RecordArguments& arguments) {
  record::WindowOptions& window = arguments.options.window;
  window.delay = window_time("--delay", arguments.delay);
  window.duration = window_time("--duration", arguments.duration);
  if (window.delay && window.delay->count() == 0) window.delay.reset();
  if (window.duration && window.duration->count() == 0) {
    throw support::UserError("--duration 0 would record nothing. Leave it out for no limit.");
  }
  if (!arguments.max_size.empty()) {
    const double bytes = support::parse_bytes(arguments.max_size);
    if (bytes < 1e3 || bytes > 1e18) {
      throw support::UserError(fmt::format(
          "--max-size {} is outside 1kB to 1EB. Give its unit, as in 500MB.", arguments.max_size));
    }
    window.max_bytes = static_cast<std::uintmax_t>(bytes);
  }
}

void tell_if_empty(const profile::Profile& profile) {
  if (!profile.launches.empty() || !profile.transfers.empty()) return;
  support::tell(
      "No kernel or copy was recorded. A process is missed if it outlives the program, loses its "
      "environment or may not write to the output's folder. 'memroof doctor' checks the rest.");
}

void print_report(profile::Profile profile, const record::Options& options) {
  // One rank's report would take the others' traffic on its GPU for that of unknown programs.
  if (profile.devices.empty() || spool::is_one_of_several_ranks()) return;
  const auto result = analysis::Analysis(std::move(profile))
                          .report({.kernel = options.kernel, .range = options.range});
  std::cerr << '\n';
  report::write_text(std::cerr, result, {.style = report::Style::for_descriptor(STDERR_FILENO)});
}

// Once the program has run, its exit status stands, whatever becomes of the profile. Returns the
// profile even if it could not be written.
std::optional<profile::Profile> save_recording(const record::Recorder& recorder,
                                               const record::Output& output) {
  std::optional<profile::Profile> profile;
  try {
    profile = recorder.read_profile(output.spool_folder());
    const auto path = output.save(*profile);
    support::tell(fmt::format("Wrote {}, which 'memroof analyze' reads.", path.string()));
    tell_if_empty(*profile);
  } catch (const std::exception& error) {
    support::tell(error.what());
    if (std::error_code ignored; std::filesystem::exists(output.spool_folder(), ignored)) {
      support::tell(fmt::format("The recording is kept in {}, which 'memroof analyze' reads.",
                                output.spool_folder().string()));
    }
  }
  return profile;
}

void report_on(std::optional<profile::Profile> profile, const RecordArguments& arguments) {
  try {
    if (profile && !arguments.quiet) print_report(std::move(*profile), arguments.options);
  } catch (const std::exception& error) {
    support::tell(error.what());
  }
}

int end_like_the_program(record::Ending ending) {
  if (ending.by_keyboard) record::die_of(SIGINT);
  return ending.status;
}

// The first run's status stands, and its profile is safe before the second starts.
void run_again(std::optional<profile::Profile>& profile, const record::Output& output,
               const record::Options& options, int first_status) {
  const bool is_saved = profile && !std::filesystem::exists(output.spool_folder());
  if (!is_saved || first_status != 0 || profile->launches.empty()) {
    support::tell("There is no second run, since the first failed or launched no kernel.");
    return;
  }
  try {
    support::tell("Now the second run, which measures footprints.");
    profile = record::add_footprint_run(output.path(), options);
  } catch (const std::exception& error) {
    support::tell(fmt::format("No footprints were added: {}", error.what()));
  }
}

// Signals stay held until the profile is safe. Then one may cut the report short.
int finish_recording(const record::Recorder& recorder, const record::Output& output,
                     const RecordArguments& arguments, record::Ending ending) {
  auto profile = save_recording(recorder, output);
  if (arguments.footprint) run_again(profile, output, arguments.options, ending.status);
  record::exit_on_signal(ending.status);
  support::exit_if_memory_runs_out(ending.status);
  report_on(std::move(profile), arguments);
  return end_like_the_program(ending);
}

void settle_footprints(RecordArguments& arguments) {
  record::Options& options = arguments.options;
  const bool alone = options.mode == record::Mode::footprint;
  if (alone && arguments.footprint)
    throw support::UserError(
        "--footprint adds a run of footprint mode to one of another mode. Leave out one of the "
        "two.");
  if (arguments.footprint && options.windowed)
    throw support::UserError(
        "--footprint runs the whole program twice. For a server, record a window, and then use "
        "--mode footprint --until-measured.");
  if (!alone && !arguments.footprint) {
    if (options.until_measured)
      throw support::UserError("--until-measured needs --footprint or --mode footprint.");
    return;
  }
  const std::string why_not = record::why_no_footprints();
  if (alone && !why_not.empty())
    throw support::UserError("Footprints cannot be measured: " + why_not);
  if (alone) return;
  options.runs_again = arguments.footprint = why_not.empty();
  support::tell(why_not.empty()
                    ? "The program will run twice, and so repeat whatever it writes or sends: once "
                      "at full speed, and once to measure footprints."
                    : "The program runs only once, and footprints are not measured: " + why_not);
}

// CUPTI keeps some 150 MB that it cannot be made to free. So the launcher becomes a new process
// before it loads the recording, and peaks at the larger of the two needs, not at their sum.
void reexec_for_import(const record::Output& output, const RecordArguments& arguments,
                       record::Ending ending) {
  const record::Options& options = arguments.options;
  std::vector<std::string> command{"memroof", "record", "--recorded-status",
                                   std::to_string(ending.status),
                                   "--output=" + output.path().string()};
  if (ending.by_keyboard) command.emplace_back("--ended-by-keyboard");
  if (arguments.force) command.emplace_back("--force");
  if (options.keep_arguments) command.emplace_back("--keep-arguments");
  if (arguments.quiet) command.emplace_back("--quiet");
  if (!options.kernel.empty()) command.push_back("--kernel=" + options.kernel);
  if (!options.range.empty()) command.push_back("--range=" + options.range);
  command.insert(command.end(), {"--", options.command.front()});
  record::restart_with(command);
}

// The CUDA driver loads one tool. An outer recording of ours can do without its tracer.
void refuse_to_displace_a_tool() {
  const char* tool = std::getenv("CUDA_INJECTION64_PATH");
  if (tool == nullptr || *tool == '\0' || std::getenv(spool::folder_variable) != nullptr) return;
  throw support::UserError(fmt::format(
      "CUDA_INJECTION64_PATH names another tool, {}, whose place a recording would take. Run "
      "memroof without that tool, or unset the variable.",
      tool));
}

int record_block(const RecordArguments& arguments, support::Overwrite overwrite) {
  const record::Options& options = arguments.options;
  if (options.mode > record::Mode::sample)
    throw support::UserError(
        "A block can only be sampled or traced. Run the whole program under 'memroof record' for "
        "that mode.");
  const auto output = record::Output::claim(arguments.output, options.command, overwrite);
  try {
    record::nvidia::record_attached(options, arguments.control_folder, output);
  } catch (const std::exception&) {
    output.remove_spool_folder();
    throw;
  }
  auto profile = record::nvidia::make_recorder(options)->read_profile(output.spool_folder());
  if (!profile.launches.empty() || !profile.transfers.empty()) {
    std::cout << output.save(profile).string() << '\n';
  } else {
    for (const auto& note : profile.notes) support::tell(note.text);
    output.remove_spool_folder();
  }
  return 0;
}

int run_record(RecordArguments& arguments) {
  record::hold_signals();
  record::reserve_standard_streams();
  const auto overwrite = arguments.force ? support::Overwrite::replace : support::Overwrite::refuse;
  record::Options& options = arguments.options;
  if (arguments.recorded_status) {
    return finish_recording(*record::nvidia::make_recorder(options),
                            record::Output(arguments.output, overwrite), arguments,
                            {*arguments.recorded_status, arguments.ended_by_keyboard});
  }
  if (!arguments.interval.empty()) options.interval = sampling_interval(arguments.interval);
  if (!arguments.control_folder.empty()) return record_block(arguments, overwrite);
  if (options.windowed) settle_window(arguments);
  record::find_program(options.command.front());
  refuse_to_displace_a_tool();
  settle_footprints(arguments);
  const auto recorder = record::make_recorder(options);
  const auto output = record::Output::claim(arguments.output, options.command, overwrite);
  record::Ending ending;
  try {
    if (options.windowed) {
      return end_like_the_program(recorder->run_windows(output, [&](const auto& window) {
        report_on(save_recording(*recorder, window), arguments);
      }));
    }
    ending = recorder->run(output.spool_folder());
  } catch (const std::exception&) {
    output.remove_spool_folder();  // the program has not run
    throw;
  }
  if (!arguments.footprint && recorder->folder_is_complete())
    reexec_for_import(output, arguments, ending);
  return finish_recording(*recorder, output, arguments, ending);
}

// Taken from the command line itself, because CLI11 reads a word such as "[1,2]" as a list.
std::vector<std::string> program_words(const CLI::App& command, std::span<char*> command_line) {
  const auto count = std::ranges::count(command.parse_order(), command.get_option("PROGRAM"));
  return {command_line.end() - count, command_line.end()};
}

void add_launch_choice(CLI::App& command, record::Options& options) {
  const std::string group =
      "Launches that exact and footprint mode measure (the first two also narrow the report)";
  command
      .add_option("--kernel", options.kernel,
                  "Only kernels whose name matches (POSIX extended syntax; ECMAScript on AMD)")
      ->type_name("REGEX")
      ->group(group);
  command.add_option("--range", options.range, "Only while this NVTX range is open")
      ->type_name("NAME")
      ->group(group);
  command.add_option("--skip", options.skip, "Let this many of each kernel and shape pass first")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{1} << 40).description(""))
      ->group(group);
  command
      .add_option("--count", options.count, "Count this many of each kernel and size of work (3)")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{1}, std::int64_t{1} << 40).description(""))
      ->group(group);
}

constexpr const char* window_group = "Servers: record part of the run, and let the program run on";

void add_window_options(CLI::App& command, RecordArguments& arguments) {
  record::WindowOptions& window = arguments.options.window;
  const auto add = [&](const char* name, std::string& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->group(window_group);
  };
  auto* delay = add("--delay", arguments.delay, "S", "Start recording after this time");
  add("--duration", arguments.duration, "S", "Stop recording after this time");
  add("--max-size", arguments.max_size, "SIZE", "Stop recording once this much is on disk");
  command.add_flag("--paused", window.paused, "Start recording only on the signal")
      ->group(window_group)
      ->excludes(delay);
  command
      .add_flag("--cuda-profiler-api", window.by_profiler_calls,
                "Record only from each cudaProfilerStart to the next cudaProfilerStop")
      ->group(window_group)
      ->excludes(delay);
  add("--signal", window.signal, "NAME", "Sent to memroof, it starts and stops recording (USR1)")
      ->transform(CLI::IsMember({"USR1", "USR2"}, CLI::ignore_case));
}

}  // namespace

Command add_record(CLI::App& app, std::span<char*> command_line) {
  const auto arguments = std::make_shared<RecordArguments>();
  record::Options& options = arguments->options;
  CLI::App* command =
      app.add_subcommand("record", "Run a program and measure its GPU memory traffic");
  command->add_option("PROGRAM", options.command, "The program and its arguments, after --")
      ->required()
      ->type_name("");
  command
      ->add_option(
          "-o,--output", arguments->output,
          "The profile to write (the first free of PROGRAM.memroof, PROGRAM-2.memroof and so on). "
          "%h is the host, %r the rank, %p the launcher's pid and %% a percent sign")
      ->type_name("FILE");
  command->add_flag("-f,--force", arguments->force, "Replace that profile if it exists");
  command->add_flag("-q,--quiet", arguments->quiet,
                    "Write the profile without printing its report");
  using record::Counters, record::Mode;
  add_choice<Mode>(
      *command, "--mode", options.mode,
      {{"sample", Mode::sample},
       {"exact", Mode::exact},
       {"footprint", Mode::footprint},
       {"trace", Mode::trace}},
      "sample: traffic at full speed (the default); exact: replay a few launches for "
      "every counter; footprint: the distinct bytes of a few steps; trace: times only");
  command->add_flag("--footprint", arguments->footprint,
                    "Run the program a second time, to find the bytes that need not have moved");
  command->add_flag("--until-measured", options.until_measured,
                    "End the footprint run with SIGTERM once it only repeats a measured loop");
  add_choice<metrics::Goal>(
      *command, "--levels", options.levels,
      {{"hbm", metrics::Goal::hbm}, {"all", metrics::Goal::levels}},
      "hbm: sample HBM alone, more often; all: L1 and PCIe too. The default is HBM "
      "and, on Hopper, L2 and the compute pipes");
  add_choice<Counters>(
      *command, "--counters", options.counters,
      {{"auto", Counters::automatic}, {"pm", Counters::pm}, {"gpm", Counters::gpm}},
      "On NVIDIA, pm: traffic for each kernel; gpm: only for the run and its steps, "
      "from NVML; auto: pm if allowed, else gpm (the default)");
  command
      ->add_option("--interval", arguments->interval,
                   "Time between samples (40us; 20us for HBM alone; 200us with --levels all)")
      ->type_name("TIME");
  command->add_flag("--api-calls", options.api_calls,
                    "Time CUDA's kernel launch calls from the start, not from the first range");
  command->add_flag("--keep-arguments", options.keep_arguments,
                    "Keep the programs' arguments, which may hold tokens, in the profile");
  command->add_flag("--no-sites", options.no_sites,
                    "Do not learn which line of code issued each launch");
  add_launch_choice(*command, options);
  add_window_options(*command, *arguments);
  command->add_option("--recorded-status", arguments->recorded_status)->group("");
  command->add_option("--control-folder", arguments->control_folder)->group("");
  command->add_flag("--ended-by-keyboard", arguments->ended_by_keyboard)->group("");
  // Everything from the program's name on is the program's, with or without "--".
  command->positionals_at_end();

  const auto run = [arguments, command, command_line] {
    arguments->options.command = program_words(*command, command_line);
    arguments->options.count_given = command->count("--count") > 0;
    arguments->options.windowed =
        std::ranges::any_of(command->parse_order(),
                            [](const auto* given) { return given->get_group() == window_group; });
    try {
      if (arguments->options.mode < record::Mode::exact && !arguments->footprint &&
          command->count("--skip") + command->count("--count") > 0) {
        throw support::UserError(
            "--skip and --count choose launches to replay. Add --mode exact or --footprint.");
      }
      return run_record(*arguments);
    } catch (const record::StartError& error) {
      support::tell(error.what());
      return error.exit_status();
    }
  };
  return {command, run, exit_record_failed};
}

}  // namespace memroof::cli
