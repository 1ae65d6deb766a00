#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "harness/analysis.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"
#include "harness/refusal.hpp"
#include "support/text.hpp"

namespace memroof::model::command_tests {

using harness::expect_refusal;
using harness::ids_in;
using harness::kernel_named;
using harness::TempFolder;
using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

// `line` is cut at its spaces; paths follow it whole.
inline harness::Outcome memroof(std::string_view line, const Words& more = {}) {
  Words words;
  for (const std::string_view word : support::split(line, ' ')) words.emplace_back(word);
  words.insert(words.end(), more.begin(), more.end());
  return harness::run_memroof(words);
}

inline json json_of(std::string_view line, Words more = {}) {
  more.insert(more.end(), {"--format", "json"});
  const harness::Outcome outcome = memroof(line, more);
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return json::parse(outcome.out);
}

}  // namespace memroof::model::command_tests
