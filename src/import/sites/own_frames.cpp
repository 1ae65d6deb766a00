#include "import/sites/own_frames.hpp"

#include <algorithm>

#include "support/pattern.hpp"

namespace memroof::import::sites {
namespace {

bool is_device_stub(const SourceFrame& frame) {
  return frame.function.find("__device_stub_") != std::string::npos;
}

// Users name their functions cudaLaunchStep too, but not in the toolkit's headers.
bool is_runtime(const SourceFrame& frame) {
  static const support::Pattern reserved("^(__cuda|libcudart_)");
  static const support::Pattern issues_work("^cuda(Launch|Mem|Malloc|Graph)");
  return reserved.found_in(frame.function) ||
         (issues_work.found_in(frame.function) &&
          (frame.line == 0 || frame.file.ends_with("cuda_runtime.h")));
}

bool is_named_after(const SourceFrame& frame, const profile::Kernel& kernel) {
  const std::string name = frame.function.substr(0, frame.function.find_first_of("+<"));
  if (name.empty()) return false;
  const std::string& whole = kernel.name;
  for (auto at = whole.find(name); at != std::string::npos; at = whole.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if ((at == 0 || whole[at - 1] == ' ' || whole[at - 1] == ':') &&
        (end == whole.size() || whole[end] == '<' || whole[end] == '('))
      return true;
  }
  return false;
}

}  // namespace

void keep_own_frames(std::vector<SourceFrame>& frames, std::span<const profile::Kernel> kernels) {
  // The runtime's inner functions have no names, so all up to its last named one go.
  auto own = std::find_if(frames.rbegin(), frames.rend(), [](const SourceFrame& frame) {
               return is_runtime(frame) || is_device_stub(frame);
             }).base();
  // nvcc calls its stub from one function with the kernel's name. If the stub is inlined there,
  // only debug information shows it. A further function of that name is the user's.
  const bool follows_stub = own != frames.begin() && is_device_stub(*std::prev(own));
  if (own != frames.end() && (follows_stub || own->line == 0) &&
      std::ranges::any_of(kernels, [&](const auto& each) { return is_named_after(*own, each); }))
    ++own;
  frames.erase(frames.begin(), own);
  if (!frames.empty() && frames.back().function.starts_with("_start")) frames.pop_back();
}

}  // namespace memroof::import::sites
