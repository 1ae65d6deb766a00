// The roofline, with its reading in words and its roofs as a table.

import type { Kernel, Level, Roof } from '../schema/analysis';
import { chartFigure } from '../ui/chart';
import { type Child, fill, h } from '../ui/dom';
import { flopRate, plain, rate } from '../ui/format';
import { worded } from '../ui/memory';
import {
  card,
  empty,
  excessNote,
  remarks,
  share,
  swatch,
  switcher,
  term,
  unknown,
} from '../ui/parts';
import { table } from '../ui/table';
import { meaning, methods, peakSources } from './meanings';
import type { Report } from './report';
import { flopPlot, hasFlopPlot, levelStyles } from './roofline-flops';
import { hasSizePlot, sizePlot } from './roofline-sizes';
import { upperEnd } from './traffic';

/** A roof, or a level whose bytes were counted and whose limit is unknown. */
interface Row {
  label: string;
  level?: Level;
  roof?: Roof;
}

function rowsOf(report: Report, kernel: Kernel): Row[] {
  const rows: Row[] = kernel.roofs.map((roof) => ({
    label: roof.label,
    level: roof.bound === 'compute' || roof.bytes_per_s === undefined ? undefined : roof.bound,
    roof,
  }));
  const unlimited = (Object.keys(levelStyles) as Level[]).filter(
    (level) => kernel.traffic[level]?.bytes_per_s && !rows.some((row) => row.level === level),
  );
  const { lds_label: lds } = report.extras.kernels[kernel.id];
  const labelOf = (level: Level): string => (level === 'lds' ? lds : worded(level.toUpperCase()));
  return [...rows, ...unlimited.map((level) => ({ label: labelOf(level), level }))];
}

function ofLimit(roof: Roof, part: number): string | undefined {
  if (roof.bytes_per_s !== undefined) return rate(roof.bytes_per_s * part);
  return roof.flops_per_s === undefined ? undefined : flopRate(roof.flops_per_s * part);
}

function roofsTable(report: Report, kernel: Kernel, rows: Row[]): HTMLElement {
  const name = ({ label, level, roof }: Row): Child => {
    const metric =
      report.device?.glossary[level ? `${level}_bytes` : roof?.flops_per_s ? 'flops' : ''];
    const method = level ? kernel.traffic[level]?.method : kernel.flops.method;
    const text = metric
      ? `${metric.meaning} ${metric.caveat} ${methods[method ?? ''] ?? ''}`
      : "How busy the vendor's counters say that this part was.";
    return [swatch(level ? levelStyles[level].colour : 'muted'), term(label, text)];
  };
  const intensity = ({ level }: Row): number | null => (level && kernel.intensity[level]) || null;
  const noLimit = ({ level, roof }: Row): Child =>
    unknown(
      roof
        ? 'the counters give only how busy this part was'
        : kernel.unknown[`traffic.${level}.pct_of_peak`],
    );
  const achieved = (row: Row): Child => {
    const traffic = row.level && kernel.traffic[row.level];
    const high = traffic ? upperEnd(traffic) : undefined;
    const mark = high ? '<' : traffic?.upper_bound ? '≤' : '';
    const text = row.roof
      ? ofLimit(row.roof, ((high || 1) * row.roof.pct_of_roof) / 100)
      : rate((high || 1) * Number(traffic?.bytes_per_s));
    return text ? mark + text : noLimit(row);
  };
  const limit = (row: Row): Child => {
    const { roof } = row;
    const text = roof && ofLimit(roof, 1);
    return text ? term(text, `${roof.source}: ${peakSources[roof.source]}`) : noLimit(row);
  };
  const shareOf = (row: Row): Child => {
    const { roof } = row;
    if (!roof) return noLimit(row);
    const colour = roof.bound === 'compute' ? 'muted' : levelStyles[roof.bound].colour;
    return share(roof.pct_of_roof, roof.excess_cause, colour);
  };
  return table<Row>({
    label: 'roofs',
    rows,
    columns: [
      { title: 'Roof', kind: 'word', cell: name },
      rows.some(intensity) && {
        title: 'FLOP/byte',
        meaning: meaning.intensity,
        cell: (row) => intensity(row) !== null && plain(Number(intensity(row))),
      },
      { title: 'Achieved', cell: achieved },
      { title: 'Limit', cell: limit },
      { title: 'Share', cell: shareOf },
    ],
  });
}

const plots = { flops: 'By intensity', sizes: 'By size' };
type Plot = keyof typeof plots;

const howToRead: Record<Plot, string> = {
  flops:
    'Each kernel is a row of joined points, one for each level of memory, at the height of its FLOP rate. ' +
    'The gap from a point up to the slope of its colour is unused bandwidth. Points far apart show a cache at work.',
  sizes:
    'Each kernel is a point: the HBM bytes of one call, and their rate. A small call cannot reach the peak, ' +
    'since its fixed cost dominates. Larger points take more time; a triangle is an upper bound.',
};

export function rooflineView(report: Report): HTMLElement {
  let preferred: Plot = 'flops';
  let plot: Plot | undefined;
  const figure = chartFigure('Roofline', (colours, width) =>
    (plot === 'flops' ? flopPlot : sizePlot)(report, report.kernel as Kernel, colours, width),
  );
  const modes = switcher(plots, preferred, (key) => {
    preferred = key;
    update();
  });
  const words = h('div.stack');
  const view = card(
    'Roofline',
    'roofline',
    [modes, figure.save],
    h('div.columns', figure.element, words),
  );
  const update = (): void => {
    const { kernel } = report;
    view.hidden = !kernel;
    if (!kernel) return;
    const possible = { flops: hasFlopPlot(report, kernel), sizes: hasSizePlot(kernel) };
    plot = [preferred, 'flops' as const, 'sizes' as const].find((each) => possible[each]);
    modes.hidden = !(possible.flops && possible.sizes);
    const { reading, caveats } = report.extras.kernels[kernel.id];
    const rows = rowsOf(report, kernel);
    const excesses = kernel.roofs.map((roof) => excessNote(roof.excess_cause));
    fill(
      words,
      reading
        ? h('p.reading', reading)
        : empty(
            'There is no roofline for this kernel: neither its traffic nor its FLOPs could be held against a peak.',
          ),
      rows.length > 0 && roofsTable(report, kernel, rows),
      remarks([...excesses, plot && howToRead[plot]]),
      caveats.length > 0 &&
        h(
          'details.more',
          { open: plot !== 'sizes' },
          h('summary', 'Caveats, and what was not measured'),
          remarks(caveats),
        ),
    );
    figure.setShown(plot !== undefined);
  };
  report.follow(update);
  return view;
}
