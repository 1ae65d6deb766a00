// usage: cupti_plans LIBCUPTI CHIP ARCH
// Has a real CUPTI schedule each of our plans, which needs no GPU. Prints a line for each: the
// goal, the passes, how many counters we want, and those that the chip has, with "%" after those
// that are read as a share.

#include <iostream>

#include "cupti/counter_set.hpp"
#include "metrics/plan.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): CUPTI's refusal should end the test
int main(int /*argc*/, char** argv) {
  using memroof::metrics::Goal;
  memroof::cupti::load(argv[1]);
  try {
    memroof::cupti::initialize_profiler();
  } catch (const memroof::cupti::Error& error) {
    std::cerr << error.what() << '\n';  // as it will without a driver
  }
  const auto catalog = memroof::metrics::Catalog::load();
  for (const auto& [name, goal] : {std::pair{"hbm", Goal::hbm},
                                   {"bounds", Goal::bounds},
                                   {"levels", Goal::levels},
                                   {"exact", Goal::exact}}) {
    const auto wanted =
        memroof::metrics::plan_counters(catalog, "nvidia", argv[3], goal).passes.at(0);
    memroof::cupti::CounterSet counters(
        goal == Goal::exact ? CUPTI_PROFILER_TYPE_RANGE_PROFILER : CUPTI_PROFILER_TYPE_PM_SAMPLING,
        argv[2], wanted, {});
    std::cout << name << ' ' << counters.passes() << ' ' << wanted.size();
    for (std::size_t index = 0; index < counters.names().size(); ++index)
      std::cout << ' ' << counters.names()[index] << (counters.is_share(index) ? "%" : "");
    std::cout << '\n';
  }
}
