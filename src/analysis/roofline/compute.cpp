#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "analysis/roofline/roofline.hpp"
#include "support/text.hpp"

namespace memroof::analysis::roofline {
namespace {

namespace id = metrics::id;

// The operations of one type on one pipe, from a metric named "<pipe>_<type>_flops".
struct TypedWork {
  std::string_view pipe;
  std::string_view type;
  double flops = 0;
  double limit = 0;
  devices::PeakSource source = devices::PeakSource::derived;

  [[nodiscard]] double seconds() const { return flops / limit; }
};

std::optional<TypedWork> typed_work(std::string_view metric, const measure::Evidence& evidence,
                                    const measure::DeviceMeter& meter) {
  const double flops = evidence.value(metric).value_or(0);
  if (flops <= 0) return std::nullopt;
  const auto words = support::split(metric, '_');
  TypedWork work{.pipe = words.at(0), .type = words.at(1), .flops = flops};
  const auto pipe = work.pipe == "matrix" ? devices::Pipe::matrix : devices::Pipe::vector;
  const auto measured =
      meter.ceilings() ? compute_ceiling(*meter.ceilings(), work.type, pipe) : std::nullopt;
  const auto peak = evidence.peak(metric);
  // A benchmark passes the peak with packed instructions, which the counters count as plain ones.
  if (measured && (!peak || *measured <= peak->value)) {
    work.limit = *measured;
    work.source = devices::PeakSource::measured;
  } else if (peak) {
    work.limit = peak->value;
    work.source = peak->source;
  }
  return work.limit > 0 ? std::optional(work) : std::nullopt;
}

// Types that share a pipe take turns on it, so their times add.
Roof roof_of_pipe(const std::vector<TypedWork>& types, double time_ns) {
  double flops = 0;
  double seconds = 0;
  for (const auto& work : types) {
    flops += work.flops;
    seconds += work.seconds();
  }
  const TypedWork main = std::ranges::max(types, {}, &TypedWork::seconds);
  Roof roof{.bound = Bound::compute,
            .label = compute_label(main.type, main.pipe),
            .limit = flops / seconds,
            .source = main.source,
            .pct = 100 * seconds * 1e9 / time_ns,
            .matrix_units = main.pipe == "matrix"};
  if (roof.pct > 100) {
    roof.excess_cause = roof.measured()
                            ? "this kernel ran faster than the benchmark that measured the ceiling"
                            : "the peak assumes a lower clock, or no dual issue or sparsity";
  }
  return roof;
}

}  // namespace

std::string compute_label(std::string_view type, std::string_view pipe) {
  std::string capitals(type);
  for (char& letter : capitals) letter = static_cast<char>(std::toupper(letter));
  return fmt::format("{} {}", capitals, pipe);
}

Flops flops_in(const measure::Evidence& evidence) {
  Flops flops{.total = evidence.known(id::flops),
              .fp64 = evidence.known(id::vector_fp64_flops),
              .fp32 = evidence.known(id::vector_fp32_flops),
              .fp16 = evidence.known(id::vector_fp16_flops),
              .matrix = evidence.known(id::matrix_flops),
              .method = evidence.method(id::flops)};
  if (!flops.total) return flops;
  const metrics::Reading total = evidence.get(id::flops);
  flops.lower_bound = total.bound == metrics::Exactness::lower;
  flops.note = fmt::format("{}", fmt::join(total.caveats, " "));
  return flops;
}

std::vector<Roof> compute_roofs(const measure::Evidence& evidence,
                                const measure::DeviceMeter& meter, double time_ns) {
  const bool fp64_apart = meter.hardware().traits().separate_fp64_units;
  std::map<std::string_view, std::vector<TypedWork>> pipes;
  for (const auto metric : id::typed_flops) {
    if (const auto work = typed_work(metric, evidence, meter)) {
      pipes[fp64_apart && metric == id::vector_fp64_flops ? metric : work->pipe].push_back(*work);
    }
  }
  std::vector<Roof> roofs;
  roofs.reserve(pipes.size());
  for (const auto& [pipe, types] : pipes) roofs.push_back(roof_of_pipe(types, time_ns));
  return roofs;
}

}  // namespace memroof::analysis::roofline
