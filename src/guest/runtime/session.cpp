#include "guest/runtime/session.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

#include "guest/runtime/per_process.hpp"
#include "spool/command_line.hpp"
#include "spool/folder.hpp"
#include "spool/marks.hpp"
#include "spool/rank.hpp"

namespace memroof::guest {
namespace {

// What a crash or _exit can lose, beside the records that CUPTI still holds.
constexpr std::chrono::milliseconds write_period(100);

struct ProcessState {
  std::once_flag made;
  std::atomic<Session*> session = nullptr;
};

// Read as we are loaded, since the program may clear its environment later.
const std::string* launchers_folder = [] {
  const char* folder = std::getenv(spool::folder_variable);
  return folder != nullptr ? new (std::nothrow) std::string(folder) : nullptr;
}();

const spool::Settings* attached_settings = nullptr;

std::vector<std::string> own_command_line() {
  std::vector<std::string> words;
  std::ifstream file("/proc/self/cmdline");
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

// The time tells apart two programs of one pid, as after an exec.
std::string own_spool_path(const std::string& folder) {
  return folder + "/process-" + std::to_string(now_ns()) + "-" + std::to_string(getpid()) +
         spool::extension;
}

std::string open_window_folder(const std::string& control_folder) {
  const int file = open((control_folder + "/" + spool::window_file).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const bool launcher_died = flock(file, LOCK_SH | LOCK_NB) == 0;
  std::array<char, PATH_MAX> path{};
  const ssize_t size = launcher_died ? 0 : read(file, path.data(), path.size());
  close(file);
  return {path.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

}  // namespace

Session* Session::current() noexcept {
  auto& state = per_process<ProcessState>();
  std::call_once(state.made, [&state] {
    // The folder is gone if this process has outlived the recording.
    if (launchers_folder == nullptr) return;
    if (attached_settings == nullptr && access(launchers_folder->c_str(), F_OK) != 0) return;
    try {
      state.session = new Session(*launchers_folder);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nowhere to tell
    }
  });
  return state.session;
}

void Session::attach(const std::string& control_folder, const spool::Settings& settings) {
  if (launchers_folder != nullptr) return;
  auto* all = new spool::Settings(settings);
  all->insert({{spool::setting::windowed, "yes"}, {spool::setting::mode, "trace"}});
  attached_settings = all;
  launchers_folder = new std::string(control_folder);
}

Session::Session(const std::string& folder)
    : given_folder_(folder), rank_(spool::own_rank().value_or(-1)) {
  files_.run([&] {
    settings_ = attached_settings != nullptr ? *attached_settings
                                             : spool::read_settings(folder + "/" + spool::run_file);
  });
  start_recording(wanted_folder());
  start_thread("memroof", [] {
    for (;;) {
      std::this_thread::sleep_for(write_period);
      shielded([](Session& session) { session.tick(); });
    }
  });
  std::atexit(finish_at_exit);
}

void Session::warn(const std::string& id, const std::string& text) {
  record([&](spool::Buffer& buffer) { buffer.add(spool::Note{}, spool::texts({id, text})); });
}

void Session::lose(const std::string& id, std::uint64_t count, const std::string& text) {
  if (count == 0) return;
  record([&](spool::Buffer& buffer) { buffer.add(spool::Loss{count}, spool::texts({id, text})); });
}

void Session::note_failure(const std::exception& error) noexcept {
  try {
    lose("tracer-failed"_id, 1, std::string("The tracer failed: ") + error.what() + ".");
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): no memory is left to say so
  }
}

void Session::note_unrecorded_work() noexcept {
  if (!exited_ || late_work_noted_.exchange(true)) return;
  shielded([this](Session&) {
    const std::scoped_lock lock(write_mutex_);
    warn("work-after-exit"_id,
         "GPU work was issued while a process was exiting, as from a destructor, and is missing.");
    record([](spool::Buffer& buffer) { buffer.add(spool::End{}); });
    write_buffer();
  });
}

void Session::note_use_of(const std::string& gpu_uuid) {
  record([&](spool::Buffer&) { used_gpus_.insert(gpu_uuid); });
}

void Session::mark_used_gpus() {
  std::set<std::string> gpus;
  record([&](spool::Buffer&) {
    if (used_gpus_.size() > marked_gpus_) gpus = used_gpus_;
  });
  if (gpus.empty()) return;
  marked_gpus_ = gpus.size();
  files_.run([&] {
    for (const auto& uuid : gpus) spool::set_mark(spool::use_mark(folder_, uuid));
  });
}

void Session::ask_for_window(bool open) {
  // The launcher may still be writing the last window's profile, or be dead.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(open ? 30 : 5);
  {
    const std::scoped_lock lock(write_mutex_);
    files_.run([&] { spool::set_mark(spool::window_mark(given_folder_), open); });
  }
  while (recording() != open && !exited_ && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(write_period / 10);
  }
}

void Session::collect_with(Collector collector) {
  const std::scoped_lock lock(write_mutex_);
  collector_ = collector;
  if (file_ && !exited_) start_collector();
}

std::string Session::read_file(const char* path) {
  std::ostringstream text;
  files_.run([&] { text << std::ifstream(path).rdbuf(); });
  return text.str();
}

void Session::start_collector() {
  if (collector_ == nullptr) return;
  record([](spool::Buffer& buffer) { buffer.add(spool::Tracing{}); });
  write_buffer();
  collector_(*this, Moment::start);
  // Exit handlers run last first, so this one comes before the collector's own clean-up.
  std::atexit(finish_at_exit);
}

void Session::finish_at_exit() {
  auto& state = per_process<ProcessState>();
  if (state.session == nullptr) return;
  if (may_be_in_signal_handler()) {
    state.session.load()->finish_on_writer_thread();
    state.session = nullptr;  // so that later exit handlers meet none of our locks
  } else {
    shielded([](Session& session) { session.finish(); });
  }
}

void Session::finish() {
  const std::scoped_lock lock(write_mutex_);
  if (!exited_) write_out(Moment::exit);
  exited_ = true;
}

// Many programs call exit from a signal handler. The code that was interrupted may hold a lock of
// ours, the driver's or malloc's, so this thread takes none, and does not wait for ever.
void Session::finish_on_writer_thread() {
  constexpr int patience_steps = 200;
  exit_wanted_ = true;
  for (int step = 0; step < patience_steps && !exited_; ++step) {
    std::this_thread::sleep_for(write_period / 10);
  }
}

void Session::tick() {
  if (exit_wanted_) finish();
  const std::scoped_lock lock(write_mutex_);
  if (exited_) return;
  const std::string wanted = wanted_folder();
  write_out(wanted == folder_ ? Moment::periodic : Moment::window_closed);
  if (wanted != folder_) start_recording(wanted);
}

std::string Session::wanted_folder() {
  std::string folder = given_folder_;
  if (settings_.contains(spool::setting::windowed)) {
    files_.run([&] { folder = open_window_folder(given_folder_); });
  }
  return folder;
}

void Session::start_recording(const std::string& folder) {
  folder_ = folder;
  marked_gpus_ = 0;
  if (folder.empty()) return;
  std::string command;
  files_.run([&] {
    file_.emplace(own_spool_path(folder));
    command = spool::command_to_record(own_command_line(),
                                       settings_.contains(spool::setting::keep_arguments));
  });
  utsname system{};
  uname(&system);
  record([&](spool::Buffer& buffer) {
    buffer = {};  // each file numbers its own names
    buffer.add(spool::Process{getpid()}, command);
    buffer.add(spool::Placement{rank_}, system.nodename);
  });
  write_buffer();
  start_collector();
  recording_ = true;
}

void Session::write_out(Moment moment) {
  const bool last = moment != Moment::periodic;
  if (last) recording_ = false;
  if (file_ && collector_ != nullptr) collector_(*this, moment);
  if (file_) mark_used_gpus();
  if (last) record([](spool::Buffer& buffer) { buffer.add(spool::End{}); });
  const bool written = write_buffer();
  if (moment == Moment::window_closed) file_.reset();
  // On a full disk, or in a daemon whose recording is over, tracing would only cost time.
  if (!written && !last) write_out(Moment::window_closed);
}

bool Session::write_buffer() {
  std::string bytes;
  record([&](spool::Buffer& buffer) { bytes = buffer.take(); });
  bool written = true;
  if (file_ && !bytes.empty()) files_.run([&] { written = file_->append(bytes); });
  return written;
}

std::int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

// glibc has a function for this only from 2.30.
std::uint32_t this_thread_id() { return static_cast<std::uint32_t>(syscall(SYS_gettid)); }

}  // namespace memroof::guest
