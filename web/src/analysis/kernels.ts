// The table of all kernels.

import type { Kernel } from '../schema/analysis';
import { type Child, h } from '../ui/dom';
import { count, counted, cut, rate, sentence, time } from '../ui/format';
import { memory } from '../ui/memory';
import { badge, bar, card, excessNote, remarks, swatch, term, unknown } from '../ui/parts';
import { type Column, figureColumn, nameColumn, Table } from '../ui/table';
import { bounds, meaning } from './meanings';
import { isSetUp, type Report } from './report';
import { hbmColumns, type HbmOf } from './traffic';

export function hbmOf(kernel: Kernel): HbmOf {
  const { calls, traffic, unknown: why } = kernel;
  return { hbm: traffic.hbm, calls, unknown: why };
}

export function boundBadge(
  { bound, unknown: why }: Pick<Kernel, 'bound' | 'unknown'>,
  communication: boolean,
): Child {
  if (communication) {
    return badge('comm.', 'A collective waits for other GPUs, so it gets no bandwidth advice.');
  }
  if (!bound) return unknown(why.bound);
  return badge(bound === 'hbm' ? memory().toLowerCase() : bound, bounds[bound]);
}

type Saver = Pick<Kernel, 'calls' | 'time_ns' | 'saving_ns' | 'unknown'>;

/** It stands beside the time of one call, and so is of one call too. */
export function savingColumn<Row extends Saver>(): Column<Row> {
  const cell = ({ saving_ns: saving, time_ns: all, calls, unknown: why }: Row): Child => {
    if (saving === null) return unknown(why.saving_ns);
    if (saving === 0 || all === null) return time(saving / calls);
    return term(
      time(saving / calls),
      `${time(saving)} of the ${time(all)} of ${counted(calls, 'call')}`,
    );
  };
  return {
    title: 'Saving',
    meaning: `Of a mean call. ${meaning.saving}`,
    key: ({ saving_ns: saving, calls }) => saving && saving / calls,
    cell,
  };
}

/** Where in the user's code it is launched, in a few words. */
function originOf(kernel: Kernel): string {
  if (isSetUp(kernel)) return 'outside the main loop';
  const places = kernel.sizes.filter((size) => !size.set_up).map(({ place }) => place);
  const parts = [...new Set(places.map(({ part }) => part).filter(Boolean))];
  const lines = [...new Set(places.map(({ line }) => line).filter(Boolean))];
  return [...new Set(parts.length > 1 ? parts : [...parts, ...lines])].join(', ');
}

function columnsOf(report: Report): (Column<Kernel> | false)[] {
  const { kernels } = report.json;
  const longest = kernels.at(0)?.time_ns;
  const names = nameColumn(
    'Kernel',
    kernels,
    (k) => report.nameOf(k),
    (k) => k.name,
  );
  const name = (k: Kernel): Child => [
    h('span.named', swatch(report.colourOf(k)), names.cell(k)),
    originOf(k) && h('div.origin', { 'data-tip': cut(originOf(k), 600) }, originOf(k)),
  ];
  const timeCell = (k: Kernel): Child =>
    k.time_ns === null || !longest
      ? unknown(k.unknown.time_ns)
      : h('span.share', time(k.time_ns), bar((100 * k.time_ns) / longest, report.colourOf(k)));
  return [
    { ...names, cell: name },
    report.severalDevices && figureColumn('GPU', (k) => k.device, String),
    { title: 'Time', meaning: meaning.time, key: (k) => k.time_ns, cell: timeCell },
    figureColumn('Calls', (k) => k.calls, count),
    figureColumn('A call', (k) => k.time_ns && k.time_ns / k.calls, time, {
      meaning: 'The mean time of one call.',
      whyNot: (k) => k.unknown.time_ns,
    }),
    savingColumn(),
    ...hbmColumns((k: Kernel) => hbmOf(k), ' a call'),
    // Where bytes were counted there is no room for it, and the chosen kernel's view has it.
    !kernels.some(({ traffic }) => traffic.hbm) &&
      figureColumn('Effective', (k) => k.efficiency.effective_bytes_per_s, rate, {
        meaning: meaning.effective,
        whyNot: (k) => k.unknown['efficiency.effective_bytes_per_s'],
      }),
    {
      title: 'Bound',
      kind: 'word',
      meaning: meaning.bound,
      key: (k) => (k.communication ? 'comm.' : k.bound),
      always: true,
      cell: (k) => boundBadge(k, k.communication),
    },
  ];
}

export function kernelsView(report: Report): { element: HTMLElement; table: Table<Kernel> } {
  const { kernels } = report.json;
  const table = new Table({
    label: 'kernels',
    rows: kernels,
    columns: columnsOf(report),
    searchText: (k) => [report.nameOf(k), originOf(k), k.name, k.mangled_name].join(' '),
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
      report.loopSteps() !== undefined && 'Times and calls are of the whole run, with its set-up.',
      kernels.length > 1 && 'Choose a kernel, and every view follows it. Keys: j, k and /.',
    ]),
  );
  return { element, table };
}
