#include "analysis/attribution/classes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

namespace memroof::analysis::attribution {
namespace {

constexpr Index bins_per_octave = 8;
// For the parts of pre-empted launches. They adjoin neither each other nor the bin of any duration.
constexpr Index interrupted_bin = 0;
constexpr Index resumed_bin = bins_per_octave;

Index duration_bin(double duration_ns) {
  // The offset keeps the jitter of the shortest kernels from splitting them up.
  return static_cast<Index>(bins_per_octave * std::log2(duration_ns + 2000));
}

// The members of one family that fall in one bin of duration.
struct Cell {
  Family family;
  Index bin = 0;
  std::size_t activities = 0;
  double working_ns = 0;
  Index cluster = profile::no_id;
};

// Families are numbered as they first appear, so the profile's own ids do not affect the result.
class Histograms {
 public:
  Cell& cell(const Family& family, Index bin) {
    const auto [entry, added] = numbers_.try_emplace(family, families_.size());
    if (added) families_.emplace_back();
    std::vector<Cell>& cells = families_[entry->second];
    const auto found = std::ranges::lower_bound(cells, bin, {}, &Cell::bin);
    return found != cells.end() && found->bin == bin ? *found : *cells.insert(found, {family, bin});
  }

  // Each in order of duration.
  std::vector<std::vector<Cell>>& families() { return families_; }

 private:
  std::unordered_map<Family, std::size_t, Family::Hash> numbers_;
  std::vector<std::vector<Cell>> families_;
};

// Calls visit(position, activity, cell) for each activity.
template <typename Visit>
void for_each_cell(const Timeline& timeline, Histograms& histograms, Visit visit) {
  std::unordered_set<Index> interrupted;
  for (Index position = 0; position < timeline.size(); ++position) {
    const Activity activity = timeline[position];
    Index bin = duration_bin(activity.working().length());
    if (timeline.is_piece(position))
      bin = interrupted.insert(activity.item).second ? interrupted_bin : resumed_bin;
    visit(position, activity, histograms.cell(family_of(timeline.items(), activity.item), bin));
  }
}

// Takes cells of one family in order of duration. Each peak of that histogram, highest first,
// claims the bins within 20% of it, but stops at an empty bin or where the next peak rises.
void cluster_family(std::vector<Cell>& cells, Index& clusters) {
  std::vector<std::ptrdiff_t> by_height(cells.size());
  std::iota(by_height.begin(), by_height.end(), 0);
  std::ranges::stable_sort(by_height, std::greater{},
                           [&](std::ptrdiff_t at) { return cells[at].activities; });
  for (const std::ptrdiff_t peak : by_height) {
    if (cells[peak].cluster != profile::no_id) continue;
    cells[peak].cluster = clusters;
    for (const std::ptrdiff_t step : {-1, 1}) {
      for (std::ptrdiff_t at = peak + step;
           at >= 0 && at < std::ssize(cells) && std::abs(at - peak) <= 2; at += step) {
        const Cell& inner = cells[at - step];
        if (cells[at].cluster != profile::no_id || cells[at].bin != inner.bin + step ||
            cells[at].activities > (2 * inner.activities) + 4) {
          break;
        }
        cells[at].cluster = clusters;
      }
    }
    ++clusters;
  }
}

// Renumbers the clusters by their time, longest first, and returns how many there are.
std::size_t rank_clusters(const std::vector<Cell*>& cells) {
  std::map<Index, double> times;
  for (const Cell* cell : cells) times[cell->cluster] += cell->working_ns;
  std::vector<std::pair<Index, double>> ranked(times.begin(), times.end());
  std::ranges::stable_sort(ranked, std::greater{}, &std::pair<Index, double>::second);
  std::unordered_map<Index, Index> ranks;
  for (Index rank = 0; rank < ranked.size(); ++rank) ranks[ranked[rank].first] = rank;
  for (Cell* cell : cells) cell->cluster = ranks[cell->cluster];
  return ranked.size();
}

// Pools the lesser clusters by kernel and octave of duration, and then by octave alone.
std::size_t limit_clusters(const std::vector<Cell*>& cells) {
  std::size_t count = rank_clusters(cells);
  for (const bool by_kernel : {true, false}) {
    if (count <= most_classes) break;
    const Index kept = by_kernel ? most_classes * 3 / 4 : most_classes - 64;
    std::map<std::pair<Index, Index>, Index> pools;
    for (Cell* cell : cells) {
      if (cell->cluster < kept) continue;
      const std::pair pool(by_kernel ? cell->family.kind : 0, cell->bin / bins_per_octave);
      cell->cluster = pools.try_emplace(pool, kept + pools.size()).first->second;
    }
    count = rank_clusters(cells);
  }
  return count;
}

std::optional<double> link_rate_of(const Items& items, const Activity& activity) {
  if (items.is_launch(activity.item)) return std::nullopt;
  const profile::Transfer& transfer = items.transfer(activity.item);
  if (!transfer.bytes || transfer.direction == Direction::d2d ||
      transfer.direction == Direction::unknown) {
    return std::nullopt;
  }
  return static_cast<double>(*transfer.bytes) / activity.length;
}

}  // namespace

std::vector<WorkClass> assign_classes(Timeline& timeline) {
  Histograms histograms;
  for_each_cell(timeline, histograms, [](Index, const Activity& activity, Cell& cell) {
    ++cell.activities;
    cell.working_ns += activity.working().length();
  });
  Index clusters = 0;
  std::vector<Cell*> cells;
  for (std::vector<Cell>& family : histograms.families()) {
    cluster_family(family, clusters);
    for (Cell& cell : family) cells.push_back(&cell);
  }

  std::vector<WorkClass> classes(limit_clusters(cells));
  for_each_cell(
      timeline, histograms, [&](Index position, const Activity& activity, const Cell& cell) {
        timeline.set_group(position, cell.cluster);
        WorkClass& joined = classes[cell.cluster];
        const std::optional<double> link_rate = link_rate_of(timeline.items(), activity);
        if (joined.activities++ == 0) {
          joined.family = cell.family;
          joined.link_rate = link_rate;
        }
        joined.working_ns += activity.working().length();
        joined.waits |= activity.waiting > 0;
        joined.irregular |= cell.bin <= resumed_bin || cell.family != joined.family;
        joined.link_rate =
            joined.link_rate && link_rate ? std::max(joined.link_rate, link_rate) : std::nullopt;
      });
  return classes;
}

}  // namespace memroof::analysis::attribution
