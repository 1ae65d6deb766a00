// Copies and fills: their rate against the link that they cross, and where their time went.

import type { Transfer } from '../schema/analysis';
import type { Child } from '../ui/dom';
import { bytes, count, gigabytes, time } from '../ui/format';
import { card, excessNote, remarks, share, term, unknown } from '../ui/parts';
import { type Column, figureColumn, nameColumn, Table, textColumn } from '../ui/table';
import { peakSources } from './meanings';
import type { Report } from './report';

const directions: Record<string, string | undefined> = {
  h2d: 'host to device',
  d2h: 'device to host',
  d2d: 'within the device',
  p2p: 'device to peer',
  h2h: 'host to host',
};

function nameOf({ kind, direction, host_memory: memory, moves_nothing: idle }: Transfer): string {
  if (kind === 'fill') return kind;
  if (kind === 'fault') return 'batch of page faults';
  if (idle) return `${kind}, nothing moved`;
  const way = directions[direction ?? ''] ?? 'unknown direction';
  if (kind !== 'copy') return `${kind}, ${way}`;
  return memory && memory !== 'none' ? `${way}, ${memory}` : way;
}

function notesOn(transfer: Transfer): (string | false)[] {
  if (transfer.kind === 'fault') return [];
  if (transfer.moves_nothing) return ['A map or unmap that only hands over a pointer has no rate.'];
  const { direction, kind } = transfer;
  return [
    (direction === 'h2d' || direction === 'd2h') &&
      'A transfer to or from the host crosses the host link: its rate is not HBM bandwidth.',
    direction === 'd2d' &&
      kind === 'copy' &&
      'A copy within the device reads and writes each byte, so HBM moves twice its rate.',
    transfer.unsized_count > 0 &&
      'Copies of unknown size are counted, and left out of bytes and rates.',
    transfer.api_ns !== null &&
      'The times do not add up: a blocking call holds the wait and the copy, and an asynchronous one neither.',
    excessNote(transfer.excess_cause),
  ];
}

type TimeKey = 'api_ns' | 'mean_queue_ns' | 'device_ns' | 'overlap_ns';

function timeColumn(title: string, key: TimeKey, meaning: string): Column<Transfer> {
  return figureColumn(title, (t) => t[key], time, { meaning, whyNot: (t) => t.unknown[key] });
}

export function transfersView(report: Report): Child {
  const rows = [...report.json.transfers, ...report.json.fills];
  if (rows.length === 0) return null;
  const limit = (t: Transfer): Child =>
    t.link_bytes_per_s === null
      ? unknown(t.unknown.link_bytes_per_s)
      : term(
          gigabytes(t.link_bytes_per_s),
          `${t.link_source}: ${peakSources[t.link_source ?? ''] ?? ''}`,
        );
  const table = new Table<Transfer>({
    label: 'transfers',
    rows,
    columns: [
      nameColumn('Transfer', rows, nameOf),
      report.severalDevices && figureColumn('GPU', (t) => t.device, String),
      rows.some((t) => t.process !== rows[0].process) &&
        figureColumn('Process', (t) => t.process, String),
      figureColumn('Count', (t) => t.count, count),
      figureColumn('Bytes', (t) => (t.moves_nothing ? null : t.bytes), bytes, {
        meaning: 'The sizes that the program asked for.',
        whyNot: (t) => (t.moves_nothing ? 'nothing moved' : t.unknown.bytes),
      }),
      figureColumn('GB/s', (t) => t.bytes_per_s, gigabytes, {
        meaning: 'Those bytes over the time on the device.',
        whyNot: (t) => t.unknown.bytes_per_s,
      }),
      textColumn('Link', (t) => (t.moves_nothing ? null : t.link)),
      {
        title: 'Limit',
        meaning: "The link's limit in GB/s.",
        key: (t) => t.link_bytes_per_s,
        always: true,
        cell: limit,
      },
      {
        title: 'Of link',
        key: (t) => t.pct_of_link,
        cell: (t) =>
          t.pct_of_link === null
            ? unknown(t.unknown.pct_of_link)
            : share(t.pct_of_link, t.excess_cause),
      },
      timeColumn('In call', 'api_ns', "The host's time in the API calls."),
      timeColumn('Mean wait', 'mean_queue_ns', 'From being issued to running.'),
      timeColumn('On device', 'device_ns', 'The time that the transfers ran.'),
      timeColumn('Beside kernels', 'overlap_ns', 'Of that time, how much a kernel ran too.'),
    ],
    marked: (t) => report.severalDevices && t.device === report.deviceId,
  });
  report.follow(() => table.reveal());
  return card('Transfers', 'transfers', null, table.element, remarks(rows.flatMap(notesOn)));
}
