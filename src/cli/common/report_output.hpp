#pragma once

// --format and -o, and the writing of results, which the commands share.

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"
#include "report/terminal/style.hpp"
#include "support/pending_file.hpp"

namespace memroof::cli {

using Writer = std::function<void(std::ostream&)>;

// Each throws UserError if not all of it could be written.
void print_result(const Writer& write);
void print_result(std::string_view text);
void refuse_to_replace_users_file(const std::filesystem::path& file);  // throws UserError
void save_result(support::PendingFile& file, const Writer& write);

enum class Format : std::uint8_t { text, json, csv, markdown, html };

// Whether the name ends as files of that format do.
bool is_named_for(Format format, std::string_view path);

struct OutputArguments {
  std::vector<Format> offered;
  std::string format;  // empty to go by the ending of the file's name
  std::string path;    // empty or "-" for standard output
  bool force = false;  // replace even a file that is not a report

  // The object must stay where it is until the arguments have been parsed.
  void add_to(CLI::App& command, std::vector<Format> formats);
};

// Where a report goes. Make it before reading the inputs, so that a bad -o fails at once.
class ReportOutput {
 public:
  // `inputs` are profiles, profiler files or folders; `other_inputs` any other file that is read.
  // Throws UserError if -o would replace one of them or, without --force, a file that is not an
  // earlier report; or if it cannot be written.
  ReportOutput(const OutputArguments& arguments, std::span<const std::string> inputs,
               const std::vector<std::optional<std::string>>& other_inputs = {});

  [[nodiscard]] Format format() const { return format_; }
  [[nodiscard]] report::Style style() const;

  // Call it once. A file appears whole or not at all. Throws UserError.
  void write(const Writer& report);

 private:
  Format format_;
  std::optional<support::PendingFile> file_;
};

}  // namespace memroof::cli
