#include "import/byte_stream.hpp"

#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>

#include "support/error.hpp"
#include "support/utf16.hpp"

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
      path,
      fmt::format("the compressed file expands by more than the limit of {} times. If it is a "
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

class ByteStream::Decoder {
 public:
  std::string stored;  // not yet decoded
  std::string decoded;
  std::size_t given = 0;  // of those

  Decoder(const std::filesystem::path& path, bool is_utf16) : path_(path) {
    if (is_utf16) utf16_.emplace(path);
  }

  [[nodiscard]] bool ends_early() const { return within_frame_ || !stored.empty(); }

  // Returns false if it needs more of the stored bytes.
  bool decode() {
    given = 0;
    decoded = utf16_ ? utf16_->decode(stored) : unpack();
    return !decoded.empty() || (!utf16_ && !stored.empty());
  }

 private:
  std::string unpack() {
    if (!zstd_) zstd_.reset(ZSTD_createDCtx());
    std::string bytes(ZSTD_DStreamOutSize(), '\0');
    ZSTD_inBuffer in{stored.data(), stored.size(), 0};
    ZSTD_outBuffer out{bytes.data(), bytes.size(), 0};
    const std::size_t result = ZSTD_decompressStream(zstd_.get(), &out, &in);
    if (ZSTD_isError(result) != 0)
      throw support::UserError(path_, "the compressed file is damaged. Copy or write it again.");
    if (in.pos > 0 || out.pos > 0) within_frame_ = result != 0;
    stored.erase(0, in.pos);
    bytes.resize(out.pos);
    return bytes;
  }

  std::filesystem::path path_;
  std::optional<support::Utf16Decoder> utf16_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{nullptr, ZSTD_freeDCtx};
  bool within_frame_ = false;
};

ByteStream::ByteStream(std::filesystem::path path)
    : path_(std::move(path)), progress_("reading " + path_.filename().string()) {
  file_ = gzopen(path_.c_str(), "rbe");
  if (file_ == nullptr) fail_to_read(path_, errno);
  gzbuffer(file_, stream_buffer_bytes);
  std::error_code ignored;
  stored_bytes_ = std::filesystem::file_size(path_, ignored);
  std::array<char, 4> bytes{};
  const std::string_view mark(bytes.data(), std::max(gzread(file_, bytes.data(), bytes.size()), 0));
  gzrewind(file_);
  if (support::has_utf16_mark(mark) || mark == "\x28\xb5\x2f\xfd")
    decoder_ = std::make_unique<Decoder>(path_, support::has_utf16_mark(mark));
}

ByteStream::~ByteStream() { gzclose(file_); }

std::size_t ByteStream::read(std::span<char> into) {
  const std::size_t count = decoder_ ? read_decoded(into) : read_stored(into);
  if (count == 0) return 0;
  const auto offset = static_cast<std::uintmax_t>(gzoffset(file_));
  bytes_read_ += count;
  check_input_size(path_, bytes_read_);
  check_expansion(path_, offset, bytes_read_);
  progress_.update(static_cast<double>(offset) / static_cast<double>(stored_bytes_));
  return count;
}

std::size_t ByteStream::read_decoded(std::span<char> into) {
  Decoder& decoder = *decoder_;
  std::size_t count = 0;
  while (count < into.size()) {
    const std::size_t more = decoder.decoded.copy(&into[count], into.size() - count, decoder.given);
    decoder.given += more;
    count += more;
    if (more > 0 || decoder.decode()) continue;
    const std::size_t kept = decoder.stored.size();
    decoder.stored.resize(kept + stream_buffer_bytes);
    decoder.stored.resize(kept + read_stored(std::span(decoder.stored).subspan(kept)));
    if (decoder.stored.size() == kept) break;
  }
  if (count == 0 && decoder.ends_early())
    throw CutOff(path_, "the file is cut off. Copy or write it again.");
  return count;
}

std::size_t ByteStream::read_stored(std::span<char> into) {
  const auto wanted = static_cast<unsigned>(std::min(into.size(), largest_read_bytes));
  if (const int count = gzread(file_, into.data(), wanted); count > 0)
    return static_cast<std::size_t>(count);
  int status = Z_OK;
  gzerror(file_, &status);
  if (status == Z_OK) return 0;
  if (status == Z_ERRNO) fail_to_read(path_, errno);
  if (status == Z_BUF_ERROR)
    throw CutOff(path_, "the gzipped file is cut off. Copy or write it again.");
  throw support::UserError(path_, "the gzipped file is damaged. Copy or write it again.");
}

bool ByteStream::compressed() const { return decoder_ || gzdirect(file_) == 0; }

ByteStream::int_type ByteStream::underflow() {
  stream_buffer_.resize(stream_buffer_bytes);
  char* begin = stream_buffer_.data();
  const std::size_t count = read(stream_buffer_);
  setg(begin, begin, begin + count);
  return count == 0 ? traits_type::eof() : traits_type::to_int_type(*begin);
}

}  // namespace memroof::import
