// The allocator reports every block to a function in another library, for PyTorch's own profiler.
// We take that function's place in the allocator's table of imports, and pass each call on.

#include "guest/cuda/footprint/tensors.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <span>

namespace memroof::guest::footprint {
namespace {

constexpr const char* reporter_name = "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE";

struct TorchDevice {
  std::int8_t type;
  std::int8_t index;
};
using Reporter = void (*)(void*, std::int64_t, std::size_t, std::size_t, TorchDevice);

Reporter own_reporter = nullptr;
TensorListener tensor_listener = nullptr;

void report_block(void* address, std::int64_t bytes, std::size_t allocated, std::size_t reserved,
                  TorchDevice device) {
  tensor_listener(reinterpret_cast<std::uintptr_t>(address), bytes);
  own_reporter(address, bytes, allocated, reserved, device);
}

// NOLINTBEGIN(performance-no-int-to-ptr): the loader's tables hold addresses as integers
void replace_import(const link_map& library) {
  std::array<Elf64_Xword, DT_NUM> entries{};
  for (const Elf64_Dyn* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag < DT_NUM) entries[static_cast<std::size_t>(entry->d_tag)] = entry->d_un.d_val;
  }
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(entries[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(entries[DT_STRTAB]);
  const auto page_bytes = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  for (const auto& [table, size] :
       {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    for (const Elf64_Rela& entry : std::span(reinterpret_cast<const Elf64_Rela*>(entries[table]),
                                             entries[size] / sizeof(Elf64_Rela))) {
      if (std::strcmp(names + symbols[ELF64_R_SYM(entry.r_info)].st_name, reporter_name) != 0)
        continue;
      const std::uintptr_t slot = library.l_addr + entry.r_offset;
      if (mprotect(reinterpret_cast<void*>(slot - slot % page_bytes), page_bytes,
                   PROT_READ | PROT_WRITE) == 0)
        *reinterpret_cast<Reporter*>(slot) = report_block;
    }
  }
}
// NOLINTEND(performance-no-int-to-ptr)

}  // namespace

void follow_tensors(TensorListener listener) {
  if (own_reporter != nullptr) return;
  void* allocator = dlopen("libc10_cuda.so", RTLD_LAZY | RTLD_NOLOAD);
  link_map* library = nullptr;
  if (allocator == nullptr || dlinfo(allocator, RTLD_DI_LINKMAP, static_cast<void*>(&library)) != 0)
    return;
  tensor_listener = listener;
  own_reporter = reinterpret_cast<Reporter>(dlsym(allocator, reporter_name));
  if (own_reporter != nullptr) replace_import(*library);
}

}  // namespace memroof::guest::footprint
