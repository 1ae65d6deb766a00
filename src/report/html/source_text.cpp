#include "report/html/source_text.hpp"

#include <algorithm>
#include <fstream>
#include <optional>
#include <set>

namespace memroof::report::html {
namespace {

namespace fs = std::filesystem;

using WantedLines = std::map<std::string, std::set<std::uint32_t>>;

WantedLines wanted_lines(const analysis::Result& result, const analysis::sites::CodeTrees& trees) {
  constexpr std::uint32_t neighbours = 2;
  WantedLines wanted;
  for (const analysis::KernelResult& kernel : result.kernels) {
    if (!kernel.footprint) continue;
    for (const analysis::LineUse& use : kernel.footprint->lines) {
      if (use.file.empty()) continue;
      const std::uint32_t first = std::max(use.line, neighbours + 1) - neighbours;
      for (std::uint32_t i = 0; i <= 2 * neighbours; ++i) wanted[use.file].insert(first + i);
    }
  }
  for (const analysis::sites::CodeNode& node : trees.by_call) {
    if (node.frame && node.frame->line > 0) wanted[node.frame->file].insert(node.frame->line);
  }
  return wanted;
}

// The program may have run elsewhere, so the longest end of its path that exists in the folder
// counts. A relative path starts at a package or a project, and must match whole.
std::optional<fs::path> found_in(const fs::path& folder, const std::string& recorded) {
  const bool may_have_moved = recorded.starts_with('/') || recorded.starts_with('~');
  for (std::size_t at = 0; at != std::string::npos; at = recorded.find('/', at + 1)) {
    std::error_code fault;
    const fs::path named = folder / fs::path(recorded.substr(at)).relative_path();
    fs::path file = fs::canonical(named, fault);
    const bool inside = !fault && std::ranges::mismatch(folder, file).in1 == folder.end();
    if (inside && fs::is_regular_file(file, fault) &&
        (may_have_moved || at == 0 || named.string().ends_with('/' + recorded))) {
      return file;
    }
  }
  return std::nullopt;
}

std::map<std::uint32_t, std::string> lines_in(const fs::path& file,
                                              const std::set<std::uint32_t>& wanted) {
  constexpr std::size_t longest_line = 300;
  std::map<std::uint32_t, std::string> lines;
  std::ifstream in(file);
  std::string text;
  for (std::uint32_t number = 1; number <= *wanted.rbegin() && std::getline(in, text); ++number) {
    if (text.ends_with('\r')) text.pop_back();
    if (wanted.contains(number)) lines[number] = text.substr(0, longest_line);
  }
  return lines;
}

}  // namespace

SourceText source_text(const analysis::Result& result, const analysis::sites::CodeTrees& trees,
                       const std::vector<fs::path>& folders) {
  SourceText text;
  for (const auto& [recorded, wanted] : wanted_lines(result, trees)) {
    for (const fs::path& given : folders) {
      const fs::path folder = fs::canonical(given);
      const auto file = found_in(folder, recorded);
      if (!file) continue;
      text[recorded] = {file->lexically_relative(folder).string(), lines_in(*file, wanted)};
      break;
    }
  }
  return text;
}

}  // namespace memroof::report::html
