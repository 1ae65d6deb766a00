#include "devices/vendor.hpp"

#include <toml++/toml.h>

#include <span>

#include "support/embedded_file.hpp"

namespace memroof::devices {

std::span<const support::EmbeddedFile> vendor_files();

namespace {

Vendor with_keys_of(const toml::table& table, Vendor vendor) {
  const auto read = [&]<typename Value>(std::string_view path, Value& value) {
    value = table.at_path(path).value<Value>().value_or(value);
  };
  read("wave", vendor.wave);
  read("unit", vendor.unit);
  read("block", vendor.block);
  read("lds", vendor.lds);
  read("lds_column", vendor.lds_column);
  read("scratch", vendor.scratch);
  read("scratch_memory", vendor.scratch_memory);
  read("hbm_bytes_are", vendor.hbm_bytes_are);
  read("separate_fp64_units", vendor.separate_fp64_units);
  read("counts_foreign_requests", vendor.counts_foreign_requests);
  read("l2_write_overcount", vendor.l2_write_overcount);
  read("l2_upper_bound_overcount", vendor.l2_upper_bound_overcount);
  read("least_matrix_rows", vendor.least_matrix_rows);
  read("loads_wait_in_l1", vendor.loads_wait_in_l1);
  read("idle_latency_ns", vendor.idle_latency_ns);
  read("nontemporal_room", vendor.nontemporal_room);
  read("l2_usable_share", vendor.l2_usable_share);
  read("l2_spent_share", vendor.l2_spent_share);
  read("l2_halved_above_bytes", vendor.l2_halved_above_bytes);
  read("gemm_fitted_on.arch", vendor.gemm_fitted_arch);
  read("gemm_fitted_on.name", vendor.gemm_fitted_device);
  if (const toml::table* costs = table["gemm_costs"].as_table()) {
    for (const auto& [key, cost] : *costs) vendor.gemm_costs.emplace(key.str(), cost.value_or(0.0));
  }
  return vendor;
}

}  // namespace

const Vendor& vendor_of(std::string_view id) {
  static const auto vendors = [] {
    const toml::table root = toml::parse(vendor_files().front().text);
    const Vendor defaults = with_keys_of(*root["default"].as_table(), {});
    std::map<std::string, Vendor, std::less<>> all;
    for (const auto& [key, table] : root)
      all.emplace(key.str(), with_keys_of(*table.as_table(), defaults));
    return all;
  }();
  const auto found = vendors.find(id);
  return found == vendors.end() ? vendors.at("default") : found->second;
}

}  // namespace memroof::devices
