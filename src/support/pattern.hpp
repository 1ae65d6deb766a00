#pragma once

#include <memory>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace memroof::support {

// A regular expression in RE2 syntax, which takes linear time on names of any length.
class Pattern {
 public:
  explicit Pattern(std::string_view expression);  // throws UserError

  [[nodiscard]] bool found_in(std::string_view text) const;
  // The first match, and then its groups. Empty if there is none.
  [[nodiscard]] std::vector<std::string_view> groups_in(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace memroof::support
