#pragma once

// What the hosts' threads did.

#include "profile/tables/runs.hpp"

namespace memroof::profile {

// A stretch of time on a host thread.
struct HostSpan {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  IdOf<Name> name;
  IdOf<Process> process;
  std::uint32_t thread = 0;

  // Those that follow the name.
  static void thread_columns(auto& row, auto&& visit) {
    visit({"process", "", Role::shared}, row.process);
    visit({"thread", "", Role::shared}, row.thread);
    visit({"start_ns", "", Role::start}, row.start_ns);
    visit({"end_ns", "", Role::end}, row.end_ns);
  }
};

struct ApiCall : HostSpan {
  std::uint64_t correlation = 0;

  static constexpr Table table{.name = "api_calls",
                               .row_name = "API call",
                               .meaning = "A call of the GPU's runtime or driver.",
                               .large = true,
                               .times = Times::required,
                               .host_span = "api"};
  static void columns(auto& row, auto&& visit) {
    visit({"name", "", Role::shared}, row.name);
    thread_columns(row, visit);
    visit({"correlation", "That of the work which it issued"}, row.correlation);
  }
};

struct Range : HostSpan {
  static constexpr Table table{
      .name = "ranges",
      .row_name = "range",
      .meaning =
          "An NVTX or ROCTx range. It holds the work whose API call began inside it, on any thread "
          "of its process, as frameworks launch from worker threads.",
      .large = true,
      .times = Times::required,
      .host_span = "range"};
  static void columns(auto& row, auto&& visit) {
    visit({"name", "", Role::shared}, row.name);
    thread_columns(row, visit);
  }
};

// correlation_index.hpp finds the row of a launch or transfer in this table and the next.
struct OperatorCall : HostSpan {
  OptionalIdOf<Name> inputs;  // as text for operator_inputs.hpp
  std::uint64_t correlation = 0;

  static constexpr Table table{
      .name = "operator_calls",
      .row_name = "operator call",
      .meaning =
          "The innermost call of a framework's operator, such as `aten::addmm`, around an API call "
          "that issued work. One that issued work several times has a row for each.",
      .large = true,
      .times = Times::required,
      .host_span = "operator"};
  static void columns(auto& row, auto&& visit) {
    visit({"name", "", Role::shared}, row.name);
    visit({"inputs", "Type, dims and strides, as in `bf16[141,512]{512,1}; scalar=1`"}, row.inputs);
    thread_columns(row, visit);
    visit({"correlation", "That of the API call"}, row.correlation);
  }
};

struct QueueTimes {
  std::int64_t queued_ns = no_time;
  std::int64_t submitted_ns = no_time;
  IdOf<Process> process;
  std::uint64_t correlation = 0;

  static constexpr Table table{
      .name = "queue_times",
      .row_name = "queue time",
      .meaning = "What OpenCL tells of a launch or transfer before it starts.",
      .large = true,
      .times = Times::each_optional,
      .host_span = "queue"};
  static void columns(auto& row, auto&& visit) {
    visit({"process"}, row.process);
    visit({"correlation", "That of the work"}, row.correlation);
    visit({"queued_ns", "When it entered the host's queue", Role::start}, row.queued_ns);
    visit({"submitted_ns", "When it was handed to the device", Role::end}, row.submitted_ns);
  }
};

}  // namespace memroof::profile
