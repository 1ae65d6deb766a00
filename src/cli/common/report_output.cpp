#include "cli/common/report_output.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <iostream>

#include "cli/common/inputs.hpp"
#include "report/csv_report.hpp"
#include "report/html/page.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace memroof::cli {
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

// By how each kind of report begins. An empty file, as from mktemp, has nothing to lose.
bool holds_no_users_data(const std::filesystem::path& file) {
  static const support::Pattern beginning(
      R"re(^(Incomplete run: |(HBM|DRAM) bandwidth: |(### )?(Incomplete run\. )?)re"
      R"re((Kernel time|GPU time( of a step)?|Step|Span)(, scaled)?: (no change |unknown |[0-9.]+x ))re"
      R"re(|.* through (CUDA|OpenCL), (HBM|DRAM) peak)re"
      R"re(|.*  .*\n  (Bandwidth|Most bandwidth)   )re"
      R"re(|\{\n  "schema": 1,\n  "(verdict|runs|kind|bytes_per_s)": |\{\s*"format": ?"memroof-)re"
      R"re(|<!doctype html>(?s:.*)<title>memroof</title>))re");
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file, absent)) return true;  // PendingFile judges these
  const std::string head = support::head_of(file);
  return head.empty() ? std::filesystem::is_empty(file, absent)
                      : beginning.found_in(head) || report::starts_a_csv_table(head);
}

void write_all(std::ostream& out, std::string_view destination, const Writer& write) {
  write(out);
  if (out.flush()) return;
  throw support::UserError(
      fmt::format("cannot write to {}: {}.", destination, support::error_text(errno)));
}

}  // namespace

void refuse_to_replace_users_file(const std::filesystem::path& file) {
  if (holds_no_users_data(file)) return;
  throw support::UserError(file,
                           "exists, and is not a report of memroof's. Choose another name, or "
                           "pass --force to replace it.");
}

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
  command.add_flag("--force", force, "Replace that file even if it is not an earlier report");
}

ReportOutput::ReportOutput(const OutputArguments& arguments, std::span<const std::string> inputs,
                           const std::vector<std::optional<std::string>>& other_inputs)
    : format_(chosen_format(arguments)) {
  if (format_ == Format::html) report::html::require_page();
  if (arguments.path.empty() || arguments.path == "-") return;
  Inputs{.paths = {inputs.begin(), inputs.end()}}.refuse_as_output(arguments.path, other_inputs);
  if (!arguments.force) refuse_to_replace_users_file(arguments.path);
  support::remove_drafts_on_signal();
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

}  // namespace memroof::cli
