#include "guest/cuda/footprint/modules.hpp"

#include <algorithm>

#include "guest/runtime/session.hpp"

namespace memroof::guest::footprint {

bool Module::has_visible_kernel() const {
  return std::ranges::any_of(
      code.kernels, [](const auto& entry) { return entry.second.gap == spool::Gap::none; });
}

void Module::patch() {
  wasted_ns = 0;
  if (patched || !loaded) return;
  const std::int64_t start_ns = now_ns();
  MEMROOF_SANITIZER(sanitizerPatchInstructions, SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, handle,
                    "on_access");
  MEMROOF_SANITIZER(sanitizerPatchInstructions, SANITIZER_INSTRUCTION_MEMCPY_ASYNC, handle,
                    "on_async_copy");
  const auto offers = [&](Sanitizer_InstructionId instruction, const char* function) {
    return MEMROOF_SANITIZER_FUNCTION(sanitizerPatchInstructions)(instruction, handle, function) ==
           SANITIZER_SUCCESS;
  };
  follows_bulk_copies =
      offers(SANITIZER_INSTRUCTION_BULK_COPY_GLOBAL_TO_SHARED, "on_bulk_load") &&
      offers(SANITIZER_INSTRUCTION_BULK_COPY_SHARED_TO_GLOBAL, "on_bulk_store") &&
      offers(SANITIZER_INSTRUCTION_BULK_REDUCTION_SHARED_TO_GLOBAL, "on_bulk_reduction");
  MEMROOF_SANITIZER(sanitizerPatchModule, handle);
  patched = true;
  patch_ns = now_ns() - start_ns;
}

void Module::unpatch() {
  if (patched && loaded) MEMROOF_SANITIZER(sanitizerUnpatchModule, handle);
  patched = false;
}

std::shared_ptr<Module> Modules::add(const Sanitizer_ResourceModuleData& loaded) {
  auto module = std::make_shared<Module>(loaded.module, loaded.context);
  if (loaded.pCubin != nullptr) module->code = read_cubin({loaded.pCubin, loaded.cubinSize});
  const std::scoped_lock lock(mutex_);
  modules_[loaded.module] = module;
  return module;
}

void Modules::remove(CUmodule handle) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = modules_.extract(handle)) entry.mapped()->loaded = false;
}

std::shared_ptr<Module> Modules::find(CUmodule handle) {
  const std::scoped_lock lock(mutex_);
  auto& module = modules_[handle];
  if (!module) module = std::make_shared<Module>(handle, nullptr);
  return module;
}

std::vector<std::shared_ptr<Module>> Modules::all() {
  std::vector<std::shared_ptr<Module>> list;
  const std::scoped_lock lock(mutex_);
  list.reserve(modules_.size());
  for (const auto& [handle, module] : modules_) list.push_back(module);
  return list;
}

}  // namespace memroof::guest::footprint
