#include "metrics/reference/wording.hpp"

#include <fmt/ranges.h>

namespace memroof::metrics::reference {
namespace {

std::string bound_words(Exactness bound) {
  switch (bound) {
    case Exactness::lower:
      return "lower bound";
    case Exactness::upper:
      return "upper bound";
    case Exactness::estimate:
      return "estimate";
    case Exactness::exact:
      break;
  }
  return "";
}

}  // namespace

std::string qualifiers(const Formula& formula) {
  std::vector<std::string> words = {bound_words(formula.bound),
                                    formula.unconfirmed ? "unconfirmed" : ""};
  if (formula.optional.size() == formula.operands.size() && !formula.optional.empty()) {
    words.emplace_back("of those that were collected");
  } else if (!formula.optional.empty()) {
    words.push_back(fmt::format("{} may be absent", fmt::join(formula.optional, " and ")));
  }
  words.push_back(formula.caveat);
  std::erase(words, "");
  return words.empty() ? "" : fmt::format(" ({})", fmt::join(words, "; "));
}

std::vector<std::string> remarks(const Metric& metric) {
  std::vector<std::string> all;
  if (!metric.absent.empty()) all.push_back("Not counted: " + metric.absent + ".");
  if (!metric.caveat.empty()) all.push_back("Diagnostic: " + metric.caveat);
  if (metric.caveat.empty() && metric.bound != Exactness::exact) {
    all.push_back("Diagnostic: " + bound_words(metric.bound) + ".");
  }
  if (!metric.correction.empty()) all.push_back("Corrected: " + metric.correction);
  if (!metric.over_peak.empty()) all.push_back("Above its peak: " + metric.over_peak);
  return all;
}

}  // namespace memroof::metrics::reference
