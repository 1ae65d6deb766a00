#include "analysis/needs/efficiency.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/findings/findings.hpp"
#include "analysis/findings/rules.hpp"
#include "analysis/needs/excess_traffic.hpp"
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

std::optional<double> efficiency_pct(std::optional<double> needed, std::optional<double> moved) {
  if (!(needed > 0) || !(moved > 0)) return std::nullopt;
  return model::TrafficGap{*needed, *moved}.efficiency_pct();
}

// Returns why the gap is unknown, if it is.
std::string add_traffic_gap(const Total& total, const std::optional<Traffic>& hbm,
                            const devices::Hardware& hardware, Efficiency& efficiency) {
  if (!hbm || !hbm->bytes) return "its HBM traffic is unknown";
  efficiency.fetch_efficiency_pct = efficiency_pct(total.sum.read_bytes, hbm->read_bytes);
  efficiency.write_efficiency_pct = efficiency_pct(total.sum.write_bytes, hbm->write_bytes);

  // A call can find an L2's worth of its input there, and leave as much of its output.
  const double cached_bytes =
      static_cast<double>(total.calls) * hardware.fact(devices::property::l2_bytes).value_or(0);
  if (*hbm->bytes + hbm->error_bytes.value_or(0) + cached_bytes < 0.99 * total.sum.bytes) {
    efficiency.overstated = true;
    return "HBM moved fewer bytes than it is said to need";
  }
  // Nothing is called waste in a direction whose needs were not declared.
  double kept_bytes = total.sum.bytes;
  if (total.sum.read_bytes.has_value() != total.sum.write_bytes.has_value()) {
    const auto undeclared = total.sum.read_bytes ? hbm->write_bytes : hbm->read_bytes;
    if (!undeclared) return "only one direction was declared, and its traffic is known only in all";
    kept_bytes += *undeclared;
  }
  const model::TrafficGap gap{kept_bytes, std::max(kept_bytes, *hbm->bytes)};
  efficiency.traffic_reduction_pct = gap.reduction_pct();
  efficiency.speedup_from_traffic = gap.speedup();
  if (!efficiency.effective_bytes_per_s) return {};
  efficiency.target_bytes_per_s = *efficiency.effective_bytes_per_s * gap.speedup();
  if (hardware.hbm_peak) {
    efficiency.target_pct_of_peak = 100 * *efficiency.target_bytes_per_s / hardware.hbm_peak->value;
  }
  return {};
}

void explain_unknowns(const Efficiency& efficiency, const std::string& why_no_gap,
                      std::string_view why_no_rate, const devices::Hardware& hardware,
                      Unknowns& unknown) {
  const auto explain = [&](const char* key, const std::optional<double>& figure,
                           std::string_view why) {
    if (!figure) unknown.emplace(fmt::format("efficiency.{}", key), why);
  };
  const bool timed = efficiency.effective_bytes_per_s.has_value();
  const std::string no_rate = timed ? why_no_gap : std::string(why_no_rate);
  const std::string no_direction =
      why_no_gap.empty() ? "no bytes in this direction were both needed and counted" : why_no_gap;
  explain("needed_read_bytes", efficiency.needed_read_bytes, "the reads were not declared");
  explain("needed_write_bytes", efficiency.needed_write_bytes, "the writes were not declared");
  explain("effective_bytes_per_s", efficiency.effective_bytes_per_s, no_rate);
  explain("effective_pct_of_peak", efficiency.effective_pct_of_peak,
          timed ? hardware.hbm_peak_unknown : no_rate);
  explain("fetch_efficiency_pct", efficiency.fetch_efficiency_pct, no_direction);
  explain("write_efficiency_pct", efficiency.write_efficiency_pct, no_direction);
  explain("traffic_reduction_pct", efficiency.traffic_reduction_pct, why_no_gap);
  explain("speedup_from_traffic", efficiency.speedup_from_traffic, why_no_gap);
  explain("target_bytes_per_s", efficiency.target_bytes_per_s, no_rate);
  explain("target_pct_of_peak", efficiency.target_pct_of_peak,
          efficiency.target_bytes_per_s ? hardware.hbm_peak_unknown : no_rate);
}

// Reads alone are a fair measure of work that writes little, as a decoder's step does.
bool leaves_out_a_direction(const Need& need, const std::optional<Traffic>& hbm) {
  constexpr double most_share_left_out = 0.1;
  if (need.read_bytes.has_value() == need.write_bytes.has_value()) return false;
  if (!hbm || !hbm->read_bytes || !hbm->write_bytes) return !need.read_bytes;
  return *(need.read_bytes ? hbm->write_bytes : hbm->read_bytes) >
         most_share_left_out * (*hbm->read_bytes + *hbm->write_bytes);
}

void judge(const Total& total, std::optional<double> time_ns, const std::optional<Traffic>& hbm,
           const devices::Hardware& hardware, Efficiency& efficiency, Unknowns& unknown) {
  efficiency.calls = total.calls;
  efficiency.method = total.sum.method;
  efficiency.origin = total.sum.origin;
  efficiency.needed_bytes = total.sum.bytes;
  efficiency.needed_read_bytes = total.sum.read_bytes;
  efficiency.needed_write_bytes = total.sum.write_bytes;
  efficiency.fits_in_cache = total.largest_bytes <= last_cache_bytes(hardware);
  const bool partial = leaves_out_a_direction(total.sum, hbm);
  if (time_ns > 0 && !partial) efficiency.effective_bytes_per_s = 1e9 * total.sum.bytes / *time_ns;
  if (efficiency.effective_bytes_per_s && hardware.hbm_peak) {
    efficiency.effective_pct_of_peak =
        100 * *efficiency.effective_bytes_per_s / hardware.hbm_peak->value;
  }
  const std::string why_no_gap = add_traffic_gap(total, hbm, hardware, efficiency);
  if (efficiency.effective_pct_of_peak > 100 && !efficiency.fits_in_cache)
    efficiency.overstated = true;
  explain_unknowns(
      efficiency, why_no_gap,
      partial ? "much of its traffic goes in a direction that was not declared" : measure::no_times,
      hardware, unknown);
}

// What the nearest HBM limit would give a step: the measured ceiling, else a share of the peak.
std::optional<double> step_saturation(const std::optional<Traffic>& hbm) {
  if (hbm && hbm->pct_of_ceiling > 0) return std::max(1.0, 100 / *hbm->pct_of_ceiling);
  if (hbm && hbm->pct_of_peak > 0) return std::max(1.0, attainable_pct_of_peak / *hbm->pct_of_peak);
  return std::nullopt;
}

void add_need_warnings(Result& result) {
  std::vector<const Efficiency*> all;
  all.reserve(result.kernels.size() + result.steps.size());
  for (const KernelResult& kernel : result.kernels) all.push_back(&kernel.efficiency);
  for (const StepResult& step : result.steps) all.push_back(&step.efficiency);
  std::size_t cached = 0;
  for (const Efficiency* efficiency : all) {
    cached += efficiency->fits_in_cache ? 1 : 0;
    if (!efficiency->overstated) continue;
    result.warnings.push_back(
        {"needs-overstated",
         fmt::format(
             "The needs from {} are more than HBM moved or could have moved. Check the size "
             "and the type, and that they are those of one call.",
             efficiency->origin)});
  }
  if (cached == 0) return;
  result.warnings.push_back(
      {"needs-fit-in-cache",
       fmt::format(
           "The data of {} fits in the cache. Effective bandwidth may then come from there "
           "and pass the HBM peak, and says little about HBM.",
           cached == 1 ? "one kernel or step" : fmt::format("{} kernels or steps", cached))});
}

}  // namespace

void Total::add(const Need& need, std::uint64_t times) {
  const auto count = static_cast<double>(times);
  if (calls == 0) {
    sum = {.read_bytes = 0,
           .write_bytes = 0,
           .flops = 0,
           .flop_type = need.flop_type,
           .on_matrix_units = need.on_matrix_units};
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
    if (need != nullptr && need->flops) with_flops_.add(*need, 1);
    if (need == nullptr || need->bytes == 0) continue;
    total_.add(*need, 1);
    covered_.push_back(row);
    helpers_ns_ += assignment.helpers_ns(row);
  }
}

bool KernelNeeds::supplies_flops(const KernelResult& kernel) const {
  if (with_flops_.calls != kernel.calls) return false;
  return !kernel.flops.total ||
         (kernel.flops.lower_bound && kernel.flops.total < with_flops_.sum.flops);
}

void KernelNeeds::add_compute_roof(const measure::Evidence& evidence, KernelResult& kernel) const {
  // As the only roof, it would make every kernel that waits for memory look idle.
  if (!supplies_flops(kernel) || !kernel.time_ns || kernel.roofline.roof(Bound::hbm) == nullptr)
    return;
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
    if (!peak) return;
    roof.limit = peak->value;
    roof.source = peak->source;
  }
  roof.label = roofline::compute_label(need.flop_type, name_of(pipe));
  roof.pct = 100 * 1e9 * *need.flops / *kernel.time_ns / *roof.limit;
  if (roof.pct > 100)
    roof.excess_cause = "the FLOPs were not counted, and may be of a narrower type";
  kernel.roofline.roofs.push_back(roof);
  roofline::sort_roofs(kernel.roofline);
}

void KernelNeeds::add_efficiency(const measure::Evidence& evidence, KernelResult& kernel) const {
  const measure::DeviceMeter& meter = meters_->device(kernel.device);
  if (supplies_flops(kernel)) {
    kernel.flops.total = with_flops_.sum.flops;
    kernel.flops.method = with_flops_.sum.method;
    kernel.flops.lower_bound = false;
    kernel.flops.note = fmt::format("From {}, not from counters.", with_flops_.sum.origin);
    kernel.unknown.erase("flops.total");
    kernel.unknown.erase("flops.method");
    roofline::add_intensities(kernel);
  }
  if (total_.calls == 0) {
    for (const char* key : {"needed_bytes", "effective_bytes_per_s", "traffic_reduction_pct",
                            "speedup_from_traffic"}) {
      kernel.unknown[fmt::format("efficiency.{}", key)] =
          "the bytes that the kernel needs are unknown: declare them with --needs";
    }
    return;
  }

  std::optional<double> time_ns = kernel.time_ns;
  std::optional<Traffic> hbm = kernel.traffic[Level::hbm];
  if (total_.calls < kernel.calls) {
    time_ns = meters_->time_ns(covered_);
    hbm = meter.measure(covered_, time_ns).levels[Level::hbm].traffic;
  }
  judge(total_, time_ns ? std::optional(*time_ns + helpers_ns_) : std::nullopt, hbm,
        meter.hardware(), kernel.efficiency, kernel.unknown);

  auto finding = excess_traffic(total_, hbm, kernel.efficiency, meter);
  if (!finding || kernel.communication) return;
  if (time_ns && kernel.time_ns > 0) {
    const double share =
        *kernel.efficiency.traffic_reduction_pct / 100 * *time_ns / *kernel.time_ns;
    finding->saving_ns = findings::RuleInput{kernel, evidence, meter.hardware()}.saving_without(
        share, Level::hbm, std::nullopt);
  }
  findings::add_finding(std::move(*finding), kernel);
}

void add_step_needs(const Assignment& assignment, const measure::Meters& meters, Result& result) {
  for (StepResult& step : result.steps) {
    const Need* need = assignment.of_step(step);
    if (need == nullptr || need->bytes == 0) {
      step.unknown["efficiency"] = no_needs;
      continue;
    }
    Total total;
    total.add(*need, step.count);
    judge(total, step.time_ns, step.hbm, meters.device(step.device).hardware(), step.efficiency,
          step.unknown);
    step.efficiency.speedup_from_saturation = step_saturation(step.hbm);
    if (!step.efficiency.speedup_from_saturation) {
      step.unknown["efficiency.speedup_from_saturation"] = "its share of the HBM peak is unknown";
    }
  }
  result.warnings.insert(result.warnings.end(), assignment.warnings().begin(),
                         assignment.warnings().end());
  add_need_warnings(result);
}

}  // namespace memroof::analysis::needs
