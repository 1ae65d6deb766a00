// One kernel, launched from three lines. Comments name them for tests/sites/.

#include <CL/cl.h>

#include <cstddef>

namespace {

cl_command_queue queue = nullptr;
cl_kernel kernel = nullptr;
constexpr std::size_t items = 64;
int failures = 0;

// The compiler inlines this, so its line has to come from the debug information.
inline void smooth() {
  failures |= clEnqueueNDRangeKernel(queue, kernel, 1, {}, &items, {}, 0, {}, {});  // helper
}

}  // namespace

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  const char* source = "__kernel void relax(__global int* x) { x[get_global_id(0)] += 1; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  kernel = clCreateKernel(program, "relax", nullptr);
  cl_mem data = clCreateBuffer(context, 0, items * sizeof(int), nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&data));
  for (int step = 0; step < 200; ++step) {
    failures |= clEnqueueNDRangeKernel(queue, kernel, 1, {}, &items, {}, 0, {}, {});  // own
    smooth();                                                                         // first
    smooth();                                                                         // second
    clFinish(queue);
  }
  return failures;
}
