#pragma once

namespace memroof::guest {

// Whether a range of the name that exact mode was given is open, on any thread.
bool inside_chosen_range();

}  // namespace memroof::guest
