#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "import/formats/spool/process_footprints.hpp"
#include "import/formats/spool/process_sites.hpp"

namespace memroof::import::spools {

// Turns one traced process's records into rows.
class ProcessRecords {
 public:
  ProcessRecords(Assembly& assembly, std::int64_t pid, std::string_view command);

  void add(const spool::Entry& entry);
  // Returns whether the process did any GPU work. If not, it is left out.
  bool finish();

 private:
  struct Name {
    std::string text;
    profile::Id kernel = profile::no_id;
    profile::Id host_name = profile::no_id;
  };

  Name& name(std::uint32_t number);
  profile::Id host_name(std::uint32_t number);
  profile::Id kernel_named(std::uint32_t number);
  profile::Id device(std::uint32_t number);
  template <typename Record>
  profile::Work work(const Record& record);

  profile::Id add_launch(const spool::Kernel& kernel, bool replayed);
  void add_counted_launch(const spool::Kernel& kernel, std::string_view counts);
  void add_footprint(const spool::Footprint& footprint);
  void add_api_call(const spool::ApiCall& call);
  void add_transfer(const spool::Transfer& transfer);
  void add_paging(const spool::Paging& paging);
  void add_opencl_commands();
  void add_opencl_command(const spool::OpenclCommand& command);
  void start_range(const spool::RangeStart& start);
  void end_range(const spool::RangeEnd& end);
  void number_launches();

  Assembly& assembly_;
  profile::Profile& profile_;
  profile::Id process_;
  profile::Id run_ = 0;
  // Where this process's rows begin.
  std::size_t first_launch_;
  std::size_t first_transfer_;
  std::vector<std::size_t> first_rows_;  // in each declared table
  std::vector<Name> names_;
  ProcessSites sites_{assembly_, assembly_.builder.profile.launches.size(),
                      assembly_.builder.profile.transfers.size()};
  ProcessFootprints footprints_{assembly_};
  std::map<std::uint32_t, profile::Id> described_devices_;
  std::map<std::uint64_t, profile::Id> counter_tables_;  // by the process's device number
  std::map<std::uint64_t, profile::Id> open_ranges_;
  std::map<std::uint32_t, std::vector<spool::OpenclCommand>> opencl_commands_;  // by device
  std::int64_t latest_ns_ = 0;
};

}  // namespace memroof::import::spools
