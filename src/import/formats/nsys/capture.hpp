#pragma once

// An export's database, and the profile that it is read into.

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "profile/builder.hpp"
#include "support/sqlite.hpp"

namespace memroof::import::nsys {

class Capture {
 public:
  profile::Builder builder;

  explicit Capture(support::sqlite::Database database);

  // Exports lack the tables that would be empty, and older ones some columns, which read as NULL.
  [[nodiscard]] support::sqlite::Statement select(
      std::string_view table, std::initializer_list<std::string_view> columns) const;

  const std::string& text(std::int64_t string_id);

  // A global id holds a machine, a pid and a thread, in 16, 24 and 24 bits.
  static std::uint32_t thread_of(std::int64_t global_id) { return global_id & 0xffffff; }
  [[nodiscard]] std::optional<profile::Id> known_process(std::int64_t global_id) const;
  // These two add the row if it is new.
  profile::Id process(std::int64_t global_id);
  profile::Id device(std::int64_t global_id, std::int64_t cuda_device);

  [[nodiscard]] const std::map<std::int64_t, profile::Id>& devices_by_gpu() const {
    return devices_;
  }
  [[nodiscard]] std::int64_t session_start_ns() const { return session_start_ns_; }

  // On the wall clock, so that ranks' captures line up. Empty if the times cannot be.
  [[nodiscard]] std::optional<std::pair<std::int64_t, std::int64_t>> span(
      const support::sqlite::Statement& row) const;

 private:
  [[nodiscard]] profile::Device described_gpu(std::int64_t gpu) const;

  support::sqlite::Database database_;
  support::sqlite::Statement find_text_;
  std::int64_t session_start_ns_ = 0;
  std::unordered_map<std::int64_t, std::string> texts_;
  std::map<std::int64_t, profile::Id> processes_, devices_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> gpus_;  // by pid and CUDA device
};

}  // namespace memroof::import::nsys
