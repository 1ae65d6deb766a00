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

std::vector<std::string_view> Pattern::groups_in(std::string_view text) const {
  std::vector<re2::StringPiece> pieces(1 + compiled_->NumberOfCapturingGroups());
  if (!compiled_->Match({text.data(), text.size()}, 0, text.size(), re2::RE2::UNANCHORED,
                        pieces.data(), static_cast<int>(pieces.size())))
    return {};
  std::vector<std::string_view> groups;
  groups.reserve(pieces.size());
  for (const auto& piece : pieces) groups.emplace_back(piece.data(), piece.size());
  return groups;
}

bool Pattern::found_in(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

}  // namespace memroof::support
