#include "analysis/result.hpp"

#include <algorithm>

namespace memroof::analysis {

std::string_view name_of(Method method) {
  constexpr std::array names{"counted", "sampled", "fitted", "measured", "declared", "modelled"};
  return names.at(static_cast<std::size_t>(method));
}

std::string_view label_of(Level level, std::string_view vendor) {
  return PerLevel<std::string_view>{{devices::vendor_of(vendor).lds, "L1", "L2", "HBM"}}[level];
}

std::string_view name_of(Bound bound) {
  constexpr std::array names{"lds", "l1", "l2", "hbm", "compute", "latency", "launch", "migration"};
  return names.at(static_cast<std::size_t>(bound));
}

std::string_view name_of(Verdict::Basis basis) {
  constexpr std::array names{"loop", "window", "span", "kernels"};
  return names.at(static_cast<std::size_t>(basis));
}

std::string_view name_of(Grouping by) {
  constexpr std::array names{"part", "operator", "module", "line", "buffer"};
  return names.at(static_cast<std::size_t>(by));
}

std::string_view name_of(BudgetPart part) {
  constexpr std::array<const char*, budget_parts> names{"compute",       "memory",  "below_roof",
                                                        "short_kernels", "unknown", "transfers",
                                                        "communication", "idle"};
  return names.at(static_cast<std::size_t>(part));
}

std::string_view name_of(StepKind kind) {
  constexpr std::array names{"graph", "range", "loop"};
  return names.at(static_cast<std::size_t>(kind));
}

const LoopResult* Summary::main_loop(profile::Id device) const {
  const auto step = devices.at(device).verdict.step;
  return step ? &*steps[*step].loop : nullptr;
}

std::vector<const KernelResult*> Summary::ranking() const {
  std::vector<const KernelResult*> ranked;
  for (const KernelResult& kernel : kernels) {
    for (const KernelResult& size : kernel.sizes) {
      if (!size.set_up) ranked.push_back(&size);
    }
  }
  std::ranges::stable_sort(ranked, std::greater{}, [](const KernelResult* size) {
    const bool open = !size->bound || std::ranges::any_of(size->findings, &Finding::open_question);
    const auto saving_ns =
        std::max<std::optional<double>>(size->saving_ns, size->deferred_saving_ns);
    return std::pair((open && !saving_ns ? size->time_ns.value_or(0) : saving_ns.value_or(0)),
                     size->time_ns.value_or(-1));
  });
  return ranked;
}

const Roof* Roofline::roof(Bound bound) const {
  const auto found = std::ranges::find(roofs, bound, &Roof::bound);
  return found == roofs.end() ? nullptr : &*found;
}

}  // namespace memroof::analysis
