#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "harness/program.hpp"

namespace memroof::harness {

// The command ended with `status`, printed nothing, and gave one message that holds `words`.
inline void expect_refusal(const Outcome& outcome, const std::string& words, int status = 2) {
  SCOPED_TRACE(words);
  EXPECT_EQ(outcome.status, status);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, testing::HasSubstr(words));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
}

}  // namespace memroof::harness
