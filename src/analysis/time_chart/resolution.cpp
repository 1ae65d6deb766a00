// How a time chart gives up detail.

#include <algorithm>

#include "analysis/time_chart/time_chart.hpp"

namespace memroof::analysis::time_chart {
namespace {

// A browser unpacks and draws this many in a fraction of a second.
constexpr std::size_t most_pieces = 1'500'000;

template <typename Piece>
bool start_together(const Piece& one, const Piece& other, std::int64_t merge_ns) {
  // The length is a power of two, and the mask rounds negative times down too.
  return merge_ns > 0 && (one.start_ns & -merge_ns) == (other.start_ns & -merge_ns);
}

}  // namespace

void Slice::absorb(const Slice& later) {
  const std::int64_t overlap_ns = std::max<std::int64_t>(0, end_ns - later.start_ns);
  busy_ns += std::max<std::int64_t>(0, later.busy_ns - overlap_ns);
  end_ns = std::max(end_ns, later.end_ns);
  bytes += later.bytes;
  count += later.count;
  if (later.longest_ns <= longest_ns) return;
  longest_ns = later.longest_ns;
  kernel = later.kernel;
}

void RatePiece::absorb(const RatePiece& later) {
  end_ns = std::max(end_ns, later.end_ns);
  bytes += later.bytes;
  covered_ns += later.covered_ns;
  count += later.count;
}

template <typename Row>
void Rows<Row>::add(std::size_t row, const typename decltype(Row::pieces)::value_type& piece) {
  auto& kept = rows[row].pieces;
  if (!kept.empty() && start_together(kept.back(), piece, merge_ns())) {
    kept.back().absorb(piece);
    return;
  }
  kept.push_back(piece);
  if (++pieces > most_pieces + rows.size()) coarsen();
}

template <typename Row>
void Rows<Row>::coarsen() {
  tick_ns *= 2;
  pieces = 0;
  for (Row& row : rows) {
    std::size_t kept = 0;
    for (const auto& piece : row.pieces) {
      if (kept > 0 && start_together(row.pieces[kept - 1], piece, merge_ns())) {
        row.pieces[kept - 1].absorb(piece);
      } else {
        row.pieces[kept++] = piece;
      }
    }
    row.pieces.resize(kept);
    pieces += kept;
  }
}

template struct Rows<Lane>;
template struct Rows<Track>;

}  // namespace memroof::analysis::time_chart
