#include "analysis/diff/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "analysis/kernel_index.hpp"
#include "analysis/summary/sites.hpp"

namespace memroof::analysis::diff {
namespace {

using profile::Id;
using summary::Context;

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
  Estimate steady{*total_ns};
  for (const auto& [key, like] : strata) {
    auto times_ns = like.times_ns.empty() ? like.replayed_ns : like.times_ns;
    if (times_ns.empty()) continue;
    const Estimate part = mean_time(times_ns).times(static_cast<double>(like.calls));
    sum = independent_sum(sum, part);
    if (times_ns.size() == 1) work.unrepeated_ns += part.value;
    const auto [least, most] = std::ranges::minmax(times_ns);
    work.uneven = work.uneven || most > uneven_factor * least;
    cut_stall(times_ns);
    Estimate change = mean_time(times_ns).times(static_cast<double>(like.calls));
    change.value -= part.value;
    steady = independent_sum(steady, change);
  }
  work.steady_ns = steady;
  work.time_ns = Estimate{*total_ns, sum.error, sum.assumed};
}

Work kernel_work(const KernelResult& kernel) {
  Work work{.names = {kernel.name},
            .mangled_name = kernel.mangled_name,
            .part = kernel.place.part,
            .devices = {kernel.device},
            .vendor = kernel.vendor,
            .calls = kernel.calls,
            .time_ns = kernel.time_ns.transform([](double ns) { return Estimate{ns}; }),
            .traffic = kernel.traffic,
            .bound = kernel.bound,
            .communication = kernel.communication};
  for (const auto& launched : kernel.shapes) {
    const profile::Shape& shape = launched.shape;
    if (shape.grid[0] != 0) work.geometries.emplace(shape.grid, shape.block);
  }
  return work;
}

Work kernel_work_in_loop(const KernelResult& kernel) {
  if (std::ranges::none_of(kernel.sizes, &KernelResult::set_up)) return kernel_work(kernel);
  Work work;
  for (const KernelResult& size : kernel.sizes) {
    if (!size.set_up) work.add(kernel_work(size));
  }
  return work;
}

std::vector<Work> kernels_of(const Context& context, const scope::Selection& chosen,
                             const std::vector<KernelResult>& results) {
  const auto& profile = context.profile;
  std::vector<Work> kernels;
  kernels.reserve(results.size());
  for (const auto& kernel : results) {
    kernels.push_back(&chosen == &context.work ? kernel_work(kernel) : kernel_work_in_loop(kernel));
  }
  std::vector<Strata> strata(kernels.size());
  KernelIndex index(profile, results);
  for (Id row = 0; row < profile.launches.size(); ++row) {
    if (!chosen.launches[row]) continue;
    const auto& launch = profile.launches[row];
    const Id kernel = index.of(launch);
    LikeCalls& like = strata[kernel][{launch.shape, {}}];
    const std::uint64_t calls = context.meters.calls({&row, 1});
    like.calls += calls;
    Work& work = kernels[kernel];
    const auto time_ns =
        context.meters.time_ns(std::span<const Id>(&row, 1)) / static_cast<double>(calls);
    if (!time_ns) continue;
    (launch.replayed ? like.replayed_ns : like.times_ns).push_back(static_cast<float>(*time_ns));
    work.times_ns.push_back(static_cast<float>(*time_ns));
  }
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    if (kernels[i].time_ns) set_time(kernels[i], kernels[i].known_ns(), strata[i]);
  }
  std::erase_if(kernels, [](const Work& work) { return work.calls == 0; });
  return kernels;
}

template <typename Transfer>
std::string transfer_name(const Transfer& transfer) {
  const auto kind = word_of(transfer.kind);
  if (transfer.kind == profile::TransferKind::fill || transfer.direction == Direction::unknown) {
    return std::string(kind);
  }
  return fmt::format("{} {}", kind, word_of(transfer.direction));
}

double hbm_passes_of(const TransferResult& transfer) {
  if (transfer.direction == Direction::h2h) return 0;
  const bool within_device =
      transfer.kind == profile::TransferKind::copy && transfer.direction == Direction::d2d;
  return within_device ? 2 : 1;
}

// Host memory is left out of a transfer's identity, since pinning it is a change to be compared.
std::vector<Work> transfers_of(const Context& context, const scope::Selection& chosen) {
  using Key = std::pair<std::string, Id>;
  std::map<Key, Work> kinds;
  std::map<Key, std::optional<double>> times_ns;
  for (const auto& transfer : summary::transfer_totals(context, chosen)) {
    const Key key{transfer_name(transfer), transfer.device};
    Work work{.names = {key.first},
              .devices = {transfer.device},
              .calls = transfer.count,
              .time_ns = Unknown(measure::no_times),
              .host_memory = {transfer.host_memory},
              .hbm_passes = hbm_passes_of(transfer)};
    work.traffic[Level::hbm] = Unknown("the input does not give every size");
    if (transfer.unsized_count == 0)
      work.traffic[Level::hbm] = Traffic{.bytes = transfer.moves_nothing ? 0 : transfer.bytes};
    kinds[key].add(work);
    if (transfer.device_ns) times_ns[key] = times_ns[key].value_or(0) + *transfer.device_ns;
  }
  std::map<Key, Strata> strata;
  for (Id row = 0; row < context.profile.transfers.size(); ++row) {
    const auto& transfer = context.profile.transfers[row];
    if (!chosen.transfers[row] || !transfer.timed() || transfer.duration_ns() <= 0) continue;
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

Work group_work(const Context& context, const std::vector<std::string>& path, Id device,
                scope::WorkView members) {
  const LaunchTotals totals = context.analysis.totals(members);
  Work work{.names = {fmt::format("{}", fmt::join(path, "."))},
            .devices = {device},
            .calls = totals.calls,
            .time_ns = Unknown(measure::no_times),
            .traffic = totals.traffic};
  Strata strata;
  std::set<std::string_view> kernels;
  for (const Id row : members.launches) {
    const profile::Launch& launch = context.profile.launches[row];
    LikeCalls& like = strata[{std::uint64_t{launch.kernel} << 32 | launch.shape, {}}];
    if (++like.calls == 1) kernels.insert(context.profile.kernels[launch.kernel].name);
    if (const auto time_ns = context.meters.time_ns(std::span<const Id>(&row, 1)))
      like.times_ns.push_back(static_cast<float>(*time_ns));
  }
  set_time(work, totals.time_ns, strata);
  const std::string& name = work.names.front();
  work.mangled_name =
      fmt::format("{} {}", name.substr(0, name.find_last_not_of("0123456789") + 1), kernels);
  return work;
}

// A buffer has no time, and its distinct bytes stand in the place of HBM's.
std::vector<Work> buffers_of(const Context& context, const scope::Selection& chosen) {
  std::map<std::pair<Id, Id>, Work> buffers;
  scope::for_all_work(context.profile, [&](scope::WorkRef piece) {
    const Id footprint = context.footprints.of(piece);
    if (footprint == profile::no_id || !chosen.holds(piece)) return;
    for (const BufferUse& use : context.footprints.uses(footprint)) {
      Work& work = buffers[{use.buffer, piece.in(context.profile).device}];
      auto& bytes = work.traffic[Level::hbm];
      if (work.calls++ == 0) bytes = Traffic{.bytes = 0, .method = Method::measured};
      *bytes->bytes += use.read_bytes + use.write_bytes;
    }
  });
  std::vector<Work> list;
  for (auto& [key, work] : buffers) {
    work.names = {work.mangled_name = context.footprints.groups()[key.first].name};
    work.devices = {key.second};
    work.time_ns = Unknown("a buffer has no time");
    list.push_back(std::move(work));
  }
  return list;
}

std::vector<Work> groups_of(const Context& context, const scope::Selection& chosen, Grouping by) {
  std::vector<Work> groups;
  if (by == Grouping::buffer) return buffers_of(context, chosen);
  if (context.sites.empty()) return groups;
  summary::for_each_group(context, chosen, by,
                          [&](const auto& path, Id device, scope::WorkView work) {
                            groups.push_back(group_work(context, path, device, work));
                          });
  return groups;
}

}  // namespace

Workload workload_of(const Context& context, const scope::Selection& chosen,
                     const std::vector<KernelResult>& results) {
  const Grouping by = context.analysis.options().by;
  return {
      kernels_of(context, chosen, results), transfers_of(context, chosen),
      groups_of(context, chosen, by),
      by == Grouping::kernel ? groups_of(context, chosen, Grouping::line) : std::vector<Work>()};
}

}  // namespace memroof::analysis::diff
