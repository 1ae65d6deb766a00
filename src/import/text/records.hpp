#pragma once

// Cuts a file into lines and fields. Importers use it through Table.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/byte_stream.hpp"

struct csv_parser;  // NOLINT(readability-identifier-naming): libcsv's own name

namespace memroof::import::text {

inline constexpr std::size_t longest_row_bytes = std::size_t{16} << 20;

// The fields of one row, with plain spaces (see spaces.hpp). Valid while its last line is.
class Fields {
 public:
  Fields();
  Fields(const Fields&) = delete;
  Fields& operator=(const Fields&) = delete;
  ~Fields();

  // Fields that are parted already.
  void assign(std::span<const std::string_view> cells);
  // A space as the separator stands for two or more.
  // Each returns false if the line ends inside quotes, so that the row goes on in the next.
  bool split(std::string_view line, char separator);
  bool continue_with(std::string_view line);

  [[nodiscard]] std::size_t size() const { return parsed_ends_.size() + plain_count_; }
  [[nodiscard]] std::string_view operator[](std::size_t field) const;  // trimmed
  // Whether every field from this one on is empty.
  [[nodiscard]] bool empty_from(std::size_t field) const;

 private:
  void parse(std::string_view text);
  void split_plain(std::string_view text, char separator);

  std::unique_ptr<csv_parser> parser_;
  bool row_ended_ = false;
  std::string respaced_line_;
  std::string parsed_;  // the leading fields, which libcsv has unquoted
  std::vector<std::uint32_t> parsed_ends_;
  std::string_view plain_;  // the rest of the line, which has no quotes
  std::vector<std::uint32_t> plain_ends_;
  std::size_t plain_count_ = 0;
};

class Records {
 public:
  explicit Records(const std::filesystem::path& path);

  bool next_line();
  [[nodiscard]] std::string_view line() const { return line_; }
  void drop_label(std::string_view rest_of_line) { line_ = rest_of_line; }
  [[nodiscard]] bool line_is_unterminated() const { return unterminated_; }
  [[nodiscard]] std::size_t row_line_number() const { return row_line_number_; }

  // Splits the current line into `fields`, reading on if a quoted field spans lines.
  void split_row();

  char separator = ',';
  Fields fields;

 private:
  bool read_line();
  bool refill();

  std::filesystem::path path_;
  ByteStream stream_;
  std::vector<char> buffer_;
  std::string_view unread_;
  char line_ending_ = '\n';
  std::string_view line_;
  bool unterminated_ = false;
  std::size_t line_number_ = 0;
  std::size_t row_line_number_ = 0;
};

// What a text's lines end with: '\n', or '\r' if it has only those.
char line_ending_of(std::string_view head);
std::string_view without_byte_order_mark(std::string_view head);

}  // namespace memroof::import::text
