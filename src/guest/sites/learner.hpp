#pragma once

// This folder learns which code issued each launch and copy. For a few steps it reads the stack at
// every call, and then lets the program run free; the importer carries the sites over to the rest.
// A tracer uses it so:
//
//   if (sites::is_learning()) observation = sites::observe(session, {kernel_name, true});
//
// It then writes the observation with its call's correlation, and passes all work to notice().

#include <cstdint>
#include <string_view>

#include "guest/runtime/session.hpp"

namespace memroof::guest::sites {

// Is told, on any thread and outside our locks, whenever is_learning() may have changed.
using Switch = void (*)();

// Forgets all, and starts the first spell unless the recording wants no sites. Call it outside any
// launch.
void start_learning(Session& session, Switch on_change = nullptr);
void stop_learning(Session& session);

bool is_learning();

struct Work {
  std::string_view name;  // of the kernel or the call
  bool is_launch = false;
  std::string_view range;  // the innermost that this thread has open
  bool captured = false;   // the call only adds a node to a graph
};

// Call it on the thread that issues the work. The correlation is left for the caller to fill in.
spool::Observation observe(Session& session, const Work& work);

// As Schedule::notice. Call it within Session::record.
void notice(std::uint32_t stream, std::uint64_t call, std::size_t kernel, std::uint32_t spell);

// Call it now and then, from our own thread.
void learn_again_if_due(Session& session);

void begin_capture(Session& session);
void end_capture(Session& session);

// Its life counts towards the time that learning may take.
class LearningTime {
 public:
  LearningTime() = default;
  LearningTime(const LearningTime&) = delete;
  LearningTime& operator=(const LearningTime&) = delete;
  ~LearningTime();

 private:
  std::int64_t start_ns_ = now_ns();
};

}  // namespace memroof::guest::sites
