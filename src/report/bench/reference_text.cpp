#include <fmt/format.h>

#include "report/bench/bench_report.hpp"
#include "report/bench/cells.hpp"
#include "report/numbers.hpp"
#include "report/terminal/layout.hpp"
#include "report/terminal/table.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::report {

std::string known_traffic_text(const std::vector<bench::KnownKernel>& kernels) {
  std::string lines;
  for (const auto& [name, read_bytes, write_bytes] : kernels) {
    lines += fmt::format("{:<12} {:>14.0f} {:>14.0f}\n", name, read_bytes, write_bytes);
  }
  return lines;
}

std::string laplacian_text(const bench::LaplacianResult& result, const Style& style) {
  namespace cell = bench_text;
  const auto [nx, ny, nz] = result.grid;
  Table table({{"Rung", Align::left},
               {"Time"},
               {"Effective GB/s"},
               {"Speed-up"},
               {"Of copy"},
               {"Fetch efficiency"},
               {"Spread"},
               {"MHz"},
               {"Error"}});
  for (const bench::RungResult& rung : result.rungs) {
    const devices::Figure& rate = rung.effective_bytes_per_s;
    table.add({std::string(name_of(rung.rung)), support::format_time(rung.time_ns),
               format_gigabytes(rate.value),
               format_speedup(result.rungs.front().time_ns / rung.time_ns),
               format_tenths_pct(rung.pct_of_copy), format_tenths_pct(rung.fetch_efficiency_pct),
               cell::spread(rate), cell::clocks(rate), fmt::format("{:.0e}", rung.relative_error)});
  }

  std::string notes = fmt::format(
      "Effective bandwidth counts only what a sweep must move: {} read and {} written. ",
      support::format_bytes(result.needed_read_bytes),
      support::format_bytes(result.needed_write_bytes));
  notes +=
      result.copy_bytes_per_s
          ? fmt::format("A copy ran at {}. ", support::format_rate(result.copy_bytes_per_s->value))
          : fmt::format("No copy ceiling: {}. ", result.why_no_copy);
  notes += result.why_uncounted.empty()
               ? "Fetch efficiency is the bytes that must be read over those that really were."
               : fmt::format("No fetch efficiency: {}.", support::printable(result.why_uncounted));
  return cell::title(style, result.device.name, result.device.backend,
                     result.device.hbm_peak_bytes_per_s) +
         heading(
             style,
             fmt::format("Laplacian, {} x {} x {} {}", nx, ny, nz, type_of(result.type).name),
             fmt::format("--rows {} --subdomains {}", result.rows_per_thread, result.subdomains)) +
         table.draw(style) + "\n" + paragraph(notes);
}

std::string gemm_text(const bench::GemmResults& results, const Style& style) {
  namespace cell = bench_text;
  Table table({{"M x N x K", Align::left},
               {"Tile"},
               {"Stages"},
               {"Split"},
               {"Prefetch"},
               {"Time"},
               {"GB/s"},
               {"Of peak"},
               {"Spread"},
               {"cuBLAS"},
               {"Ratio"}});
  double largest_error = 0;
  bool cached = false;
  for (const bench::GemmResult& result : results.shapes) {
    const auto [m, n, k] = result.shape;
    const bench::GemmTile& tile = result.tile;
    const devices::Figure& rate = result.kernel.bytes_per_s;
    table.add({fmt::format("{}x{}x{}", m, n, k), fmt::format("{},{},{}", tile.m, tile.n, tile.k),
               std::to_string(tile.stages), std::to_string(tile.split_k),
               results.options.overlap ? std::to_string(tile.prefetch) : "",
               support::format_time(result.kernel.time_ns), format_gigabytes(rate.value),
               cell::percent_of(rate.value, results.device.hbm_peak_bytes_per_s),
               cell::spread(rate),
               result.library ? format_gigabytes(result.library->bytes_per_s.value) : "",
               format_speedup(result.speedup_over_library)});
    largest_error = std::max(largest_error, result.kernel.relative_error);
    cached = cached || result.weights_may_be_cached;
  }

  std::string notes = fmt::format(
      "GB/s counts each matrix once. {} The relative error against float64 is at most {:.1e}. ",
      cached ? "Weights this small may have been read from cache."
             : "The weights rotate, so that none is read from cache.",
      largest_error);
  notes += results.mean_speedup_over_library
               ? fmt::format("In geometric mean the kernel is {:.3f}x cuBLAS.",
                             *results.mean_speedup_over_library)
               : fmt::format("No library to compare with: {}.", results.why_no_library);
  if (const std::string clocks = cell::clocks(results.shapes.back().kernel.bytes_per_s);
      !clocks.empty()) {
    notes += fmt::format(" The clocks were {} MHz at the end.", clocks);
  }
  const auto state = [](bool on) { return on ? "on" : "off"; };
  return cell::title(style, results.device.name, results.device.backend,
                     results.device.hbm_peak_bytes_per_s) +
         heading(style, fmt::format("Skinny GEMM, {}", type_of(results.type).name),
                 fmt::format("cache hints {}, copy engine {}, overlap {}",
                             state(results.options.cache_hints), state(results.options.copy_engine),
                             state(results.options.overlap))) +
         table.draw(style) + "\n" + paragraph(notes);
}

}  // namespace memroof::report
