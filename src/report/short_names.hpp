#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace memroof::report {

// Demangled names without return types, namespaces and parameters. A long template argument list
// keeps only the words that tell the kernel from its namesakes:
//
//   void at::native::elementwise_kernel<128, 4, ...MulFunctor<float>...>(int, ...)
//     -> elementwise_kernel<..MulFunctor..>
//
// Different names stay different. The results are printable, and at most `columns` wide.
std::vector<std::string> short_names(const std::vector<std::string_view>& names,
                                     std::size_t columns);

template <typename Kernel>
std::vector<std::string> short_names_of(const std::vector<Kernel>& kernels, std::size_t columns) {
  std::vector<std::string_view> names;
  names.reserve(kernels.size());
  for (const Kernel& kernel : kernels) names.emplace_back(kernel.name);
  return short_names(names, columns);
}

// "first and 2 more". Abbreviated, it keeps its count, as "first +2".
std::string group_name(std::string_view first, std::size_t members);

// A few short names cut to a narrow column. Each keeps first the words that tell it from the
// others, and ".." stands for the rest: "nvjet..128x8..splitK..". Nothing if two would look alike.
std::optional<std::vector<std::string>> abbreviated(const std::vector<std::string>& names,
                                                    std::size_t columns);

}  // namespace memroof::report
