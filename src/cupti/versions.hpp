#pragma once

namespace memroof::cupti {

// The newest CUDA whose trace records are known to keep the layouts that the tracer reads. Those
// hold pointers, so a wrong layout would crash the program. Raise it after comparing the structs
// named in guest/cuda/activity_records.cpp.
inline constexpr int newest_major = 13;

}  // namespace memroof::cupti
