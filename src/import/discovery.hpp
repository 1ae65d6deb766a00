#pragma once

// Finds the files of each format among the user's inputs.

#include <filesystem>
#include <span>
#include <vector>

#include "import/format.hpp"

namespace memroof::import {

struct DiscoveredInputs {
  struct Group {
    const Format* format = nullptr;
    Request request;
  };
  std::vector<Group> groups;         // one per folder and format, in the order of the inputs
  std::vector<profile::Note> notes;  // on what could not be looked at
};

// Throws UserError on an input that is missing, or in which no format is found.
DiscoveredInputs discover_inputs(std::span<const std::filesystem::path> inputs);

// A folder's own plain files that are not hidden, in order of name.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

}  // namespace memroof::import
