#include "monitor/amdgpu/gpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <future>
#include <memory>

#include "devices/hardware.hpp"
#include "devices/properties.hpp"
#include "monitor/processes.hpp"
#include "support/text.hpp"

namespace memroof::monitor::amdgpu {
namespace {

using Path = std::filesystem::path;

// Sorted. Folders come and go with processes, so a fault only ends the list.
std::vector<Path> entries_of(const Path& folder) {
  std::vector<Path> entries;
  std::error_code fault;
  for (std::filesystem::directory_iterator entry(folder, fault); entry != end(entry);
       entry.increment(fault)) {
    entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

std::optional<double> number_in(const Path& file) {
  double value = 0;
  if (std::ifstream(file) >> value && value >= 0) return value;
  return std::nullopt;
}

// "<packets received> <packets sent> <largest payload in bytes>", counted for a second, during
// which the read blocks. Packets may be smaller, so this gives upper bounds.
std::optional<PcieTraffic> count_pcie_packets(const Path& device) {
  double received = 0;
  double sent = 0;
  double payload_bytes = 0;
  if (!(std::ifstream(device / "pcie_bw") >> received >> sent >> payload_bytes)) return {};
  return PcieTraffic{received * payload_bytes, sent * payload_bytes, true};
}

class SysfsTraffic {
 public:
  explicit SysfsTraffic(Path device) : device_(std::move(device)) { start_pcie_count(); }

  Traffic read() {
    if (!counted_once_ ||
        pcie_count_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      latest_pcie_ = pcie_count_.get();
      counted_once_ = true;
      start_pcie_count();
    }
    Traffic traffic{.memory_busy_pct = number_in(device_ / "mem_busy_percent"),
                    .pcie = latest_pcie_};
    if (traffic.memory_busy_pct > 100) traffic.memory_busy_pct.reset();  // firmware's "not known"
    if (!traffic.memory_busy_pct) traffic.memory_unknown = "amdgpu gives no mem_busy_percent here";
    if (!traffic.pcie) traffic.pcie_unknown = "amdgpu gives no pcie_bw here";
    return traffic;
  }

 private:
  void start_pcie_count() {
    pcie_count_ = std::async(std::launch::async, count_pcie_packets, device_);
  }

  Path device_;
  std::future<std::optional<PcieTraffic>> pcie_count_;
  std::optional<PcieTraffic> latest_pcie_;
  bool counted_once_ = false;
};

// "0000:c1:00." for a node of the compute driver. Partitions differ in the digit that follows.
std::string pci_slot_of(const Path& node) {
  std::map<std::string, std::uint64_t> properties;
  std::ifstream file(node / "properties");
  std::string name;
  for (std::uint64_t value = 0; file >> name >> value;) properties[name] = value;
  const std::uint64_t location = properties["location_id"];
  return fmt::format("{:04x}:{:02x}:{:02x}.", properties["domain"], location >> 8,
                     location >> 3 & 0x1f);
}

// The compute driver's ids for a GPU: one for each of its partitions.
std::vector<std::uint64_t> kfd_ids_of(const Path& kfd, const std::string& pci_address) {
  std::vector<std::uint64_t> ids;
  for (const Path& node : entries_of(kfd / "topology/nodes")) {
    const auto id = number_in(node / "gpu_id");
    if (id > 0 && pci_address.starts_with(pci_slot_of(node))) {
      ids.push_back(static_cast<std::uint64_t>(*id));
    }
  }
  return ids;
}

// A process has files for every GPU that it can see, and memory on those that it uses.
std::vector<Process> kfd_processes(const Path& kfd, const std::vector<std::uint64_t>& kfd_ids) {
  std::map<std::int64_t, ProcessUse> uses;
  for (const Path& folder : entries_of(kfd / "proc")) {
    const std::string name = folder.filename();
    std::int64_t pid = 0;
    if (std::from_chars(name.data(), name.data() + name.size(), pid).ec != std::errc{}) continue;
    double memory_bytes = 0;
    double occupied_units = 0;
    for (const auto id : kfd_ids) {
      memory_bytes += number_in(folder / fmt::format("vram_{}", id)).value_or(0);
      occupied_units += number_in(folder / fmt::format("stats_{}/cu_occupancy", id)).value_or(0);
    }
    if (memory_bytes > 0 || occupied_units > 0) uses[pid] = {memory_bytes, occupied_units};
  }
  return describe_processes(uses);
}

Gpu describe_gpu(const Path& device) {
  unsigned chip_id = 0;
  std::ifstream(device / "device") >> std::hex >> chip_id;
  std::string product;
  std::getline(std::ifstream(device / "product_name"), product);
  const auto hardware = devices::resolve({.vendor = "amd",
                                          .name = std::string(support::trimmed(product)),
                                          .properties = {{devices::property::chip_id, chip_id}}});
  Gpu gpu{.name = hardware.name.empty() ? fmt::format("AMD GPU {:#06x}", chip_id) : hardware.name,
          .id = device.filename(),
          .source = Source::sysfs};
  if (hardware.host_link_peak) gpu.pcie_peak_bytes_per_s = hardware.host_link_peak->value;
  return gpu;
}

}  // namespace

std::vector<Probe> find_gpus(const Path& sysfs) {
  const Path kfd = sysfs / "class/kfd/kfd";
  std::vector<Probe> probes;
  for (const Path& device : entries_of(sysfs / "bus/pci/drivers/amdgpu")) {
    if (device.filename().string().find(':') == std::string::npos) continue;  // not a PCI address
    probes.push_back(
        {describe_gpu(device),
         [traffic = std::make_shared<SysfsTraffic>(device)] { return traffic->read(); },
         [kfd, ids = kfd_ids_of(kfd, device.filename())] { return kfd_processes(kfd, ids); }});
  }
  return probes;
}

}  // namespace memroof::monitor::amdgpu
