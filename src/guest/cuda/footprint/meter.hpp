#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "guest/cuda/footprint/footprint_log.hpp"
#include "guest/cuda/launch_picker.hpp"
#include "guest/footprint/loop_watch.hpp"

namespace memroof::guest::footprint {

// Chooses the work to measure, and measures it: the first launches of each kernel and shape, and a
// few whole steps of each loop. Measured work runs alone, so that the map is its own. One thread at
// a time may call it, and any member may throw sanitizer::Error.
class Meter {
 public:
  Meter(Session& session, Modules& modules, FootprintLog& log);

  // Modules are patched as they load. Call the second as a launch's API call starts: it unpatches
  // those that only slow the program, and patches them again when they are wanted.
  void notice(Module& loaded);
  void before_launch(std::string_view kernel);

  void begin_launch(const Sanitizer_LaunchData& launch, std::uint32_t site);
  void begin_graph(const Sanitizer_GraphLaunchData& graph);
  void add_node(const Sanitizer_LaunchData& launch);
  // Of the launch or the graph that has begun.
  void end(Sanitizer_StreamHandle stream);

  // It is a node, if a graph has begun.
  void add_transfer(Measured transfer, Sanitizer_StreamHandle stream);

  // A graph fixes how its kernels are launched, and one that is patched later crashes. So from the
  // first graph on, every module stays patched. Call this before a capture, in which nothing may
  // wait.
  void prepare_for_graphs();
  // Some work has run, or will, without our knowing.
  void interrupt();
  void forget_streams() { busy_streams_.clear(); }
  void forget(CUcontext context);
  void forget(CUgraphExec graph) { graph_launches_.erase(graph); }

  // Whether the program has done nothing new for some time.
  [[nodiscard]] bool has_enough() const;

 private:
  // Whether the next launch is among the measured steps of a loop.
  bool continues_loop();
  Measured describe(const Sanitizer_LaunchData& launch, bool& picked);
  void wait_for_other_work();
  void start_measuring(CUcontext context, Sanitizer_StreamHandle stream);
  void try_to_patch(Module& module);
  // Notes where its code lies, or what hides its accesses.
  void arm(const Sanitizer_LaunchData& launch, Measured& measured);

  Session* session_;
  Modules* modules_;
  FootprintLog* log_;
  LaunchPicker picker_;
  LoopWatch loops_;
  bool measures_loops_;
  bool needs_range_;
  std::uint64_t graph_skip_;
  std::uint64_t graph_count_;
  std::map<LaunchPicker::Identity, std::uint64_t> occurrences_;
  // For each kernel that has been launched, how many more of its launches should find it patched.
  std::map<std::string, int, std::less<>> awaited_launches_;
  std::unordered_map<std::string, std::uint64_t> picked_shapes_;
  std::unordered_map<CUgraphExec, std::uint64_t> graph_launches_;
  std::uint32_t period_ = 0;
  std::int64_t loop_launches_left_ = 0;
  std::int64_t last_measured_ns_ = now_ns();

  bool has_graphs_ = false;
  std::set<std::shared_ptr<Module>> to_unpatch_;
  std::set<std::shared_ptr<Module>> unpatched_;  // by us
  std::map<CUcontext, DeviceMap> maps_;
  std::set<Sanitizer_StreamHandle> busy_streams_;

  // These are of the launch or the graph that has begun.
  bool in_graph_ = false;
  bool measuring_ = false;
  DeviceMap* map_ = nullptr;
  CUcontext context_ = nullptr;
  std::vector<Measured> open_;
  std::shared_ptr<Module> needlessly_patched_;
  std::int64_t began_ns_ = 0;
  std::int64_t launched_ns_ = 0;
};

}  // namespace memroof::guest::footprint
