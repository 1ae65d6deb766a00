#include <sanitizer_callbacks.h>
#include <sanitizer_driver_cbid.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "guest/footprint/sector_map.hpp"
#include "standin.hpp"

namespace standin {
namespace {

namespace map = memroof::guest::footprint;

constexpr std::uint64_t code_bytes = 4096;

Sanitizer_CallbackFunc subscriber = nullptr;
const void* callback_data = nullptr;
bool is_patched = false;
bool may_patch = true;
int patched_count = 0;
std::uint64_t last_grid_id = 0;

template <typename Handle>
Handle a_handle() {
  static char object;
  return reinterpret_cast<Handle>(&object);
}

void tell(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const auto& data) {
  if (subscriber != nullptr) subscriber(nullptr, domain, id, &data);
}

void enter(Sanitizer_CallbackId id, const char* function, const char* kernel = nullptr) {
  tell(SANITIZER_CB_DOMAIN_DRIVER_API, id,
       Sanitizer_CallbackData{
           .callbackSite = SANITIZER_API_ENTER, .functionName = function, .symbolName = kernel});
}

std::uint64_t first_pc_of(std::string_view name) {
  return std::hash<std::string_view>()(name) % 100'000 * code_bytes;
}

template <typename Value>
Value* value_of(map::Map& whole, const map::Table& table, std::uint64_t key, std::size_t length) {
  for (std::size_t slot = 0; slot < table.slots; ++slot) {
    if (table.keys[slot] == 0) table.keys[slot] = key;
    if (table.keys[slot] == key) return static_cast<Value*>(table.values) + slot * length;
  }
  whole.overflowed = 1;
  return nullptr;
}

// The kernel's first instructions each take an equal part of the work.
void mark(const Kernel& kernel, std::uint64_t grid_id, Bytes bytes, std::uint32_t kind) {
  constexpr std::uint64_t instructions = 64;
  auto& whole = *static_cast<map::Map*>(const_cast<void*>(callback_data));
  const auto key_of = [&](std::uint64_t place) {
    return grid_id << 32 | place << map::kind_bits | kind;
  };
  for (std::uint64_t address = bytes.address; address < bytes.address + bytes.count;
       address += map::word_bytes) {
    if (auto* words = value_of<std::uint32_t>(whole, whole.pages,
                                              key_of(address >> map::page_shift), map::page_words))
      words[address / map::word_bytes % map::page_words] = UINT32_MAX;
  }
  for (std::uint64_t at = 0; at < instructions && bytes.count > 0; ++at) {
    const std::uint64_t part = bytes.count / instructions;
    if (auto* tally = value_of<map::Tally>(
            whole, whole.instructions,
            key_of((first_pc_of(kernel.name) >> map::instruction_shift) + at), map::stripes))
      *tally = {part << map::asked_bytes_shift | part / map::sector_bytes, bytes.address};
  }
}

void run(const Kernel& kernel, std::uint64_t grid_id) {
  if (!is_patched) return;
  ++patched_count;
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  if (callback_data == nullptr) return;
  mark(kernel, grid_id, kernel.read, map::reads);
  mark(kernel, grid_id, kernel.written, map::writes);
}

Sanitizer_LaunchData launch_data(const Kernel& kernel) {
  return {.context = a_handle<CUcontext>(),
          .hStream = a_handle<Sanitizer_StreamHandle>(),
          .module = a_handle<CUmodule>(),
          .functionName = kernel.name,
          .gridDim_x = kernel.blocks,
          .gridDim_y = 1,
          .gridDim_z = 1,
          .blockDim_x = 256,
          .blockDim_y = 1,
          .blockDim_z = 1,
          .gridId = ++last_grid_id};
}

SanitizerResult set_patched(bool patched) {
  if (!may_patch) std::abort();
  is_patched = patched;
  return SANITIZER_SUCCESS;
}

}  // namespace

void load_module(const std::string& image) {
  tell(SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_MODULE_LOADED,
       Sanitizer_ResourceModuleData{a_handle<CUcontext>(), a_handle<CUmodule>(), image.size(),
                                    image.data()});
}

void allocate(Bytes bytes) {
  tell(SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC,
       Sanitizer_ResourceMemoryData{bytes.address, bytes.count});
}

void launch(const Kernel& kernel) {
  enter(SANITIZER_CBID_DRIVER_API_cuLaunchKernel, "cuLaunchKernel", kernel.name);
  const bool might_patch = may_patch;
  may_patch = false;
  const Sanitizer_LaunchData data = launch_data(kernel);
  tell(SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN, data);
  run(kernel, data.gridId);
  tell(SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_END, data);
  may_patch = might_patch;
}

void make_graph() {
  enter(SANITIZER_CBID_DRIVER_API_cuGraphCreate, "cuGraphCreate");
  may_patch = false;
}

void launch_graph(const std::vector<Kernel>& nodes) {
  const Sanitizer_GraphLaunchData graph{
      a_handle<CUcontext>(), nullptr, a_handle<Sanitizer_StreamHandle>(), a_handle<CUgraphExec>()};
  std::uint64_t grid_id = last_grid_id;
  tell(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_LAUNCH_BEGIN, graph);
  for (const Kernel& kernel : nodes) {
    Sanitizer_GraphNodeLaunchData node{.nodeType = CU_GRAPH_NODE_TYPE_KERNEL};
    node.launchData = launch_data(kernel);
    tell(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN, node);
  }
  for (const Kernel& kernel : nodes) run(kernel, ++grid_id);
  tell(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_LAUNCH_END, graph);
}

int patched_launches() { return patched_count; }

}  // namespace standin

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name):
// the library's names
extern "C" {

SanitizerResult sanitizerSubscribe(Sanitizer_SubscriberHandle*, Sanitizer_CallbackFunc callback,
                                   void*) {
  standin::subscriber = callback;
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerEnableDomain(uint32_t, Sanitizer_SubscriberHandle,
                                      Sanitizer_CallbackDomain) {
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerEnableCallback(uint32_t, Sanitizer_SubscriberHandle,
                                        Sanitizer_CallbackDomain, Sanitizer_CallbackId) {
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerGetResultString(SanitizerResult, const char** text) {
  *text = "out of memory";
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerAddPatchesFromFile(const char*, CUcontext) { return SANITIZER_SUCCESS; }
SanitizerResult sanitizerPatchInstructions(Sanitizer_InstructionId instruction, CUmodule,
                                           const char*) {
  const bool is_refused = instruction >= SANITIZER_INSTRUCTION_BULK_COPY_GLOBAL_TO_SHARED &&
                          std::getenv("STANDIN_NO_BULK") != nullptr;
  return is_refused ? SANITIZER_ERROR_INVALID_PARAMETER : SANITIZER_SUCCESS;
}
SanitizerResult sanitizerPatchModule(CUmodule) { return standin::set_patched(true); }
SanitizerResult sanitizerUnpatchModule(CUmodule) { return standin::set_patched(false); }
SanitizerResult sanitizerSetCallbackData(CUfunction, const void* data) {
  standin::callback_data = data;
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerSetLaunchCallbackData(Sanitizer_LaunchHandle, CUfunction kernel,
                                               Sanitizer_StreamHandle, const void* data) {
  return sanitizerSetCallbackData(kernel, data);
}
SanitizerResult sanitizerGetFunctionPcAndSize(CUmodule, const char* name, uint64_t* pc,
                                              uint64_t* size) {
  *pc = standin::first_pc_of(name);
  *size = standin::code_bytes;
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerAllocHost(CUcontext, void** memory, size_t bytes) {
  *memory = std::malloc(bytes);
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerAlloc(CUcontext context, void** memory, size_t bytes) {
  return std::getenv("STANDIN_FULL") != nullptr ? SANITIZER_ERROR_OUT_OF_MEMORY
                                                : sanitizerAllocHost(context, memory, bytes);
}
SanitizerResult sanitizerMemset(void* target, int value, size_t bytes, Sanitizer_StreamHandle) {
  std::memset(target, value, bytes);
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerMemcpyDeviceToHost(void* target, void* source, size_t bytes,
                                            Sanitizer_StreamHandle) {
  std::memcpy(target, source, bytes);
  return SANITIZER_SUCCESS;
}
SanitizerResult sanitizerMemcpyHostToDeviceAsync(void* target, void* source, size_t bytes,
                                                 Sanitizer_StreamHandle stream) {
  return sanitizerMemcpyDeviceToHost(target, source, bytes, stream);
}
SanitizerResult sanitizerStreamSynchronize(Sanitizer_StreamHandle) { return SANITIZER_SUCCESS; }
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
