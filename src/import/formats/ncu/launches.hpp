#pragma once

// Turns what ncu says of each launch into a profile, whichever form it was saved in.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "import/counter_grid.hpp"
#include "profile/builder.hpp"

namespace memroof::import::ncu {

using Sizes = std::array<std::uint64_t, 3>;

inline constexpr std::string_view device_name_metric = "device__attribute_display_name";

// What stands above or beside a launch's metrics.
struct Heading {
  std::int64_t id = 0;
  std::optional<std::int64_t> pid;
  std::string_view kernel, mangled_name, command;
  std::int64_t stream = 0;
  Sizes grid{}, block{};
  std::string_view device;      // its number or its name
  std::string_view capability;  // "9.0"
  // In a summary: the metrics are the mean of this many launches.
  std::optional<std::int64_t> invocations;
};

// "(256, 1, 1)" or "256, 1, 1". Zeros if it is neither.
Sizes sizes_in(std::string_view text);

class Launches {
 public:
  explicit Launches(std::filesystem::path file);

  // Throws UserError past the limit on a summary's launches.
  profile::Id add(const Heading& heading);
  [[nodiscard]] std::size_t size() const { return shapes_.size(); }
  void name_device(profile::Id launch, std::string_view name);
  profile::Profile& profile() { return builder_.profile; }

  // Whether finish() reads this metric itself.
  static bool needs(std::string_view metric);
  // Takes times, shapes and the devices' properties from the counters.
  profile::Profile finish();

  CounterGrid counters;

 private:
  profile::Id device_of(const Heading& heading);
  profile::Id process_of(const Heading& heading);
  void complete_shape(profile::Id launch);
  void describe_device(profile::Id launch);
  [[nodiscard]] double duration_ns(profile::Id launch) const;
  void repeat_summarised();

  std::filesystem::path file_;
  profile::Builder builder_;
  std::vector<profile::Shape> shapes_;  // per launch
  std::map<profile::Id, std::int64_t> invocations_;
  std::int64_t all_invocations_ = 0;
  std::map<std::string, profile::Id, std::less<>> devices_;
  std::map<std::optional<std::int64_t>, profile::Id> processes_;
};

}  // namespace memroof::import::ncu
