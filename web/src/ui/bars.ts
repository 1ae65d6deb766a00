// A chart of horizontal bars, one row for each name.

import { axis, type Chart, type Datum, legend, type Option } from './chart';
import { printable } from './dom';
import { distinctCuts } from './names';
import type { Palette } from './theme';

export interface Bars {
  names: string[];
  axisName: string;
  format: (value: number) => string;
  /** Several are stacked. */
  series: { name?: string; colour: string; data: Datum[] }[];
  /** What stands to the right of each row. */
  figures: string[];
  /** The position of the chosen row. */
  marked?: number;
  axis?: Option;
}

export function barChart(bars: Bars, colours: Palette, width: number): Chart {
  const letterWidth = 7;
  const longest = (texts: string[]): number => Math.max(0, ...texts.map((text) => text.length));
  const letters = Math.min(longest(bars.names), Math.floor((0.4 * width) / letterWidth));
  const key = legend(
    colours,
    bars.series.flatMap(({ name }) => name ?? []),
    width,
  );
  const top = 6 + 24 * key.rows;
  const rows = (data: string[], position: string, color: string): Option => ({
    type: 'category',
    data: data.map(printable),
    position,
    inverse: true,
    axisLine: { show: position === 'left', lineStyle: { color: colours.grey } },
    axisTick: { show: false },
    axisLabel: { color, interval: 0 },
  });
  return {
    height: top + 46 + 24 * bars.names.length,
    option: {
      grid: {
        left: 32 + letterWidth * letters,
        right: 20 + letterWidth * longest(bars.figures),
        top,
        bottom: 46,
        outerBoundsMode: 'none',
      },
      legend: { ...key, selectedMode: false },
      xAxis: axis(colours, bars.axisName, bars.format, bars.axis),
      yAxis: [
        rows(
          distinctCuts(bars.names, letters).map(
            (name, i) => (i === bars.marked ? '▸ ' : '') + name,
          ),
          'left',
          colours.ink,
        ),
        rows(bars.figures, 'right', colours.muted),
      ],
      series: bars.series.map(({ name, colour, data }) => ({
        type: 'bar',
        stack: 'all',
        barWidth: 14,
        name,
        data,
        itemStyle: { color: colour },
      })),
    },
  };
}
