#pragma once

// This folder reads memroof's own spool files, and puts a recording's together as one profile.

#include <map>
#include <string>
#include <vector>

#include "import/sites/site_table.hpp"
#include "import/sites/symbols.hpp"
#include "profile/builder.hpp"
#include "spool/reader.hpp"

namespace memroof::import::spools {

// The profile that the files of one spool folder are read into.
class Assembly {
 public:
  Assembly();

  profile::Builder builder;
  sites::SiteTable sites{builder};
  sites::Symbols symbols;
  spool::Settings settings;
  std::map<std::uint32_t, profile::Id> launcher_devices;  // by the launcher's ordinal
  std::vector<std::int64_t> cut_short_pids;
  bool has_unfinished_file = false;  // of samples, or of a process that is not even named
  // A cut may have hidden which GPUs were used, so that samples are all that shows it.
  bool keeps_all_samples = false;

  // Processes number their devices differently, so the UUID decides which one this is.
  profile::Id device(const spool::Device& facts, const std::string& uuid, const std::string& name,
                     profile::Id run = 0);
  profile::Id device(const spool::OpenclDevice& facts, const std::string& uuid,
                     const std::string& name, profile::Id run);
  // One of the launcher's. If the run file is cut before it, only its number is known.
  profile::Id sampled_device(std::uint32_t ordinal);
  // A launcher such as mpirun starts processes on other hosts too. Each host gets a run.
  profile::Id run_on(const std::string& host);
  void warn(const std::string& id, const std::string& text);

  profile::Profile finish();

 private:
  void describe_run();
  void warn_of_cut_files();
  void drop_unused_devices();
  void trim_samples_to_window();
  void match_replayed_shapes();
};

}  // namespace memroof::import::spools
