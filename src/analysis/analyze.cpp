#include "analysis/analyze.hpp"

#include "analysis/findings/findings.hpp"
#include "analysis/needs/efficiency.hpp"
#include "analysis/summary/summaries.hpp"

namespace memroof::analysis {

Result analyze(const profile::Profile& profile, const Options& options) {
  return analyze(profile, options, metrics::Catalog::load());
}

Result analyze(const profile::Profile& profile, const Options& options,
               const metrics::Catalog& catalog) {
  const summary::Subject subject(profile, options, catalog);
  Result result{.runs = profile.runs,
                .filter = options.filter,
                .launches = profile.launches.size(),
                .profiled_stretches = subject.work.profiled_stretches};
  summary::add_devices(subject, result);
  summary::add_messages(subject, result);
  summary::add_processes(subject, result);
  summary::add_imbalance(result);
  const std::vector<BudgetPart> parts = summary::add_kernels(subject, result);
  result.transfers = summary::transfer_totals(subject, subject.work);
  summary::add_steps(subject, result);
  summary::add_loops(subject, parts, result);
  summary::add_verdicts(subject, result);
  summary::add_transfer_findings(subject, result);
  findings::add_host_findings(result);
  needs::add_step_needs(subject.needs, subject.meters, result);
  findings::rank_findings(result);
  findings::add_advice(result);
  return result;
}

}  // namespace memroof::analysis
