#include "analysis/footprints/footprint_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "support/units.hpp"

namespace memroof::analysis::footprints {

using profile::Id;
using profile::no_id;

namespace {

std::string name_of(const profile::Buffer& buffer, const SiteFacts& site) {
  if (buffer.bytes == 0) return "other memory";
  const std::string& line = site.place.line;
  return fmt::format("{} {}{}{}{}", support::format_bytes(static_cast<double>(buffer.bytes)),
                     buffer.is_tensor ? "tensor" : "array", line.empty() ? "" : " from ", line,
                     site.phase == profile::Phase::backward ? " (backward)" : "");
}

void add_scaled(BufferUse& sum, const BufferUse& use, double times) {
  sum.read_bytes += times * use.read_bytes;
  sum.write_bytes += times * use.write_bytes;
  sum.requested_read_bytes =
      sum.requested_read_bytes && use.requested_read_bytes
          ? std::optional(*sum.requested_read_bytes + times * *use.requested_read_bytes)
          : std::nullopt;
}

struct Bytes {
  double distinct = 0;
  double asked = 0;
  double requested = 0;

  // Tallies that cover fewer sectors than were touched are not whole.
  [[nodiscard]] double used() const {
    return requested >= distinct ? std::min(distinct, asked) : distinct;
  }
};

// By buffer and direction, and then in all: the reads and the writes.
auto bytes_in(std::span<const profile::Extent* const> extents,
              std::span<const profile::Access> accesses) {
  std::map<std::pair<Id, bool>, Bytes> by_buffer;
  std::array<Bytes, 2> all;
  const auto sums_for = [&](const auto& row) {
    return std::array{&by_buffer[{row.buffer, row.written}], &all[row.written ? 1 : 0]};
  };
  for (const profile::Extent* extent : extents) {
    for (Bytes* sum : sums_for(*extent)) sum->distinct += static_cast<double>(extent->bytes);
  }
  for (const profile::Access& access : accesses) {
    for (Bytes* sum : sums_for(access)) {
      sum->asked += static_cast<double>(access.asked_bytes);
      sum->requested += static_cast<double>(access.sector_bytes);
    }
  }
  return std::pair(std::move(by_buffer), all);
}

}  // namespace

std::string_view why_unknown(profile::Gap gap) {
  constexpr std::array reasons{
      "it touches no global memory",
      "it loads or stores through tensor maps (TMA), which cannot be seen",
      "it uses textures or surfaces, which cannot be seen",
      "it communicates, launches kernels, or has other accesses that cannot be seen",
      "its machine code could not be checked for accesses that cannot be seen",
      "the GPU had no room for the map of its sectors",
      "it could not be patched"};
  return reasons.at(static_cast<std::size_t>(gap));
}

FootprintIndex::FootprintIndex(const profile::Profile& profile, const sites::SiteIndex& sites)
    : profile_(&profile) {
  const std::size_t count = profile.footprints.size();
  if (count == 0) return;
  group_buffers(sites);
  volumes_.resize(count);
  needed_.resize(count);
  uses_.resize(count);
  accesses_.resize(count);
  std::vector<std::vector<const profile::Extent*>> extents(count);
  for (const profile::Extent& extent : profile.extents)
    extents[extent.footprint].push_back(&extent);
  for (const profile::Access& access : profile.accesses)
    accesses_[access.footprint].push_back(access);
  for (Id row = 0; row < count; ++row) {
    if (profile.footprints[row].gap == profile::Gap::none) add_uses(row, extents[row]);
  }
  matches_ = match_footprints(profile, volumes_);
  for (Id row = 0; row < count; ++row) {
    Volume& most = needed_[typical(row)];
    most = {std::max(most.read_bytes, needed_[row].read_bytes),
            std::max(most.write_bytes, needed_[row].write_bytes)};
  }
}

void FootprintIndex::group_buffers(const sites::SiteIndex& sites) {
  // A few buffers from one line, such as an input and an output, stay apart.
  constexpr std::size_t most_kept_apart = 3;
  std::map<std::string, std::vector<Id>> by_name;
  for (Id row = 0; row < profile_->buffers.size(); ++row) {
    const profile::Buffer& buffer = profile_->buffers[row];
    if (buffer.bytes > 0) by_name[name_of(buffer, sites[sites.of_buffer(row)])].push_back(row);
  }
  std::map<std::string, Id> known;
  for (Id row = 0; row < profile_->buffers.size(); ++row) {
    const profile::Buffer& buffer = profile_->buffers[row];
    BufferGroup group{name_of(buffer, sites[sites.of_buffer(row)]), buffer.bytes,
                      sites.of_buffer(row)};
    const std::vector<Id>& alike = by_name[group.name];
    const auto own = std::ranges::find(alike, row);
    if (own != alike.end() && alike.size() > 1 && alike.size() <= most_kept_apart)
      group.name += fmt::format(" #{}", own - alike.begin() + 1);
    const auto [entry, is_new] = known.try_emplace(group.name, groups_.size());
    if (is_new) groups_.push_back(std::move(group));
    group_of_buffer_.push_back(entry->second);
  }
}

void FootprintIndex::add_uses(Id footprint, std::span<const profile::Extent* const> extents) {
  const auto [by_buffer, all] = bytes_in(extents, accesses_[footprint]);
  // An instruction's buffer is known from a few of its addresses, so it may have used others too.
  const bool is_placed = std::ranges::all_of(by_buffer, [](const auto& entry) {
    return entry.first.first != no_id && entry.second.requested >= entry.second.distinct;
  });
  if (!is_placed) {
    for (profile::Access& access : accesses_[footprint]) access.buffer = no_id;
  }
  volumes_[footprint] = {all[0].distinct, all[1].distinct};
  Volume& needed = needed_[footprint];
  if (!is_placed) needed = {all[0].used(), all[1].used()};
  for (const auto& [key, bytes] : by_buffer) {
    const auto [buffer, written] = key;
    if (is_placed) (written ? needed.write_bytes : needed.read_bytes) += bytes.used();
    if (buffer == no_id) continue;
    uses_[footprint].push_back(
        {.buffer = group_of_buffer_[buffer],
         .read_bytes = written ? 0 : bytes.distinct,
         .write_bytes = written ? bytes.distinct : 0,
         .requested_read_bytes =
             is_placed ? std::optional(written ? 0 : bytes.requested) : std::nullopt});
  }
}

Known<FootprintResult> FootprintIndex::total(std::span<const Id> launches) const {
  if (empty()) return Unknown("'memroof record --footprint' measures it, on an NVIDIA GPU");
  std::map<Id, double> counts;
  Known<FootprintResult> unknown = Unknown("no launch of its shape and size was measured");
  for (const Id row : launches) {
    const Id footprint = matches_.launches[row];
    if (footprint == no_id) continue;
    if (volumes_[footprint].bytes() > 0) {
      ++counts[footprint];
    } else if (counts.empty()) {
      unknown = Unknown(why_unknown(profile_->footprints[footprint].gap));
    }
  }
  if (counts.empty()) return unknown;

  FootprintResult result;
  std::map<Id, BufferUse> buffers;
  std::map<std::tuple<std::string, std::uint32_t, bool, std::optional<Id>>,
           std::pair<double, double>>
      lines;
  for (const auto& [footprint, times] : counts) {
    result.calls += static_cast<std::uint64_t>(times);
    result.read_bytes += times * volumes_[footprint].read_bytes;
    result.write_bytes += times * volumes_[footprint].write_bytes;
    for (const BufferUse& use : uses_[footprint])
      add_scaled(
          buffers.try_emplace(use.buffer, BufferUse{use.buffer, groups_[use.buffer].name, 0, 0, 0})
              .first->second,
          use, times);
    for (const profile::Access& access : accesses_[footprint]) {
      auto& [asked, requested] = lines[{
          access.file == no_id ? "" : profile_->names[access.file], access.line, access.written,
          access.buffer == no_id ? std::nullopt : std::optional(group_of_buffer_[access.buffer])}];
      asked += times * static_cast<double>(access.asked_bytes);
      requested += times * static_cast<double>(access.sector_bytes);
    }
  }
  for (auto& [group, use] : buffers) result.buffers.push_back(std::move(use));
  std::ranges::stable_sort(result.buffers, std::greater{},
                           [](const BufferUse& use) { return use.read_bytes + use.write_bytes; });
  for (const auto& [key, bytes] : lines) {
    const auto& [file, line, written, buffer] = key;
    result.lines.push_back({file, line, written, buffer, bytes.first, bytes.second});
  }
  return result;
}

}  // namespace memroof::analysis::footprints
