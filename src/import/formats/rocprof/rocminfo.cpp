#include "import/formats/rocprof/rocminfo.hpp"

#include <charconv>
#include <vector>

#include "devices/properties.hpp"
#include "import/builder_helpers.hpp"
#include "import/formats/amd/device_facts.hpp"
#include "import/text/records.hpp"
#include "support/text.hpp"

namespace memroof::import::rocprof {
namespace {

using AgentFields = std::map<std::string, std::string, std::less<>>;

// 29708, for "29708(0x740c)".
std::optional<int> leading_number(std::string_view value) {
  int number = 0;
  const auto parsed = std::from_chars(value.data(), value.data() + value.size(), number);
  return parsed.ec == std::errc{} ? std::optional(number) : std::nullopt;
}

std::string_view rocminfo_field(const AgentFields& fields, std::string_view key) {
  const auto found = fields.find(key);
  return found == fields.end() ? std::string_view() : found->second;
}

profile::Device rocminfo_device(const AgentFields& fields) {
  namespace property = devices::property;
  profile::Device device{.name = std::string(rocminfo_field(fields, "MarketingName")),
                         .arch = amd::gfx_target(rocminfo_field(fields, "Name"))};
  const auto number = [&](std::string_view key) {
    return leading_number(rocminfo_field(fields, key));
  };
  set_fact(device, property::chip_id, number("ChipID"));
  set_fact(device, property::compute_units, number("ComputeUnit"));
  set_fact(device, property::clock_hz, number("MaxClockFreq.(MHz)"), amd::hz_per_mhz);
  set_fact(device, property::shader_engines, number("ShaderEngines"));
  set_fact(device, property::wave_size, number("WavefrontSize"));
  set_fact(device, property::waves_per_unit, number("MaxWavesPerCU"));
  amd::set_l2_size(device, number("L2"));
  return device;
}

}  // namespace

bool is_rocminfo(const InputFile& file) {
  return file.head.find("HSA System Attributes") != std::string::npos &&
         file.head.find("HSA Agents") != std::string::npos;
}

void Rocminfo::add(int agent, std::string_view key, std::string_view value) {
  std::string name(key);
  std::erase(name, ' ');
  if (name.starts_with("CacheInfo.")) name.erase(0, name.find('.') + 1);
  fields_[agent].try_emplace(name, value);  // an agent's instruction sets have a Name too
}

void Rocminfo::add_file(const InputFile& file) {
  std::optional<int> agent;
  for (text::Records lines(file.path); lines.next_line();) {
    const std::string_view line = support::trimmed(lines.line());
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) {
      if (line.starts_with("Agent ")) agent = leading_number(line.substr(line.find(' ') + 1));
    } else if (agent) {
      add(*agent, line.substr(0, colon), support::trimmed(line.substr(colon + 1)));
    }
  }
}

void Rocminfo::add_flattened(std::string_view key, std::string_view value) {
  constexpr std::string_view prefix = "Agent";
  if (!key.starts_with(prefix)) return;
  if (const auto agent = leading_number(key.substr(prefix.size()))) {
    add(*agent, key.substr(key.find('.') + 1), value);
  }
}

amd::Agents Rocminfo::agents() const {
  amd::Agents agents;
  std::vector<profile::Device> gpus;
  for (const auto& [agent, fields] : fields_) {
    profile::Device device = rocminfo_device(fields);
    if (device.arch.empty()) continue;
    agents.by_number[leading_number(rocminfo_field(fields, "Node")).value_or(agent - 1)] = device;
    gpus.push_back(std::move(device));
  }
  // Newer releases give a GPU its node's number, and older ones count the GPUs from 0.
  for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
    agents.by_number.try_emplace(static_cast<std::int64_t>(gpu), gpus[gpu]);
  }
  return agents;
}

}  // namespace memroof::import::rocprof
