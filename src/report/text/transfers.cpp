// The tables of transfers: how fast they ran, and where their time went.

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/text/cells.hpp"
#include "report/text/page.hpp"
#include "support/units.hpp"

namespace memroof::report::text {
namespace {

using analysis::TransferResult;
using profile::TransferKind;

std::string transfer_label(const TransferResult& transfer) {
  const std::string_view kind = word_of(transfer.kind);
  if (transfer.kind == TransferKind::fill) return std::string(kind);
  if (transfer.kind == TransferKind::fault) return "batch of page faults";
  if (transfer.moves_nothing) return fmt::format("{}, nothing moved", kind);
  std::string label(phrase_for(transfer.direction));
  if (transfer.kind != TransferKind::copy) return fmt::format("{}, {}", kind, label);
  if (transfer.host_memory > profile::HostMemory::none)
    label.append(", ").append(word_of(transfer.host_memory));
  return label;
}

Table transfer_table(std::vector<Column> figures) {
  figures.insert(figures.begin(), {{"transfer", Align::left, true}, {"GPU"}, {"proc"}});
  return Table(std::move(figures));
}

std::vector<std::string> transfer_row(const Page& page, const TransferResult& transfer,
                                      std::vector<std::string> figures) {
  // Processes need a column where they share a device.
  const bool shared = std::ranges::any_of(page.result.transfers, [&](const TransferResult& other) {
    return other.device == transfer.device && other.process != transfer.process;
  });
  figures.insert(figures.begin(),
                 {transfer_label(transfer), page.device_cell(transfer.device),
                  shared || !page.several_devices ? page.process_cell(transfer.process) : ""});
  return figures;
}

void add_rate_notes(const Page& page, const TransferResult& transfer, Footnotes& notes) {
  if (transfer.kind == TransferKind::fault) return;
  if (transfer.moves_nothing) {
    notes.add("A map or unmap that only hands over a pointer has no rate.");
    return;
  }
  const std::string_view memory = page.result.devices[transfer.device].memory;
  if (transfer.direction == Direction::h2d || transfer.direction == Direction::d2h) {
    notes.add(fmt::format(
        "A transfer to or from the host crosses the host link: its rate is not {} bandwidth.",
        memory));
  }
  if (transfer.direction == Direction::d2d && transfer.kind == TransferKind::copy &&
      transfer.bytes_per_s) {
    notes.add(fmt::format(
        "A copy within the device reads and writes each byte, so {} moves twice its rate.",
        memory));
  }
  if (transfer.bytes_per_s && !transfer.link_bytes_per_s && transfer.direction != Direction::h2h &&
      transfer.direction != Direction::unknown) {
    notes.add("Where a link's limit is unknown, give --device or run 'memroof bench transfers'.");
  }
  if (transfer.unsized_count > 0)
    notes.add("Copies of unknown size are counted, and left out of bytes and rates.");
  notes.add_excess(transfer.excess_cause);
}

std::string rates_table(const Page& page, std::span<const TransferResult> transfers) {
  Table table = transfer_table({{"count"},
                                {"bytes"},
                                {"GB/s"},
                                {"link", Align::left},
                                {"limit"},
                                {.align = Align::left, .gap = 1},
                                {"share"}});
  Footnotes notes;
  for (const auto& transfer : transfers) {
    const bool held_to_a_limit = transfer.pct_of_link.has_value();
    table.add(transfer_row(
        page, transfer,
        {support::format_count(transfer.count),
         transfer.moves_nothing ? "-" : bytes_cell(transfer.bytes),
         gigabytes_per_s_cell(transfer.bytes_per_s), transfer.moves_nothing ? "" : transfer.link,
         held_to_a_limit ? gigabytes_per_s_cell(transfer.link_bytes_per_s) : "",
         held_to_a_limit ? transfer.link_source : "",
         held_to_a_limit ? share_cell(page.style, transfer.pct_of_link) : ""}));
    add_rate_notes(page, transfer, notes);
  }
  return table.draw(page.style) +
         page.cut_notice(page.result.transfers.size() - transfers.size(), "kinds of transfer") +
         notes.draw(page.style);
}

void add_idle_notes(const Page& page, std::span<const TransferResult> transfers, Footnotes& notes) {
  for (const auto& device : page.result.devices) {
    if (!device.idle_ns || std::ranges::count(transfers, device.id, &TransferResult::device) == 0)
      continue;
    notes.add(
        fmt::format("Of {}, {} ran kernels for {} and transfers alone for {}, and was idle for {}.",
                    time_cell(device.window_ns),
                    page.several_devices ? fmt::format("GPU {}", device.id) : "the GPU",
                    time_cell(device.kernel_ns.value_or(0)), time_cell(device.transfer_only_ns),
                    time_cell(device.idle_ns)));
  }
}

std::string times_table(const Page& page, std::span<const TransferResult> transfers) {
  if (std::ranges::none_of(transfers, [](const auto& row) {
        return row.kind != TransferKind::fill && (row.device_ns || row.api_ns);
      }))
    return {};
  const auto cell_if_known = [](std::optional<double> time_ns) {
    return time_ns ? time_cell(time_ns) : "";
  };
  Table table = transfer_table({{"in call"}, {"mean wait"}, {"on device"}, {"beside kernels"}});
  Footnotes notes;
  for (const auto& transfer : transfers) {
    table.add(transfer_row(page, transfer,
                           {cell_if_known(transfer.api_ns), cell_if_known(transfer.mean_queue_ns),
                            time_cell(transfer.device_ns), cell_if_known(transfer.overlap_ns)}));
    if (!transfer.api_ns) continue;
    notes.add(
        "These times do not add up: a blocking call includes the wait and the copy, while an "
        "asynchronous call includes neither. Rates use the time on the device.");
    if (transfer.called_count < transfer.count)
      notes.add("Transfers in a graph, or whose call was not recorded, add no time in a call.");
  }
  add_idle_notes(page, transfers, notes);
  return heading(page.style, "Time of transfers") + table.draw(page.style) + notes.draw(page.style);
}

}  // namespace

std::string transfers_section(const Page& page) {
  constexpr std::size_t usual_kinds = 8;
  const std::span all(page.result.transfers);
  if (all.empty()) return {};
  const auto shown = all.first(page.shown(all.size(), usual_kinds));
  return heading(page.style, "Copies and fills") + rates_table(page, shown) +
         times_table(page, shown);
}

}  // namespace memroof::report::text
