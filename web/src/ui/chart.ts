// Drawings made with ECharts. Only the parts named here go into the page. Its own tooltips write
// markup, so the page's are used.

import { BarChart, LineChart, ScatterChart } from 'echarts/charts';
import { GraphicComponent, GridComponent, LegendPlainComponent } from 'echarts/components';
import { type ECharts, type EChartsCoreOption, init, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';

import { type Child, printable } from './dom';
import { type Drawing, Figure } from './figure';
import type { Point } from './points';
import { font, type Palette } from './theme';
import { hideTip, showTip } from './tooltip';

use([
  BarChart,
  LineChart,
  ScatterChart,
  GraphicComponent,
  GridComponent,
  LegendPlainComponent,
  SVGRenderer,
]);

export type Option = EChartsCoreOption;

/** A point or a bar. */
export interface Datum extends Option {
  value: number | number[];
  tip?: () => Child;
  pick?: () => void;
}

export interface Chart {
  height: number;
  option: Option;
}

export type ChartMaker = (colours: Palette, width: number) => Chart;

function inTheme(option: Option, colours: Palette): Option {
  const textStyle = { fontFamily: font, color: colours.ink };
  return { animation: false, backgroundColor: colours.card, textStyle, ...option };
}

function interactive(host: HTMLElement): ECharts {
  const chart = init(host, null, { renderer: 'svg', width: 1, height: 1 });
  const datum = (data: unknown): Datum | undefined => data as Datum | undefined;
  chart.on('mousemove', ({ data, event }) => {
    const tip = datum(data)?.tip?.();
    const pointer = event?.event as MouseEvent | undefined;
    if (tip && pointer) showTip(pointer.clientX, pointer.clientY, tip);
  });
  chart.on('mouseout', hideTip);
  chart.on('globalout', hideTip);
  chart.on('click', ({ data }) => {
    // A choice redraws the chart, which must first be done with this event.
    setTimeout(() => datum(data)?.pick?.());
  });
  return chart;
}

// A row is a series, or the parts of one bar.
function pointsOf(chart: ECharts, option: Option): Point[][] {
  const rows: Point[][] = [];
  (option.series as { type: string; data: (Datum | null)[] }[]).forEach((series, seriesIndex) => {
    const isBar = series.type === 'bar';
    series.data.forEach((datum, i) => {
      if (!datum?.tip) return;
      const [x, y] = chart.convertToPixel(
        { seriesIndex },
        isBar ? [0, i] : (datum.value as number[]),
      );
      (rows[isBar ? i : seriesIndex] ??= []).push({ x, y, tip: datum.tip, pick: datum.pick });
    });
    if (series.type === 'scatter') rows[seriesIndex]?.sort((a, b) => a.x - b.x);
  });
  return rows;
}

export function chartDrawing(make: ChartMaker): Drawing {
  let chart: ECharts | undefined;
  let shown: Option = {};
  return {
    show(host, colours, width) {
      const { height, option } = make(colours, width);
      chart ??= interactive(host);
      shown = option;
      if (chart.getWidth() !== width || chart.getHeight() !== height) {
        chart.clear();
        chart.resize({ width, height });
      }
      chart.setOption(inTheme(option, colours), { notMerge: true });
    },
    svgText(colours, width) {
      const { height, option } = make(colours, width);
      const paper = init(null, null, { renderer: 'svg', ssr: true, width, height });
      paper.setOption(inTheme(option, colours));
      const text = paper.renderToSVGString();
      paper.dispose();
      return text;
    },
    points: () => (chart ? pointsOf(chart, shown) : []),
  };
}

export function chartFigure(name: string, make: ChartMaker): Figure {
  return new Figure(name, chartDrawing(make));
}

export function axis(
  colours: Palette,
  name: string,
  formatter: (value: number) => string,
  more: Option = {},
): Option {
  return {
    type: 'value',
    name,
    nameLocation: 'middle',
    nameGap: 28,
    nameMoveOverlap: false,
    nameTextStyle: { color: colours.muted },
    axisLine: { show: true, onZero: false, lineStyle: { color: colours.grey } },
    axisTick: { show: false },
    axisLabel: { color: colours.muted, formatter, hideOverlap: true },
    splitLine: { lineStyle: { color: colours.track } },
    ...more,
  };
}

/** The plot's margins, fixed so that labels can be placed by arithmetic. */
export const grid = { left: 76, right: 24, top: 16, bottom: 46, outerBoundsMode: 'none' };
export const besideLabels = { nameGap: 60 };

export function legend(
  colours: Palette,
  names: string[],
  width: number,
): Option & { rows: number } {
  const length = names.reduce((sum, name) => sum + 7 * name.length + 44, 0);
  const rows = names.length > 0 ? Math.ceil(length / (width - 40)) : 0;
  return { data: names, top: 0, left: 'center', textStyle: { color: colours.ink }, rows };
}

/** Text at a place in pixels. */
export function label(text: string, x: number, y: number, fill: string, more: Option = {}): Option {
  const { rotation, ...style } = more;
  return {
    type: 'text',
    x,
    y,
    rotation: rotation ?? 0,
    silent: true,
    z: 20,
    style: { text: printable(text), fill, fontFamily: font, verticalAlign: 'bottom', ...style },
  };
}

export function plainLine(data: (number[] | null)[], color: string, style: Option = {}): Option {
  const lineStyle = { color, width: 2, ...style };
  return { type: 'line', data, showSymbol: false, silent: true, lineStyle, itemStyle: { color } };
}

/** Whole powers around the values, with at least `room` of a power to spare. */
export function powersAround(values: number[], room: number, base = 10): [number, number] {
  const powers = values.map((value) => Math.log(value) / Math.log(base));
  const least = powers.reduce((a, b) => Math.min(a, b));
  const most = powers.reduce((a, b) => Math.max(a, b));
  const low = Math.floor(least - room + 1e-9);
  return [low, Math.max(Math.ceil(most + room - 1e-9), low + 1)];
}
