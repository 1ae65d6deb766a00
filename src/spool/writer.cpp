#include "spool/writer.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "spool/framing.hpp"
#include "vocabulary/diagnostic.hpp"

namespace memroof::spool {
namespace {

// Returns how many bytes were written. If not all were, errno says why.
std::size_t write_all(int descriptor, std::string_view bytes) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t written = write(descriptor, bytes.data() + done, bytes.size() - done);
    if (written < 0 && errno != EINTR) break;
    if (written > 0) done += static_cast<std::size_t>(written);
  }
  return done;
}

std::string last_records(const std::string& cause) {
  Buffer buffer;
  buffer.add(Note{}, texts({"recording-stopped"_id,
                            "Recording stopped early (" + cause +
                                "), so later work is missing. Choose another place with -o."}));
  buffer.add(End{});
  return buffer.take();
}

// The size of the whole records that lie within the first `room` bytes.
std::size_t whole_bytes(std::string_view records, std::size_t room) {
  std::size_t size = 0;
  for (Frame frame{}; size + sizeof frame <= std::min(room, records.size());) {
    std::memcpy(&frame, &records[size], sizeof frame);
    const std::size_t next = size + sizeof frame + (frame.size_and_type >> 8);
    if (next > room) break;
    size = next;
  }
  return size;
}

// There is no more room, so the note takes the place of the last records that did fit.
void end_after_short_write(int descriptor, std::size_t start, std::string_view records,
                           std::size_t written) {
  const std::string last = last_records(std::generic_category().message(errno));
  if (written < last.size()) return;
  const std::size_t kept = start + whole_bytes(records, written - last.size());
  if (pwrite(descriptor, last.data(), last.size(), static_cast<off_t>(kept)) < 0) return;
  [[maybe_unused]] const int ignored =
      ftruncate(descriptor, static_cast<off_t>(kept + last.size()));
}

}  // namespace

std::string texts(const std::vector<std::string>& parts) {
  std::string tail;
  for (const auto& part : parts) tail.append(part).push_back('\0');
  return tail;
}

std::string_view numbers(std::span<const double> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::uint32_t Buffer::name(std::string_view text) {
  if (const auto known = names_.find(text); known != names_.end()) return known->second;
  const auto id = static_cast<std::uint32_t>(names_.size());
  add(Name{}, text);
  names_.emplace(text, id);
  return id;
}

std::string Buffer::take() { return std::exchange(bytes_, {}); }

void Buffer::add_framed(Type type, std::string_view head, std::string_view tail) {
  tail = tail.substr(0, max_record_bytes - head.size());
  const std::size_t frame_at = bytes_.size();
  bytes_.append(sizeof(Frame), '\0').append(head).append(tail);

  const auto record = std::string_view(bytes_).substr(frame_at + sizeof(Frame));
  Frame frame{static_cast<std::uint32_t>(record.size() << 8 | static_cast<std::uint8_t>(type))};
  frame.checksum = checksum(frame.size_and_type, record);
  std::memcpy(&bytes_[frame_at], &frame, sizeof frame);
}

File::File(std::string path) : path_(std::move(path)) {
  const int descriptor = open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
  if (descriptor >= 0) size_bytes_ = write_all(descriptor, signature);
  if (descriptor < 0 || close(descriptor) != 0 || size_bytes_ < signature.size()) {
    throw std::system_error(errno, std::generic_category(), path_);
  }
}

bool File::append(std::string_view records) {
  if (failed_ || records.empty()) return !failed_;
  failed_ = true;
  const int descriptor = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  lseek(descriptor, 0, SEEK_END);  // under O_APPEND, pwrite could not go back
  std::size_t written = 0;
  if (would_crowd_disk(descriptor, records.size())) {
    write_all(descriptor, last_records("it had taken half of the disk's free space"));
  } else {
    written = write_all(descriptor, records);
    if (written < records.size()) end_after_short_write(descriptor, size_bytes_, records, written);
  }
  size_bytes_ += written;
  failed_ = close(descriptor) != 0 || written < records.size();
  return !failed_;
}

// On a cluster's file system the question goes to servers, so it is asked ever more rarely.
bool File::would_crowd_disk(int descriptor, std::size_t more_bytes) {
  const std::size_t size = size_bytes_ + more_bytes;
  if (size < next_check_bytes_) return false;
  next_check_bytes_ = size + size / 16;
  struct statvfs disk{};
  if (fstatvfs(descriptor, &disk) != 0 || disk.f_blocks == 0) return false;
  return disk.f_bavail * disk.f_frsize < size + more_bytes;
}

}  // namespace memroof::spool
