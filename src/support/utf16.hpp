#pragma once

#include <iconv.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace memroof::support {

inline bool has_utf16_mark(std::string_view head) {
  return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff");
}

// For text that begins with that byte-order mark, as PowerShell saves it.
class Utf16Decoder {
 public:
  explicit Utf16Decoder(std::filesystem::path file);
  Utf16Decoder(const Utf16Decoder&) = delete;
  Utf16Decoder& operator=(const Utf16Decoder&) = delete;
  ~Utf16Decoder();

  // Gives UTF-8, and leaves in `bytes` only the start of a character. Throws UserError.
  std::string decode(std::string& bytes);

 private:
  std::filesystem::path file_;
  iconv_t converter_;
};

}  // namespace memroof::support
