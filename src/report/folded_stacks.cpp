#include "report/folded_stacks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/short_names.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace memroof::report {

std::size_t write_folded_stacks(std::ostream& out,
                                std::span<const analysis::sites::WeightedStack> stacks,
                                bool by_bytes) {
  constexpr std::size_t longest_name = 100;
  std::map<std::string_view, std::size_t> positions;
  std::vector<std::string_view> leaves;
  for (const auto& stack : stacks) {
    if (positions.try_emplace(stack.leaf, leaves.size()).second) leaves.emplace_back(stack.leaf);
  }
  const auto shortened = short_names(leaves, longest_name);
  const auto frame_text = [](std::string_view frame) {
    std::string text = support::printable(frame);
    std::ranges::replace(text, ';', ',');
    return text;
  };
  std::map<std::string, double> weights;
  std::size_t left_out = 0;
  std::string why = "it has no work";
  for (const auto& stack : stacks) {
    const auto& weight = by_bytes ? stack.hbm_bytes : stack.time_ns;
    if (!weight) {
      ++left_out;
      why = weight.why();
      continue;
    }
    std::string line;
    for (const std::string& frame : stack.frames) line += frame_text(frame) + ';';
    weights[line + frame_text(shortened[positions.at(stack.leaf)])] += *weight;
  }
  if (weights.empty()) {
    throw support::UserError(fmt::format("No stack has {}: {}. Try --weight {}.",
                                         by_bytes ? "bytes" : "a time", why,
                                         by_bytes ? "time" : "bytes"));
  }
  for (const auto& [line, weight] : weights) out << fmt::format("{} {:.0f}\n", line, weight);
  return left_out;
}

}  // namespace memroof::report
