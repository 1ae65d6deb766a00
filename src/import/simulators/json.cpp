#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <istream>

#include "import/byte_stream.hpp"
#include "import/simulators/readers.hpp"
#include "import/text/json_stream.hpp"
#include "import/text/numbers.hpp"

namespace memroof::import::simulators {
namespace {

using nlohmann::json;

std::optional<double> median_of(const std::map<double, double>& histogram) {
  double remaining = 0;
  for (const auto& [value, count] : histogram) remaining += count / 2;
  for (const auto& [value, count] : histogram) {
    remaining -= count;
    if (remaining <= 0) return value;
  }
  return std::nullopt;
}

// An object of channels, or an array with one entry for each channel in each epoch.
model::Simulation dramsim3_from(const InputFile& file, const json& document,
                                const Constants& constants) {
  std::vector<Statistics> channels;
  std::map<double, double> latencies;
  for (const json& channel : document) {
    Statistics& statistics = channels.emplace_back();
    for (const auto& [name, value] : channel.items()) {
      if (value.is_number() && value >= 0) statistics[name] = value.get<double>();
    }
    if (!channel.contains("read_latency")) continue;
    for (const auto& [cycles, count] : channel.at("read_latency").items()) {
      if (const auto value = text::parse_number(cycles)) latencies[*value] += count.get<double>();
    }
  }
  model::Simulation simulation = dramsim3_simulation(file, channels, constants);
  if (const auto median = median_of(latencies))
    simulation.counts.emplace_back("median_read_latency_cycles", *median);
  return simulation;
}

// {"<read %>": [[GB/s, ns], ...]}
model::Simulation mess_from(const InputFile& file, const json& document) {
  std::vector<model::LoadCurve> curves;
  for (const auto& [read_pct, points] : document.items()) {
    model::LoadCurve& curve = curves.emplace_back();
    if (const auto pct = text::parse_number(read_pct)) curve.read_share = *pct / 100;
    for (const json& point : points)
      curve.points.push_back({1e9 * point.at(0).get<double>(), point.at(1).get<double>()});
  }
  return mess_simulation(file, std::move(curves));
}

// The document is held whole, and takes several times its size.
json parsed_document(const InputFile& file) {
  constexpr std::uintmax_t largest_bytes = std::uintmax_t{256} << 20;
  ByteStream counted(file.path);
  for (std::vector<char> block(std::size_t{1} << 16); counted.read(block) > 0;) {
    if (counted.bytes_read() <= largest_bytes) continue;
    throw support::UserError(
        file.path, fmt::format("it is larger than the limit of {} MiB for a simulator's JSON. Give "
                               "the final statistics, not those of each epoch.",
                               largest_bytes >> 20));
  }
  text::read_json_sections(file.path, {});  // applies the limits, and places any fault
  ByteStream bytes(file.path);
  std::istream stream(&bytes);
  return json::parse(stream);
}

}  // namespace

model::Simulation read_json(const InputFile& file, const Constants& constants) {
  try {
    const json document = parsed_document(file);
    if (!document.empty() && document.front().contains("num_cycles"))
      return dramsim3_from(file, document, constants);
    if (!document.empty() && document.front().is_array() &&
        text::parse_number(document.begin().key()))
      return mess_from(file, document);
  } catch (const json::exception& error) {
    // [json.exception.type_error.302] type must be number, but is string
    const std::string_view words = error.what();
    throw support::UserError(
        file.path, fmt::format("its JSON is not laid out as the simulator writes it: {:.200}. Give "
                               "the simulator's own file.",
                               words.substr(words.find(' ') + 1)));
  }
  throw support::UserError(file.path,
                           "this JSON is neither DRAMsim3's statistics nor Mess curves. A ceilings "
                           "file goes after --against.");
}

}  // namespace memroof::import::simulators
