#pragma once

// Follows PyTorch's operator calls while sites are learned, and remembers where each node of a
// backward pass was made.

#include <optional>
#include <string>

#include "guest/sites/context.hpp"

namespace memroof::guest::sites {

struct Origin {
  Context context;
  std::string operator_name;  // the innermost, or empty
  std::string inputs;
  bool continues = false;  // this call of the operator has launched a kernel already
};

// Follows them from now on, until learning ends or they stop issuing work. `midway` says that
// operators may be under way unseen.
void follow_operators(bool midway);

// That of work which this thread is issuing. Nothing if a part of it was missed.
std::optional<Origin> current_origin(bool launches);

}  // namespace memroof::guest::sites
