#pragma once

// The layer sits between an OpenCL program and its driver. It follows the rules for guests in
// guest/runtime/session.hpp, and never holds a lock while it calls the driver, which calls back.

#include <CL/cl_layer.h>

#include <cstring>
#include <string>

#include "guest/runtime/per_process.hpp"
#include "guest/runtime/session.hpp"

namespace memroof::guest::opencl {

using guest::per_process;
using guest::Session;
using guest::shielded;

// The functions of the next layer, or of the driver.
inline cl_icd_dispatch next{};

// The answer of a clGet...Info function, or zero if it has none.
template <typename Value, typename Query, typename... Subject>
Value info(Query query, Subject... subject) {
  Value value{};
  void* target = static_cast<void*>(&value);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles
  return query(subject..., sizeof value, target, nullptr) == CL_SUCCESS ? value : Value{};
}

template <typename Query, typename... Subject>
std::string text_info(Query query, Subject... subject) {
  std::size_t size = 0;
  if (query(subject..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size, '\0');
  query(subject..., size, text.data(), nullptr);
  text.resize(std::strlen(text.c_str()));
  return text;
}

// Answers such a function.
inline cl_int answer(const void* value, std::size_t size, std::size_t room, void* target,
                     std::size_t* size_target) {
  if (target != nullptr && room < size) return CL_INVALID_VALUE;
  if (target != nullptr && size > 0) std::memcpy(target, value, size);
  if (size_target != nullptr) *size_target = size;
  return CL_SUCCESS;
}

// Each replaces some of the table's functions.
void intercept_queues(cl_icd_dispatch& table);
void intercept_commands(cl_icd_dispatch& table);

}  // namespace memroof::guest::opencl
