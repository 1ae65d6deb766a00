#pragma once

// The statistics that memory simulators write; docs/reference/simulators.md describes each format.

#include <filesystem>
#include <optional>

#include "model/simulation/simulation.hpp"

namespace memroof::import::simulators {

// What some statistics leave to their configuration.
struct Constants {
  std::optional<double> cycle_ns;
  std::optional<double> request_bytes;
  std::optional<double> channel_bytes_per_cycle;  // at the peak
  std::optional<double> peak_bytes_per_s;         // replaces the file's own
};

// From a DRAMsim3 configuration (.ini). Both functions throw UserError.
Constants read_configuration(const std::filesystem::path& file);

// Recognises the format by the content.
model::Simulation read_simulation(const std::filesystem::path& file, const Constants& constants);

}  // namespace memroof::import::simulators
