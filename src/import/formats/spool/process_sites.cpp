#include "import/formats/spool/process_sites.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <span>

#include "import/sites/inference.hpp"
#include "import/sites/own_frames.hpp"
#include "import/sites/torch_inputs.hpp"
#include "support/text.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::import::spools {
namespace {

using profile::Id;
using profile::no_id;

template <typename Number>
Number number_in(std::string_view text, int base) {
  Number number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

// A stream that has been idle for far longer than in any observed step may be used by other code.
void mark_pauses(std::span<sites::Issued> work, std::span<const std::uint32_t> ranks) {
  constexpr std::size_t factor = 4;
  constexpr std::size_t slack = 16;
  std::size_t longest = 0;
  for (std::size_t at = 1; at < work.size(); ++at) {
    if (work[at].spell != 0 && work[at].spell == work[at - 1].spell)
      longest = std::max<std::size_t>(longest, ranks[at] - ranks[at - 1]);
  }
  for (std::size_t at = 1; at < work.size(); ++at)
    work[at].after_pause = ranks[at] - ranks[at - 1] > factor * longest + slack ? 1 : 0;
}

sites::Issued issued(const profile::Launch& launch) { return {launch.kernel, launch.shape}; }

// Its kinds count down from the top, so that none is a kernel's.
sites::Issued issued(const profile::Transfer& transfer) {
  return {no_id - (static_cast<Id>(transfer.kind) << 8U) - static_cast<Id>(transfer.direction),
          static_cast<std::uint32_t>(transfer.bytes.value_or(0))};
}

}  // namespace

ProcessSites::ProcessSites(Assembly& assembly, std::size_t first_launch, std::size_t first_transfer)
    : assembly_(&assembly),
      profile_(&assembly.builder.profile),
      first_launch_(first_launch),
      first_transfer_(first_transfer),
      first_launch_site_(profile_->launch_sites.size()),
      first_transfer_site_(profile_->transfer_sites.size()) {}

void ProcessSites::place_in_graph(bool is_launch, std::string_view tail) {
  std::uint32_t number = 0;
  if (tail.size() < sizeof number) return;
  std::memcpy(&number, tail.data(), sizeof number);
  place_last(is_launch, number);
}

void ProcessSites::place_last(bool is_launch, std::uint32_t site_number) {
  place({static_cast<Id>((is_launch ? profile_->launches.size() : profile_->transfers.size()) - 1),
         is_launch},
        site_number);
}

void ProcessSites::place(Piece piece, Id site) {
  if (site == no_id) return;
  if (piece.is_launch) {
    profile_->launch_sites.push_back({piece.row, site});
  } else {
    profile_->transfer_sites.push_back({piece.row, site});
  }
}

const profile::Work& ProcessSites::work_of(Piece piece) const {
  if (piece.is_launch) return profile_->launches[piece.row];
  return profile_->transfers[piece.row];
}

const spool::Observation* ProcessSites::observation_of(const profile::Work& work) const {
  const auto found = std::ranges::lower_bound(observations_, work.correlation, {},
                                              &spool::Observation::correlation);
  return found != observations_.end() && found->correlation == work.correlation ? &*found : nullptr;
}

Id ProcessSites::site_numbered(std::uint32_t number) const {
  return number < site_ids_.size() ? site_ids_[number] : no_id;
}

Id ProcessSites::stack_in(const std::string& text) {
  std::vector<sites::SourceFrame> frames;
  bool is_native = false;
  for (const std::string_view line : support::split(text, '\n')) {
    const auto fields = support::split(line, '\t');
    if (fields.size() != 3) continue;
    is_native = fields[1].starts_with("0x");
    if (is_native) {
      std::ranges::copy(
          assembly_->symbols.frames_at(std::string(fields[0]), std::string(fields[2]),
                                       number_in<std::uint64_t>(fields[1].substr(2), 16)),
          std::back_inserter(frames));
    } else {
      frames.push_back({std::string(fields[0]), number_in<std::uint32_t>(fields[1], 10),
                        std::string(fields[2])});
    }
  }
  if (is_native) sites::keep_own_frames(frames, profile_->kernels);
  Id stack = no_id;
  std::ranges::reverse(frames);
  for (const auto& frame : frames)
    stack = assembly_->sites.frame(stack, frame.file, frame.line, frame.function);
  return stack;
}

void ProcessSites::finish(Id process,
                          const std::function<const std::string&(std::uint32_t)>& text_of) {
  sites::SiteTable& table = assembly_->sites;
  std::map<std::uint32_t, Id> stacks;
  for (const spool::Site& site : sites_) {
    const auto [stack, is_new] = stacks.try_emplace(site.stack);
    if (is_new) stack->second = stack_in(text_of(site.stack));
    const auto name = [&](std::uint32_t number) { return table.name_or_none(text_of(number)); };
    const auto inputs = profile::parse_inputs(text_of(site.inputs));
    site_ids_.push_back(
        table.site({stack->second, name(site.model), name(site.module), name(site.module_class),
                    name(site.operator_name),
                    table.name_or_none(inputs ? sites::describe_inputs(*inputs) : ""),
                    site.phase <= spool::Phase::optimiser ? static_cast<profile::Phase>(site.phase)
                                                          : profile::Phase::unknown,
                    site.continues != 0}));
  }
  const auto renumber = [&](auto& rows, std::size_t first) {
    const auto own = rows.begin() + static_cast<std::ptrdiff_t>(first);
    for (auto row = own; row != rows.end(); ++row) row->site = site_numbered(row->site);
    rows.erase(std::remove_if(own, rows.end(), [](const auto& row) { return row.site == no_id; }),
               rows.end());
  };
  renumber(profile_->launch_sites, first_launch_site_);
  renumber(profile_->transfer_sites, first_transfer_site_);
  if (!observations_.empty()) place_outside_graphs(process);
  const auto sort = [](auto& rows, std::size_t first) {
    std::ranges::sort(std::span(rows).subspan(first), {},
                      [](const auto& row) { return Id(row.work); });
  };
  sort(profile_->launch_sites, first_launch_site_);
  sort(profile_->transfer_sites, first_transfer_site_);
}

void ProcessSites::place_outside_graphs(Id process) {
  std::ranges::stable_sort(observations_, {}, &spool::Observation::correlation);
  std::vector<Piece> pieces;
  const auto gather = [&](const auto& rows, std::size_t first, bool is_launch) {
    for (auto row = static_cast<Id>(first); row < rows.size(); ++row) {
      if (rows[row].process == process && rows[row].graph == 0 && rows[row].correlation != 0)
        pieces.push_back({row, is_launch});
    }
  };
  gather(profile_->launches, first_launch_, true);
  profile_->launch_sites.reserve(profile_->launch_sites.size() + pieces.size());
  gather(profile_->transfers, first_transfer_, false);
  std::ranges::stable_sort(pieces, {}, [&](Piece piece) { return work_of(piece).correlation; });

  std::map<std::pair<Id, std::uint32_t>, std::vector<std::uint32_t>> streams;
  for (std::uint32_t rank = 0; rank < pieces.size(); ++rank)
    streams[{work_of(pieces[rank]).device, work_of(pieces[rank]).stream}].push_back(rank);
  std::map<std::uint32_t, Interval> spells;
  for (const auto& [stream, ranks] : streams) {
    std::vector<sites::Issued> work(ranks.size());
    for (std::size_t at = 0; at < ranks.size(); ++at) {
      const Piece piece = pieces[ranks[at]];
      work[at] = piece.is_launch ? issued(profile_->launches[piece.row])
                                 : issued(profile_->transfers[piece.row]);
      const spool::Observation* observed = observation_of(work_of(piece));
      // CUPTI can get stuck on one correlation, which then says nothing of the later launches.
      const bool stuck = piece.is_launch && at > 0 && pieces[ranks[at - 1]].is_launch &&
                         work_of(pieces[ranks[at - 1]]).correlation == work_of(piece).correlation;
      if (observed == nullptr || stuck) continue;
      work[at].site = site_numbered(observed->site);
      work[at].spell = observed->spell;
      spells.try_emplace(observed->spell, empty_interval)
          .first->second.include(work_of(piece).start_ns, work_of(piece).end_ns);
    }
    mark_pauses(work, ranks);
    const std::vector<Id> found = sites::infer_sites(work, assembly_->sites);
    for (std::size_t at = 0; at < ranks.size(); ++at) place(pieces[ranks[at]], found[at]);
  }
  std::map<std::uint32_t, std::int64_t> costs_ns;
  for (const spool::Observation& each : observations_)
    costs_ns[each.spell] += std::clamp<std::int64_t>(each.cost_ns, 0, UINT32_MAX);
  for (const auto& [number, time] : spells)
    profile_->learning_spells.push_back({process, time.start_ns, time.end_ns, costs_ns[number]});
}

}  // namespace memroof::import::spools
