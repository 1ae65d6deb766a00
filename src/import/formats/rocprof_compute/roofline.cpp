#include "import/formats/rocprof_compute/roofline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "devices/ceilings_file.hpp"
#include "import/text/table.hpp"
#include "support/error.hpp"

namespace memroof::import::rocprof_compute {
namespace {

struct LevelColumn {
  std::string_view name;
  Level level;
};

constexpr std::array level_columns = {
    LevelColumn{"HBMBw", Level::hbm}, LevelColumn{"MALLBw", Level::last_level},
    LevelColumn{"L2Bw", Level::l2},   LevelColumn{"L1Bw", Level::l1},
    LevelColumn{"LDSBw", Level::lds},
};

struct TypeColumns {
  std::string_view type;
  std::string_view vector;
  std::string_view matrix;
};

constexpr std::array type_columns = {
    TypeColumns{"fp64", "FP64Flops", "MFMAF64Flops"},
    TypeColumns{"fp32", "FP32Flops", "MFMAF32Flops"},
    TypeColumns{"fp16", "FP16Flops", "MFMAF16Flops"},
    TypeColumns{"bf16", "BF16Flops", "MFMABF16Flops"},
    TypeColumns{"fp8", "FP8Flops", "MFMAF8Flops"},
    TypeColumns{"fp6", "FP6Flops", "MFMAF6Flops"},
    TypeColumns{"fp4", "FP4Flops", "MFMAF4Flops"},
    TypeColumns{"int8", "I8Ops", "MFMAI8Ops"},
    TypeColumns{"int32", "I32Ops", "MFMAI32Ops"},
    TypeColumns{"int64", "I64Ops", "MFMAI64Ops"},
};

// The file is in GB/s and GOP/s, with 0 for what the chip cannot do.
std::optional<devices::Figure> roofline_figure(text::Table& table, std::string_view name) {
  const double mean = table.number(table.find(name)).value_or(0);
  if (mean <= 0) return std::nullopt;
  if (mean > 1e12) table.fail(fmt::format("{} is too large for GB/s or GOP/s.", name));
  const auto bound = [&](std::string_view end) {
    auto column = table.find(fmt::format("{}{}", name, end));
    if (!column && name == "MFMAI8Ops") column = table.find(fmt::format("MFMAFI8Ops{}", end));
    const double value = table.number(column).value_or(0);
    return value > 0 && value <= 2 * mean ? value : mean;
  };
  return devices::Figure{mean * 1e9, std::min(bound("Low"), mean) * 1e9,
                         std::max(bound("High"), mean) * 1e9};
}

devices::Ceilings roofline_row(text::Table& table) {
  devices::Ceilings ceilings{.source = "roofline.csv"};
  for (const auto& [name, level] : level_columns) {
    if (const auto rate = roofline_figure(table, name)) ceilings.levels.push_back({level, *rate});
  }
  for (const auto& [type, vector, matrix] : type_columns) {
    if (const auto rate = roofline_figure(table, vector)) {
      ceilings.compute.push_back({std::string(type), devices::Pipe::vector, *rate});
    }
    if (const auto rate = roofline_figure(table, matrix)) {
      ceilings.compute.push_back({std::string(type), devices::Pipe::matrix, *rate});
    }
  }
  return ceilings;
}

void read_roofline(const std::filesystem::path& file, profile::Profile& profile) {
  text::Table table(file, {.required = {"device", "L2Bw"}});
  if (!table.next_row()) throw support::UserError(file, "has a header and no row.");
  const devices::Ceilings ceilings = roofline_row(table);
  if (ceilings.levels.empty() && ceilings.compute.empty()) table.fail("every ceiling is 0.");
  const std::string measured_gpu(table.text(table.column("device")));
  // Its GPUs are numbered by HIP and those of the counters by the driver, so they cannot be paired.
  if (table.next_row()) {
    profile.notes.push_back(
        {"ceilings-of-first-gpu"_id,
         fmt::format("roofline.csv holds several GPUs. The ceilings are those of device {}.",
                     measured_gpu),
         false});
  }
  for (profile::Device& device : profile.devices) {
    device.ceilings = devices::ceilings_to_json(ceilings);
  }
}

}  // namespace

bool is_roofline(const InputFile& file) {
  return text::has_columns(file, {"device", "L2Bw", "LDSBw"});
}

void add_ceilings(const std::filesystem::path& file, profile::Profile& profile) {
  try {
    read_roofline(file, profile);
  } catch (const support::UserError& error) {
    profile.notes.push_back({"ceilings-unusable"_id,
                             fmt::format("The measured ceilings are not used: {}", error.what())});
  }
}

}  // namespace memroof::import::rocprof_compute
