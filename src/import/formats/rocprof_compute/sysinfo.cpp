#include "import/formats/rocprof_compute/sysinfo.hpp"

#include "devices/properties.hpp"
#include "import/builder_helpers.hpp"
#include "import/formats/amd/device_facts.hpp"
#include "import/text/table.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace memroof::import::rocprof_compute {
namespace {

using ColumnNames = std::initializer_list<std::string_view>;

std::string sysinfo_text(const text::Table& table, ColumnNames names) {
  const std::string_view value = table.text(table.find_any(names));
  return text::is_absent(value) ? "" : std::string(value);
}

// Where its query of the driver fails, the tool writes words. The datasheet then fills in.
std::optional<double> sysinfo_number(text::Table& table, ColumnNames names) {
  const auto column = table.find_any(names);
  return text::parse_number_with_either_mark(table.text(column)) ? table.number(column)
                                                                 : std::nullopt;
}

// Where there are two names, the second is Omniperf 1.x's.
profile::Device sysinfo_device(text::Table& table) {
  namespace property = devices::property;
  profile::Device device{.name = sysinfo_text(table, {"gpu_model", "name"}),
                         .arch = amd::gfx_target(sysinfo_text(table, {"gpu_arch", "gpu_soc"}))};
  const auto fact = [&](const char* key, ColumnNames names, double scale = 1) {
    set_fact(device, key, sysinfo_number(table, names), scale);
  };
  fact(property::compute_units, {"cu_per_gpu", "numCU"});
  fact(property::shader_engines, {"se_per_gpu", "numSE"});
  fact(property::scalar_caches, {"sqc_per_gpu", "numSQC"});
  fact(property::wave_size, {"wave_size", "waveSize"});
  fact(property::waves_per_unit, {"max_waves_per_cu", "maxWavesPerCU"});
  fact(property::clock_hz, {"max_sclk", "sclk"}, amd::hz_per_mhz);
  fact(property::memory_clock_hz, {"max_mclk", "mclk"}, amd::hz_per_mhz);
  fact(property::hbm_peak_bytes_per_s, {"hbm_bw", "hbmBW"}, 1e9);
  fact(property::l2_channels, {"total_l2_chan", "L2Banks"});
  fact(property::memory_channels, {"num_hbm_channels"});
  fact(property::dies, {"num_xcd"});
  fact(property::chip_id, {"gpu_chip_id"});
  fact(property::chip_id, {"chip_id"});
  amd::set_l2_size(device, sysinfo_number(table, {"gpu_l2", "L2"}));
  const std::string partition = support::lower_case(sysinfo_text(table, {"memory_partition"}));
  if (partition.starts_with("nps")) {
    set_fact(device, property::memory_partitions, text::parse_number(partition.substr(3)));
  }
  return device;
}

}  // namespace

bool is_sysinfo(const InputFile& file) {
  return text::has_columns(file, {"ip_blocks", "gpu_arch"}) ||
         text::has_columns(file, {"ip_blocks", "gpu_soc"});
}

SystemInfo read_sysinfo(const InputFile& file) {
  text::Table table(file.path, {.required = {"ip_blocks"}, .three_digits_are_grouped = true});
  if (!table.next_row()) throw support::UserError(file.path, "has a header and no row.");
  SystemInfo info{.run = {.host = sysinfo_text(table, {"hostname", "host_name"}),
                          .command = sysinfo_text(table, {"command"})},
                  .device = sysinfo_device(table)};
  if (info.device.arch.empty() && info.device.properties.empty()) {
    table.fail("the row describes no GPU.");
  }
  const auto setting = [&](const char* key, ColumnNames names) {
    if (auto value = sysinfo_text(table, names); !value.empty()) info.run.settings[key] = value;
  };
  setting("rocm_version", {"rocm_version", "host_rocmver"});
  setting("compute_partition", {"compute_partition"});
  return info;
}

}  // namespace memroof::import::rocprof_compute
