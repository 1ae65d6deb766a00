#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>

namespace memroof::guest::sites {

// Decides when to learn. A spell of learning lasts until the program has repeated itself for one
// whole step. Another starts when work comes in an order that no spell has seen, and now and then
// in any case, since other code may launch the same kernels.
class Schedule {
 public:
  // The first spell starts at once.
  explicit Schedule(std::int64_t now_ns = 0) : began_ns_(now_ns) {}

  [[nodiscard]] bool learning() const { return learning_ || captures_ > 0; }
  [[nodiscard]] std::uint32_t spell() const { return spell_; }

  // A call in a spell. `key` stands for its site and its kernel, and is 0 if the site was missed.
  // `spent_ns` is all the time that learning has taken.
  void observe(std::size_t key, std::int64_t now_ns, std::int64_t spent_ns);

  // Work outside graphs, mostly in the order of its stream. `call` numbers the program's calls.
  // `spell` is that which observed it, or 0.
  void notice(std::uint32_t stream, std::uint64_t call, std::size_t kernel, std::uint32_t spell);

  // Starts a spell if one is due.
  void tick(std::int64_t now_ns, std::int64_t spent_ns);

  // A graph's nodes get their sites only as it is captured, so every capture is observed whole.
  void begin_capture();
  void end_capture() { captures_ -= captures_ > 0 ? 1 : 0; }

 private:
  struct Latest {
    std::uint64_t call = 0;
    std::size_t kernel = 0;
    std::uint32_t spell = 0;
  };

  [[nodiscard]] std::int64_t allowance_ns(std::int64_t now_ns) const;

  std::int64_t began_ns_;
  bool learning_ = true;
  int captures_ = 0;
  std::uint32_t spell_ = 1;
  std::int64_t spell_limit_ns_ = allowance_ns(began_ns_) / 2;  // of all the time spent
  std::int64_t next_check_ns_ = 0;
  std::int64_t check_wait_ns_ = 250'000'000;
  std::uint64_t patience_ = 64;  // the fewest repeated calls that end a spell

  // These four are of the present spell.
  std::unordered_map<std::size_t, std::uint64_t> last_calls_;
  std::uint64_t calls_ = 0;
  std::uint64_t repeated_calls_ = 0;
  std::uint64_t longest_period_ = 0;

  std::unordered_map<std::uint32_t, Latest> streams_;
  std::unordered_set<std::size_t> seen_;  // kernels, and pairs of them that follow each other
  bool has_unobserved_work_ = false;
  bool has_new_work_ = false;
};

}  // namespace memroof::guest::sites
