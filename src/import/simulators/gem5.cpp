// board.memory.mem_ctrl0.dram.readBursts  1485  # Number of DRAM read bursts
// The objects' paths are the user's choice, so a DRAM interface is known by its statistics.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "import/simulators/readers.hpp"

namespace memroof::import::simulators {
namespace {

using Dump = std::map<std::string, Statistics>;  // by the object's path; the root's is empty

constexpr std::array<std::string_view, 13> gem5_statistics{
    "simTicks",         "sim_ticks",     "simFreq",   "sim_freq",     "dramBytesRead",
    "dramBytesWritten", "bytesReadDRAM", "bytesRead", "bytesWritten", "totMemAccLat",
    "readBursts",       "servicedByWrQ", "peakBW"};

// Under the first of the names that the object has: gem5 has renamed them twice.
std::optional<double> statistic(const Statistics& object,
                                std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const auto found = object.find(name); found != object.end()) return found->second;
  }
  return std::nullopt;
}

model::Simulation simulation_of(const InputFile& file, Dump& dump) {
  const auto ticks = statistic(dump[""], {"simTicks", "sim_ticks"});
  const auto ticks_per_s = statistic(dump[""], {"simFreq", "sim_freq"});
  if (!ticks || !(ticks_per_s > 0))
    throw support::UserError(file.path, "a dump lacks simTicks or simFreq.");
  const double tick_ns = 1e9 / *ticks_per_s;
  model::Simulation simulation{
      .format = "gem5", .total = {.read_bytes = 0, .write_bytes = 0, .time_ns = *ticks * tick_ns}};
  double controllers = 0, bursts = 0, latency_ticks = 0;
  for (const auto& [path, object] : dump) {
    const auto peak = statistic(object, {"peakBW"});
    if (!peak) continue;
    ++controllers;
    simulation.peak_bytes_per_s =
        simulation.peak_bytes_per_s.value_or(0) + 1e6 * *peak;  // labelled MiB/s
    *simulation.total.read_bytes +=
        statistic(object, {"dramBytesRead", "bytesReadDRAM", "bytesRead"}).value_or(0);
    *simulation.total.write_bytes +=
        statistic(object, {"dramBytesWritten", "bytesWritten"}).value_or(0);
    latency_ticks += statistic(object, {"totMemAccLat"}).value_or(0);
    bursts += statistic(object, {"readBursts"}).value_or(0) -
              statistic(object, {"servicedByWrQ"}).value_or(0);
  }
  if (controllers == 0) {
    throw support::UserError(
        file.path,
        "it has no DRAM controller's statistics. Simulate a MemCtrl, not a SimpleMemory.");
  }
  if (bursts > 0) simulation.total.latency_ns = latency_ticks / bursts * tick_ns;
  simulation.total.derive_rates();
  simulation.counts.emplace_back("controllers", controllers);
  return simulation;
}

}  // namespace

model::Simulation read_gem5(const InputFile& file, const Constants& /*constants*/) {
  std::vector<Dump> dumps(1);
  bool open = false;
  for (Lines lines(file.path); lines.next();) {
    if (lines.text().starts_with("---") &&
        lines.text().find("Simulation Statistics") != std::string_view::npos) {
      open = lines.text().find("Begin") != std::string_view::npos;
      if (open && !dumps.back().empty()) dumps.emplace_back();
    }
    const std::string_view path = lines.words().front();
    const std::size_t dot = path.rfind('.');
    const std::string_view name = path.substr(dot + 1);
    if (std::ranges::count(gem5_statistics, name) == 0) continue;
    if (lines.words().size() > 1 && lines.words()[1] == "nan") continue;
    dumps.back()[std::string(path.substr(0, dot + 1))][std::string(name)] = lines.number(1);
  }
  if (open)
    throw support::UserError(
        file.path, "its last dump has no end: the file is cut off, or gem5 is still running.");

  model::Simulation simulation = simulation_of(file, dumps.back());
  simulation.counts.emplace_back("dumps", static_cast<double>(dumps.size()));
  if (dumps.size() == 1) return simulation;
  for (Dump& dump : dumps) {
    simulation.parts.push_back(simulation_of(file, dump).total);
    simulation.parts.back().name = fmt::format("dump {}", simulation.parts.size());
  }
  simulation.warnings.push_back({"several-dumps"_id,
                                 "The totals are those of the last dump, which covers the time "
                                 "since the statistics were last reset."});
  return simulation;
}

}  // namespace memroof::import::simulators
