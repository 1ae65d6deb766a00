#pragma once

// Each part of the result, from the selected work.

#include <optional>

#include "analysis/loops/loops.hpp"
#include "analysis/measure/crowding.hpp"
#include "analysis/measure/meters.hpp"
#include "analysis/needs/assignment.hpp"
#include "analysis/result.hpp"
#include "analysis/scope/issued_work.hpp"
#include "analysis/scope/selection.hpp"

namespace memroof::analysis::summary {

// What every summary is made from. It keeps references to the profile and the options.
struct Context {
  Context(const profile::Profile& source, const Options& options, const metrics::Catalog& catalog)
      : profile(source),
        filter(options.filter),
        issued(source),
        work(scope::select(source, issued, filter)),
        loops(loops::find_loops(source, issued, work)),
        focus(loops::focus_on(source, work, loops, filter)),
        crowding(source),
        meters(source, options, catalog),
        needs(source, issued, options.needs.get()) {}

  const profile::Profile& profile;
  const Filter& filter;
  const scope::IssuedWork issued;
  const scope::Selection work;
  // These three need room for a while, and so come before the meters, which keep theirs.
  const std::vector<loops::Loop> loops;
  const loops::Focus focus;
  const measure::Crowding crowding;
  const measure::Meters meters;
  const needs::Assignment needs;
};

void add_devices(const Context& context, Result& result);
void add_processes(const Context& context, Result& result);
// Call it after add_processes.
void add_imbalance(Result& result);
// Returns, for each launch, the part of a budget that its time goes into.
std::vector<BudgetPart> add_kernels(const Context& context, Result& result);
std::vector<TransferResult> transfer_totals(const Context& context, const scope::Selection& chosen);
void add_steps(const Context& context, Result& result);
// After the steps, whose entries some loops are. It tells each device of its main loop.
void add_loops(const Context& context, const std::vector<BudgetPart>& parts, Result& result);
void add_verdicts(const Context& context, Result& result);
// After the verdicts.
void add_transfer_findings(const Context& context, Result& result);
// Losses, warnings and notes. Call it after add_devices.
void add_messages(const Context& context, Result& result);
// The last part of add_messages.
void add_shortfalls(const profile::Profile& profile, Result& result);

// Sets window_ns and busy_ns of a device or a process, or says why not.
template <typename Whole>
void set_window(const Context& context, scope::WorkView work,
                const std::optional<scope::Extent>& extent, Whole& whole) {
  if (extent) {
    whole.window_ns = extent->window_ns();
    whole.busy_ns = extent->busy_ns;
    return;
  }
  const auto fault = scope::timeline_fault(context.profile, work);
  whole.unknown["window_ns"] = fault;
  whole.busy_ns = context.meters.time_ns(work);
  explain_if_missing(whole.busy_ns, whole.unknown, "busy_ns", fault);
}

}  // namespace memroof::analysis::summary
