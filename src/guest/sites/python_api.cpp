#include "guest/sites/python_api.hpp"

#include <dlfcn.h>

#include <atomic>

namespace memroof::guest::sites {
namespace {

PythonApi python_functions;
std::atomic<bool> python_found = false;

template <typename Function>
bool find_global(const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  return function != nullptr;
}

Interpreter look_for_python() {
  PythonApi& api = python_functions;
  if (!find_global("Py_IsInitialized", api.Py_IsInitialized)) {
    return dlsym(RTLD_DEFAULT, "PyPy_IsInitialized") != nullptr ? Interpreter::unknown
                                                                : Interpreter::absent;
  }
  bool whole = true;
#define MEMROOF_FIND(name, ...) whole &= find_global(#name, api.name);
  MEMROOF_PYTHON_FUNCTIONS(MEMROOF_FIND)
#undef MEMROOF_FIND
  // Python 3.13 made these two public.
  whole &= find_global("PyThreadState_GetUnchecked", api.PyThreadState_GetUnchecked) ||
           find_global("_PyThreadState_UncheckedGet", api.PyThreadState_GetUnchecked);
  whole &= find_global("Py_IsFinalizing", api.Py_IsFinalizing) ||
           find_global("_Py_IsFinalizing", api.Py_IsFinalizing);
  whole &= find_global("_Py_NoneStruct", api.none);
  find_global("PyGC_Disable", api.PyGC_Disable);
  find_global("PyGC_Enable", api.PyGC_Enable);
  python_found = whole;
  return whole ? Interpreter::known : Interpreter::unknown;
}

}  // namespace

Interpreter find_python() {
  static const Interpreter found = look_for_python();
  return found;
}

const PythonApi* python_api() { return python_found ? &python_functions : nullptr; }

}  // namespace memroof::guest::sites
