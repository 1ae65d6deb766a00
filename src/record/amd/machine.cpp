#include "record/amd/machine.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include "record/launcher/child.hpp"

namespace memroof::record::amd {
namespace {

// Lines of "simd_count 1216". The file of a GPU that a container hides cannot be read.
std::map<std::string, std::uint64_t> node_properties(const std::filesystem::path& node) {
  std::map<std::string, std::uint64_t> properties;
  std::ifstream file(node / "properties");
  std::string name;
  for (std::uint64_t value = 0; file >> name >> value;) properties[name] = value;
  return properties;
}

}  // namespace

std::vector<Gpu> find_gpus(const std::filesystem::path& nodes) {
  std::vector<Gpu> gpus;
  std::error_code no_driver;
  for (const auto& node : std::filesystem::directory_iterator(nodes, no_driver)) {
    auto properties = node_properties(node);
    const std::uint64_t version = properties["gfx_target_version"];  // 90010 is gfx90a
    const std::uint64_t simds_per_unit = properties["simd_per_cu"];
    if (version == 0 || simds_per_unit == 0) continue;
    gpus.push_back(
        {fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100),
         properties["simd_count"] / simds_per_unit});
  }
  return gpus;
}

std::optional<std::filesystem::path> find_rocprofv3() {
  std::vector<std::string> places = {"rocprofv3"};
  if (const char* root = std::getenv("ROCM_PATH"))
    places.push_back(fmt::format("{}/bin/rocprofv3", root));
  places.emplace_back("/opt/rocm/bin/rocprofv3");
  for (const std::string& place : places) {
    try {
      return find_program(place);
    } catch (const StartError&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace memroof::record::amd
