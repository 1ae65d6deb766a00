#include "import/text/json_stream.hpp"

#include <algorithm>
#include <utility>

#include "import/text/json_parser.hpp"
#include "import/text/numbers.hpp"

namespace memroof::import::text {
namespace {

class JsonSectionReader final : public JsonHandler {
 public:
  JsonSectionReader(std::filesystem::path origin, std::span<const JsonSection> sections)
      : origin_(std::move(origin)), sections_(sections) {}

  void start_object() override {
    const JsonSection* section = nullptr;
    if (!record_path_size_) {
      const auto found = std::ranges::find(sections_, path_, &JsonSection::path);
      if (found != sections_.end()) section = &*found;
      if (section != nullptr && !section->end_only) {
        record_path_size_ = path_.empty() ? 0 : path_.size() + 1;
      }
    }
    objects_.push_back({path_.size(), section});
  }

  void key(std::string_view name) override {
    path_.resize(objects_.back().path_size);
    if (!path_.empty()) path_ += '.';
    path_ += name;
  }

  void end_object() override {
    const auto [path_size, section] = objects_.back();
    objects_.pop_back();
    path_.resize(path_size);
    if (section != nullptr) {
      section->take(record_);
      record_.clear();
      record_path_size_.reset();
    }
  }

  void start_array() override {}
  void end_array() override {}

  void string(std::string_view text) override {
    JsonRecord::Field* added = field();
    if (added == nullptr) return;
    added->text = text;
    if (!text.empty() && text.front() >= '0' && text.front() <= '9') {
      added->number = parse_number(text);
      added->integer = parse_integer(text);
    }
  }

  void number(JsonNumber number) override {
    JsonRecord::Field* added = field();
    if (added == nullptr) return;
    added->number = number.value();
    added->integer = number.integer();
    if (!added->integer && !has_lost_digits(number.spelling))
      added->integer = parse_integer(number.spelling);
  }

  void null() override { field(); }

 private:
  struct Object {
    std::size_t path_size = 0;
    const JsonSection* section = nullptr;
  };

  JsonRecord::Field* field() {
    if (!record_path_size_) return nullptr;
    check_json_record_size(origin_, record_.fields().size() + 1);
    return &record_.add(std::string_view(path_).substr(*record_path_size_));
  }

  std::filesystem::path origin_;
  std::span<const JsonSection> sections_;
  std::string path_;
  std::vector<Object> objects_;
  std::optional<std::size_t> record_path_size_;  // set inside a record
  JsonRecord record_;
};

}  // namespace

JsonRecord::Field& JsonRecord::add(std::string_view path) {
  if (size_ == fields_.size()) fields_.emplace_back();
  Field& field = fields_[size_++];
  field.path = path;
  field.text.clear();
  field.number.reset();
  field.integer.reset();
  return field;
}

const JsonRecord::Field* JsonRecord::find(std::string_view path) const {
  const auto found = std::ranges::find(fields(), path, &Field::path);
  return found == fields().end() ? nullptr : &*found;
}

std::vector<const JsonRecord::Field*> JsonRecord::all(std::string_view path) const {
  std::vector<const Field*> found;
  for (const Field& field : fields()) {
    if (field.path == path) found.push_back(&field);
  }
  return found;
}

std::string_view JsonRecord::text(std::string_view path) const {
  const Field* field = find(path);
  return field != nullptr ? field->text : std::string_view();
}

std::optional<std::int64_t> JsonRecord::integer(std::string_view path) const {
  const Field* field = find(path);
  return field != nullptr ? field->integer : std::nullopt;
}

std::optional<double> JsonRecord::number(std::string_view path) const {
  const Field* field = find(path);
  return field != nullptr ? field->number : std::nullopt;
}

void read_json_sections(std::string_view document, const std::filesystem::path& origin,
                        std::span<const JsonSection> sections) {
  JsonSectionReader reader(origin, sections);
  parse_json(document, origin, reader);
}

void read_json_sections(const std::filesystem::path& file, std::span<const JsonSection> sections) {
  JsonSectionReader reader(file, sections);
  parse_json(file, reader);
}

}  // namespace memroof::import::text
