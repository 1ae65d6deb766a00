#include "support/pending_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <random>

#include "support/error.hpp"

namespace memroof::support {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& file, int error_number) {
  if (error_number == EEXIST) {
    throw UserError(file, "already exists. Choose another name, or pass --force to replace it.");
  }
  throw UserError(
      file, fmt::format("cannot be written: {}. Choose another place.", error_text(error_number)));
}

bool name_is_taken(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
}

// Returns an errno value, or 0.
int rename_unless_taken(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
  if (errno != EINVAL && errno != ENOSYS) return errno;
  // NFS and Lustre, where clusters keep results, lack that flag.
  if (name_is_taken(to)) return EEXIST;
  return std::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

// The paths of the drafts, where a signal handler can read them. An export has a draft for each
// GPU.
std::array<std::atomic<const char*>, 4096> drafts;

void exchange_draft(const char* from, const char* to) {
  for (auto& draft : drafts) {
    const char* expected = from;
    if (draft.compare_exchange_strong(expected, to)) return;
  }
}

void remove_drafts_and_die(int signal) {
  remove_drafts();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// Returns an errno value, or 0. Where the group cannot be kept, it loses its access.
int take_permissions(int file, const std::filesystem::path& from) {
  struct stat earlier{};
  if (stat(from.c_str(), &earlier) != 0) return 0;
  const bool same_group = fchown(file, static_cast<uid_t>(-1), earlier.st_gid) == 0;
  const bool done = fchmod(file, earlier.st_mode & (same_group ? 0777 : 0707)) == 0;
  return done || errno == EPERM || errno == ENOTSUP ? 0 : errno;  // some file systems have no modes
}

}  // namespace

void remove_drafts() {
  for (const auto& draft : drafts) {
    if (const char* path = draft.load()) unlink(path);
  }
}

void remove_drafts_on_signal() {
  for (const int signal :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ}) {
    if (std::signal(signal, remove_drafts_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

PendingFile::PendingFile(std::filesystem::path destination, Overwrite overwrite)
    : destination_(std::move(destination)), overwrite_(overwrite) {
  std::error_code error;
  const auto status = std::filesystem::status(destination_, error);
  if (error && error != std::errc::no_such_file_or_directory) {
    fail_to_write(destination_, error.value());
  }
  if (!destination_.has_filename() ||
      (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status))) {
    throw UserError(destination_, "is not a plain file. Give the name of a file to write.");
  }
  if (overwrite == Overwrite::refuse && name_is_taken(destination_)) {
    fail_to_write(destination_, EEXIST);
  }
  std::random_device random;
  temporary_ =
      destination_.parent_path() / fmt::format(".memroof-{:08x}{:08x}.tmp", random(), random());
  exchange_draft(nullptr, temporary_.c_str());
  // The draft of a private file is private too.
  const mode_t mode = std::filesystem::exists(status) ? 0600 : 0666;
  const int file = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file < 0) {
    exchange_draft(temporary_.c_str(), nullptr);
    fail_to_write(destination_, errno);
  }
  close(file);
}

PendingFile::~PendingFile() {
  if (!committed_) unlink(temporary_.c_str());
  exchange_draft(temporary_.c_str(), nullptr);
}

void PendingFile::commit() {
  const int file = open(temporary_.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) fail_to_write(destination_, errno);
  int error_number = fsync(file) == 0 || errno == EINVAL ? 0 : errno;
  if (error_number == 0) error_number = take_permissions(file, destination_);
  close(file);
  if (error_number == 0 && overwrite_ == Overwrite::refuse) {
    error_number = rename_unless_taken(temporary_, destination_);
  } else if (error_number == 0 && std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
    error_number = errno;
  }
  if (error_number != 0) fail_to_write(destination_, error_number);
  committed_ = true;
}

}  // namespace memroof::support
