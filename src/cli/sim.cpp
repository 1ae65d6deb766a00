#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <bit>
#include <memory>

#include "analysis/analysis.hpp"
#include "bench/jobs.hpp"
#include "cli/commands.hpp"
#include "cli/common/quantity_option.hpp"
#include "cli/common/report_output.hpp"
#include "devices/ceilings_file.hpp"
#include "import/ceilings.hpp"
#include "import/import.hpp"
#include "import/simulators/simulators.hpp"
#include "report/html/pages.hpp"
#include "report/model/sim_report.hpp"
#include "support/error.hpp"
#include "support/messages.hpp"
#include "support/units.hpp"

namespace memroof::cli {
namespace {

struct SimArguments {
  std::vector<std::string> files;
  OutputArguments output;
  std::optional<std::string> against, config, clock, request_bytes, peak_bandwidth;
  double scale = 1;
};

struct TraceArguments {
  std::string pattern;
  std::string format = "plain";
  std::string output;
  bool force = false;
  std::string bytes = "16MiB";
  std::uint64_t request_bytes = 64;
  std::optional<double> gap_cycles;
};

import::simulators::Constants constants_from(const SimArguments& arguments) {
  import::simulators::Constants constants;
  if (arguments.config) constants = import::simulators::read_configuration(*arguments.config);
  if (arguments.clock) constants.cycle_ns = positive_duration("--clock", arguments.clock);
  if (arguments.request_bytes) {
    constants.request_bytes =
        positive_quantity("--request-bytes", arguments.request_bytes, support::parse_bytes);
  }
  constants.peak_bytes_per_s =
      positive_quantity("--peak-bandwidth", arguments.peak_bandwidth, support::parse_rate);
  return constants;
}

std::vector<model::MeasuredKernel> kernels_measured_in(const std::filesystem::path& input) {
  std::vector<model::MeasuredKernel> measured;
  for (const auto& kernel : analysis::Analysis(import::read(input)).report().kernels) {
    const auto hbm = kernel.traffic[Level::hbm].value_or(analysis::Traffic{});
    measured.push_back({{kernel.name, hbm.read_bytes, hbm.write_bytes, kernel.time_ns},
                        static_cast<double>(kernel.calls)});
  }
  return measured;
}

int run_sim(const SimArguments& arguments) {
  if (arguments.files.empty()) {
    throw support::UserError(
        "name a simulator's statistics, or 'trace'. See 'memroof sim --help'.");
  }
  const import::simulators::Constants constants = constants_from(arguments);
  std::vector<std::optional<std::string>> inputs{arguments.against, arguments.config};
  inputs.insert(inputs.end(), arguments.files.begin(), arguments.files.end());
  const bool against_ceilings = arguments.against && import::is_ceilings_file(*arguments.against);
  std::vector<std::string> profiles;
  if (arguments.against && !against_ceilings) profiles.push_back(*arguments.against);
  ReportOutput output(arguments.output, profiles, inputs);

  report::SimReport sim;
  for (const std::string& file : arguments.files) {
    sim.simulations.push_back(import::simulators::read_simulation(file, constants));
    sim.simulations.back().scale(arguments.scale);
  }
  std::string ceilings_json;
  if (against_ceilings) {
    const devices::Ceilings ceilings = devices::load_ceilings(*arguments.against);
    sim.curve_errors = compare(sim.simulations, ceilings);
    ceilings_json = devices::ceilings_to_json(ceilings);
  } else if (arguments.against) {
    sim.kernel_errors = compare(sim.simulations, kernels_measured_in(*arguments.against));
  }
  output.write([&](std::ostream& out) {
    if (output.format() == Format::html) {
      report::html::write_sim_page(out, sim, ceilings_json);
    } else {
      out << (output.format() == Format::json ? report::sim_json(sim)
                                              : report::sim_text(sim, output.style()));
    }
  });
  return 0;
}

model::AccessPattern pattern_from(const TraceArguments& arguments) {
  constexpr double most_trace_bytes = 0x1p34;
  const double bytes = *positive_quantity("--bytes", arguments.bytes, support::parse_bytes);
  if (bytes > most_trace_bytes) throw support::UserError("--bytes may be at most 16GiB.");
  if (!std::has_single_bit(arguments.request_bytes))
    throw support::UserError("--request-bytes must be a power of two.");
  model::AccessPattern pattern{.bytes = static_cast<std::uint64_t>(bytes),
                               .request_bytes = arguments.request_bytes};
  const auto* mix = std::ranges::find(bench::mixes, arguments.pattern, &bench::Mix::name);
  if (mix != bench::mixes.end()) {
    pattern.reads = mix->reads;
    pattern.writes = mix->writes;
    pattern.granule_bytes = mix->interleaved() ? bench::stream_granule_bytes : 0;
  }
  if (pattern.requests() == 0)
    throw support::UserError("--bytes is less than one request for each array.");
  return pattern;
}

void warn_of_the_driver(report::TraceFormat format, const model::AccessPattern& pattern,
                        double gap_cycles) {
  if (format == report::TraceFormat::ramulator && gap_cycles > 0) {
    support::tell(
        "Ramulator's traces have no times, so these requests will not wait for each other; "
        "lower the front end's clock_ratio to space them");
  } else if (format != report::TraceFormat::plain && gap_cycles < 1) {
    support::tell(fmt::format(
        "this simulator's trace driver offers one request a cycle, or {} GB/s at 1 GHz. "
        "If its memory is faster, simulate fewer channels and use 'sim --scale'",
        pattern.request_bytes));
  }
}

int run_trace(const TraceArguments& arguments) {
  constexpr double chase_gap_cycles = 1000;  // longer than any idle latency
  const model::AccessPattern pattern = pattern_from(arguments);
  const double gap_cycles =
      arguments.gap_cycles.value_or(pattern.is_chase() ? chase_gap_cycles : 0);
  const auto format = arguments.format == "plain"      ? report::TraceFormat::plain
                      : arguments.format == "dramsim3" ? report::TraceFormat::dramsim3
                                                       : report::TraceFormat::ramulator;
  warn_of_the_driver(format, pattern, gap_cycles);
  ReportOutput output({.path = arguments.output, .force = arguments.force}, {});
  output.write([&](std::ostream& out) { report::write_trace(out, pattern, format, gap_cycles); });
  return 0;
}

// Unlike CLI::Range, this refuses "nan".
CLI::Validator number_between(double least, double most) {
  const auto check = [=](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= least && value <= most ? ""
                                           : fmt::format("must be from {:g} to {:g}", least, most);
  };
  return {check, ""};
}

CLI::App* add_trace_options(CLI::App& sim, TraceArguments& arguments) {
  CLI::App* command =
      sim.add_subcommand("trace", "Write one of the benchmark's access patterns for a simulator");
  std::vector<std::string> patterns{"chase"};
  for (const bench::Mix& mix : bench::mixes) patterns.emplace_back(mix.name);
  command
      ->add_option("PATTERN", arguments.pattern, "A mix of 'memroof bench', or its pointer chase")
      ->transform(CLI::IsMember(patterns, CLI::ignore_case))
      ->required();
  command->add_option("--format", arguments.format, "The default is plain")
      ->transform(CLI::IsMember({"plain", "dramsim3", "ramulator"}, CLI::ignore_case));
  command->add_option("-o,--output", arguments.output, "Write the trace to this file")
      ->type_name("FILE");
  command->add_flag("--force", arguments.force, "Replace that file if it exists");
  command->add_option("--bytes", arguments.bytes, "What all requests move, up to 16GiB (16MiB)")
      ->type_name("SIZE");
  command->add_option("--request-bytes", arguments.request_bytes, "What one moves (64)")
      ->check(number_between(1, 4096));
  command
      ->add_option("--gap", arguments.gap_cycles, "Cycles between requests (0; 1000 for the chase)")
      ->check(number_between(0, 1e6));
  return command;
}

}  // namespace

Command add_sim(CLI::App& app) {
  auto arguments = std::make_shared<SimArguments>();
  auto trace_arguments = std::make_shared<TraceArguments>();
  CLI::App* command = app.add_subcommand(
      "sim", "Read a memory simulator's statistics, and compare them with hardware");
  command->add_option("STATS", arguments->files,
                      "DRAMsim3, Ramulator 2, gem5, GPGPU-Sim, Mess or your own CSV");
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command->add_option(name, value, help)->type_name(type);
  };
  add("--against", arguments->against, "FILE",
      "Ceilings from 'memroof bench -o FILE', or a profile");
  add("--config", arguments->config, "FILE",
      "DRAMsim3's .ini, for its clock, request size and peak");
  add("--clock", arguments->clock, "TIME", "One of the file's cycles: 0.416ns, 416ps or 2.4GHz");
  add("--request-bytes", arguments->request_bytes, "SIZE", "What one request moves");
  add("--peak-bandwidth", arguments->peak_bandwidth, "RATE",
      "Of the simulated memory, such as 256GB/s");
  add("--scale", arguments->scale, "N", "Count N such memories side by side")
      ->check(number_between(1e-3, 1e6));
  arguments->output.add_to(*command, {Format::text, Format::json, Format::html});
  const CLI::App* trace = add_trace_options(*command, *trace_arguments);
  return {command,
          [=] { return trace->parsed() ? run_trace(*trace_arguments) : run_sim(*arguments); }};
}

}  // namespace memroof::cli
