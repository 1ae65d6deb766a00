#include "profile/builder.hpp"

#include <algorithm>

namespace memroof::profile {

Builder::Builder(Profile begun) : profile(std::move(begun)) {
  for (Id id = 0; id < profile.kernels.size(); ++id)
    kernel_ids_.emplace(profile.kernels[id].name, id);
  for (Id id = 0; id < profile.shapes.size(); ++id) shape_ids_.emplace(profile.shapes[id], id);
  for (Id id = 0; id < profile.names.size(); ++id) name_ids_.emplace(profile.names[id], id);
}

Id Builder::kernel(std::string_view name, std::string_view mangled_name) {
  if (const auto known = kernel_ids_.find(name); known != kernel_ids_.end()) return known->second;
  const Id id = append(profile.kernels, {std::string(name), std::string(mangled_name)});
  kernel_ids_.emplace(name, id);
  return id;
}

Id Builder::shape(const Shape& shape) {
  if (const auto known = shape_ids_.find(shape); known != shape_ids_.end()) return known->second;
  return shape_ids_[shape] = append(profile.shapes, shape);
}

Id Builder::name(std::string_view name) {
  if (const auto known = name_ids_.find(name); known != name_ids_.end()) return known->second;
  return name_ids_[std::string(name)] = append(profile.names, std::string(name));
}

void add_loss(Profile& profile, const Loss& loss) {
  const auto known = std::ranges::find(profile.losses, loss.id, &Loss::id);
  if (known == profile.losses.end()) {
    profile.losses.push_back(loss);
    return;
  }
  known->count += loss.count;
  if (loss.time_ns) known->time_ns = known->time_ns.value_or(0) + *loss.time_ns;
}

Profile Builder::finish() {
  std::map<Id, std::int64_t> earliest_ns;
  const auto note_start = [&](const Work& work) {
    if (!work.timed()) return;
    auto& start_ns = earliest_ns.try_emplace(profile.processes.at(work.process).run, work.start_ns)
                         .first->second;
    start_ns = std::min(start_ns, work.start_ns);
  };
  std::ranges::for_each(profile.launches, note_start);
  std::ranges::for_each(profile.transfers, note_start);
  for (const auto& [run, start_ns] : earliest_ns) profile.runs.at(run).clock_origin_ns = start_ns;
  return std::move(profile);
}

}  // namespace memroof::profile
