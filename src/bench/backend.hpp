#pragma once

// This folder measures what a GPU can reach. Each benchmark is written once, against the Backend
// below, and checks its results on the host before it times them.

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/jobs.hpp"
#include "support/error.hpp"
#include "support/shared_library.hpp"

namespace memroof::bench {

// The machine has nothing for a back end to run on, as against a back end that is broken.
class [[gnu::visibility("default")]] NoDevice : public support::UserError {
 public:
  using UserError::UserError;
};

struct DeviceInfo {
  std::string backend;
  std::string name;
  std::string arch;         // "gfx942"; empty on other vendors' devices
  std::string board_name;   // AMD's driver gives the chip as the name, and the product here
  std::string uuid;         // empty if the driver gives none
  std::string pci_address;  // "0000:3b:00.0", or empty
  bool is_gpu = true;
  bool has_fp64 = true;
  bool has_fp16 = true;
  bool may_have_last_level = false;  // a cache beyond L2
  int compute_units = 0;
  int dies = 1;  // each has its own L2, and they take blocks in turn
  int max_block_threads = 0;
  std::size_t lds_bytes = 0;    // the most that one block can have
  std::size_t cache_bytes = 0;  // the largest cache, or a safe bound for it
  double l2_bytes = 0;          // 0 if the driver does not say
  std::size_t plane_bytes = 0;  // the size of a stencil's plane that stays in L2 comfortably
  std::size_t max_allocation_bytes = 0;
  std::optional<double> hbm_peak_bytes_per_s;
};

// One device through one vendor interface. Each back end is a module that is loaded on first use.
// Launches and copies are queued in order and return at once. Failures throw std::runtime_error.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  virtual std::size_t free_bytes() = 0;
  virtual Memory allocate(std::size_t bytes) = 0;
  virtual std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) = 0;

  virtual void upload(const Memory& to, const std::byte* from) = 0;
  // Downloads have a queue of their own, so that they can run beside uploads.
  virtual void download(std::byte* to, const Memory& from) = 0;
  virtual void copy(const Memory& to, const Memory& from) = 0;
  virtual void finish() = 0;

  // Runs the kernels that `launch` queues once to warm up, and then `samples` times. Gives the
  // seconds of each of those on the device's clock.
  virtual std::vector<double> time(const std::function<void()>& launch, int samples) = 0;

  virtual void fill(const Memory& memory, const Pattern& pattern) = 0;
  virtual void link_chain(const Memory& chain) = 0;
  virtual void launch(const StreamJob& job) = 0;
  virtual void launch(const RereadJob& job) = 0;
  virtual void launch(const FmaJob& job) = 0;
  // Only OpenCL has this, as a library's GEMM serves the other.
  virtual void launch(const MatrixJob& /*job*/) {
    throw std::runtime_error("this back end has no matrix instructions");
  }
  virtual void launch(const ChaseJob& job) = 0;
  virtual void launch(const LaplacianJob& job) = 0;

  // Never empty, with a fair one first. Some may not fit the device or the shape's K.
  [[nodiscard]] virtual std::vector<GemmTile> tiles_to_try(const GemmShape& shape) const = 0;
  [[nodiscard]] virtual std::size_t lds_bytes_for(const GemmTile& tile,
                                                  const GemmOptions& options) const = 0;
  // The options that this device can honour, out of those asked for.
  [[nodiscard]] virtual GemmOptions usable(const GemmOptions& options) const = 0;
  // `scratch` is zeroed once; it holds max_split_k x m x n floats and then m x n / 8 counters.
  virtual void launch(const GemmJob& job, const GemmTile& tile, const GemmOptions& options,
                      const Memory& scratch) = 0;

  // Why the vendor's library cannot multiply matrices of this type here, if it cannot.
  virtual std::optional<std::string> library_obstacle(Element type) = 0;
  virtual void launch_in_library(const GemmJob& job) = 0;
};

// Each module exports one function of this type and name. The caller owns the result.
inline constexpr support::LibraryFunction<Backend*(int device_index)> open_backend_function{
    "memroof_open_backend"};

}  // namespace memroof::bench
