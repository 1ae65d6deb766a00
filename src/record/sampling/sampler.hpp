#pragma once

// This folder reads a GPU's counters at a fixed interval, and writes them to the spool.

#include <filesystem>
#include <memory>
#include <thread>

#include "record/sampling/counter_source.hpp"
#include "record/sampling/sample_log.hpp"

namespace memroof::record {

// A thread that moves one device's samples to the spool folder until this is destroyed. It begins
// once a traced process uses the device, if the source can wait for that.
class Sampler {
 public:
  Sampler(std::unique_ptr<CounterSource> source, const std::filesystem::path& folder,
          std::uint32_t device, const std::string& gpu_uuid);

 private:
  void run(const std::stop_token& stop);
  void drain_until_stopped(const std::stop_token& stop);

  std::unique_ptr<CounterSource> source_;
  std::filesystem::path use_mark_;
  SampleLog log_;
  std::jthread thread_;  // last, so that it ends before the rest
};

}  // namespace memroof::record
