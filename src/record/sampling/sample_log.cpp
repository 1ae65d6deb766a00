#include "record/sampling/sample_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "spool/folder.hpp"
#include "vocabulary/diagnostic.hpp"

namespace memroof::record {
namespace {

// An idle GPU still writes back the sampler's own records, in bursts of about 5 GB/s.
constexpr double idle_bytes_per_ns = 8;
constexpr double sector_bytes = 32;
// Consecutive samples' timestamps step by this much when CUPTI resets its clock, without any loss.
constexpr std::int64_t timestamp_jitter_ns = 2000;
// An open idle stretch is not on disk, so this bounds what a killed launcher loses.
constexpr std::int64_t longest_idle_sample_ns = 500'000'000;

}  // namespace

SampleLog::SampleLog(const std::filesystem::path& folder, std::uint32_t device,
                     const std::vector<std::string>& counters)
    : device_(device), file_(folder / fmt::format("samples-{}{}", device, spool::extension)) {
  buffer_.add(spool::CounterNames{device}, spool::texts(counters));
  for (const auto& counter : counters) {
    const bool in_bytes = counter.find("bytes") != std::string::npos;
    const bool is_clock = counter.find("cycles_elapsed") != std::string::npos;
    idle_counts_per_ns_.push_back(is_clock ? std::numeric_limits<double>::max()
                                           : idle_bytes_per_ns / (in_bytes ? 1 : sector_bytes));
  }
}

void SampleLog::add(std::int64_t start_ns, std::int64_t end_ns, std::span<const double> counts) {
  const bool idle = std::ranges::equal(counts, idle_counts_per_ns_, [&](double count, double rate) {
    return count <= rate * static_cast<double>(end_ns - start_ns);
  });
  const bool extends_stretch = idle && idle_ &&
                               std::abs(start_ns - idle_->end_ns) <= timestamp_jitter_ns &&
                               end_ns - idle_->start_ns <= longest_idle_sample_ns;
  if (extends_stretch) {
    idle_->end_ns = end_ns;
    std::ranges::transform(idle_counts_, counts, idle_counts_.begin(), std::plus{});
    return;
  }
  close_idle_stretch();
  const spool::Sample sample{start_ns, end_ns, device_};
  if (idle) {
    idle_ = sample;
    idle_counts_.assign(counts.begin(), counts.end());
  } else {
    buffer_.add(sample, spool::numbers(counts));
  }
}

void SampleLog::warn_of_stop(const std::exception& cause) {
  const std::string text = fmt::format(
      "Sampling stopped early ({}), so later work has no traffic figures.", cause.what());
  buffer_.add(spool::Note{}, spool::texts({"sampler-stopped"_id, text}));
}

void SampleLog::flush() { file_.append(buffer_.take()); }

void SampleLog::finish() {
  close_idle_stretch();
  buffer_.add(spool::End{});
  flush();
}

void SampleLog::close_idle_stretch() {
  if (idle_) buffer_.add(*idle_, spool::numbers(idle_counts_));
  idle_.reset();
}

}  // namespace memroof::record
