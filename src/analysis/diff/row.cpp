#include "analysis/diff/row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/units.hpp"

namespace memroof::analysis::diff {
namespace {

class RowMaker {
 public:
  RowMaker(Kind kind, const Work& before, const Work& after, const Basis& basis)
      : before_(before),
        after_(after),
        basis_(basis),
        before_factor_(basis.per_call ? per_call(before) : basis.before_weight),
        after_factor_(basis.per_call ? per_call(after) : 1),
        row_{.kind = kind,
             .per_call = basis.per_call,
             .before = before.side(),
             .after = after.side(),
             .before_weight = basis.before_weight} {}

  Row make() {
    add_time();
    row_.bytes = bytes_at(Level::hbm);
    row_.read_bytes = bytes_at(Level::hbm, &Traffic::read_bytes, &Traffic::read_error_bytes);
    row_.write_bytes = bytes_at(Level::hbm, &Traffic::write_bytes, &Traffic::write_error_bytes);
    row_.l2_bytes = bytes_at(Level::l2);
    row_.l1_bytes = bytes_at(Level::l1);
    row_.lds_bytes = bytes_at(Level::lds);
    if (row_.l1_bytes.verdict && before_.vendor != after_.vendor) {
      row_.l1_bytes.verdict = Unknown("the vendors count L1 bytes differently");
    }
    if (row_.bytes.verdict && one_is_an_upper_bound(Level::hbm)) {
      row_.notes.push_back(
          fmt::format("The bytes {} are only an upper bound.",
                      before_.traffic[Level::hbm]->upper_bound ? "before" : "after"));
    }
    add_rate();
    add_split();
    return std::move(row_);
  }

 private:
  using Part = Known<double> Traffic::*;
  using ErrorPart = std::optional<double> Traffic::*;

  static double per_call(const Work& work) { return 1 / static_cast<double>(work.calls); }

  static void judge(Change& change, double error, double allowance) {
    const double difference = *change.after - *change.before;
    change.error = error;
    change.noise = std::hypot(error, allowance);
    change.verdict = difference > 0 ? Verdict::higher : Verdict::lower;
    // Totals that were scaled by call counts agree only to rounding.
    constexpr double rounding = 1e-12;
    if (std::abs(difference) <= change.noise + rounding * *change.before) {
      change.verdict = Verdict::same;
    }
  }

  static Change change_of(const Known<Estimate>& before, const Known<Estimate>& after,
                          double floor_pct) {
    Change change;
    if (before) change.before = before->value;
    if (after) change.after = after->value;
    if (before && after) {
      judge(change, std::hypot(before->error, after->error),
            std::max({before->assumed, after->assumed, floor_pct / 100 * before->value}));
    } else if (before || after) {
      change.verdict = Unknown(after ? fmt::format("before, {}", before.why())
                                     : fmt::format("after, {}", after.why()));
    } else {
      change.verdict =
          before.why() == after.why()
              ? before.unknown()
              : Unknown(fmt::format("before, {}; after, {}", before.why(), after.why()));
    }
    return change;
  }

  [[nodiscard]] Known<Estimate> time_of(const Work& work, double factor) const {
    return work.time_ns.transform([&](Estimate time_ns) {
      return row_.kind == Kind::step ? median_time(work.times_ns) : time_ns.times(factor);
    });
  }

  void add_time() {
    row_.time_ns = change_of(time_of(before_, before_factor_), time_of(after_, after_factor_),
                             basis_.noise.time_pct);
    if (!row_.time_ns.verdict) return;
    if (row_.kind == Kind::step) {
      row_.has_spread = before_.times_ns.size() > 1 && after_.times_ns.size() > 1;
      row_.effect_ns =
          (*row_.time_ns.after - *row_.time_ns.before) * static_cast<double>(after_.calls);
    } else {
      row_.has_spread = before_.has_spread() && after_.has_spread();
      row_.effect_ns = after_.known_ns() - basis_.before_weight * before_.known_ns();
    }
    row_.stall_ns = after_.left_out_ns - before_.left_out_ns;
    if (row_.kind != Kind::kernel && row_.kind != Kind::transfer) return;
    for (const Work* work : {&before_, &after_}) {
      if (work->left_out_ns <= basis_.noise.time_pct / 100 * work->known_ns()) continue;
      row_.notes.push_back(fmt::format("A stall of {} {} is left out.",
                                       support::format_time(work->left_out_ns),
                                       work == &after_ ? "after" : "before"));
    }
  }

  [[nodiscard]] bool one_is_an_upper_bound(Level level) const {
    return before_.traffic[level]->upper_bound != after_.traffic[level]->upper_bound;
  }

  [[nodiscard]] Change bytes_at(Level level, Part part = &Traffic::bytes,
                                ErrorPart part_error = &Traffic::error_bytes) const {
    const auto figure = [&](const Work& work, double factor) -> Known<Estimate> {
      const auto& traffic = work.traffic[level];
      if (!traffic) return traffic.unknown();
      return (*traffic.*part).transform([&](double bytes) {
        return Estimate{bytes, (*traffic.*part_error).value_or(0)}.times(factor);
      });
    };
    Change change = change_of(figure(before_, before_factor_), figure(after_, after_factor_),
                              basis_.noise.bytes_pct);
    if (level != Level::hbm && change.verdict && one_is_an_upper_bound(level)) {
      change.verdict = Unknown("one run's count is only an upper bound");
    }
    return change;
  }

  void add_rate() {
    const Change& bytes = row_.bytes;
    const Change& time = row_.time_ns;
    Change& rate = row_.bytes_per_s;
    if (bytes.before && time.before > 0) rate.before = *bytes.before / *time.before * 1e9;
    if (bytes.after && time.after > 0) rate.after = *bytes.after / *time.after * 1e9;
    rate.verdict = Unknown("it took no time");
    if (!time.verdict) rate.verdict = time.verdict;
    if (!bytes.verdict) rate.verdict = bytes.verdict;
    if (!bytes.verdict || !time.verdict || !rate.before || !rate.after) return;
    // To first order, the later rate moves by this much for each byte and each nanosecond.
    const double per_byte = 1e9 / *time.after;
    const double per_ns = *rate.after / *time.after;
    const double allowance_ns = std::sqrt(time.noise * time.noise - time.error * time.error);
    judge(rate, std::hypot(bytes.error * per_byte, time.error * per_ns), allowance_ns * per_ns);
  }

  void add_split() {
    const Change& bytes = row_.bytes;
    const Change& time = row_.time_ns;
    if (!row_.bytes_per_s.verdict) {
      row_.split = row_.bytes_per_s.verdict.unknown();
      return;
    }
    const auto vague = [](const Work& work) {
      return 2 * work.traffic[Level::hbm]->error_bytes.value_or(0) >= *work.bytes();
    };
    if (vague(before_) || vague(after_)) {
      row_.split = Unknown("its bytes cannot be told from zero");
      return;
    }
    // Even PCIe moves this within the microsecond that any call takes.
    constexpr double negligible_bytes = 64e3;
    const auto slight = [](const Work& work) {
      return *work.bytes() < negligible_bytes * static_cast<double>(work.calls);
    };
    if (slight(before_) && slight(after_)) {
      row_.split = Unknown("it moves too few bytes for them to explain its time");
      return;
    }
    // The logarithmic mean shares the change between two factors with no remainder, and gives the
    // same shares whichever run comes first.
    const double growth = std::log(*time.after / *time.before);
    const double mean_ns = growth == 0 ? *time.before : (*time.after - *time.before) / growth;
    const double traffic_growth = std::log(*bytes.after / *bytes.before);
    const Split::Parts parts{mean_ns * traffic_growth, mean_ns * (growth - traffic_growth)};
    Split split{*bytes.before / *bytes.after, *row_.bytes_per_s.after / *row_.bytes_per_s.before,
                parts};
    if (-std::min(parts.from_traffic_ns, parts.from_rate_ns) >= *time.before)
      split.parts =
          Unknown("the factors pull so far apart that one would save more than all the time");
    row_.split = split;
    if (time.verdict == Verdict::same) return;
    const Verdict rate = *row_.bytes_per_s.verdict;
    const bool by_traffic = bytes.verdict == time.verdict;
    const bool by_rate = rate != Verdict::same && rate != time.verdict;
    if (by_traffic) row_.cause = by_rate ? Cause::both : Cause::traffic;
    if (!by_traffic && by_rate) row_.cause = Cause::rate;
  }

  const Work& before_;
  const Work& after_;
  const Basis& basis_;
  double before_factor_;
  double after_factor_;
  Row row_;
};

}  // namespace

Row compare_work(Kind kind, const Work& before, const Work& after, const Basis& basis) {
  return RowMaker(kind, before, after, basis).make();
}

}  // namespace memroof::analysis::diff
