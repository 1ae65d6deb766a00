#include "guest/cuda/footprint/meter.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "guest/cuda/nvtx.hpp"
#include "spool/folder.hpp"
#include "vocabulary/collective.hpp"

namespace memroof::guest::footprint {
namespace {

// Whether each grid that left marks is one of these nodes, and ran that node's code.
bool all_have_a_node(const DeviceMap::Contents& contents, std::span<const Measured> work) {
  std::map<std::uint32_t, const Measured*> nodes;
  for (const Measured& piece : work) {
    if (piece.module && !nodes.emplace(piece.grid_id, &piece).second) return false;
  }
  std::map<std::uint32_t, bool> ran_own_code;
  for (const DeviceMap::Instruction& instruction : contents.instructions) {
    const auto node = nodes.find(instruction.grid_id);
    if (node == nodes.end()) return false;
    ran_own_code[instruction.grid_id] |=
        node->second->offset_of(instruction) < node->second->code_bytes;
  }
  return std::ranges::all_of(ran_own_code, [](const auto& entry) { return entry.second; });
}

}  // namespace

Meter::Meter(Session& session, Modules& modules, FootprintLog& log)
    : session_(&session),
      modules_(&modules),
      log_(&log),
      picker_(session.settings()),
      measures_loops_(session.settings().at(spool::setting::exact_kernel).empty()),
      needs_range_(!session.settings().at(spool::setting::exact_range).empty()),
      graph_skip_(std::stoull(session.settings().at(spool::setting::exact_skip))),
      graph_count_(std::stoull(session.settings().at(spool::setting::exact_count))) {}

bool Meter::continues_loop() {
  if (loop_launches_left_ > 0 && (!needs_range_ || inside_chosen_range())) return true;
  if (period_ != 0) interrupt();
  if (needs_range_ && !inside_chosen_range()) return false;
  const std::uint32_t period = loops_.take_new_loop();
  if (period == 0 || !measures_loops_) return false;
  interrupt();
  period_ = period;
  loop_launches_left_ = std::int64_t{period} * LoopWatch::measured_steps;
  return true;
}

void Meter::interrupt() {
  log_->interrupt(*session_);
  period_ = 0;
  loop_launches_left_ = 0;
}

Measured Meter::describe(const Sanitizer_LaunchData& launch, bool& picked) {
  const LaunchPicker::Identity identity{launch.functionName != nullptr ? launch.functionName : "",
                                        0,
                                        {launch.gridDim_x, launch.gridDim_y, launch.gridDim_z},
                                        {launch.blockDim_x, launch.blockDim_y, launch.blockDim_z}};
  if (!needs_range_ || inside_chosen_range())
    loops_.notice(std::hash<std::string>()(identity.mangled_name));
  --loop_launches_left_;
  Measured measured{{.occurrence = occurrences_[identity]++,
                     .period = period_,
                     .device = static_cast<std::uint32_t>(launch.device),
                     .site = spool::no_site,
                     .grid = identity.grid,
                     .block = identity.block},
                    identity.mangled_name,
                    modules_->find(launch.module)};
  picked = picker_.pick(identity, [] { return 0; });
  if (!picked) return measured;
  // A growing cache gives its kernels a new shape in every step.
  constexpr std::uint64_t patience = 64;
  const std::uint64_t count = ++picked_shapes_[identity.mangled_name];
  const bool is_wanted = count <= patience * graph_count_ || std::has_single_bit(count);
  const bool must_wait = is_wanted && unpatched_.contains(measured.module);
  picked = is_wanted && !must_wait;
  if (must_wait) {
    awaited_launches_[identity.mangled_name] = patience;
  } else {
    picker_.note_counted(0);
  }
  return measured;
}

void Meter::wait_for_other_work() {
  for (Sanitizer_StreamHandle stream : std::exchange(busy_streams_, {}))
    MEMROOF_SANITIZER(sanitizerStreamSynchronize, stream);
}

void Meter::start_measuring(CUcontext context, Sanitizer_StreamHandle stream) {
  wait_for_other_work();
  began_ns_ = now_ns();
  measuring_ = true;
  context_ = context;
  try {
    if (const auto map = maps_.find(context); map != maps_.end()) {
      map->second.prepare(stream);
      map_ = &map->second;
    }
  } catch (const sanitizer::Error& error) {
    session_->lose(
        "footprints-failed"_id, 1,
        std::string("No map of sectors could be set up on the GPU: ") + error.what() + ".");
  }
}

void Meter::try_to_patch(Module& module) {
  try {
    if (!maps_.contains(module.context)) {
      MEMROOF_SANITIZER(sanitizerAddPatchesFromFile,
                        session_->settings().at(spool::setting::footprint_patch).c_str(),
                        module.context);
      maps_.try_emplace(module.context, module.context);
    }
    module.patch();
  } catch (const sanitizer::Error& error) {
    session_->lose("footprints-failed"_id, 1,
                   std::string("A module could not be patched: ") + error.what() + ".");
  }
}

void Meter::arm(const Sanitizer_LaunchData& launch, Measured& measured) {
  Module& module = *measured.module;
  spool::Gap& gap = measured.record.gap;
  const auto code = module.code.kernels.find(measured.name);
  gap = code == module.code.kernels.end() ? spool::Gap::no_code : code->second.gap;
  if (gap == spool::Gap::none && names_a_collective(measured.name)) gap = spool::Gap::other_access;
  if (gap == spool::Gap::none && !module.patched) gap = spool::Gap::failed;
  if (gap == spool::Gap::none && (map_ == nullptr || launch.context != context_))
    gap = spool::Gap::no_room;
  if (gap == spool::Gap::none && code->second.copies_in_bulk && !module.follows_bulk_copies)
    gap = spool::Gap::other_access;
  measured.grid_id = static_cast<std::uint32_t>(launch.gridId);
  if (module.patched)
    MEMROOF_SANITIZER_FUNCTION(sanitizerGetFunctionPcAndSize)(
        launch.module, launch.functionName, &measured.first_pc, &measured.code_bytes);
}

void Meter::begin_launch(const Sanitizer_LaunchData& launch, std::uint32_t site) {
  const bool in_loop = continues_loop();
  bool picked = false;
  Measured measured = describe(launch, picked);
  measured.record.site = site;
  const std::shared_ptr<Module> module = measured.module;
  const void* data = nullptr;
  if (!in_loop && !picked) interrupt();
  // Such a kernel waits for other processes, or for launches that are yet to come.
  if (names_a_collective(measured.name)) {
    measured.record.gap = spool::Gap::other_access;
    if (in_loop || picked) log_->write(*session_, std::span(&measured, 1), {});
  } else if (in_loop || picked) {
    start_measuring(launch.context, launch.hStream);
    module->wasted_ns = 0;
    arm(launch, open_.emplace_back(std::move(measured)));
    if (open_.back().record.gap == spool::Gap::none) data = map_->data();
  } else {
    if (module->patched && !has_graphs_) {
      wait_for_other_work();
      needlessly_patched_ = module;
    }
    busy_streams_.insert(launch.hStream);
  }
  if (module->patched) MEMROOF_SANITIZER(sanitizerSetCallbackData, launch.function, data);
  launched_ns_ = now_ns();
}

void Meter::begin_graph(const Sanitizer_GraphLaunchData& graph) {
  in_graph_ = true;
  const bool in_loop = continues_loop();
  const bool chosen = !needs_range_ || inside_chosen_range();
  const std::uint64_t earlier = chosen ? graph_launches_[graph.graphExec]++ : 0;
  if (in_loop || (chosen && earlier >= graph_skip_ && earlier - graph_skip_ < graph_count_)) {
    start_measuring(graph.context, graph.hStream);
  } else {
    interrupt();
    busy_streams_.insert(graph.hStream);
  }
}

void Meter::add_node(const Sanitizer_LaunchData& launch) {
  bool picked = false;
  Measured measured = describe(launch, picked);
  const std::shared_ptr<Module> module = measured.module;
  if (measuring_) arm(launch, open_.emplace_back(std::move(measured)));
  const void* data = map_ != nullptr && launch.context == context_ ? map_->data() : nullptr;
  if (module->patched)
    MEMROOF_SANITIZER(sanitizerSetLaunchCallbackData, launch.hLaunch, launch.function,
                      launch.hStream, data);
  launched_ns_ = now_ns();
}

void Meter::end(Sanitizer_StreamHandle stream) {
  const bool is_graph = std::exchange(in_graph_, false);
  std::vector<Measured> work = std::exchange(open_, {});
  DeviceMap* map = std::exchange(map_, nullptr);
  const auto needlessly_patched = std::exchange(needlessly_patched_, nullptr);
  if (!std::exchange(measuring_, false) && !needlessly_patched) return;
  MEMROOF_SANITIZER(sanitizerStreamSynchronize, stream);
  const std::int64_t slowed_ns = now_ns() - launched_ns_;
  // Patching again costs time too, so a module stays patched until that has cost as much.
  if (needlessly_patched) needlessly_patched->wasted_ns += slowed_ns;
  if (needlessly_patched && needlessly_patched->wasted_ns >= needlessly_patched->patch_ns)
    to_unpatch_.insert(needlessly_patched);
  if (work.empty()) return;
  const auto is_seen = [](const Measured& piece) {
    return piece.module && piece.record.gap == spool::Gap::none;
  };
  auto contents = map != nullptr && std::ranges::any_of(work, is_seen) ? map->take(stream)
                                                                       : DeviceMap::Contents{};
  if (!is_graph && !contents.instructions.empty())
    work.front().grid_id = contents.instructions.front().grid_id;
  if (!all_have_a_node(contents, work)) {
    for (Measured& piece : work)
      piece.record.gap = is_seen(piece) ? spool::Gap::failed : piece.record.gap;
  }
  // A tally has 30 bits for its sectors, which no launch fills sooner.
  constexpr std::int64_t longest_tallied_ns = 3'000'000'000;
  if (slowed_ns > longest_tallied_ns) contents.instructions.clear();
  last_measured_ns_ = now_ns();
  work.front().record.slowed_ns = slowed_ns;
  work.front().record.cost_ns = last_measured_ns_ - began_ns_ - slowed_ns;
  log_->write(*session_, work, contents);
}

void Meter::add_transfer(Measured transfer, Sanitizer_StreamHandle stream) {
  transfer.record.period = period_;
  if (in_graph_) {
    if (measuring_) open_.push_back(std::move(transfer));
    return;
  }
  if (stream != nullptr) busy_streams_.insert(stream);
  if (log_->is_open(*session_)) log_->write(*session_, std::span(&transfer, 1), {});
}

void Meter::prepare_for_graphs() {
  if (std::exchange(has_graphs_, true)) return;
  wait_for_other_work();
  to_unpatch_.clear();
  unpatched_.clear();
  for (const auto& module : modules_->all()) notice(*module);
}

void Meter::notice(Module& loaded) {
  if (loaded.has_visible_kernel()) try_to_patch(loaded);
}

void Meter::before_launch(std::string_view kernel) {
  const bool in_loop = continues_loop();
  auto awaited = awaited_launches_.find(kernel);
  if (awaited == awaited_launches_.end()) awaited = awaited_launches_.emplace(kernel, 1).first;
  const bool is_awaited = awaited->second > 0;
  if (is_awaited) --awaited->second;
  const auto is_wanted = [&](const std::shared_ptr<Module>& module) {
    return in_loop || (is_awaited && module->code.kernels.contains(kernel));
  };
  std::vector<std::shared_ptr<Module>> to_patch;
  if (in_loop || is_awaited)
    std::ranges::copy_if(unpatched_, std::back_inserter(to_patch), is_wanted);
  std::erase_if(to_unpatch_, is_wanted);
  if (to_patch.empty() && to_unpatch_.empty()) return;
  wait_for_other_work();
  for (const auto& module : std::exchange(to_unpatch_, {})) {
    module->unpatch();
    unpatched_.insert(module);
  }
  for (const auto& module : to_patch) {
    try_to_patch(*module);
    unpatched_.erase(module);
  }
}

void Meter::forget(CUcontext context) {
  maps_.erase(context);
  forget_streams();
}

bool Meter::has_enough() const {
  constexpr std::int64_t quiet_ns = 3'000'000'000;
  return loops_.is_steady() && now_ns() - last_measured_ns_ > quiet_ns;
}

}  // namespace memroof::guest::footprint
