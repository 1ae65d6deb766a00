// The buffers, and a kernel's own distinct bytes.

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/numbers.hpp"
#include "report/text/cells.hpp"
#include "report/text/page.hpp"
#include "support/text.hpp"

namespace memroof::report::text {
namespace {

using analysis::BufferResult;
using analysis::BufferUse;

std::string bytes_or_blank(double bytes) { return bytes > 0 ? bytes_cell(bytes) : ""; }

// The kernel that touches most of each buffer.
std::vector<std::string> main_users(const Page& page) {
  std::vector<std::string> names(page.result.buffers.size());
  std::vector<double> most(names.size());
  for (const analysis::KernelResult* size : page.ranked) {
    if (!size->footprint) continue;
    for (const BufferUse& use : size->footprint->buffers) {
      if (use.read_bytes + use.write_bytes <= most[use.buffer]) continue;
      most[use.buffer] = use.read_bytes + use.write_bytes;
      names[use.buffer] = size->place.part.empty() || size->place.part == size->place.line
                              ? page.kernel_names[size->id]
                              : support::printable(size->place.part);
    }
  }
  return names;
}

}  // namespace

std::string buffers_section(const Page& page) {
  constexpr std::size_t usual_buffers = 24;
  if (page.result.by != analysis::Grouping::buffer) return {};
  const auto bytes_of = [](const BufferResult& buffer) {
    return buffer.read_bytes + buffer.write_bytes;
  };
  std::vector<BufferResult> buffers;
  std::ranges::copy_if(page.result.buffers, std::back_inserter(buffers),
                       [&](const auto& buffer) { return bytes_of(buffer) > 0; });
  std::ranges::stable_sort(buffers, std::greater{}, bytes_of);
  const std::vector<std::string> users = main_users(page);
  const bool in_loop =
      !page.ranked.empty() && page.result.main_loop(page.ranked.front()->device) != nullptr;
  const double share = in_loop ? *page.per_step(page.ranked.front()->device, 1) : 1;
  Table table({{"buffer", Align::left},
               {"read"},
               {"written"},
               {"passes"},
               {"mostly by", Align::left, true}});
  const std::size_t count = page.shown(buffers.size(), usual_buffers);
  for (const BufferResult& buffer : std::span(buffers).first(count)) {
    table.add(
        {cut_to(support::printable(buffer.name), report_columns / 2 + 4),
         bytes_or_blank(share * buffer.read_bytes), bytes_or_blank(share * buffer.write_bytes),
         buffer.bytes > 0
             ? fmt::format("{:.1f}", share * bytes_of(buffer) / static_cast<double>(buffer.bytes))
             : "",
         users[buffer.id]});
  }
  Footnotes notes;
  notes.add(
      "A row adds up the buffers of one size from one line. 'passes' is its bytes divided by that "
      "size.");
  notes.add(
      "Each kernel counts a byte once. Kernels whose accesses cannot all be seen are left out.");
  return heading(page.style, "Buffers", in_loop ? "distinct bytes in one step" : "distinct bytes") +
         table.draw(page.style) + page.cut_notice(buffers.size() - count, "buffers") +
         notes.draw(page.style);
}

std::string footprint_text(const Page& page, const analysis::KernelResult& kernel) {
  constexpr std::size_t usual_entries = 8;
  if (page.result.buffers.empty()) return {};
  if (!kernel.footprint) return prose(fmt::format("Unknown: {}.", kernel.footprint.why()));
  const analysis::FootprintResult& footprint = *kernel.footprint;
  const auto calls = static_cast<double>(footprint.calls);
  Table buffers(
      {{"buffer, in one call", Align::left, true}, {"read"}, {"times over"}, {"written"}});
  const std::size_t count = page.shown(footprint.buffers.size(), usual_entries);
  for (const BufferUse& use : std::span(footprint.buffers).first(count)) {
    buffers.add({support::printable(use.name), bytes_or_blank(use.read_bytes / calls),
                 use.times_read() ? fmt::format("{:.1f}", *use.times_read()) : "",
                 bytes_or_blank(use.write_bytes / calls)});
  }
  std::string text =
      buffers.draw(page.style) + page.cut_notice(footprint.buffers.size() - count, "buffers");
  const bool has_lines = std::ranges::any_of(footprint.lines, &analysis::LineUse::line);
  if (footprint.lines.empty() || (!has_lines && kernel.author != analysis::Author::user))
    return text;

  std::vector<const analysis::LineUse*> largest;
  largest.reserve(footprint.lines.size());
  for (const analysis::LineUse& line : footprint.lines) largest.push_back(&line);
  std::ranges::stable_sort(largest, std::greater{}, &analysis::LineUse::sector_bytes);
  largest.resize(page.shown(largest.size(), usual_entries));
  std::ranges::sort(largest);
  Table lines({{"line", Align::left},
               {"access", Align::left},
               {"asked for"},
               {"of a sector"},
               {"buffer", Align::left, true}});
  Footnotes notes;
  for (const analysis::LineUse* line : largest) {
    lines.add(
        {line->file.empty() ? "?" : cut_to(support::printable(line->place()), report_columns / 3),
         line->written ? "store" : "load", bytes_cell(line->asked_bytes / calls),
         format_pct(line->used_pct()),
         line->buffer ? support::printable(page.result.buffers[*line->buffer].name) : ""});
    if (!has_lines)
      notes.add("'?' marks an unknown line. Compile the kernel with -lineinfo to get its lines.");
  }
  return text + "\n" + lines.draw(page.style) +
         page.cut_notice(footprint.lines.size() - largest.size(), "lines") + notes.draw(page.style);
}

}  // namespace memroof::report::text
