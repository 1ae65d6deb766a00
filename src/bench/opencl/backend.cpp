#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "bench/opencl/device.hpp"

namespace memroof::bench::opencl {
namespace {

const cl::Buffer& buffer_of(const Memory& memory) {
  return *static_cast<const cl::Buffer*>(memory.allocation.get());
}

std::size_t groups_for(std::size_t count, std::size_t each) { return (count - 1) / each + 1; }

// Only copies, fills and streams take part of a buffer; the other jobs start at its beginning.
class OpenclBackend final : public Backend {
 public:
  explicit OpenclBackend(int index) : device_(find_device(index)), info_(describe(device_)) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  // OpenCL cannot say what is free, so this is all of it.
  std::size_t free_bytes() override { return device_.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(); }

  Memory allocate(std::size_t bytes) override {
    return {std::make_shared<cl::Buffer>(make_buffer(CL_MEM_READ_WRITE, bytes)), 0, bytes};
  }

  // Drivers pin the host side of a mapped buffer.
  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
    const cl::Buffer buffer = make_buffer(CL_MEM_ALLOC_HOST_PTR, bytes);
    cl_int status = CL_SUCCESS;
    void* data = downloads_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                                             nullptr, nullptr, &status);
    check(status, "allocating pinned memory");
    return {static_cast<std::byte*>(data), [buffer, queue = downloads_](std::byte* mapped) {
              queue.enqueueUnmapMemObject(buffer, mapped);
              queue.finish();
            }};
  }

  void upload(const Memory& to, const std::byte* from) override {
    check(work_.queue().enqueueWriteBuffer(buffer_of(to), CL_FALSE, to.offset, to.bytes, from),
          "copying to the device");
  }

  void download(std::byte* to, const Memory& from) override {
    check(downloads_.enqueueReadBuffer(buffer_of(from), CL_FALSE, from.offset, from.bytes, to),
          "copying from the device");
  }

  void copy(const Memory& to, const Memory& from) override {
    check(work_.queue().enqueueCopyBuffer(buffer_of(from), buffer_of(to), from.offset, to.offset,
                                          to.bytes),
          "copying within the device");
  }

  void finish() override {
    check(downloads_.flush(), "copying from the device");
    check(work_.queue().finish(), "running a kernel");
    check(downloads_.finish(), "copying from the device");
  }

  std::vector<double> time(const std::function<void()>& launch, int samples) override {
    return work_.time(launch, samples);
  }

  void fill(const Memory& memory, const Pattern& pattern) override {
    const cl_ulong words = memory.bytes / 8;
    work_.launch(ceilings_, "fill_pattern", groups_for(words, block_threads), block_threads,
                 buffer_of(memory), cl_ulong{memory.offset}, words, pattern.seed, pattern.keep,
                 pattern.set);
  }

  void link_chain(const Memory& chain) override {
    const auto nodes = static_cast<cl_uint>(chain.bytes / node_bytes);
    work_.launch(ceilings_, "link_nodes", groups_for(nodes, block_threads), block_threads,
                 buffer_of(chain), nodes);
  }

  void launch(const StreamJob& job) override {
    const int threads = job.shape.threads;
    const int vectors = job.shape.vectors_per_thread;
    const cl_ulong array_vectors = job.array_bytes / 16;
    work_.launch(ceilings_, fmt::format("{}_x{}", job.mix.kernel, vectors),
                 array_vectors / threads / vectors, threads, buffer_of(job.input),
                 cl_ulong{job.input.offset}, buffer_of(job.output), cl_ulong{job.output.offset},
                 array_vectors, buffer_of(job.checksum), cl_int{job.report_checksum});
  }

  // OpenCL cannot ask a load to pass L1 by; over an L2-sized working set few of them hit there.
  void launch(const RereadJob& job) override {
    work_.launch(ceilings_, job.path == ReadPath::lds ? "reread_lds" : "reread", job.blocks,
                 block_threads, buffer_of(job.data),
                 static_cast<cl_uint>(job.data.bytes / chunk_bytes), job.loads,
                 buffer_of(job.checksum), cl_int{job.report_checksum});
  }

  void launch(const FmaJob& job) override {
    const Source source{{"fma.cl"},
                        fmt::format("-DREAL={0} -DCHAINS={0}{1} -DUNROLL={2}", type_name(job.type),
                                    fma_bytes_per_thread / bytes_of(job.type), fma_unroll)};
    work_.launch(source, "fma_chains", job.input.bytes / fma_bytes_per_thread / block_threads,
                 block_threads, buffer_of(job.input), buffer_of(job.output), job.steps,
                 static_cast<float>(fma_constant));
  }

  void launch(const MatrixJob& job) override {
    work_.launch(matrix_source(job.instruction), "matrix_chains", job.blocks, block_threads,
                 buffer_of(job.input), buffer_of(job.output), job.steps);
  }

  void launch(const ChaseJob& job) override {
    if (job.in_lds) {
      work_.launch(ceilings_, "chase_in_lds", 1, 1, buffer_of(job.chain), buffer_of(job.state),
                   job.steps);
      return;
    }
    work_.launch(ceilings_, "chase", 1 + job.load_blocks, block_threads, buffer_of(job.chain),
                 buffer_of(job.state), job.steps,
                 buffer_of(job.load_blocks > 0 ? job.load : job.state),
                 static_cast<cl_uint>(job.load.bytes / chunk_bytes), job.reads_of_four);
  }

  void launch(const LaplacianJob& job) override;

  [[nodiscard]] std::vector<GemmTile> tiles_to_try(const GemmShape& shape) const override {
    const auto m = static_cast<int>(std::bit_ceil(std::max<unsigned>(shape.m, 16)));
    constexpr int n = 64;
    const std::size_t groups_wanted = std::size_t{4} * info_.compute_units;
    const auto split_k = std::clamp<std::size_t>(groups_wanted / groups_for(shape.n, n), 1, 8);
    return {{m, n, 64, 2, static_cast<int>(split_k)}};  // just one, as each takes a build
  }

  [[nodiscard]] std::size_t lds_bytes_for(const GemmTile& tile,
                                          const GemmOptions& /*options*/) const override {
    return std::size_t{2} * (std::max(tile.m, 16) + tile.n) * tile.k;
  }

  [[nodiscard]] GemmOptions usable(const GemmOptions& /*options*/) const override {
    return {.cache_hints = false, .overlap = false, .copy_engine = false};
  }

  void launch(const GemmJob& job, const GemmTile& tile, const GemmOptions& /*options*/,
              const Memory& scratch) override;

  std::optional<std::string> library_obstacle(Element /*type*/) override {
    return "OpenCL has no vendor GEMM";
  }

  void launch_in_library(const GemmJob& job) override {
    throw std::runtime_error(*library_obstacle(job.type));
  }

 private:
  cl::Buffer make_buffer(cl_mem_flags flags, std::size_t bytes) {
    cl_int status = CL_SUCCESS;
    cl::Buffer buffer(context_, flags, bytes, nullptr, &status);
    check(status, "allocating memory");
    return buffer;
  }

  cl::Device device_;
  DeviceInfo info_;
  cl::Context context_{device_};
  Launcher work_{context_, device_};
  cl::CommandQueue downloads_{context_, device_};
  Source ceilings_{
      {"ceilings.cl"},
      fmt::format("-DSTREAM_SCALE={:.1f}f -DLDS_CHUNKS={} -DLDS_NODES={} -DNODE_WORDS={} "
                  "-DGRANULE_VECTORS={}",
                  stream_scale, lds_chunks, lds_nodes, node_bytes / 4, stream_granule_bytes / 16)};
};

void OpenclBackend::launch(const LaplacianJob& job) {
  const auto [nx, ny, nz] = job.grid;
  // NVIDIA's compiler (driver 580) accepts a non-temporal store, and then fails on its own output.
  const Source source = laplacian_source(job, !info_.name.starts_with("NVIDIA"));
  const std::string name = fmt::format("laplacian_{}", name_of(job.rung));
  if (job.rung == Rung::best) {
    const std::size_t in_layer =
        groups_for(nx, best_lanes * vector_width(job)) * (job.subdomain_rows / best_rows);
    const std::size_t layers = groups_for(ny - 2, job.subdomain_rows) * (nz - 2);
    work_.launch(source, name, groups_for(in_layer, job.dies) * job.dies * layers, block_threads,
                 buffer_of(job.input), buffer_of(job.output));
    return;
  }
  const int rows = job.rung == Rung::plain ? 1 : job.rows_per_thread;
  const int slab = job.rung == Rung::subdomains ? job.subdomain_rows : ny - 2;
  for (int first = 1; first < ny - 1; first += slab) {
    const int end = std::min(first + slab, ny - 1);
    work_.launch(source, name, groups_for(nx, block_threads) * groups_for(slab, rows) * (nz - 2),
                 block_threads, buffer_of(job.input), buffer_of(job.output), first, end);
  }
}

void OpenclBackend::launch(const GemmJob& job, const GemmTile& tile, const GemmOptions& /*options*/,
                           const Memory& scratch) {
  const auto [m, n, k] = job.shape;
  const Source source = gemm_source(matrix_instruction(info_.arch, job.type), tile);
  work_.launch(source, "skinny_gemm", groups_for(m, tile.m) * groups_for(n, tile.n) * tile.split_k,
               block_threads, buffer_of(job.activations), buffer_of(job.weights),
               buffer_of(job.output), buffer_of(scratch), m, n, k, tile.split_k);
  if (tile.split_k == 1) return;
  const cl_ulong outputs = cl_ulong{1} * m * n;
  work_.launch(source, "add_partial_sums", groups_for(outputs, block_threads), block_threads,
               buffer_of(scratch), buffer_of(job.output), outputs, tile.split_k);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] Backend* memroof_open_backend(int device_index) {
  return new OpenclBackend(device_index);
}

}  // namespace memroof::bench::opencl
