#pragma once

// Streams the tokens of a JSON document to a handler, within the limits on any input.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

namespace memroof::import::text {

// A number as the file spells it. A handler converts only those that it may keep.
struct JsonNumber {
  std::string_view spelling;

  // If it is spelled as one. From 2^63 it wraps: handles use all 64 bits and are only compared, and
  // a timestamp that large turns out impossible.
  [[nodiscard]] std::optional<std::int64_t> integer() const;
  // If a double can hold it.
  [[nodiscard]] std::optional<double> value() const;
};

// A text lasts only for the call. True and false are passed over.
class JsonHandler {
 public:
  virtual ~JsonHandler() = default;

  virtual void start_object() = 0;
  virtual void key(std::string_view name) = 0;
  virtual void end_object() = 0;
  virtual void start_array() = 0;
  virtual void end_array() = 0;
  virtual void string(std::string_view text) = 0;
  virtual void number(JsonNumber number) = 0;
  virtual void null() = 0;

  // To outlive a fault, a handler names the key with which each of its records begins, and the text
  // that opens its list of them. Reading then goes on at the next record, as if a new document
  // began.
  struct Resumption {
    std::string_view first_key, opening;
  };
  virtual std::optional<Resumption> resumption() { return std::nullopt; }
  virtual void lose_records(std::size_t /*count*/) {}
};

// Each throws UserError, which names the file, on anything but well-formed JSON in UTF-8.
void parse_json(const std::filesystem::path& file, JsonHandler& handler);
void parse_json(std::string_view document, const std::filesystem::path& origin,
                JsonHandler& handler);

// Throws UserError if a record that a handler keeps has grown past the limit.
void check_json_record_size(const std::filesystem::path& file, std::size_t values);

}  // namespace memroof::import::text
