#include "record/shared_sampler/subscription.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/utsname.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "record/launcher/child.hpp"
#include "record/nvidia/counters.hpp"
#include "spool/writer.hpp"
#include "support/error.hpp"
#include "support/install_paths.hpp"

namespace memroof::record::shared_sampler {
namespace {

[[noreturn]] void refuse_sharing(std::string_view what, int error_number) {
  throw nvidia::CountersRefused(
      fmt::format("the ranks cannot {} ({}). Set XDG_RUNTIME_DIR to a folder of your own.", what,
                  support::error_text(error_number)));
}

// Containers often point these variables at /tmp, where anyone could take our name first.
bool may_hold_private_folder(const char* base) {
  struct stat facts{};
  return base != nullptr && *base == '/' && access(base, W_OK) == 0 && stat(base, &facts) == 0 &&
         (facts.st_mode & S_IWOTH) == 0;
}

// Home folders are often shared between hosts, so each host has a folder of its own.
Descriptor open_private_folder() {
  utsname system{};
  uname(&system);
  for (const auto& [variable, below] :
       {std::pair{"XDG_RUNTIME_DIR", ""}, {"XDG_CACHE_HOME", ""}, {"HOME", ".cache"}}) {
    const char* base = std::getenv(variable);
    if (!may_hold_private_folder(base)) continue;
    const auto parent = std::filesystem::path(base) / below / "memroof";
    const auto path = parent / fmt::format("samplers-{}", system.nodename);
    std::error_code ignored;
    std::filesystem::create_directories(parent, ignored);
    mkdir(path.c_str(), S_IRWXU);
    Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat facts{};
    const bool is_private = fstat(folder.get(), &facts) == 0 && facts.st_uid == geteuid() &&
                            (facts.st_mode & (S_IRWXG | S_IRWXO)) == 0;
    if (is_private) return folder;
  }
  refuse_sharing("find a private folder in which to share a sampler", EACCES);
}

// It keeps none of the job's pipes, for whose end mpirun waits, and is in no rank's process group.
void start_sampler_process(const Descriptor& listener) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, listener.get(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  close_descriptors_from(actions, STDERR_FILENO + 1);
  std::string program = support::own_executable();
  std::string word = subcommand;
  const std::array<char*, 3> arguments{program.data(), word.data(), nullptr};
  pid_t sampler = 0;
  const int error_number =
      posix_spawn(&sampler, program.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error_number != 0) refuse_sharing("start their sampler", error_number);
}

Descriptor new_socket() { return Descriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)); }

Descriptor connect_to_sampler(const std::string& gpu_uuid) {
  const Descriptor folder = open_private_folder();
  const Descriptor lock(openat(folder.get(), "lock", O_RDWR | O_CREAT | O_CLOEXEC, S_IRWXU));
  flock(lock.get(), LOCK_EX);
  // By way of the descriptor, because a socket's path has room for only 107 bytes.
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", folder.get(), gpu_uuid)
      .copy(address.sun_path, sizeof address.sun_path - 1);
  const auto* name = reinterpret_cast<const sockaddr*>(&address);

  Descriptor connection = new_socket();
  if (connect(connection.get(), name, sizeof address) == 0) return connection;
  unlink(address.sun_path);
  const Descriptor listener = new_socket();
  if (bind(listener.get(), name, sizeof address) != 0 || listen(listener.get(), SOMAXCONN) != 0 ||
      connect(connection.get(), name, sizeof address) != 0) {
    refuse_sharing("make their sampler's socket", errno);
  }
  start_sampler_process(listener);
  return connection;
}

}  // namespace

Subscription::Subscription(const Request& request) {
  const std::string message =
      spool::texts({request.folder, std::to_string(request.ordinal), request.cupti,
                    request.setup.gpu_uuid, std::to_string(request.setup.interval_ns)}) +
      spool::texts(request.setup.counters);
  // No answer comes from a sampler that was just ending.
  constexpr int attempts = 4;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    socket_ = connect_to_sampler(request.setup.gpu_uuid);
    const timeval patience{.tv_sec = 60};
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    send_message(socket_.get(), message);
    const std::string answer = receive_message(socket_.get());
    if (answer == accepted) return;
    if (!answer.empty()) throw nvidia::CountersRefused(answer);
  }
  throw nvidia::CountersRefused("the ranks' sampler gave no answer. See 'memroof doctor'.");
}

Subscription::~Subscription() {
  shutdown(socket_.get(), SHUT_WR);
  char nothing = 0;
  recv(socket_.get(), &nothing, 1, 0);
}

}  // namespace memroof::record::shared_sampler
