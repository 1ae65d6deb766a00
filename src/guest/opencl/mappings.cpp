#include "guest/opencl/mappings.hpp"

#include <algorithm>
#include <map>

namespace memroof::guest::opencl {
namespace {

struct Mappings {
  std::mutex mutex;
  std::multimap<std::uintptr_t, Mapping> by_address;  // a region can be mapped several times
};

Mappings& mappings = per_process<Mappings>();

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

}  // namespace

void add_mapping(const void* pointer, const Mapping& mapping) {
  const std::scoped_lock lock(mappings.mutex);
  mappings.by_address.emplace(address_of(pointer), mapping);
}

std::optional<Mapping> take_mapping(const void* pointer, cl_mem memory) {
  const std::scoped_lock lock(mappings.mutex);
  const auto [first, end] = mappings.by_address.equal_range(address_of(pointer));
  const auto found =
      std::find_if(first, end, [&](const auto& entry) { return entry.second.memory == memory; });
  if (found == end) return std::nullopt;
  return mappings.by_address.extract(found).mapped();
}

bool is_pinned(const void* pointer) {
  const std::scoped_lock lock(mappings.mutex);
  const auto after = mappings.by_address.upper_bound(address_of(pointer));
  if (after == mappings.by_address.begin()) return false;
  const auto& [start, mapping] = *std::prev(after);
  return mapping.pinned && address_of(pointer) - start < mapping.bytes;
}

}  // namespace memroof::guest::opencl
