// The chosen kernel: its main figures, findings and launch shapes.

import type { Efficiency, Kernel, Shape } from '../schema/analysis';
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
import { button, card, known, remarks, swatch, term, tile, warnings } from '../ui/parts';
import { figureColumn, table, textColumn } from '../ui/table';
import { saving } from './findings';
import { boundBadge } from './kernels';
import { meaning, methods } from './meanings';
import type { Report } from './report';
import { hbmColumns, methodText } from './traffic';

/** The chosen kernel's name in the top bar, with buttons for its neighbours. */
export function chooser(report: Report, step: (by: number) => void): HTMLElement {
  const name = h('a', { href: '#kernel', 'aria-live': 'polite' });
  report.follow(() => {
    const { kernel } = report;
    fill(
      name,
      kernel ? [swatch(report.colourOf(kernel)), report.nameWithDevice(kernel)] : 'No kernel',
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

function shapes(report: Report, kernel: Kernel): HTMLElement {
  const hbm = hbmColumns(
    ({ traffic, calls, unknown }: Shape) => ({
      hbm: traffic.hbm,
      calls,
      unknown: { ...kernel.unknown, ...unknown },
    }),
    ' a call',
  );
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
      ...hbm,
    ],
  });
}

function detail(report: Report, kernel: Kernel): Child {
  const { hbm } = kernel.traffic;
  const warned = new Set(report.json.warnings.map(({ text }) => text));
  return [
    kernel.name !== report.nameOf(kernel) && h('code.full-name', kernel.name),
    (kernel.shapes.length > 1 || kernel.shapes.at(0)?.grid) && shapes(report, kernel),
    needs(kernel.efficiency, kernel.calls),
    // With one kernel, its findings are all at the top.
    report.json.kernels.length > 1 &&
      kernel.findings.map(({ saving_ns: ns, text, evidence }) =>
        h('p', saving(ns), text, ' ', h('span.muted', sentence(`Evidence: ${evidence}`))),
      ),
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
    fill(summary, counted(kernel.calls, 'call') + taking, ' · bound: ', boundBadge(kernel));
    fill(body, detail(report, kernel));
  });
  return view;
}
