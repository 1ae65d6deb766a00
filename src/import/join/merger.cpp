#include "import/join/merger.hpp"

#include <algorithm>

#include "import/join/pairing.hpp"
#include "import/join/samples.hpp"

namespace memroof::import {
namespace {

void complete_text(std::string& ours, const std::string& theirs) {
  if (ours.empty()) ours = theirs;
}

void complete_row(profile::Device& ours, const profile::Device& theirs) {
  complete_text(ours.vendor, theirs.vendor);
  complete_text(ours.name, theirs.name);
  complete_text(ours.arch, theirs.arch);
  complete_text(ours.uuid, theirs.uuid);
  complete_text(ours.ceilings, theirs.ceilings);
  ours.properties.insert(theirs.properties.begin(), theirs.properties.end());
}

void complete_row(profile::Process& ours, const profile::Process& theirs) {
  if (!ours.pid) ours.pid = theirs.pid;
  if (!ours.rank) ours.rank = theirs.rank;
  complete_text(ours.command, theirs.command);
}

template <typename Row>
void place_rows(std::vector<Row>& target, const std::vector<Row>& source,
                std::vector<profile::Id>& ids, profile::Id first_run) {
  ids.resize(source.size(), profile::no_id);
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (ids[i] != profile::no_id) {
      complete_row(target[ids[i]], source[i]);
      continue;
    }
    ids[i] = profile::append(target, source[i]);
    target.back().run += first_run;
  }
}

}  // namespace

Merger::Merger(profile::Builder& target, const profile::Profile& source,
               std::vector<profile::Id> devices, std::vector<profile::Id> processes)
    : target_(&target),
      source_(&source),
      devices_(std::move(devices)),
      processes_(std::move(processes)),
      shares_processes_(!processes_.empty()) {
  auto& profile = target.profile;
  const auto first_run = static_cast<profile::Id>(profile.runs.size());
  profile.runs.insert(profile.runs.end(), source.runs.begin(), source.runs.end());
  place_rows(profile.devices, source.devices, devices_, first_run);
  place_rows(profile.processes, source.processes, processes_, first_run);
  for (const auto& kernel : source.kernels) {
    kernels_.push_back(target.kernel(kernel.name));
    complete_text(profile.kernels[kernels_.back()].mangled_name, kernel.mangled_name);
  }
  for (const auto& shape : source.shapes) shapes_.push_back(target.shape(shape));
  for (const auto& name : source.names) names_.push_back(target.name(name));
  for (const auto& note : source.notes) {
    const auto same = [&](const profile::Note& n) {
      return n.id == note.id && n.text == note.text;
    };
    if (std::ranges::none_of(profile.notes, same)) profile.notes.push_back(note);
  }
}

profile::Launch Merger::translated(profile::Launch launch) const {
  launch.device = devices_[launch.device];
  launch.process = processes_[launch.process];
  launch.kernel = kernels_[launch.kernel];
  launch.shape = shapes_[launch.shape];
  return launch;
}

profile::Transfer Merger::translated(profile::Transfer transfer) const {
  transfer.device = devices_[transfer.device];
  transfer.process = processes_[transfer.process];
  if (transfer.peer_device != profile::no_id) transfer.peer_device = devices_[transfer.peer_device];
  return transfer;
}

template <typename Span>
Span Merger::translated(Span span) const {
  span.name = names_[span.name];
  span.process = processes_[span.process];
  return span;
}

profile::OperatorCall Merger::translated(profile::OperatorCall call) const {
  if (call.inputs != profile::no_id) call.inputs = names_[call.inputs];
  return translated<profile::OperatorCall>(call);
}

profile::QueueTimes Merger::translated(profile::QueueTimes times) const {
  times.process = processes_[times.process];
  return times;
}

template <typename Row>
void Merger::add_missing(std::vector<Row>& target, const std::vector<Row>& source) const {
  std::vector<bool> has_rows(target_->profile.processes.size());
  if (shares_processes_) {
    for (const Row& row : target) has_rows[row.process] = true;
  }
  for (const Row& row : source) {
    if (!has_rows[processes_[row.process]]) target.push_back(translated(row));
  }
}

void Merger::add_everything() {
  std::vector<profile::Id> launches;
  launches.reserve(source_->launches.size());
  for (const auto& launch : source_->launches) {
    launches.push_back(profile::append(target_->profile.launches, translated(launch)));
  }
  for (const auto& table : source_->counter_tables) add_counters(table, launches);
  add_missing_activity();
  add_missing_samples();
  add_losses();
}

void Merger::add_counters(const profile::CounterTable& table,
                          const std::vector<profile::Id>& launches) {
  profile::CounterTable copy = paired_rows(table, launches);
  if (!copy.launches.empty()) target_->profile.counter_tables.push_back(std::move(copy));
}

void Merger::add_missing_activity() {
  add_missing(target_->profile.transfers, source_->transfers);
  add_missing(target_->profile.api_calls, source_->api_calls);
  add_missing(target_->profile.ranges, source_->ranges);
  add_missing(target_->profile.operator_calls, source_->operator_calls);
  add_missing(target_->profile.queue_times, source_->queue_times);
}

void Merger::add_missing_samples() {
  // A part's own series are never at odds with each other: only earlier parts can cover its time.
  auto& target = target_->profile.sample_series;
  const std::size_t earlier = target.size();
  for (const auto& series : source_->sample_series) {
    add_uncovered_samples(target, earlier, series, devices_[series.device]);
  }
}

void Merger::add_losses() {
  for (const auto& loss : source_->losses) target_->lose(loss);
}

}  // namespace memroof::import
