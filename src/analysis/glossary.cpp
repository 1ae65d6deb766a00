#include "analysis/glossary.hpp"

#include <set>

#include "metrics/chip.hpp"
#include "metrics/evaluator.hpp"
#include "metrics/ids.hpp"

namespace memroof::analysis {

std::vector<GlossaryEntry> glossary(const Analysis& analysis, profile::Id device) {
  const auto chip = metrics::chip_of(
      analysis.catalog(), analysis.meters().device(device).hardware(), analysis.profile());
  std::set<std::string> ids(chip->speed_of_light.begin(), chip->speed_of_light.end());
  ids.emplace(metrics::id::flops);
  for (const auto& part : chip->chart)
    ids.insert({part.read, part.write, part.total, part.hit, part.latency, part.to_l2});

  std::vector<GlossaryEntry> entries;
  for (const std::string& id : ids) {
    const metrics::Metric* metric = chip->find(id);
    if (metric == nullptr || !metric->exists()) continue;
    entries.push_back({id, metric->label, metric->meaning, metric->caveat});
    for (const auto& formula : metric->formulas) entries.back().formulas.push_back(formula.text);
  }
  return entries;
}

}  // namespace memroof::analysis
