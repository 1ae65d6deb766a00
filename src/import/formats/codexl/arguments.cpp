#include "import/formats/codexl/arguments.hpp"

#include "import/text/numbers.hpp"
#include "support/text.hpp"

namespace memroof::import::codexl {

void Arguments::add(CallPlace place, std::string_view line) {
  const auto holds = [&](std::string_view word) {
    return line.find(word) != std::string_view::npos;
  };
  // HSA's arguments are named: "size=4096".
  const auto argument = [&](std::size_t position) {
    const auto all = support::split(line.substr(line.find('(') + 1), ';');
    const auto text = position < all.size() ? all[position] : std::string_view();
    return support::trimmed(text.substr(text.find('=') + 1));
  };
  const auto size_at = [&](std::size_t position) -> std::optional<std::uint64_t> {
    const auto size = text::parse_integer(argument(position));
    return size >= 0 ? size : std::nullopt;
  };
  std::optional<std::uint64_t> bytes;
  if (holds("= clEnqueueMap")) {
    if (holds("CL_MAP_WRITE_INVALIDATE_REGION")) bytes = 0;
    auto& written = unmap_bytes_[std::string(support::trimmed(line.substr(0, line.find('='))))];
    written = holds("= clEnqueueMapBuffer") ? size_at(5) : std::nullopt;
    if (holds("CL_MAP_READ") && !holds("CL_MAP_WRITE")) written = 0;
  } else if (holds("= clEnqueueUnmapMemObject")) {
    if (const auto map = unmap_bytes_.find(argument(2)); map != unmap_bytes_.end())
      bytes = map->second;
  } else if (holds("= hsa_amd_memory_async_copy (")) {
    bytes = size_at(4);
  }
  if (bytes) bytes_[place] = *bytes;
}

std::optional<std::uint64_t> Arguments::bytes(CallPlace place) const {
  const auto found = bytes_.find(place);
  return found == bytes_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace memroof::import::codexl
