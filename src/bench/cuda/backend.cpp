#include <type_traits>

#include "bench/cuda/cublas.hpp"
#include "bench/cuda/launch.hpp"
#include "spool/uuid.hpp"

namespace memroof::bench::cuda {
namespace {

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

Owned<cudaStream_t> make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {stream, cudaStreamDestroy};
}

cudaDeviceProp select_device(int index) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw NoDevice("no NVIDIA driver for CUDA " + std::to_string(CUDART_VERSION / 1000) +
                   " is installed");
  }
  if (status == cudaErrorNoDevice) throw NoDevice("NVIDIA's driver shows no GPU");
  check(status, "finding a GPU");
  if (index >= count) {
    throw std::runtime_error("--gpu must be below " + std::to_string(count) +
                             ", the number of GPUs");
  }
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "reading the GPU's properties");
  if (properties.major < 8) {
    throw std::runtime_error(std::string(properties.name) + " is older than Ampere");
  }
  check(cudaSetDevice(index), "opening the GPU");
  return properties;
}

DeviceInfo describe(const cudaDeviceProp& properties, int index) {
  std::array<char, 32> pci_address{};
  check(cudaDeviceGetPCIBusId(pci_address.data(), pci_address.size(), index),
        "reading the PCI address");
  const auto l2_bytes = static_cast<std::size_t>(properties.l2CacheSize);
  DeviceInfo info{.backend = "cuda",
                  .name = properties.name,
                  .uuid = spool::gpu_uuid_text(properties.uuid.bytes),
                  .pci_address = pci_address.data(),
                  .compute_units = properties.multiProcessorCount,
                  .max_block_threads = properties.maxThreadsPerBlock,
                  .lds_bytes = properties.sharedMemPerBlockOptin,
                  .cache_bytes = l2_bytes,
                  .l2_bytes = static_cast<double>(l2_bytes),
                  // About eight planes are live, and each half of L2 keeps its own copy.
                  .plane_bytes = l2_bytes / 24,
                  .max_allocation_bytes = properties.totalGlobalMem};
  int memory_kilohertz = 0;
  check(cudaDeviceGetAttribute(&memory_kilohertz, cudaDevAttrMemoryClockRate, index),
        "reading the memory clock");
  if (memory_kilohertz > 0 && properties.memoryBusWidth > 0) {
    info.hbm_peak_bytes_per_s = 2e3 * memory_kilohertz * properties.memoryBusWidth / 8;
  }
  return info;
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int index)
      : properties_(select_device(index)), info_(describe(properties_, index)) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  std::size_t free_bytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "reading the free memory");
    return free;
  }

  Memory allocate(std::size_t bytes) override {
    void* data = nullptr;
    check(cudaMalloc(&data, bytes), "allocating device memory");
    return {std::shared_ptr<void>(data, cudaFree), 0, bytes};
  }

  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
    void* data = nullptr;
    check(cudaMallocHost(&data, bytes), "allocating pinned memory");
    return {static_cast<std::byte*>(data), cudaFreeHost};
  }

  void upload(const Memory& to, const std::byte* from) override {
    check(cudaMemcpyAsync(address_of<char>(to), from, to.bytes, cudaMemcpyHostToDevice, stream()),
          "copying to the GPU");
  }

  void download(std::byte* to, const Memory& from) override {
    check(cudaMemcpyAsync(to, address_of<char>(from), from.bytes, cudaMemcpyDeviceToHost,
                          downloads_.get()),
          "copying from the GPU");
  }

  void copy(const Memory& to, const Memory& from) override {
    check(cudaMemcpyAsync(address_of<char>(to), address_of<char>(from), to.bytes,
                          cudaMemcpyDeviceToDevice, stream()),
          "copying within the GPU");
  }

  void finish() override {
    check(cudaGetLastError(), "launching a kernel");
    check(cudaDeviceSynchronize(), "running a kernel");
  }

  // The launches are replayed from a graph, so that the host's speed does not count.
  std::vector<double> time(const std::function<void()>& launch, int samples) override {
    const Owned<cudaGraphExec_t> graph = capture(launch);
    std::vector<Owned<cudaEvent_t>> ends;
    for (int run = 0; run <= samples; ++run) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreate(&event), "creating an event");
      ends.emplace_back(event, cudaEventDestroy);
    }
    for (const auto& end : ends) {
      check(cudaGraphLaunch(graph.get(), stream()), "launching a graph");
      check(cudaEventRecord(end.get(), stream()), "recording an event");
    }
    finish();
    std::vector<double> seconds;
    for (int run = 0; run < samples; ++run) {
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, ends[run].get(), ends[run + 1].get()), "timing");
      seconds.push_back(milliseconds * 1e-3);
    }
    return seconds;
  }

  void fill(const Memory& memory, const Pattern& pattern) override {
    cuda::fill(stream(), memory, pattern);
  }
  void link_chain(const Memory& chain) override { cuda::link_chain(stream(), chain); }
  using Backend::launch;
  void launch(const StreamJob& job) override { cuda::launch(stream(), job); }
  void launch(const RereadJob& job) override { cuda::launch(stream(), job); }
  void launch(const FmaJob& job) override { cuda::launch(stream(), job); }
  void launch(const ChaseJob& job) override { cuda::launch(stream(), job); }
  void launch(const LaplacianJob& job) override { cuda::launch(stream(), job); }

  [[nodiscard]] std::vector<GemmTile> tiles_to_try(const GemmShape& shape) const override {
    return gemm_tiles_to_try(shape, info_);
  }

  [[nodiscard]] std::size_t lds_bytes_for(const GemmTile& tile,
                                          const GemmOptions& options) const override {
    return gemm_shared_bytes(tile, options);
  }

  [[nodiscard]] GemmOptions usable(const GemmOptions& options) const override {
    const bool copy_engine = options.copy_engine && properties_.major >= 9;
    return {options.cache_hints, options.overlap && copy_engine, copy_engine};
  }

  void launch(const GemmJob& job, const GemmTile& tile, const GemmOptions& options,
              const Memory& scratch) override {
    cuda::launch(stream(), job, tile, options, scratch);
  }

  std::optional<std::string> library_obstacle(Element type) override {
    const int capability = 10 * properties_.major + properties_.minor;
    if (type == Element::f8 && capability < 89) return "this chip has no FP8";
    if (!cublas_) cublas_.emplace(allocate(Cublas::workspace_bytes));
    return cublas_->obstacle();
  }

  void launch_in_library(const GemmJob& job) override { cublas_.value().launch(stream(), job); }

 private:
  [[nodiscard]] cudaStream_t stream() const { return work_.get(); }

  Owned<cudaGraphExec_t> capture(const std::function<void()>& launch) {
    check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed), "capturing a graph");
    launch();
    cudaGraph_t captured = nullptr;
    check(cudaStreamEndCapture(stream(), &captured), "capturing a graph");
    const Owned<cudaGraph_t> graph(captured, cudaGraphDestroy);
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, captured), "building a graph");
    return {executable, cudaGraphExecDestroy};
  }

  cudaDeviceProp properties_;
  DeviceInfo info_;
  Owned<cudaStream_t> work_ = make_stream();
  Owned<cudaStream_t> downloads_ = make_stream();
  std::optional<Cublas> cublas_;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] Backend* memroof_open_backend(int device_index) {
  return new CudaBackend(device_index);
}

}  // namespace memroof::bench::cuda
