#include <algorithm>
#include <numeric>

#include "report/json/values.hpp"
#include "report/report.hpp"
#include "report/wording/loop.hpp"
#include "report/wording/verdict.hpp"

namespace memroof::report::json {
namespace {

constexpr int schema_version = 1;

Json run_json(const profile::Run& run) {
  // As text, since readers that hold numbers in doubles would round it.
  return {{"source", run.source},
          {"host", run.host},
          {"command", run.command},
          {"clock_origin_ns", std::to_string(run.clock_origin_ns)},
          {"has_timeline", run.has_timeline},
          {"exit_status", or_null(run.exit_status)},
          {"settings", run.settings}};
}

Json steady_json(const Known<analysis::SteadyPart>& steady) {
  if (!steady) return missing(steady.why());
  return {{"from_ns", whole(steady->from_ns)},
          {"to_ns", whole(steady->to_ns)},
          {"hbm", traffic_json(steady->hbm)}};
}

Json verdict_json(const analysis::Result& result, const analysis::DeviceResult& device) {
  const analysis::Verdict& verdict = device.verdict;
  return with_reasons({{"device", device.id},
                       {"basis", name_of(verdict.basis)},
                       {"step", or_null(verdict.step)},
                       {"time_ns", whole(verdict.time_ns)},
                       {"hbm", traffic_json(verdict.hbm)},
                       {"pipes", pipes_json(verdict.pipes)},
                       {"text", text::verdict_on(result, device, /*unicode=*/false).answer}});
}

// Of the device that the text opens on.
Json first_verdict_json(const analysis::Result& result) {
  auto device = std::ranges::find_if(result.devices, text::has_work);
  if (device == result.devices.end()) device = result.devices.begin();
  return device == result.devices.end() ? Json() : verdict_json(result, *device);
}

Json device_json(const analysis::Result& result, const analysis::DeviceResult& device) {
  constexpr std::string_view unnamed = "the input does not say; name the device with --device";
  return with_reasons({{"id", device.id},
                       {"name", as_given(text_or_null(device.name), unnamed)},
                       {"arch", as_given(text_or_null(device.arch), unnamed)},
                       {"memory", device.memory},
                       {"hbm_peak_bytes_per_s", whole(device.hbm_peak_bytes_per_s)},
                       {"peak_source", if_known(device.hbm_peak_bytes_per_s,
                                                [&](double) { return device.peak_source; })},
                       {"peak_basis", device.peak_basis},
                       {"hbm_ceiling_bytes_per_s", whole(device.hbm_ceiling_bytes_per_s)},
                       {"launches", device.launches},
                       {"window_ns", whole(device.window_ns)},
                       {"busy_ns", whole(device.busy_ns)},
                       {"kernel_ns", whole(device.kernel_ns)},
                       {"transfer_only_ns", whole(device.transfer_only_ns)},
                       {"idle_ns", whole(device.idle_ns)},
                       {"hbm", traffic_json(device.hbm)},
                       {"hbm_in_kernels", traffic_json(device.hbm_in_kernels)},
                       {"steady", steady_json(device.steady)},
                       {"unattributed", traffic_json(device.unattributed)},
                       {"verdict", verdict_json(result, device)}});
}

Json process_json(const analysis::ProcessResult& process) {
  return with_reasons({{"id", process.id},
                       {"pid", as_given(or_null(process.pid))},
                       {"host", as_given(text_or_null(process.host))},
                       {"rank", as_given(or_null(process.rank))},
                       {"command", as_given(text_or_null(process.command))},
                       {"launches", process.launches},
                       {"window_ns", whole(process.window_ns)},
                       {"busy_ns", whole(process.busy_ns)},
                       {"hbm", traffic_json(process.hbm)}});
}

Json transfer_json(const analysis::TransferResult& transfer) {
  return with_reasons(
      {{"kind", word_of(transfer.kind)},
       {"direction", as_given(word_or_null(transfer.direction))},
       {"device", transfer.device},
       {"process", transfer.process},
       {"host_memory", as_given(word_or_null(transfer.host_memory))},
       {"link", as_given(text_or_null(transfer.link), transfer.link_bytes_per_s.why())},
       {"link_bytes_per_s", whole(transfer.link_bytes_per_s)},
       {"link_source",
        as_given(text_or_null(transfer.link_source), transfer.link_bytes_per_s.why())},
       {"moves_nothing", transfer.moves_nothing},
       {"count", transfer.count},
       {"called_count", transfer.called_count},
       {"unsized_count", transfer.unsized_count},
       {"bytes", whole(transfer.bytes)},
       {"device_ns", whole(transfer.device_ns)},
       {"api_ns", whole(transfer.api_ns)},
       {"queue_ns", whole(transfer.queue_ns)},
       {"mean_queue_ns", whole(transfer.mean_queue_ns)},
       {"host_queue_ns", whole(transfer.host_queue_ns)},
       {"device_queue_ns", whole(transfer.device_queue_ns)},
       {"overlap_ns", whole(transfer.overlap_ns)},
       {"bytes_per_s", whole(transfer.bytes_per_s)},
       {"pct_of_link", or_null(transfer.pct_of_link)},
       {"excess_cause", transfer.excess_cause},
       {"hbm", traffic_json(transfer.hbm)}});
}

Json transfers_json(const analysis::Result& result, bool fills) {
  Json list = Json::array();
  for (const auto& transfer : result.transfers) {
    if ((transfer.kind == profile::TransferKind::fill) == fills)
      list.push_back(transfer_json(transfer));
  }
  return list;
}

// The parts are rounded so that they still add up to the rounded period.
Json budget_json(const analysis::LoopResult& loop) {
  Json budget;
  double sum_ns = 0;
  for (std::size_t part = 0; part < analysis::budget_parts; ++part) {
    const double before_ns = std::round(sum_ns);
    sum_ns += loop.budget_ns[part];
    budget[std::string(name_of(static_cast<analysis::BudgetPart>(part))) + "_ns"] =
        whole(std::round(sum_ns) - before_ns);
  }
  if (loop.serialized) {
    for (const char* key : {"transfers_ns", "idle_ns"})
      budget[key] = missing(analysis::serialized_reason);
  }
  return budget;
}

Json loop_json(const Known<analysis::LoopResult>& loop) {
  if (!loop) return {{"period_ns", missing(loop.why())}, {"budget", missing(loop.why())}};
  const auto if_free_running = [&](double time_ns) {
    return loop->serialized ? missing(analysis::serialized_reason) : Json(whole(time_ns));
  };
  return {{"period_ns",
           if_free_running(std::accumulate(loop->budget_ns.begin(), loop->budget_ns.end(), 0.0))},
          {"budget", budget_json(*loop)},
          {"loop_steps", loop->steps},
          {"slowed_steps", loop->slowed_steps},
          {"launches", loop->launches},
          {"from_ns", whole(loop->from_ns)},
          {"to_ns", whole(loop->to_ns)},
          {"overlap_ns", if_free_running(loop->overlap_ns)},
          {"own_idle_ns", whole(loop->own_idle_ns)},
          {"host_wait_ns", whole(loop->host_wait_ns)},
          {"host_limited", loop->host_limited},
          {"loop_hbm", traffic_json(loop->hbm)},
          {"loop_pipes", pipes_json(loop->pipes)}};
}

Json step_json(const analysis::StepResult& step) {
  Json json{{"name", step.name},
            {"kind", name_of(step.kind)},
            {"device", step.device},
            {"process", step.process},
            {"count", step.count},
            {"time_ns", whole(step.time_ns)},
            {"median_ns", whole(step.median_ns)},
            {"p99_ns", whole(step.p99_ns)},
            {"idle_ns", whole(step.idle_ns)},
            {"median_gap_ns", whole(step.median_gap_ns)},
            {"hbm", traffic_json(step.hbm)},
            {"steady_count", step.steady_count},
            {"steady_hbm", traffic_json(step.steady_hbm)},
            {"efficiency", if_known(step.efficiency.needed_bytes,
                                    [&](double) { return efficiency_json(step.efficiency); })}};
  json.update(loop_json(step.loop));
  return with_reasons(std::move(json));
}

Json spread_json(const Known<analysis::RankSpread>& spread) {
  if (!spread) return missing(spread.why());
  return {{"least", whole(spread->least)},  {"least_rank", spread->least_rank},
          {"mean", spread->mean},           {"most", whole(spread->most)},
          {"most_rank", spread->most_rank}, {"excess_pct", or_null(spread->excess_pct)}};
}

Json imbalance_json(const std::optional<analysis::Imbalance>& imbalance) {
  if (!imbalance) return {};
  return with_reasons({{"ranks", imbalance->ranks},
                       {"launches", spread_json(imbalance->launches)},
                       {"busy_ns", spread_json(imbalance->busy_ns)},
                       {"hbm_bytes", spread_json(imbalance->hbm_bytes)}});
}

Json ranked_finding_json(const analysis::Result& result, const analysis::RankedFinding& finding) {
  Json json = finding_json(finding);
  if (finding.kernel) json["kernel"] = *finding.kernel;
  json["kernels"] = finding.kernels;
  json["sites"] = finding.sites;
  json["device"] = finding.device;
  json["time_ns"] = whole(finding.time_ns);
  if (!finding.chains.empty()) json["chains"] = list_of(finding.chains, chain_json);
  if (const analysis::LoopResult* loop = result.main_loop(finding.device);
      loop != nullptr && finding.saving_ns) {
    json["saving_per_step_ns"] = whole(*finding.saving_ns / static_cast<double>(loop->steps));
    json["saving_pct_of_step"] = 100 * *finding.saving_ns / loop->time_ns();
  }
  return json;
}

Json advice_json(const analysis::Result& result, const analysis::Advice& advice) {
  return {{"lead", text::advice_lead(result, advice)},
          {"findings", advice.findings},
          {"device", advice.device},
          {"saving_ns", whole(advice.saving_ns)},
          {"deferred_saving_ns", whole(advice.deferred_saving_ns.value_or(0))},
          {"time_ns", whole(advice.time_ns)}};
}

Json loss_json(const profile::Loss& loss) {
  return {{"id", loss.id},
          {"count", loss.count},
          {"time_ns", or_null(loss.time_ns)},
          {"text", loss.text}};
}

}  // namespace

Json result_json(const analysis::Result& result) {
  return {{"schema", schema_version},
          {"verdict", first_verdict_json(result)},
          {"runs", list_of(result.runs, run_json)},
          {"devices", list_of(result.devices,
                              [&](const auto& device) { return device_json(result, device); })},
          {"processes", list_of(result.processes, process_json)},
          {"imbalance", imbalance_json(result.imbalance)},
          {"kernels", list_of(result.kernels, kernel_json)},
          {"sites", list_of(result.sites, site_json)},
          {"by", name_of(result.by)},
          {"groups", list_of(result.groups, group_json)},
          {"buffers", list_of(result.buffers, buffer_json)},
          {"transfers", transfers_json(result, /*fills=*/false)},
          {"fills", transfers_json(result, /*fills=*/true)},
          {"steps", list_of(result.steps, step_json)},
          {"findings",
           list_of(result.findings,
                   [&](const auto& finding) { return ranked_finding_json(result, finding); })},
          {"advice",
           list_of(result.advice, [&](const auto& advice) { return advice_json(result, advice); })},
          {"losses", list_of(result.losses, loss_json)},
          {"shortfalls", result.shortfalls},
          {"warnings", list_of(result.warnings, message_json)},
          {"notes", list_of(result.notes, message_json)}};
}

}  // namespace memroof::report::json

namespace memroof::report {

void write_json(std::ostream& out, const analysis::Result& result) {
  out << json::dumped(json::result_json(result));
}

}  // namespace memroof::report
