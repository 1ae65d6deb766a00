#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/footprint_result.hpp"
#include "analysis/memory_chart.hpp"
#include "analysis/speed_of_light.hpp"
#include "analysis/traffic.hpp"
#include "devices/hardware.hpp"
#include "profile/profile.hpp"

namespace memroof::analysis {

using Levels = PerLevel<Known<Traffic>>;

struct Flops {
  Known<double> total;  // vector and matrix
  Known<double> fp64;   // these three on the vector pipes
  Known<double> fp32;
  Known<double> fp16;
  Known<double> matrix;
  Method method = Method::counted;
  bool lower_bound = false;  // some types were not counted
  std::string note;          // caveats, as sentences
};

enum class Bound : std::uint8_t { lds, l1, l2, hbm, compute, latency, launch, migration };
std::string_view name_of(Bound bound);
inline constexpr PerLevel<Bound> bound_at{{Bound::lds, Bound::l1, Bound::l2, Bound::hbm}};

// Of a theoretical peak, the share that the best kernels reach.
inline constexpr double attainable_pct_of_peak = 90;

// One limit of the machine, and how near a kernel came to it.
struct Roof {
  Bound bound = Bound::hbm;
  std::string label;            // "HBM", "FP64 vector"
  std::optional<double> limit;  // bytes or operations a second; none where only a share is known
  devices::PeakSource source = devices::PeakSource::derived;
  double pct = 0;  // the kernel's rate as a share of the limit
  double error_pct = 0;
  std::string excess_cause;  // a clause, set whenever the share is above 100%
  bool matrix_units = false;
  bool of_busiest_unit = false;  // the share is that of whichever part of the level is busiest
  double sharers = 1;  // launches of the kernel that ran at once, and so divided this roof

  [[nodiscard]] bool measured() const { return source == devices::PeakSource::measured; }
  // 1 for a kernel that runs as fast as this roof allows in practice.
  [[nodiscard]] double nearness() const {
    return sharers * pct / (measured() ? 100 : attainable_pct_of_peak);
  }
};

struct Roofline {
  std::vector<Roof> roofs;  // the nearest first, but see roofline::sort_roofs
  Known<double> flops_per_s;
  PerLevel<Known<double>> intensity;  // FLOPs a byte

  std::string order_note;  // set where L2 and HBM show neither reuse nor an inversion

  // The nearest roof of that kind, or null.
  [[nodiscard]] const Roof* roof(Bound bound) const;
};

struct Efficiency {
  Known<double> speedup_from_saturation;  // if it reached its nearest roof

  // The rest needs the bytes that the work had to move, and covers the calls whose needs are known.
  std::uint64_t calls = 0;
  Method method = Method::declared;
  std::string origin;  // the rule or the operator
  Known<double> needed_bytes;
  Known<double> needed_read_bytes;
  Known<double> needed_write_bytes;
  Known<double> effective_bytes_per_s;
  Known<double> effective_pct_of_peak;
  Known<double> fetch_efficiency_pct;
  Known<double> write_efficiency_pct;
  Known<double> traffic_reduction_pct;
  Known<double> speedup_from_traffic;
  Known<double> target_bytes_per_s;  // the effective bandwidth without the wasted traffic
  Known<double> target_pct_of_peak;
  bool fits_in_cache = false;
  bool overstated = false;  // more than HBM moved, or could have
};

// Named numbers, of which any may be missing: {"gaps_ns", 1.5e6}.
using Figures = std::vector<std::pair<const char*, std::optional<double>>>;

// Where work was issued, in its author's terms. An empty text is unknown.
struct Place {
  std::string part;  // of the program: a module's class, or a function that a module calls
  std::string line;  // "modeling_llama.py:66": the innermost outside any framework
  std::string
      caller;  // "train.py:43": the innermost outside any installed package, if that differs
  std::string operator_name;
  std::size_t other_lines = 0;  // that have some of the work too
};

struct Finding {
  std::string id;
  std::string text;                 // what happens, and what to try
  std::string evidence;             // the figures that show it
  std::optional<double> saving_ns;  // at most; none for a finding that only explains
  // In place of that, where the host limits the loop: the GPU's time that it would free.
  std::optional<double> deferred_saving_ns;
  std::optional<double> saved_bytes;  // that need not have moved
  bool may_save_more = false;         // the evidence shows only a part of the waste
  bool open_question = false;         // there may be a saving, of unknown size
  Figures figures;                    // the evidence, for scripts
  Place place;                        // of the launches that the evidence is of
};

// Shares of the whole chip's cycles.
struct Pipes {
  Known<double> tensor_pct;
  Known<double> issue_pct;
  Known<double> fp64_pct;

  static Pipes all(const Unknown& unknown) { return {unknown, unknown, unknown}; }
};

// A stretch of one long launch in which it does one thing.
struct Phase {
  double from_ns = 0;  // from the clock's origin
  double to_ns = 0;
  Known<Traffic> hbm;
  Pipes pipes;
  Known<Bound> bound;
};

// Who can change a kernel's code.
enum class Author : std::uint8_t {
  user,
  framework,  // one simple operator, which a user can fuse with others or avoid
  library,    // tuned or generated: a user chooses only its problem
};

// How launches ran beside other work, as shares of their time.
struct Company {
  double alone = 1;    // with no other kernel; launches of its own kernel divide that time
  double crowded = 0;  // beside other kernels
  double sharers = 1;  // how many launches of its own kernel ran at once
  double paging = 0;   // while the driver served page faults
};

// What is known of any set of launches.
struct LaunchTotals {
  std::uint64_t calls = 0;
  Known<double> time_ns;
  Levels traffic;
};

struct ShapeResult : LaunchTotals {
  profile::Shape shape;
};

// What was measured of launches of one kernel on one device.
struct MeasuredKernel : LaunchTotals {
  std::string name;
  std::string mangled_name;
  profile::Id device = 0;
  std::string vendor;          // of the device, whose words the report uses
  bool communication = false;  // a collective, which waits for other GPUs
  Author author = Author::user;
  std::vector<ShapeResult> shapes;  // longest first
  Company company;
  Pipes pipes;
  Flops flops;
  Known<FootprintResult> footprint;
  std::vector<SpeedOfLightRow> speed_of_light;
  MemoryChart memory_chart;
  std::vector<Diagnostic> counter_problems;
};

// A kernel on one device, or one of its sizes, with what follows from its measurements.
struct KernelResult : MeasuredKernel {
  profile::Id id = 0;  // its position in Result::kernels
  Roofline roofline;
  Known<Bound> bound;
  Efficiency efficiency;
  Known<double> saving_ns;                   // at most, by the best single change
  std::optional<double> deferred_saving_ns;  // as in Finding
  std::vector<Finding> findings;             // the largest saving first

  // Its launches by the size of their work, longest first, with those of the main loop apart. A
  // kernel's bound, saving and findings are drawn from these. They share its id, and have no sizes.
  std::vector<KernelResult> sizes;
  Place place;
  std::vector<profile::Id> sites;  // positions in Result::sites
  bool set_up = false;        // of a size: it lies outside the main loop that the report describes
  std::vector<Phase> phases;  // of a size: those of a typical launch, if it has several
};

}  // namespace memroof::analysis
