#pragma once

// What the devices did: kernel launches and transfers.

#include <array>

#include "profile/tables/runs.hpp"
#include "vocabulary/direction.hpp"

namespace memroof::profile {

struct Kernel {
  std::string name;
  std::string mangled_name;

  static constexpr Table table{.name = "kernels",
                               .row_name = "kernel",
                               .meaning = "A function that runs on a GPU.",
                               .core = true};
  static void columns(auto& row, auto&& visit) {
    visit({"name", "Demangled"}, row.name);
    visit({"mangled_name"}, row.mangled_name);
  }
};

struct Shape {
  std::array<std::uint64_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::optional<std::uint32_t> shared_bytes;
  std::optional<std::uint32_t> registers;
  std::optional<std::uint32_t> scratch_bytes;

  auto operator<=>(const Shape&) const = default;

  static constexpr Table table{
      .name = "shapes",
      .row_name = "shape",
      .meaning = "How a kernel was launched. A grid or block of zeros is unknown.",
      .core = true};
  static void columns(auto& row, auto&& visit) {
    visit({"grid_x", "In blocks (workgroups), on AMD too"}, row.grid[0]);
    visit({"grid_y"}, row.grid[1]);
    visit({"grid_z"}, row.grid[2]);
    visit({"block_x", "In threads"}, row.block[0]);
    visit({"block_y"}, row.block[1]);
    visit({"block_z"}, row.block[2]);
    visit({"shared_bytes", "For each block, static and dynamic"}, row.shared_bytes);
    visit({"registers", "For each thread"}, row.registers);
    visit({"scratch_bytes", "For each thread"}, row.scratch_bytes);
  }
};

// What kernel launches and transfers have in common.
struct Work {
  std::int64_t start_ns = no_time;
  std::int64_t end_ns = no_time;
  IdOf<Device> device;
  IdOf<Process> process;
  std::uint32_t stream = 0;
  std::uint32_t graph = 0;
  std::uint64_t correlation = 0;

  [[nodiscard]] bool timed() const { return start_ns != no_time && end_ns != no_time; }
  [[nodiscard]] std::int64_t duration_ns() const { return end_ns - start_ns; }

  // Those that follow the device.
  static void issue_columns(auto& row, auto&& visit) {
    visit({"process", "", Role::shared}, row.process);
    visit({"stream", "", Role::shared}, row.stream);
    visit({"graph", "The process's id of the graph that ran it, or 0", Role::shared}, row.graph);
    visit({"start_ns", "On the device", Role::start}, row.start_ns);
    visit({"end_ns", "", Role::end}, row.end_ns);
    visit({"correlation",
           "Shared, within a process, with the API call that issued it, and so with all work of "
           "the same graph launch. 0 is unknown"},
          row.correlation);
  }
};

struct Launch : Work {
  IdOf<Kernel> kernel;
  IdOf<Shape> shape;
  std::uint32_t dispatch = 0;
  bool replayed = false;
  std::uint16_t node = 0;

  static constexpr Table table{.name = "launches",
                               .row_name = "launch",
                               .meaning = "A run of a kernel.",
                               .large = true,
                               .times = Times::optional,
                               .core = true};
  static void columns(auto& row, auto&& visit) {
    visit({"kernel", "", Role::shared}, row.kernel);
    visit({"shape", "", Role::shared}, row.shape);
    visit({"device", "", Role::shared}, row.device);
    issue_columns(row, visit);
    visit({"dispatch", "The source's own number for it, else its position in its process",
           Role::position},
          row.dispatch);
    visit({"replayed",
           "It ran several times to read counters, so its start and end do not give the kernel's "
           "own time",
           Role::shared},
          row.replayed);
    visit({"node",
           "Which node of its graph it is, counted from 1, and the same in each launch of that "
           "graph. 0 is unknown",
           Role::shared},
          row.node);
  }
};

static_assert(sizeof(Launch) == 56, "a long run holds millions: put more in a side table");

// A map or unmap has the direction in which its bytes would go, and 0 bytes where it is known to
// move none, as when it maps for overwriting or unmaps what was only read. A migration is the
// driver moving pages of managed memory, and a fault the time that it took over a batch of the
// device's page faults. Both are in no_stream.
enum class TransferKind : std::uint8_t { copy, fill, map, unmap, migration, fault };
inline constexpr std::uint32_t no_stream = std::numeric_limits<std::uint32_t>::max();
enum class HostMemory : std::uint8_t { unknown, none, pageable, pinned, managed };

// How files spell these, in the order of their values.
constexpr auto words_of(TransferKind) {
  return std::to_array<std::string_view>({"copy", "fill", "map", "unmap", "migration", "fault"});
}
constexpr auto words_of(HostMemory) {
  return std::to_array<std::string_view>({"unknown", "none", "pageable", "pinned", "managed"});
}
using memroof::word_of;

struct Transfer : Work {
  TransferKind kind = TransferKind::copy;
  Direction direction = Direction::unknown;
  HostMemory host_memory = HostMemory::unknown;
  OptionalIdOf<Device> peer_device;
  std::optional<std::uint64_t> bytes;

  [[nodiscard]] bool is_paging() const { return kind >= TransferKind::migration; }

  static constexpr Table table{.name = "transfers",
                               .row_name = "transfer",
                               .meaning = "A copy, a fill, a mapping, or paging of managed memory.",
                               .large = true,
                               .times = Times::optional,
                               .core = true};
  static void columns(auto& row, auto&& visit) {
    visit({"kind", "", Role::shared}, row.kind);
    visit({"direction", "", Role::shared}, row.direction);
    visit({"host_memory", "", Role::shared}, row.host_memory);
    visit({"bytes"}, row.bytes);
    visit({"device", "", Role::shared}, row.device);
    visit({"peer_device", "Where a `p2p` copy goes", Role::shared}, row.peer_device);
    issue_columns(row, visit);
  }
};

struct LaunchBatch {
  IdOf<Launch> launch;
  std::uint64_t launches = 0;

  static constexpr Table table{
      .name = "launch_batches",
      .row_name = "batch of launches",
      .meaning = "A launch that stands for a summary's row, and has the time of all its launches.",
      .large = true};
  static void columns(auto& row, auto&& visit) {
    visit({"launch", "", Role::position}, row.launch);
    visit({"launches"}, row.launches);
  }
};

struct CopyBatch {
  IdOf<Transfer> transfer;
  std::uint64_t copies = 0;

  static constexpr Table table{.name = "copy_batches",
                               .row_name = "batch of copies",
                               .meaning =
                                   "A transfer that stands for several: those that the driver made "
                                   "as one, or a summary's row.",
                               .large = true};
  static void columns(auto& row, auto&& visit) {
    visit({"transfer", "", Role::position}, row.transfer);
    visit({"copies"}, row.copies);
  }
};

}  // namespace memroof::profile
