#include "import/byte_stream.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>

#include "support/error.hpp"

namespace memroof::import {
namespace {

constexpr std::size_t stream_buffer_bytes = std::size_t{64} * 1024;
constexpr std::size_t largest_read_bytes = std::size_t{1} << 30;  // gzread counts in an int

[[noreturn]] void fail_to_read(const std::filesystem::path& path, int error_number) {
  throw support::UserError(path,
                           fmt::format("cannot be read: {}.", support::error_text(error_number)));
}

// Traces shrink by 10 to 50 times, rows that differ only in a number by up to 300, and one byte
// repeated by 1,030.
void check_expansion(const std::filesystem::path& path, std::uintmax_t stored_bytes,
                     std::uintmax_t bytes) {
  constexpr std::uintmax_t largest_ratio = 500;
  constexpr std::uintmax_t unchecked_bytes = std::uintmax_t{64} << 20;
  if (bytes <= unchecked_bytes || bytes <= largest_ratio * stored_bytes) return;
  throw support::UserError(
      path, fmt::format("the gzipped file expands by more than the limit of {} times. If it is a "
                        "real recording, unpack it first.",
                        largest_ratio));
}

}  // namespace

void check_input_size(const std::filesystem::path& path, std::uintmax_t bytes) {
  if (bytes <= largest_input_bytes) return;
  throw support::UserError(
      path, fmt::format("the file is larger than the limit of {} GiB. Record a shorter stretch.",
                        largest_input_bytes >> 30));
}

ByteStream::ByteStream(std::filesystem::path path)
    : path_(std::move(path)), progress_("reading " + path_.filename().string()) {
  file_ = gzopen(path_.c_str(), "rbe");
  if (file_ == nullptr) fail_to_read(path_, errno);
  gzbuffer(file_, stream_buffer_bytes);
  std::error_code ignored;
  stored_bytes_ = std::filesystem::file_size(path_, ignored);
}

ByteStream::~ByteStream() { gzclose(file_); }

std::size_t ByteStream::read(std::span<char> into) {
  const auto wanted = static_cast<unsigned>(std::min(into.size(), largest_read_bytes));
  const int count = gzread(file_, into.data(), wanted);
  if (count > 0) {
    const auto offset = static_cast<std::uintmax_t>(gzoffset(file_));
    bytes_read_ += static_cast<std::uintmax_t>(count);
    check_input_size(path_, bytes_read_);
    check_expansion(path_, offset, bytes_read_);
    progress_.update(static_cast<double>(offset) / static_cast<double>(stored_bytes_));
    return static_cast<std::size_t>(count);
  }
  int status = Z_OK;
  gzerror(file_, &status);
  if (status == Z_OK) return 0;
  if (status == Z_ERRNO) fail_to_read(path_, errno);
  throw support::UserError(path_, fmt::format("the gzipped file is {}. Copy or write it again.",
                                              status == Z_BUF_ERROR ? "cut off" : "damaged"));
}

bool ByteStream::gzipped() const { return gzdirect(file_) == 0; }

ByteStream::int_type ByteStream::underflow() {
  stream_buffer_.resize(stream_buffer_bytes);
  char* begin = stream_buffer_.data();
  const std::size_t count = read(stream_buffer_);
  setg(begin, begin, begin + count);
  return count == 0 ? traits_type::eof() : traits_type::to_int_type(*begin);
}

}  // namespace memroof::import
