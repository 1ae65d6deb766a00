#include "guest/opencl/pending.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <iterator>
#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "guest/sites/learner.hpp"
#include "spool/uuid.hpp"

namespace memroof::guest::opencl {
namespace {

using guest::Moment;

struct Backlog {
  std::uint32_t queue_number = 0;
  std::deque<Command> commands;
};

struct Pending {
  std::mutex mutex;
  std::map<cl_command_queue, Backlog> backlogs;  // never erased
  std::unordered_set<cl_event> shared_events;
  std::map<cl_device_id, std::uint32_t> device_numbers;  // of those that the spool describes
  std::uint64_t commands = 0;
};

Pending& pending = per_process<Pending>();

std::uint32_t ordinal_of(cl_device_id device) {
  auto* const platform = info<cl_platform_id>(next.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  cl_uint count = 0;
  next.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  std::vector<cl_device_id> devices(count);
  next.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
  return static_cast<std::uint32_t>(std::ranges::find(devices, device) - devices.begin());
}

void describe_device(Session& session, cl_device_id device, std::uint32_t number) {
  const auto query = next.clGetDeviceInfo;
  const bool cpu = (info<cl_device_type>(query, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  const spool::OpenclDevice facts{
      .id = number,
      .ordinal = ordinal_of(device),
      .pci_vendor_id = cpu ? 0 : info<cl_uint>(query, device, CL_DEVICE_VENDOR_ID),
      .compute_units = info<cl_uint>(query, device, CL_DEVICE_MAX_COMPUTE_UNITS),
      .clock_khz =
          std::uint64_t{1000} * info<cl_uint>(query, device, CL_DEVICE_MAX_CLOCK_FREQUENCY),
      .memory_bytes = info<cl_ulong>(query, device, CL_DEVICE_GLOBAL_MEM_SIZE)};
  using Uuid = std::array<char, CL_UUID_SIZE_KHR>;
  const auto uuid = info<Uuid>(query, device, CL_DEVICE_UUID_KHR);
  const std::string texts = spool::texts(
      {uuid == Uuid{} ? "" : spool::gpu_uuid_text(uuid), text_info(query, device, CL_DEVICE_NAME)});
  session.record([&](spool::Buffer& out) { out.add(facts, texts); });
  if (uuid != Uuid{}) session.note_use_of(spool::gpu_uuid_text(uuid));
}

std::uint32_t device_number(Session& session, cl_device_id device) {
  std::unique_lock lock(pending.mutex);
  const auto [entry, is_new] = pending.device_numbers.try_emplace(
      device, static_cast<std::uint32_t>(pending.device_numbers.size()));
  const std::uint32_t number = entry->second;
  lock.unlock();
  if (is_new) describe_device(session, device, number);
  return number;
}

// False if the driver has no times for it.
bool record_command(Session& session, Command& command) {
  const auto time_ns = [&](cl_profiling_info which) {
    return info<std::int64_t>(next.clGetEventProfilingInfo, command.event, which);
  };
  spool::OpenclCommand& record = command.record;
  record.queued_ns = time_ns(CL_PROFILING_COMMAND_QUEUED);
  record.submitted_ns = time_ns(CL_PROFILING_COMMAND_SUBMIT);
  record.start_ns = time_ns(CL_PROFILING_COMMAND_START);
  record.end_ns = time_ns(CL_PROFILING_COMMAND_END);
  if (record.queued_ns <= 0 || record.start_ns <= 0 || record.end_ns < record.start_ns)
    return false;
  record.device = device_number(session, command.device);
  session.record([&](spool::Buffer& out) {
    record.call.name = out.name(command.call_name);
    record.kernel_name = out.name(command.kernel_name);
    out.add(record);
    command.observation.correlation = record.call.correlation;
    if (command.observation.spell != 0) out.add(command.observation);
    if (record.work == spool::OpenclWork::kernel)
      sites::notice(record.queue, record.call.correlation, record.kernel_name,
                    command.observation.spell);
  });
  return true;
}

std::size_t size_of(const Backlog& backlog) {
  const std::scoped_lock lock(pending.mutex);
  return backlog.commands.size();
}

std::optional<Command> take_oldest(Backlog& backlog) {
  const std::scoped_lock lock(pending.mutex);
  if (backlog.commands.empty()) return std::nullopt;
  Command command = std::move(backlog.commands.front());
  backlog.commands.pop_front();
  return command;
}

void release_event(const Command& command) {
  std::unique_lock lock(pending.mutex);
  if (command.program_has_event) pending.shared_events.erase(command.event);
  lock.unlock();
  next.clReleaseEvent(command.event);
}

// Returns how many commands are lost.
std::uint64_t collect_backlog(Session& session, Backlog& backlog, Moment moment, bool thorough) {
  std::uint64_t untimed = 0;
  std::vector<Command> waiting;
  // Only those that are there now, so that a busy thread cannot keep us here.
  for (std::size_t left = size_of(backlog); left > 0; --left) {
    auto command = take_oldest(backlog);
    if (!command) break;
    const auto status =
        info<cl_int>(next.clGetEventInfo, command->event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    const bool unfinished = status > CL_COMPLETE;
    if (unfinished && moment == Moment::periodic) {
      // One that waits for long must not keep all later events alive, and their times off the disk.
      if (waiting.emplace_back(std::move(*command)).out_of_order && thorough) continue;
      break;
    }
    const bool outside_window =
        moment == Moment::start || (unfinished && moment == Moment::window_closed);
    if (!outside_window && (status != CL_COMPLETE || !record_command(session, *command))) ++untimed;
    release_event(*command);
  }
  const std::scoped_lock lock(pending.mutex);
  backlog.commands.insert(backlog.commands.begin(), std::make_move_iterator(waiting.begin()),
                          std::make_move_iterator(waiting.end()));
  return untimed;
}

void collect_backlogs(Session& session, Moment moment, bool thorough) {
  std::vector<Backlog*> backlogs;
  std::unique_lock lock(pending.mutex);
  if (moment == Moment::start) pending.device_numbers.clear();
  for (auto& [queue, backlog] : pending.backlogs) {
    if (!backlog.commands.empty()) backlogs.push_back(&backlog);
  }
  lock.unlock();
  std::uint64_t untimed = 0;
  for (Backlog* backlog : backlogs) untimed += collect_backlog(session, *backlog, moment, thorough);
  if (untimed == 0) return;
  session.lose("work-untimed"_id, untimed,
               "OpenCL commands have no times: they failed, the program ended without waiting for "
               "them, or their queue was made through an extension.");
}

}  // namespace

void add_pending(cl_command_queue queue, Command command) {
  const std::scoped_lock lock(pending.mutex);
  Backlog& backlog = pending.backlogs[queue];
  if (backlog.queue_number == 0) {
    backlog.queue_number = static_cast<std::uint32_t>(pending.backlogs.size());
  }
  command.record.queue = backlog.queue_number;
  command.record.call.correlation = ++pending.commands;
  if (command.program_has_event) pending.shared_events.insert(command.event);
  backlog.commands.push_back(std::move(command));
}

bool holds_event(cl_event event) {
  const std::scoped_lock lock(pending.mutex);
  return pending.shared_events.contains(event);
}

void collect_commands(Session& session, Moment moment) {
  if (moment == Moment::window_closed || moment == Moment::exit) sites::stop_learning(session);
  collect_backlogs(session, moment, true);
  if (moment == Moment::start) sites::start_learning(session);
  if (moment == Moment::periodic) sites::learn_again_if_due(session);
}

void collect_finished_commands(Session& session) {
  collect_backlogs(session, Moment::periodic, false);
}

}  // namespace memroof::guest::opencl
