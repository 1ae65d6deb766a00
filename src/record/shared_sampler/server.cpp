#include "record/shared_sampler/server.hpp"

#include <poll.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <list>

#include "record/launcher/descriptor.hpp"
#include "record/nvidia/counters.hpp"
#include "record/sampling/sample_log.hpp"
#include "record/shared_sampler/protocol.hpp"
#include "spool/marks.hpp"
#include "spool/reader.hpp"
#include "support/error.hpp"

namespace memroof::record::shared_sampler {
namespace {

Request parse_request(const std::string& message) {
  constexpr std::size_t fixed_parts = 5;
  const auto parts = spool::split_texts(message, fixed_parts);
  return {parts[0],
          static_cast<std::uint32_t>(std::stoul(parts[1])),
          parts[2],
          {parts[3], std::stoll(parts[4]), {parts.begin() + fixed_parts, parts.end()}}};
}

std::filesystem::path use_mark_of(const Request& request) {
  return spool::use_mark(request.folder, request.setup.gpu_uuid);
}

std::unique_ptr<CounterSource> start_source(const Request& request) {
  const auto gpus = nvidia::query_driver().gpus;
  const auto gpu = std::ranges::find(gpus, request.setup.gpu_uuid, &nvidia::Gpu::uuid);
  if (gpu == gpus.end()) throw nvidia::CountersRefused("the ranks' sampler cannot see it.");
  nvidia::SamplingPlan plan{.counters = request.setup.counters,
                            .may_go_unused = !spool::has_mark(use_mark_of(request))};
  if (request.setup.interval_ns > 0) plan.interval.emplace(request.setup.interval_ns);
  return nvidia::start_pm_sampling(request.cupti, *gpu, plan);
}

class Server {
 public:
  explicit Server(int listener) : listener_(listener) {}

  void run() {
    do {
      const bool knocked = wait_for_news();
      if (source_) drain();
      dismiss_leavers();
      if (knocked) admit();
    } while (!ranks_.empty());
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Rank {
    Descriptor socket;
    SampleLog log;
    std::filesystem::path use_mark;
    bool leaving = false;
  };

  // Returns whether a rank is waiting to join.
  bool wait_for_news() {
    constexpr int drain_period_ms = 40;
    std::vector<pollfd> sockets{{listener_, POLLIN, 0}};
    for (const Rank& rank : ranks_) sockets.push_back({rank.socket.get(), POLLIN, 0});
    poll(sockets.data(), sockets.size(), drain_period_ms);
    auto socket = sockets.begin();
    for (Rank& rank : ranks_) rank.leaving = (++socket)->revents != 0;
    return sockets.front().revents != 0;
  }

  void drain() {
    in_use_ = in_use_ || std::ranges::any_of(ranks_, spool::has_mark, &Rank::use_mark);
    if (!in_use_ && source_->can_wait()) return;
    const auto previous = std::exchange(drained_at_, Clock::now());
    try {
      source_->drain(drained_at_ - previous, [this](auto... sample) {
        for (Rank& rank : ranks_) rank.log.add(sample...);
      });
    } catch (const std::exception& error) {
      for (Rank& rank : ranks_) {
        rank.log.warn_of_stop(error);
        rank.leaving = true;
      }
    }
    for (Rank& rank : ranks_) rank.log.flush();
  }

  // Where one rank's samples begin or end, every rank has a boundary, so a merge leaves no gap.
  void close_idle_stretches() {
    for (Rank& rank : ranks_) rank.log.close_idle_stretch();
  }

  void dismiss_leavers() {
    if (std::ranges::none_of(ranks_, &Rank::leaving)) return;
    close_idle_stretches();
    for (Rank& rank : ranks_) {
      if (rank.leaving) rank.log.finish();
    }
    // The counters are free again by the time that the last rank ends.
    if (std::ranges::all_of(ranks_, &Rank::leaving)) source_.reset();
    ranks_.remove_if([](const Rank& rank) { return rank.leaving; });
  }

  void admit() {
    Descriptor socket(accept(listener_, nullptr, nullptr));
    const timeval patience{.tv_sec = 1};
    setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const std::string message = receive_message(socket.get());
    if (message.empty()) return;
    try {
      const Request request = parse_request(message);
      prepare_for(request);
      close_idle_stretches();
      SampleLog log(request.folder, request.ordinal, source_->counters());
      send_message(socket.get(), accepted);
      ranks_.push_back({std::move(socket), std::move(log), use_mark_of(request)});
    } catch (const std::exception& refusal) {
      send_message(socket.get(), refusal.what());
    }
  }

  void prepare_for(const Request& request) {
    if (!source_) {
      source_ = start_source(request);
      setup_ = request.setup;
      drained_at_ = Clock::now();
    }
    if (request.setup != setup_) {
      throw nvidia::CountersRefused(
          "other ranks sample it otherwise. Give all the same --levels and --interval.");
    }
  }

  int listener_;
  Setup setup_;
  std::unique_ptr<CounterSource> source_;
  bool in_use_ = false;
  Clock::time_point drained_at_;
  std::list<Rank> ranks_;
};

}  // namespace

void serve(int listener) {
  int listening = 0;
  socklen_t size = sizeof listening;
  if (getsockopt(listener, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) != 0 || listening == 0) {
    throw support::UserError("Only 'memroof record' starts this, for ranks that share a GPU.");
  }
  // The rank that started this may be bound to one core, which it needs for itself.
  cpu_set_t any_core;
  std::memset(&any_core, 0xff, sizeof any_core);
  sched_setaffinity(0, sizeof any_core, &any_core);
  // Ranks that are waiting when a refusal ends a run are answered too.
  for (pollfd waiting{listener, POLLIN, 0}; poll(&waiting, 1, 0) > 0;) Server(listener).run();
}

}  // namespace memroof::record::shared_sampler
