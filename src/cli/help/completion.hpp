#pragma once

// What can follow on a half-typed command line. The scripts in data/help/ hand the words over and
// show the answer, so all shells agree.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "cli/help/outline.hpp"

namespace memroof::cli::help {

struct Candidate {
  std::string word;
  std::string description;
};

struct Completion {
  std::vector<Candidate> candidates;
  bool files = false;          // the shell adds the names of files
  std::size_t kept_chars = 0;  // of the last word, before the part to complete: "--rung=plain,"
  // If not 0, the shell completes another program's command line, which starts at this word.
  std::size_t program_word = 0;
};

// `words` starts with memroof's own name, and ends with the word being typed, which may be empty.
Completion complete(const Outline& program, std::span<const std::string> words);

}  // namespace memroof::cli::help
