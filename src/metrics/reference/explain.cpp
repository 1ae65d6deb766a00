#include "metrics/reference/explain.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "metrics/evaluator.hpp"
#include "metrics/reference/lookup.hpp"
#include "metrics/reference/wording.hpp"
#include "support/text.hpp"

namespace memroof::metrics::reference {
namespace {

constexpr std::size_t page_columns = 100;

// Wraps the text, with its later lines under the end of `lead`.
std::string hanging(std::string_view lead, std::string_view text) {
  constexpr std::size_t deepest_indent = 40;
  const std::size_t indent = std::min(lead.size(), deepest_indent);
  std::string lines;
  for (const auto& line : support::wrapped(support::printable(text), page_columns - indent)) {
    lines += lines.empty() ? support::printable(lead) : std::string(indent, ' ');
    lines += line + "\n";
  }
  return lines;
}

Chips chips_to_show(const Catalog& catalog, const std::optional<devices::Hardware>& hardware) {
  if (hardware) return {catalog.chip_for(hardware->vendor, hardware->arch)};
  Chips chips;
  for (const std::string& id : catalog.chip_ids()) {
    if (auto chip = catalog.chip(id); !chip->archs.empty()) chips.push_back(std::move(chip));
  }
  return chips;
}

// A metric's alternatives, and then those of all that they name, down to the counters.
class Derivation {
 public:
  explicit Derivation(const Chip& chip) : chip_(chip) {}

  std::string of(const Metric& metric) {
    if (!metric.exists()) return "  Not defined on this chip.\n";
    add(metric);
    for (const std::string& remark : remarks_) text_ += hanging("  ", remark);
    return text_;
  }

 private:
  void add(const Metric& metric) {
    if (!shown_.insert(metric.id).second) return;
    std::string lead = fmt::format("  {} = ", metric.id);
    for (const Formula& formula : metric.formulas) {
      text_ += hanging(lead, formula.text + qualifiers(formula));
      lead = fmt::format("{:>{}}", "or else ", lead.size());
    }
    for (const std::string& remark : remarks(metric)) {
      if (std::ranges::count(remarks_, remark) == 0) remarks_.push_back(remark);
    }
    for (const Formula& formula : metric.formulas) {
      for (const Operand& operand : formula.operands) {
        if (operand.kind == Operand::Kind::metric) add(chip_.metrics[operand.index]);
      }
    }
  }

  const Chip& chip_;
  std::set<std::string> shown_;
  std::vector<std::string> remarks_;
  std::string text_;
};

std::string peak_line(const Catalog& catalog, const devices::Hardware& hardware,
                      const Metric& metric) {
  const auto peak = Evaluator(catalog, hardware).peak(metric.id);
  if (!peak || peak->basis.empty()) return "";
  const bool total = metric.unit == "B" || metric.unit == "FLOP" || metric.unit == "OP";
  return hanging("  Peak: ", fmt::format("{:.1f} {}; {}: {}{}", peak->value / (total ? 1e9 : 1),
                                         total ? "G" + metric.unit + "/s" : metric.unit,
                                         to_string(peak->source), peak->basis,
                                         peak->assumes_top_clock ? ", at the top clock" : ""));
}

std::string title_of(const Metric& metric) {
  if (metric.label.empty()) return hanging("", metric.id + ": a term in other formulas");
  const std::string unit = metric.unit.empty() ? "" : " [" + metric.unit + "]";
  return hanging("", metric.id + ": " + metric.label + unit) + hanging("", metric.meaning);
}

// Chips that have the same words share a section.
std::string on_each_chip(const Catalog& catalog, const Chips& chips, const std::string& id) {
  std::vector<std::pair<std::string, std::vector<std::string>>> sections;
  const Metric* shared = catalog.chip_for("", "")->find(id);
  std::string text = shared == nullptr ? "" : title_of(*shared);
  for (const auto& chip : chips) {
    const Metric* metric = chip->find(id);
    if (metric == nullptr || !metric->exists()) continue;
    if (text.empty()) text = title_of(*metric);
    const std::string body = Derivation(*chip).of(*metric);
    auto same =
        std::ranges::find(sections, body, [](const auto& section) { return section.first; });
    if (same == sections.end()) same = sections.insert(same, {body, {}});
    same->second.push_back(chip->id);
  }
  if (sections.empty()) return text + hanging("", id + " has no formula on any chip.");
  for (const auto& [body, ids] : sections) {
    text += "\n" + hanging("", fmt::format("On {}:", fmt::join(ids, ", "))) + body;
  }
  return text;
}

}  // namespace

std::string metric_list(const Catalog& catalog, const std::optional<devices::Hardware>& hardware) {
  std::map<std::string, std::string> lines;
  for (const auto& chip : chips_to_show(catalog, hardware)) {
    for (const Metric& metric : chip->metrics) {
      if (metric.label.empty() || metric.formulas.empty()) continue;
      lines.try_emplace(metric.id, fmt::format("{:<30}{:<18}{}", metric.id + " ", metric.unit + " ",
                                               metric.label));
    }
  }
  std::string text = fmt::format("{:<30}{:<18}label\n", "metric", "unit");
  for (const auto& [id, line] : lines) text += support::printable(line) + "\n";
  return text + "\n'memroof explain METRIC' gives the meaning, formula and caveats of one.\n";
}

std::string explanation(const Catalog& catalog, const std::optional<devices::Hardware>& hardware,
                        std::string_view name) {
  const Chips chips = chips_to_show(catalog, hardware);
  // The device's own labels come first, but another chip's metric is no misspelling.
  Chips searched = chips;
  if (hardware) std::ranges::copy(chips_to_show(catalog, {}), std::back_inserter(searched));
  const std::string id = metric_meant(searched, name);
  if (!hardware) return on_each_chip(catalog, chips, id);
  const Chip& chip = *chips.front();
  if (chip.find(id) == nullptr) {
    return hanging("", fmt::format("{} is not defined on {}.", id, hardware->arch)) + "\n" +
           on_each_chip(catalog, searched, id);
  }
  const Metric& metric = *chip.find(id);
  const std::string& device = hardware->name.empty() ? chip.name : hardware->name;
  return title_of(metric) + "\n" + hanging("", fmt::format("On {} ({}):", device, hardware->arch)) +
         Derivation(chip).of(metric) + peak_line(catalog, *hardware, metric);
}

}  // namespace memroof::metrics::reference
