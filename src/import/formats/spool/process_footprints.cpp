#include "import/formats/spool/process_footprints.hpp"

#include "spool/stack.hpp"

namespace memroof::import::spools {

using profile::Id;
using profile::no_id;

ProcessFootprints::ProcessFootprints(Assembly& assembly)
    : builder_(&assembly.builder),
      first_footprint_(builder_->profile.footprints.size()),
      first_buffer_(builder_->profile.buffers.size()) {}

Id ProcessFootprints::last_footprint() const {
  const std::size_t count = builder_->profile.footprints.size();
  if (count == first_footprint_) throw spool::FormatError("a record belongs to no footprint");
  return static_cast<Id>(count - 1);
}

Id ProcessFootprints::buffer_numbered(std::uint32_t number) const {
  if (number >= buffer_sites_.size())
    throw spool::FormatError("a record uses a buffer that was not given");
  return static_cast<Id>(first_buffer_ + number);
}

void ProcessFootprints::add(const spool::Footprint& record, Id kernel,
                            std::optional<std::int64_t> rank) {
  static_assert(static_cast<int>(spool::Gap::failed) == static_cast<int>(profile::Gap::failed));
  accesses_.clear();
  builder_->profile.footprints.push_back(
      {static_cast<profile::FootprintWork>(
           std::min(record.work, spool::FootprintWork::other_transfer)),
       kernel, record.grid, record.block, record.occurrence, rank, record.position, record.period,
       static_cast<profile::Gap>(std::min(record.gap, spool::Gap::failed)), record.slowed_ns,
       record.cost_ns});
}

void ProcessFootprints::add(const spool::Entry& entry) {
  profile::Profile& profile = builder_->profile;
  if (entry.type == spool::Type::memory_buffer) {
    const auto buffer = entry.head<spool::MemoryBuffer>();
    profile.buffers.push_back({buffer.bytes, buffer.is_tensor != 0, buffer.is_managed != 0});
    buffer_sites_.push_back(buffer.site);
  } else if (entry.type == spool::Type::release) {
    profile.buffers[buffer_numbered(entry.head<spool::Release>().buffer)].freed_after =
        last_footprint();
  } else if (entry.type == spool::Type::extent) {
    const auto extent = entry.head<spool::Extent>();
    profile.extents.push_back({last_footprint(), buffer_numbered(extent.buffer),
                               extent.written != 0, extent.offset, extent.span_bytes,
                               extent.bytes});
  } else if (entry.type == spool::Type::instruction) {
    add_instruction(entry.head<spool::Instruction>());
  } else if (entry.type == spool::Type::cubin) {
    cubins_.emplace_back(std::string(entry.tail<spool::Cubin>()));
  }
}

void ProcessFootprints::add_instruction(const spool::Instruction& instruction) {
  profile::Access access{
      last_footprint(),
      instruction.buffer == spool::no_number ? no_id : buffer_numbered(instruction.buffer),
      instruction.written != 0};
  const sites::SourceFrame* source = instruction.cubin < cubins_.size()
                                         ? cubins_[instruction.cubin].at(instruction.address)
                                         : nullptr;
  if (source != nullptr) {
    access.file = builder_->name(spool::stored_path(source->file));
    access.line = source->line;
  }
  auto& rows = builder_->profile.accesses;
  const auto [entry, is_new] = accesses_.try_emplace(
      {access.buffer, instruction.written, access.file, access.line}, rows.size());
  if (is_new) rows.push_back(access);
  rows[entry->second].asked_bytes += instruction.asked_bytes;
  rows[entry->second].sector_bytes += instruction.sector_bytes;
}

void ProcessFootprints::finish(const ProcessSites& sites) {
  for (std::uint32_t number = 0; number < buffer_sites_.size(); ++number)
    builder_->profile.buffers[buffer_numbered(number)].site =
        sites.site_numbered(buffer_sites_[number]);
}

}  // namespace memroof::import::spools
