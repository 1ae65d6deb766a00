#include "metrics/definition/chip_file.hpp"

#include <filesystem>

#include "metrics/definition/toml_fields.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"
#include "vocabulary/diagnostic.hpp"

namespace memroof::metrics {
namespace {

void read_bound(const toml::table& owner, Exactness& bound) {
  const toml::node* node = owner.get("bound");
  if (node == nullptr) return;
  const std::map<std::string, Exactness> bounds = {{"exact", Exactness::exact},
                                                   {"lower", Exactness::lower},
                                                   {"upper", Exactness::upper},
                                                   {"estimate", Exactness::estimate}};
  const auto found = bounds.find(fields::text(*node));
  if (found == bounds.end()) fields::refuse(*node, "bound is exact, lower, upper or estimate");
  bound = found->second;
}

std::string checked_pattern(const toml::node& node) {
  std::string expression = fields::text(node);
  try {
    const support::Pattern check(expression);
  } catch (const support::UserError& error) {
    fields::refuse(node, error.what());
  }
  return expression;
}

// A number, a text, or { is = "...", ... }.
Formula read_formula(const toml::node& node) {
  Formula formula{.place = fields::place_of(node)};
  if (node.is_number()) {
    formula.text = fmt::format("{}", node.value_or(0.0));
  } else if (const toml::table* details = node.as_table()) {
    fields::allow_only(*details,
                       {"is", "optional", "bound", "caveat", "unconfirmed", "across_passes"});
    fields::read(*details, "is", formula.text);
    fields::read(*details, "optional", formula.optional);
    fields::read(*details, "caveat", formula.caveat);
    fields::read(*details, "unconfirmed", formula.unconfirmed);
    fields::read(*details, "across_passes", formula.across_passes);
    read_bound(*details, formula.bound);
  } else {
    formula.text = fields::text(node);
  }
  formula.text = std::string(support::trimmed(formula.text));
  return formula;
}

std::vector<Formula> read_alternatives(const toml::node& node) {
  if (!node.is_array()) return {read_formula(node)};
  std::vector<Formula> formulas;
  for (const toml::node& item : *node.as_array()) formulas.push_back(read_formula(item));
  return formulas;
}

Metric& metric_called(Chip& chip, const std::string& id, const toml::node& node) {
  const auto [entry, added] = chip.metric_index.try_emplace(id, chip.metrics.size());
  if (added) chip.metrics.push_back({.id = id});
  Metric& metric = chip.metrics[entry->second];
  metric.place = fields::place_of(node);
  return metric;
}

void read_metric(Chip& chip, const std::string& id, const toml::node& node) {
  const toml::table& own = fields::table(node);
  fields::allow_only(
      own, {"label", "unit", "meaning", "formula", "parts", "absent", "peak", "bound", "caveat",
            "correction", "over_peak", "undefined", "speed_of_light"});
  Metric& metric = metric_called(chip, id, node);
  if (own.contains("formula") || own.contains("parts") || own.contains("absent")) {
    metric.formulas.clear();
    metric.parts.clear();
    metric.absent.clear();
  }
  if (const toml::node* formula = own.get("formula")) metric.formulas = read_alternatives(*formula);
  if (const toml::node* peak = own.get("peak")) metric.peaks = read_alternatives(*peak);
  fields::read(own, "parts", metric.parts);
  fields::read(own, "absent", metric.absent);
  fields::read(own, "label", metric.label);
  fields::read(own, "unit", metric.unit);
  fields::read(own, "meaning", metric.meaning);
  fields::read(own, "caveat", metric.caveat);
  fields::read(own, "correction", metric.correction);
  fields::read(own, "over_peak", metric.over_peak);
  fields::read(own, "undefined", metric.undefined);
  read_bound(own, metric.bound);
  if (metric.label.empty()) metric.label = id;
  bool shown = false;
  fields::read(own, "speed_of_light", shown);
  if (shown && std::ranges::count(chip.speed_of_light, id) == 0) chip.speed_of_light.push_back(id);
}

void read_check(Chip& chip, const std::string& id, const toml::node& node) {
  const toml::table& own = fields::table(node);
  fields::allow_only(own, {"when", "stuck_at_zero", "text", "discards"});
  if (!own.contains("when") || !own.contains("text")) {
    fields::refuse(node, "a check needs 'when' and 'text'");
  }
  bool stuck = false;
  fields::read(own, "stuck_at_zero", stuck);
  Check check{.id = id,
              .problem = stuck ? "counter-stuck-at-zero"_id : "counters-inconsistent"_id,
              .when = read_formula(*own.get("when"))};
  fields::read(own, "text", check.text);
  fields::read(own, "discards", check.discards);
  std::erase_if(chip.checks, [&](const Check& other) { return other.id == id; });
  chip.checks.push_back(std::move(check));
}

ChartEntry read_chart_entry(const std::string& id, const toml::node& node) {
  const toml::table& own = fields::table(node);
  fields::allow_only(own, {"label", "from", "read", "write", "total", "hit", "latency", "to_l2"});
  ChartEntry entry{.id = id};
  fields::read(own, "label", entry.label);
  fields::read(own, "from", entry.from);
  fields::read(own, "read", entry.read);
  fields::read(own, "write", entry.write);
  fields::read(own, "total", entry.total);
  fields::read(own, "hit", entry.hit);
  fields::read(own, "latency", entry.latency);
  fields::read(own, "to_l2", entry.to_l2);
  return entry;
}

Replacements read_replacements(const toml::node& node) {
  Replacements all;
  for (const toml::node& item : fields::array(node)) {
    const toml::array& pair = fields::array(item);
    if (pair.size() != 2) fields::refuse(item, R"(["from", "to"] is expected here)");
    all.emplace_back(checked_pattern(pair[0]), fields::text(pair[1]));
  }
  return all;
}

void read_counter_rules(Chip& chip, const toml::table& own) {
  fields::allow_only(
      own, {"pattern", "averaged", "same", "rename", "command", "separator", "elsewhere"});
  if (const toml::node* node = own.get("pattern")) chip.counter_pattern = checked_pattern(*node);
  if (const toml::node* node = own.get("averaged")) chip.averaged_pattern = checked_pattern(*node);
  if (const toml::node* node = own.get("same")) chip.same_counter = read_replacements(*node);
  if (const toml::node* node = own.get("rename")) chip.rename = read_replacements(*node);
  if (const toml::node* node = own.get("elsewhere"))
    chip.collected_elsewhere = read_replacements(*node);
  fields::read(own, "command", chip.collect_command);
  fields::read(own, "separator", chip.collect_separator);
}

// [plan.<goal>] holds named groups, so that a chip can replace one and keep the rest.
void read_plan(Chip& chip, const std::string& goal, const toml::table& plans) {
  if (goal != "hbm" && goal != "bounds" && goal != "levels" && goal != "exact") {
    fields::refuse(*plans.get(goal), "a plan is for hbm, bounds, levels or exact");
  }
  std::vector<CounterGroup>& groups = chip.plans[goal];
  fields::each_entry(plans, goal, [&](const std::string& name, const toml::node& node) {
    auto group = std::ranges::find(groups, name, &CounterGroup::name);
    if (group == groups.end()) group = groups.insert(group, {name});
    group->counters = fields::texts(node);
  });
}

}  // namespace

struct ChipFile::Document {
  toml::table root;
};

ChipFile::ChipFile(std::string file_path, std::string_view content)
    : path(std::move(file_path)), text(content) {
  try {
    document_ = std::make_shared<Document>(Document{toml::parse(text, std::string_view(path))});
  } catch (const toml::parse_error& error) {
    throw support::UserError(path, error.source().begin.line, error.description());
  }
  const toml::table& root = document_->root;
  fields::allow_only(
      root, {"chip", "extends", "name", "vendor", "archs", "recognised_by", "units_label",
             "speed_of_light", "counters", "terms", "metric", "check", "chart", "plan", "slots"});
  id = std::filesystem::path(path).stem();
  fields::read(root, "chip", id);
  fields::read(root, "extends", extends);
  fields::read(root, "vendor", vendor);
  fields::read(root, "archs", archs);
  if (const toml::node* node = root.get("recognised_by")) recognised_by = checked_pattern(*node);
}

void ChipFile::apply_to(Chip& chip) const {
  const toml::table& root = document_->root;
  if (chip.id != id || !archs.empty()) chip.archs = archs;
  if (chip.id != id) chip.extends = extends;
  chip.id = id;
  fields::read(root, "name", chip.name);
  fields::read(root, "vendor", chip.vendor);
  fields::read(root, "units_label", chip.units_label);
  fields::read(root, "speed_of_light", chip.speed_of_light);
  if (const toml::node* node = root.get("counters")) read_counter_rules(chip, fields::table(*node));
  fields::each_entry(root, "terms", [&](const std::string& name, const toml::node& node) {
    metric_called(chip, name, node).formulas = read_alternatives(node);
  });
  fields::each_entry(root, "metric", [&](const std::string& name, const toml::node& node) {
    read_metric(chip, name, node);
  });
  fields::each_entry(root, "check", [&](const std::string& name, const toml::node& node) {
    read_check(chip, name, node);
  });
  if (root.contains("chart")) chip.chart.clear();
  fields::each_entry(root, "chart", [&](const std::string& name, const toml::node& node) {
    chip.chart.push_back(read_chart_entry(name, node));
    constexpr int side_by_side = 4;
    if (std::ranges::count(chip.chart, "cores", &ChartEntry::from) <= side_by_side) return;
    fields::refuse(node, "the chart has room for four boxes that hang from \"cores\"");
  });
  fields::each_entry(root, "plan", [&](const std::string& goal, const toml::node&) {
    read_plan(chip, goal, *root["plan"].as_table());
  });
  fields::each_entry(root, "slots", [&](const std::string& block, const toml::node& node) {
    if (node.value_or(0) < 1) fields::refuse(node, "a whole number above 0 is expected here");
    chip.slots[block] = node.value_or(std::size_t{0});
  });
}

}  // namespace memroof::metrics
