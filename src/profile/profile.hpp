#pragma once

// The vendor-neutral tables that every input becomes and every analysis reads.

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "profile/packed_column.hpp"

namespace memroof::profile {

// A row's position in its table.
using Id = std::uint32_t;
inline constexpr Id no_id = std::numeric_limits<Id>::max();

// Times are nanoseconds on their run's clock. They can pass 2^53: subtract before using a double.
inline constexpr std::int64_t no_time = std::numeric_limits<std::int64_t>::min();

// False for NaN, and for what no 64-bit counter holds. Such a sample is read as a gap.
inline bool is_possible_count(double count) { return count >= 0 && count <= 0x1p64; }

// One recording or imported result. A merged profile has several.
struct Run {
  std::string uuid;    // empty if the source has none
  std::string source;  // "memroof", "ncu", "rocprofv3", ...
  std::string host;
  std::string command;
  std::uint32_t pass = 0;            // which rerun of the same program this is
  std::int64_t clock_origin_ns = 0;  // the time that output gives as 0
  // False where launches ran one at a time under a profiler, or only their durations are known.
  // The time between launches then means nothing.
  bool has_timeline = true;
  std::optional<int> exit_status;
  std::map<std::string, std::string> settings;  // "mode", "cache_policy", ...
};

struct Device {
  Id run = 0;
  std::string vendor;  // "nvidia", "amd", or empty if the source does not say; likewise below
  std::string name;    // "NVIDIA H200"
  std::string arch;    // "sm_90", "gfx942"
  std::string uuid;
  std::int64_t ordinal = 0;  // the source's own number for it
  // What the driver or the file reports, unchecked, keyed as in devices/properties.hpp.
  std::map<std::string, double> properties;
  std::string ceilings;  // measured ceilings as the text of a ceilings file, or empty
};

struct Process {
  Id run = 0;
  std::optional<std::int64_t> pid;
  std::optional<std::int64_t> rank;
  std::string command;
};

struct Kernel {
  std::string name;          // demangled
  std::string mangled_name;  // empty if the source has none
};

// How a kernel was launched. A grid or block of zeros is unknown.
struct Shape {
  std::array<std::uint64_t, 3> grid{};         // in blocks (workgroups), on AMD too
  std::array<std::uint32_t, 3> block{};        // in threads
  std::optional<std::uint32_t> shared_bytes;   // per block, static and dynamic
  std::optional<std::uint32_t> registers;      // per thread
  std::optional<std::uint32_t> scratch_bytes;  // per thread

  auto operator<=>(const Shape&) const = default;
};

// What kernel launches and transfers have in common.
struct Work {
  std::int64_t start_ns = no_time;  // on the device
  std::int64_t end_ns = no_time;
  Id device = 0;
  Id process = 0;
  std::uint32_t stream = 0;
  std::uint32_t graph = 0;  // the process's id of the graph that ran it, or 0
  // Shared, within a process, with the API call that issued it, and so with all other work of the
  // same graph launch. 0 is unknown.
  std::uint64_t correlation = 0;

  [[nodiscard]] bool timed() const { return start_ns != no_time && end_ns != no_time; }
  [[nodiscard]] std::int64_t duration_ns() const { return end_ns - start_ns; }
};

struct Launch : Work {
  Id kernel = 0;
  Id shape = 0;
  std::uint32_t dispatch = 0;  // the source's own number for it, else its position in its process
  // Run several times over to read counters, so start and end do not give the kernel's own time.
  bool replayed = false;
};

static_assert(sizeof(Launch) == 56, "a long run holds millions: put more in a table of its own");

// A map or unmap has the direction in which its bytes would go, and 0 bytes where it is known to
// move none, as when it maps for overwriting or unmaps what was only read. A migration is the
// driver moving pages of managed memory, and a fault the time that it took over a batch of the
// device's page faults. Both are in no_stream.
enum class TransferKind : std::uint8_t { copy, fill, map, unmap, migration, fault };
inline constexpr std::uint32_t no_stream = std::numeric_limits<std::uint32_t>::max();
enum class Direction : std::uint8_t { unknown, h2d, d2h, d2d, p2p, h2h };  // a fill is d2d
enum class HostMemory : std::uint8_t { unknown, none, pageable, pinned, managed };

struct Transfer : Work {
  TransferKind kind = TransferKind::copy;
  Direction direction = Direction::unknown;
  HostMemory host_memory = HostMemory::unknown;
  Id peer_device = no_id;  // where a p2p copy goes
  std::optional<std::uint64_t> bytes;

  [[nodiscard]] bool is_paging() const { return kind >= TransferKind::migration; }
};

// A stretch of time on a host thread.
struct HostSpan {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  Id name = 0;  // in Profile::names
  Id process = 0;
  std::uint32_t thread = 0;
};

struct ApiCall : HostSpan {
  std::uint64_t correlation = 0;
};

// An NVTX or ROCTx range. It holds the work whose API call began inside it, on any thread of its
// process: frameworks launch from worker threads.
struct Range : HostSpan {};

// The innermost call of a framework's operator, such as aten::addmm, around an API call that issued
// work. One that issued work several times has a row for each, with the same thread and times.
struct OperatorCall : HostSpan {
  Id inputs = no_id;  // in Profile::names, as text for operator_inputs.hpp; no_id if not recorded
  std::uint64_t correlation = 0;
};

// What OpenCL tells of a launch or transfer before it starts. Either time may be no_time.
struct QueueTimes {
  std::int64_t queued_ns = no_time;     // it entered the host's queue
  std::int64_t submitted_ns = no_time;  // it was handed to the device
  Id process = 0;
  std::uint64_t correlation = 0;  // that of the work, and so not 0
};

// Counters read per launch in one pass, that is in one execution of those launches. Sources that
// join their passes themselves give one table.
struct CounterTable {
  std::vector<std::string> counters;  // the vendor's names; values are in base units
  std::vector<Id> launches;           // one per row
  std::vector<double> duration_ns;    // per row, in this pass; NaN if unknown
  std::vector<double> values;         // row by row; NaN where a counter is absent

  [[nodiscard]] double at(std::size_t row, std::size_t counter) const {
    return values[row * counters.size() + counter];
  }
};

// Device-wide counters over consecutive intervals, in time order. An idle stretch may be one long
// sample. Time that no sample covers is unknown, never idle.
struct SampleSeries {
  Id device = 0;
  std::vector<std::string> counters;
  PackedColumn<std::int64_t> start_ns;
  PackedColumn<std::int64_t> end_ns;
  PackedColumn<double> values;  // sample by sample: each counter's count in that interval

  [[nodiscard]] std::size_t size() const { return start_ns.size(); }
  [[nodiscard]] double at(std::size_t sample, std::size_t counter) const {
    return values[sample * counters.size() + counter];
  }

  // One sample's counts.
  struct Counts {
    PackedColumn<double>::Iterator first, last;

    [[nodiscard]] auto begin() const { return first; }
    [[nodiscard]] auto end() const { return last; }
  };
  [[nodiscard]] Counts counts(std::size_t sample) const {
    const auto first = values.begin() + static_cast<std::ptrdiff_t>(sample * counters.size());
    return {first, first + std::ssize(counters)};
  }

  // `row` holds a count for each counter.
  template <typename Row = std::initializer_list<double>>
  void append(std::int64_t from_ns, std::int64_t to_ns, const Row& row) {
    start_ns.push_back(from_ns);
    end_ns.push_back(to_ns);
    for (const double count : row) values.push_back(count);
  }
  void append(const SampleSeries& other, std::size_t sample) {
    append(other.start_ns[sample], other.end_ns[sample], other.counts(sample));
  }

  // The samples from `first` to before `end`.
  [[nodiscard]] SampleSeries part(std::size_t first, std::size_t end) const {
    SampleSeries kept{.device = device, .counters = counters};
    for (; first < end; ++first) kept.append(*this, first);
    return kept;
  }
};

// Data that the source should hold and does not.
struct Loss {
  std::string id;    // "records-dropped", "rows-skipped", ...
  std::string text;  // a sentence for the user
  std::uint64_t count = 0;
  std::optional<std::int64_t> time_ns;
};

// Something that the user should know about how the data was collected or read.
struct Note {
  std::string id;
  std::string text;
  bool warning = true;
};

struct Profile {
  std::vector<Run> runs;
  std::vector<Device> devices;
  std::vector<Process> processes;
  std::vector<Kernel> kernels;
  std::vector<Shape> shapes;
  std::vector<std::string> names;  // of API calls, ranges and operators
  std::vector<Launch> launches;
  std::vector<Transfer> transfers;
  std::vector<ApiCall> api_calls;
  std::vector<Range> ranges;
  std::vector<CounterTable> counter_tables;
  std::vector<SampleSeries> sample_series;
  std::vector<Loss> losses;
  std::vector<Note> notes;
  // correlation_index.hpp finds the row of a launch or transfer in these two.
  std::vector<OperatorCall> operator_calls;
  std::vector<QueueTimes> queue_times;
};

}  // namespace memroof::profile
