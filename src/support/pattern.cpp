#include "support/pattern.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "support/error.hpp"

namespace memroof::support {

Pattern::Pattern(std::string_view expression)
    : compiled_(std::make_shared<const RE2>(std::string(expression), RE2::Quiet)) {
  if (!compiled_->ok()) {
    throw UserError(
        fmt::format("'{}' is not a regular expression ({}). Put a backslash before ( ) [ ] * + ? "
                    "to match them.",
                    expression, compiled_->error()));
  }
}

bool Pattern::found_in(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

}  // namespace memroof::support
