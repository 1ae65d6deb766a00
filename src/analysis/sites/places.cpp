#include "analysis/sites/places.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/pattern.hpp"
#include "support/text.hpp"

namespace memroof::analysis::sites {
namespace {

// An installed file's path begins with its package's name.
bool is_own(const StackFrame& frame) {
  const bool installed =
      frame.file.find('/') != std::string::npos && frame.file.find_first_of("/~.") != 0;
  return !installed && !is_framework(frame);
}

bool is_named(const StackFrame& frame, std::string_view name) {
  return std::string_view(frame.function).substr(frame.function.rfind('.') + 1) == name;
}

// A function that a module's forward() calls, such as a loss or a cache's update, is a part of its
// own. Outside modules, each line is.
std::string part_of(const SiteFacts& site, const std::string& line) {
  // XLA's operations have a scope, as in "jit(loss)/tanh:fusion.3", and their lines say little.
  const bool of_xla = site.operator_name.starts_with("jit(");
  if (of_xla) return site.operator_name.substr(0, site.operator_name.rfind(':'));
  if (site.module_class.empty()) return line;
  const auto call = std::ranges::find_if(
      site.stack, [](const StackFrame& frame) { return is_named(frame, "_call_impl"); });
  const auto forward =
      std::find_if(std::make_reverse_iterator(call), site.stack.rend(),
                   [](const StackFrame& frame) { return is_named(frame, "forward"); });
  if (forward == site.stack.rend() || is_framework(*forward)) return site.module_class;
  const auto called = std::find_if(forward, site.stack.rend(), [](const StackFrame& frame) {
    const bool only_passes_on = is_named(frame, "forward") ||
                                frame.function.find('<') != std::string::npos ||
                                frame.function.find("wrap") != std::string::npos;
    return !is_framework(frame) && !only_passes_on;
  });
  return called != site.stack.rend() ? called->function : site.module_class;
}

}  // namespace

bool is_framework(const StackFrame& frame) {
  static const support::Pattern framework(
      R"(^(torch|triton|cupy|cupyx|pyopencl|pycuda|pytools|jax|jaxlib|numba|einops|concurrent|asyncio|multiprocessing)/)"
      R"(|^(contextlib|functools|runpy|threading)\.py$|^<(frozen|string|generated|eval_with_key|pyopencl|.*codegen))"
      R"(|/torchinductor_|^/usr/(local/)?include/|/include/(cuda|thrust|cub|crt|cccl)|/(opencl|cl2)\.hpp$|/lib(torch|c10)\w*\.so)");
  return framework.found_in(frame.file);
}

std::string line_of(const StackFrame& frame) {
  const std::string file = frame.file.substr(frame.file.rfind('/') + 1);
  return frame.line > 0 ? fmt::format("{}:{}", file, frame.line)
                        : fmt::format("{}:{}", file, frame.function);
}

Place place_of(const SiteFacts& site) {
  const auto line = std::ranges::find_if_not(site.stack, is_framework);
  const auto own = std::find_if(line, site.stack.end(), is_own);
  Place place{.line = line != site.stack.end() ? line_of(*line) : "",
              .caller = own != site.stack.end() && own != line ? line_of(*own) : "",
              .operator_name = site.operator_name};
  place.part = part_of(site, place.line);
  return place;
}

std::vector<std::string> folded_modules(const SiteFacts& site) {
  if (site.model.empty()) return {};
  std::vector<std::string> path{site.model};
  if (site.module.empty()) return path;
  for (std::string_view name : support::split(site.module, '.')) {
    const std::size_t last_letter = name.find_last_not_of("0123456789");
    if (last_letter == name.npos) {
      path.back() += ".*";
      continue;
    }
    // An imported trace gives each module its class and a number.
    if (name[last_letter] == '_' && std::isupper(static_cast<unsigned char>(name[0])) != 0)
      name = name.substr(0, last_letter);
    path.emplace_back(name);
  }
  return path;
}

std::string group_name(const SiteFacts& site, Grouping by) {
  if (by == Grouping::operator_name) return site.operator_name;
  return by == Grouping::line ? site.place.line : site.place.part;
}

}  // namespace memroof::analysis::sites
