#pragma once

#include <dlfcn.h>

namespace memroof::support {

// A function of a library that is loaded at run time. Its signature is declared once, beside its
// name, so that the compiler checks every call.
template <typename Signature>
struct LibraryFunction {
  const char* name;

  // Null if the library, a handle from dlopen, is null or lacks the function.
  [[nodiscard]] Signature* in(void* library) const {
    return library == nullptr ? nullptr : reinterpret_cast<Signature*>(dlsym(library, name));
  }
};

}  // namespace memroof::support
