#pragma once

// The arguments of `memroof bench`.

#include <optional>
#include <string>
#include <vector>

#include "bench/reference/gemm.hpp"
#include "bench/reference/laplacian.hpp"
#include "cli/commands.hpp"

namespace memroof::cli {

// `memroof bench`'s arguments as they were typed.
struct BenchArguments {
  std::string benchmark;  // empty for ceilings, latency and transfers together
  std::string backend;
  int gpu = 0;
  std::string format = "text";
  std::string output;
  bool force = false;
  bool no_counters = false;
  std::optional<std::string> buffer;
  std::optional<std::string> type;

  std::string size = "512,512,512";
  std::vector<std::string> rungs;
  int rows = 8;
  std::optional<int> subdomains;
  bool launch_only = false;

  std::optional<int> m, n, k;
  std::optional<std::string> tile;
  int stages = 0;
  int split_k = 0;
  std::optional<int> prefetch;
  bool no_cache_hints = false;
  bool no_overlap = false;
  bool no_copy_engine = false;
  bool no_library = false;
};

CLI::App* add_bench_options(CLI::App& app, BenchArguments& arguments);

// Each throws UserError on a value that cannot be meant.
std::optional<std::size_t> asked_buffer_bytes(const BenchArguments& arguments);
bench::reference::LaplacianRequest laplacian_request(const BenchArguments& arguments);
bench::reference::GemmRequest gemm_request(const BenchArguments& arguments);

}  // namespace memroof::cli
