#include "report/wording/roofline_reading.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "report/text/cells.hpp"

namespace memroof::report::text {
namespace {

using analysis::KernelResult;
using analysis::Roof;

std::string nearest_roof_sentence(const KernelResult& kernel) {
  const Roof& nearest = kernel.roofline.roofs.front();
  const bool limits = kernel.bound == nearest.bound;
  std::string text = fmt::format("{} roof: {}", limits ? "Limiting" : "Nearest", nearest.label);
  if (nearest.pct >= 100) {
    text += ", reached";
  } else if (nearest.pct > std::max(nearest.error_pct, 0.1)) {
    text += fmt::format(", {:.{}f}x above the kernel's rate", 100 / nearest.pct,
                        nearest.pct > 10 ? 2 : 0);
  }
  if (limits) return text + ".";
  if (!kernel.bound) return fmt::format("{}. The limit is unknown: {}.", text, kernel.bound.why());
  return fmt::format("{}. No roof is near: it is {}-bound.", text, name_of(*kernel.bound));
}

void add_gaps(const KernelResult& kernel, std::string_view memory,
              std::vector<std::string>& notes) {
  if (kernel.flops.total == 0 && !kernel.flops.lower_bound) {
    notes.push_back("The kernel does no floating-point work, so only its bandwidths are shown.");
  }
  std::vector<std::pair<std::string, std::vector<std::string_view>>> by_reason;
  const auto missing = [&](std::string_view label, const auto& figure) {
    if (figure) return;
    if (by_reason.empty() || by_reason.back().first != figure.why())
      by_reason.push_back({std::string(figure.why()), {}});
    by_reason.back().second.push_back(label);
  };
  for (const auto level : all_levels) {
    missing(level == Level::hbm ? memory : analysis::label_of(level, kernel.vendor),
            kernel.traffic[level]);
  }
  missing("FLOPs", kernel.flops.total);
  for (const auto& [why, labels] : by_reason) {
    notes.push_back(sentence(fmt::format("{} unknown: {}", fmt::join(labels, ", "), why)));
  }
}

}  // namespace

std::string roofline_reading(const KernelResult& kernel) {
  if (kernel.roofline.roofs.empty()) return {};
  const std::string& order = kernel.roofline.order_note;
  return nearest_roof_sentence(kernel) + (order.empty() ? "" : " " + order);
}

std::vector<std::string> roofline_caveats(const KernelResult& kernel, std::string_view memory) {
  std::vector<std::string> notes;
  if (!kernel.flops.note.empty()) notes.push_back("A note on the FLOPs: " + kernel.flops.note);
  const auto& l2 = kernel.traffic[Level::l2];
  if (l2 && !l2->note.empty()) notes.push_back(l2->note);
  add_gaps(kernel, memory, notes);
  return notes;
}

}  // namespace memroof::report::text
