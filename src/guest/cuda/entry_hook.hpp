#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace memroof::guest {

// Sends the callers of a library's function to one of ours, however they found its address, by a
// jump over its first instructions. To call the real one, lift the hook first.
class EntryHook {
 public:
  // It stays lifted if the function is shorter than a jump, or if the system keeps code read-only.
  void place(void* function, void* target);
  void lift();

 private:
  using Code = std::array<std::uint8_t, 16>;

  void* function_ = nullptr;  // while the hook is in place
  Code original_{};
};

}  // namespace memroof::guest
