#pragma once

// What only the API trace section of an .atp file tells about a transfer.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace memroof::import::codexl {

// A call's thread, and its position among that thread's calls.
using CallPlace = std::pair<std::int64_t, std::int64_t>;

class Arguments {
 public:
  // "0x7F10 = clEnqueueMapBuffer ( 0x2A;0x2B;CL_TRUE;CL_MAP_READ;0;4096;0;NULL;NULL;[CL_SUCCESS] )"
  void add(CallPlace place, std::string_view line);

  // The bytes that the call could move, where its timestamp entry is silent or misleading.
  [[nodiscard]] std::optional<std::uint64_t> bytes(CallPlace place) const;

 private:
  std::map<CallPlace, std::uint64_t> bytes_;
  std::map<std::string, std::optional<std::uint64_t>, std::less<>> unmap_bytes_;  // by pointer
};

}  // namespace memroof::import::codexl
