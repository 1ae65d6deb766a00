#pragma once

// This folder knows the GPUs: datasheets, vendors' traits and measured ceilings. Hardware is what
// analyses know of one device: the source's report, checked against the datasheets.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "devices/vendor.hpp"
#include "vocabulary/diagnostic.hpp"

namespace memroof::devices {

// `declared` is the user's word, from --peak-bandwidth.
enum class PeakSource : std::uint8_t { measured, datasheet, derived, declared };
std::string_view to_string(PeakSource source);

struct Peak {
  double value = 0;  // per second, for bytes and operations
  PeakSource source = PeakSource::derived;
  std::string basis;  // "6016 bits x 3201 MHz x 2"; ends in "(unconfirmed)" where that is so
  bool assumes_top_clock = false;
  bool unconfirmed = false;
};

struct Fact {
  double value = 0;
  PeakSource source = PeakSource::derived;  // `derived` also covers what the source reported
  bool unconfirmed = false;
};

struct Hardware {
  std::string vendor;  // "nvidia", "amd", or empty if unknown; likewise below
  std::string name;
  std::string arch;
  std::string datasheet;                           // the id of its entry
  std::map<std::string, Fact, std::less<>> facts;  // keyed as in devices/properties.hpp

  std::optional<Peak> hbm_peak;
  std::string hbm_peak_unknown;        // why there is none, and the remedy
  std::string host_link;               // "PCIe 5 x16"
  std::optional<Peak> host_link_peak;  // in one direction
  std::optional<Peak> peer_link_peak;  // to other GPUs, in one direction
  // A cache that no counter sees lies beyond L2, so HBM traffic is an upper bound.
  bool has_infinity_cache = false;

  std::vector<Diagnostic> warnings;

  [[nodiscard]] const Vendor& traits() const { return vendor_of(vendor); }
  [[nodiscard]] std::string_view memory_name() const;  // "DRAM", or "HBM" if it is or may be
  [[nodiscard]] std::optional<double> fact(std::string_view key) const;
};

// A device as a driver or a file describes it; any part may be missing or wrong.
struct Reported {
  std::string vendor;
  std::string name;
  std::string arch;
  std::map<std::string, double> properties;
};

struct Overrides {
  std::string device;                      // --device
  std::optional<double> peak_bytes_per_s;  // --peak-bandwidth
};

// Throws UserError for an unknown device. For a device of a profile, call metrics::identify, which
// also reads the counters' names.
Hardware resolve(const Reported& reported, const Overrides& overrides = {});

}  // namespace memroof::devices
