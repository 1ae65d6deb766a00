#pragma once

// One execution of a program in AMD's terms, which every AMD format fills.

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string_view>

#include "import/format.hpp"
#include "import/formats/amd/names.hpp"
#include "import/name_map.hpp"
#include "import/timeline/rounding.hpp"
#include "profile/builder.hpp"

namespace memroof::import::amd {

struct Times {
  std::int64_t start_ns = profile::no_time;
  std::int64_t end_ns = profile::no_time;
  bool rounded = false;  // written as 8.1097E+14

  auto operator<=>(const Times&) const = default;
};

// Who did something, and when.
struct Event {
  Times times;
  std::optional<std::int64_t> pid;  // without one, the execution's first process
  std::int64_t thread = 0;
  std::int64_t stream = 0;
  std::int64_t correlation = 0;
};

struct Dispatch : Event {
  std::string_view kernel;
  std::optional<std::int64_t> id;
  std::int64_t agent = 0;
  std::array<std::int64_t, 3> grid_items{};  // work-items, not workgroups; zeros are unknown
  std::array<std::int64_t, 3> workgroup{};
  std::optional<std::int64_t> lds_bytes;
  std::optional<std::int64_t> scratch_bytes;
  std::optional<std::int64_t> vector_registers;
  std::optional<std::int64_t> accumulation_registers;
};

struct Copy : Event {
  std::string_view operation;  // "MEMORY_COPY_HOST_TO_DEVICE", "CopyHostToDevice", "FillBuffer"
  std::int64_t source_agent = 0;
  std::int64_t destination_agent = 0;
  std::optional<std::int64_t> bytes;
};

// The GPUs that a source describes, by the numbers that its records give them.
struct Agents {
  std::map<std::int64_t, profile::Device> by_number;
  std::map<std::int64_t, std::int64_t> numbers_of_nodes;  // for records that give the driver's node
  std::optional<profile::Device> any;                     // stands for every other number
};

class Execution {
 public:
  Execution(std::filesystem::path origin, std::string_view source, Agents agents);

  profile::Run& run() { return builder_.profile.runs.front(); }
  [[nodiscard]] const profile::Profile& profile() const { return builder_.profile; }

  profile::Id process(std::optional<std::int64_t> pid);
  profile::Id add_launch(const Dispatch& dispatch);
  void add_copy(const Copy& copy);
  void add_call(std::string_view function, const Event& event);
  // A call, or a ROCTx range if the domain is one of the MARKER ones.
  void add_host_event(std::string_view domain, std::string_view name, const Event& event);
  // Each row's duration becomes that of its launch. `channels` is the most that a counter had.
  void add_counters(profile::CounterTable table, std::size_t channels);
  void note(profile::Note note) { builder_.profile.notes.push_back(std::move(note)); }
  void lose(const profile::Loss& loss) { builder_.lose(loss); }

  Part finish();

 private:
  profile::Id device(std::int64_t agent);
  profile::Id kernel(std::string_view recorded);
  profile::Work work(const Event& event, std::int64_t agent);
  std::optional<profile::HostSpan> host_span(std::string_view name, const Event& event);
  void note_unusable_times();

  std::filesystem::path origin_;
  Agents agents_;
  profile::Builder builder_;
  std::map<std::int64_t, profile::Id> devices_;
  NameMap<profile::Id> kernels_;
  timeline::RoundingWatch launch_times_, copy_times_, call_times_;  // each may have its own file
  std::uint64_t rounded_times_ = 0;
  std::uint64_t impossible_times_ = 0;
};

}  // namespace memroof::import::amd
