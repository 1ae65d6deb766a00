#include "report/diff/words.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "report/short_names.hpp"
#include "report/terminal/layout.hpp"
#include "report/text/cells.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::report::diff {
namespace {

using analysis::diff::Cause;
using support::format_time;

constexpr std::size_t longest_name = 72;

std::string factor(double ratio) {
  return ratio < 0.1 ? fmt::format("{:.2g}x", ratio)
                     : fmt::format("{:.{}f}x", ratio, ratio < 9.995 ? 2 : 1);
}

std::string cause_of(const Row& row) {
  const bool faster = row.time_ns.verdict == Verdict::lower;
  if (row.cause == Cause::idle) return faster ? "less idle time" : "more idle time";
  if (row.cause == Cause::transfers) return faster ? "shorter transfers" : "longer transfers";
  const char* traffic = faster ? "fewer bytes" : "more bytes";
  const char* rate = faster ? "a higher rate" : "a lower rate";
  if (row.cause == Cause::both) return fmt::format("{} and {}", traffic, rate);
  return row.cause == Cause::traffic ? traffic : rate;
}

std::string time_answer(const Row& row) {
  const Change& time = row.time_ns;
  const std::string times =
      fmt::format("{} to {}", format_time(*time.before), format_time(*time.after));
  if (time.verdict == Verdict::same) {
    std::string text = fmt::format("no change beyond noise ({})", times);
    if (row.bytes.differs() && row.bytes.change_pct()) {
      text += ", but bytes " + signed_pct(*row.bytes.change_pct());
    }
    return text;
  }
  const bool faster = time.verdict == Verdict::lower;
  return fmt::format(
      "{} {} ({}){}", factor(faster ? *time.before / *time.after : *time.after / *time.before),
      faster ? "faster" : "slower", times, row.cause ? ", from " + cause_of(row) : "");
}

std::string split_sentence(const Row& row) {
  const auto& split = *row.split;
  const auto part = [&](double from_ns, const char* gain, const char* loss, double speedup) {
    const char* cause = speedup >= 1 ? gain : loss;
    if (!split.parts) return fmt::format("{} gave a factor of {}", cause, factor(speedup));
    return fmt::format("{} {} {} ({})", cause, speedup >= 1 ? "saved" : "cost",
                       format_time(std::abs(from_ns)), factor(speedup));
  };
  const auto [traffic_ns, rate_ns] = split.parts ? *split.parts : analysis::diff::Split::Parts{};
  std::string traffic = part(traffic_ns, "Fewer bytes", "More bytes", split.speedup_from_traffic);
  std::string rate = part(rate_ns, "a higher rate", "a lower rate", split.speedup_from_rate);
  if (row.cause && !row.bytes.differs()) traffic = "The bytes are the same within noise";
  if (row.cause && !row.bytes_per_s.differs()) rate = "the rate is the same within noise";
  const char* each = row.kind == Kind::step ? " in each step" : " in each call";
  return fmt::format("{}{}, and {}.", traffic, row.per_call ? each : "", rate);
}

}  // namespace

Names::Names(const Comparison& comparison) {
  std::vector<std::string_view> names;
  for (const auto& row : comparison.kernels) {
    names.insert(names.end(), row.after.names.begin(), row.after.names.end());
    // Another spelling of the same name would only add hints to both.
    if (row.matched_by >= analysis::diff::MatchedBy::site) {
      names.insert(names.end(), row.before.names.begin(), row.before.names.end());
    }
  }
  for (const auto& lone : comparison.unmatched) {
    if (lone.kind == Kind::kernel) names.emplace_back(lone.side.names.front());
  }
  const auto shortened = short_names(names, longest_name);
  for (std::size_t i = 0; i < names.size(); ++i) kernels_[names[i]] = shortened[i];
}

std::string Names::of(Kind kind, const std::string& name) const {
  if (kind == Kind::code && name.empty()) return "(unknown)";
  const auto found = kind == Kind::kernel ? kernels_.find(name) : kernels_.end();
  return found == kernels_.end() ? cut_to(support::printable(name), longest_name) : found->second;
}

std::string Names::of(const Row& row) const {
  return group_name(of(row.kind, row.name), row.after.names.size());
}

std::string signed_pct(double pct) {
  const double size = std::abs(pct);
  if (size < 0.05) return "0%";
  if (size >= 9999.5) return factor(1 + pct / 100);
  // A fall to a small part of the whole is not a fall to nothing.
  if (pct < -99.5 && pct > -100) return pct < -99.9 ? "-99.9%" : fmt::format("{:.1f}%", pct);
  return fmt::format("{:+.{}f}%", pct, size < 9.95 ? 1 : 0);
}

const Row& leading_row(const Comparison& comparison) {
  const Row& job = comparison.job;
  if (comparison.unit == Unit::step) return job;
  // A span holds the set-up, so it leads only if it alone has changed.
  if (job.time_ns.differs() && !comparison.busy.time_ns.differs()) return job;
  const bool only_kernels = comparison.total.time_ns.verdict == comparison.busy.time_ns.verdict;
  return only_kernels ? comparison.total : comparison.busy;
}

std::string memory_of(const Comparison& comparison) {
  for (const auto* input : {&comparison.before, &comparison.after}) {
    for (const auto& device : input->devices) {
      if (device.memory != "HBM") return std::string(device.memory);
    }
  }
  return "HBM";
}

std::string summary_of(const Comparison& comparison) {
  const Row& row = leading_row(comparison);
  std::string text = comparison.before.shortfalls.empty() && comparison.after.shortfalls.empty()
                         ? ""
                         : "Incomplete run. ";
  if (comparison.unit == Unit::step) {
    text += comparison.job_holds_idle ? "Step" : "GPU time of a step";
  } else {
    text += row.kind == Kind::total ? "Kernel time" : row.kind == Kind::busy ? "GPU time" : "Span";
    if (comparison.unit == Unit::call) text += ", scaled";
  }
  if (row.time_ns.verdict) return text + ": " + time_answer(row);
  text += fmt::format(": unknown ({})", row.time_ns.verdict.why());
  if (const auto pct = row.bytes.change_pct())
    text += "; " + memory_of(comparison) + " bytes " + signed_pct(*pct);
  return text;
}

std::string verdict_of(const Row& row) {
  const char* bytes = row.bytes.verdict == Verdict::lower ? "fewer bytes" : "more bytes";
  // Its mean call may be another mix of sizes, and so is neither faster nor slower.
  if (row.recounted) {
    const double earlier = static_cast<double>(row.before.calls) * row.before_weight;
    return static_cast<double>(row.after.calls) > earlier ? "more calls" : "fewer calls";
  }
  if (!row.time_ns.differs()) {
    if (row.bytes.differs()) return bytes;
    return row.time_ns.verdict ? "within noise" : "no times";
  }
  const bool faster = row.time_ns.verdict == Verdict::lower;
  std::string word = faster ? "faster" : "slower";
  if (!row.cause) return word;
  if (row.cause == Cause::both) return word + ": bytes, rate";
  if (row.cause == Cause::traffic) return word + ": " + bytes;
  if (row.cause != Cause::rate) return word + ": " + cause_of(row);
  return word + (faster ? ": higher rate" : ": lower rate");
}

std::string explanation_of(const Row& row) {
  if (row.recounted) {
    return row.time_ns.differs()
               ? "Its number of calls changed, so an average call may do different work."
               : "";
  }
  std::vector<std::string> sentences;
  if (row.split && row.time_ns.verdict == Verdict::same && row.bytes.differs()) {
    sentences.push_back(fmt::format("The bytes changed by {}, and the time did not follow.",
                                    signed_pct(*row.bytes.change_pct())));
  } else if (row.split && (row.cause || row.bytes.differs())) {
    sentences.push_back(split_sentence(row));
  } else if (row.split && row.time_ns.differs()) {
    sentences.emplace_back("Noise hides whether the bytes or the rate changed.");
  }
  std::vector<std::string> parts;
  const auto mention = [&](const char* what, const Change& change) {
    if (!change.differs() || !change.change_pct()) return;
    parts.push_back(fmt::format("{} {}by {}", what, parts.empty() ? "changed " : "",
                                signed_pct(*change.change_pct())));
  };
  if (row.bytes.verdict != Verdict::same) {
    mention("memory reads", row.read_bytes);
    mention("memory writes", row.write_bytes);
  }
  if (row.changed()) {
    mention("L2 bytes", row.l2_bytes);
    mention("L1 bytes", row.l1_bytes);
    mention("shared-memory bytes", row.lds_bytes);
  }
  if (!parts.empty())
    sentences.push_back(text::sentence(fmt::format("{}", fmt::join(parts, ", "))));
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace memroof::report::diff
