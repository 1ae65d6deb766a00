#include "guest/hip/runtime.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <cstdint>
#include <cstring>

namespace memroof::guest::hip {
namespace {

// The handle is kept, so that the function stays loaded.
void* function_in(const char* library, const char* name) {
  void* handle =
      library != nullptr && *library != '\0' ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

const char* loaded_runtime() {
  const char* path = nullptr;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* found) {
        if (std::strstr(object->dlpi_name, "libamdhip64") == nullptr) return 0;
        *static_cast<const char**>(found) = object->dlpi_name;
        return 1;
      },
      static_cast<void*>(&path));
  return path;
}

// Python loads its extensions apart, so their runtime is found only through the caller's library,
// and two of them may each have their own. A tail call hides that library.
void* look_up(const char* name, const void* caller) {
  void* function = dlsym(RTLD_NEXT, name);
  if (Dl_info code{}; function == nullptr && dladdr(caller, &code) != 0)
    function = function_in(code.dli_fname, name);
  if (function == nullptr) function = function_in(loaded_runtime(), name);
  dlerror();  // the program must not find our failures
  return function;
}

}  // namespace

void* runtime_function(const char* name, const void* caller) noexcept {
  struct Known {
    const void* caller;
    const char* name;
    void* function;
  };
  thread_local std::array<Known, 251> cache{};
  Known& known = cache[reinterpret_cast<std::uintptr_t>(caller) % cache.size()];
  if (known.caller != caller || known.name != name || known.function == nullptr)
    known = {caller, name, look_up(name, caller)};
  return known.function;
}

}  // namespace memroof::guest::hip
