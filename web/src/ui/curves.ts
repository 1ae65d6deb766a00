// A chart of lines through measured points.

import {
  axis,
  besideLabels,
  type Chart,
  type Datum,
  grid,
  label,
  legend,
  type Option,
  plainLine,
} from './chart';
import { printable } from './dom';
import { binaryBytes, plain } from './format';
import type { Palette } from './theme';

export interface Curve {
  name: string;
  colour: string;
  symbol?: string;
  dashed?: boolean;
  /** The points are separate runs, with nothing known between them. */
  unjoined?: boolean;
  points: (Datum & { value: number[]; spread?: [number, number] })[];
}

export interface Curves {
  curves: Curve[];
  x: Option;
  y: Option;
  /** Vertical lines, such as the peak. The x axis must then be linear, with both ends given. */
  marks?: { at: number; text: string }[];
}

// Lines differ by more than their colour.
const symbols = ['circle', 'rect', 'triangle', 'diamond', 'roundRect'];

/** Its values are powers of two, each with a line, so that a cache's size can be read off it. */
export function sizeAxis(colours: Palette, name: string, powers: number[]): Option {
  const min = Math.floor(Math.min(...powers));
  const max = Math.max(Math.ceil(Math.max(...powers)), min + 1);
  const named = (power: number): string =>
    max - min <= 12 || power % 2 === 0 ? binaryBytes(2 ** power).replace(' ', '\n') : '';
  const axisLabel = { color: colours.muted, formatter: named, lineHeight: 14 };
  return axis(colours, name, named, { min, max, interval: 1, nameGap: 42, axisLabel });
}

export function valueAxis(colours: Palette, name: string, more: Option = {}): Option {
  return axis(colours, name, plain, { ...besideLabels, min: 0, ...more });
}

function seriesOf(curve: Curve, index: number): Option[] {
  const name = printable(curve.name);
  const spreads = curve.points.flatMap(({ value: [x], spread }) =>
    spread ? [[x, spread[0]], [x, spread[1]], null] : [],
  );
  const line = {
    type: 'line',
    name,
    data: curve.points,
    symbol: curve.symbol ?? symbols[index % symbols.length],
    symbolSize: curve.unjoined ? 11 : 6,
    showAllSymbol: true,
    itemStyle: { color: curve.colour },
    lineStyle: { width: curve.unjoined ? 0 : 2, type: curve.dashed ? 'dashed' : 'solid' },
  };
  return [line, { ...plainLine(spreads, curve.colour, { width: 1 }), name }];
}

export function curveChart(chart: Curves, colours: Palette, width: number): Chart {
  const { curves, marks = [] } = chart;
  const key = legend(colours, curves.length > 1 ? curves.map((c) => printable(c.name)) : [], width);
  const top = grid.top + 24 * key.rows + (marks.length > 0 ? 6 : 0);
  const [height, bottom] = [312 + top, Number(chart.x.nameGap) + 18];
  const [min, max] = [Number(chart.x.min), Number(chart.x.max)];
  const graphic = marks.flatMap(({ at, text }) => {
    const x = grid.left + ((width - grid.left - grid.right) * (at - min)) / (max - min);
    const shape = { x1: x, x2: x, y1: top, y2: height - bottom };
    const align = x + 4 * text.length > width ? 'right' : 'center';
    return [
      { type: 'line', silent: true, z: 5, shape, style: { stroke: colours.ink, lineDash: [5, 4] } },
      label(text, x, top - 4, colours.ink, { align }),
    ];
  });
  const option: Option = {
    grid: { ...grid, top, bottom },
    legend: key,
    xAxis: chart.x,
    yAxis: chart.y,
    series: curves.flatMap(seriesOf),
    graphic,
  };
  return { height, option };
}
