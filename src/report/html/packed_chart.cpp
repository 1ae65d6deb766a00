// A row is a column after another, since like values deflate best together. Each value is a LEB128
// number. Times are in ticks: a piece's gap from the end of the one before, then its length.

#include "report/html/packed_chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace memroof::report::html {
namespace {

namespace chart = analysis::time_chart;
using json::Json;

// A rate is stored as this many times its logarithm, which keeps it to 0.025%.
constexpr double rate_steps_per_e = 2048;

class ColumnWriter {
 public:
  explicit ColumnWriter(std::int64_t tick_ns) : tick_ns_(static_cast<double>(tick_ns)) {}

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  void add(const chart::Lane& lane) {
    add_times(lane.pieces);
    for (const auto& slice : lane.pieces) put(ticks(slice.end_ns - slice.start_ns - slice.busy_ns));
    for (const auto& slice : lane.pieces) put(slice.count);
    for (const auto& slice : lane.pieces) {
      const std::uint64_t kernel = slice.kernel == profile::no_id ? 0 : slice.kernel + 1;
      put(lane.transfers ? slice.bytes : kernel);
    }
  }

  void add(const chart::Track& track) {
    add_times(track.pieces);
    for (const auto& stretch : track.pieces) {
      const std::int64_t gaps_ns =
          stretch.end_ns - stretch.start_ns - std::llround(stretch.covered_ns);
      put(ticks(std::max<std::int64_t>(gaps_ns, 0)));
    }
    for (const auto& stretch : track.pieces)
      put(std::llround(rate_steps_per_e * std::log1p(std::max(stretch.bytes_per_s(), 0.0))));
  }

 private:
  [[nodiscard]] std::int64_t ticks(std::int64_t time_ns) const {
    return std::llround(static_cast<double>(time_ns) / tick_ns_);
  }

  template <typename Piece>
  void add_times(const std::vector<Piece>& pieces) {
    for (std::int64_t last = 0; const Piece& piece : pieces) {
      const std::int64_t gap = ticks(piece.start_ns) - last;
      put(gap < 0 ? -2 * gap - 1 : 2 * gap);
      last = ticks(piece.end_ns);
    }
    for (const Piece& piece : pieces) put(ticks(piece.end_ns) - ticks(piece.start_ns));
  }

  void put(std::integral auto number) {
    auto rest = static_cast<std::uint64_t>(number);
    for (; rest >= 128; rest >>= 7) bytes_ += static_cast<char>(rest % 128 + 128);
    bytes_ += static_cast<char>(rest);
  }

  double tick_ns_;
  std::string bytes_;
};

Json row_json(const chart::Lane& lane) {
  return {{"transfers", lane.transfers}, {"step", json::or_null(lane.step)}};
}

Json row_json(const chart::Track& track) {
  constexpr std::array sources{"samples", "launch_counters", "transfer_sizes"};
  constexpr std::array kinds{"hbm_part", "hbm", "l2", "l1", "pcie", "link_copies", "device_copies"};
  return {{"source", sources.at(static_cast<std::size_t>(track.source))},
          {"kind", kinds.at(static_cast<std::size_t>(track.kind))}};
}

template <typename Row>
std::pair<Json, Block> packed_rows(std::string_view name, const chart::Rows<Row>& all) {
  ColumnWriter writer(all.tick_ns);
  Json rows = Json::array();
  for (const Row& row : all.rows) {
    std::uint64_t members = 0;
    for (const auto& piece : row.pieces) members += piece.count;
    rows.push_back(row_json(row));
    rows.back().update(Json{{"device", row.device},
                            {"label", row.label},
                            {"pieces", row.pieces.size()},
                            {"members", members},
                            {"offset", writer.bytes().size()}});
    writer.add(row);
  }
  return {Json{{"tick_ns", all.tick_ns}, {"merge_ns", all.merge_ns()}, {"rows", rows}},
          Block(name, writer.bytes())};
}

template <typename Row>
std::pair<Json, Block> packed_within(std::string_view name, chart::Rows<Row>& rows,
                                     std::size_t most_bytes) {
  constexpr std::int64_t coarsest_tick_ns = std::int64_t{1} << 48;
  while (true) {
    auto made = packed_rows(name, rows);
    const std::size_t size = made.second.deflated.size();
    if (size <= most_bytes || rows.tick_ns >= coarsest_tick_ns) return made;
    // Packing is slow, and one doubling that merges nothing saves two bits a piece at best.
    const double doublings = std::clamp(
        4.0 * static_cast<double>(size - most_bytes) / static_cast<double>(rows.pieces), 2.0, 4.0);
    for (int done = 0; done < static_cast<int>(doublings); ++done) rows.coarsen();
  }
}

}  // namespace

PackedChart packed(chart::TimeChart time_chart, std::size_t most_bytes) {
  // Launches get two thirds of the room if they need it, and samples the rest.
  const auto rates_share = time_chart.rates.rows.empty() ? 0 : most_bytes / 3;
  auto [work_index, work] = packed_within("work", time_chart.work, most_bytes - rates_share);
  auto [rates_index, rates] = packed_within(
      "rates", time_chart.rates,
      std::max(most_bytes / 3, most_bytes - std::min(most_bytes, work.deflated.size())));
  Json devices = Json::array();
  for (const auto& [id, span] : time_chart.devices) {
    devices.push_back({{"id", id},
                       {"from_ns", span.from_ns},
                       {"to_ns", span.to_ns},
                       {"end_to_end", span.end_to_end},
                       {"caveat", span.caveat}});
  }
  return {Json{{"devices", devices},
               {"work", work_index},
               {"rates", rates_index},
               {"rate_steps_per_e", rate_steps_per_e}},
          std::move(work), std::move(rates)};
}

}  // namespace memroof::report::html
