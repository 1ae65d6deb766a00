#include "report/json/values.hpp"

namespace memroof::report::json {

Json place_json(const analysis::Place& place) {
  return {{"part", place.part},
          {"line", place.line},
          {"caller", place.caller},
          {"operator", place.operator_name},
          {"other_lines", place.other_lines}};
}

Json site_json(const analysis::SiteResult& site) {
  const analysis::SiteFacts& facts = site.facts;
  const auto frame_json = [](const analysis::StackFrame& frame) {
    return Json{{"file", frame.file}, {"line", frame.line}, {"function", frame.function}};
  };
  const auto learned = [](std::string_view text) {
    return as_given(text_or_null(text), "the site has none, or it was not learned");
  };
  return with_reasons(
      {{"id", site.id},
       {"device", site.device},
       {"stack", list_of(facts.stack, frame_json)},
       {"model", learned(facts.model)},
       {"module",
        learned(facts.module.empty() && facts.module_class == facts.model ? facts.model
                                                                          : facts.module)},
       {"module_class", learned(facts.module_class)},
       {"operator", learned(facts.operator_name)},
       {"inputs", learned(facts.inputs)},
       {"phase", learned(facts.phase == profile::Phase::unknown ? "" : word_of(facts.phase))},
       {"place", place_json(facts.place)},
       {"kernels", site.kernels},
       {"calls", site.calls},
       {"time_ns", whole(site.time_ns)},
       {"traffic", per_level(site.traffic, traffic_json)},
       {"efficiency", if_known(site.efficiency.needed_bytes,
                               [&](double) { return efficiency_json(site.efficiency); })},
       {"transfers", site.transfers},
       {"transfer_ns", whole(site.transfer_ns)}});
}

Json group_json(const analysis::GroupResult& group) {
  return with_reasons({{"name", group.name},
                       {"depth", group.depth},
                       {"device", group.device},
                       {"place", place_json(group.place)},
                       {"sites", group.sites},
                       {"calls", group.calls},
                       {"time_ns", whole(group.time_ns)},
                       {"backward_ns", whole(group.backward_ns)},
                       {"hbm", traffic_json(group.traffic[Level::hbm])}});
}

}  // namespace memroof::report::json
