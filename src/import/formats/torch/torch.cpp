// What torch.profiler exports, on CUDA and on ROCm.

#include "import/foreign_formats.hpp"
#include "import/format.hpp"
#include "import/formats/torch/trace.hpp"

namespace memroof::import::torch {
namespace {

bool recognises(const InputFile& file) {
  const auto holds = [&](std::string_view word) {
    return file.head.find(word) != std::string::npos;
  };
  const std::size_t start = file.head.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  if (start == std::string::npos || file.head[start] != '{') return false;
  if (holds(R"("generator":"memroof")")) return false;  // our own timeline, left beside its source
  if (!why_foreign(file).empty()) return false;
  if (holds("\"deviceProperties\"") && holds("\"computeMajor\"")) return true;
  // The facts may follow the events.
  return holds("\"traceEvents\"") &&
         (holds("\"schemaVersion\"") || holds("\"cpu_op\"") || holds("\"python_function\"") ||
          holds("\"cuda_runtime\"") || holds("\"gpu_memcpy\"") || holds("\"kernel\""));
}

std::vector<Part> read(const Request& request) { return read_each_file(request, read_trace); }

}  // namespace

extern const Format format{"PyTorch profiler traces", recognises, read};

}  // namespace memroof::import::torch
