#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "report/model/facts.hpp"
#include "report/model/sim_report.hpp"
#include "report/numbers.hpp"
#include "report/terminal/table.hpp"
#include "support/demangle.hpp"
#include "support/units.hpp"

namespace memroof::report::model_text {
namespace {

constexpr std::size_t most_sim_rows = 40;

std::string known(std::optional<double> value, std::string (*format)(double)) {
  return value ? format(*value) : "";
}
std::string nanoseconds(double time_ns) { return fmt::format("{:.1f} ns", time_ns); }
std::string signed_pct(double pct) { return fmt::format("{:+.1f}%", pct); }
std::string reads_pct(double share) { return fmt::format("{:.0f}%", 100 * share); }
std::string three_places(double value) { return fmt::format("{:.3f}", value); }

template <typename Rows, typename Cells>
std::string sim_table(std::vector<Column> columns, const Rows& rows, const Style& style,
                      Cells cells) {
  if (rows.empty()) return {};
  Table table(std::move(columns));
  for (std::size_t i = 0; i < std::min(rows.size(), most_sim_rows); ++i) table.add(cells(rows[i]));
  return "\n" + table.draw(style) +
         (rows.size() <= most_sim_rows ? ""
                                       : fmt::format("  ... and {} more; --format json has them.\n",
                                                     rows.size() - most_sim_rows));
}

std::string caveats(const std::vector<Diagnostic>& warnings) {
  std::string text;
  for (const auto& warning : warnings) text += paragraph(support::printable(warning.text), "  ! ");
  return text;
}

std::string simulation_facts(const model::Simulation& simulation) {
  const model::Activity& total = simulation.total;
  const auto or_why = [&](const std::string& text, const char* key) {
    return text.empty() ? "unknown: " + why_unknown(simulation, key) : text;
  };
  const bool curves = !simulation.curves.empty();
  const auto pct = simulation.pct_of_peak();
  std::string text = fact(curves ? "Most bandwidth" : "Bandwidth",
                          or_why(known(total.bytes_per_s, support::format_rate), "bytes_per_s")) +
                     fact(curves ? "Least latency" : "Read latency",
                          or_why(known(total.latency_ns, nanoseconds), "latency_ns"));
  if (simulation.probe_latency_ns)
    text += fact("Probe latency", nanoseconds(*simulation.probe_latency_ns));
  if (total.bytes_per_s) {
    text +=
        fact("Share of peak", or_why(pct ? format_tenths_pct(pct) + " of " +
                                               support::format_rate(*simulation.peak_bytes_per_s)
                                         : "",
                                     "pct_of_peak"));
  }
  if (total.read_bytes && total.write_bytes && total.time_ns) {
    text += fact("Moved", fmt::format("{} read and {} written in {}",
                                      support::format_bytes(*total.read_bytes),
                                      support::format_bytes(*total.write_bytes),
                                      support::format_time(*total.time_ns)));
  }
  std::vector<std::string> counts;
  counts.reserve(simulation.counts.size());
  for (const auto& [name, value] : simulation.counts) {
    counts.push_back(std::floor(value) == value ? fmt::format("{}={:.0f}", name, value)
                                                : fmt::format("{}={:.4g}", name, value));
  }
  return counts.empty() ? text : text + fact("Counts", fmt::format("{}", fmt::join(counts, " ")));
}

std::string simulation_text(const model::Simulation& simulation, const Style& style) {
  using Cells = std::vector<std::string>;
  return heading(style, cut_to(support::printable(simulation.file), 80), simulation.format) +
         simulation_facts(simulation) + caveats(simulation.warnings) +
         sim_table({{"Name", Align::left, true},
                    {"Read"},
                    {"Written"},
                    {"Time"},
                    {"Bandwidth"},
                    {"Latency"}},
                   simulation.parts, style,
                   [](const model::Activity& part) {
                     return Cells{support::printable(support::demangled(part.name)),
                                  known(part.read_bytes, support::format_bytes),
                                  known(part.write_bytes, support::format_bytes),
                                  known(part.time_ns, support::format_time),
                                  known(part.bytes_per_s, support::format_rate),
                                  known(part.latency_ns, nanoseconds)};
                   }) +
         sim_table({{"Reads"},
                    {"Points"},
                    {"Unloaded"},
                    {"Most latency"},
                    {"Saturates from"},
                    {"Most bandwidth"}},
                   simulation.curves, style, [](const model::LoadCurve& curve) {
                     const auto onset = curve.saturation_bytes_per_s();
                     return Cells{known(curve.read_share, reads_pct),
                                  std::to_string(curve.points.size()),
                                  nanoseconds(curve.unloaded_latency_ns()),
                                  nanoseconds(curve.most_latency_ns()),
                                  onset ? support::format_rate(*onset) : "never",
                                  support::format_rate(curve.most_bytes_per_s())};
                   });
}

std::string deviation_text(const model::Deviation& deviation, std::string (*format)(double)) {
  return fmt::format("{} simulated, {} measured: {}", format(deviation.simulated),
                     format(deviation.measured), known(deviation.error_pct(), signed_pct));
}

std::string curve_errors_text(const model::CurveErrors& errors, const Style& style) {
  std::string text =
      heading(style, "Against " + support::printable(errors.device.empty() ? "the ceilings"
                                                                           : errors.device)) +
      fact("Unloaded latency", errors.unloaded_latency_ns
                                   ? deviation_text(*errors.unloaded_latency_ns, nanoseconds)
                                   : "unknown: " + errors.unknown.at("unloaded_latency_ns")) +
      fact("Saturated bandwidth",
           deviation_text(*errors.saturated_bytes_per_s, support::format_rate));
  if (errors.mean_error_pct)
    text += fact("Along the curve",
                 format_tenths_pct(errors.mean_error_pct) + " mean error in latency");
  if (errors.mean_shape_error_pct) {
    text += fact(
        "Shape alone",
        fmt::format(
            "{} once the offset of {:+.1f} ns is added: hardware's latency includes the caches "
            "and the network on the chip",
            format_tenths_pct(errors.mean_shape_error_pct), *errors.latency_offset_ns));
  }
  return text + caveats(errors.warnings) +
         sim_table({{"Load", Align::left, true},
                    {"Bandwidth"},
                    {"Curve"},
                    {"Simulated"},
                    {"Measured"},
                    {"Error"},
                    {"Shape"}},
                   errors.points, style, [](const model::PointError& point) {
                     return std::vector{support::printable(point.name),
                                        support::format_rate(point.bytes_per_s),
                                        reads_pct(point.read_share),
                                        nanoseconds(point.latency_ns.simulated),
                                        nanoseconds(point.latency_ns.measured),
                                        known(point.latency_ns.error_pct(), signed_pct),
                                        known(point.shape_error_pct, signed_pct)};
                   });
}

std::string kernel_errors_text(const model::KernelErrors& errors, const Style& style) {
  constexpr std::array<const char*, model::compared_figures.size()> labels{"Time", "Read",
                                                                           "Written", "Bandwidth"};
  Table table({{"", Align::left},
               {"Kernels"},
               {"Correlation"},
               {"Mean error"},
               {"Aggregate"},
               {"RPD"},
               {"NRMSE"},
               {"Over"},
               {"Under"},
               {"In 1%"},
               {"In 10%"}});
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const model::ErrorMeasures& each = errors.measures.at(i);
    if (each.pairs == 0) continue;
    table.add({labels.at(i), std::to_string(each.pairs), known(each.correlation, three_places),
               format_tenths_pct(each.mean_error_pct), format_tenths_pct(each.aggregate_error_pct),
               format_tenths_pct(each.relative_difference_pct), known(each.nrmse, three_places),
               std::to_string(each.over), std::to_string(each.under),
               std::to_string(each.within_1_pct), std::to_string(each.within_10_pct)});
  }
  return heading(style, "Against the profile", "for one call") + table.draw(style) +
         caveats(errors.warnings) +
         sim_table(
             {{"Kernel", Align::left, true}, {labels[0]}, {labels[1]}, {labels[2]}, {labels[3]}},
             errors.kernels, style, [](const model::KernelError& kernel) {
               std::vector cells{support::printable(kernel.name)};
               for (const auto& figure : kernel.figures) {
                 cells.push_back(!figure               ? ""
                                 : figure->error_pct() ? signed_pct(*figure->error_pct())
                                                       : "undefined");
               }
               return cells;
             });
}

}  // namespace
}  // namespace memroof::report::model_text

namespace memroof::report {

std::string sim_text(const SimReport& sim, const Style& style) {
  std::string text;
  for (const auto& simulation : sim.simulations)
    text += model_text::simulation_text(simulation, style);
  if (sim.curve_errors) text += model_text::curve_errors_text(*sim.curve_errors, style);
  if (sim.kernel_errors) text += model_text::kernel_errors_text(*sim.kernel_errors, style);
  return text.substr(1);  // without the blank line above the first heading
}

}  // namespace memroof::report
