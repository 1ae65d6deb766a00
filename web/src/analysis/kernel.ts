// The chosen kernel: its launch shapes, where it is launched, what it needs, and its findings.

import type { Efficiency, Kernel, Shape, Size } from '../schema/analysis';
import { viewLink } from '../ui/address';
import { type Child, fill, h } from '../ui/dom';
import {
  bytes,
  count,
  counted,
  percent,
  rate,
  sentence,
  speedup,
  tenthsPercent,
  time,
} from '../ui/format';
import { fittingName, partings } from '../ui/names';
import {
  button,
  card,
  growingList,
  known,
  remarks,
  swatch,
  term,
  tile,
  warnings,
} from '../ui/parts';
import { figureColumn, nameColumn, table, textColumn } from '../ui/table';
import { footprintTables } from './footprint';
import { boundBadge, savingColumn } from './kernels';
import { meaning, methods } from './meanings';
import type { Report } from './report';
import { directionColumns, hbmColumns, type HbmOf, methodText, rateColumns } from './traffic';

/** The chosen kernel's name in the top bar, with buttons for its neighbours. */
export function chooser(report: Report, step: (by: number) => void): HTMLElement {
  const name = viewLink('kernel');
  name.setAttribute('aria-live', 'polite');
  const starts = partings(report.extras.kernels.map((each) => each.short_name));
  report.follow(() => {
    const { kernel } = report;
    fill(
      name,
      kernel
        ? [
            swatch(report.colourOf(kernel)),
            fittingName(report.nameWithDevice(kernel), starts.get(report.nameOf(kernel))),
          ]
        : 'No kernel',
    );
  });
  return h(
    'div.chooser',
    name,
    button('‹', () => step(-1), 'Previous kernel (k)'),
    button('›', () => step(1), 'Next kernel (j)'),
  );
}

function needs(efficiency: Efficiency, calls: number): Child {
  const { needed_bytes: needed, effective_pct_of_peak: ofPeak, method = '' } = efficiency;
  if (needed === null) return null;
  const covered = efficiency.calls ?? calls;
  const gain = (label: string, text: string, times: number | null, remark?: Child): Child =>
    times !== null && tile(term(label, text), speedup(times), remark);
  return [
    h(
      'dl.tiles',
      tile(
        term('Needs a call', meaning.needed),
        bytes(needed / covered),
        term(method, methods[method]),
      ),
      tile(
        term('Effective bandwidth', meaning.effective),
        known(efficiency.effective_bytes_per_s, rate),
        ofPeak != null && `${percent(ofPeak)} of peak`,
      ),
      efficiency.traffic_reduction_pct !== null &&
        tile(
          term('Wasted traffic', meaning.wasted),
          tenthsPercent(efficiency.traffic_reduction_pct),
        ),
      gain(
        'Without the waste',
        'The speed-up from moving only the needed bytes at the present rate: a target, not a limit.',
        efficiency.speedup_from_traffic,
        efficiency.target_bytes_per_s != null && `${rate(efficiency.target_bytes_per_s)} effective`,
      ),
      gain(
        'At its roof',
        'A separate speed-up, from unused bandwidth.',
        efficiency.speedup_from_saturation,
      ),
    ),
    remarks([
      efficiency.origin && sentence(`Needs are from: ${efficiency.origin}`),
      covered < calls && `They are known for ${count(covered)} of ${counted(calls, 'call')}.`,
      efficiency.fits_in_cache && "A call's data fits in the cache.",
      Number(ofPeak) > 100 && 'Above 100%: a cache served some bytes, or the needs are overstated.',
    ]),
  ];
}

function dimensions(size: number[] | null): string | undefined {
  return size?.join(' × ').replace(/( × 1)+$/, '');
}

// A part of a kernel does not repeat the kernel's reasons.
function hbmOfPart(kernel: Kernel, { traffic, calls, unknown }: Shape | Size): HbmOf {
  return { hbm: traffic.hbm, calls, unknown: { ...kernel.unknown, ...unknown } };
}

function shapes(report: Report, kernel: Kernel): HTMLElement {
  return table<Shape>({
    label: 'launch shapes',
    rows: kernel.shapes,
    pageRows: 5,
    columns: [
      { ...textColumn('Grid', (s) => dimensions(s.grid)), meaning: 'In blocks (workgroups).' },
      { ...textColumn('Block', (s) => dimensions(s.block)), meaning: 'In threads.' },
      figureColumn('Registers', (s) => s.registers, count, { meaning: 'Of one thread.' }),
      figureColumn(
        sentence(report.extras.kernels[kernel.id].lds_label).slice(0, -1),
        (s) => s.shared_bytes,
        bytes,
        {
          meaning: 'Of one block, static and dynamic.',
        },
      ),
      figureColumn('Calls', (s) => s.calls, count),
      figureColumn('A call', (s) => s.time_ns && s.time_ns / s.calls, time),
      ...hbmColumns((s: Shape) => hbmOfPart(kernel, s), ' a call'),
    ],
  });
}

function sizes(kernel: Kernel, places: string[]): HTMLElement {
  const placeOf = (size: Size): string =>
    [places[kernel.sizes.indexOf(size)], size.set_up && 'outside the main loop']
      .filter(Boolean)
      .join('; ') ||
    (places.some(Boolean) ? 'an unknown line' : `work of size ${kernel.sizes.indexOf(size) + 1}`);
  const hbmOf = (size: Size): HbmOf => hbmOfPart(kernel, size);
  return table<Size>({
    label: 'sizes',
    rows: kernel.sizes,
    pageRows: 5,
    columns: [
      {
        ...nameColumn(places.some(Boolean) ? 'Launched from' : 'Launches', kernel.sizes, placeOf),
        meaning: 'Launches that do different work are shown apart.',
      },
      figureColumn('Calls', (s) => s.calls, count),
      figureColumn('A call', (s) => s.time_ns && s.time_ns / s.calls, time),
      savingColumn(),
      ...directionColumns(hbmOf, ' a call'),
      ...rateColumns(hbmOf),
      {
        title: 'Bound',
        kind: 'word',
        cell: (s) => boundBadge({ ...s, unknown: hbmOf(s).unknown }, kernel.communication),
      },
    ],
  });
}

function findings(report: Report, kernel: Kernel): Child {
  const all = report.extras.kernels[kernel.id].findings.map((extras, i) => ({
    ...kernel.findings[i],
    ...extras,
  }));
  const item = ({ lead, place, text, evidence }: (typeof all)[number]): HTMLElement =>
    h(
      'li',
      lead && [h('strong', report.scoped(lead, kernel.device)), ' '],
      text,
      h('div.remarks', sentence(`Evidence${place && ` from ${place}`}: ${evidence}`)),
    );
  return all.length > 0 && growingList(h('ul.own-findings'), all, 2, item);
}

function detail(report: Report, kernel: Kernel): Child {
  const { hbm } = kernel.traffic;
  const extras = report.extras.kernels[kernel.id];
  const warned = new Set(report.json.warnings.map(({ text }) => text));
  return [
    kernel.name !== report.nameOf(kernel) && h('code.full-name', kernel.name),
    (kernel.shapes.length > 1 || kernel.shapes.at(0)?.grid) && shapes(report, kernel),
    (kernel.sizes.length > 1 || extras.size_places.some(Boolean)) &&
      sizes(kernel, extras.size_places),
    needs(kernel.efficiency, kernel.calls),
    footprintTables(report, kernel),
    // With one kernel, its findings are all at the top.
    report.json.kernels.length > 1 && findings(report, kernel),
    warnings(kernel.counter_problems.filter(({ text }) => !warned.has(text))),
    remarks([hbm && `How its HBM bytes were got: ${methodText(hbm)}`, hbm?.note]),
  ];
}

export function kernelView(report: Report): HTMLElement {
  const summary = h('span.muted');
  const body = h('div.stack');
  const view = card('Chosen kernel', 'kernel', summary, body);
  report.follow(() => {
    const { kernel } = report;
    view.hidden = !kernel;
    if (!kernel) return;
    const heading = view.querySelector('h2') as HTMLElement;
    fill(heading, swatch(report.colourOf(kernel)), report.nameWithDevice(kernel));
    const taking = kernel.time_ns === null ? '' : ` in ${time(kernel.time_ns)}`;
    fill(
      summary,
      counted(kernel.calls, 'call') + taking,
      ' · bound: ',
      boundBadge(kernel, kernel.communication),
    );
    fill(body, detail(report, kernel));
  });
  return view;
}
