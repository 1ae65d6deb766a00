#include "report/wording/loop.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "report/numbers.hpp"
#include "report/short_names.hpp"
#include "report/text/cells.hpp"
#include "support/text.hpp"

namespace memroof::report::text {
namespace {

using analysis::BudgetPart;
using analysis::LoopResult;

constexpr double least_share_worth_a_word = 0.01;

std::string host_line(const LoopResult& loop) {
  std::vector<std::string> sentences;
  if (loop.serialized) {
    sentences.emplace_back(
        "Kernels ran one at a time while they were counted, so a step here is its kernels' time "
        "alone. For the period and the idle time, use 'memroof record --mode trace'.");
  }
  if (loop.host_limited)
    sentences.emplace_back("The host limits this loop, so a faster kernel gains nothing yet.");
  if (loop.own_idle_ns >= least_share_worth_a_word * loop.period_ns) {
    sentences.push_back(fmt::format("Up to {} of the idle time may be caused by memroof itself.",
                                    time_cell(loop.own_idle_ns)));
  } else if (!loop.own_idle_ns && loop.host_limited) {
    sentences.emplace_back("Some of the idle time is the cost of the tool that traced it.");
  }
  if (loop.slowed_steps > 0) {
    sentences.push_back(
        fmt::format("The step time leaves out {} that memroof slowed to read their stacks.",
                    counted(loop.slowed_steps, "step")));
  }
  if (loop.overlap_ns >= least_share_worth_a_word * loop.period_ns) {
    sentences.push_back(
        fmt::format("Streams overlap for {} of a step.", time_cell(loop.overlap_ns)));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string outside_line(const analysis::Result& result, const analysis::DeviceResult& device,
                         const LoopResult& loop) {
  constexpr std::size_t longest_name = 40;
  if (device.launches == loop.launches) return {};
  double kernel_ns = 0;
  std::pair<double, profile::Id> longest;
  for (const analysis::KernelResult& kernel : result.kernels) {
    double own_ns = 0;
    for (const auto& size : kernel.sizes)
      own_ns += size.set_up && size.device == device.id ? size.time_ns.value_or(0) : 0;
    kernel_ns += own_ns;
    longest = std::max(longest, {own_ns, kernel.id});
  }
  const auto other_loops = std::ranges::count_if(result.steps, [&](const auto& step) {
    return step.device == device.id && step.loop && &*step.loop != &loop;
  });
  std::string text = fmt::format(
      "Work outside the loop, such as set-up{}, is left out: {} in {}",
      other_loops > 0 ? " and " + counted(static_cast<std::uint64_t>(other_loops), "other loop")
                      : "",
      time_cell(kernel_ns), counted(device.launches - loop.launches, "launch"));
  // It would have been high in the ranking.
  constexpr double telling_share = 0.25;
  if (longest.first >= telling_share * loop.time_ns()) {
    text += fmt::format(
        " ({} in {})", time_cell(longest.first),
        short_names_of(std::vector{result.kernels[longest.second]}, longest_name).front());
  }
  return text + ". --whole-run includes it.";
}

}  // namespace

std::vector<BudgetEntry> budget_entries(const LoopResult& loop) {
  constexpr std::array<std::pair<BudgetPart, const char*>, analysis::budget_parts> labels{
      {{BudgetPart::compute, "compute-bound"},
       {BudgetPart::memory, "memory-bound"},
       {BudgetPart::below_roof, "below both roofs"},
       {BudgetPart::short_kernels, "short kernels"},
       {BudgetPart::unknown, "limit unknown"},
       {BudgetPart::transfers, "transfers"},
       {BudgetPart::communication, "communication"},
       {BudgetPart::idle, "idle"}}};
  constexpr double least_share = 0.0005;
  std::vector<BudgetEntry> entries;
  for (const auto& [part, label] : labels) {
    if (loop[part] >= least_share * loop.period_ns) entries.push_back({part, label, loop[part]});
  }
  return entries;
}

std::vector<std::string> loop_lines(const analysis::Result& result,
                                    const analysis::DeviceResult& device) {
  const LoopResult* loop = result.main_loop(device.id);
  if (loop == nullptr) {
    if (!result.filter.seeks_main_loop() || !device.window_ns || device.launches == 0) return {};
    return {
        sentence(std::string(device.verdict.step.why()) + ", so this report covers all the work")};
  }
  const analysis::StepResult& step = result.steps[*device.verdict.step];
  const auto launches = static_cast<std::uint64_t>(
      std::llround(static_cast<double>(loop->launches) / static_cast<double>(loop->steps)));
  std::vector<std::string> lines{
      fmt::format(
          "Main loop{}: {} of {}{}, with {} each",
          step.kind == analysis::StepKind::loop ? "" : " (" + support::printable(step.name) + ")",
          counted(loop->steps, "step"), time_cell(loop->period_ns),
          loop->serialized ? " in kernels" : "", counted(launches, "launch")),
      host_line(*loop), outside_line(result, device, *loop)};
  std::erase(lines, "");
  return lines;
}

std::string pipes_clause(const analysis::Pipes& pipes) {
  constexpr double least_pct = 5;
  const auto [pct, name] =
      std::max({std::pair(pipes.tensor_pct, "tensor"), std::pair(pipes.fp64_pct, "FP64")},
               [](const auto& a, const auto& b) { return a.first < b.first; });
  return pct >= least_pct ? fmt::format(", {} pipe {}", name, format_pct(pct)) : "";
}

std::string in_steps(const analysis::Result& result, profile::Id device, double time_ns) {
  const LoopResult* loop = result.main_loop(device);
  if (loop == nullptr) return time_cell(time_ns);
  return fmt::format("{} a step ({})", time_cell(time_ns / static_cast<double>(loop->steps)),
                     format_pct(100 * time_ns / loop->time_ns()));
}

std::string saving_lead(const analysis::Result& result, profile::Id device,
                        const analysis::Finding& finding) {
  const auto saving_ns = finding.saving_ns ? finding.saving_ns : finding.deferred_saving_ns;
  if (!saving_ns) return {};
  const std::string time = in_steps(result, device, *saving_ns);
  return fmt::format("{} {}.", finding.saving_ns ? "Save" : "Once the host keeps up, save",
                     finding.may_save_more ? time + " or more" : "up to " + time);
}

std::string advice_lead(const analysis::Result& result, const analysis::Advice& advice) {
  analysis::Finding together = result.findings[advice.findings.front()];
  together.saving_ns = advice.saving_ns;
  together.deferred_saving_ns = advice.deferred_saving_ns;
  std::string lead = saving_lead(result, advice.device, together);
  if (!lead.empty() || !together.open_question) return lead;
  return fmt::format("This takes {}, and the saving is unknown.",
                     in_steps(result, advice.device, advice.time_ns));
}

}  // namespace memroof::report::text
