#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <set>

#include "cli/commands.hpp"
#include "cli/watch/events.hpp"
#include "cli/watch/probes.hpp"
#include "report/watch/figures.hpp"
#include "report/watch/screen.hpp"
#include "support/error.hpp"
#include "support/messages.hpp"
#include "support/units.hpp"

namespace memroof::cli {
namespace {

struct WatchArguments {
  std::string interval = "1s";
  std::uint64_t count = 0;  // without end
  std::vector<std::size_t> gpus;
  std::string counters = "auto";
  std::optional<std::string> prometheus;
  bool quiet = false;
};

std::chrono::nanoseconds watch_interval(const std::string& text) {
  const double interval_ns = support::parse_nanoseconds(text);
  if (interval_ns < 100e6 || interval_ns > 60e9) {
    throw support::UserError(
        fmt::format("--interval {} is outside 100ms to 60s. Write it as in 500ms or 2s.", text));
  }
  return std::chrono::nanoseconds(static_cast<std::int64_t>(interval_ns));
}

class Watch {
 public:
  explicit Watch(const WatchArguments& arguments)
      : arguments_(arguments),
        interval_(watch_interval(arguments.interval)),
        server_(arguments.prometheus ? report::watch::serve_gauges(*arguments.prometheus)
                                     : nullptr),
        probes_(start_probes(arguments.gpus, arguments.counters)),
        view_(title(), report::Style::for_descriptor(STDOUT_FILENO)) {}

  void run() {
    if (server_) support::tell("serving " + server_->url());
    if (!arguments_.quiet && Screen::possible()) screen_.emplace();
    auto due = Clock::now();
    for (std::uint64_t done = 0; arguments_.count == 0 || done < arguments_.count; ++done) {
      // After a stall, missed readings are not made up for.
      due = std::max(due + interval_, Clock::now() + interval_ / 2);
      if (!wait_until(due)) break;
      take_readings();
    }
    if (!screen_) return;
    screen_.reset();
    for (const auto& line : view_.draw(Screen::size())) std::cout << line << '\n';
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Screen = report::watch::Screen;

  [[nodiscard]] std::string title() const {
    return fmt::format("memroof watch: every {:g} s{}; q quits",
                       std::chrono::duration<double>(interval_).count(),
                       server_ ? "; serving " + server_->url() : "");
  }

  // Returns false if the user wants no more.
  bool wait_until(Clock::time_point due) {
    using Event = WatchEvents::Event;
    for (;;) {
      if (screen_) Screen::show(view_.draw(Screen::size()));
      const Event event = events_.wait_until(due, screen_ && screen_->has_keys());
      if (event == Event::suspend) suspend();
      if (event == Event::time_up || event == Event::quit) return event == Event::time_up;
    }
  }

  void suspend() {
    const bool had_screen = screen_.has_value();
    screen_.reset();
    std::raise(SIGSTOP);
    if (had_screen) screen_.emplace();
  }

  void take_readings() {
    std::vector<monitor::Reading> readings;
    readings.reserve(probes_.size());
    for (const auto& probe : probes_) readings.push_back(probe.read());
    if (server_) server_->publish(report::watch::gauges_of(readings));
    if (screen_) {
      view_.add(readings);
      return;
    }
    const auto now = std::chrono::system_clock::now();
    for (const auto& reading : readings) {
      for (const auto& sentence : report::watch::missing_figures(reading)) {
        if (told_.insert(sentence).second) support::tell(sentence);
      }
      if (!arguments_.quiet) std::cout << report::watch::figures_line(reading, now);
    }
    if (!std::cout.flush()) throw support::UserError("cannot write to standard output.");
  }

  WatchArguments arguments_;
  std::chrono::nanoseconds interval_;
  WatchEvents events_;  // before the members that start threads
  std::unique_ptr<report::watch::GaugeServer> server_;
  std::vector<monitor::Probe> probes_;
  report::watch::LiveView view_;
  std::optional<Screen> screen_;
  std::set<std::string> told_;
};

}  // namespace

Command add_watch(CLI::App& app) {
  const auto arguments = std::make_shared<WatchArguments>();
  CLI::App* command =
      app.add_subcommand("watch", "Show each GPU's HBM and PCIe bandwidth live, and who uses it");
  command
      ->add_option("--interval", arguments->interval,
                   "Time between readings, from 100ms to 60s (1s)")
      ->type_name("TIME");
  command->add_option("--count", arguments->count, "Stop after this many readings")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{1}, std::int64_t{1} << 40).description(""));
  command
      ->add_option("--gpu", arguments->gpus,
                   "Only these GPUs, numbered as in nvidia-smi; AMD's follow, by PCI address")
      ->type_name("N,...")
      ->delimiter(',')
      ->check(CLI::Range(0, 4095).description(""));
  command
      ->add_option("--counters", arguments->counters,
                   "On NVIDIA, gpm: NVML's figures; pm: PM sampling, which keeps other profilers "
                   "out; auto: gpm if the GPU has it, else pm (the default)")
      ->transform(CLI::IsMember({"auto", "gpm", "pm"}, CLI::ignore_case));
  command
      ->add_option("--prometheus", arguments->prometheus,
                   "Also serve the figures at /metrics, on 127.0.0.1 unless a host is given")
      ->type_name("[HOST:]PORT");
  command->add_flag("-q,--quiet", arguments->quiet, "Only serve them")->needs("--prometheus");
  command->footer("Piped, it prints a line for each GPU and interval.");
  return {command, [arguments] {
            Watch(*arguments).run();
            return 0;
          }};
}

}  // namespace memroof::cli
