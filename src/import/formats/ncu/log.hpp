#pragma once

// ncu's own messages: "==ERROR== The application returned an error code (9)."

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace memroof::import::ncu {

bool holds_a_log(std::string_view head);

class Log {
 public:
  // Returns whether the line is one of ncu's.
  bool take(std::string_view line);

  void add_to(profile::Profile& profile) const;
  [[nodiscard]] std::string why_there_is_no_table() const;

 private:
  std::vector<std::string> errors_;
  std::vector<std::string> warnings_;
  bool caches_uncontrolled_ = false;
  bool clocks_uncontrolled_ = false;
};

}  // namespace memroof::import::ncu
