#include "commands/report_output.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <iostream>

#include "commands/inputs.hpp"
#include "report/html/page.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace memroof::commands {
namespace {

struct FormatSpelling {
  std::string_view name;
  std::array<std::string_view, 2> endings;
};

// In the order of Format.
constexpr auto format_spellings = std::to_array<FormatSpelling>({
    {"text", {".txt"}},
    {"json", {".json"}},
    {"csv", {".csv"}},
    {"markdown", {".md", ".markdown"}},
    {"html", {".html", ".htm"}},
});

const FormatSpelling& spelling_of(Format format) {
  return format_spellings.at(static_cast<std::size_t>(format));
}

Format chosen_format(const OutputArguments& arguments) {
  for (const Format format : arguments.offered) {
    if (arguments.format.empty() ? is_named_for(format, arguments.path)
                                 : arguments.format == spelling_of(format).name)
      return format;
  }
  return Format::text;
}

void write_all(std::ostream& out, std::string_view destination, const Writer& write) {
  write(out);
  if (out.flush()) return;
  throw support::UserError(
      fmt::format("cannot write to {}: {}.", destination, support::error_text(errno)));
}

}  // namespace

void print_result(const Writer& write) { write_all(std::cout, "standard output", write); }

void print_result(std::string_view text) {
  print_result([&](std::ostream& out) { out << text; });
}

void save_result(support::PendingFile& file, const Writer& write) {
  std::ofstream stream(file.temporary());
  write_all(stream, file.destination().string(), write);
  file.commit();
}

bool is_named_for(Format format, std::string_view path) {
  const std::string name = support::lower_case(path);
  return std::ranges::any_of(spelling_of(format).endings, [&](std::string_view ending) {
    return !ending.empty() && name.ends_with(ending);
  });
}

void OutputArguments::add_to(CLI::App& command, std::vector<Format> formats) {
  offered = std::move(formats);
  std::vector<std::string> names(offered.size());
  std::ranges::transform(offered, names.begin(),
                         [](Format each) { return std::string(spelling_of(each).name); });
  const auto spell_out = [](const std::string& typed) {
    return support::equal_ignoring_case(typed, "md") ? "markdown" : typed;
  };
  command.add_option("--format", format, "The default is text, or what the name after -o ends in")
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->transform(spell_out);  // the last one added runs first
  command.add_option("-o,--output", path, "Write the report to this file")->type_name("FILE");
}

ReportOutput::ReportOutput(const OutputArguments& arguments, std::span<const std::string> inputs,
                           const std::vector<std::optional<std::string>>& other_inputs)
    : format_(chosen_format(arguments)) {
  if (format_ == Format::html) report::html::require_page();
  if (arguments.path.empty() || arguments.path == "-") return;
  Inputs{.paths = {inputs.begin(), inputs.end()}}.refuse_as_output(arguments.path, other_inputs);
  file_.emplace(arguments.path, support::Overwrite::replace);
}

report::Style ReportOutput::style() const {
  return file_ ? report::Style{} : report::Style::for_descriptor(STDOUT_FILENO);
}

void ReportOutput::write(const Writer& report) {
  if (file_) {
    save_result(*file_, report);
  } else {
    print_result(report);
  }
}

}  // namespace memroof::commands
