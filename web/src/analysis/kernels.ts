// The table of all kernels.

import type { Kernel } from '../schema/analysis';
import { type Child, h } from '../ui/dom';
import { count, counted, cut, rate, sentence, time } from '../ui/format';
import { badge, bar, card, excessNote, remarks, swatch, unknown } from '../ui/parts';
import { type Column, figureColumn, Table } from '../ui/table';
import { bounds, meaning } from './meanings';
import type { Report } from './report';
import { hbmColumns, type HbmOf } from './traffic';

export function hbmOf(kernel: Kernel): HbmOf {
  const { calls, traffic, unknown: why } = kernel;
  return { hbm: traffic.hbm, calls, unknown: why };
}

export function boundBadge(kernel: Kernel): Child {
  if (kernel.communication) {
    return badge('comm.', 'A collective waits for other GPUs, so it gets no bandwidth advice.');
  }
  return kernel.bound ? badge(kernel.bound, bounds[kernel.bound]) : unknown(kernel.unknown.bound);
}

function columnsOf(report: Report): (Column<Kernel> | false)[] {
  const longest = report.json.kernels.at(0)?.time_ns;
  const name = (k: Kernel): Child =>
    h('span', { 'data-tip': cut(k.name, 600) }, swatch(report.colourOf(k)), report.nameOf(k));
  const timeCell = (k: Kernel): Child =>
    k.time_ns === null || !longest
      ? unknown(k.unknown.time_ns)
      : h('span.share', time(k.time_ns), bar((100 * k.time_ns) / longest, report.colourOf(k)));
  return [
    { title: 'Kernel', kind: 'name', key: (k) => report.nameOf(k).toLowerCase(), cell: name },
    report.severalDevices && figureColumn('GPU', (k) => k.device, String),
    { title: 'Time', meaning: meaning.time, key: (k) => k.time_ns, cell: timeCell },
    figureColumn('Calls', (k) => k.calls, count),
    figureColumn('A call', (k) => k.time_ns && k.time_ns / k.calls, time, {
      meaning: 'The mean time of one call.',
      whyNot: (k) => k.unknown.time_ns,
    }),
    ...hbmColumns((k: Kernel) => hbmOf(k), ' a call'),
    // Where bytes were counted there is no room for it, and the chosen kernel's view has it.
    !report.json.kernels.some(({ traffic }) => traffic.hbm) &&
      figureColumn('Effective', (k) => k.efficiency.effective_bytes_per_s, rate, {
        meaning: meaning.effective,
        whyNot: (k) => k.unknown['efficiency.effective_bytes_per_s'],
      }),
    {
      title: 'Bound',
      kind: 'word',
      meaning: meaning.bound,
      key: (k) => (k.communication ? 'comm.' : k.bound),
      cell: boundBadge,
    },
    figureColumn('Saving', (k) => k.saving_ns, time, {
      meaning: meaning.saving,
      whyNot: (k) => k.unknown.saving_ns,
    }),
  ];
}

export function kernelsView(report: Report): { element: HTMLElement; search: HTMLElement } {
  const { kernels } = report.json;
  const table = new Table({
    label: 'kernels',
    rows: kernels,
    columns: columnsOf(report),
    searchText: (k) => `${k.name} ${k.mangled_name ?? ''}`,
    pick: (k) => report.choose(k),
    marked: (k) => k === report.kernel,
  });
  report.follow(() => table.reveal(report.kernel));
  const whyNoBytes = kernels.flatMap(({ unknown: why }) => why['traffic.hbm'] ?? []).slice(0, 1);
  const element = card(
    'Kernels',
    'kernels',
    kernels.length > 1 && [h('span.remarks', counted(kernels.length, 'kernel')), table.search],
    table.element,
    remarks([
      ...kernels.map(({ traffic }) => excessNote(traffic.hbm?.excess_cause)),
      ...whyNoBytes.map((why) => sentence(`Where bytes are missing: ${why}`)),
      kernels.length > 1 && 'Choose a kernel, and every view follows it. Keys: j, k and /.',
    ]),
  );
  return { element, search: table.search };
}
