#include "guest/cuda/entry_hook.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <utility>

namespace memroof::guest {
namespace {

// A jump to the address that follows it, which changes no register that holds an argument.
#if defined(__x86_64__)
constexpr std::array<std::uint8_t, 6> jump{0xff, 0x25, 0, 0, 0, 0};  // jmp *0(%rip)
#elif defined(__aarch64__)
constexpr std::array<std::uint8_t, 8> jump{0x50, 0, 0, 0x58, 0, 2, 0x1f, 0xd6};  // ldr x16; br x16
#endif
constexpr std::size_t hook_bytes = jump.size() + sizeof(void*);

std::size_t size_of(void* function) {
  Dl_info found{};
  void* symbol = nullptr;
  if (dladdr1(function, &found, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr) return 0;
  return static_cast<const ElfW(Sym)*>(symbol)->st_size;
}

// The page stays executable, since other threads may be running its other functions.
bool overwrite(void* function, const std::uint8_t* code) {
  auto* const first = static_cast<char*>(function);
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(first) % getpagesize();
  if (mprotect(first - offset, offset + hook_bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    return false;
  }
  std::memcpy(first, code, hook_bytes);
  __builtin___clear_cache(first, first + hook_bytes);
  mprotect(first - offset, offset + hook_bytes, PROT_READ | PROT_EXEC);
  return true;
}

}  // namespace

void EntryHook::place(void* function, void* target) {
  if (function_ != nullptr || size_of(function) < hook_bytes) return;
  Code code{};
  std::memcpy(code.data(), jump.data(), jump.size());
  std::memcpy(&code[jump.size()], static_cast<const void*>(&target), sizeof target);
  std::memcpy(original_.data(), function, hook_bytes);
  if (overwrite(function, code.data())) function_ = function;
}

void EntryHook::lift() {
  if (function_ != nullptr) overwrite(std::exchange(function_, nullptr), original_.data());
}

}  // namespace memroof::guest
