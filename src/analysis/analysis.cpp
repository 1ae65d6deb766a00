#include "analysis/analysis.hpp"

#include "analysis/findings/findings.hpp"
#include "analysis/needs/efficiency.hpp"
#include "analysis/summary/summaries.hpp"

namespace memroof::analysis {

Result analyze(const profile::Profile& profile, const Options& options) {
  return analyze(profile, options, metrics::Catalog::load());
}

Result analyze(const profile::Profile& profile, const Options& options,
               const metrics::Catalog& catalog) {
  const summary::Context context(profile, options, catalog);
  Result result{.runs = profile.runs,
                .filter = options.filter,
                .launches = profile.launches.size(),
                .profiled_stretches = context.work.profiled_stretches};
  summary::add_devices(context, result);
  summary::add_messages(context, result);
  summary::add_processes(context, result);
  summary::add_imbalance(result);
  const std::vector<BudgetPart> parts = summary::add_kernels(context, result);
  result.transfers = summary::transfer_totals(context, context.work);
  summary::add_steps(context, result);
  summary::add_loops(context, parts, result);
  summary::add_verdicts(context, result);
  summary::add_transfer_findings(context, result);
  findings::add_host_findings(result);
  needs::add_step_needs(context.needs, context.meters, result);
  findings::rank_findings(result);
  findings::add_advice(result);
  return result;
}

}  // namespace memroof::analysis
