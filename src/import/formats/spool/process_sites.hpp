#pragma once

#include <functional>
#include <string>
#include <vector>

#include "import/formats/spool/assembly.hpp"

namespace memroof::import::spools {

// Gathers what one process learned of its sites, and then gives all its work theirs.
class ProcessSites {
 public:
  // The process's work is sought from these rows on.
  ProcessSites(Assembly& assembly, std::size_t first_launch, std::size_t first_transfer);

  void add(const spool::Site& site) { sites_.push_back(site); }
  void add(const spool::Observation& observation) { observations_.push_back(observation); }
  // For the launch or transfer that was added last, from the end of its record.
  void place_in_graph(bool is_launch, std::string_view tail);
  void place_last(bool is_launch, std::uint32_t site_number);

  // `text_of` gives the file's names.
  void finish(profile::Id process, const std::function<const std::string&(std::uint32_t)>& text_of);
  // After that, the site that the file gives by this number, or no_id.
  [[nodiscard]] profile::Id site_numbered(std::uint32_t number) const;

 private:
  struct Piece {
    profile::Id row : 31;
    profile::Id is_launch : 1;
  };

  [[nodiscard]] const profile::Work& work_of(Piece piece) const;
  [[nodiscard]] const spool::Observation* observation_of(const profile::Work& work) const;
  profile::Id stack_in(const std::string& text);
  void place(Piece piece, profile::Id site);
  void place_outside_graphs(profile::Id process);

  Assembly* assembly_;
  profile::Profile* profile_;
  std::size_t first_launch_;
  std::size_t first_transfer_;
  std::vector<spool::Site> sites_;
  std::vector<profile::Id> site_ids_;
  std::vector<spool::Observation> observations_;
  // Until finish(), their sites are the file's numbers.
  std::size_t first_launch_site_;
  std::size_t first_transfer_site_;
};

}  // namespace memroof::import::spools
