#include "record/nvidia/driver.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "devices/hardware.hpp"
#include "devices/properties.hpp"
#include "spool/uuid.hpp"
#include "support/shared_library.hpp"

namespace memroof::record::nvidia {
namespace {

// Values of CUdevice_attribute, which are part of the driver's stable interface.
enum class Attribute {
  clock_khz = 13,
  multiprocessors = 16,
  memory_clock_khz = 36,
  memory_bus_bits = 37,
  l2_bytes = 38,
  threads_per_multiprocessor = 39,
  capability_major = 75,
  capability_minor = 76,
};

template <typename... Parameters>
using Function = support::LibraryFunction<int(Parameters...)>;
constexpr Function<int*> get_version{"cuDriverGetVersion"};
constexpr Function<unsigned> init{"cuInit"};
constexpr Function<int*> get_count{"cuDeviceGetCount"};
constexpr Function<int*, int> get_device{"cuDeviceGet"};
constexpr Function<int*, Attribute, int> get_attribute{"cuDeviceGetAttribute"};
constexpr Function<char*, int, int> get_name{"cuDeviceGetName"};
constexpr Function<std::array<char, 16>*, int> get_uuid{"cuDeviceGetUuid_v2"};
constexpr Function<std::size_t*, int> get_memory_bytes{"cuDeviceTotalMem_v2"};

class DriverLibrary {
 public:
  DriverLibrary() : handle_(dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw std::runtime_error("NVIDIA's driver is not installed");
  }

  template <typename... Parameters>
  void call(Function<Parameters...> wanted, std::type_identity_t<Parameters>... arguments) const {
    const char* name = wanted.name;
    auto* function = wanted.in(handle_);
    if (function == nullptr) throw std::runtime_error(fmt::format("the driver has no {}", name));
    constexpr int no_device = 100;
    const int result = function(arguments...);
    if (result == no_device) throw std::runtime_error("NVIDIA's driver shows no GPU");
    if (result != 0) throw std::runtime_error(fmt::format("{} gave CUDA error {}", name, result));
  }

 private:
  void* handle_;
};

Gpu query_gpu(const DriverLibrary& driver, int ordinal) {
  int device = 0;
  driver.call(get_device, &device, ordinal);
  const auto attribute = [&](Attribute which) {
    int value = 0;
    driver.call(get_attribute, &value, which, device);
    return static_cast<std::uint32_t>(value);
  };
  std::array<char, 256> name{};
  driver.call(get_name, name.data(), static_cast<int>(name.size() - 1), device);
  std::array<char, 16> uuid{};
  driver.call(get_uuid, &uuid, device);
  std::size_t memory_bytes = 0;
  driver.call(get_memory_bytes, &memory_bytes, device);

  constexpr std::uint32_t warp_size = 32;
  return {{.id = static_cast<std::uint32_t>(ordinal),
           .compute_capability =
               10 * attribute(Attribute::capability_major) + attribute(Attribute::capability_minor),
           .compute_units = attribute(Attribute::multiprocessors),
           .waves_per_unit = attribute(Attribute::threads_per_multiprocessor) / warp_size,
           .clock_khz = attribute(Attribute::clock_khz),
           .memory_clock_khz = attribute(Attribute::memory_clock_khz),
           .memory_bus_bits = attribute(Attribute::memory_bus_bits),
           .l2_bytes = attribute(Attribute::l2_bytes),
           .memory_bytes = memory_bytes},
          spool::gpu_uuid_text(uuid),
          name.data()};
}

}  // namespace

double Gpu::pin_bytes_per_s() const {
  if (facts.memory_bus_bits == 0 || facts.memory_clock_khz == 0) return 0;
  const devices::Hardware hardware = devices::resolve(
      {.vendor = "nvidia",
       .name = name,
       .properties = {{devices::property::memory_bus_bits, facts.memory_bus_bits},
                      {devices::property::memory_clock_hz, facts.memory_clock_khz * 1e3}}});
  return hardware.hbm_peak ? hardware.hbm_peak->value : 0;
}

Driver query_driver() {
  Driver result;
  try {
    const DriverLibrary driver;
    driver.call(get_version, &result.cuda_version);
    driver.call(init, 0U);
    int count = 0;
    driver.call(get_count, &count);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      result.gpus.push_back(query_gpu(driver, ordinal));
    }
    if (count == 0) result.why_no_gpus = "NVIDIA's driver shows no GPU";
  } catch (const std::runtime_error& error) {
    result.why_no_gpus = error.what();
  }
  return result;
}

}  // namespace memroof::record::nvidia
