#include "guest/cuda/footprint/sanitizer.hpp"

#include <dlfcn.h>

namespace memroof::guest::footprint::sanitizer {
namespace {

void* library = nullptr;

}  // namespace

void load(const std::string& path) {
  library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(dlerror());
}

void* symbol(const char* name) {
  void* found = dlsym(library, name);
  if (found == nullptr) throw Error(std::string("this version of the library lacks ") + name);
  return found;
}

void check(SanitizerResult result, const char* function) {
  if (result == SANITIZER_SUCCESS) return;
  const char* text = "an unknown error";
  MEMROOF_SANITIZER_FUNCTION(sanitizerGetResultString)(result, &text);
  throw Error(std::string(function) + " gave " + text);
}

}  // namespace memroof::guest::footprint::sanitizer
