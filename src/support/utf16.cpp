#include "support/utf16.hpp"

#include <cerrno>
#include <cstdint>

#include "support/error.hpp"

namespace memroof::support {

Utf16Decoder::Utf16Decoder(std::filesystem::path file)
    : file_(std::move(file)), converter_(iconv_open("UTF-8", "UTF-16")) {
  if (reinterpret_cast<std::intptr_t>(converter_) == -1)
    throw UserError(file_,
                    "the text is UTF-16, which this system cannot decode. Save it as UTF-8.");
}

Utf16Decoder::~Utf16Decoder() { iconv_close(converter_); }

std::string Utf16Decoder::decode(std::string& bytes) {
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  if (iconv(converter_, &in, &in_left, &out, &out_left) == SIZE_MAX && errno == EILSEQ)
    throw UserError(file_, "its UTF-16 text is damaged. Copy it again, or save it as UTF-8.");
  bytes.erase(0, bytes.size() - in_left);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace memroof::support
