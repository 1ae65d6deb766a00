#include "model/simulation/kernel_errors.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/demangle.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace memroof::model {
namespace {

// "void ns::copy<float>(float*)" gives "copy".
std::string function_name(std::string name) {
  constexpr std::string_view unnamed = "(anonymous namespace)";
  for (auto at = name.find(unnamed); at != std::string::npos; at = name.find(unnamed))
    name.erase(at, unnamed.size());
  const std::string_view head =
      support::trimmed(std::string_view(name).substr(0, name.find_first_of("<(")));
  const std::string_view own = head.starts_with("void ") ? head.substr(5) : head;
  return std::string(own.substr(own.find_last_of(':') + 1));
}

// The same kernel may have run on several devices.
std::optional<MeasuredKernel> measured_as(const std::string& name,
                                          const std::vector<MeasuredKernel>& measured) {
  for (const bool whole_name : {true, false}) {
    std::vector<Activity> found;
    double calls = 0;
    for (const MeasuredKernel& kernel : measured) {
      if (whole_name ? kernel.total.name != name
                     : function_name(kernel.total.name) != function_name(name))
        continue;
      if (!found.empty() && found.front().name != kernel.total.name) return std::nullopt;
      found.push_back(kernel.total);
      calls += kernel.calls;
    }
    if (!found.empty()) return MeasuredKernel{total_of(found), calls};
  }
  return std::nullopt;
}

KernelError error_of(const std::string& name, const MeasuredKernel& simulated,
                     const MeasuredKernel& measured) {
  constexpr std::array figures{&Activity::time_ns, &Activity::read_bytes, &Activity::write_bytes,
                               &Activity::bytes_per_s};
  KernelError error{name};
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const auto of_one_call = [&](const MeasuredKernel& kernel) {
      return *(kernel.total.*figures[i]) /
             (figures[i] == &Activity::bytes_per_s ? 1 : kernel.calls);
    };
    if (simulated.total.*figures[i] && measured.total.*figures[i]) {
      error.figures[i] = {of_one_call(simulated), of_one_call(measured)};
    }
  }
  return error;
}

std::optional<double> correlation_of(std::span<const Deviation> pairs) {
  Deviation mean;
  for (const auto& [simulated, measured] : pairs) {
    mean.simulated += simulated;
    mean.measured += measured;
  }
  const auto count = static_cast<double>(pairs.size());
  double products = 0;
  Deviation squares;
  for (const auto& [simulated, measured] : pairs) {
    const Deviation apart{simulated - mean.simulated / count, measured - mean.measured / count};
    products += apart.simulated * apart.measured;
    squares.simulated += apart.simulated * apart.simulated;
    squares.measured += apart.measured * apart.measured;
  }
  if (squares.simulated == 0 || squares.measured == 0) return std::nullopt;
  return products / std::sqrt(squares.simulated * squares.measured);
}

}  // namespace

ErrorMeasures error_measures(std::span<const Deviation> pairs) {
  ErrorMeasures measures{.pairs = pairs.size()};
  if (pairs.empty()) return measures;
  double measured = 0, distances = 0, squares = 0, errors_pct = 0, differences = 0;
  for (const Deviation& pair : pairs) {
    const double distance = std::abs(pair.simulated - pair.measured);
    measured += pair.measured;
    distances += distance;
    squares += distance * distance;
    if (distance > 0) differences += 2 * distance / (pair.simulated + pair.measured);
    measures.over += pair.simulated > pair.measured ? 1 : 0;
    measures.under += pair.simulated < pair.measured ? 1 : 0;
    if (pair.measured == 0) {
      ++measures.undefined;
      continue;
    }
    errors_pct += 100 * distance / pair.measured;
    measures.within_1_pct += 100 * distance <= pair.measured ? 1 : 0;
    measures.within_10_pct += 10 * distance <= pair.measured ? 1 : 0;
  }
  const auto count = static_cast<double>(pairs.size());
  measures.correlation = correlation_of(pairs);
  measures.relative_difference_pct = 100 * differences / count;
  if (measured == 0) return measures;
  measures.mean_error_pct = errors_pct / static_cast<double>(pairs.size() - measures.undefined);
  measures.aggregate_error_pct = 100 * distances / measured;
  measures.nrmse = std::sqrt(squares / count) / (measured / count);
  return measures;
}

KernelErrors compare(const std::vector<Simulation>& simulations,
                     const std::vector<MeasuredKernel>& measured) {
  std::map<std::string, std::vector<Activity>> calls_by_name;
  for (const Simulation& simulation : simulations) {
    for (const Activity& part : simulation.parts)
      calls_by_name[support::demangled(part.name)].push_back(part);
  }
  KernelErrors errors;
  std::vector<std::string> unpaired;
  for (const auto& [name, calls] : calls_by_name) {
    if (const auto partner = measured_as(name, measured)) {
      errors.kernels.push_back(
          error_of(name, {total_of(calls), static_cast<double>(calls.size())}, *partner));
    } else {
      unpaired.push_back(name);
    }
  }
  if (errors.kernels.empty()) {
    throw support::UserError(fmt::format(
        "no simulated kernel has the name of one in the profile{}. Name the rows as the kernels "
        "are named, or compare with a ceilings file.",
        measured.empty() ? "" : fmt::format(", such as '{:.80}'", measured.front().total.name)));
  }
  if (!unpaired.empty()) {
    errors.warnings.push_back(
        {"kernels-unpaired"_id,
         fmt::format(
             "{} of the simulated names fit no kernel of the profile, or several, and are left "
             "out; the first is '{}'.",
             unpaired.size(), unpaired.front())});
  }
  for (std::size_t i = 0; i < compared_figures.size(); ++i) {
    std::vector<Deviation> pairs;
    for (const KernelError& kernel : errors.kernels) {
      if (kernel.figures[i]) pairs.push_back(*kernel.figures[i]);
    }
    errors.measures[i] = error_measures(pairs);
  }
  return errors;
}

}  // namespace memroof::model
