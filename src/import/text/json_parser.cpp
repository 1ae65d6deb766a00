#include "import/text/json_parser.hpp"

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <vector>

#include "import/byte_stream.hpp"
#include "import/text/numbers.hpp"
#include "import/text/records.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::import::text {
namespace {

constexpr std::size_t deepest_json_nesting = 100;
constexpr std::size_t most_json_record_values = 1'000'000;

// RapidJSON fixes the names that its streams and handlers have.
// NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

// A document's bytes, followed by zeros, and the line and column of a fault in them.
class JsonInput {
 public:
  using Ch = char;

  JsonInput(std::string_view document, const std::filesystem::path& origin) : origin_(&origin) {
    use_block(document);
  }
  explicit JsonInput(ByteStream& bytes)
      : origin_(&bytes.path()), bytes_(&bytes), buffer_(std::size_t{64} << 10) {
    use_block(without_byte_order_mark(read_block()));
  }

  [[nodiscard]] char Peek() const { return *next_; }
  char Take() {
    const char taken = *next_;
    if (++next_ == end_) advance();
    return taken;
  }
  [[nodiscard]] std::size_t Tell() const {
    return block_offset_ + (ended() ? 0 : static_cast<std::size_t>(next_ - block_.data()));
  }
  // For parsing in place, which is not used.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*character*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  [[nodiscard]] const std::filesystem::path& origin() const { return *origin_; }
  [[nodiscard]] bool ended() const { return block_.empty(); }
  void took_token() { bytes_since_token_ = 0; }

  // Passes over the text up to an object that begins with `key`, and puts `opening` in its place.
  // Returns how many objects had that key elsewhere.
  std::size_t resume_at(std::string_view key, std::string_view opening) {
    const std::string wanted = fmt::format("{{\"{}\"", key);
    std::size_t passed = 0;
    for (std::string last(wanted.size(), ' '); !ended();) {
      took_token();
      const char next = Take();
      if (static_cast<unsigned char>(next) <= ' ') continue;
      last.erase(0, 1) += next;
      if (last == wanted) {
        const auto taken = ended() ? 0 : static_cast<std::size_t>(next_ - block_.data());
        count_lines(block_.substr(0, taken));
        // In one piece with the rest of the block, which may be a part of the last such piece.
        std::string text = fmt::format("{}{}{}", opening, wanted, block_.substr(taken));
        block_offset_ += block_.size() - text.size();
        resumed_ = std::move(text);
        use_block(resumed_);
        break;
      }
      if (last.ends_with(std::string_view(wanted).substr(1))) ++passed;
    }
    return passed;
  }

  // The message quotes nothing, since the text could be part of the program's environment.
  [[noreturn]] void fail_at(std::size_t offset, std::string_view cause_and_remedy) {
    count_lines(block_.substr(0, offset - std::min(offset, block_offset_)));
    throw support::UserError(
        origin(), fmt::format("its JSON is damaged at line {}, column {}: {}", line_,
                              offset - std::min(offset, line_offset_) + 1, cause_and_remedy));
  }

 private:
  std::string_view read_block() {
    return {buffer_.data(), bytes_ == nullptr ? 0 : bytes_->read(buffer_)};
  }

  void use_block(std::string_view block) {
    block_ = block;
    next_ = ended() ? "" : block.data();
    end_ = next_ + std::max<std::size_t>(block.size(), 1);
  }

  void count_lines(std::string_view start_of_block) {
    for (std::size_t at = 0; (at = start_of_block.find('\n', at)) != std::string_view::npos;) {
      ++line_;
      line_offset_ = block_offset_ + ++at;
    }
  }

  [[gnu::noinline]] void advance() {
    // The parser holds a token in memory however long it is.
    if (bytes_since_token_ > longest_row_bytes) {
      throw support::UserError(
          origin(),
          fmt::format("a text, number or blank in its JSON is longer than the limit of {} "
                      "MiB. Check that no closing quote is missing.",
                      longest_row_bytes >> 20));
    }
    count_lines(block_);
    block_offset_ += block_.size();
    use_block(read_block());
    bytes_since_token_ += block_.size();
  }

  const char* next_ = nullptr;
  const char* end_ = nullptr;
  const std::filesystem::path* origin_;
  ByteStream* bytes_ = nullptr;
  std::vector<char> buffer_;
  std::string resumed_;
  std::string_view block_;
  std::size_t block_offset_ = 0;
  std::size_t line_ = 1;  // at the start of the block
  std::size_t line_offset_ = 0;
  std::size_t bytes_since_token_ = 0;
};

constexpr std::string_view not_utf8 =
    "a text is not UTF-8. Mend or delete that character; 'iconv -c -f UTF-8 -t UTF-8' drops all "
    "bytes that are not UTF-8.";

class JsonTokens : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonTokens> {
 public:
  JsonTokens(JsonInput& input, JsonHandler& handler) : input_(&input), handler_(&handler) {}

  bool Default() {
    input_->took_token();
    return true;
  }
  bool Null() {
    handler_->null();
    return Default();
  }
  bool RawNumber(const char* spelling, rapidjson::SizeType size, bool /*copy*/) {
    handler_->number({{spelling, size}});
    return Default();
  }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (!is_whole({text, size})) return false;
    handler_->string({text, size});
    return Default();
  }
  bool Key(const char* name, rapidjson::SizeType size, bool /*copy*/) {
    if (!is_whole({name, size})) return false;
    handler_->key({name, size});
    return Default();
  }
  bool StartObject() {
    enter();
    handler_->start_object();
    return Default();
  }
  bool EndObject(rapidjson::SizeType /*members*/) {
    --depth_;
    handler_->end_object();
    return Default();
  }
  bool StartArray() {
    enter();
    handler_->start_array();
    return Default();
  }
  bool EndArray(rapidjson::SizeType /*elements*/) {
    --depth_;
    handler_->end_array();
    return Default();
  }

 private:
  void enter() {
    if (++depth_ <= deepest_json_nesting) return;
    throw support::UserError(
        input_->origin(),
        fmt::format("its JSON is nested too deeply: the limit is {} levels. Check that it is the "
                    "profiler's or simulator's own file.",
                    deepest_json_nesting));
  }

  // RapidJSON 1.1 lets the second half of a surrogate pair stand alone, as in "\udce9", which is
  // how Python writes a byte that was not UTF-8.
  static bool is_whole(std::string_view text) {
    for (std::size_t at = 0; (at = text.find('\xed', at)) != std::string_view::npos;) {
      if (static_cast<unsigned char>(text[++at]) >= 0xa0) return false;
    }
    return true;
  }

  JsonInput* input_;
  JsonHandler* handler_;
  std::size_t depth_ = 0;
};

// NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

void parse_json_input(JsonInput& input, JsonHandler& handler) {
  constexpr unsigned flags =
      unsigned{rapidjson::kParseValidateEncodingFlag} | rapidjson::kParseNumbersAsStringsFlag;
  rapidjson::ParseResult result;
  for (;;) {
    JsonTokens tokens(input, handler);
    result = rapidjson::Reader().Parse<flags>(input, tokens);
    if (!result.IsError()) return;
    const auto resumption = input.ended() ? std::nullopt : handler.resumption();
    if (!resumption) break;
    handler.lose_records(1 + input.resume_at(resumption->first_key, resumption->opening));
    if (input.ended()) return;
  }
  if (result.Code() == rapidjson::kParseErrorTermination)
    input.fail_at(
        input.Tell() - 1,
        "the text that ends there has half of a surrogate pair. Mend or delete its \\u escape.");
  if (result.Code() == rapidjson::kParseErrorStringInvalidEncoding)
    input.fail_at(result.Offset(), not_utf8);
  if (input.ended()) {
    input.fail_at(result.Offset(),
                  "it is cut off, as when the program is killed while it is written. Copy or "
                  "write it again.");
  }
  // A tab or line break inside a text has this code too.
  const std::string_view cause = result.Code() == rapidjson::kParseErrorStringEscapeInvalid
                                     ? "A text has a control character or a wrong escape."
                                     : rapidjson::GetParseError_En(result.Code());
  input.fail_at(result.Offset(),
                fmt::format("{}{} Mend it there, or write the file again.",
                            support::lower_case(cause.substr(0, 1)), cause.substr(1)));
}

}  // namespace

std::optional<std::int64_t> JsonNumber::integer() const {
  if (spelling.starts_with('-')) return parse_all<std::int64_t>(spelling);
  const auto bits = parse_all<std::uint64_t>(spelling);
  return bits ? std::optional(static_cast<std::int64_t>(*bits)) : std::nullopt;
}

std::optional<double> JsonNumber::value() const { return parse_all<double>(spelling); }

void parse_json(const std::filesystem::path& file, JsonHandler& handler) {
  ByteStream bytes(file);
  JsonInput input(bytes);
  parse_json_input(input, handler);
}

void parse_json(std::string_view document, const std::filesystem::path& origin,
                JsonHandler& handler) {
  JsonInput input(document, origin);
  parse_json_input(input, handler);
}

void check_json_record_size(const std::filesystem::path& file, std::size_t values) {
  if (values <= most_json_record_values) return;
  throw support::UserError(
      file, fmt::format("one record of its JSON has more than the limit of {} values. Check that "
                        "it is the profiler's own file.",
                        support::format_count(most_json_record_values)));
}

}  // namespace memroof::import::text
