#include "record/launcher/open_window.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>

#include "spool/folder.hpp"
#include "spool/writer.hpp"
#include "support/error.hpp"

namespace memroof::record {
namespace {

bool is_unfinished_trace(const std::filesystem::directory_entry& entry) {
  if (!entry.path().filename().string().starts_with("process-")) return false;
  spool::Buffer buffer;
  buffer.add(spool::End{});
  const std::string end_record = buffer.take();
  std::string last(end_record.size(), '\0');
  std::ifstream file(entry.path(), std::ios::binary);
  file.seekg(-std::ssize(last), std::ios::end).read(last.data(), std::ssize(last));
  return last != end_record;
}

}  // namespace

OpenWindow::OpenWindow(const std::filesystem::path& control_folder,
                       const std::filesystem::path& folder)
    : file_(control_folder / spool::window_file) {
  const std::string draft = file_.string() + ".new";
  const std::string path = std::filesystem::absolute(folder);
  lock_ = Descriptor(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  flock(lock_.get(), LOCK_EX);
  if (write(lock_.get(), path.data(), path.size()) != std::ssize(path) || fsync(lock_.get()) != 0 ||
      rename(draft.c_str(), file_.c_str()) != 0) {
    throw support::UserError(file_, "cannot be written: " + support::error_text(errno) + ".");
  }
}

OpenWindow::~OpenWindow() { unlink(file_.c_str()); }

void await_last_records(const std::filesystem::path& folder) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::seconds(5);
  std::error_code removed;
  do {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  } while (std::ranges::any_of(std::filesystem::directory_iterator(folder, removed),
                               is_unfinished_trace) &&
           Clock::now() < deadline);
}

std::uintmax_t spooled_bytes(const std::filesystem::path& folder) {
  std::uintmax_t bytes = 0;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const auto size = entry.file_size(error);
    if (!error) bytes += size;
  }
  return bytes;
}

}  // namespace memroof::record
