#include "bench/clocks.hpp"

#include <fstream>

#include "monitor/nvml/api.hpp"
#include "monitor/probe.hpp"

namespace memroof::bench {
namespace {

ClockReader nvml_clock_reader(const std::string& pci_address) {
  namespace nvml = monitor::nvml;
  nvml::Device device = nullptr;
  try {
    nvml::call(nvml::get_by_pci_address, pci_address.c_str(), &device);
  } catch (const monitor::Unavailable&) {
    return {};
  }
  return [device] {
    const auto hertz = [&](int clock) -> std::optional<double> {
      const auto megahertz = nvml::number(nvml::get_clock, device, clock);
      return megahertz > 0 ? std::optional(*megahertz * 1e6) : std::nullopt;
    };
    return Clocks{hertz(nvml::sm_clock), hertz(nvml::memory_clock)};
  };
}

std::optional<double> sensor_hertz(const std::filesystem::path& file) {
  double hertz = 0;
  if (std::ifstream(file) >> hertz && hertz > 0) return hertz;
  return std::nullopt;
}

}  // namespace

ClockReader clock_reader(const std::string& pci_address, const std::filesystem::path& pci_devices) {
  const auto no_clocks = [] { return Clocks{}; };
  if (pci_address.empty()) return no_clocks;
  if (ClockReader nvml = nvml_clock_reader(pci_address)) return nvml;
  std::error_code absent;
  const std::filesystem::directory_iterator sensors(pci_devices / pci_address / "hwmon", absent);
  if (sensors == end(sensors)) return no_clocks;
  return [folder = sensors->path()] {
    return Clocks{sensor_hertz(folder / "freq1_input"), sensor_hertz(folder / "freq2_input")};
  };
}

}  // namespace memroof::bench
