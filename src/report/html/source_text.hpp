#pragma once

// The lines of source that a page shows, from folders that the user names.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "analysis/sites/code_tree.hpp"

namespace memroof::report::html {

struct SourceFile {
  std::string path;  // where it was found, within its folder
  std::map<std::uint32_t, std::string> lines;
};

// By the file's name in the recording.
using SourceText = std::map<std::string, SourceFile>;

// The lines of the kernels' accesses with their neighbours, and those in the trees. A recording
// may name any file, so none is read that lies outside the folders.
SourceText source_text(const analysis::Result& result, const analysis::sites::CodeTrees& trees,
                       const std::vector<std::filesystem::path>& folders);

}  // namespace memroof::report::html
