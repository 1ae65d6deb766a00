#pragma once

// The records of a spool file. Each is one of these structs, copied as it lies in memory, and then
// a tail of text or numbers. Readers skip types that they do not know, so a change of layout needs
// a new type.

#include <array>
#include <cstdint>

namespace memroof::spool {

enum class Type : std::uint8_t {
  setting = 1,
  process,
  device,
  name,
  kernel,
  transfer,
  api_call,
  range_start,
  range_end,
  counter_names,
  sample,
  counted_launch,
  note,
  loss,
  end,
  placement,
  opencl_device,
  opencl_command,
  tracing,
  paging,
  site,
  observation,
  footprint,
  memory_buffer,
  release,
  extent,
  instruction,
  cubin,
  copy_batch,
};

// Tail: a key and its value, as two texts.
struct Setting {
  static constexpr Type type = Type::setting;
};

// Tail: its command line.
struct Process {
  static constexpr Type type = Type::process;
  std::int64_t pid;
};

// Where the process before it runs. Tail: its host's name.
struct Placement {
  static constexpr Type type = Type::placement;
  std::int64_t rank;  // negative if it has none
};

// The process has started CUDA or OpenCL, so if its file is cut short, GPU work may be missing.
struct Tracing {
  static constexpr Type type = Type::tracing;
};

// Tail: its UUID and its name. Zero is unknown.
struct Device {
  static constexpr Type type = Type::device;
  std::uint32_t id;                  // as the other records of this file name it
  std::uint32_t compute_capability;  // 90 for 9.0
  std::uint32_t compute_units;
  std::uint32_t waves_per_unit;
  std::uint32_t clock_khz;
  std::uint32_t memory_clock_khz;
  std::uint32_t memory_bus_bits;
  std::uint32_t l2_bytes;
  std::uint64_t memory_bytes;
};

// Tail: a text, which later records of this file give by its position among the names.
struct Name {
  static constexpr Type type = Type::name;
};

// Tail, in a graph: its node there, as 16 bits that count from 1, and then perhaps 32 bits for the
// site at which that node was captured.
struct Kernel {
  static constexpr Type type = Type::kernel;
  std::int64_t start_ns;
  std::int64_t end_ns;
  std::uint32_t device;
  std::uint32_t stream;
  std::uint32_t graph;
  std::uint32_t correlation;
  std::uint32_t name;  // mangled
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint16_t, 3> block;
  std::uint16_t registers;
  std::uint32_t shared_bytes;
  std::uint32_t scratch_bytes;
};

enum class Memory : std::uint8_t { unknown, device, pageable, pinned, managed };
enum class Movement : std::uint8_t { unknown, fill, h2d, d2h, d2d, p2p, h2h };

// Tail, in a graph: perhaps 32 bits for the site at which it was captured.
struct Transfer {
  static constexpr Type type = Type::transfer;
  std::int64_t start_ns;
  std::int64_t end_ns;
  std::uint32_t device;
  std::uint32_t stream;
  std::uint32_t graph;
  std::uint32_t correlation;
  std::uint64_t bytes;
  std::uint32_t peer_device;  // where a p2p copy goes
  Movement movement;
  Memory source;
  Memory destination;
  std::uint8_t unused;
};

// The transfer before it stands for this many copies, which the driver made as one.
struct CopyBatch {
  static constexpr Type type = Type::copy_batch;
  std::uint64_t copies;
};

// Managed memory at work: pages that the driver moved, or a batch of the device's page faults.
struct Paging {
  static constexpr Type type = Type::paging;
  std::int64_t start_ns;
  std::int64_t end_ns;
  std::uint64_t bytes;
  std::uint32_t device;
  std::uint32_t peer_device;  // where pages go that move between devices
  Movement movement;          // unknown for faults
  std::array<std::uint8_t, 7> unused;
};

struct ApiCall {
  static constexpr Type type = Type::api_call;
  std::int64_t start_ns;
  std::int64_t end_ns;
  std::uint32_t name;
  std::uint32_t thread;
  std::uint64_t correlation;
};

// Tail: its UUID and its name. Zero and an empty text are unknown.
struct OpenclDevice {
  static constexpr Type type = Type::opencl_device;
  std::uint32_t id;             // as the commands of this file name it
  std::uint32_t ordinal;        // within its platform
  std::uint32_t pci_vendor_id;  // 0 for a CPU
  std::uint32_t compute_units;
  std::uint64_t clock_khz;
  std::uint64_t memory_bytes;
};

enum class OpenclWork : std::uint8_t { kernel, transfer, map, unmap };

// A command, with the call that enqueued it.
struct OpenclCommand {
  static constexpr Type type = Type::opencl_command;
  ApiCall call;
  std::int64_t queued_ns;  // these four are on the device's clock
  std::int64_t submitted_ns;
  std::int64_t start_ns;
  std::int64_t end_ns;
  std::uint64_t bytes;  // that it moves; of a kernel, the local memory of a work-group
  std::array<std::uint64_t, 3> global_size;
  std::array<std::uint32_t, 3> local_size;  // zeros where the driver chose
  std::uint32_t kernel_name;
  std::uint32_t device;
  std::uint32_t queue;
  OpenclWork work;
  Movement movement;
  Memory host_memory;
  std::array<std::uint8_t, 5> unused;
};

enum class Phase : std::uint8_t { none, forward, backward, optimiser };

// Where work was issued. Later records of this file give it by its position among the sites.
struct Site {
  static constexpr Type type = Type::site;
  // These six are names, and an empty one is unknown. spool/stack.hpp has the text of a stack.
  std::uint32_t stack;
  std::uint32_t model;   // the class of the outermost module
  std::uint32_t module;  // the path from there to the innermost one
  std::uint32_t module_class;
  std::uint32_t operator_name;
  std::uint32_t inputs;  // as in profile/operator_inputs.hpp, with PyTorch's words for the types
  Phase phase;
  std::uint8_t continues;  // this call of the operator has launched a kernel already
  std::array<std::uint8_t, 2> unused;
};
inline constexpr std::uint32_t no_site = UINT32_MAX;

// A call that issued work while sites were being learned, and was slowed by that.
struct Observation {
  static constexpr Type type = Type::observation;
  std::uint64_t correlation;
  std::uint32_t site;    // or no_site
  std::uint32_t spell;   // of learning, counted from 1; within one, every call is observed
  std::int64_t cost_ns;  // the time that learning has taken since the observation before
};

enum class FootprintWork : std::uint8_t { kernel, device_copy, other_transfer };

// What hid some of a launch's accesses. Such a launch has no extents and no instructions.
enum class Gap : std::uint8_t { none, tensor_map, texture, other_access, no_code, no_room, failed };

// A launch or a transfer in footprint mode. Its extents and instructions follow it.
struct Footprint {
  static constexpr Type type = Type::footprint;
  std::uint64_t occurrence;  // how many launches of this kernel, grid and block came before it
  std::int64_t slowed_ns;    // the time that it took under measurement
  std::int64_t cost_ns;      // the time of patching and reading out
  std::uint32_t position;    // among work of which nothing was left out; 0 starts anew
  std::uint32_t period;      // the launches in a step of the loop that is measured, or 0
  std::uint32_t device;
  std::uint32_t name;  // mangled
  std::uint32_t site;  // or no_site
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block;
  FootprintWork work;
  Gap gap;
  std::array<std::uint8_t, 2> unused;
};

// An allocation or a tensor. Later records of this file give it by its position among these.
struct MemoryBuffer {
  static constexpr Type type = Type::memory_buffer;
  std::uint64_t bytes;  // 0 stands for all memory whose allocation was not seen
  std::uint32_t site;   // or no_site
  std::uint8_t is_tensor;
  std::uint8_t is_managed;
  std::array<std::uint8_t, 2> unused;
};

// The buffer was freed, and no work came between the last footprint and that.
struct Release {
  static constexpr Type type = Type::release;
  std::uint32_t buffer;
};

// A stretch of a buffer that was read or written. It has holes if `bytes` is less than its span.
struct Extent {
  static constexpr Type type = Type::extent;
  std::uint64_t offset;
  std::uint64_t span_bytes;
  std::uint64_t bytes;
  std::uint32_t buffer;
  std::uint8_t written;
  std::array<std::uint8_t, 3> unused;
};

inline constexpr std::uint32_t no_number = UINT32_MAX;

// What one instruction of the kernel asked for, over all its threads.
struct Instruction {
  static constexpr Type type = Type::instruction;
  std::uint64_t address;  // in the cubin's line table
  std::uint64_t asked_bytes;
  std::uint64_t sector_bytes;  // of the sectors that each warp's request touched
  std::uint32_t buffer;        // or no_number
  std::uint32_t cubin;         // by its position among the cubins, or no_number
  std::uint8_t written;
  std::array<std::uint8_t, 7> unused;
};

// Tail: a module with a line table, whose relocations are applied.
struct Cubin {
  static constexpr Type type = Type::cubin;
};

// A range's two ends are separate records, so that a crash keeps the ranges that were open.
struct RangeStart {
  static constexpr Type type = Type::range_start;
  std::int64_t time_ns;
  std::uint64_t id;
  std::uint32_t name;
  std::uint32_t thread;
};

struct RangeEnd {
  static constexpr Type type = Type::range_end;
  std::int64_t time_ns;
  std::uint64_t id;
};

// Tail: the counters that this device's samples or counted launches hold, as texts.
struct CounterNames {
  static constexpr Type type = Type::counter_names;
  std::uint64_t device;
};

// Tail: a double for each counter.
struct Sample {
  static constexpr Type type = Type::sample;
  std::int64_t start_ns;
  std::int64_t end_ns;
  std::uint64_t device;
};

// A launch that was replayed to count it, and so not traced: its times span the whole replay.
// Tail: a double for each counter.
struct CountedLaunch {
  static constexpr Type type = Type::counted_launch;
  Kernel kernel;
};

// Of those counters, the one that gives the kernel's own time.
inline constexpr const char* duration_counter = "gpu__time_duration.sum";

// Tail: an id and a sentence for the user.
struct Note {
  static constexpr Type type = Type::note;
};

// Tail: an id and a sentence for the user.
struct Loss {
  static constexpr Type type = Type::loss;
  std::uint64_t count;
};

// The writer finished. A file without it was cut short.
struct End {
  static constexpr Type type = Type::end;
};

}  // namespace memroof::spool
