#pragma once

// This folder turns any input into a profile. It recognises files by their content (formats/), and
// joins the passes and ranks of one run (join/).

#include <filesystem>
#include <span>

#include "import/format.hpp"
#include "import/join/join.hpp"
#include "profile/profile.hpp"

namespace memroof::import {

struct Options {
  Combine combine = Combine::automatic;
  CounterFilter wants_counter;  // empty keeps every counter
  bool keep_arguments = false;  // of commands, which may hold tokens
  bool is_one_pass = false;  // others will be joined to it, so its launches must stay as they are
};

// Reads files and folders of any supported format into one profile. Throws UserError.
profile::Profile read(std::span<const std::filesystem::path> inputs, const Options& options = {});
profile::Profile read(const std::filesystem::path& input, const Options& options = {});

// Whether `file` is one of the inputs, or a file of a known format in or beside one.
bool is_read_from(std::span<const std::filesystem::path> inputs, const std::filesystem::path& file);

}  // namespace memroof::import
