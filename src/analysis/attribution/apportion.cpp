#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/attribution/ledger.hpp"
#include "analysis/attribution/splitter.hpp"

namespace memroof::analysis::attribution {
namespace {

// Dirty lines may leave L2 after their kernel has ended: 50 MB take 100 us even at 500 GB/s.
constexpr double write_back_ns = 100e3;
// Of the highest rate. Page tables, ECC scrubbing and the sampler's own buffer stay far below it.
constexpr double background_rate = 1e-3;

// Books the counts that no work was given.
class LeftoverBook {
 public:
  explicit LeftoverBook(Ledger& ledger) : ledger_(&ledger) {}

  void book(Span span, Nearby nearby, const Splitter& splitter) {
    if (!nearby.empty()) last_work_ns_ = span.end;
    const bool long_after_work = span.end > last_work_ns_ + write_back_ns;
    const double during_work = span.length() > 0 ? span.overlap(ledger_->work) / span.length() : 0;
    for (std::size_t counter = 0; counter < ledger_->unattributed.size(); ++counter) {
      const double count = splitter.leftover(counter);
      Unattributed& sums = ledger_->unattributed[counter];
      sums.total += count;
      ledger_->counter_entries[counter].unattributed_variance +=
          splitter.leftover_variance(counter);
      sums.during_work += during_work * count;
      const double background =
          background_rate * ledger_->counter_entries[counter].highest_rate * span.length();
      if (count > background && (long_after_work || is_steady(counter))) {
        sums.untraced += count;
        sums.untraced_during_work += during_work * count;
      }
    }
  }

 private:
  [[nodiscard]] bool is_steady(std::size_t counter) const {
    const CounterEntry& entry = ledger_->counter_entries[counter];
    return entry.steady_idle_rate > background_rate * entry.highest_rate;
  }

  Ledger* ledger_;
  double last_work_ns_ = -std::numeric_limits<double>::infinity();
};

// Sums each activity's shares at full precision until its last sample, and then books them.
class ShareBook {
 public:
  explicit ShareBook(Ledger& ledger) : ledger_(&ledger), counters_(ledger.samples.counters()) {}

  void book(Span span, Nearby nearby, const Splitter& splitter) {
    follow(nearby);
    const double concurrency = splitter.concurrency();
    for (std::size_t member = 0; member < nearby.size(); ++member) {
      if (nearby.size() > 1) {
        const double time_ns = nearby[member].span().overlap(span);
        ClassEntry& entry = ledger_->class_entries[nearby[member].group];
        open_[member].shared_ns += time_ns;
        entry.shared_ns += time_ns;
        entry.concurrent_ns += concurrency * time_ns;
      }
      for (std::size_t counter = 0; counter < counters_; ++counter) {
        Sum& sum = sums_[(member * counters_) + counter];
        const double added = splitter.variance(member, counter);
        sum.count += splitter.share(member, counter);
        // Kernels that compete slow each other, and err the same way in sample after sample.
        sum.variance += added + (2 * concurrency * std::sqrt(sum.variance * added));
      }
    }
  }

  // Makes the open sums match `nearby`, which only ever loses members and gains some at its end.
  void follow(Nearby nearby) {
    std::size_t kept = 0;
    for (std::size_t member = 0; member < open_.size(); ++member) {
      if (kept == nearby.size() || nearby[kept].item != open_[member].item) {
        close(member);
        continue;
      }
      open_[kept] = open_[member];
      for (std::size_t counter = 0; counter < counters_; ++counter) {
        sums_[(kept * counters_) + counter] = sums_[(member * counters_) + counter];
      }
      ++kept;
    }
    open_.resize(kept);
    sums_.resize(kept * counters_);
    for (const Activity& activity : nearby.subspan(kept)) open_.push_back({activity.item});
    sums_.resize(nearby.size() * counters_);
  }

 private:
  struct Open {
    Index item = 0;
    double shared_ns = 0;
  };
  struct Sum {
    double count = 0;
    double variance = 0;
  };

  // Adds to what is there, since a pre-empted launch closes several times.
  void close(std::size_t member) {
    const Index item = open_[member].item;
    ItemEntry& entry = ledger_->item_entries[item];
    const double shared =
        ItemEntry::all_of_it * open_[member].shared_ns / ledger_->running_ns(item);
    entry.shared = std::min<long>(entry.shared + std::lround(shared), ItemEntry::all_of_it);
    for (std::size_t counter = 0; counter < counters_; ++counter) {
      const Sum& sum = sums_[(member * counters_) + counter];
      const std::size_t at = ledger_->at(item, counter);
      ledger_->shares[at] += static_cast<float>(sum.count);
      ledger_->doubts[at] = PackedStdDev(ledger_->doubts[at].value() + std::sqrt(sum.variance));
    }
  }

  Ledger* ledger_;
  std::size_t counters_;
  std::vector<Open> open_;
  std::vector<Sum> sums_;  // by open activity, then counter
};

void open_entries(const FitInputs& inputs, const Idle& idle, const std::vector<Fit>& fits,
                  Ledger& ledger) {
  const std::size_t counters = fits.size();
  ledger.item_entries.resize(ledger.items.size());
  ledger.shares.resize(ledger.items.size() * counters);
  ledger.doubts.resize(ledger.items.size() * counters);
  ledger.class_entries.resize(inputs.classes.size());
  ledger.accounts.resize(inputs.classes.size() * counters);
  ledger.unattributed.resize(counters);
  for (std::size_t counter = 0; counter < counters; ++counter) {
    ledger.counter_entries.push_back(
        {.highest_rate = inputs.peak_rates[counter].value_or(fits[counter].highest_rate),
         .steady_idle_rate = idle.steady_rate(counter)});
  }
  if (inputs.timeline.size() > 0) ledger.work = inputs.timeline[0].span();
  for (Index position = 0; position < inputs.timeline.size(); ++position) {
    const Activity activity = inputs.timeline[position];
    ledger.work.end = std::max(ledger.work.end, activity.span().end);
    if (ledger.samples.missing_ns(activity.span()) > 0)
      ledger.item_entries[activity.item].touches_hole = true;
  }
}

void sum_doubts(Ledger& ledger) {
  for (Index item = 0; item < ledger.items.size(); ++item) {
    for (std::size_t counter = 0; counter < ledger.samples.counters(); ++counter) {
      const double doubt = ledger.doubts[ledger.at(item, counter)].value();
      ClassAccount& account = ledger.accounts[ledger.at(ledger.items.group(item), counter)];
      account.doubt += doubt;
      account.doubt_squared += doubt * doubt;
      ledger.counter_entries[counter].doubt += doubt;
    }
  }
}

}  // namespace

void apportion(const FitInputs& inputs, const Idle& idle, const Model& model,
               const std::vector<Fit>& fits, Ledger& ledger) {
  open_entries(inputs, idle, fits, ledger);
  Splitter splitter(inputs, idle, model, fits);
  ShareBook shares(ledger);
  LeftoverBook leftovers(ledger);
  sweep(inputs, fringe_ns, [&](std::size_t sample, Span span, Nearby nearby) {
    splitter.split(sample, span, nearby);
    shares.book(span, nearby, splitter);
    leftovers.book(span, nearby, splitter);
  });
  shares.follow({});
  sum_doubts(ledger);
}

}  // namespace memroof::analysis::attribution
