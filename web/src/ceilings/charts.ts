// The curves of a ceilings file.

import type { Ceilings, LatencyCurve, Measured, RateAtSize } from '../schema/generated/ceilings';
import { axis, type Chart, chartFigure, type Option } from '../ui/chart';
import { type Curve, curveChart, sizeAxis, valueAxis } from '../ui/curves';
import { h } from '../ui/dom';
import { captioned, type Figure } from '../ui/figure';
import { binaryBytes, latency, plain, rate } from '../ui/format';
import { worded } from '../ui/memory';
import { type Palette, seriesColour } from '../ui/theme';
import { tipLines } from '../ui/tooltip';

export const levelNames: Record<string, string> = {
  lds: 'Shared memory (LDS)',
  l1: 'L1',
  l2: 'L2',
  last_level: 'Last-level cache',
  hbm: 'HBM',
};

export function levelName(level: string): string {
  return worded(levelNames[level] ?? level);
}

export function readsName(share: number): string {
  return `${Math.round(100 * share)}% reads`;
}

export function spreadText(
  { low, high, samples }: Measured,
  format: (value: number) => string,
): string {
  return `${format(low)} to ${format(high)}${samples ? ` in ${samples} samples` : ''}`;
}

function rateCurve(name: string, sizes: RateAtSize[], colour: string): Curve {
  const points = sizes.map(({ bytes, bytes_per_s: figure }): Curve['points'][number] => ({
    value: [Math.log2(bytes), figure.value / 1e9],
    spread: [figure.low / 1e9, figure.high / 1e9],
    tip: () =>
      tipLines(`${name}, ${binaryBytes(bytes)}`, rate(figure.value), spreadText(figure, rate)),
  }));
  return { name, colour, points };
}

function bySize(
  curves: Curve[],
  [x, y]: string[],
  colours: Palette,
  width: number,
  more: { logY?: boolean; caches?: Ceilings['levels'] } = {},
): Chart {
  const powers = curves.flatMap(({ points }) => points.map(({ value }) => value[0]));
  const marks = more.caches?.flatMap(({ level, capacity_bytes: size }) =>
    size && size >= 2 ** Math.min(...powers) && size <= 2 ** Math.max(...powers)
      ? { at: Math.log2(size), text: `${levelName(level).split(' ')[0]}: ${binaryBytes(size)}` }
      : [],
  );
  const scale = more.logY ? { type: 'log', min: undefined } : {};
  return curveChart(
    { curves, x: sizeAxis(colours, x, powers), y: valueAxis(colours, y, scale), marks },
    colours,
    width,
  );
}

export function measuredCurve(
  { read_share: share, points }: LatencyCurve,
  colour: string,
  suffix = '',
): Curve {
  const name = readsName(share) + suffix;
  return {
    name,
    colour,
    points: points.map(({ bytes_per_s: load, latency_ns: figure }) => ({
      value: [load.value / 1e9, figure.value],
      spread: [figure.low, figure.high],
      tip: () =>
        tipLines(
          name,
          `${latency(figure.value)} at ${rate(load.value)}`,
          spreadText(figure, latency),
        ),
    })),
  };
}

export function loadChart(
  curves: Curve[],
  peak: number | null,
  colours: Palette,
  width: number,
): Chart {
  const x = axis(colours, 'Bandwidth (GB/s)', plain, { min: 0 });
  const marks = peak ? [{ at: peak / 1e9, text: `peak ${rate(peak)}` }] : [];
  if (peak) {
    const rates = curves.flatMap(({ points }) => points.map(({ value }) => value[0]));
    x.max = 1.05 * rates.reduce((a, b) => Math.max(a, b), peak / 1e9);
    x.axisLabel = { ...(x.axisLabel as Option), showMaxLabel: false };
  }
  return curveChart(
    { curves, x, y: valueAxis(colours, 'Read latency (ns)'), marks },
    colours,
    width,
  );
}

const directions: Record<string, string | undefined> = {
  h2d: 'to the device',
  d2h: 'to the host',
  d2d: 'within the device',
  both: 'both at once',
};

interface CeilingChart {
  title: string;
  caption: string;
  rows: (ceilings: Ceilings) => unknown[];
  make: (ceilings: Ceilings, colours: Palette, width: number) => Chart;
}

const charts: CeilingChart[] = [
  {
    title: 'Bandwidth by working set',
    caption:
      'The same data is read over and over. Each plateau is a level of memory, and each fall the end of a cache. A dashed line is the largest size that kept its rate.',
    rows: (c) => c.working_sets,
    make: (c, colours, width) =>
      bySize(
        [rateCurve('Read', c.working_sets, colours.blue)],
        ['Working set', 'Read bandwidth (GB/s)'],
        colours,
        width,
        { caches: c.levels },
      ),
  },
  {
    title: 'Latency under load',
    caption:
      'A pointer chase runs while other threads load HBM. Latency climbs as the queues fill.',
    rows: (c) => c.latency_curves.flatMap(({ points }) => points),
    make: (c, colours, width) => {
      const curves = c.latency_curves.map((curve, i) =>
        measuredCurve(curve, colours[seriesColour(i)]),
      );
      return loadChart(curves, c.hbm_peak_bytes_per_s, colours, width);
    },
  },
  {
    title: 'Latency by working set',
    caption: 'A pointer chase through data of this size, on an idle device.',
    rows: (c) => c.latency_by_working_set,
    make: (c, colours, width) => {
      const points = c.latency_by_working_set.map(
        ({ bytes, latency_ns: figure }): Curve['points'][number] => ({
          value: [Math.log2(bytes), figure.value],
          spread: [figure.low, figure.high],
          tip: () =>
            tipLines(binaryBytes(bytes), latency(figure.value), spreadText(figure, latency)),
        }),
      );
      return bySize(
        [{ name: 'Latency', colour: colours.blue, points }],
        ['Working set', 'Latency (ns)'],
        colours,
        width,
      );
    },
  },
  {
    title: 'HBM bandwidth by size of launch',
    caption:
      "A kernel's ceiling is read from these curves, at its own size and mix of reads and writes.",
    rows: (c) => c.hbm_mixes,
    make: (c, colours, width) => {
      const curves = c.hbm_mixes.map((mix, i) =>
        rateCurve(mix.name, mix.by_size, colours[seriesColour(i)]),
      );
      return bySize(curves, ['Bytes a launch', 'GB/s'], colours, width);
    },
  },
  {
    title: 'Copies by size',
    caption:
      'Copies to and from the host measure the host link, not HBM. A byte copied counts once.',
    rows: (c) => c.transfers,
    make: (c, colours, width) => {
      const curves = c.transfers.map(({ direction, host_memory: memory, by_size: sizes }, i) => {
        const name = [directions[direction] ?? direction, memory].filter(Boolean).join(', ');
        return rateCurve(name, sizes, colours[seriesColour(i)]);
      });
      return bySize(curves, ['Bytes a copy', 'GB/s'], colours, width, { logY: true });
    },
  },
];

export class CeilingCharts {
  readonly element: HTMLElement;
  private ceilings: Ceilings | null = null;
  private readonly parts: { chart: CeilingChart; figure: Figure; element: HTMLElement }[];

  constructor() {
    this.parts = charts.map((chart) => {
      const figure = chartFigure(worded(chart.title), (colours, width) =>
        chart.make(this.ceilings as Ceilings, colours, width),
      );
      const element = captioned(worded(chart.title), figure, h('p.remarks', worded(chart.caption)));
      return { chart, figure, element };
    });
    this.element = h(
      'div.columns',
      this.parts.map(({ element }) => element),
    );
  }

  get isEmpty(): boolean {
    return this.parts.every(({ element }) => element.hidden);
  }

  show(ceilings: Ceilings | null): void {
    if (ceilings === this.ceilings) return;
    this.ceilings = ceilings;
    for (const { chart, element } of this.parts)
      element.hidden = !ceilings || chart.rows(ceilings).length === 0;
    for (const { figure } of this.parts) figure.redraw();
  }
}
