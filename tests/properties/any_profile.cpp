#include "properties/any_profile.hpp"

#include <algorithm>
#include <cmath>

#include "harness/profiles.hpp"
#include "profile/builder.hpp"
#include "properties/property.hpp"

namespace memroof::properties {
namespace {

using profile::Id;

constexpr std::int64_t origin_ns = 1'798'219'702'000'000'001;
constexpr std::int64_t us = 1000;

Id any_id(std::size_t rows) {
  return static_cast<Id>(any_between(0, static_cast<std::int64_t>(rows) - 1));
}

// Traffic that the samples will hold.
struct Flow {
  std::int64_t start_ns;
  std::int64_t end_ns;
  double read_per_ns;
  double written_per_ns;
};

class ProfileMaker {
 public:
  explicit ProfileMaker(const Wishes& wishes) : wishes_(wishes) {}

  profile::Profile make() {
    add_places();
    add_quiet_kernels();
    for (auto bursts = 1 + any_count(24); bursts > 0; --bursts) add_burst();
    add_quiet_kernels();
    for (auto ranges = any_count(5); ranges > 0; --ranges) add_range();
    for (Id device = 0; device < tables_.devices.size(); ++device) {
      if (wishes_.wholly_sampled || !one_time_in(4)) add_samples(device);
    }
    if (!wishes_.wholly_sampled && one_time_in(2)) add_counter_passes();
    if (wishes_.with_sites) add_sites();
    if (one_time_in(4)) builder_.lose({"records-dropped", any_name(), 3, 5 * us});
    if (one_time_in(4)) tables_.notes.push_back({"remark", any_name(), one_time_in(2)});
    return builder_.finish();
  }

 private:
  [[nodiscard]] std::string any_name() const {
    if (!one_time_in(3)) return any_of({"gemm", "norm", "attention"});
    return any_of({"void scale<float, 4>(float*, int)", "say \"hi\"; twice", "=SUM(A1)", "'-1",
                   "two\nlines", wishes_.fit_for_csv ? "a\tb" : "two\r\nlines",
                   wishes_.fit_for_csv ? "a b" : " padded\t", "\u00b5\u6838", "1,5", "N/A",
                   "#comment", "name", "a\\", "ncclAllReduce"});
  }

  void add_places() {
    tables_.runs.push_back({.uuid = "run",
                            .source = "memroof",
                            .host = "node",
                            .command = any_name(),
                            .exit_status = 0,
                            .settings = {{"mode", any_name()}}});
    for (auto devices = any_between(1, wishes_.devices), ordinal = 0L; ordinal < devices;
         ++ordinal) {
      tables_.devices.push_back({.vendor = "nvidia",
                                 .name = any_of({"NVIDIA H200", "NVIDIA Unheard-of"}),
                                 .arch = "sm_90",
                                 .uuid = "GPU-" + std::to_string(ordinal),
                                 .ordinal = ordinal,
                                 .properties = {{"compute_units", 132}}});
    }
    for (auto processes = any_between(1, 3), rank = 0L; rank < processes; ++rank)
      tables_.processes.push_back({.pid = 100 + rank, .rank = rank, .command = any_name()});
    reached_ns_.assign(tables_.devices.size(), origin_ns);
    last_start_ns_ = reached_ns_;
    flows_.resize(tables_.devices.size());
    dispatches_.resize(tables_.processes.size());
  }

  void add_quiet_kernels() {
    for (Id device = 0; wishes_.wholly_sampled && device < tables_.devices.size(); ++device) {
      std::int64_t& time_ns = reached_ns_[device];
      tables_.launches.push_back({{time_ns, time_ns + 400 * us, device},
                                  builder_.kernel("quiet"),
                                  builder_.shape({}),
                                  dispatches_[0]++});
      last_start_ns_[device] = time_ns += 400 * us;
    }
  }

  // Work of one process and stream: one graph launch, or each piece with a call of its own.
  void add_burst() {
    profile::Work work{.device = any_id(tables_.devices.size()),
                       .process = any_id(tables_.processes.size()),
                       .stream = any_of({7U, 8U, 0U}),
                       .graph = any_of({0U, 0U, 1U, 2U})};
    for (auto pieces = any_between(1, 4); pieces > 0; --pieces) {
      place_in_time(work);
      if (work.graph == 0 || work.correlation == 0) issue(work);
      one_time_in(5) ? add_transfer(work) : add_launch(work);
    }
  }

  void place_in_time(profile::Work& work) {
    std::int64_t& reached_ns = reached_ns_[work.device];
    std::int64_t& last_ns = last_start_ns_[work.device];
    work.start_ns = last_ns = any_of({reached_ns, reached_ns + 1300, reached_ns + 170 * us, last_ns,
                                      last_ns + (reached_ns - last_ns) / 2});
    work.end_ns = work.start_ns + any_of({30 * us, 3 * us, 140 * us, any_between(1, 60 * us), 0L});
    reached_ns = std::max(reached_ns, work.end_ns);
    flows_[work.device].push_back(
        {work.start_ns, work.end_ns, any_of({2000.0, 0.0, 310.5}), any_of({0.0, 700.0})});
    if (!wishes_.wholly_sampled && one_time_in(30)) work.start_ns = work.end_ns = profile::no_time;
  }

  void issue(profile::Work& work) {
    work.correlation = one_time_in(10) ? 0 : ++correlation_;
    if (work.correlation == 0 || one_time_in(10)) return;
    host_ns_ += any_of({5 * us, 0L});
    profile::HostSpan span{host_ns_, host_ns_ + 3 * us, builder_.name("launch"), work.process,
                           any_of({1U, 2U})};
    tables_.api_calls.push_back({span, work.correlation});
    if (one_time_in(8))
      tables_.queue_times.push_back({host_ns_, host_ns_ + us, work.process, work.correlation});
    if (!one_time_in(4)) return;
    span.name = builder_.name("aten::mm");
    const Id inputs = one_time_in(4) ? profile::no_id : builder_.name("f32[64,512]; f32[512,4096]");
    tables_.operator_calls.push_back({span, inputs, work.correlation});
  }

  void add_launch(const profile::Work& work) {
    const Id kernel = one_time_in(8) ? builder_.kernel("scale(float*, int)", "_Z5scalePfi")
                                     : builder_.kernel(any_name());
    const auto shape = any_of<profile::Shape>(
        {{{4096, 1, 1}, {256, 1, 1}, 0, 32, 0}, {{2, 3, 1ULL << 33}, {32, 4, 1}, 49'152, 255}, {}});
    tables_.launches.push_back({work, kernel, builder_.shape(shape), dispatches_[work.process]++});
  }

  void add_transfer(const profile::Work& work) {
    using enum profile::TransferKind;
    using Way = Direction;
    using Host = profile::HostMemory;
    const auto [kind, direction, host_memory] =
        any_of<std::tuple<profile::TransferKind, Way, Host>>({{copy, Way::h2d, Host::pinned},
                                                              {copy, Way::d2h, Host::pageable},
                                                              {copy, Way::d2d, Host::none},
                                                              {copy, Way::p2p, Host::none},
                                                              {copy, Way::h2h, Host::managed},
                                                              {copy, Way::unknown, Host::unknown},
                                                              {fill, Way::d2d, Host::none},
                                                              {fill, Way::d2h, Host::pinned},
                                                              {map, Way::d2h, Host::unknown},
                                                              {unmap, Way::h2d, Host::pinned}});
    const bool to_peer = direction == Way::p2p && !wishes_.wholly_sampled;
    tables_.transfers.push_back({work, kind, direction, host_memory,
                                 to_peer ? any_id(tables_.devices.size()) : profile::no_id,
                                 any_of<std::optional<std::uint64_t>>({1 << 20, 64, 0, {}})});
  }

  void add_sites() {
    const auto name_or_none = [&](const char* one, const char* other) -> Id {
      return one_time_in(4) ? profile::no_id : builder_.name(any_of({one, other}));
    };
    for (auto sites = any_between(1, 6); sites > 0; --sites) {
      const Id caller =
          tables_.frames.empty() || one_time_in(3) ? profile::no_id : any_id(tables_.frames.size());
      const Id stack = profile::append(
          tables_.frames,
          profile::Frame{caller, builder_.name(any_of({"model.py", "torch/nn/x.py"})),
                         any_of({0U, 7U, 9U}), builder_.name(any_name())});
      tables_.sites.push_back(
          {stack, name_or_none("Model", "Adam"), name_or_none("layers.0.mlp", "layers.1"),
           name_or_none("Linear", "Norm"), name_or_none("aten::mm", "aten::add"),
           name_or_none("f32[64,512]; f32[512,4096]", "list"),
           any_of({profile::Phase::forward, profile::Phase::backward})});
    }
    for (Id row = 0; row < tables_.launches.size(); ++row) {
      if (!one_time_in(5)) tables_.launch_sites.push_back({row, any_id(tables_.sites.size())});
    }
    for (Id row = 0; row < tables_.transfers.size(); ++row) {
      if (!one_time_in(5)) tables_.transfer_sites.push_back({row, any_id(tables_.sites.size())});
    }
  }

  void add_range() {
    const std::int64_t start_ns = any_between(first_host_ns, host_ns_);
    tables_.ranges.push_back({{start_ns, any_between(start_ns, host_ns_ + 1),
                               builder_.name(any_name()), any_id(tables_.processes.size()), 1}});
  }

  [[nodiscard]] std::array<double, 2> bytes_in(Id device, std::int64_t from_ns,
                                               std::int64_t to_ns) const {
    std::array<double, 2> bytes{};
    for (const Flow& flow : flows_[device]) {
      const auto time_ns = static_cast<double>(
          std::max(0L, std::min(to_ns, flow.end_ns) - std::max(from_ns, flow.start_ns)));
      bytes = {bytes[0] + flow.read_per_ns * time_ns, bytes[1] + flow.written_per_ns * time_ns};
    }
    return bytes;
  }

  void add_samples(Id device) {
    const bool flawless = wishes_.wholly_sampled;
    const std::int64_t interval_ns = any_of({20 * us, 7 * us + 1, 100 * us});
    const std::int64_t margin_ns = flawless ? 200 * us : any_of({200 * us, 0L, -50 * us});
    const std::int64_t shift_ns = any_of({0L, 3 * us, -9 * us});
    if (one_time_in(2)) {  // untraced work, or write-backs
      const std::int64_t edge_ns = flawless ? 300 * us : 0;
      flows_[device].push_back(
          {origin_ns + edge_ns, reached_ns_[device] - edge_ns, any_of({0.5, 900.0}), 3});
    }
    const std::int64_t flaws_every = flawless ? 0 : any_of({0, 37, 5});
    const bool unreadable = !wishes_.fit_for_csv && one_time_in(3);
    profile::SampleSeries series{device, {"dram__bytes_read.sum", "dram__bytes_write.sum"}};
    for (std::int64_t at_ns = origin_ns - margin_ns, sample = 1;
         at_ns < reached_ns_[device] + margin_ns; at_ns += interval_ns, ++sample) {
      auto bytes = bytes_in(device, at_ns - shift_ns, at_ns - shift_ns + interval_ns);
      if (flaws_every > 0 && sample % flaws_every == 0) {
        if (!unreadable) continue;
        bytes[1] = NAN;
      }
      series.append(at_ns, at_ns + interval_ns, bytes);
    }
    if (series.size() > 0) tables_.sample_series.push_back(std::move(series));
  }

  void add_counter_passes() {
    const bool replays = one_time_in(3);
    for (const auto& counters :
         {std::vector<std::string>{"dram__bytes_read.sum", "dram__bytes_write.sum"},
          std::vector<std::string>{"lts__t_sectors_srcunit_tex.sum", "l1tex__t_sectors.sum"}}) {
      profile::CounterTable table{counters};
      for (Id row = 0; row < tables_.launches.size(); ++row) {
        if (!one_time_in(2)) continue;
        tables_.launches[row].replayed = replays;
        table.launches.push_back(row);
        table.duration_ns.push_back(any_of<double>({31e3, 4e3, 150e3 / 7, NAN}));
        table.values.push_back(32 * static_cast<double>(any_between(0, 1 << 21)));
        table.values.push_back(any_of<double>({4096, 0, 1e7 / 3, NAN}));
      }
      if (!table.launches.empty()) tables_.counter_tables.push_back(std::move(table));
    }
  }

  static constexpr std::int64_t first_host_ns = origin_ns - 500 * us;

  Wishes wishes_;
  profile::Builder builder_;
  profile::Profile& tables_ = builder_.profile;
  // These three are by device.
  std::vector<std::int64_t> reached_ns_;
  std::vector<std::int64_t> last_start_ns_;
  std::vector<std::vector<Flow>> flows_;
  std::vector<std::uint32_t> dispatches_;  // by process
  std::int64_t host_ns_ = first_host_ns;
  std::uint64_t correlation_ = 0;
};

// Returns where each row went.
template <typename Row>
std::vector<Id> reorder(std::vector<Row>& table) {
  const std::vector<Id> places = any_order(table.size());
  const std::vector<Row> before = table;
  for (std::size_t row = 0; row < before.size(); ++row) table[places[row]] = before[row];
  return places;
}

void reorder_counter_rows(profile::CounterTable& table, const std::vector<Id>& launches) {
  const profile::CounterTable before = table;
  const std::size_t width = table.counters.size();
  for (std::size_t row = 0; const Id place : any_order(table.launches.size())) {
    table.launches[place] = launches[before.launches[row]];
    table.duration_ns[place] = before.duration_ns[row];
    std::copy_n(&before.values[row++ * width], width, &table.values[place * width]);
  }
}

}  // namespace

profile::Profile any_profile(const Wishes& wishes) {
  profile::Profile made = ProfileMaker(wishes).make();
  describe_case(harness::dump(made));
  return made;
}

profile::Profile reordered(profile::Profile profile) {
  const auto devices = reorder(profile.devices);
  const auto processes = reorder(profile.processes);
  const auto kernels = reorder(profile.kernels);
  const auto shapes = reorder(profile.shapes);
  const auto launches = reorder(profile.launches);
  const auto reorder_with_processes = [&](auto&... tables) {
    (reorder(tables), ...);
    (std::ranges::for_each(tables, [&](auto& row) { row.process = processes[row.process]; }), ...);
  };
  reorder_with_processes(profile.transfers, profile.api_calls, profile.ranges,
                         profile.operator_calls, profile.queue_times);
  reorder(profile.sample_series);
  for (profile::Launch& launch : profile.launches) {
    launch.device = devices[launch.device];
    launch.process = processes[launch.process];
    launch.kernel = kernels[launch.kernel];
    launch.shape = shapes[launch.shape];
  }
  for (profile::Transfer& transfer : profile.transfers) {
    transfer.device = devices[transfer.device];
    if (transfer.peer_device != profile::no_id)
      transfer.peer_device = devices[transfer.peer_device];
  }
  for (auto& series : profile.sample_series) series.device = devices[series.device];
  for (auto& table : profile.counter_tables) reorder_counter_rows(table, launches);
  describe_case("reordered:\n" + harness::dump(profile));
  return profile;
}

}  // namespace memroof::properties
