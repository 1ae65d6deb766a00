#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/scope/work_set.hpp"
#include "profile/profile.hpp"

namespace memroof::analysis::attribution {

using Index = std::uint32_t;

// Numbers the timed work of one device from 0: its launches, then its transfers. A minute of
// decoding has five million of them, so whatever is kept by item takes a few bytes at most.
class Items {
 public:
  // `work` is the device's, in order of row.
  Items(const profile::Profile& profile, scope::WorkView work);

  [[nodiscard]] Index size() const { return static_cast<Index>(groups_.size()); }
  [[nodiscard]] Index launches() const { return launch_count_; }
  [[nodiscard]] bool is_launch(Index item) const { return item < launch_count_; }
  [[nodiscard]] const profile::Launch& launch(Index item) const {
    return profile_->launches[launches_.empty() ? first_launch_ + item : launches_[item]];
  }
  [[nodiscard]] const profile::Transfer& transfer(Index item) const {
    return profile_->transfers[transfers_[item - launch_count_]];
  }
  [[nodiscard]] const profile::Work& work(Index item) const {
    if (is_launch(item)) return launch(item);
    return transfer(item);
  }
  [[nodiscard]] std::optional<Index> of_launch(profile::Id launch) const;
  [[nodiscard]] std::optional<Index> of_transfer(profile::Id transfer) const;
  [[nodiscard]] const profile::Profile& profile() const { return *profile_; }

  // The stack that issued a launch, which like layers of a model share, or no_id.
  [[nodiscard]] profile::Id stack(Index item) const {
    return stacks_.empty() ? profile::no_id : stacks_[item];
  }

  // The item's class.
  [[nodiscard]] Index group(Index item) const { return groups_[item]; }
  void set_group(Index item, Index group) { groups_[item] = static_cast<std::uint16_t>(group); }

 private:
  const profile::Profile* profile_;
  Index launch_count_ = 0;
  profile::Id first_launch_ = 0;
  std::vector<profile::Id> launches_;  // left empty if they are consecutive from that one
  std::vector<profile::Id> transfers_;
  std::vector<profile::Id> stacks_;
  std::vector<std::uint16_t> groups_;
};

// Work of one process with one kernel, launch shape and stack, or one kind of transfer of about one
// size.
struct Family {
  profile::Id process = 0;
  Index kind = 0;  // the kernel; transfers count down from the highest id
  Index size = 0;  // the shape, or the logarithm of the bytes
  profile::Id stack = profile::no_id;

  bool operator==(const Family&) const = default;

  struct Hash {
    std::size_t operator()(const Family& family) const {
      std::size_t hash = family.process;
      for (const Index part : {family.kind, family.size, family.stack})
        hash = (hash * 1000003) + part;
      return hash;
    }
  };
};

Family family_of(const Items& items, Index item);

}  // namespace memroof::analysis::attribution
