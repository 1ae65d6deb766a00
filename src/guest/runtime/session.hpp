#pragma once

// Everything under guest/ runs inside the profiled program. As a guest, it prints nothing, handles
// no signals, lets no exception out, and destroys nothing at exit, when the program's threads may
// still call in.

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "guest/runtime/threads.hpp"
#include "spool/reader.hpp"
#include "spool/writer.hpp"
#include "vocabulary/diagnostic.hpp"

namespace memroof::guest {

// When a collector is called: as recording starts, before each write, and before the last write of
// a window or of the process.
enum class Moment : std::uint8_t { start, periodic, window_closed, exit };

// This process's spool, with a thread that writes it out several times a second, and that follows
// the launcher's windows.
class Session {
 public:
  // Made on first use, and again in a forked child. Null if nothing can be recorded.
  static Session* current() noexcept;

  // For a program that no launcher has started, and that loads us itself. Its session follows the
  // windows of a control folder, which need not exist yet. Call it before anything else.
  static void attach(const std::string& control_folder, const spool::Settings& settings);

  [[nodiscard]] const spool::Settings& settings() const { return settings_; }

  // False outside a window, where records are thrown away.
  [[nodiscard]] bool recording() const { return recording_.load(std::memory_order_relaxed); }

  // True once the last records are written. CUPTI may then be gone.
  [[nodiscard]] bool has_exited() const { return exited_; }

  // Calls `write` with the buffer, under the lock. Never call CUPTI from there: it calls back.
  template <typename Write>
  void record(Write&& write) {
    const std::scoped_lock lock(buffer_mutex_);
    write(buffer_);
  }

  void warn(const std::string& id, const std::string& text);
  void lose(const std::string& id, std::uint64_t count, const std::string& text);
  void note_failure(const std::exception& error) noexcept;

  // For GPU work that is not recorded. If that is because the last records are written, as for an
  // exit handler that runs after ours, the profile says so.
  void note_unrecorded_work() noexcept;

  // Has the launcher decode that GPU's samples, from the next write on.
  void note_use_of(const std::string& gpu_uuid);

  // Asks the launcher to open or to close a window, and waits for that, but not for ever.
  void ask_for_window(bool open);

  // `collector` fetches records held elsewhere. If recording has started, it is told so at once.
  using Collector = void (*)(Session&, Moment);
  void collect_with(Collector collector);

  // For a collector. Empty if it cannot be read.
  [[nodiscard]] std::string read_file(const char* path);

  // Writes the last records, as at the process's exit.
  void finish();

  // Runs `work` while no collector does.
  template <typename Work>
  void between_writes(Work&& work) {
    const std::scoped_lock lock(write_mutex_);
    work();
  }

 private:
  explicit Session(const std::string& folder);

  static void finish_at_exit();
  void finish_on_writer_thread();
  void tick();
  [[nodiscard]] std::string wanted_folder();
  void start_recording(const std::string& folder);
  void start_collector();
  void write_out(Moment moment);
  void mark_used_gpus();
  bool write_buffer();

  std::string given_folder_;
  FileThread& files_ = *new FileThread;  // used under the write lock
  spool::Settings settings_;
  std::int64_t rank_;  // read once: the program may change its environment while our thread runs
  std::mutex buffer_mutex_;
  spool::Buffer buffer_;
  std::set<std::string> used_gpus_;  // under the same lock
  std::atomic<bool> recording_ = false;
  std::atomic<bool> exit_wanted_ = false;
  std::atomic<bool> exited_ = false;
  std::atomic<bool> late_work_noted_ = false;

  std::mutex write_mutex_;  // taken before the buffer's; guards what follows
  std::string folder_;      // where records go; empty outside a window
  std::optional<spool::File> file_;
  std::size_t marked_gpus_ = 0;  // in that folder
  Collector collector_ = nullptr;
};

// The clock of CUPTI's timestamps.
std::int64_t now_ns();
std::uint32_t this_thread_id();

// Runs `work` with the session, if there is one. A failure is counted, and the program never sees
// it.
template <typename Work>
void shielded(Work&& work) noexcept {
  const int program_errno = errno;
  if (Session* session = Session::current()) {
    try {
      work(*session);
    } catch (const std::exception& error) {
      session->note_failure(error);
    }
  }
  errno = program_errno;
}

}  // namespace memroof::guest
