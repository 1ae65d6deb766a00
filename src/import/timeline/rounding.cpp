#include "import/timeline/rounding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "support/units.hpp"

namespace memroof::import::timeline {

void RoundingWatch::Rounding::weigh(std::int64_t time_ns, std::int64_t its_step_ns, bool fills) {
  fits = fits && its_step_ns > 1 && time_ns % its_step_ns == 0;
  fills_digits = fills_digits || fills;
  odds *= static_cast<double>(its_step_ns);
  step_ns = std::max(step_ns, its_step_ns);
}

void RoundingWatch::weigh(std::int64_t time_ns) {
  // A time that comes again, as a sample's end and the next one's start, is no new evidence.
  if (time_ns <= 0 || std::ranges::count(last_ns_, time_ns) > 0) return;
  last_ns_ = {last_ns_[1], time_ns};
  std::int64_t decimal_step_ns = 1;
  while (time_ns / decimal_step_ns >= 1'000'000'000'000'000) decimal_step_ns *= 10;
  decimal_.weigh(time_ns, decimal_step_ns, time_ns / decimal_step_ns % 10 != 0);
  const auto lost_bits =
      static_cast<int>(std::bit_width(static_cast<std::uint64_t>(time_ns) >> 53));
  binary_.weigh(time_ns, std::int64_t{1} << lost_bits, time_ns % 5 != 0);
}

std::optional<profile::Note> RoundingWatch::note(std::string_view whose) const {
  const auto is_shown = [](const Rounding& rounding, double least_odds) {
    return rounding.fits && rounding.fills_digits && rounding.odds >= least_odds;
  };
  const bool by_spreadsheet = is_shown(decimal_, 1e4);
  // Some GPUs' own clocks tick in steps of up to 32 ns.
  const bool by_script = is_shown(binary_, 1e8) && binary_.step_ns > 32;
  if (!by_spreadsheet && !by_script) return std::nullopt;
  const std::int64_t step_ns = by_spreadsheet ? decimal_.step_ns : binary_.step_ns;
  return profile::Note{
      "timestamps-rounded"_id,
      fmt::format("Every time of {} is rounded to {}, as by {}, so each duration may be off by "
                  "that much. Use the original file, or have the time columns taken as text.",
                  whose, support::format_time(static_cast<double>(step_ns)),
                  by_spreadsheet ? "a spreadsheet, which keeps 15 digits"
                                 : "a script that holds numbers as doubles")};
}

}  // namespace memroof::import::timeline
