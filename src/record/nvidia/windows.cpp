#include "record/nvidia/windows.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <memory>
#include <thread>
#include <utility>

#include "record/launcher/open_window.hpp"
#include "record/nvidia/recorder.hpp"
#include "spool/folder.hpp"
#include "spool/marks.hpp"
#include "support/messages.hpp"

namespace memroof::record::nvidia {
namespace {

using WindowClock = std::chrono::steady_clock;

// Hidden, so that analysing its parent folder passes it over.
class ControlFolder {
 public:
  explicit ControlFolder(const std::filesystem::path& profile) {
    std::string name = profile.parent_path() / ("." + profile.filename().string() + ".XXXXXX");
    if (mkdtemp(name.data()) == nullptr) {
      throw support::UserError(name, "cannot be made: " + support::error_text(errno) + ".");
    }
    path_ = name;
    // A server's workers may run as another user, so it is as open as the spool folder.
    std::filesystem::permissions(
        path_, std::filesystem::status(profile.string() + spool::extension).permissions());
  }
  ControlFolder(const ControlFolder&) = delete;
  ControlFolder& operator=(const ControlFolder&) = delete;
  ~ControlFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

class WindowSchedule {
 public:
  WindowSchedule(const Options& options, const Output& first, const FinishWindow& finish)
      : options_(options),
        plan_(make_plan(options)),
        first_(first),
        finish_(finish),
        control_(first.path()) {}

  Ending run() {
    const WindowOptions& wanted = options_.window;
    RunLog control_log(control_.path(), options_);
    control_log.set(spool::setting::windowed, "yes");
    if (wanted.by_profiler_calls) control_log.set(spool::setting::profiler_windows, "yes");
    auto trace_only = plan_;
    trace_only.mode = Mode::trace;
    const Collection tracing(driver_, trace_only, control_log);

    support::tell(
        fmt::format("'kill -{} {}' starts and stops recording.", wanted.signal, getpid()));
    if (wanted.delay) opens_at_ = WindowClock::now() + *wanted.delay;
    if (!wanted.delay && !wanted.paused && !wanted.by_profiler_calls) open();
    runner_.divert(wanted.signal == "USR2" ? SIGUSR2 : SIGUSR1, [this] { ++toggles_; });
    std::jthread keeper([this](const std::stop_token& stop) { keep_time(stop); });
    const auto ending = runner_.run({.command = options_.command,
                                     .environment = traced_environment(tracing, control_.path()),
                                     .takes_our_streams = true});
    keeper.request_stop();
    keeper.join();
    if (window_) close("exit", ending.status);
    if (windows_ == 0) {
      first_.remove_spool_folder();
      support::tell("The program ended before recording started, so there is no profile.");
    }
    return ending;
  }

 private:
  // Sampling starts before the tracing, and ends after it.
  struct Window {
    Output output;
    RunLog log;
    std::optional<Collection> sampling;
    std::optional<OpenWindow> tracing;
    WindowClock::time_point opened_at;
  };

  void keep_time(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      try {
        step();
      } catch (const std::exception& error) {
        support::tell(error.what());
        window_.reset();
      }
    }
  }

  void step() {
    const WindowOptions& wanted = options_.window;
    const auto now = WindowClock::now();
    const bool toggled = toggles_ > 0;
    if (toggled) --toggles_;
    const bool was_asked =
        std::exchange(asked_, spool::has_mark(spool::window_mark(control_.path())));
    if (!window_) {
      if (toggled || (asked_ && !was_asked) || (opens_at_ && now >= *opens_at_)) open();
    } else if (toggled) {
      close("signal");
    } else if (was_asked && !asked_) {
      close("cudaProfilerStop");
    } else if (wanted.duration && now - window_->opened_at >= *wanted.duration) {
      close("duration");
    } else if (wanted.max_bytes && spooled_bytes(window_->log.folder()) >= *wanted.max_bytes) {
      close("max-size");
    }
  }

  void open() {
    opens_at_.reset();
    const Output output = windows_++ == 0 ? first_ : first_.claim_next();
    window_ = std::make_unique<Window>(output, RunLog(output.spool_folder(), options_));
    window_->sampling.emplace(driver_, plan_, window_->log);
    window_->tracing.emplace(control_.path(), window_->log.folder());
    window_->opened_at = WindowClock::now();
    support::tell(fmt::format("Recording into {}.", output.path().string()));
  }

  void close(const std::string& cause, std::optional<int> exit_status = std::nullopt) {
    const auto window = std::move(window_);
    window->tracing.reset();
    if (!exit_status) await_last_records(window->log.folder());
    window->sampling.reset();
    window->log.set(spool::setting::window_closed_by, cause);
    if (exit_status) window->log.finish(*exit_status);
    if (cause == "max-size") support::tell("Recording has reached --max-size, and stops.");
    finish_(window->output);
  }

  ChildRunner runner_;  // first, so that the driver's threads inherit its signal mask
  const Options& options_;
  Plan plan_;
  Driver driver_ = query_driver();
  const Output& first_;
  const FinishWindow& finish_;
  ControlFolder control_;
  std::atomic<int> toggles_ = 0;
  bool asked_ = false;  // the program is between cudaProfilerStart and cudaProfilerStop
  std::optional<WindowClock::time_point> opens_at_;
  std::unique_ptr<Window> window_;
  int windows_ = 0;
};

}  // namespace

Ending record_windows(const Options& options, const Output& first, const FinishWindow& finish) {
  return WindowSchedule(options, first, finish).run();
}

}  // namespace memroof::record::nvidia
