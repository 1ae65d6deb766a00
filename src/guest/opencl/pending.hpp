#pragma once

// Commands wait here, each with a reference to its event, until they have run and have times.

#include <string>

#include "guest/opencl/next.hpp"

namespace memroof::guest::opencl {

struct Command {
  spool::OpenclCommand record{};
  spool::Observation observation{};  // of no spell, unless sites were being learned
  const char* call_name = "";
  std::string kernel_name;
  cl_device_id device = nullptr;
  cl_event event = nullptr;
  bool program_has_event = false;
  bool out_of_order = false;  // later commands of its queue may end first
};

void add_pending(cl_command_queue queue, Command command);

// Whether the layer holds a reference to this event of the program's.
bool holds_event(cl_event event);

// The session's collector.
void collect_commands(Session& session, guest::Moment moment);

// For the program's threads. It looks no further than each queue's first unfinished command.
void collect_finished_commands(Session& session);

}  // namespace memroof::guest::opencl
