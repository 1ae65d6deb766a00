#include "bench/opencl/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <stdexcept>
#include <utility>

#include "spool/uuid.hpp"
#include "support/embedded_file.hpp"

namespace memroof::bench::opencl {

std::span<const support::EmbeddedFile> kernel_files();

namespace {

constexpr cl_uint amd_vendor = 0x1002;

// For what an extension adds, which a device without it declines to answer.
template <typename T>
std::optional<T> optional_info(const cl::Device& device, cl_device_info name) {
  T value{};
  if (clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) != CL_SUCCESS) return {};
  return value;
}

std::string pci_address_of(const cl::Device& device) {
  if (const auto at =
          optional_info<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR)) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", at->pci_domain, at->pci_bus, at->pci_device,
                       at->pci_function);
  }
  // cl_device_topology_amd: 24 bytes that end in bus, device and function.
  if (const auto at = optional_info<std::array<cl_uchar, 24>>(device, CL_DEVICE_TOPOLOGY_AMD)) {
    return fmt::format("0000:{:02x}:{:02x}.{:x}", (*at)[21], (*at)[22], (*at)[23]);
  }
  return "";
}

// AMD's driver names a GPU as its compiler does: "gfx942:sramecc+:xnack-".
void describe_amd(const cl::Device& device, DeviceInfo& info) {
  if (!info.name.starts_with("gfx")) return;
  info.arch = info.name.substr(0, info.name.find(':'));
  if (const auto board = optional_info<std::array<char, 256>>(device, CL_DEVICE_BOARD_NAME_AMD))
    info.board_name = board->data();
  if (info.arch != "gfx942" && info.arch != "gfx950") return;
  const int units_of_a_die = info.arch == "gfx942" ? 38 : 32;
  if (info.compute_units % units_of_a_die == 0) info.dies = info.compute_units / units_of_a_die;
}

}  // namespace

void check(cl_int status, const std::string& doing) {
  if (status == CL_SUCCESS) return;
  const bool out_of_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
  throw std::runtime_error(
      fmt::format("{}: OpenCL error {}{}", doing, status,
                  out_of_memory ? " (device memory ran out; choose a smaller size)" : ""));
}

cl::Device find_device(int index) {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);  // fails, and leaves none, where no driver is installed
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> own;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
    devices.insert(devices.end(), own.begin(), own.end());
  }
  if (devices.empty()) throw NoDevice("no driver offers a device");
  std::ranges::stable_partition(devices, [](const cl::Device& device) {
    return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
  });
  if (index < std::ssize(devices)) return devices[index];
  std::string choices;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    choices +=
        fmt::format("{}{} for {}", i == 0 ? "" : ", ", i, devices[i].getInfo<CL_DEVICE_NAME>());
  }
  throw std::runtime_error("--gpu may be " + choices);
}

DeviceInfo describe(const cl::Device& device) {
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  const cl_uint vendor = device.getInfo<CL_DEVICE_VENDOR_ID>();
  const bool is_gpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
  const auto uuid = optional_info<std::array<char, CL_UUID_SIZE_KHR>>(device, CL_DEVICE_UUID_KHR);
  // GPU drivers report an L1 size here, or less, so the largest cache on any GPU stands in.
  const std::size_t cache_bytes = std::max<std::size_t>(
      device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(), is_gpu ? 256 << 20 : 1 << 20);
  DeviceInfo info{
      .backend = "opencl",
      .name = device.getInfo<CL_DEVICE_NAME>(),
      .uuid = uuid ? spool::gpu_uuid_text(*uuid) : "",
      .pci_address = pci_address_of(device),
      .is_gpu = is_gpu,
      .has_fp64 = extensions.find("cl_khr_fp64") != std::string::npos,
      .has_fp16 = extensions.find("cl_khr_fp16") != std::string::npos,
      .may_have_last_level = vendor == amd_vendor || !is_gpu,
      .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
      .max_block_threads = static_cast<int>(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()),
      .lds_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
      .cache_bytes = cache_bytes,
      // Three planes fit an MI200's L2, and many more those of later chips.
      .plane_bytes = 2 << 20,
      .max_allocation_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()};
  describe_amd(device, info);
  if (info.max_block_threads < block_threads) {
    throw std::runtime_error(fmt::format("{} has no work-groups of {}", info.name, block_threads));
  }
  return info;
}

Launcher::Launcher(const cl::Context& context, const cl::Device& device)
    : context_(context), device_(device) {
  cl_int status = CL_SUCCESS;
  queue_ = cl::CommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status, "opening the device");
}

cl::Kernel& Launcher::kernel(const Source& source, const std::string& name) {
  cl::Kernel& found = kernels_[{source, name}];
  if (found() != nullptr) return found;
  cl::Program& program = programs_[source];
  if (program() == nullptr) {
    std::string text;
    for (const std::string& wanted : source.files) {
      text += std::ranges::find_if(kernel_files(), [&](const support::EmbeddedFile& file) {
                return file.path.ends_with("/" + wanted);
              })->text;
    }
    program = cl::Program(context_, text);
    const std::string options =
        fmt::format("-w -DTHREADS={} {}", block_threads, source.definitions);
    if (program.build(device_, options.c_str()) != CL_SUCCESS) {
      throw std::runtime_error(fmt::format("the driver could not build {}: {}", source.files.back(),
                                           program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)));
    }
  }
  cl_int status = CL_SUCCESS;
  found = cl::Kernel(program, name.c_str(), &status);
  check(status, "finding " + name);
  return found;
}

void Launcher::enqueue(const cl::Kernel& kernel, const std::string& name, std::size_t groups,
                       std::size_t group_size) {
  ++launches_;
  // An event costs NVIDIA's driver 10 us, so only a sample's first and last launch get one.
  const bool timed = span_ && (--span_->launches_left == 0 || span_->first() == nullptr);
  check(queue_.enqueueNDRangeKernel(kernel, cl::NullRange, groups * group_size, group_size, nullptr,
                                    timed ? &span_->last : nullptr),
        "launching " + name);
  if (timed && span_->first() == nullptr) span_->first = span_->last;
}

std::vector<double> Launcher::time(const std::function<void()>& launch, int samples) {
  launches_ = 0;
  launch();
  const std::size_t launches = launches_;
  std::vector<Span> spans;
  for (int sample = 0; sample < samples; ++sample) {
    span_ = Span{.launches_left = launches};
    launch();
    spans.push_back(*std::exchange(span_, std::nullopt));
  }
  check(queue_.finish(), "running a kernel");
  std::vector<double> seconds;
  for (const Span& span : spans) {
    const cl_ulong start = span.first.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    const cl_ulong end = span.last.getProfilingInfo<CL_PROFILING_COMMAND_END>();
    if (end < start || start == 0) throw std::runtime_error("the driver does not time its kernels");
    seconds.push_back(1e-9 * static_cast<double>(std::max<cl_ulong>(end - start, 1)));
  }
  return seconds;
}

}  // namespace memroof::bench::opencl
