#include "devices/hardware.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "devices/datasheet.hpp"
#include "devices/properties.hpp"
#include "devices/recognise.hpp"
#include "support/pattern.hpp"
#include "support/units.hpp"

namespace memroof::devices {
namespace {

constexpr double bytes_per_channel_clock = 32;
// Memory clocks vary a little between boards of one model.
constexpr double peak_tolerance = 0.15;

// Checks a report against a datasheet and fills its gaps.
class Resolution {
 public:
  Resolution(const Reported& reported, Datasheet sheet) : sheet_(std::move(sheet)) {
    hardware_.vendor = reported.vendor.empty() ? sheet_.vendor : reported.vendor;
    hardware_.arch = reported.arch.empty() ? sheet_.arch : reported.arch;
    hardware_.name = sheet_.name.empty() || sheet_.vendor == "nvidia" ? reported.name : sheet_.name;
    if (hardware_.name.empty()) hardware_.name = sheet_.name;
    hardware_.datasheet = sheet_.id;
    hardware_.host_link = sheet_.host_link;
    if (hardware_.arch.starts_with("gfx")) hardware_.vendor = "amd";
    if (hardware_.arch.starts_with("sm_")) hardware_.vendor = "nvidia";
    for (const auto& [key, value] : reported.properties) {
      if (std::isfinite(value) && value > 0) hardware_.facts[key] = {value};
    }
  }

  Hardware finish(const Overrides& overrides) {
    const bool described = hardware_.fact(property::compute_units).has_value();
    repair_dies();
    hardware_.hbm_peak = memory_peak();
    if (described && hardware_.vendor == "amd") note_missing(overrides);
    for (const auto& [key, figure] : sheet_.figures) {
      hardware_.facts.try_emplace(
          key, Fact{figure.value, PeakSource::datasheet, figure.standing == Standing::unconfirmed});
    }
    if (overrides.peak_bytes_per_s) {
      hardware_.hbm_peak = {*overrides.peak_bytes_per_s, PeakSource::declared, "--peak-bandwidth"};
    }
    publish_peaks();
    warn(overrides);
    return std::move(hardware_);
  }

 private:
  [[nodiscard]] std::optional<double> listed(std::string_view key) const {
    const auto figure = sheet_.figures.find(key);
    return figure == sheet_.figures.end() ? std::nullopt : std::optional(figure->second.value);
  }

  [[nodiscard]] std::optional<Peak> listed_peak(std::string_view key) const {
    const auto figure = sheet_.figures.find(key);
    if (figure == sheet_.figures.end()) return std::nullopt;
    const bool doubtful = figure->second.standing == Standing::unconfirmed;
    return Peak{.value = figure->second.value,
                .source = PeakSource::datasheet,
                .basis = figure->second.source + (doubtful ? " (unconfirmed)" : ""),
                .unconfirmed = doubtful};
  }

  void replace(const char* key, double value, std::string_view words) {
    if (const auto wrong = hardware_.fact(key); wrong && *wrong != value) {
      impossible_.push_back(fmt::format("{:g} for its {} (now {:g})", *wrong, words, value));
    }
    hardware_.facts[key] = {value};
  }

  // A die holds only so many CUs. A smaller count than the datasheet's is a partition.
  void repair_dies() {
    const auto units = hardware_.fact(property::compute_units);
    const auto per_die = listed(property::units_per_die);
    if (!units || !per_die) return;
    const double fewest = std::ceil(*units / *per_die);
    const double dies = hardware_.fact(property::dies).value_or(0);
    if (dies < fewest || dies > listed(property::dies).value_or(dies)) {
      replace(property::dies, fewest, "XCDs");
      hardware_.facts.erase(property::l2_bytes);
    }
    const double true_dies = *hardware_.fact(property::dies);
    if (const auto channels = listed(property::l2_channels_per_die)) {
      replace(property::l2_channels, *channels * true_dies, "L2 channels");
    }
    if (const auto all_dies = listed(property::dies)) {
      for (const char* key : {property::l2_bytes, property::shader_engines}) {
        if (const auto whole = listed(key)) {
          hardware_.facts.try_emplace(key, Fact{*whole / *all_dies * true_dies});
        }
      }
    }
  }

  [[nodiscard]] std::optional<Peak> peak_from_channels(std::optional<double> channels) const {
    const auto clock = hardware_.fact(property::memory_clock_hz);
    if (!clock || !channels || !hardware_.arch.starts_with("gfx9")) return std::nullopt;
    return Peak{.value = *channels * bytes_per_channel_clock * *clock,
                .basis = fmt::format("{:g} channels x 32 B x {:g} MHz", *channels, *clock / 1e6)};
  }

  [[nodiscard]] std::optional<Peak> reported_peak() const {
    // Tools take every clock for half the data rate, and so double the peak where it is the whole.
    const bool is_doubled =
        hardware_.vendor == "nvidia" && listed(property::memory_transfers_per_clock) == 1;
    if (const auto peak = hardware_.fact(property::hbm_peak_bytes_per_s); peak && !is_doubled) {
      return Peak{.value = *peak, .basis = "from the input"};
    }
    const auto clock = hardware_.fact(property::memory_clock_hz);
    const auto bits = hardware_.fact(property::memory_bus_bits);
    // On AMD's graphics parts the reported clock stands in no fixed ratio to the data rate.
    if (!clock || !bits || hardware_.arch.starts_with("gfx1")) {
      return peak_from_channels(hardware_.fact(property::memory_channels));
    }
    const double transfers = listed(property::memory_transfers_per_clock).value_or(2);
    return Peak{
        .value = *bits / 8 * *clock * transfers,
        .basis = fmt::format("{:g} bits x {:g} MHz x {:g}", *bits, *clock / 1e6, transfers)};
  }

  // A compute partition sees all the memory, or one memory partition's share. A family lists no
  // size where none of its members has the reported one.
  [[nodiscard]] double memory_share() const {
    const auto units = hardware_.fact(property::compute_units);
    const auto all_units = listed(property::compute_units);
    if (!units || (all_units && *units >= *all_units)) return 1;
    return 1 / hardware_.fact(property::memory_partitions).value_or(1);
  }

  std::optional<Peak> memory_peak() {
    std::optional<Peak> reported = reported_peak();
    std::optional<Peak> expected = listed_peak(property::hbm_peak_bytes_per_s);
    // NVIDIA's figures come from the driver, and hold for MIG slices and unlisted variants.
    if (!expected || (reported && hardware_.vendor != "amd")) return reported;
    expected->value *= memory_share();
    const auto plausible = [&](const std::optional<Peak>& peak) {
      return peak && std::abs(peak->value / expected->value - 1) <= peak_tolerance;
    };
    if (!reported) return expected;
    if (plausible(reported)) return reported;
    const auto channels = listed(property::memory_channels);
    const auto rebuilt = peak_from_channels(channels.value_or(0) * memory_share());
    std::optional<Peak> peak = plausible(rebuilt) ? rebuilt : expected;
    impossible_.push_back(fmt::format("{} for its memory (now {})",
                                      support::format_rate(reported->value),
                                      support::format_rate(peak->value)));
    return peak;
  }

  void note_missing(const Overrides& overrides) {
    const auto clock = listed(property::clock_hz);
    if (clock && !hardware_.fact(property::clock_hz)) {
      missing_.push_back(fmt::format("top clock ({:g} MHz)", *clock / 1e6));
    }
    // Only an input that describes the memory at all should have given its peak.
    if (hardware_.hbm_peak && hardware_.fact(property::memory_channels) && !reported_peak() &&
        !overrides.peak_bytes_per_s) {
      missing_.push_back(
          fmt::format("memory bandwidth ({})", support::format_rate(hardware_.hbm_peak->value)));
    }
  }

  void publish_peaks() {
    if (const auto& peak = hardware_.hbm_peak) {
      hardware_.facts[property::hbm_peak_bytes_per_s] = {peak->value, peak->source,
                                                         peak->unconfirmed};
    } else {
      hardware_.hbm_peak_unknown =
          hardware_.name.empty()
              ? "the input does not name the device: give --device or --peak-bandwidth"
              : fmt::format("no datasheet matches '{}': give --device or --peak-bandwidth",
                            hardware_.name);
    }
    hardware_.host_link_peak = listed_peak(property::host_link_bytes_per_s);
    hardware_.peer_link_peak = listed_peak(property::peer_link_bytes_per_s);
    hardware_.has_infinity_cache = listed(property::infinity_cache_bytes).has_value();
  }

  void warn(const Overrides& overrides) {
    const std::string& device = hardware_.name.empty() ? hardware_.arch : hardware_.name;
    if (!impossible_.empty()) {
      hardware_.warnings.push_back(
          {"device-facts-corrected"_id,
           fmt::format("The input describes the {} with figures that cannot be right: {}. The "
                       "datasheet supplied the new ones.",
                       device, fmt::join(impossible_, "; "))});
    }
    if (!missing_.empty() && overrides.device.empty()) {
      hardware_.warnings.push_back(
          {"device-facts-missing"_id,
           fmt::format("The input lacks the {} of the {}, so the datasheet's stands in.",
                       fmt::join(missing_, " and "), device)});
    }
    // Some files sum each channel over the dies, and so show just one die's worth.
    const double counted = hardware_.fact(property::counted_l2_channels).value_or(0);
    const double dies = hardware_.fact(property::dies).value_or(1);
    const auto per_die = listed(property::l2_channels_per_die);
    if (per_die && dies > 1 && counted > *per_die && counted != dies * *per_die) {
      hardware_.warnings.push_back(
          {"device-facts-doubtful"_id,
           fmt::format(
               "The input gives the {} {:g} XCDs, but has counters for the L2 channels of "
               "{:g}. If those are all, utilisations and the L2 peak are off by that ratio.",
               device, dies, counted / *per_die)});
    }
    if (hardware_.hbm_peak && hardware_.hbm_peak->unconfirmed) {
      hardware_.warnings.push_back(
          {"peak-unconfirmed"_id, fmt::format("The memory peak of the {} is not certain: {}. "
                                              "--peak-bandwidth sets it.",
                                              device, hardware_.hbm_peak->basis)});
    }
  }

  Datasheet sheet_;
  Hardware hardware_;
  std::vector<std::string> impossible_;
  std::vector<std::string> missing_;
};

}  // namespace

std::string_view to_string(PeakSource source) {
  switch (source) {
    case PeakSource::measured:
      return "measured";
    case PeakSource::datasheet:
      return "datasheet";
    case PeakSource::declared:
      return "declared";
    case PeakSource::derived:
      break;
  }
  return "derived";
}

std::string_view Hardware::memory_name() const {
  static const support::Pattern graphics_or_mobile(
      R"(^(sm_(7[25]|8[679]|1[12]\d)|gfx1(01[02]|03|1|20).*)$)");
  return graphics_or_mobile.found_in(arch) ? "DRAM" : "HBM";
}

std::optional<double> Hardware::fact(std::string_view key) const {
  const auto found = facts.find(key);
  return found == facts.end() ? std::nullopt : std::optional(found->second.value);
}

Hardware resolve(const Reported& reported, const Overrides& overrides) {
  if (overrides.device.empty()) {
    return Resolution(reported, recognise(reported).value_or(Datasheet{})).finish(overrides);
  }
  const Datasheet& sheet = datasheet(overrides.device);
  Hardware hardware = Resolution(as_named(reported, sheet), sheet).finish(overrides);
  if (!reported.vendor.empty() && reported.vendor != sheet.vendor) {
    hardware.warnings.push_back(
        {"device-vendor-differs"_id,
         fmt::format("--device names the {}, but the input comes from a GPU by {}.", sheet.name,
                     reported.vendor == "amd" ? "AMD" : "NVIDIA")});
  }
  return hardware;
}

}  // namespace memroof::devices
