// The hierarchical roofline: a slope for each level of memory under the compute ceiling, and each
// kernel as one point a level. The roofs are the chosen kernel's, since they depend on its mix.

import type { Kernel, Level } from '../schema/analysis';
import {
  axis,
  besideLabels,
  type Chart,
  type Datum,
  grid,
  label,
  type Option,
  plainLine,
  powersAround,
} from '../ui/chart';
import { cut, flopRate, plain, prefixed, rate } from '../ui/format';
import { worded } from '../ui/memory';
import type { Colour, Palette } from '../ui/theme';
import { tipLines } from '../ui/tooltip';
import type { Report } from './report';

export const levelStyles: Record<Level, { colour: Colour; symbol: string }> = {
  lds: { colour: 'pink', symbol: 'diamond' },
  l1: { colour: 'green', symbol: 'triangle' },
  l2: { colour: 'vermilion', symbol: 'rect' },
  hbm: { colour: 'blue', symbol: 'circle' },
};
const levels = Object.keys(levelStyles) as Level[];

const height = 420;
const mostOtherKernels = 24;
const letterWidth = 7;

interface Slope {
  level: Level;
  label: string;
  bytesPerS: number;
}

interface Ceiling {
  label: string;
  flopsPerS: number;
}

function flopsPerS(kernel: Kernel): number {
  return kernel.flops_per_s ?? 0;
}

function slopesOf(kernel: Kernel): Slope[] {
  return kernel.roofs
    .flatMap(({ bound, label: name, bytes_per_s: bytesPerS }) =>
      bound !== 'compute' && bytesPerS ? { level: bound, label: name, bytesPerS } : [],
    )
    .sort((a, b) => b.bytesPerS - a.bytesPerS);
}

// A point's height counts all pipes, so the ceiling is where this mix would fill the fullest.
function ceilingOf(report: Report, kernel: Kernel): Ceiling | undefined {
  const roof = kernel.roofs.find((each) => each.flops_per_s && each.pct_of_roof > 0);
  if (!roof?.flops_per_s) return undefined;
  const level = (100 * flopsPerS(kernel)) / roof.pct_of_roof;
  const mixed = level > 1.002 * roof.flops_per_s;
  return { label: roof.label + (mixed ? ' with its other FLOPs' : ''), flopsPerS: level };
}

function pointsOf(kernel: Kernel): { level: Level; intensity: number }[] {
  return levels
    .map((level) => ({ level, intensity: kernel.intensity[level] ?? 0 }))
    .filter(({ intensity }) => intensity > 0)
    .sort((a, b) => a.intensity - b.intensity);
}

export function hasFlopPlot(report: Report, kernel: Kernel): boolean {
  return flopsPerS(kernel) > 0 && pointsOf(kernel).length > 0 && slopesOf(kernel).length > 0;
}

/** The logarithmic axes, and the pixels of a place on them. */
class Plane {
  readonly x: [number, number];
  readonly y: [number, number];

  constructor(
    intensities: number[],
    rates: number[],
    private readonly width: number,
  ) {
    this.x = powersAround(intensities, 0.3);
    this.y = powersAround(rates, 0.07);
  }

  left(intensity: number): number {
    const part = (Math.log10(intensity) - this.x[0]) / (this.x[1] - this.x[0]);
    return grid.left + part * (this.width - grid.left - grid.right);
  }

  top(flops: number): number {
    const part = (this.y[1] - Math.log10(flops)) / (this.y[1] - this.y[0]);
    return grid.top + part * (height - grid.top - grid.bottom);
  }

  /** The intensity at which a slope enters the plot. */
  entry({ bytesPerS }: Slope): number {
    return Math.max(10 ** this.x[0], 10 ** this.y[0] / bytesPerS);
  }
}

// Each name lies along its slope, clear of the row of points at `rowY` if there is room under the
// ceiling. It goes below its line if only that side is free.
function slopeLabels(
  slopes: Slope[],
  plane: Plane,
  [ceilingY, rowY]: number[],
  colours: Palette,
): Option[] {
  const angle = Math.atan2(plane.top(1) - plane.top(10), plane.left(10) - plane.left(1));
  const offset = ({ bytesPerS }: Slope): number => plane.top(bytesPerS) * Math.cos(angle);
  const progress = (x: number, y: number): number => x * Math.cos(angle) - y * Math.sin(angle);
  const placed: { across: number; end: number }[] = [];
  return slopes.map((slope) => {
    const text = `${slope.label} ${rate(slope.bytesPerS)}`;
    const gaps = slopes.map((other) => offset(other) - offset(slope));
    const crowded = (side: number): boolean =>
      gaps.some((gap) => side * gap > 3 && side * gap < 17);
    const below = crowded(-1) && !crowded(1);
    const across = offset(slope) + (below ? 9 : -9);
    const [x, y] = [
      plane.left(plane.entry(slope)),
      plane.top(plane.entry(slope) * slope.bytesPerS),
    ];
    const inTheWay = placed.filter((other) => Math.abs(other.across - across) < 14);
    const length = letterWidth * text.length;
    const reach = (level: number): number => (y - level) / Math.sin(angle);
    let along = Math.max(20, ...inTheWay.map(({ end }) => end - progress(x, y)));
    const crosses = along < reach(rowY - 12) && along + length > reach(rowY + 26);
    if (crosses && reach(rowY - 12) + length < reach(ceilingY)) along = reach(rowY - 12);
    placed.push({ across, end: progress(x, y) + along + length + 8 });
    const [side, colour] = [below ? 9 : -9, colours[levelStyles[slope.level].colour]];
    return label(
      text,
      x + along * Math.cos(angle) + side * Math.sin(angle),
      y - along * Math.sin(angle) + side * Math.cos(angle),
      colour,
      {
        rotation: angle,
        verticalAlign: 'middle',
        fontWeight: 600,
        stroke: colours.card,
        lineWidth: 3,
      },
    );
  });
}

// Points that nearly coincide share a label.
function pointLabels(report: Report, kernel: Kernel, plane: Plane, colours: Palette): Option[] {
  const groups: { x: number; text: string }[] = [];
  for (const { level, intensity } of pointsOf(kernel)) {
    const name =
      level === 'lds'
        ? report.extras.kernels[kernel.id].lds_label.split(' ')[0]
        : worded(level.toUpperCase());
    const [x, last] = [plane.left(intensity), groups.at(-1)];
    if (last && x - last.x < (letterWidth * (last.text.length + name.length)) / 2 + 6) {
      Object.assign(last, { x: (last.x + x) / 2, text: `${last.text}, ${name}` });
    } else {
      groups.push({ x, text: name });
    }
  }
  const y = plane.top(flopsPerS(kernel)) + 10;
  const style = { align: 'center', verticalAlign: 'top', stroke: colours.card, lineWidth: 3 };
  return groups.map(({ x, text }) => label(text, x, y, colours.ink, style));
}

function kernelSeries(report: Report, kernel: Kernel, colours: Palette): Option {
  const chosen = kernel === report.kernel;
  const flops = flopsPerS(kernel);
  // A point that would hide the one before it is drawn within it.
  const size = (i: number, all: { intensity: number }[]): number => {
    if (!chosen) return 8;
    return i > 0 && all[i].intensity < 1.1 * all[i - 1].intensity ? 9 : 16;
  };
  const data = pointsOf(kernel).map(({ level, intensity }, i, all): Datum => ({
    value: [intensity, flops],
    symbolSize: size(i, all),
    symbol: levelStyles[level].symbol,
    itemStyle: {
      color: colours[levelStyles[level].colour],
      opacity: chosen ? 1 : 0.45,
      borderColor: colours.card,
      borderWidth: chosen ? 1 : 0,
    },
    tip: () =>
      tipLines(
        report.nameOf(kernel),
        `${plain(intensity)} FLOP/byte at ${worded(level.toUpperCase())}`,
        flopRate(flops),
      ),
    pick: () => report.choose(kernel),
  }));
  const lineStyle = { color: chosen ? colours.ink : colours.grey, width: chosen ? 1.5 : 0.75 };
  return { type: 'line', data, showAllSymbol: true, z: chosen ? 10 : 5, lineStyle };
}

// The pipes that the other kernels fill, where their labels have room.
function otherCeilings(report: Report, others: Kernel[], own: Ceiling | undefined): Ceiling[] {
  const kept = own ? [own] : [];
  for (const ceiling of others.flatMap((kernel) => ceilingOf(report, kernel) ?? [])) {
    const apart = ({ label: name, flopsPerS: level }: Ceiling): boolean =>
      name !== ceiling.label && Math.abs(Math.log2(level / ceiling.flopsPerS)) > 0.9;
    if (kept.every(apart)) kept.push(ceiling);
  }
  return kept;
}

export function flopPlot(report: Report, kernel: Kernel, colours: Palette, width: number): Chart {
  const others = report.json.kernels
    .filter((each) => each !== kernel && each.device === kernel.device && hasFlopPlot(report, each))
    .slice(0, mostOtherKernels);
  const all = [kernel, ...others];
  const own = ceilingOf(report, kernel);
  const ceilings = otherCeilings(report, others, own);
  const slopes = slopesOf(kernel);
  const rates = [...all.map((each) => flopsPerS(each)), ...ceilings.map((c) => c.flopsPerS)];
  const highest = Math.max(...rates);
  const ridges = slopes.map(({ bytesPerS }) => highest / bytesPerS);
  const intensities = all.flatMap(pointsOf).map(({ intensity }) => intensity);
  // A slope needs a run of its own to carry its name.
  const plane = new Plane(
    [...intensities, ...ridges, ridges[0] / 10],
    [...rates, highest / 20],
    width,
  );

  const top = own ? Math.max(...ceilings.map((c) => c.flopsPerS)) : 10 ** plane.y[1];
  const slopeLines = slopes.map((slope) => {
    const ends = [plane.entry(slope), top / slope.bytesPerS];
    return plainLine(
      ends.map((x) => [x, x * slope.bytesPerS]),
      colours[levelStyles[slope.level].colour],
    );
  });
  const ceilingLines = ceilings.map((ceiling) => {
    const ends = [
      Math.max(ceiling.flopsPerS / slopes[0].bytesPerS, 10 ** plane.x[0]),
      10 ** plane.x[1],
    ];
    const points = ends.map((x) => [x, ceiling.flopsPerS]);
    return ceiling === own
      ? plainLine(points, colours.ink)
      : plainLine(points, colours.grey, { type: 'dashed', width: 1 });
  });
  const ceilingLabels = ceilings.map((ceiling) =>
    label(
      `${ceiling.label} ${flopRate(ceiling.flopsPerS)}`,
      width - grid.right - 4,
      plane.top(ceiling.flopsPerS) - (ceiling === own ? 8 : 3),
      ceiling === own ? colours.ink : colours.muted,
      { align: 'right', fontWeight: ceiling === own ? 600 : 400 },
    ),
  );
  const logarithmic = ([low, high]: number[]): Option => ({
    type: 'log',
    min: 10 ** low,
    max: 10 ** high,
    splitNumber: 10,
  });
  const title = cut(report.nameOf(kernel), Math.floor((width - grid.left) / letterWidth));
  return {
    height,
    option: {
      grid,
      xAxis: axis(colours, 'Arithmetic intensity (FLOP/byte)', prefixed, logarithmic(plane.x)),
      yAxis: axis(colours, 'FLOP/s', prefixed, { ...logarithmic(plane.y), ...besideLabels }),
      series: [...slopeLines, ...ceilingLines, ...all.map((k) => kernelSeries(report, k, colours))],
      graphic: [
        label(title, grid.left, grid.top - 2, colours.muted),
        ...slopeLabels(slopes, plane, [plane.top(top), plane.top(rates[0])], colours),
        ...ceilingLabels,
        ...pointLabels(report, kernel, plane, colours),
      ],
    },
  };
}
