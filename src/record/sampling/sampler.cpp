#include "record/sampling/sampler.hpp"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "spool/marks.hpp"

namespace memroof::record {

Sampler::Sampler(std::unique_ptr<CounterSource> source, const std::filesystem::path& folder,
                 std::uint32_t device, const std::string& gpu_uuid)
    : source_(std::move(source)),
      use_mark_(spool::use_mark(folder, gpu_uuid)),
      log_(folder, device, source_->counters()),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Sampler::run(const std::stop_token& stop) {
  try {
    drain_until_stopped(stop);
  } catch (const std::exception& error) {
    log_.warn_of_stop(error);
  }
  log_.finish();
}

void Sampler::drain_until_stopped(const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds drain_period(40);
  const SampleSink to_log = [this](auto... sample) { log_.add(sample...); };
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;

  auto drained_at = Clock::now();
  auto looked_at = drained_at;
  bool wanted = !source_->can_wait();
  for (bool last = false; !last;) {
    alarm.wait_until(lock, stop, looked_at + drain_period, [] { return false; });
    last = stop.stop_requested();
    looked_at = Clock::now();
    wanted = wanted || spool::has_mark(use_mark_);
    if (!wanted) continue;
    const auto previous = std::exchange(drained_at, looked_at);
    source_->drain(drained_at - previous, to_log);
    log_.flush();
  }
}

}  // namespace memroof::record
