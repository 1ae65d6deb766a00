#include "import/formats/amd/agent.hpp"

#include "devices/properties.hpp"
#include "import/builder_helpers.hpp"
#include "import/formats/amd/device_facts.hpp"

namespace memroof::import::amd {

std::optional<profile::Device> agent_device(std::string_view name, std::string_view product_name,
                                            const AgentNumber& number) {
  namespace property = devices::property;
  profile::Device device{.name = std::string(product_name), .arch = gfx_target(name)};
  if (device.arch.empty()) return std::nullopt;
  set_fact(device, property::compute_units, number("cu_count"));
  set_fact(device, property::clock_hz, number("max_engine_clk_fcompute"), hz_per_mhz);
  set_fact(device, property::wave_size, number("wave_front_size"));
  set_fact(device, property::waves_per_unit, number("max_waves_per_cu"));
  set_fact(device, property::shader_engines, number("num_shader_banks"));
  set_fact(device, property::dies, number("num_xcc"));
  set_fact(device, property::chip_id, number("device_id"));
  return device;
}

std::optional<profile::Device> agent_device(const text::JsonRecord& agent) {
  auto device = agent_device(agent.text("name"), agent.text("product_name"),
                             [&](std::string_view field) { return agent.number(field); });
  if (!device) return std::nullopt;
  set_fact(*device, devices::property::memory_bytes, agent.number("mem_banks.size_in_bytes"));
  const auto levels = agent.all("caches.level");
  const auto sizes = agent.all("caches.size");
  for (std::size_t i = 0; i < levels.size() && levels.size() == sizes.size(); ++i) {
    if (levels[i]->integer == 2) set_l2_size(*device, sizes[i]->number);
  }
  return device;
}

}  // namespace memroof::import::amd
