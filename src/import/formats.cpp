#include <array>

#include "import/format.hpp"

// A line for each format: the namespace in which its folder defines `extern const Format format`.
// The first to recognise a file gets it, and rocprof_compute's passes have rocprof's columns.
// clang-format off
#define MEMROOF_FORMATS(EACH) \
  EACH(spools)                \
  EACH(stored)                \
  EACH(rocprof_compute)       \
  EACH(rocprof)               \
  EACH(rocprofv3)             \
  EACH(rocprof_stats)         \
  EACH(rpd)                   \
  EACH(exchange)              \
  EACH(torch)                 \
  EACH(nsys)                  \
  EACH(codexl)                \
  EACH(ncu)

#define MEMROOF_DECLARED(name) namespace name { extern const Format format; }
#define MEMROOF_LISTED(name) name::format,
// clang-format on

namespace memroof::import {

MEMROOF_FORMATS(MEMROOF_DECLARED)

std::span<const Format> formats() {
  static const std::array all{MEMROOF_FORMATS(MEMROOF_LISTED)};
  return all;
}

}  // namespace memroof::import
