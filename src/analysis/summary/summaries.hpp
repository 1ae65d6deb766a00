#pragma once

// The stages that make each part of a Summary. Each takes what it needs of the earlier ones as its
// arguments.

#include <optional>

#include "analysis/analysis.hpp"
#include "analysis/loops/loops.hpp"

namespace memroof::analysis::summary {

// An analysis under one filter. It keeps references to both.
struct Context {
  Context(const Analysis& whole, const Filter& chosen)
      : analysis(whole),
        profile(whole.profile()),
        filter(chosen),
        issued(whole.issued()),
        work(whole.select(filter)),
        loops(loops::find_loops(profile, issued, work)),
        focus(loops::focus_on(profile, work, loops, filter)),
        crowding(whole.crowding()),
        meters(whole.meters()),
        needs(whole.needs()),
        sites(whole.sites()),
        footprints(whole.footprints()) {}

  const Analysis& analysis;
  const profile::Profile& profile;
  const Filter& filter;
  const scope::IssuedWork& issued;
  const scope::Selection work;
  // These three need room for a while, and so come before the meters, which keep theirs.
  const std::vector<loops::Loop> loops;
  const loops::Focus focus;
  const measure::Crowding& crowding;
  const measure::Meters& meters;
  const needs::Assignment& needs;
  const sites::SiteIndex& sites;
  const footprints::FootprintIndex& footprints;
};

struct Kernels {
  std::vector<KernelResult> results;     // longest first
  std::vector<BudgetPart> budget_parts;  // for each launch, the part that its time goes into
  std::vector<Diagnostic> warnings;
};

// By a site of the index and a device, its position in Summary::sites.
using SiteIds = std::map<std::pair<profile::Id, profile::Id>, profile::Id>;

// Where a summary has put each launch.
struct Placement {
  std::vector<BudgetPart> budget_parts;
  SiteIds site_ids;
};

struct Sites {
  std::vector<KernelResult> kernels;  // whose sites are now positions among these
  std::vector<SiteResult> results;
  std::vector<GroupResult> groups;
  SiteIds ids;
};

struct Steps {
  std::vector<StepResult> results;  // longest first
  std::vector<Diagnostic> warnings;
  std::vector<Diagnostic> notes;
};

struct StepsAndLoops : Steps {
  std::vector<std::optional<std::size_t>> main_loops;  // by device: positions in the results
};

std::vector<DeviceResult> summarise_devices(const Context& context);
std::vector<ProcessResult> summarise_processes(const Context& context);
std::optional<Imbalance> imbalance_of(const std::vector<ProcessResult>& processes);
Kernels summarise_kernels(const Context& context);
Sites summarise_sites(const Context& context, std::vector<KernelResult> kernels);
std::vector<TransferResult> transfer_totals(const Context& context, const scope::Selection& chosen);
Steps summarise_steps(const Context& context);
// Marks the steps that are loops, and adds the loops that are neither a graph nor a range.
StepsAndLoops with_loops(Steps steps, const Context& context, const std::vector<BudgetPart>& parts);
std::vector<DeviceResult> with_verdicts(std::vector<DeviceResult> devices, const Context& context,
                                        const StepsAndLoops& steps);
std::optional<double> stated_share(const std::vector<KernelResult>& kernels,
                                   const DeviceResult& device);
std::vector<RankedFinding> transfer_findings(const Context& context, const Summary& summary);
// Adds the sites that only made buffers.
std::vector<BufferResult> summarise_buffers(const Context& context, const Placement& placement,
                                            std::vector<SiteResult>& sites);
std::vector<RankedFinding> dataflow_findings(const Context& context, const Summary& summary,
                                             const Placement& placement);
Messages messages_on_footprints(const Context& context, const Summary& summary);
Messages messages_on(const Context& context, const std::vector<DeviceResult>& devices);
std::vector<std::string> shortfalls_of(const profile::Profile& profile,
                                       const std::vector<Diagnostic>& warnings);

// Sets window_ns and busy_ns of a device or a process.
template <typename Whole>
void set_window(const Context& context, scope::WorkView work,
                const std::optional<scope::Extent>& extent, Whole& whole) {
  if (extent) {
    whole.window_ns = extent->window_ns();
    whole.busy_ns = extent->busy_ns;
    return;
  }
  whole.window_ns = Unknown(scope::timeline_fault(context.profile, work));
  whole.busy_ns = context.meters.time_ns(work).or_because(whole.window_ns.why());
}

}  // namespace memroof::analysis::summary
