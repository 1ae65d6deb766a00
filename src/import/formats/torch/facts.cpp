#include "import/formats/torch/facts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "devices/properties.hpp"
#include "import/builder_helpers.hpp"

namespace memroof::import::torch {
namespace {

// On ROCm, events number a GPU among all agents, CPUs included, and the properties among GPUs.
const DeviceProperties* properties_of(const Header& header, const profile::Device& device) {
  const auto& all = header.devices;
  if (all.empty()) return nullptr;
  const auto like_the_first = [&](const DeviceProperties& other) {
    return other.name == all.front().name && other.compute_units == all.front().compute_units;
  };
  if (std::ranges::all_of(all, like_the_first)) return &all.front();
  const auto own = std::ranges::find(all, device.ordinal, &DeviceProperties::id);
  return own == all.end() || device.vendor == "amd" ? nullptr : &*own;
}

// HIP gives a target's first two numbers only, and several targets are 9.0.
std::string amd_arch(const DeviceProperties& facts) {
  if (facts.major != 9) return "";
  if (facts.minor == 4) return "gfx942";
  if (facts.minor == 5) return "gfx950";
  if (facts.compute_units == 104 || facts.compute_units == 110) return "gfx90a";
  return facts.compute_units == 120 ? "gfx908" : "";
}

}  // namespace

void describe_device(const Header& header, const std::string& vendor, profile::Device& device) {
  namespace property = devices::property;
  device.vendor = vendor;
  const DeviceProperties* facts = properties_of(header, device);
  if (facts == nullptr) return;
  if (vendor.empty() && !facts->name.empty())
    device.vendor = facts->wave_size == 64 || facts->name.starts_with("AMD") ? "amd" : "nvidia";
  device.name = facts->name;
  if (device.vendor == "amd") device.arch = amd_arch(*facts);
  if (device.vendor == "nvidia" && facts->major && facts->minor)
    device.arch = fmt::format("sm_{}{}", *facts->major, *facts->minor);
  set_fact(device, property::compute_units, facts->compute_units);
  set_fact(device, property::memory_bytes, facts->memory_bytes);
  set_fact(device, property::wave_size, facts->wave_size);
  if (facts->threads_per_unit && facts->wave_size > 0)
    set_fact(device, property::waves_per_unit,
             Number(*facts->threads_per_unit / *facts->wave_size));
}

}  // namespace memroof::import::torch
