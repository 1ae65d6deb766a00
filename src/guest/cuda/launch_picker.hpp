#pragma once

#include <regex.h>

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "spool/reader.hpp"

namespace memroof::guest {

// Decides which launches exact mode counts: of each kernel and shape that the filters let through,
// after the first `skip`, `count` launches of each size of work. A new size signature may be a new
// size, and the time of its counted launch settles that.
class LaunchPicker {
 public:
  struct Identity {
    std::string mangled_name;
    std::uint32_t device = 0;
    std::array<std::uint32_t, 3> grid{};
    std::array<std::uint32_t, 3> block{};
    std::uint32_t dynamic_shared_bytes = 0;

    auto operator<=>(const Identity&) const = default;
  };

  explicit LaunchPicker(const spool::Settings& settings);

  // `signature` is called only for a launch that the filters let through.
  bool pick(const Identity& launch, const std::function<std::uint64_t()>& signature);
  // For the launch that was picked last. Zero if its time is unknown.
  void note_counted(double duration_ns);

 private:
  struct Size {
    double duration_ns = 0;
    std::uint64_t counted = 0;
  };
  struct History {
    bool name_matches = false;
    std::uint64_t launches = 0;
    std::vector<Size> sizes;
    std::map<std::uint64_t, std::size_t> size_of_signature;
    std::uint64_t futile_signatures = 0;  // new ones since the last that showed a new size
  };

  std::optional<regex_t> name_pattern_;  // POSIX, so that the tracer brings no library with it
  bool needs_range_;
  std::uint64_t skip_;
  std::uint64_t count_;
  std::map<Identity, History> histories_;
  History* picked_ = nullptr;
  std::uint64_t picked_signature_ = 0;
};

}  // namespace memroof::guest
