#include "devices/hardware.hpp"

#include <gmock/gmock.h>

#include "devices/datasheet.hpp"
#include "devices/properties.hpp"
#include "support/error.hpp"

namespace memroof::devices::hardware_test {
namespace {

using testing::HasSubstr;

std::string warnings_of(const Hardware& hardware) {
  std::string text;
  for (const Diagnostic& warning : hardware.warnings) text += warning.id + ": " + warning.text;
  return text;
}

TEST(Datasheets, EachIsWhole) {
  for (const Datasheet& sheet : datasheets()) {
    SCOPED_TRACE(sheet.id);
    EXPECT_THAT(sheet.arch, testing::StartsWith(sheet.vendor == "amd" ? "gfx" : "sm_"));
    EXPECT_NE(sheet.matches, "");  // which would match every name
    EXPECT_TRUE(sheet.figures.contains(property::hbm_peak_bytes_per_s));
    EXPECT_TRUE(sheet.figures.contains(property::compute_units));
    for (const auto& [key, figure] : sheet.figures) {
      EXPECT_THAT(property::all, testing::Contains(testing::StrEq(key)));
      EXPECT_NE(figure.source, "") << key;
      EXPECT_GT(figure.value, 0) << key;
    }
  }
}

TEST(Datasheets, MatchTheNamesThatDriversGiveAndNoOtherPart) {
  const std::map<std::string, std::string> ids = {
      {"NVIDIA H100 80GB HBM3", "h100"},
      {"NVIDIA H100 PCIe", "h100-pcie"},
      {"NVIDIA H100 NVL", "h100-nvl"},
      {"NVIDIA H200", "h200"},
      {"NVIDIA H200 NVL", "h200-nvl"},
      {"NVIDIA GH200", "gh200"},
      {"NVIDIA H100 80GB HBM3 MIG 1g.10gb", "h100"},
      {"NVIDIA GB200", "gb200"},
      {"NVIDIA B200", "b200"},
      {"NVIDIA A100-SXM4-80GB", "a100-80gb"},
      {"NVIDIA A100 80GB PCIe", "a100-80gb-pcie"},
      {"NVIDIA A100-SXM4-40GB", "a100-40gb"},
      {"Tesla V100-SXM2-16GB", "v100"},
      {"NVIDIA A100-PCIE-40GB", "a100-40gb"},
      {"NVIDIA GH200 144G HBM3e", "gh200-144gb"},
      {"NVIDIA GH200 480GB", "gh200"},
      {"NVIDIA H20", "h20"},
      {"NVIDIA A10G", ""},
      {"NVIDIA L40S", "l40s"},
      {"Tesla V100S-PCIE-32GB", "v100s"},
      {"NVIDIA GeForce RTX 4070 Ti", "rtx-4070-ti"},
      {"NVIDIA GeForce RTX 4090 Laptop GPU", ""},
      {"NVIDIA RTX PRO 6000 Blackwell Server Edition", ""},
      {"Radeon RX 7900 XTX", "rx-7900-xtx"},
      {"MI300X_A1", "mi300x"},
      {"AMD Instinct MI250X", "mi250x"},
      {"AMD Instinct MI250", "mi250"},
      {"AMD Instinct MI250X/MI250", ""},
      {"RDNA35_HALO", "strix-halo"}};
  for (const auto& [name, id] : ids) EXPECT_EQ(resolve({.name = name}).datasheet, id) << name;
}

TEST(Hardware, AMigSliceHasItsShareOfTheWholeGpusPeak) {
  EXPECT_NEAR(resolve({.name = "NVIDIA A100-SXM4-80GB MIG 3g.40gb"}).hbm_peak->value, 2039e9 / 2,
              1e9);
  EXPECT_NEAR(resolve({.name = "NVIDIA A100-SXM4-40GB MIG 1g.5gb"}).hbm_peak->value, 1555e9 / 8,
              1e9);
  EXPECT_FALSE(resolve({.name = "NVIDIA X1 MIG 1g.5gb"}).hbm_peak);
}

TEST(Hardware, TheDriversBusAndClockGiveThePeak) {
  const Hardware hardware = resolve({"nvidia",
                                     "NVIDIA H100 PCIe",
                                     "sm_90",
                                     {{"memory_bus_bits", 5120}, {"memory_clock_hz", 1593e6}}});
  EXPECT_DOUBLE_EQ(hardware.hbm_peak->value, 5120 / 8.0 * 1593e6 * 2);
  EXPECT_EQ(hardware.hbm_peak->source, PeakSource::derived);
  EXPECT_EQ(warnings_of(hardware), "");
  const Hardware quad = resolve(
      {"amd", "MI300X", "gfx942", {{"memory_bus_bits", 8192}, {"memory_clock_hz", 1300e6}}});
  EXPECT_EQ(quad.hbm_peak->basis, "8192 bits x 1300 MHz x 4");
}

TEST(Hardware, AnUnlistedPartHasNoPeakButARemedy) {
  const Hardware hardware =
      resolve({"nvidia", "NVIDIA H100 CNX", "sm_90", {{"compute_units", 132}}});
  EXPECT_FALSE(hardware.hbm_peak);
  EXPECT_THAT(hardware.hbm_peak_unknown, HasSubstr("--peak-bandwidth"));
}

TEST(Hardware, ImpossibleFiguresAreCorrectedWithAWarning) {
  const Hardware hardware = resolve({"amd",
                                     "MI300",
                                     "gfx942",
                                     {{"chip_id", 29861},
                                      {"compute_units", 304},
                                      {"dies", 1},
                                      {"l2_channels", 16},
                                      {"l2_bytes", 4 << 20},
                                      {"clock_hz", 2100e6},
                                      {"memory_clock_hz", 1500e6},
                                      {"hbm_peak_bytes_per_s", 768e9}}});
  EXPECT_EQ(hardware.datasheet, "mi325x");
  EXPECT_EQ(hardware.fact(property::dies), 8);
  EXPECT_EQ(hardware.fact(property::l2_channels), 128);
  EXPECT_EQ(hardware.fact(property::l2_bytes), 32 << 20);
  EXPECT_DOUBLE_EQ(hardware.hbm_peak->value, 128 * 32 * 1500e6);
  EXPECT_THAT(warnings_of(hardware), testing::AllOf(HasSubstr("XCDs"), HasSubstr("768 GB/s")));
}

TEST(Hardware, APartitionIsNotMistakenForAFault) {
  const Hardware hardware = resolve({"amd",
                                     "MI300X",
                                     "gfx942",
                                     {{"compute_units", 38},
                                      {"dies", 1},
                                      {"clock_hz", 2100e6},
                                      {"memory_partitions", 4},
                                      {"memory_channels", 32},
                                      {"memory_clock_hz", 1300e6}}});
  EXPECT_EQ(hardware.fact(property::l2_bytes), 4 << 20);
  EXPECT_DOUBLE_EQ(hardware.hbm_peak->value, 5324.8e9 / 4);
  EXPECT_EQ(warnings_of(hardware), "");
}

TEST(Hardware, APartitionOfAnUnnamedPartGetsOnlyItsShare) {
  const Hardware hardware =
      resolve({.arch = "gfx950",
               .properties = {{"compute_units", 128}, {"dies", 4}, {"memory_partitions", 2}}});
  EXPECT_EQ(hardware.fact(property::l2_bytes), 16 << 20);
  EXPECT_FALSE(hardware.fact(property::shader_engines));
  EXPECT_DOUBLE_EQ(hardware.hbm_peak->value, 8000e9 / 2);
}

TEST(Hardware, MissingClocksComeFromTheDatasheetWithAWarning) {
  const Hardware hardware =
      resolve({"amd", "MI350X", "gfx950", {{"compute_units", 256}, {"clock_hz", 0}}});
  EXPECT_EQ(hardware.fact(property::clock_hz), 2200e6);
  EXPECT_EQ(hardware.hbm_peak->source, PeakSource::datasheet);
  EXPECT_TRUE(hardware.has_infinity_cache);
  EXPECT_THAT(warnings_of(hardware), HasSubstr("device-facts-missing"));
}

TEST(Hardware, CountersForOtherDiesThanStatedAreCalledOut) {
  const auto warnings_with = [](double channels) {
    return warnings_of(
        resolve({"amd", "MI350X", "gfx950", {{"dies", 8}, {"counted_l2_channels", channels}}}));
  };
  EXPECT_THAT(warnings_with(64), HasSubstr("device-facts-doubtful"));
  EXPECT_EQ(warnings_with(128), "");
  EXPECT_EQ(warnings_with(16), "");
}

TEST(Hardware, AFamilyGivesOnlyWhatItsMembersShare) {
  EXPECT_EQ(resolve({.arch = "gfx90a"}).hbm_peak->value, 1638.4e9);
  EXPECT_FALSE(resolve({.arch = "gfx90a"}).fact(property::compute_units));
  EXPECT_FALSE(resolve({.arch = "gfx942", .properties = {{"compute_units", 304}}}).hbm_peak);
  EXPECT_EQ(resolve({.arch = "gfx942", .properties = {{"compute_units", 228}}}).datasheet,
            "mi300a");
  EXPECT_EQ(resolve({.arch = "gfx940", .properties = {{"compute_units", 228}}}).datasheet,
            "mi300a");
  EXPECT_FALSE(resolve({.arch = "gfx803"}).hbm_peak);
  EXPECT_FALSE(resolve({.arch = "sm_70"}).hbm_peak);
}

TEST(Hardware, TheUsersWordWins) {
  const Reported wrong{"amd", "MI300X", "gfx942", {{"hbm_peak_bytes_per_s", 5324.8e9}}};
  EXPECT_EQ(resolve(wrong, {.device = "MI-325X"}).hbm_peak->value, 6000e9);
  const Hardware declared = resolve(wrong, {.peak_bytes_per_s = 1e12});
  EXPECT_EQ(declared.hbm_peak->source, PeakSource::declared);
  EXPECT_EQ(declared.fact(property::hbm_peak_bytes_per_s), 1e12);
  EXPECT_THAT(warnings_of(resolve(wrong, {.device = "h200"})), HasSubstr("device-vendor-differs"));
}

TEST(Hardware, AnUnconfirmedPeakSaysSo) {
  const Hardware hardware = resolve({}, {.device = "a100-80gb"});
  EXPECT_THAT(hardware.hbm_peak->basis, testing::EndsWith("(unconfirmed)"));
  EXPECT_THAT(warnings_of(hardware), HasSubstr("peak-unconfirmed"));
}

TEST(Hardware, AnUnknownDeviceListsTheKnownOnes) {
  EXPECT_THAT([] { resolve({}, {.device = "a100"}); },
              testing::ThrowsMessage<support::UserError>(HasSubstr("a100-40gb, a100-80gb")));
}

}  // namespace
}  // namespace memroof::devices::hardware_test
