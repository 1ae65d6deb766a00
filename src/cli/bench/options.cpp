#include "cli/bench/options.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>

#include "bench/ceilings/measure.hpp"
#include "model/extents.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::cli {
namespace {

// Spelled as for `memroof model`: "512,512,128" or "512x512x128".
std::vector<int> extents_of(std::string_view option, const std::string& text,
                            std::string_view example) {
  auto extents = model::parse_extents(text, option);
  if (extents.size() == 1 && option == "--size") extents.assign(3, std::int64_t{extents.front()});
  if (extents.size() == 3 && std::ranges::max(extents) <= INT_MAX) {
    return {static_cast<int>(extents[0]), static_cast<int>(extents[1]),
            static_cast<int>(extents[2])};
  }
  throw support::UserError(
      fmt::format("{} takes three whole numbers from 1 to {}, such as {}, not '{}'", option,
                  INT_MAX, example, text));
}

// Accepts a type as --needs spells it ("f64") and as the reports do ("fp64").
CLI::Validator type_among(const std::string& first, const std::string& second) {
  const auto normalise = [=](std::string& text) {
    text = support::lower_case(text);
    if (text.starts_with("fp")) text.erase(1, 1);
    return text == first || text == second ? "" : fmt::format("must be {} or {}", first, second);
  };
  return {normalise, fmt::format("{{{},{}}}", first, second)};
}

void add_laplacian_options(CLI::App& command, BenchArguments& arguments) {
  command
      .add_option("--size", arguments.size, "The grid, with x contiguous; one number for a cube")
      ->type_name("NX,NY,NZ")
      ->capture_default_str();
  command.add_option("--type", arguments.type, "The default is f64")
      ->transform(type_among("f64", "f32"));
  const std::vector<std::string> rungs(bench::rung_names.begin(), bench::rung_names.end());
  command.add_option("--rung", arguments.rungs, "Run only these rungs")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::IsMember(rungs, CLI::ignore_case));
  command
      .add_option("--rows", arguments.rows, "Rows for each thread, from 'tiled' to 'subdomains'")
      ->check(CLI::IsMember({1, 2, 4, 8, 16}))
      ->capture_default_str();
  command
      .add_option("--subdomains", arguments.subdomains,
                  "Slabs along y; by default as many as keep planes in L2")
      ->check(CLI::Range(1, 65536));
  command.add_flag("--launch-only", arguments.launch_only,
                   "Only launch the kernels, for a profiler to record");
}

void add_gemm_options(CLI::App& command, BenchArguments& arguments) {
  command.add_option("--m", arguments.m, "Rows of activations, up to 64 (32)");
  command.add_option("--n", arguments.n, "Rows of weights, a multiple of 8 (8192)");
  command.add_option("--k", arguments.k, "The length of a row, a multiple of 8 (8192)");
  command.add_option("--type", arguments.type, "The default is f16")
      ->transform(type_among("f16", "bf16"));
  command
      .add_option("--tile", arguments.tile,
                  "What one block loads in one step, in powers of two: M 8 to 64, N 32 to 256, K "
                  "64 to 1024")
      ->type_name("M,N,K");
  command.add_option("--stages", arguments.stages, "Tiles in flight for each block")
      ->check(CLI::Range(1, 16));
  command.add_option("--split-k", arguments.split_k, "Blocks that share each tile's K")
      ->check(CLI::Range(1, bench::max_split_k));
  command
      .add_option("--prefetch", arguments.prefetch,
                  "Further tiles of weights that a launch sends to L2 early")
      ->check(CLI::Range(0, 16));
  command.add_flag("--no-cache-hints", arguments.no_cache_hints,
                   "Do not mark the weights as read once");
  command.add_flag("--no-overlap", arguments.no_overlap,
                   "Load nothing until the previous launch has ended");
  command.add_flag("--no-copy-engine", arguments.no_copy_engine,
                   "Use Ampere's cp.async and mma in place of Hopper's TMA, wgmma and clusters");
  command.add_flag("--no-library", arguments.no_library, "Do not time cuBLAS");
  command.footer(
      "Without --m, --n and --k it runs nine shapes from language models.\n"
      "Without --tile, --stages and --split-k it tries several tiles and reports the fastest.");
}

}  // namespace

CLI::App* add_bench_options(CLI::App& app, BenchArguments& arguments) {
  auto* command =
      app.add_subcommand("bench", "Measure this GPU's real ceilings, or run a reference kernel");
  const auto add_shared = [&](CLI::App* to, bool with_buffer) {
    to->add_option("--backend", arguments.backend, "The default is cuda where it works")
        ->transform(CLI::IsMember({"cuda", "opencl"}, CLI::ignore_case));
    to->add_option("--gpu", arguments.gpu,
                   "Which of the back end's devices, from 0; OpenCL lists GPUs first")
        ->check(CLI::Range(0, 1023));
    to->add_option("--format", arguments.format, "What to print")
        ->transform(CLI::IsMember({"text", "json", "html"}, CLI::ignore_case))
        ->capture_default_str();
    to->add_option("-o,--output", arguments.output,
                   "Also save the results, as JSON or, for *.html, as a page")
        ->type_name("FILE");
    to->add_flag("--force", arguments.force,
                 "Replace that file even if it is not an earlier report");
    to->add_flag("--no-counters", arguments.no_counters,
                 "Do not run the kernels again to count their traffic");
    if (with_buffer) {
      to->add_option("--buffer", arguments.buffer,
                     "Each of the two buffers, rounded down to a power of two: 4GiB by default, "
                     "where that fits")
          ->type_name("SIZE");
    }
    return to;
  };
  const auto add = [&](const std::string& name, const char* help, bool with_buffer) {
    auto* benchmark = command->add_subcommand(name, help);
    benchmark->callback([&arguments, name] { arguments.benchmark = name; });
    return add_shared(benchmark, with_buffer);
  };
  add_shared(command, true)->require_subcommand(0, 1);
  add("ceilings", "Bandwidth of HBM and of each cache, and arithmetic peaks", true);
  add("latency", "Latency of each level, and of HBM under load", true);
  add("transfers", "Copies over the host link and within the device", true);
  add_laplacian_options(*add("laplacian", "A 3-D seven-point stencil, from plain to tuned", false),
                        arguments);
  add_gemm_options(*add("gemm", "A skinny matrix product, beside cuBLAS", false), arguments);
  add("known-traffic", "Launch kernels and print the bytes that each must read and write", true);
  command->footer(
      "On its own it runs ceilings, latency and transfers, and keeps the figures for 'analyze'.");
  return command;
}

std::optional<std::size_t> asked_buffer_bytes(const BenchArguments& arguments) {
  if (!arguments.buffer) return std::nullopt;
  const double bytes = support::parse_bytes(*arguments.buffer);
  if (bytes < bench::ceilings::min_buffer_bytes || bytes > bench::ceilings::max_buffer_bytes) {
    throw support::UserError("--buffer must be from 1MiB to 16GiB");
  }
  return std::bit_floor(static_cast<std::size_t>(bytes));
}

bench::reference::LaplacianRequest laplacian_request(const BenchArguments& arguments) {
  const std::vector<int> size = extents_of("--size", arguments.size, "512,512,128");
  bench::reference::LaplacianRequest request{
      .grid = {size[0], size[1], size[2]},
      .type = arguments.type == "f32" ? Element::f32 : Element::f64,
      .rows_per_thread = arguments.rows,
      .subdomains = arguments.subdomains};
  for (std::size_t rung = 0; rung < bench::rung_names.size(); ++rung) {
    if (std::ranges::count(arguments.rungs, bench::rung_names.at(rung)) > 0) {
      request.rungs.push_back(static_cast<bench::Rung>(rung));
    }
  }
  return request;
}

bench::reference::GemmRequest gemm_request(const BenchArguments& arguments) {
  using bench::reference::standard_shapes;
  const std::vector<int> tile =
      arguments.tile ? extents_of("--tile", *arguments.tile, "32,128,128") : std::vector{0, 0, 0};
  bench::reference::GemmRequest request{
      .shapes = {standard_shapes.begin(), standard_shapes.end()},
      .type = arguments.type == "bf16" ? Element::bf16 : Element::f16,
      .tile = {tile[0], tile[1], tile[2], arguments.stages, arguments.split_k},
      .options = {!arguments.no_cache_hints, !arguments.no_overlap, !arguments.no_copy_engine},
      .with_library = !arguments.no_library,
      .prefetch = arguments.prefetch};
  if (arguments.m || arguments.n || arguments.k) {
    request.shapes.assign(
        1, {arguments.m.value_or(32), arguments.n.value_or(8192), arguments.k.value_or(8192)});
  }
  return request;
}

}  // namespace memroof::cli
