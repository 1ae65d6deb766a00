#include "analysis/memory_name.hpp"

#include "devices/memory_name.hpp"

namespace memroof::analysis {
namespace {

void name_memory(std::string& text, std::string_view memory) {
  text = devices::with_memory_named(std::move(text), memory);
}

void name_memory(Finding& finding, std::string_view memory) {
  name_memory(finding.text, memory);
  name_memory(finding.evidence, memory);
}

void name_kernels_memory(KernelResult& kernel, std::string_view memory) {
  for (Roof& roof : kernel.roofline.roofs) name_memory(roof.label, memory);
  for (Finding& finding : kernel.findings) name_memory(finding, memory);
  name_memory(kernel.roofline.order_note, memory);
}

}  // namespace

Result with_memory_named(Result result) {
  const auto memory_of = [&](const auto& about) { return result.devices[about.device].memory; };
  for (KernelResult& kernel : result.kernels) {
    name_kernels_memory(kernel, memory_of(kernel));
    for (KernelResult& size : kernel.sizes) name_kernels_memory(size, memory_of(kernel));
  }
  for (RankedFinding& finding : result.findings) name_memory(finding, memory_of(finding));
  for (TransferResult& transfer : result.transfers) name_memory(transfer.link, memory_of(transfer));
  return result;
}

}  // namespace memroof::analysis
