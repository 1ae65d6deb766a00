#include "import/formats/nsys/capture.hpp"

#include <fmt/ranges.h>

#include "devices/properties.hpp"
#include "import/builder_helpers.hpp"
#include "import/timeline/limits.hpp"

namespace memroof::import::nsys {
namespace {

constexpr int thread_bits = 24;

std::int64_t pid_in(std::int64_t global_id) { return (global_id >> thread_bits) & 0xffffff; }

}  // namespace

Capture::Capture(support::sqlite::Database database)
    : database_(std::move(database)),
      find_text_(database_.prepare("SELECT value FROM StringIds WHERE id = ?")) {
  profile::Run run{.source = "nsys"};
  for (auto row = select("TARGET_INFO_SYSTEM_ENV", {"name", "value"}); row.step();) {
    if (row.text(0) == "Hostname") run.host = row.text(1);
  }
  builder.profile.runs.push_back(run);
  for (auto row = select("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}); row.step();) {
    if (row.integer(0) > 0 && row.integer(0) < timeline::latest_ns)
      session_start_ns_ = row.integer(0);
  }
  for (auto row = select("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}); row.step();) {
    if (!row.is_null(2)) gpus_[{row.integer(0), row.integer(1)}] = row.integer(2);
  }
}

support::sqlite::Statement Capture::select(std::string_view table,
                                           std::initializer_list<std::string_view> columns) const {
  if (!database_.has_table(table)) return database_.prepare("SELECT NULL WHERE 0");
  std::vector<std::string> terms;
  for (const std::string_view column : columns)
    terms.push_back(database_.has_column(table, column) ? fmt::format("\"{}\"", column) : "NULL");
  return database_.prepare(fmt::format("SELECT {} FROM {}", fmt::join(terms, ", "), table));
}

const std::string& Capture::text(std::int64_t string_id) {
  const auto [place, is_new] = texts_.try_emplace(string_id);
  if (is_new) {
    find_text_.bind(1, string_id);
    while (find_text_.step()) place->second = find_text_.text(0);
  }
  return place->second;
}

std::optional<profile::Id> Capture::known_process(std::int64_t global_id) const {
  const auto found = processes_.find(global_id >> thread_bits);
  return found == processes_.end() ? std::nullopt : std::optional(found->second);
}

profile::Id Capture::process(std::int64_t global_id) {
  if (const auto known = known_process(global_id)) return *known;
  return processes_[global_id >> thread_bits] =
             profile::append(builder.profile.processes, {.pid = pid_in(global_id)});
}

// With CUDA_VISIBLE_DEVICES, each rank may call its own GPU device 0.
profile::Id Capture::device(std::int64_t global_id, std::int64_t cuda_device) {
  const auto mapped = gpus_.find({pid_in(global_id), cuda_device});
  const std::int64_t gpu = mapped == gpus_.end() ? cuda_device : mapped->second;
  if (const auto known = devices_.find(gpu); known != devices_.end()) return known->second;
  return devices_[gpu] = profile::append(builder.profile.devices, described_gpu(gpu));
}

profile::Device Capture::described_gpu(std::int64_t gpu) const {
  namespace property = devices::property;
  constexpr std::array properties = {
      property::l2_bytes,      property::memory_bytes,  property::hbm_peak_bytes_per_s,
      property::clock_hz,      property::compute_units, property::wave_size,
      property::waves_per_unit};
  profile::Device device{.vendor = "nvidia", .ordinal = gpu};
  for (auto row =
           select("TARGET_INFO_GPU", {"id", "name", "uuid", "computeMajor", "computeMinor",
                                      "l2CacheSize", "totalMemory", "memoryBandwidth", "clockRate",
                                      "smCount", "threadsPerWarp", "maxWarpsPerSm"});
       row.step();) {
    if (row.integer(0) != gpu) continue;
    device.name = row.text(1);
    if (!row.text(2).empty()) device.uuid = fmt::format("GPU-{}", row.text(2));
    if (!row.is_null(3)) device.arch = fmt::format("sm_{}{}", row.integer(3), row.integer(4));
    for (int column = 5; const char* key : properties) set_fact(device, key, row.real(column++));
  }
  return device;
}

std::optional<std::pair<std::int64_t, std::int64_t>> Capture::span(
    const support::sqlite::Statement& row) const {
  if (row.is_null(0) || row.is_null(1) || !timeline::is_usable_span(row.integer(0), row.integer(1)))
    return std::nullopt;
  if (row.integer(0) == 0 && row.integer(1) == 0) return std::nullopt;  // CUPTI could not time it
  return std::pair(session_start_ns_ + row.integer(0), session_start_ns_ + row.integer(1));
}

}  // namespace memroof::import::nsys
