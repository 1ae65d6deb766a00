#include "analysis/needs/needs_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/needs/fields.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace memroof::analysis::needs {
namespace {

constexpr std::int64_t needs_version = 1;

Fields only_table(const Fields& rule, const std::string& key, std::string_view keys) {
  const std::vector<Fields> tables = rule.tables(key, keys);
  if (tables.size() != 1) rule.fail(key, "give one table.");
  return tables.front();
}

Need stencil_need(const Fields& rule) {
  const Fields fields = only_table(
      rule, "stencil", "size type shape radius reads point_reads writes split nontemporal");
  fields.require("size type");
  model::Stencil stencil{.size = fields.extents("size"),
                         .type = *fields.type("type"),
                         .radius = fields.count("radius").value_or(1),
                         .reads = fields.count("reads").value_or(1),
                         .point_reads = fields.count("point_reads").value_or(0),
                         .writes = fields.count("writes").value_or(1),
                         .split = fields.count("split").value_or(1),
                         .store_room = fields.flag("nontemporal").value_or(false) ? 0.0 : 1.0};
  if (stencil.size.size() == 1) stencil.size.resize(3, std::int64_t{stencil.size.front()});
  const std::string shape = support::lower_case(fields.text("shape").value_or("star"));
  if (shape != "star" && shape != "box") fields.fail("shape", R"(give "star" or "box".)");
  if (shape == "box") stencil.shape = model::StencilShape::box;
  fields.here([&] { check(stencil); });

  // Each slab is a call of its own.
  const auto calls = static_cast<double>(stencil.split);
  Need need = need_of(needed_read_bytes(stencil) / calls, needed_write_bytes(stencil) / calls);
  need.flop_type = stencil.type.name;
  need.stencil = stencil;
  return need;
}

Need gemm_need(const Fields& rule) {
  const Fields fields =
      only_table(rule, "gemm", "m n k batch type activation_type weight_type output_type");
  fields.require("m n k");
  const auto type_of = [&](const std::string& key) {
    if (!fields.has(key)) fields.require("type");
    return *fields.type(fields.has(key) ? key : "type");
  };
  const model::Gemm gemm{*fields.count("m"),
                         *fields.count("n"),
                         *fields.count("k"),
                         type_of("activation_type"),
                         type_of("weight_type"),
                         type_of("output_type"),
                         fields.count("batch").value_or(1)};
  fields.here([&] { check(gemm); });
  Need need = need_of(gemm.read_bytes(), gemm.write_bytes());
  add_product(need, gemm.flops(), gemm.activations, gemm.weights);
  return need;
}

Need need_in(const Fields& rule) {
  const bool by_direction = rule.has("read_bytes") || rule.has("write_bytes");
  const std::array ways{by_direction, rule.has("bytes"), rule.has("stencil"), rule.has("gemm")};
  const auto given = std::ranges::count(ways, true);
  if (given > 1 || (given == 0 && !rule.has("flops"))) {
    rule.fail("a rule needs exactly one of stencil, gemm, bytes, or read_bytes and write_bytes.");
  }
  Need need;
  if (rule.has("stencil")) need = stencil_need(rule);
  if (rule.has("gemm")) need = gemm_need(rule);
  if (rule.has("bytes")) need.bytes = *rule.bytes("bytes");
  if (by_direction) {
    need = need_of(rule.bytes("read_bytes").value_or(0), rule.bytes("write_bytes").value_or(0));
    need.read_bytes = rule.bytes("read_bytes");
    need.write_bytes = rule.bytes("write_bytes");
  }
  if (given == 1 && need.bytes == 0) rule.fail("a rule's bytes must add up to more than zero.");
  if (rule.has("flops")) need.flops = rule.number("flops");
  if (const auto type = rule.type("flop_type")) need.flop_type = type->name;
  if (const auto matrix = rule.flag("matrix")) need.on_matrix_units = *matrix;
  return need;
}

Rule rule_in(const Fields& fields, const std::filesystem::path& file) {
  Rule rule{.line = fields.line(),
            .match = fields.text("match").value_or(""),
            .range = fields.text("range").value_or(""),
            .need = need_in(fields)};
  rule.need.origin = fmt::format("{}:{}", file.filename().string(), rule.line);
  if (fields.has("grid")) {
    rule.grid = {1, 1, 1};
    std::ranges::copy(fields.extents("grid"), rule.grid->begin());
  }
  return rule;
}

toml::table parse_needs(const std::filesystem::path& file) {
  const std::string text = support::read_toml_file(file, "a needs file");
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw support::UserError(
        file, error.source().begin.line,
        fmt::format("{}. A needs file is TOML in UTF-8: put text and sizes with a unit in quotes, "
                    "and a regular expression in single quotes.",
                    error.description()));
  }
}

}  // namespace

Rules read_needs_file(const std::filesystem::path& file) {
  const toml::table document = parse_needs(file);
  // First, since a newer file may have keys that would be refused below.
  if (const auto version = document["version"].value_or(needs_version); version > needs_version) {
    throw support::UserError(file,
                             fmt::format("it is of version {}, and this memroof reads version "
                                         "{}. Update memroof.",
                                         version, needs_version));
  }
  const Fields root(file, document, "the top level", "version kernel step");
  if (root.count("version").value_or(needs_version) != needs_version)
    root.fail("version", "give 1.");

  const std::string need_keys = " read_bytes write_bytes bytes stencil gemm";
  Rules rules{.file = file};
  for (const Fields& fields :
       root.tables("kernel", "match grid range" + need_keys + " flops flop_type matrix")) {
    fields.require("match");
    rules.kernels.push_back(rule_in(fields, file));
  }
  for (const Fields& fields : root.tables("step", "range" + need_keys)) {
    const Rule rule = rule_in(fields, file);
    if (std::ranges::count(rules.steps, rule.range, &Rule::range) > 0) {
      fields.fail("an earlier rule is for the same steps. Add the two up.");
    }
    rules.steps.push_back(rule);
  }
  if (rules.kernels.empty() && rules.steps.empty()) {
    throw support::UserError(file, "it has no [[kernel]] or [[step]] rule.");
  }
  return rules;
}

}  // namespace memroof::analysis::needs
