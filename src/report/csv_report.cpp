// The CSV tables are the JSON's lists, flattened, so that the two cannot disagree.

#include "report/csv_report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "report/json/values.hpp"
#include "support/spreadsheet.hpp"
#include "support/text.hpp"

namespace memroof::report {
namespace {

using json::Json;

struct CsvColumn {
  std::string title;
  Json::json_pointer place;
};

class CsvLayout {
 public:
  // Each key of the object at `path` becomes a column, whose title starts with `prefix`.
  CsvLayout& keys(std::string_view keys, std::string_view path = "", std::string_view prefix = "") {
    for (const auto key : support::split(keys, ' ')) {
      columns.push_back(
          {fmt::format("{}{}", prefix, key), Json::json_pointer(fmt::format("{}/{}", path, key))});
    }
    return *this;
  }

  CsvLayout& traffic(std::string_view path, std::string_view prefix) {
    return keys(
        "read_bytes write_bytes bytes error_bytes bytes_per_s pct_of_peak pct_of_ceiling method "
        "coverage_pct upper_bound",
        path, prefix);
  }

  CsvLayout& levels() {
    return traffic("/traffic/hbm", "hbm_")
        .traffic("/traffic/l2", "l2_")
        .traffic("/traffic/l1", "l1_")
        .traffic("/traffic/lds", "lds_");
  }

  std::vector<CsvColumn> columns;
};

struct CsvTable {
  std::string name;
  CsvLayout layout;
  bool within_kernels = false;  // each kernel has such a list
};

const std::vector<CsvTable>& all_csv_tables() {
  constexpr std::string_view of_kernel = "name kernel device";
  static const std::vector<CsvTable> tables{
      {"kernels",
       CsvLayout()
           .keys("name id device calls time_ns bound saving_ns")
           .levels()
           .keys("total fp64 fp32 fp16 matrix lower_bound", "/flops", "flops_")
           .keys("hbm l2 l1", "/intensity", "intensity_")
           .keys("needed_bytes effective_bytes_per_s traffic_reduction_pct speedup_from_traffic "
                 "speedup_from_saturation",
                 "/efficiency")
           .keys("findings mangled_name")
           .keys("tensor_pct issue_pct fp64_pct", "/pipes")},
      {"sizes",
       CsvLayout()
           .keys(of_kernel)
           .keys("set_up calls time_ns bound saving_ns")
           .levels()
           .keys("tensor_pct issue_pct fp64_pct", "/pipes"),
       true},
      {"shapes",
       CsvLayout()
           .keys(of_kernel)
           .keys("grid block shared_bytes registers scratch_bytes calls time_ns")
           .levels(),
       true},
      {"speed_of_light",
       CsvLayout().keys(of_kernel).keys("id label value unit peak pct_of_peak peak_source unknown"),
       true},
      {"sites", CsvLayout()
                    .keys("id device")
                    .keys("part line caller", "/place")
                    .keys("model module module_class operator inputs phase calls time_ns")
                    .levels()},
      {"groups",
       CsvLayout().keys("name depth device calls time_ns backward_ns").traffic("/hbm", "hbm_")},
      {"findings", CsvLayout().keys("id kernel name saving_ns text evidence saving_per_step_ns")},
      {"steps", CsvLayout()
                    .keys("name kind device process count time_ns median_ns p99_ns idle_ns "
                          "median_gap_ns")
                    .traffic("/hbm", "hbm_")
                    .keys("period_ns")
                    .keys("compute_ns memory_ns below_roof_ns short_kernels_ns transfers_ns "
                          "communication_ns idle_ns unknown_ns",
                          "/budget", "budget_")},
      {"transfers",
       CsvLayout().keys("kind direction host_memory link device process count unsized_count bytes "
                        "device_ns api_ns queue_ns overlap_ns bytes_per_s pct_of_link")},
      {"devices",
       CsvLayout()
           .keys("id name arch hbm_peak_bytes_per_s peak_source launches window_ns busy_ns "
                 "kernel_ns idle_ns")
           .traffic("/hbm", "hbm_")
           .traffic("/hbm_in_kernels", "hbm_in_kernels_")},
      {"processes", CsvLayout()
                        .keys("id pid host rank command launches window_ns busy_ns")
                        .traffic("/hbm", "hbm_")}};
  return tables;
}

std::string csv_field(const Json& value) {
  if (value.is_string()) {
    return support::text_cell(support::printable(value.get_ref<const std::string&>()));
  }
  if (value.is_array()) {  // a grid's sizes, or findings
    std::vector<std::string> parts;
    for (const auto& part : value) parts.push_back(csv_field(part.is_object() ? part["id"] : part));
    return fmt::format("{}", fmt::join(parts, " "));
  }
  const std::string text = value.dump();
  return text == "null" ? "" : text;
}

Json csv_rows(const CsvTable& table, Json report) {
  Json rows = table.within_kernels ? Json::array() : std::move(report.at(table.name));
  if (table.within_kernels) {
    for (auto& kernel : report.at("kernels")) {
      for (auto& row : kernel.at(table.name)) {
        row.update(Json{{"kernel", kernel["id"]}, {"device", kernel["device"]}});
        rows.push_back(std::move(row));
      }
    }
  }
  if (table.name == "transfers")
    rows.insert(rows.end(), report["fills"].begin(), report["fills"].end());
  for (auto& row : rows) {
    if (row.contains("kernel"))
      row["name"] = report["kernels"].at(row["kernel"].get<std::size_t>())["name"];
  }
  return rows;
}

}  // namespace

std::vector<std::string> csv_tables() {
  std::vector<std::string> names;
  for (const auto& table : all_csv_tables()) names.push_back(table.name);
  return names;
}

bool starts_a_csv_table(std::string_view head) {
  constexpr std::size_t telling_titles = 5;
  return std::ranges::any_of(all_csv_tables(), [&](const CsvTable& table) {
    std::string titles;
    for (std::size_t at = 0; at < telling_titles; ++at)
      titles += table.layout.columns.at(at).title + ',';
    return head.starts_with(titles);
  });
}

void write_csv(std::ostream& out, const analysis::Result& result, std::string_view table) {
  const auto chosen = std::ranges::find(all_csv_tables(), table, &CsvTable::name);
  if (chosen == all_csv_tables().end()) throw std::invalid_argument("no such CSV table");
  const auto write_row = [&](const auto& field_of) {
    std::vector<std::string> fields;
    for (const auto& column : chosen->layout.columns) fields.push_back(field_of(column));
    out << fmt::format("{}\n", fmt::join(fields, ","));
  };
  write_row([](const CsvColumn& column) { return column.title; });
  for (const auto& row : csv_rows(*chosen, json::result_json(result))) {
    write_row([&](const CsvColumn& column) {
      return row.contains(column.place) ? csv_field(row.at(column.place)) : "";
    });
  }
}

}  // namespace memroof::report
