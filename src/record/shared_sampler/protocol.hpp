#pragma once

// A GPU gives its counters to one sampler at a time, so ranks that share it share a sampler. That
// is a process of its own: no rank has to outlive, or wait for, the others. It writes the samples
// into each rank's spool folder, and ends when the last rank has left.
//
// Over a Unix socket, a rank sends a Request and gets `accepted`, or the reason why not. To leave,
// it shuts its end down; the sampler closes the other once the rank's samples are on disk.

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <vector>

namespace memroof::record::shared_sampler {

inline constexpr const char* subcommand = "shared-sampler";
inline constexpr const char* accepted = "ok";

// What is sampled, on which all ranks must agree.
struct Setup {
  std::string gpu_uuid;
  std::int64_t interval_ns = 0;  // 0 for the usual one
  std::vector<std::string> counters;

  bool operator==(const Setup&) const = default;
};

struct Request {
  std::string folder;
  std::uint32_t ordinal = 0;  // the rank's own number for the GPU
  std::string cupti;
  Setup setup;
};

inline bool send_message(int socket, const std::string& message) {
  return send(socket, message.data(), message.size(), MSG_NOSIGNAL) > 0;
}

// Empty once the other side has left.
inline std::string receive_message(int socket) {
  std::string message(std::size_t{64} << 10, '\0');
  const ssize_t size = recv(socket, message.data(), message.size(), 0);
  message.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
  return message;
}

}  // namespace memroof::record::shared_sampler
