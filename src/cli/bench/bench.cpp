#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "bench/ceilings/measure.hpp"
#include "bench/ceilings/streams.hpp"
#include "bench/open_backend.hpp"
#include "cli/bench/counters.hpp"
#include "cli/bench/options.hpp"
#include "cli/common/report_output.hpp"
#include "cli/html_report.hpp"
#include "devices/ceilings_file.hpp"
#include "report/bench/bench_report.hpp"
#include "report/html/page.hpp"
#include "support/error.hpp"
#include "support/messages.hpp"
#include "support/pending_file.hpp"

namespace memroof::cli {
namespace {

struct BenchOutput {
  std::string text;
  std::string json;

  void write(std::ostream& out, Format format) const {
    if (format == Format::html) {
      write_html_ceilings(out, json);
    } else {
      out << (format == Format::json ? json : text);
    }
  }
};

bench::Rig open_rig(const BenchArguments& arguments) {
  constexpr double figure_seconds = 0.025;
  return {bench::open_backend(arguments.backend, arguments.gpu), figure_seconds};
}

std::size_t buffer_bytes_on(bench::Rig& rig, std::optional<std::size_t> asked) {
  const std::size_t bytes = asked ? *asked : bench::ceilings::default_buffer_bytes(rig);
  rig.require_room("the benchmark", std::vector(2, static_cast<double>(bytes)));
  return bytes;
}

bool looks_disturbed(const devices::MixCeiling& mix) {
  const devices::Figure& rate = mix.by_size.back().bytes_per_s;
  return rate.value < 0.9 * rate.high || mix.counted_hbm_share.value_or(1) > 1.1;
}

// Later profiles are judged by the cache, so a weaker measurement must not replace a better one.
void keep_ceilings(const devices::Ceilings& ceilings, bool default_buffer) {
  std::string obstacle;
  try {
    if (!default_buffer) {
      obstacle = "--buffer was given";
    } else if (ceilings.backend != "cuda" && ceilings.device_name.starts_with("NVIDIA")) {
      obstacle = "CUDA measures this GPU more fully";
    } else if (std::ranges::any_of(ceilings.hbm_mixes, looks_disturbed)) {
      obstacle = "another program seems to be using the device";
    } else if (const auto file = devices::cache_ceilings(ceilings)) {
      support::tell(fmt::format("kept for this GPU's profiles in {}", file->string()));
      return;
    } else {
      obstacle = ceilings.device_uuid.empty() ? "the device has no UUID" : "HOME is not set";
    }
  } catch (const support::UserError& error) {
    obstacle = error.what();
  }
  support::tell(
      fmt::format("not cached ({}); give a file from -o to 'analyze --ceilings'", obstacle));
}

BenchOutput bench_ceilings(const BenchArguments& arguments, const report::Style& style) {
  namespace measure = bench::ceilings;
  const std::optional<std::size_t> asked = asked_buffer_bytes(arguments);
  bench::Rig rig = open_rig(arguments);
  const std::size_t bytes = buffer_bytes_on(rig, asked);
  devices::Ceilings ceilings = measure::begin_document(rig.info());

  std::vector<std::function<void()>> steps;
  const auto add = [&](std::string_view benchmark, std::function<void()> step) {
    if (arguments.benchmark.empty() || arguments.benchmark == benchmark)
      steps.push_back(std::move(step));
  };
  add("ceilings", [&] { measure::measure_hbm(rig, bytes, ceilings); });
  add("ceilings", [&] { measure::measure_caches(rig, bytes, ceilings); });
  add("latency", [&] { measure::measure_latency(rig, bytes, ceilings); });
  add("transfers", [&] { measure::measure_transfers(rig, bytes, ceilings); });
  // Last, because the heat and power of it would slow whatever came next.
  add("ceilings", [&] { measure::measure_compute(rig, ceilings); });
  {
    support::Progress progress("measuring");
    for (std::size_t done = 0; done < steps.size(); ++done) {
      steps[done]();
      progress.update(static_cast<double>(done + 1) / static_cast<double>(steps.size()));
    }
  }
  count_hbm_mixes(arguments, bytes, ceilings);
  keep_ceilings(ceilings, !asked);
  return {report::ceilings_text(ceilings, style), devices::ceilings_to_json(ceilings)};
}

BenchOutput bench_known_traffic(const BenchArguments& arguments) {
  const std::optional<std::size_t> asked = asked_buffer_bytes(arguments);
  bench::Rig rig = open_rig(arguments);
  const std::size_t bytes = buffer_bytes_on(rig, asked);
  bench::ceilings::launch_known_traffic(rig, bytes);
  const auto kernels = bench::ceilings::known_traffic(bytes);
  return {report::known_traffic_text(kernels), report::known_traffic_json(kernels)};
}

BenchOutput bench_laplacian(const BenchArguments& arguments, const report::Style& style) {
  const bench::reference::LaplacianRequest request = laplacian_request(arguments);
  bench::Rig rig = open_rig(arguments);
  if (arguments.launch_only) {
    bench::reference::launch_laplacian(rig, request);
    return {"", "{}\n"};
  }
  bench::LaplacianResult result = bench::reference::run_laplacian(rig, request);
  count_laplacian(arguments, result);
  return {report::laplacian_text(result, style), report::laplacian_json(result)};
}

BenchOutput bench_gemm(const BenchArguments& arguments, const report::Style& style) {
  const bench::reference::GemmRequest request = gemm_request(arguments);
  bench::Rig rig = open_rig(arguments);
  const bench::GemmResults results = bench::reference::run_gemm(rig, request);
  return {report::gemm_text(results, style), report::gemm_json(results)};
}

void require_ceilings_page(const std::string& benchmark) {
  report::html::require_page();
  if (benchmark != "laplacian" && benchmark != "gemm" && benchmark != "known-traffic") return;
  throw support::UserError(fmt::format(
      "'bench {}' has no HTML page; only ceilings, latency and transfers do. Use --format json.",
      benchmark));
}

BenchOutput run_benchmark(const BenchArguments& arguments) {
  const report::Style style = report::Style::for_descriptor(STDOUT_FILENO);
  if (arguments.benchmark == "laplacian") return bench_laplacian(arguments, style);
  if (arguments.benchmark == "gemm") return bench_gemm(arguments, style);
  if (arguments.benchmark == "known-traffic") return bench_known_traffic(arguments);
  return bench_ceilings(arguments, style);
}

// Unlike the other commands' -o, this one saves a copy beside what is printed.
int run_bench(const BenchArguments& arguments) {
  const Format saved = is_named_for(Format::html, arguments.output) ? Format::html : Format::json;
  Format printed =
      arguments.format == "json" || arguments.output == "-" ? Format::json : Format::text;
  if (arguments.format == "html" && saved != Format::html) printed = Format::html;
  if (saved == Format::html || printed == Format::html) require_ceilings_page(arguments.benchmark);
  std::optional<support::PendingFile> file;
  if (!arguments.output.empty() && arguments.output != "-") {
    if (!arguments.force) refuse_to_replace_users_file(arguments.output);
    support::remove_drafts_on_signal();
    file.emplace(arguments.output, support::Overwrite::replace);
  }
  const BenchOutput output = run_benchmark(arguments);
  if (file) save_result(*file, [&](std::ostream& out) { output.write(out, saved); });
  print_result([&](std::ostream& out) { output.write(out, printed); });
  return 0;
}

}  // namespace

Command add_bench(CLI::App& app) {
  auto arguments = std::make_shared<BenchArguments>();
  return {add_bench_options(app, *arguments), [arguments] { return run_bench(*arguments); }};
}

}  // namespace memroof::cli
