#pragma once

// The functions of CPython that we call, from 3.9 on. They are looked up in the running program, so
// that one build serves every version. All are in the stable ABI of today's Python, but for the two
// names of the one that tells who holds the GIL.

#include <sys/types.h>

#include <cstdint>
#include <type_traits>

namespace memroof::guest::sites {

struct PyObject;
struct PyThreadState;

#define MEMROOF_PYTHON_FUNCTIONS(FUNCTION)                                \
  FUNCTION(Py_IsInitialized, int())                                       \
  FUNCTION(Py_DecRef, void(PyObject*))                                    \
  FUNCTION(PyGILState_GetThisThreadState, PyThreadState*())               \
  FUNCTION(PyGILState_Ensure, int())                                      \
  FUNCTION(PyGILState_Release, void(int))                                 \
  FUNCTION(PyThreadState_GetFrame, PyObject*(PyThreadState*))             \
  FUNCTION(PyFrame_GetCode, PyObject*(PyObject*))                         \
  FUNCTION(PyFrame_GetLineNumber, int(PyObject*))                         \
  FUNCTION(PyObject_GenericGetAttr, PyObject*(PyObject*, PyObject*))      \
  FUNCTION(PyObject_GenericGetDict, PyObject*(PyObject*, void*))          \
  FUNCTION(PyObject_GetItem, PyObject*(PyObject*, PyObject*))             \
  FUNCTION(PyObject_Type, PyObject*(PyObject*))                           \
  FUNCTION(PyDict_Next, int(PyObject*, ssize_t*, PyObject**, PyObject**)) \
  FUNCTION(PyDict_GetItem, PyObject*(PyObject*, PyObject*))               \
  FUNCTION(PyList_Size, ssize_t(PyObject*))                               \
  FUNCTION(PyList_GetItem, PyObject*(PyObject*, ssize_t))                 \
  FUNCTION(PyTuple_GetItem, PyObject*(PyObject*, ssize_t))                \
  FUNCTION(PyLong_AsLong, long(PyObject*))                                \
  FUNCTION(PyUnicode_InternFromString, PyObject*(const char*))            \
  FUNCTION(PyUnicode_AsUTF8AndSize, const char*(PyObject*, ssize_t*))     \
  FUNCTION(PyErr_Fetch, void(PyObject**, PyObject**, PyObject**))         \
  FUNCTION(PyErr_Restore, void(PyObject*, PyObject*, PyObject*))          \
  FUNCTION(PyErr_Clear, void())

// NOLINTBEGIN(readability-identifier-naming): the names are Python's
struct PythonApi {
#define MEMROOF_MEMBER(name, ...) std::type_identity_t<__VA_ARGS__>* name = nullptr;
  MEMROOF_PYTHON_FUNCTIONS(MEMROOF_MEMBER)
#undef MEMROOF_MEMBER
  PyThreadState* (*PyThreadState_GetUnchecked)() = nullptr;
  int (*Py_IsFinalizing)() = nullptr;
  int (*PyGC_Disable)() = nullptr;  // 3.9 lacks these two
  int (*PyGC_Enable)() = nullptr;
  PyObject* none = nullptr;
};
// NOLINTEND(readability-identifier-naming)

enum class Interpreter : std::uint8_t { absent, unknown, known };

// It takes the loader's lock, so call it before any launch. It keeps its first answer.
Interpreter find_python();

// Null unless a known interpreter was found.
const PythonApi* python_api();

}  // namespace memroof::guest::sites
