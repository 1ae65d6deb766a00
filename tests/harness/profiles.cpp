#include "harness/profiles.hpp"

#include <cmath>
#include <sstream>

namespace memroof::harness {
namespace {

constexpr std::int64_t origin_ns = 1'798'219'719'698'370'855;  // beyond a double's precision

class Dump {
 public:
  Dump() { text.precision(17); }

  template <typename... Values>
  void row(const char* table, const Values&... values) {
    text << table;
    ((text << '|', put(values)), ...);
    text << '\n';
  }

  std::ostringstream text;

 private:
  template <typename Value>
  void put(const Value& value) {
    if constexpr (requires { text << value; }) {
      text << value;
    } else if constexpr (std::is_enum_v<Value>) {
      text << static_cast<int>(value);
    } else if constexpr (requires { value.has_value(); }) {
      value ? put(*value) : put("null");
    } else if constexpr (requires { value.second; }) {
      text << value.first << '=' << value.second;
    } else {
      for (const auto& item : value) (put(item), text << ',');
    }
  }
};

void add_activity(profile::Profile& all) {
  using profile::HostMemory;
  using profile::TransferKind;
  all.launches = {{{origin_ns, origin_ns + 5'001, 0, 0, 7, 3, 11}, 0, 0, 41, false},
                  {{origin_ns + 6'000, origin_ns + 9'000, 1, 0, 8, 0, 1ULL << 40}, 1, 1, 2, true},
                  {{profile::no_time, profile::no_time, 2, 1, 0, 0, 0}, 1, 0, 0, false}};
  all.transfers = {{{origin_ns + 10, origin_ns + 90, 0, 0, 9, 4, 12},
                    TransferKind::copy,
                    Direction::h2d,
                    HostMemory::pinned,
                    profile::no_id,
                    1ULL << 33},
                   {{origin_ns + 100, origin_ns + 200, 0, 0, 9, 0, 13},
                    TransferKind::copy,
                    Direction::p2p,
                    HostMemory::none,
                    1,
                    std::nullopt},
                   {{origin_ns + 300, origin_ns + 400, 1, 0, 9, 0, 14},
                    TransferKind::fill,
                    Direction::d2d,
                    HostMemory::none,
                    profile::no_id,
                    0}};
  all.names = {"step, \"one\"", "cudaLaunchKernel"};
  all.ranges = {{{origin_ns - 900, origin_ns + 9'500, 0, 0, 4'001}}};
  all.api_calls = {{{origin_ns - 800, origin_ns - 100, 1, 0, 4'002}, 11}};
}

}  // namespace

profile::Profile profile_with_every_field() {
  profile::Profile all;
  all.runs = {{"run-a",
               "memroof",
               "node1",
               "./app --size '2 GB'",
               0,
               origin_ns,
               true,
               3,
               {{"mode", "sample"}}},
              {"", "ncu", "", "", 2, 0, false, std::nullopt, {}}};
  all.devices = {{0,
                  "nvidia",
                  "NVIDIA H200",
                  "sm_90",
                  "GPU-1",
                  0,
                  {{"clock_hz", 1.98e9}, {"dies", 0.125}},
                  "a = 1\nb = \"2\""},
                 {0, "nvidia", "NVIDIA H200", "sm_90", "GPU-2", 5, {}, ""},
                 {1, "", "", "", "", -1, {}, ""}};
  all.processes = {{0, 884, 0, "./app"}, {1, std::nullopt, std::nullopt, ""}};
  all.kernels = {{"scale(float*, int)", "_Z5scalePfi"}, {"=cmd|' /c calc'!A0", ""}};
  all.shapes = {{{1ULL << 33, 2, 3}, {128, 4, 1}, 49'152, 32, 0}, {}};
  add_activity(all);
  all.counter_tables = {{{"dram__bytes.sum", "lts__t_sector_hit_rate.pct"},
                         {0, 2},
                         {5'001.5, NAN},
                         {1e15, 1.0 / 3, NAN, 1.234}},
                        {{"TCC_HIT_sum"}, {1}, {2'900}, {0}}};
  all.sample_series = {{0,
                        {"dram__bytes_read.sum", "dram__bytes_write.sum"},
                        {origin_ns - 7, origin_ns + 20'000, origin_ns + 5'000'000'000},
                        {origin_ns + 20'000, origin_ns + 39'990, origin_ns + 9'000'000'000},
                        {96'000'000, 0, 0.25, 1e19, 0, 256}},
                       {1, {"pcie__read_bytes.sum"}, {origin_ns}, {origin_ns + 1}, {512}}};
  all.losses = {{"records-dropped", "Records were dropped.", 17, 23'100'000},
                {"rows-skipped", "Rows.", 1, std::nullopt}};
  all.notes = {{"slow-clock", "The clock was low; 50 \u00b5s.", true},
               {"joined", "Joined.", false}};
  return all;
}

profile::Profile profile_with_optional_tables() {
  using profile::no_time;
  auto all = profile_with_every_field();
  for (const auto kind : {profile::TransferKind::map, profile::TransferKind::unmap}) {
    all.transfers.push_back({all.transfers.back(), kind, Direction::d2h});
  }
  all.names.insert(all.names.end(), {"aten::mm", "f16[8,4]{4,1}; scalar=1"});
  all.operator_calls = {{{origin_ns - 850, origin_ns - 50, 2, 0, 4'002}, 3, 11},
                        {{origin_ns - 40, origin_ns - 30, 2, 0, 4'002}, profile::no_id, 12}};
  all.launches.back().node = 7;
  all.queue_times = {{origin_ns - 700, origin_ns - 20, 0, 11},
                     {no_time, origin_ns, 0, 12},
                     {origin_ns, no_time, 1, 13}};
  return all;
}

// Structured bindings stop compiling when a table gains a field that is not dumped.
std::string dump(const profile::Profile& profile) {
  Dump out;
  for (const auto& [a, b, c, d, e, f, g, h, i] : profile.runs)
    out.row("run", a, b, c, d, e, f, g, h, i);
  for (const auto& [a, b, c, d, e, f, g, h] : profile.devices)
    out.row("device", a, b, c, d, e, f, g, h);
  for (const auto& [a, b, c, d] : profile.processes) out.row("process", a, b, c, d);
  for (const auto& [a, b] : profile.kernels) out.row("kernel", a, b);
  for (const auto& [a, b, c, d, e] : profile.shapes) out.row("shape", a, b, c, d, e);
  out.row("names", profile.names);
  for (const auto& l : profile.launches) {
    const auto& [a, b, c, d, e, f, g] = static_cast<const profile::Work&>(l);
    out.row("launch", a, b, c, d, e, f, g, l.kernel, l.shape, l.dispatch, l.replayed, l.node);
  }
  for (const auto& t : profile.transfers) {
    const auto& [a, b, c, d, e, f, g] = static_cast<const profile::Work&>(t);
    out.row("transfer", a, b, c, d, e, f, g, t.kind, t.direction, t.host_memory, t.peer_device,
            t.bytes);
  }
  for (const auto& call : profile.api_calls) {
    const auto& [a, b, c, d, e] = static_cast<const profile::HostSpan&>(call);
    out.row("call", a, b, c, d, e, call.correlation);
  }
  for (const auto& [a, b, c, d, e] : profile.ranges) out.row("range", a, b, c, d, e);
  for (const auto& call : profile.operator_calls) {
    const auto& [a, b, c, d, e] = static_cast<const profile::HostSpan&>(call);
    out.row("operator", a, b, c, d, e, call.inputs, call.correlation);
  }
  for (const auto& [a, b, c, d] : profile.queue_times) out.row("queue", a, b, c, d);
  for (const auto& [a, b, c, d] : profile.counter_tables) out.row("counters", a, b, c, d);
  for (const auto& [a, b, c, d, e] : profile.sample_series) out.row("samples", a, b, c, d, e);
  for (const auto& [a, b, c, d] : profile.losses) out.row("loss", a, b, c, d);
  for (const auto& [a, b, c] : profile.notes) out.row("note", a, b, c);
  // A table that is added later is dumped as it declares itself.
  profile::for_each_table(profile, [&]<typename Row>(const std::vector<Row>& rows) {
    if constexpr (profile::table_of<Row>.has_own_csv_file()) {
      for (const Row& row : rows) {
        profile::for_each_column(row, [&](const profile::Column& column, const auto& field) {
          out.row(std::string(column.name).c_str(), field);
        });
      }
    }
  });
  return out.text.str();
}

std::vector<std::string> note_ids(const profile::Profile& profile) {
  std::vector<std::string> ids;
  ids.reserve(profile.notes.size());
  for (const auto& note : profile.notes) ids.push_back(note.id);
  return ids;
}

std::vector<profile::Id> launches_named(const profile::Profile& profile, std::string_view part) {
  return launches_where(profile, [&](const profile::Launch& launch) {
    return profile.kernels[launch.kernel].name.find(part) != std::string::npos;
  });
}

}  // namespace memroof::harness
