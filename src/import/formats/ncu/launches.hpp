#pragma once

// The launches of an ncu table, from the leading columns that both of its layouts share.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "import/counter_grid.hpp"
#include "import/text/table.hpp"
#include "profile/builder.hpp"

namespace memroof::import::ncu {

class Launches {
 public:
  explicit Launches(text::Table& table);

  // The launch that the table's current row is about.
  profile::Id of_row();
  void name_device(profile::Id launch, std::string_view name);

  // Takes times, shapes and the devices' properties from the counters.
  profile::Profile finish();

  CounterGrid counters;

 private:
  using Optional = std::optional<text::Column>;

  profile::Id add_launch(std::int64_t id, std::optional<std::int64_t> pid);
  profile::Id device_of_row();
  profile::Id process_of_row(std::optional<std::int64_t> pid);
  std::array<std::uint64_t, 3> sizes_in(Optional column);
  void complete_shape(profile::Id launch);
  void describe_device(profile::Id launch);
  [[nodiscard]] double duration_ns(profile::Id launch) const;

  text::Table* table_;
  text::Column id_, pid_, kernel_;
  Optional command_, stream_, block_, grid_, device_, capability_;
  profile::Builder builder_;
  std::vector<profile::Shape> shapes_;  // per launch
  std::map<std::pair<std::int64_t, std::optional<std::int64_t>>, profile::Id>
      launches_;  // by id, pid
  std::map<std::string, profile::Id, std::less<>> devices_;
  std::map<std::optional<std::int64_t>, profile::Id> processes_;
};

}  // namespace memroof::import::ncu
