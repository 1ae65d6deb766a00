// Extents and chains against models that keep a flag for each sector.

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "analysis/footprints/dataflow.hpp"
#include "guest/footprint/extents.hpp"
#include "properties/property.hpp"
#include "spool/framing.hpp"

namespace memroof::properties {
namespace {

using profile::Id;
using Sector = std::pair<Id, std::uint64_t>;  // in a buffer

struct Touch {
  std::set<Sector> read;
  std::set<Sector> written;
};

struct Touches {
  profile::Profile profile;
  std::vector<Touch> steps;
};

Touches any_flow() {
  constexpr std::int64_t sectors = 12;
  Touches flow;
  flow.steps.resize(static_cast<std::size_t>(any_between(1, 9)));
  const auto count = static_cast<Id>(flow.steps.size());
  for (int buffer = 0; buffer < 3; ++buffer)
    flow.profile.buffers.push_back({.bytes = sectors * 32,
                                    .freed_after = one_time_in(2)
                                                       ? static_cast<Id>(any_between(0, count - 1))
                                                       : profile::no_id});
  for (Id row = 0; row < count; ++row) {
    const bool is_hidden = one_time_in(6);
    flow.profile.footprints.push_back(
        {.position = one_time_in(8) ? 0 : row,
         .gap = is_hidden ? profile::Gap::tensor_map : profile::Gap::none});
    for (Id use = 0; use < 6 && !is_hidden; ++use) {
      const Id buffer = use / 2;
      const bool written = use % 2 == 1;
      for (std::int64_t end = 0;
           end < sectors && flow.profile.buffers[buffer].freed_after >= row && one_time_in(2);) {
        const auto first = static_cast<std::uint64_t>(any_between(end, sectors - 1));
        end = any_between(static_cast<std::int64_t>(first) + 1, sectors);
        const std::uint64_t bytes = 32 * (static_cast<std::uint64_t>(end) - first);
        flow.profile.extents.push_back({row, buffer, written, 32 * first, bytes, bytes});
        for (auto sector = first; sector < static_cast<std::uint64_t>(end); ++sector)
          (written ? flow.steps[row].written : flow.steps[row].read).emplace(buffer, sector);
      }
    }
  }
  return flow;
}

bool may_be_read_after(const Touches& flow, Sector sector, Id last) {
  for (Id row = last + 1;; ++row) {
    if (flow.profile.buffers[sector.first].freed_after < row) return false;
    if (row == flow.steps.size()) return true;
    const profile::Footprint& next = flow.profile.footprints[row];
    if (next.position == 0 || next.gap != profile::Gap::none ||
        flow.steps[row].read.contains(sector))
      return true;
    if (flow.steps[row].written.contains(sector)) return false;
  }
}

// It runs the chain as one kernel with room for all its data, and counts what has to come in and go
// out.
std::vector<double> bytes_of_one_kernel(const Touches& flow, Id first, Id end) {
  struct Held {
    Id writer = profile::no_id;
    bool was_passed_on = false;
  };
  std::map<Sector, Held> held;
  std::vector<double> bytes(end - first);
  for (Id row = first; row < end; ++row) {
    for (const Sector& sector : flow.steps[row].read) {
      bytes[row - first] += held.contains(sector) ? 0 : 32;
      held[sector].was_passed_on = true;
    }
    for (const Sector& sector : flow.steps[row].written) held[sector] = {row};
  }
  for (const auto& [sector, state] : held) {
    if (state.writer != profile::no_id &&
        (!state.was_passed_on || may_be_read_after(flow, sector, end - 1)))
      bytes[state.writer - first] += 32;
  }
  return bytes;
}

TEST(Footprints, AChainKeepsTheBytesThatOneKernelWouldMove) {
  for_all_cases([] {
    const Touches flow = any_flow();
    const analysis::footprints::Dataflow dataflow(flow.profile);
    for (Id first = 0; first < flow.steps.size(); ++first) {
      for (Id end = first + 1; end <= flow.steps.size(); ++end) {
        const auto found = dataflow.bytes_after_fusion(first, end);
        const auto truth = bytes_of_one_kernel(flow, first, end);
        require(found == truth, fmt::format("from {} to {}: {} against {}", first, end,
                                            fmt::join(found, " "), fmt::join(truth, " ")));
      }
    }
  });
}

TEST(Footprints, OnlyBytesThatNothingCanReadAreCalledUnread) {
  for_all_cases([] {
    Touches flow = any_flow();
    for (Id row = 0; row < flow.steps.size(); ++row) flow.profile.footprints[row].kernel = row;
    const analysis::footprints::Dataflow dataflow(flow.profile);
    for (Id row = 0; row < flow.steps.size(); ++row) {
      const Touch& step = flow.steps[row];
      const auto is_dead = [&](const Sector& sector) {
        return !may_be_read_after(flow, sector, row);
      };
      const auto is_unread = [&](const Sector& sector) {
        return is_dead(sector) && !step.read.contains(sector);
      };
      const auto [overwritten, freed] = dataflow.unread_bytes(row);
      require(overwritten + freed ==
                  32 * static_cast<double>(std::ranges::count_if(step.written, is_unread)),
              "other bytes are unread");
      require(dataflow.bytes_read_for_the_last_time(row) ==
                  32 * static_cast<double>(std::ranges::count_if(step.read, is_dead)),
              "other bytes are read for the last time");
    }
  });
}

std::vector<spool::Extent> extents_in(std::string_view records) {
  std::vector<spool::Extent> extents;
  for (spool::Frame frame{}; !records.empty();
       records.remove_prefix(sizeof frame + (frame.size_and_type >> 8))) {
    records.copy(reinterpret_cast<char*>(&frame), sizeof frame);
    if ((frame.size_and_type & 0xff) == static_cast<unsigned>(spool::Type::extent))
      records.copy(reinterpret_cast<char*>(&extents.emplace_back()), sizeof(spool::Extent),
                   sizeof frame);
  }
  return extents;
}

TEST(Footprints, ExtentsHoldEachMarkedSectorInItsOwnBuffer) {
  for_all_cases([] {
    namespace footprint = guest::footprint;
    constexpr std::uint64_t base = 1 << 21;
    std::vector<std::uint32_t> bits(static_cast<std::size_t>(any_between(2, 100)));
    for (auto& word : bits)
      word = any_of(
          {0U, UINT32_MAX, 0x55555555U, static_cast<std::uint32_t>(any_between(0, UINT32_MAX))});
    const std::uint64_t sectors = 32 * bits.size();
    // A tensor lies at the end of an allocation.
    const auto border =
        static_cast<std::uint64_t>(any_between(1, static_cast<std::int64_t>(sectors) - 1));
    footprint::Buffers buffers;
    spool::Buffer out;
    buffers.add(base, {.bytes = 32 * sectors});
    buffers.add(base + 32 * border, {.bytes = 32 * (sectors - border), .is_tensor = 1});
    require(
        buffers.find(base, out).buffer == 0 && buffers.find(base + 32 * border, out).buffer == 1,
        "buffers are mixed up");
    footprint::ExtentList list(buffers, out, false);
    list.add_sectors(base, bits);
    list.finish();

    const auto is_marked = [&](std::uint64_t sector) {
      return (bits[sector / 32] >> (sector % 32) & 1) != 0;
    };
    std::vector<bool> is_held(sectors);
    const auto extents = extents_in(out.take());
    require(extents.size() <= 2 * footprint::ExtentList::most_in_a_buffer, "there are too many");
    for (const spool::Extent& extent : extents) {
      std::uint64_t bytes = 0;
      const std::uint64_t first = extent.offset / 32 + extent.buffer * border;
      for (std::uint64_t sector = first; sector < first + extent.span_bytes / 32; ++sector) {
        require(!is_held.at(sector) && (sector >= border) == (extent.buffer == 1),
                "an extent is out of place");
        is_held[sector] = true;
        bytes += is_marked(sector) ? 32 : 0;
      }
      require(bytes == extent.bytes, "an extent has other bytes");
    }
    for (std::uint64_t sector = 0; sector < sectors; ++sector)
      require(is_held[sector] || !is_marked(sector), "a sector is lost");
  });
}

}  // namespace
}  // namespace memroof::properties
