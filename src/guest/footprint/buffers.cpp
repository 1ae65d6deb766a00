#include "guest/footprint/buffers.hpp"

#include <algorithm>

namespace memroof::guest::footprint {

void Buffers::add(std::uint64_t address, const spool::MemoryBuffer& facts) {
  auto& live = live_[facts.is_tensor];
  // Whatever lay there is gone, even if we did not see it freed.
  auto first = live.lower_bound(address);
  if (first != live.begin() &&
      std::prev(first)->first + std::prev(first)->second.facts.bytes > address)
    --first;
  live.erase(first, live.lower_bound(address + facts.bytes));
  if (facts.bytes > 0) live[address] = {facts};
}

std::optional<std::uint32_t> Buffers::remove(std::uint64_t address, bool is_tensor) {
  const auto entry = live_[is_tensor ? 1 : 0].extract(address);
  return entry ? entry.mapped().number : std::nullopt;
}

Buffers::Place Buffers::find(std::uint64_t address, spool::Buffer& out) {
  const auto number_of = [&](Live& buffer) {
    if (!buffer.number) {
      out.add(buffer.facts);
      buffer.number = written_++;
    }
    return *buffer.number;
  };
  std::uint64_t end = UINT64_MAX;
  for (const bool is_tensor : {true, false}) {
    auto& live = live_[is_tensor ? 1 : 0];
    const auto next = live.upper_bound(address);
    if (next != live.end()) end = std::min(end, next->first);
    if (next == live.begin()) continue;
    auto& [base, buffer] = *std::prev(next);
    if (address < base + buffer.facts.bytes)
      return {number_of(buffer), base, std::min(end, base + buffer.facts.bytes)};
  }
  return {number_of(rest_), 0, end};
}

}  // namespace memroof::guest::footprint
