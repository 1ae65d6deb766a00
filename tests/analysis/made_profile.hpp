#pragma once

// Small profiles whose right answers follow from arithmetic.

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "profile/builder.hpp"

namespace memroof::analysis::made {

using Counters = std::map<std::string, double>;

// Like a real clock, beyond what a double holds exactly.
inline constexpr std::int64_t origin_ns = 1'798'219'702'000'000'001;
inline constexpr std::int64_t us = 1'000;
inline constexpr double mb = 1e6;
// So a kernel that moves 400 MB in 100 us is at the peak.
inline constexpr double peak_bytes_per_s = 4e12;

// NVIDIA's counters for a kernel's traffic. L1 passes on all that it is asked for.
inline Counters traffic(double hbm_read, double hbm_write, double l2_read, double l2_write) {
  return {{"dram__bytes_read.sum", hbm_read},
          {"dram__bytes_write.sum", hbm_write},
          {"lts__t_sectors_srcunit_tex.sum", (l2_read + l2_write) / 32},
          {"lts__t_sectors_srcunit_tex_op_read.sum", l2_read / 32},
          {"l1tex__t_sectors.sum", (l2_read + l2_write) / 32},
          {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", l2_read / 32},
          {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", l2_write / 32},
          {"smsp__sass_thread_inst_executed_op_dadd_pred_on.sum", 0},
          {"smsp__sass_thread_inst_executed_op_dmul_pred_on.sum", 0},
          {"smsp__sass_thread_inst_executed_op_dfma_pred_on.sum", 0},
          {"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", 0},
          {"smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", 0},
          {"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", 0},
          {"smsp__sass_thread_inst_executed_op_hadd_pred_on.sum", 0},
          {"smsp__sass_thread_inst_executed_op_hmul_pred_on.sum", 0},
          {"smsp__sass_thread_inst_executed_op_hfma_pred_on.sum", 0},
          {"sm__inst_executed_pipe_tensor.sum", 0}};
}

inline Counters streaming(double read, double write) { return traffic(read, write, read, write); }

inline Counters operator+(const Counters& base, Counters changes) {
  changes.insert(base.begin(), base.end());
  return changes;
}

// One process on one H200. Times count from origin_ns.
class Run {
 public:
  Run() {
    tables().runs.push_back({.source = "test", .clock_origin_ns = origin_ns});
    tables().devices.push_back({.vendor = "nvidia", .name = "NVIDIA H200", .arch = "sm_90"});
    tables().processes.push_back({.pid = 100});
  }

  profile::Profile& tables() { return builder_.profile; }

  profile::Launch& launch(std::string_view name, std::int64_t start_ns, std::int64_t time_ns,
                          const profile::Shape& shape = {{4096, 1, 1}, {256, 1, 1}}) {
    profile::Launch launch{{origin_ns + start_ns, origin_ns + start_ns + time_ns},
                           builder_.kernel(name),
                           builder_.shape(shape),
                           static_cast<std::uint32_t>(tables().launches.size())};
    return tables().launches.emplace_back(launch);
  }

  profile::Transfer& copy(Direction direction, std::optional<std::uint64_t> bytes,
                          std::int64_t start_ns, std::int64_t time_ns) {
    profile::Transfer transfer{{origin_ns + start_ns, origin_ns + start_ns + time_ns}};
    transfer.direction = direction;
    transfer.bytes = bytes;
    return tables().transfers.emplace_back(transfer);
  }

  // Gives the latest launch these counters.
  void count(const Counters& counters, double pass_ns = 0) {
    profile::CounterTable table{
        .launches = {static_cast<profile::Id>(tables().launches.size() - 1)}};
    table.duration_ns = {pass_ns > 0 ? pass_ns
                                     : static_cast<double>(tables().launches.back().duration_ns())};
    for (const auto& [name, value] : counters) {
      table.counters.push_back(name);
      table.values.push_back(value);
    }
    tables().counter_tables.push_back(table);
  }

  void issue(profile::Work& work, std::int64_t at_ns, std::int64_t time_ns = us) {
    work.correlation = tables().api_calls.size() + 1;
    tables().api_calls.push_back(
        {{origin_ns + at_ns, origin_ns + at_ns + time_ns, builder_.name("call"), work.process},
         work.correlation});
  }

  void range(std::string_view name, std::int64_t from_ns, std::int64_t to_ns) {
    tables().ranges.push_back({{origin_ns + from_ns, origin_ns + to_ns, builder_.name(name)}});
  }

  // Adds samples of 10 us over [from, to), in which HBM is read at this rate.
  void sample(std::int64_t from_ns, std::int64_t to_ns, double read_bytes_per_s) {
    if (tables().sample_series.empty()) {
      tables().sample_series.push_back(
          {.counters = {"dram__bytes_read.sum", "dram__bytes_write.sum"}});
    }
    auto& series = tables().sample_series.back();
    for (std::int64_t at = from_ns; at < to_ns; at += 10 * us) {
      series.append(origin_ns + at, origin_ns + at + 10 * us, {read_bytes_per_s * 10e-6, 0});
    }
  }

  Result analyse(const Filter& filter = {}, const std::optional<devices::Ceilings>& ceilings = {}) {
    static const auto catalog = metrics::Catalog::built_in();
    return Analysis(tables(),
                    {.filter = filter, .peak_bytes_per_s = peak_bytes_per_s, .ceilings = ceilings},
                    catalog)
        .report();
  }

 private:
  profile::Builder builder_;
};

template <typename Rows>
std::vector<std::string> ids_of(const Rows& rows) {
  std::vector<std::string> ids;
  ids.reserve(rows.size());
  for (const auto& row : rows) ids.push_back(row.id);
  return ids;
}

inline const Finding& finding_in(const KernelResult& kernel, std::string_view id) {
  const auto found = std::ranges::find(kernel.findings, id, &Finding::id);
  if (found == kernel.findings.end()) throw std::runtime_error("no finding " + std::string(id));
  return *found;
}

}  // namespace memroof::analysis::made
