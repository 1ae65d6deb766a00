#include "import/text/records.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "support/error.hpp"
#include "support/spaces.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace memroof::import::text {

Fields::Fields() : parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), 0);
  csv_set_blk_size(parser_.get(), std::size_t{64} * 1024);
}

Fields::~Fields() { csv_free(parser_.get()); }

void Fields::parse(std::string_view text) {
  const auto on_field = [](void* field, std::size_t size, void* context) {
    auto& self = *static_cast<Fields*>(context);
    self.parsed_.append(static_cast<const char*>(field), size);
    self.parsed_ends_.push_back(static_cast<std::uint32_t>(self.parsed_.size()));
  };
  const auto on_row = [](int /*ending*/, void* context) {
    static_cast<Fields*>(context)->row_ended_ = true;
  };
  csv_parse(parser_.get(), text.data(), text.size(), on_field, on_row, this);
}

// A row of counters is a quoted name and then thousands of bare numbers. libcsv reads up to the
// last quote; the rest needs only its separators found, which is several times quicker.
bool Fields::split(std::string_view line, char separator) {
  csv_fini(parser_.get(), nullptr, nullptr, nullptr);
  csv_set_delim(parser_.get(), separator);
  parsed_.clear();
  parsed_ends_.clear();
  plain_count_ = 0;
  line = support::with_plain_spaces(line, respaced_line_);
  if (separator == ' ') {
    std::vector<std::string_view> cells;
    for (line = support::trimmed(line); !line.empty();
         line = support::trimmed(line.substr(cells.back().size())))
      cells.push_back(line.substr(0, line.find("  ")));
    assign(cells);
    return true;
  }

  const auto* quote = static_cast<const char*>(memrchr(line.data(), '"', line.size()));
  if (quote == nullptr) {
    split_plain(line, separator);
    return true;
  }
  const auto cut = line.find(separator, quote - line.data());
  if (cut == std::string_view::npos) return continue_with(line);
  parse(line.substr(0, cut));
  const std::size_t fields_before = parsed_ends_.size();
  parse(line.substr(cut, 1));
  const bool cut_is_quoted = parsed_ends_.size() == fields_before;
  if (cut_is_quoted) return continue_with(line.substr(cut + 1));
  split_plain(line.substr(cut + 1), separator);
  return true;
}

void Fields::assign(std::span<const std::string_view> cells) {
  parsed_.clear();
  parsed_ends_.clear();
  plain_count_ = 0;
  for (const std::string_view cell : cells) {
    parsed_ += cell;
    parsed_ends_.push_back(static_cast<std::uint32_t>(parsed_.size()));
  }
}

bool Fields::continue_with(std::string_view line) {
  parse(support::with_plain_spaces(line, respaced_line_));
  row_ended_ = false;
  parse("\n");
  return row_ended_;
}

void Fields::split_plain(std::string_view text, char separator) {
  plain_ = text;
  if (plain_ends_.size() <= text.size()) plain_ends_.resize(text.size() + 1);
  std::uint32_t* ends = plain_ends_.data();
  const auto size = static_cast<std::uint32_t>(text.size());
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < size; ++i) {  // without a branch, which would often mispredict
    ends[count] = i;
    count += static_cast<std::size_t>(text[i] == separator);
  }
  ends[count] = size;
  plain_count_ = count + 1;
}

std::string_view Fields::operator[](std::size_t field) const {
  std::string_view text;
  if (field < parsed_ends_.size()) {
    const std::size_t begin = field == 0 ? 0 : parsed_ends_[field - 1];
    text = std::string_view(parsed_).substr(begin, parsed_ends_[field] - begin);
  } else if (field < size()) {
    field -= parsed_ends_.size();
    const std::size_t begin = field == 0 ? 0 : plain_ends_[field - 1] + 1;
    text = plain_.substr(begin, plain_ends_[field] - begin);
  }
  const auto is_blank = [](unsigned char c) { return c <= ' '; };
  const bool padded = !text.empty() && (is_blank(text.front()) || is_blank(text.back()));
  return padded ? support::trimmed(text) : text;
}

bool Fields::empty_from(std::size_t field) const {
  for (; field < size(); ++field) {
    if (!(*this)[field].empty()) return false;
  }
  return true;
}

Records::Records(const std::filesystem::path& path)
    : path_(path), stream_(path), buffer_(std::size_t{256} * 1024) {
  refill();
  if (const auto why = support::why_not_plain_text(unread_); !why.empty()) {
    throw support::UserError(path_, why);
  }
  unread_ = without_byte_order_mark(unread_);
  line_ending_ = line_ending_of(unread_);
}

bool Records::refill() {
  const std::size_t kept = unread_.size();
  if (kept >= longest_row_bytes) {
    throw support::UserError(path_, line_number_ + 1,
                             fmt::format("the line is longer than the limit of {} MiB. Check that "
                                         "this is a text table.",
                                         longest_row_bytes >> 20));
  }
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  if (kept == buffer_.size()) buffer_.resize(2 * kept);
  const std::size_t count = stream_.read(std::span(buffer_).subspan(kept));
  unread_ = {buffer_.data(), kept + count};
  return count > 0;
}

bool Records::read_line() {
  auto end = unread_.find(line_ending_);
  while (end == std::string_view::npos && refill()) end = unread_.find(line_ending_);
  if (unread_.empty()) return false;
  unterminated_ = end == std::string_view::npos;
  line_ = unread_.substr(0, end);
  unread_.remove_prefix(line_.size() + (unterminated_ ? 0 : 1));
  for (; line_.ends_with('\r'); line_.remove_suffix(1)) unterminated_ = false;
  ++line_number_;
  return true;
}

bool Records::next_line() {
  if (!read_line()) return false;
  row_line_number_ = line_number_;
  return true;
}

void Records::split_row() {
  if (fields.split(line_, separator)) return;
  std::size_t row_bytes = line_.size();
  auto quotes = std::ranges::count(line_, '"');
  bool whole = false;
  while (!whole && row_bytes <= longest_row_bytes && read_line()) {
    row_bytes += line_.size() + 1;
    quotes += std::ranges::count(line_, '"');
    whole = fields.continue_with(line_);
  }
  // With an odd number, a later row's quote has closed it, and the rows between are swallowed.
  if (whole && quotes % 2 == 0) return;
  throw support::UserError(path_, row_line_number_,
                           "a quote opens and never closes, so the file is cut off or damaged. "
                           "Copy it again, or delete this line.");
}

char line_ending_of(std::string_view head) {
  constexpr auto none = std::string_view::npos;
  return head.find('\n') == none && head.find('\r') != none ? '\r' : '\n';
}

std::string_view without_byte_order_mark(std::string_view head) {
  return head.substr(head.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

}  // namespace memroof::import::text
