#pragma once

#include "import/formats/nsys/capture.hpp"

namespace memroof::import::nsys {

// Adds the samples of --gpu-metrics-devices, for the GPUs whose work has been read.
void read_gpu_metrics(Capture& capture);

}  // namespace memroof::import::nsys
