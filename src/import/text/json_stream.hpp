#pragma once

// Reads chosen objects out of a JSON document of any size, one at a time.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace memroof::import::text {

// One object, flattened: {"a": {"b": 1}, "c": [2, 3]} has the fields a.b, c and c.
class JsonRecord {
 public:
  struct Field {
    std::string path;
    std::string text;                     // if it is a string
    std::optional<double> number;         // if it is a number, or a string of one
    std::optional<std::int64_t> integer;  // if it is a number that fits
  };

  [[nodiscard]] std::span<const Field> fields() const { return {fields_.data(), size_}; }
  [[nodiscard]] std::vector<const Field*> all(std::string_view path) const;

  // The first field of that path.
  [[nodiscard]] std::string_view text(std::string_view path) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view path) const;
  [[nodiscard]] std::optional<double> number(std::string_view path) const;

  Field& add(std::string_view path);
  void clear() { size_ = 0; }

 private:
  [[nodiscard]] const Field* find(std::string_view path) const;

  std::vector<Field> fields_;  // kept beyond size_, so that the next record reuses their memory
  std::size_t size_ = 0;
};

struct JsonSection {
  std::string path;  // of the objects wanted, with arrays left out: "traceEvents", "" for the root
  std::function<void(const JsonRecord&)> take;
  bool end_only = false;  // `take` gets an empty record, and sections inside this one are read
};

// Throws UserError, which names `origin`, on anything but well-formed JSON.
void read_json_sections(std::string_view document, const std::filesystem::path& origin,
                        std::span<const JsonSection> sections);
void read_json_sections(const std::filesystem::path& file, std::span<const JsonSection> sections);

}  // namespace memroof::import::text
