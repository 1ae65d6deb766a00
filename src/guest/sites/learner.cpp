#include "guest/sites/learner.hpp"

#include <map>
#include <utility>

#include "guest/runtime/per_process.hpp"
#include "guest/sites/operators.hpp"
#include "guest/sites/python_api.hpp"
#include "guest/sites/schedule.hpp"
#include "guest/sites/torch_api.hpp"
#include "spool/folder.hpp"
#include "spool/stack.hpp"

namespace memroof::guest::sites {
namespace {

struct Learner {
  std::atomic<bool> learning = false;
  std::atomic<std::int64_t> spent_ns = 0;
  std::atomic<Switch> on_change = nullptr;
  // The lock of Session::record guards these three.
  std::int64_t reported_ns = 0;
  std::optional<Schedule> schedule;
  std::map<std::array<std::uint32_t, 8>, std::uint32_t> site_numbers;
};

Learner& learner() { return per_process<Learner>(); }

template <typename Change>
void change_schedule(Session& session, Change change) {
  bool switched = false;
  session.record([&](spool::Buffer& out) {
    auto& schedule = learner().schedule;
    if (schedule) change(*schedule, out);
    const bool learning = schedule && schedule->learning();
    switched = learner().learning.exchange(learning) != learning;
  });
  if (const Switch on_change = learner().on_change; switched && on_change != nullptr) on_change();
}

// XLA wraps each of its operations in a range such as
// "Thunk:#name=jit(f)/tanh,hlo_op=fusion.3,...#".
std::string xla_operation_in(std::string_view range) {
  if (!range.starts_with("Thunk:#")) return {};
  const auto value_of = [&](std::string_view key, std::string_view next_key) {
    const std::size_t at = range.find(key);
    const std::string_view rest = at == range.npos ? "" : range.substr(at + key.size());
    return std::string(rest.substr(0, std::min(rest.find(next_key), rest.find('#'))));
  };
  const std::string scope = value_of("#name=", ",hlo_op=");
  return scope + (scope.empty() ? "" : ":") + value_of("hlo_op=", ",");
}

spool::Site site_of(const Origin& origin, spool::Buffer& out) {
  const Context& code = origin.context;
  // The modules around a compiled graph say nothing of the one that its kernel came from.
  const bool compiled = !code.compiled_stack.empty();
  return {out.name(code.compiled_stack + code.stack),
          out.name(code.model),
          out.name(compiled ? "" : code.module),
          out.name(compiled ? "" : code.module_class),
          out.name(origin.operator_name),
          out.name(origin.inputs),
          code.phase,
          static_cast<std::uint8_t>(origin.continues)};
}

void note_what_is_unknown(Session& session, Interpreter python, torch::Library pytorch) {
  if (python == Interpreter::unknown) {
    session.warn(
        "sites-incomplete"_id,
        "The program's Python is not CPython 3.9 or later, so its sites have no Python lines.");
  }
  if (pytorch == torch::Library::unknown) {
    session.warn("sites-incomplete"_id,
                 "This build of PyTorch is not one that memroof knows, so its sites lack "
                 "operators' shapes, and backward kernels their forward lines.");
  }
}

}  // namespace

void start_learning(Session& session, Switch on_change) {
  if (session.settings().contains(spool::setting::no_sites)) return;
  spool::home_folder();  // It keeps its first answer.
  note_what_is_unknown(session, find_python(), torch::find_library());
  learner().on_change = on_change;
  learner().spent_ns = 0;
  session.record([](spool::Buffer&) {
    learner().schedule.emplace(now_ns());
    learner().site_numbers.clear();
    learner().reported_ns = 0;
  });
  change_schedule(session, [](Schedule&, spool::Buffer&) {});
  // A window opens in the midst of the program's work.
  if (!session.settings().contains(spool::setting::windowed)) follow_operators(/*midway=*/false);
}

void stop_learning(Session& session) {
  change_schedule(session, [](Schedule&, spool::Buffer&) { learner().schedule.reset(); });
}

bool is_learning() { return learner().learning; }

spool::Observation observe(Session& session, const Work& work) {
  const LearningTime time;
  std::optional<Origin> origin = current_origin(work.is_launch);
  if (origin && origin->operator_name.empty()) origin->operator_name = xla_operation_in(work.range);
  spool::Observation observation{.site = spool::no_site};
  change_schedule(session, [&](Schedule& schedule, spool::Buffer& out) {
    observation.spell = schedule.spell();
    const std::int64_t spent_ns = learner().spent_ns;
    if (!work.captured)
      observation.cost_ns = spent_ns - std::exchange(learner().reported_ns, spent_ns);
    std::size_t key = 0;
    if (origin) {
      const spool::Site site = site_of(*origin, out);
      auto& numbers = learner().site_numbers;
      const auto [entry, is_new] = numbers.try_emplace(
          {site.stack, site.model, site.module, site.module_class, site.operator_name, site.inputs,
           static_cast<std::uint32_t>(site.phase), site.continues},
          static_cast<std::uint32_t>(numbers.size()));
      if (is_new) out.add(site);
      observation.site = entry->second;
      // The inputs are left out, since a growing cache changes them in every step.
      constexpr std::size_t prime = 1'000'003;
      key = std::hash<std::string_view>()(work.name);
      for (const std::uint32_t part : {site.stack, site.module, site.operator_name})
        key = key * prime + part;
    }
    if (!work.captured) schedule.observe(key, now_ns(), spent_ns);
  });
  return observation;
}

void notice(std::uint32_t stream, std::uint64_t call, std::size_t kernel, std::uint32_t spell) {
  if (auto& schedule = learner().schedule) schedule->notice(stream, call, kernel, spell);
}

void learn_again_if_due(Session& session) {
  change_schedule(session, [](Schedule& schedule, spool::Buffer&) {
    schedule.tick(now_ns(), learner().spent_ns);
  });
}

void begin_capture(Session& session) {
  change_schedule(session, [](Schedule& schedule, spool::Buffer&) { schedule.begin_capture(); });
  if (is_learning()) follow_operators(/*midway=*/false);
}

void end_capture(Session& session) {
  change_schedule(session, [](Schedule& schedule, spool::Buffer&) { schedule.end_capture(); });
}

LearningTime::~LearningTime() { learner().spent_ns += now_ns() - start_ns_; }

}  // namespace memroof::guest::sites
