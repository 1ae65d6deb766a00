#include <fmt/format.h>

#include <algorithm>

#include "report/text/cells.hpp"
#include "report/text/page.hpp"
#include "report/wording/loop.hpp"
#include "report/wording/places.hpp"

namespace memroof::report::text {
namespace {

using analysis::Advice;
using analysis::RankedFinding;

std::string case_lines(const Page& page, const RankedFinding& finding, bool with_saving) {
  if (finding.kernels.empty()) {
    const std::string place = place_words(finding.place, /*in_full=*/true);
    return prose(place + (place.empty() ? "" : ": ") + finding.evidence, "     - ");
  }
  const auto device = page.device_cell(finding.device);
  const auto saving_ns = std::max(finding.saving_ns, finding.deferred_saving_ns);
  return prose(
      fmt::format(
          "{}{}: {}{}",
          placed_name(finding.place, page.kernel_names[finding.kernels.front()], /*in_full=*/true),
          device.empty() || !finding.kernel ? "" : " on GPU " + device, finding.evidence,
          with_saving && saving_ns
              ? fmt::format(" ({}{})", finding.may_save_more ? "" : "up to ",
                            time_cell(page.per_step(finding.device, saving_ns)))
              : ""),
      "     - ");
}

std::string advice_lines(const Page& page, const Advice& advice, std::size_t number) {
  constexpr std::size_t usual_cases = 2;
  const std::size_t cases = advice.findings.size();
  const auto finding = [&](std::size_t i) -> const RankedFinding& {
    return page.result.findings[advice.findings[i]];
  };
  const std::string lead = advice_lead(page.result, advice);
  std::string text = prose(fmt::format("{} {} [{}]", lead, finding(0).text, finding(0).id),
                           fmt::format("{:>3}. ", number));
  if (!lead.empty())
    text.replace(text.find(lead), lead.size(), page.style.paint(lead, Tone::strong));
  const std::size_t count = page.shown(cases, usual_cases);
  for (std::size_t i = 0; i < count; ++i) {
    text += case_lines(page, finding(i), cases > 1);
  }
  if (count == cases) return text;
  return text + fmt::format("     - and {}\n",
                            counted(cases - count, finding(cases - 1).kernel        ? "other kernel"
                                                   : finding(cases - 1).saved_bytes ? "other place"
                                                                                    : "other GPU"));
}

std::string messages_section(const Page& page, std::string_view title,
                             const std::vector<Diagnostic>& messages, const std::string& mark) {
  constexpr std::size_t usual_messages = 8;
  if (messages.empty()) return {};
  const std::size_t count = page.shown(messages.size(), usual_messages);
  std::string text = heading(page.style, title);
  for (std::size_t i = 0; i < count; ++i)
    text += prose(fmt::format("{} [{}]", messages[i].text, messages[i].id), "  " + mark + " ");
  return text + page.cut_notice(messages.size() - count, "of these");
}

}  // namespace

std::string findings_section(const Page& page) {
  constexpr std::size_t usual_findings = 5;
  const auto& all = page.result.advice;
  if (all.empty()) return {};
  const std::size_t count = page.shown(all.size(), usual_findings);
  std::string text = heading(page.style, "Findings",
                             all.size() > 1 && all[1].saving_ns
                                 ? "largest saving first; savings in one kernel overlap"
                                 : "");
  for (std::size_t i = 0; i < count; ++i) text += advice_lines(page, all[i], i + 1);
  Footnotes notes;
  notes.add("'memroof explain ID' says more about an id in brackets.");
  return text + page.cut_notice(all.size() - count, "findings") + notes.draw(page.style);
}

std::string warnings_section(const Page& page) {
  return messages_section(page, "Warnings", page.result.warnings,
                          page.style.paint("!", Tone::fair));
}

std::string notes_section(const Page& page) {
  return messages_section(page, "Notes", page.result.notes, "-");
}

}  // namespace memroof::report::text
