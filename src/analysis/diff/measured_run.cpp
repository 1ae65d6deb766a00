#include "analysis/diff/measured_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/kernel_index.hpp"
#include "analysis/summary/step_series.hpp"
#include "analysis/summary/summaries.hpp"
#include "profile/transfer_words.hpp"

namespace memroof::analysis::diff {
namespace {

using profile::Id;
using summary::Subject;

// Calls that should take the same time: launches of one shape, or transfers of one size and memory.
struct LikeCalls {
  std::size_t calls = 0;
  std::vector<float> times_ns;
  std::vector<float> replayed_ns;  // these stand in only where no launch ran freely
};
using Strata = std::map<std::pair<std::uint64_t, profile::HostMemory>, LikeCalls>;

// The mix of shapes is the program's choice, so only the spread within each shape is noise.
void set_time(Work& work, std::optional<double> total_ns, const Strata& strata) {
  constexpr float uneven_factor = 2;
  if (!total_ns) return;
  Estimate sum;
  for (const auto& [key, like] : strata) {
    const auto& times_ns = like.times_ns.empty() ? like.replayed_ns : like.times_ns;
    if (times_ns.empty()) continue;
    const Estimate part = mean_time(times_ns).times(static_cast<double>(like.calls));
    sum = independent_sum(sum, part);
    if (times_ns.size() == 1) work.unrepeated_ns += part.value;
    const auto [least, most] = std::ranges::minmax(times_ns);
    work.uneven = work.uneven || most > uneven_factor * least;
  }
  work.time_ns = Estimate{*total_ns, sum.error, sum.assumed};
}

Work kernel_work(const KernelResult& kernel) {
  Work work{.names = {kernel.name},
            .mangled_name = kernel.mangled_name,
            .devices = {kernel.device},
            .vendor = kernel.vendor,
            .calls = kernel.calls,
            .traffic = kernel.traffic,
            .unknown = kernel.unknown,
            .bound = kernel.bound,
            .communication = kernel.communication};
  for (const auto& launched : kernel.shapes) {
    const profile::Shape& shape = launched.shape;
    if (shape.grid[0] != 0) work.geometries.emplace(shape.grid, shape.block);
  }
  return work;
}

std::vector<Work> kernels_of(const Subject& subject, const Result& result) {
  const auto& profile = subject.profile;
  std::vector<Work> kernels;
  kernels.reserve(result.kernels.size());
  for (const auto& kernel : result.kernels) kernels.push_back(kernel_work(kernel));
  std::vector<Strata> strata(kernels.size());
  KernelIndex index(profile, result);
  for (Id row = 0; row < profile.launches.size(); ++row) {
    if (!subject.work.launches[row]) continue;
    const auto& launch = profile.launches[row];
    const Id kernel = index.of(launch);
    LikeCalls& like = strata[kernel][{launch.shape, {}}];
    ++like.calls;
    Work& work = kernels[kernel];
    work.first_launch = std::min(work.first_launch, row);
    work.last_launch = row;
    const auto time_ns = subject.meters.time_ns(std::span<const Id>(&row, 1));
    if (!time_ns) continue;
    (launch.replayed ? like.replayed_ns : like.times_ns).push_back(static_cast<float>(*time_ns));
    work.times_ns.push_back(static_cast<float>(*time_ns));
  }
  for (const auto& kernel : result.kernels) {
    set_time(kernels[kernel.id], kernel.time_ns, strata[kernel.id]);
  }
  return kernels;
}

// PyTorch's profiler numbers its steps in their names.
std::string series_name(const StepResult& step) {
  return step.name.starts_with("ProfilerStep#") ? "ProfilerStep" : step.name;
}

// Warm-up steps are left out of the bytes, as they are out of the median.
Work step_work(const StepResult& step, const summary::StepSeries& series) {
  Work work{.names = {series_name(step)},
            .devices = {step.device},
            .calls = step.count,
            .idle_ns = step.idle_ns.value_or(0),
            .graph = step.kind == StepKind::graph};
  for (const auto& extent : series.extents) {
    if (extent) work.times_ns.push_back(static_cast<float>(extent->window_ns()));
  }
  if (step.time_ns) work.time_ns = Estimate{*step.time_ns};
  work.traffic[Level::hbm] =
      step.steady_hbm ? scaled(*step.steady_hbm, static_cast<double>(step.count) /
                                                     static_cast<double>(step.steady_count))
                      : step.hbm;
  for (const auto& [key, why] : step.unknown) {
    work.unknown[key.starts_with("hbm") ? "traffic." + key : key] = why;
  }
  return work;
}

std::vector<Work> steps_of(const Subject& subject, const Result& result) {
  const auto key_of = [](const auto& step) {
    return std::tuple(std::string_view(step.name), step.kind, step.device, step.process);
  };
  const summary::StepIndex index(subject);
  std::map<std::tuple<std::string_view, StepKind, Id, Id>, const summary::StepSeries*> series;
  for (const auto& one : index.series()) series[key_of(one)] = &one;
  std::vector<Work> steps;
  steps.reserve(result.steps.size());
  for (const auto& step : result.steps) steps.push_back(step_work(step, *series.at(key_of(step))));
  return steps;
}

template <typename Transfer>
std::string transfer_name(const Transfer& transfer) {
  const auto kind = profile::transfer_kind_words.at(static_cast<std::size_t>(transfer.kind));
  if (transfer.kind == profile::TransferKind::fill ||
      transfer.direction == profile::Direction::unknown) {
    return std::string(kind);
  }
  return fmt::format("{} {}", kind,
                     profile::direction_words.at(static_cast<std::size_t>(transfer.direction)));
}

// Host memory is left out of a transfer's identity, since pinning it is a change to be compared.
std::vector<Work> transfers_of(const Subject& subject, const Result& result) {
  using Key = std::pair<std::string, Id>;
  std::map<Key, Work> kinds;
  std::map<Key, std::optional<double>> times_ns;
  for (const auto& transfer : result.transfers) {
    const Key key{transfer_name(transfer), transfer.device};
    Work work{.names = {key.first},
              .devices = {transfer.device},
              .calls = transfer.count,
              .unknown = {{"time_ns", std::string(measure::no_times)},
                          {"traffic.hbm", "the input does not give every size"}},
              .host_memory = {transfer.host_memory}};
    if (transfer.unsized_count == 0) {
      work.traffic[Level::hbm] = {.bytes = transfer.moves_nothing ? 0 : transfer.bytes};
    }
    kinds[key].add(work);
    if (transfer.device_ns) times_ns[key] = times_ns[key].value_or(0) + *transfer.device_ns;
  }
  std::map<Key, Strata> strata;
  for (Id row = 0; row < subject.profile.transfers.size(); ++row) {
    const auto& transfer = subject.profile.transfers[row];
    if (!subject.work.transfers[row] || !transfer.timed() || transfer.duration_ns() <= 0) continue;
    LikeCalls& like = strata[{transfer_name(transfer), transfer.device}]
                            [{transfer.bytes.value_or(0), transfer.host_memory}];
    ++like.calls;
    like.times_ns.push_back(static_cast<float>(transfer.duration_ns()));
  }
  std::vector<Work> transfers;
  for (auto& [key, work] : kinds) {
    set_time(work, times_ns[key], strata[key]);
    transfers.push_back(std::move(work));
  }
  return transfers;
}

Input input_of(std::string path, const Result& result) {
  Input input{.path = std::move(path), .warnings = result.warnings};
  for (const auto& run : result.runs) {
    if (std::ranges::count(input.sources, run.source) == 0) input.sources.push_back(run.source);
  }
  for (const auto& device : result.devices) {
    if (device.launches + device.transfers == 0) continue;
    input.devices.push_back(device);
    input.launches += device.launches;
    if (device.window_ns <= input.window_ns) continue;
    input.window_ns = device.window_ns;
    input.busy_ns = device.busy_ns;
  }
  return input;
}

}  // namespace

MeasuredRun measure_run(std::string path, const profile::Profile& profile, const Options& options,
                        const metrics::Catalog& catalog) {
  const Subject subject(profile, options, catalog);
  Result result{.runs = profile.runs, .filter = options.filter};
  summary::add_devices(subject, result);
  summary::add_messages(subject, result);
  summary::add_kernels(subject, result);
  summary::add_transfers(subject, result);
  summary::add_steps(subject, result);
  return {.input = input_of(std::move(path), result),
          .filter = options.filter,
          .runs = profile.runs,
          .replayed = !profile.counter_tables.empty() &&
                      std::ranges::none_of(profile.runs, &profile::Run::has_timeline),
          .kernels = kernels_of(subject, result),
          .steps = steps_of(subject, result),
          .transfers = transfers_of(subject, result)};
}

}  // namespace memroof::analysis::diff
