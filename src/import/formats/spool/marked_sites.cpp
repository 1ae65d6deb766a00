#include "import/formats/spool/marked_sites.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "import/formats/spool/assembly.hpp"
#include "import/formats/spool/process_sites.hpp"
#include "import/text/numbers.hpp"
#include "spool/folder.hpp"
#include "spool/reader.hpp"
#include "spool/stack.hpp"

namespace memroof::import::spools {
namespace {

using profile::Id;
using profile::Profile;

// From a process and the number in a range's name to the correlation of the call in that range.
using MarkedCalls = std::map<std::pair<Id, std::uint64_t>, std::uint64_t>;

MarkedCalls take_marks(Profile& trace) {
  const auto place_of = [](const profile::HostSpan& span) {
    return std::tuple(Id(span.process), span.thread, span.start_ns);
  };
  std::vector<profile::ApiCall> calls = trace.api_calls;
  std::ranges::sort(calls, {}, place_of);
  MarkedCalls marked;
  std::erase_if(trace.ranges, [&](const profile::Range& range) {
    const std::string_view name = trace.names[range.name];
    const std::string_view prefix = spool::observed_range;
    if (!name.starts_with(prefix)) return false;
    const auto number = text::parse_integer(name.substr(prefix.size()));
    const auto call = std::ranges::lower_bound(calls, place_of(range), {}, place_of);
    if (number && call != calls.end() && Id(call->process) == Id(range.process) &&
        call->thread == range.thread && call->end_ns <= range.end_ns)
      marked[{range.process, *number}] = call->correlation;
    return true;
  });
  return marked;
}

// Work that passed us by in the midst of a spell is a part of the observed order, with no site.
void add_unseen_work(const Profile& trace, Id process, std::vector<spool::Observation>& seen) {
  std::ranges::sort(seen, {}, &spool::Observation::correlation);
  std::vector<spool::Observation> unseen;
  const auto add = [&](const profile::Work& work) {
    const auto next =
        std::ranges::lower_bound(seen, work.correlation, {}, &spool::Observation::correlation);
    if (work.process == process && next != seen.begin() && next != seen.end() &&
        next->correlation != work.correlation && std::prev(next)->spell == next->spell)
      unseen.push_back({work.correlation, spool::no_site, next->spell, 0});
  };
  std::ranges::for_each(trace.launches, add);
  std::ranges::for_each(trace.transfers, add);
  seen.insert(seen.end(), unseen.begin(), unseen.end());
}

struct Learned {
  std::vector<std::string> names;
  std::vector<spool::Site> sites;
  std::vector<spool::Observation> observations;
};

// By pid. One that two hosts have used is given twice.
std::multimap<std::int64_t, Learned> learned_in(const std::filesystem::path& folder) {
  std::multimap<std::int64_t, Learned> all;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() != spool::extension) continue;
    std::int64_t pid = 0;
    Learned learned;
    spool::Reader reader(file.path());
    while (const auto entry = reader.next()) {
      if (entry->type == spool::Type::process) pid = entry->head<spool::Process>().pid;
      if (entry->type == spool::Type::name) learned.names.emplace_back(entry->tail<spool::Name>());
      if (entry->type == spool::Type::site) learned.sites.push_back(entry->head<spool::Site>());
      if (entry->type == spool::Type::observation)
        learned.observations.push_back(entry->head<spool::Observation>());
    }
    if (!learned.observations.empty()) all.emplace(pid, std::move(learned));
  }
  return all;
}

}  // namespace

Profile with_marked_sites(Profile trace, const std::filesystem::path& folder) {
  const MarkedCalls marked = take_marks(trace);
  if (marked.empty()) return trace;
  Assembly assembly;
  assembly.builder = profile::Builder(std::move(trace));
  Profile& whole = assembly.builder.profile;
  const auto all_learned = learned_in(folder);
  for (Id process = 0; process < whole.processes.size(); ++process) {
    const std::int64_t pid = whole.processes[process].pid.value_or(0);
    if (all_learned.count(pid) != 1) continue;
    const Learned& learned = all_learned.find(pid)->second;
    std::vector<spool::Observation> observations;
    for (const spool::Observation& each : learned.observations) {
      if (const auto call = marked.find({process, each.correlation}); call != marked.end())
        observations.push_back({call->second, each.site, each.spell, each.cost_ns});
    }
    add_unseen_work(whole, process, observations);
    ProcessSites own(assembly, 0, 0);
    for (const spool::Site& site : learned.sites) own.add(site);
    for (const spool::Observation& observation : observations) own.add(observation);
    own.finish(process, [&](std::uint32_t number) -> const std::string& {
      return learned.names.at(number);
    });
  }
  const auto by_work = [](const auto& row) { return Id(row.work); };
  std::ranges::sort(whole.launch_sites, {}, by_work);
  std::ranges::sort(whole.transfer_sites, {}, by_work);
  return std::move(whole);
}

}  // namespace memroof::import::spools
