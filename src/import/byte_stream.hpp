#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <streambuf>
#include <vector>

#include "support/error.hpp"
#include "support/messages.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's own name

namespace memroof::import {

inline constexpr std::uintmax_t largest_input_bytes = std::uintmax_t{256} << 30;

// Throws UserError if a file of this size is past that limit.
void check_input_size(const std::filesystem::path& path, std::uintmax_t bytes);

// A compressed stream ends early. All that it held has been read.
class CutOff : public support::UserError {
 public:
  using UserError::UserError;
};

// A file's bytes, unpacked from gzip or zstd and turned from UTF-16 into UTF-8, with progress shown
// on a long read. It also serves as the buffer of a std::istream. A stream that is damaged, cut off
// or past the limits throws UserError.
class ByteStream : public std::streambuf {
 public:
  explicit ByteStream(std::filesystem::path path);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream() override;

  // Returns how many bytes were read, which is 0 only at the end.
  std::size_t read(std::span<char> into);
  [[nodiscard]] bool compressed() const;
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::uintmax_t bytes_read() const { return bytes_read_; }

 protected:
  int_type underflow() override;

 private:
  class Decoder;

  std::size_t read_stored(std::span<char> into);
  std::size_t read_decoded(std::span<char> into);

  std::filesystem::path path_;
  gzFile_s* file_ = nullptr;
  std::unique_ptr<Decoder> decoder_;  // for what zlib leaves as it is
  std::uintmax_t stored_bytes_ = 0;
  std::uintmax_t bytes_read_ = 0;
  support::Progress progress_;
  std::vector<char> stream_buffer_;
};

}  // namespace memroof::import
