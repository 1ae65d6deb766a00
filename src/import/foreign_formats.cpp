#include "import/foreign_formats.hpp"

#include <array>
#include <optional>

#include "support/pattern.hpp"

namespace memroof::import {

std::string_view why_foreign(const InputFile& file) {
  struct Foreign {
    std::optional<support::Pattern> name, content;  // either tells
    std::string_view why;
  };
  static const auto all = std::to_array<Foreign>({
      {support::Pattern(R"(\.(nvvp|nvprof)$)"),
       support::Pattern(
           R"(==\d+== (NVPROF is profiling|Profiling result:|Metric result:)|CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL\(_id_)"),
       "this is nvprof's output, which memroof does not read. Use 'memroof record', 'nsys profile' "
       "or 'ncu'."},
      {support::Pattern(R"(\.hatchet$)"),
       support::Pattern(R"re(^\s*\[\s*\{\s*"children"(?s:.*)"frame")re"),
       "this is a profile of Triton's Proton, which memroof does not read. Use 'memroof record', "
       "or torch.profiler."},
      {support::Pattern(R"(\.xplane\.pb$)"),
       support::Pattern(R"re("name"\s*:\s*"/(device:[GT]PU:\d+|host:CPU))re"),
       "this is a trace of JAX's or TensorFlow's profiler, which memroof does not read. Use "
       "'memroof record', or 'nsys profile'."},
      {support::Pattern(R"(\.ncu-repz?$)"), std::nullopt,
       "it does not begin as a report of Nsight Compute does. Copy it again."},
      {support::Pattern(R"(\.pftrace$)"), std::nullopt,
       "this is a Perfetto trace, which memroof does not read. Have rocprofv3 write csv, json or "
       "rocpd."},
      {std::nullopt, support::Pattern(R"(Self CPU %.*# of Calls)"),
       "this is the printed table of PyTorch's profiler, which memroof does not read. Give the "
       "file of its export_chrome_trace()."},
      {std::nullopt, support::Pattern(R"(CREATE TABLE KERN ?\()"),
       "this database of rocprof holds no timed kernels. Give the CSV of the run, or trace it with "
       "--hip-trace."},
  });
  for (const auto& [name, content, why] : all) {
    if ((name && name->found_in(file.name)) || (content && content->found_in(file.head)))
      return why;
  }
  return "";
}

}  // namespace memroof::import
