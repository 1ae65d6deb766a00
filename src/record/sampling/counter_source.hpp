#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace memroof::record {

using SampleSink =
    std::function<void(std::int64_t start_ns, std::int64_t end_ns, std::span<const double> counts)>;

// A device that is sampling its counters on a timer, from its making until its end.
class CounterSource {
 public:
  virtual ~CounterSource() = default;

  [[nodiscard]] virtual const std::vector<std::string>& counters() const = 0;

  // Whether it may be left undrained for any time, and then still has the last tenths of a second.
  [[nodiscard]] virtual bool can_wait() const { return false; }

  // Hands over, in order, the samples taken since the last call, which was `backlog` ago.
  virtual void drain(std::chrono::nanoseconds backlog, const SampleSink& sink) = 0;
};

}  // namespace memroof::record
