#include "analysis/needs/efficiency.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/findings/findings.hpp"
#include "analysis/findings/rules.hpp"
#include "analysis/needs/excess_traffic.hpp"
#include "analysis/needs/measured_waste.hpp"
#include "analysis/roofline/roofline.hpp"
#include "devices/properties.hpp"
#include "model/traffic_gap.hpp"

namespace memroof::analysis::needs {
namespace {

constexpr const char* no_needs = "the bytes that it needs are unknown: declare them with --needs";

// The outermost cache that could keep data from one call to the next.
std::optional<double> last_cache_bytes(const devices::Hardware& hardware) {
  return std::max(hardware.fact(devices::property::l2_bytes),
                  hardware.fact(devices::property::infinity_cache_bytes));
}

Known<double> efficiency_pct(std::optional<double> needed, std::optional<double> moved,
                             const Known<model::TrafficGap>& gap) {
  if (needed > 0 && moved > 0) return model::TrafficGap{*needed, *moved}.efficiency_pct();
  return gap ? Unknown("no bytes in this direction were both needed and counted") : gap.unknown();
}

bool moved_less_than_needed(const Total& total, const Traffic& hbm,
                            const devices::Hardware& hardware) {
  return hbm.bytes && *hbm.bytes + hbm.error_bytes.value_or(0) + total.cached_bytes(hardware) <
                          0.99 * total.sum.bytes;
}

Known<model::TrafficGap> traffic_gap(const Total& total, const Traffic& hbm,
                                     const devices::Hardware& hardware) {
  const Need& need = total.sum;
  if (!hbm.bytes) return Unknown("its HBM traffic is unknown");
  if (need.method == Method::measured && hbm.read_bytes && hbm.write_bytes) {
    // L2 keeps some of the input from the kernel before, and writes back what that one left there.
    const double written_back = total.cached_bytes(hardware);
    const double kept_bytes = std::min(*hbm.read_bytes, *need.read_bytes) +
                              std::min(*hbm.write_bytes, *need.write_bytes + written_back);
    if (kept_bytes > 0) return model::TrafficGap{kept_bytes, std::max(kept_bytes, *hbm.bytes)};
  }
  // Nothing is called waste in a direction whose needs were not declared.
  double kept_bytes = need.bytes;
  if (need.read_bytes.has_value() != need.write_bytes.has_value()) {
    const auto& undeclared = need.read_bytes ? hbm.write_bytes : hbm.read_bytes;
    if (!undeclared)
      return Unknown("only one direction was declared, and its traffic is known only in all");
    kept_bytes += *undeclared;
  }
  return model::TrafficGap{kept_bytes, std::max(kept_bytes, *hbm.bytes)};
}

// Reads alone are a fair measure of work that writes little, as a decoder's step does.
bool leaves_out_a_direction(const Need& need, const std::optional<Traffic>& hbm) {
  constexpr double most_share_left_out = 0.1;
  if (need.read_bytes.has_value() == need.write_bytes.has_value()) return false;
  if (!hbm || !hbm->read_bytes || !hbm->write_bytes) return !need.read_bytes;
  return *(need.read_bytes ? hbm->write_bytes : hbm->read_bytes) >
         most_share_left_out * (*hbm->read_bytes + *hbm->write_bytes);
}

Efficiency efficiency_of(const Total& total, const Known<double>& time_ns,
                         const std::optional<Traffic>& hbm, const devices::Hardware& hardware) {
  const Need& need = total.sum;
  const Traffic moved = hbm && hbm->bytes ? *hbm : Traffic{};
  Efficiency efficiency{.calls = total.calls,
                        .method = need.method,
                        .origin = need.origin,
                        .needed_bytes = need.bytes,
                        .needed_read_bytes = {need.read_bytes, "the reads were not declared"},
                        .needed_write_bytes = {need.write_bytes, "the writes were not declared"},
                        .fits_in_cache = total.largest_bytes <= last_cache_bytes(hardware),
                        .overstated = moved_less_than_needed(total, moved, hardware)};
  const auto gap = efficiency.overstated ? Unknown("HBM moved fewer bytes than it is said to need")
                                         : traffic_gap(total, moved, hardware);
  const auto peak =
      Known(hardware.hbm_peak, hardware.hbm_peak_unknown).transform([](const auto& known) {
        return known.value;
      });
  if (leaves_out_a_direction(need, hbm)) {
    efficiency.effective_bytes_per_s =
        Unknown("much of its traffic goes in a direction that was not declared");
  } else {
    efficiency.effective_bytes_per_s =
        time_ns > 0 ? 1e9 * need.bytes / time_ns : Unknown(measure::no_times);
  }
  efficiency.effective_pct_of_peak = 100 * efficiency.effective_bytes_per_s / peak;
  efficiency.fetch_efficiency_pct = efficiency_pct(need.read_bytes, moved.read_bytes, gap);
  efficiency.write_efficiency_pct = efficiency_pct(need.write_bytes, moved.write_bytes, gap);
  efficiency.traffic_reduction_pct =
      gap.transform([](const auto& known) { return known.reduction_pct(); });
  efficiency.speedup_from_traffic =
      gap.transform([](const auto& known) { return known.speedup(); });
  efficiency.target_bytes_per_s =
      efficiency.effective_bytes_per_s * efficiency.speedup_from_traffic;
  efficiency.target_pct_of_peak = 100 * efficiency.target_bytes_per_s / peak;
  efficiency.overstated |= efficiency.effective_pct_of_peak > 100 && !efficiency.fits_in_cache;
  return efficiency;
}

// What the nearest HBM limit would give a step: the measured ceiling, else a share of the peak.
Known<double> step_saturation(const std::optional<Traffic>& hbm) {
  if (hbm && hbm->pct_of_ceiling > 0) return std::max(1.0, 100 / *hbm->pct_of_ceiling);
  if (hbm && hbm->pct_of_peak > 0) return std::max(1.0, attainable_pct_of_peak / *hbm->pct_of_peak);
  return Unknown("its share of the HBM peak is unknown");
}

}  // namespace

void Total::add(const Need& need, std::uint64_t times) {
  const auto count = static_cast<double>(times);
  if (calls == 0) {
    sum = {.read_bytes = 0,
           .write_bytes = 0,
           .flops = 0,
           .flop_type = need.flop_type,
           .on_matrix_units = need.on_matrix_units,
           .method = need.method};
  } else {
    uniform = uniform && need.bytes == largest_bytes && need.origin == sum.origin;
  }
  const auto add_part = [&](std::optional<double>& part, std::optional<double> more) {
    part = part && more ? std::optional(*part + count * *more) : std::nullopt;
  };
  add_part(sum.read_bytes, need.read_bytes);
  add_part(sum.write_bytes, need.write_bytes);
  add_part(sum.flops, need.flops);
  sum.bytes += count * need.bytes;
  sum.method = std::max(sum.method, need.method);
  if (need.flop_type != sum.flop_type) sum.flop_type = {};
  if (calls == 0 || need.bytes > largest_bytes) {
    largest_bytes = need.bytes;
    sum.origin = need.origin;
    sum.stencil = need.stencil;
  }
  calls += times;
}

KernelNeeds::KernelNeeds(const Assignment& assignment, const measure::Meters& meters,
                         std::span<const profile::Id> launches)
    : meters_(&meters) {
  if (assignment.empty()) return;
  for (const profile::Id row : launches) {
    const Need* need = assignment.of_launch(row);
    if (need != nullptr && need->of_several_kernels) continue;
    if (need != nullptr && need->flops) with_flops_.add(*need, 1);
    if (need == nullptr || need->bytes == 0) continue;
    total_.add(*need, 1);
    covered_.push_back(row);
    if (need->method == Method::modelled) helpers_ns_ += assignment.helpers_ns(row);
  }
}

bool KernelNeeds::supplies_flops(const MeasuredKernel& kernel) const {
  if (with_flops_.calls != kernel.calls) return false;
  return !kernel.flops.total ||
         (kernel.flops.lower_bound && kernel.flops.total < with_flops_.sum.flops);
}

Roofline KernelNeeds::with_compute_roof(Roofline roofline, const MeasuredKernel& kernel,
                                        const measure::Evidence& evidence) const {
  // As the only roof, it would make every kernel that waits for memory look idle.
  if (!supplies_flops(kernel) || !kernel.time_ns || roofline.roof(Bound::hbm) == nullptr)
    return roofline;
  const Need& need = with_flops_.sum;
  const auto pipe = need.on_matrix_units ? devices::Pipe::matrix : devices::Pipe::vector;
  const auto& ceilings = meters_->device(kernel.device).ceilings();
  Roof roof{.bound = Bound::compute,
            .source = devices::PeakSource::measured,
            .matrix_units = need.on_matrix_units,
            .sharers = kernel.company.sharers};
  if (ceilings) roof.limit = compute_ceiling(*ceilings, need.flop_type, pipe);
  if (!roof.limit) {
    const auto peak = evidence.peak(fmt::format("{}_{}_flops", name_of(pipe), need.flop_type));
    if (!peak) return roofline;
    roof.limit = peak->value;
    roof.source = peak->source;
  }
  roof.label = roofline::compute_label(need.flop_type, name_of(pipe));
  roof.pct = 100 * 1e9 * *need.flops / *kernel.time_ns / *roof.limit;
  if (roof.pct > 100)
    roof.excess_cause = "the FLOPs were not counted, and may be of a narrower type";
  roofline.roofs.push_back(roof);
  roofline::sort_roofs(roofline);
  return roofline;
}

KernelResult KernelNeeds::with_efficiency(KernelResult kernel,
                                          const measure::Evidence& evidence) const {
  const measure::DeviceMeter& meter = meters_->device(kernel.device);
  if (supplies_flops(kernel)) {
    kernel.flops.total = *with_flops_.sum.flops;
    const bool of_operator = with_flops_.sum.method == Method::measured;
    kernel.flops.method = of_operator ? Method::modelled : with_flops_.sum.method;
    kernel.flops.lower_bound = false;
    kernel.flops.note = fmt::format("From {}, not from counters.",
                                    of_operator ? "its operator's shapes" : with_flops_.sum.origin);
    kernel.roofline = roofline::with_intensities(kernel.roofline, kernel);
  }
  Efficiency& efficiency = kernel.efficiency;
  if (total_.calls == 0) {
    efficiency.needed_bytes = efficiency.effective_bytes_per_s = efficiency.traffic_reduction_pct =
        efficiency.speedup_from_traffic =
            Unknown("the bytes that the kernel needs are unknown: declare them with --needs");
    return kernel;
  }

  Known<double> time_ns = kernel.time_ns;
  std::optional<Traffic> hbm = kernel.traffic[Level::hbm];
  if (total_.calls < kernel.calls) {
    time_ns = meters_->time_ns(covered_);
    hbm = meter.measure(covered_, time_ns).levels[Level::hbm];
  }
  const auto from_saturation = efficiency.speedup_from_saturation;
  efficiency = efficiency_of(total_, time_ns + helpers_ns_, hbm, meter.hardware());
  efficiency.speedup_from_saturation = from_saturation;

  if (kernel.bound == Bound::compute && efficiency.method != Method::declared) {
    efficiency.speedup_from_traffic = efficiency.target_bytes_per_s =
        efficiency.target_pct_of_peak =
            Unknown("arithmetic limits the kernel, so less traffic would not speed it up");
    return kernel;
  }
  auto finding = excess_traffic(total_, hbm, kernel, meter);
  if (!finding && std::ranges::count(kernel.findings, "poor-coalescing"_id, &Finding::id) == 0) {
    if (auto scattered = scattered_lines(kernel))
      findings::add_finding(std::move(*scattered), kernel);
  }
  if (!finding || kernel.communication) return kernel;
  if (time_ns && kernel.time_ns > 0) {
    const double share =
        *kernel.efficiency.traffic_reduction_pct / 100 * *time_ns / *kernel.time_ns;
    finding->saving_ns = findings::RuleInput{kernel, evidence, meter.hardware()}.saving_without(
        share, Level::hbm, std::nullopt);
  }
  findings::add_finding(std::move(*finding), kernel);
  return kernel;
}

Efficiency site_efficiency(const Assignment& assignment, const measure::Meters& meters,
                           std::span<const profile::Id> launches, const SiteResult& site) {
  Total total;
  for (const profile::Id row : launches) {
    const Need* need = assignment.of_launch(row);
    if (need != nullptr && need->bytes > 0) total.add(*need, 1);
  }
  // One launch of an operator's call has the need of them all.
  if (total.calls == 0 || (total.calls < site.calls && total.sum.method != Method::modelled))
    return {.needed_bytes = Unknown(no_needs)};
  Efficiency efficiency = efficiency_of(total, site.time_ns, site.traffic[Level::hbm],
                                        meters.device(site.device).hardware());
  efficiency.speedup_from_saturation = Unknown("it is given for each kernel");
  return efficiency;
}

Efficiency step_efficiency(const Assignment& assignment, const measure::Meters& meters,
                           const StepResult& step) {
  const Need* need = assignment.of_step(step);
  if (need == nullptr || need->bytes == 0) return {.needed_bytes = Unknown(no_needs)};
  Total total;
  total.add(*need, step.count);
  Efficiency efficiency =
      efficiency_of(total, step.time_ns, step.hbm, meters.device(step.device).hardware());
  efficiency.speedup_from_saturation = step_saturation(step.hbm);
  return efficiency;
}

std::vector<Diagnostic> warnings_on(const std::vector<KernelResult>& kernels,
                                    const std::vector<StepResult>& steps) {
  std::vector<Diagnostic> warnings;
  std::vector<const Efficiency*> all;
  all.reserve(kernels.size() + steps.size());
  for (const KernelResult& kernel : kernels) all.push_back(&kernel.efficiency);
  for (const StepResult& step : steps) all.push_back(&step.efficiency);
  std::size_t cached = 0;
  for (const Efficiency* efficiency : all) {
    // A user has nothing to check in what operators' shapes or footprints say.
    if (efficiency->origin.starts_with("aten::") || efficiency->origin == from_footprint) continue;
    cached += efficiency->fits_in_cache ? 1 : 0;
    if (!efficiency->overstated) continue;
    warnings.push_back(
        {"needs-overstated"_id,
         fmt::format(
             "The needs from {} are more than HBM moved or could have moved. Check the size "
             "and the type, and that they are those of one call.",
             efficiency->origin)});
  }
  if (cached == 0) return warnings;
  warnings.push_back(
      {"needs-fit-in-cache"_id,
       fmt::format(
           "The data of {} fits in the cache. Effective bandwidth may then come from there "
           "and pass the HBM peak, and says little about HBM.",
           cached == 1 ? "one kernel or step" : fmt::format("{} kernels or steps", cached))});
  return warnings;
}

}  // namespace memroof::analysis::needs
