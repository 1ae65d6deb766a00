#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "guest/cuda/footprint/sanitizer.hpp"
#include "guest/footprint/cubin.hpp"

namespace memroof::guest::footprint {

// One of the program's modules. Its kernels must be idle while it is patched or unpatched. Neither
// may be done from a launch's own callback, which then hangs on any stream but the default one.
struct Module {
  Module(CUmodule own_handle, CUcontext own_context) : handle(own_handle), context(own_context) {}

  CUmodule handle;
  CUcontext context;
  Cubin code;
  std::uint32_t cubin_number = spool::no_number;  // once its lines are in the spool
  std::atomic<bool> loaded = true;
  bool patched = false;
  bool follows_bulk_copies = false;
  std::int64_t patch_ns = 0;   // what patching it took
  std::int64_t wasted_ns = 0;  // in launches that ran patched, but were not measured

  [[nodiscard]] bool has_visible_kernel() const;

  // Both throw sanitizer::Error. The context must have our patches.
  void patch();
  void unpatch();
};

// The loaded modules. Any thread may call it.
class Modules {
 public:
  std::shared_ptr<Module> add(const Sanitizer_ResourceModuleData& loaded);
  void remove(CUmodule handle);
  // A module whose loading was not seen has no code.
  std::shared_ptr<Module> find(CUmodule handle);
  std::vector<std::shared_ptr<Module>> all();

 private:
  std::mutex mutex_;
  std::map<CUmodule, std::shared_ptr<Module>> modules_;
};

}  // namespace memroof::guest::footprint
