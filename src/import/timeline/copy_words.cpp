#include "import/timeline/copy_words.hpp"

#include <array>

#include "support/text.hpp"

namespace memroof::import::timeline {
namespace {

using profile::HostMemory;

struct DirectionWords {
  std::string_view brief;
  std::string_view full;
  Direction direction;
};

// An array is a texture's storage in device memory.
constexpr auto direction_spellings = std::to_array<DirectionWords>({
    {"htod", "host-to-device", Direction::h2d},
    {"htoa", "host-to-array", Direction::h2d},
    {"dtoh", "device-to-host", Direction::d2h},
    {"atoh", "array-to-host", Direction::d2h},
    {"dtod", "device-to-device", Direction::d2d},
    {"atoa", "array-to-array", Direction::d2d},
    {"atod", "array-to-device", Direction::d2d},
    {"dtoa", "device-to-array", Direction::d2d},
    {"ptop", "peer-to-peer", Direction::p2p},
    {"htoh", "host-to-host", Direction::h2h},
});

}  // namespace

void describe_transfer(std::string_view words, profile::Transfer& transfer) {
  const std::string lower = support::lower_case(words);
  const auto says = [&](std::string_view word) { return lower.find(word) != std::string::npos; };
  if (says("memset")) {
    transfer.kind = profile::TransferKind::fill;
    transfer.direction = Direction::d2d;
  }
  for (const auto& [brief, full, direction] : direction_spellings) {
    if (says(brief) || says(full)) transfer.direction = direction;
  }
  // The driver moves a managed page from device to device only between two GPUs.
  if (says("unified") && transfer.direction == Direction::d2d) transfer.direction = Direction::p2p;

  if (transfer.direction == Direction::d2d || transfer.direction == Direction::p2p) {
    transfer.host_memory = HostMemory::none;
  } else if (says("pageable")) {
    transfer.host_memory = HostMemory::pageable;
  } else if (says("pinned")) {
    transfer.host_memory = HostMemory::pinned;
  } else if (says("managed") || says("unified")) {
    transfer.host_memory = HostMemory::managed;
  }
}

}  // namespace memroof::import::timeline
