#pragma once

// The OpenCL back end of `bench`, which builds its kernels at run time.

#include <CL/opencl.hpp>

#include <map>
#include <optional>
#include <string>

#include "bench/backend.hpp"
#include "bench/opencl/sources.hpp"

namespace memroof::bench::opencl {

// Throws std::runtime_error unless `status` is CL_SUCCESS.
void check(cl_int status, const std::string& doing);

// Devices are numbered over all platforms, GPUs first.
cl::Device find_device(int index);
DeviceInfo describe(const cl::Device& device);

// Builds kernels on first use, launches them in order, and times them.
class Launcher {
 public:
  Launcher(const cl::Context& context, const cl::Device& device);

  template <typename... Arguments>
  void launch(const Source& source, const std::string& name, std::size_t groups,
              std::size_t group_size, const Arguments&... arguments) {
    cl::Kernel& chosen = kernel(source, name);
    cl_uint index = 0;
    (check(chosen.setArg(index++, arguments), "passing an argument to " + name), ...);
    enqueue(chosen, name, groups, group_size);
  }

  std::vector<double> time(const std::function<void()>& launch, int samples);
  cl::CommandQueue& queue() { return queue_; }

 private:
  struct Span {
    cl::Event first, last;
    std::size_t launches_left;
  };

  cl::Kernel& kernel(const Source& source, const std::string& name);
  void enqueue(const cl::Kernel& kernel, const std::string& name, std::size_t groups,
               std::size_t group_size);

  cl::Context context_;
  cl::Device device_;
  cl::CommandQueue queue_;
  std::map<Source, cl::Program> programs_;
  std::map<std::pair<Source, std::string>, cl::Kernel> kernels_;
  std::size_t launches_ = 0;
  std::optional<Span> span_;  // of the sample that is being queued
};

}  // namespace memroof::bench::opencl
