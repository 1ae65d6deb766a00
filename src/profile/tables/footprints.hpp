#pragma once

// The distinct bytes that some launches and transfers touched, in a run of their own. No row refers
// to a launch: the analysis finds the launches that each footprint stands for.

#include "profile/tables/sites.hpp"

namespace memroof::profile {

enum class FootprintWork : std::uint8_t { kernel, device_copy, other_transfer };
constexpr auto words_of(FootprintWork) {
  return std::to_array<std::string_view>({"kernel", "device_copy", "other_transfer"});
}

enum class Gap : std::uint8_t { none, tensor_map, texture, other_access, no_code, no_room, failed };
constexpr auto words_of(Gap) {
  return std::to_array<std::string_view>(
      {"none", "tensor_map", "texture", "other_access", "no_code", "no_room", "failed"});
}

struct Footprint {
  FootprintWork work = FootprintWork::kernel;
  OptionalIdOf<Kernel> kernel;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::uint64_t occurrence = 0;
  std::optional<std::int64_t> rank;
  std::uint32_t position = 0;
  std::uint32_t period = 0;
  Gap gap = Gap::none;
  std::int64_t slowed_ns = 0;
  std::int64_t cost_ns = 0;

  static constexpr Table table{
      .name = "footprints",
      .row_name = "footprint",
      .meaning = "A launch or a transfer that footprint mode measured, in the order of issue."};
  static void columns(auto& row, auto&& visit) {
    visit({"work"}, row.work);
    visit({"kernel"}, row.kernel);
    visit({"grid_x"}, row.grid[0]);
    visit({"grid_y"}, row.grid[1]);
    visit({"grid_z"}, row.grid[2]);
    visit({"block_x"}, row.block[0]);
    visit({"block_y"}, row.block[1]);
    visit({"block_z"}, row.block[2]);
    visit({"occurrence", "How many launches of this kernel and shape its process made before"},
          row.occurrence);
    visit({"rank", "Of its process"}, row.rank);
    visit(
        {"position", "0 if any work was left out before it, else one more than in the row before"},
        row.position);
    visit({"period",
           "The launches in one step, if it was measured with whole steps of a loop; else 0"},
          row.period);
    visit({"gap", "What hid some of its accesses. Unless that is `none`, it has no extents"},
          row.gap);
    visit({"slowed_ns", "Its time under measurement. A graph's first node has that of them all"},
          row.slowed_ns);
    visit({"cost_ns", "Likewise, the time to patch it and to fetch its sectors"}, row.cost_ns);
  }
};

struct Buffer {
  std::uint64_t bytes = 0;
  bool is_tensor = false;
  bool is_managed = false;
  OptionalIdOf<Site> site;
  OptionalIdOf<Footprint> freed_after;

  static constexpr Table table{.name = "buffers",
                               .row_name = "buffer",
                               .meaning =
                                   "An allocation or a tensor that a footprint touched. Memory "
                                   "that is used again is a new buffer."};
  static void columns(auto& row, auto&& visit) {
    visit({"bytes", "0 stands for all memory whose allocation was not seen"}, row.bytes);
    visit({"is_tensor"}, row.is_tensor);
    visit({"is_managed", "Then the host may read it unseen"}, row.is_managed);
    visit({"site", "Where it was made"}, row.site);
    visit({"freed_after", "The last work before it was freed, if that was measured"},
          row.freed_after);
  }
};

struct Extent {
  IdOf<Footprint> footprint;
  IdOf<Buffer> buffer;
  bool written = false;
  std::uint64_t offset = 0;
  std::uint64_t span_bytes = 0;
  std::uint64_t bytes = 0;

  static constexpr Table table{
      .name = "extents",
      .row_name = "extent",
      .meaning = "A stretch of a buffer that was read, or one that was written.",
      .large = true};
  static void columns(auto& row, auto&& visit) {
    visit({"footprint"}, row.footprint);
    visit({"buffer"}, row.buffer);
    visit({"written", "", Role::shared}, row.written);
    visit({"start_byte", "Within the buffer"}, row.offset);
    visit({"span_bytes"}, row.span_bytes);
    visit({"bytes", "Of the distinct sectors in it. With fewer than its span, it has holes"},
          row.bytes);
  }
};

struct Access {
  IdOf<Footprint> footprint;
  OptionalIdOf<Buffer> buffer;
  bool written = false;
  OptionalIdOf<Name> file;
  std::uint32_t line = 0;
  std::uint64_t asked_bytes = 0;
  std::uint64_t sector_bytes = 0;

  static constexpr Table table{
      .name = "accesses",
      .row_name = "access",
      .meaning = "The loads, or the stores, of one line of a kernel in one buffer.",
      .large = true};
  static void columns(auto& row, auto&& visit) {
    visit({"footprint"}, row.footprint);
    visit({"buffer", "None if an instruction used several"}, row.buffer);
    visit({"written", "", Role::shared}, row.written);
    visit({"file", "None if the kernel has no line information", Role::shared}, row.file);
    visit({"line", "", Role::shared}, row.line);
    visit({"asked_bytes", "Over all threads, however often each byte was asked for"},
          row.asked_bytes);
    visit({"sector_bytes", "Of the sectors that each warp's request touched"}, row.sector_bytes);
  }
};

}  // namespace memroof::profile
