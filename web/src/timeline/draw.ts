// Draws a scene over a stretch of time.

import { type Child, svg } from '../ui/dom';
import { canvas, letterWidth } from '../ui/figure';
import { cut, plain, rate } from '../ui/format';
import { distinctCuts } from '../ui/names';
import { type Colour, inkOn, type Palette } from '../ui/theme';
import { busyShares, meanRates, piecesIn, type Stretch } from './columns';
import {
  groupColours,
  gutter,
  laneHeight,
  overview,
  type Panel,
  rightMargin,
  type Scene,
} from './scene';
import type { Lane, Row } from './unpack';

const stripColumn = 2;
const gutterLetters = 18;

export function plotWidth(width: number): number {
  return Math.max(40, Math.floor(width - gutter - rightMargin));
}

/** Whether each of its pieces has the room to be drawn on its own. */
export function isSparse(row: Row, stretch: Stretch, width: number): boolean {
  const [first, last] = piecesIn(row, stretch);
  return last - first <= plotWidth(width) / 2;
}

function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((step) => step * power >= least) ?? 10);
}

/** A point in time, with the digits that tell it from one `stepNs` away. */
export function instant(ns: number, stepNs: number, largestNs = Math.abs(ns)): string {
  const i = Math.max(0, Math.min(3, Math.floor(Math.log10(largestNs) / 3)));
  const digits = Math.max(0, Math.min(3 * i, 3 * i - Math.floor(Math.log10(stepNs) + 1e-9)));
  return `${(ns / 1000 ** i).toFixed(digits)} ${['ns', 'us', 'ms', 's'][i]}`;
}

function box(x: number, y: number, width: number, height: number): string {
  return `M${x.toFixed(1)} ${y.toFixed(1)}h${width.toFixed(1)}v${height.toFixed(1)}h-${width.toFixed(1)}z`;
}

/** The runs [first, last) of columns that pass the test. */
function runs(length: number, passes: (column: number) => boolean): [number, number][] {
  const found: [number, number][] = [];
  for (let column = 0; column < length; column++) {
    if (!passes(column)) continue;
    const last = found.at(-1);
    if (last?.[1] === column) last[1]++;
    else found.push([column, column + 1]);
  }
  return found;
}

class TimelinePainter {
  private readonly parts: Child[] = [];
  private readonly columns: number;

  constructor(
    private readonly scene: Scene,
    private readonly stretch: Stretch,
    private readonly colours: Palette,
    private readonly width: number,
  ) {
    this.columns = plotWidth(width);
  }

  draw(): SVGElement {
    this.overview();
    this.axis();
    for (const panel of this.scene.panels) this.panel(panel);
    const lanes = this.scene.allLanes();
    const labels = distinctCuts(
      lanes.map(({ lane }) => lane.label),
      gutterLetters,
    );
    lanes.forEach(({ lane, top }, i) => this.lane(lane, labels[i], top));
    const bottom = this.key(this.scene.key(), this.scene.axisTop + 42, 12);
    return canvas(this.colours, this.width, bottom + 6, this.parts);
  }

  private x(ns: number, { from, to } = this.stretch): number {
    return gutter + this.columns * Math.max(0, Math.min(1, (ns - from) / (to - from)));
  }

  private text(content: string, x: number, y: number, colour: Colour, more = {}): void {
    this.parts.push(
      svg('text', { x, y, fill: this.colours[colour], 'font-size': 11, ...more }, content),
    );
  }

  private beside(content: string, y: number, colour: Colour = 'muted'): void {
    this.text(content, gutter - 8, y + 4, colour, { 'text-anchor': 'end' });
  }

  private area(d: string, colour: Colour, more = {}): void {
    if (d) this.parts.push(svg('path', { d, fill: this.colours[colour], ...more }));
  }

  private stroke(d: string, colour: Colour, more = {}): void {
    if (d) this.parts.push(svg('path', { d, fill: 'none', stroke: this.colours[colour], ...more }));
  }

  /** Returns the height of its last line. */
  private key(entries: { colour: Colour; text: string }[], top: number, left = gutter): number {
    let [x, y] = [left, top];
    const names = distinctCuts(
      entries.map(({ text }) => text),
      Math.min(64, Math.floor(this.width / 8)),
    );
    for (const [i, { colour }] of entries.entries()) {
      const name = names[i];
      const length = 28 + letterWidth * name.length;
      if (x > left && x + length > this.width) [x, y] = [left, y + 17];
      this.area(box(x, y - 9, 10, 10), colour);
      this.text(name, x + 14, y, 'ink');
      x += length;
    }
    return y;
  }

  private overview(): void {
    const { top, height } = overview;
    const { whole } = this.scene;
    const shares = this.scene.busyOverall(Math.floor(this.columns / stripColumn));
    const bars = [...shares].map((share, i) => {
      const tall = Math.max(1.5, share * (height - 4));
      return share > 0 ? box(gutter + i * stripColumn, top + height - tall, stripColumn, tall) : '';
    });
    this.beside('whole run', top + height / 2);
    this.area(box(gutter, top, this.columns, height), 'track');
    this.area(bars.join(''), 'grey', { opacity: 0.45 });
    const [left, right] = [this.x(this.stretch.from, whole), this.x(this.stretch.to, whole)];
    const frame = box(left, top + 1, Math.max(2, right - left), height - 2);
    this.area(frame, 'blue', { 'fill-opacity': 0.1, stroke: this.colours.blue });
  }

  private axis(): void {
    const { from, to } = this.stretch;
    const y = this.scene.axisTop;
    const step = Math.max(1, roundStep(((to - from) * 90) / this.columns));
    for (let tick = Math.ceil(from / step); tick * step <= to; tick++) {
      const x = this.x(tick * step);
      const name = instant(tick * step + 0, step, Math.max(-from, to));
      const fits = x + (letterWidth * name.length) / 2 < this.width;
      this.stroke(`M${x} ${y}v5`, 'grey');
      this.text(name, fits ? x : this.width, y + 18, 'muted', {
        'text-anchor': fits ? 'middle' : 'end',
      });
    }
    this.stroke(`M${gutter} ${y}h${this.columns}`, 'grey');
  }

  private panel(panel: Panel): void {
    const { top, height, tracks, peak } = panel;
    const rates = tracks.map(({ track }) => meanRates(track, this.stretch, this.columns));
    const bases = rates.map((values, i) =>
      values.map((_, c) => (panel.stacked && i > 0 ? rates[0][c] || 0 : 0)),
    );
    const tops = rates.map((values, i) => values.map((value, c) => value + bases[i][c]));
    const most = Math.max(
      peak ?? 0,
      1e6,
      ...tops.map((values) => values.reduce((a, b) => (b > a ? b : a), 0)),
    );
    const y = (value: number): number => top + height * (1 - value / (1.06 * most));

    const step = roundStep(most / (height / 30));
    const isEmpty = !peak && rates.every((values) => values.every(Number.isNaN));
    for (let value = 0; value <= (isEmpty ? 0 : 1.06 * most); value += step) {
      this.stroke(`M${gutter} ${y(value)}h${this.columns}`, value === 0 ? 'grey' : 'track');
      this.beside(plain(value / 1e9), y(value));
    }
    this.chosenLaunches(panel);
    const sampled = tracks.some(({ track }) => track.source === 'samples');
    const gaps = sampled
      ? runs(this.columns, (c) => rates.every((values) => Number.isNaN(values[c])))
      : [];
    this.area(gaps.map(([a, b]) => box(gutter + a, top, b - a, height)).join(''), 'caution');
    for (const [a, b] of gaps.filter(([first, last]) => last - first > 90)) {
      this.text('not sampled', gutter + (a + b) / 2, top + height / 2, 'ink', {
        'text-anchor': 'middle',
      });
    }
    tracks.forEach(({ colour }, i) =>
      this.band(tops[i].map(y), bases[i].map(y), colour, panel.stacked || tracks.length === 1),
    );
    if (peak)
      this.stroke(`M${gutter} ${y(peak)}h${this.columns}`, 'ink', { 'stroke-dasharray': '5 4' });

    this.text(`${panel.title}, GB/s`, gutter - 8, top - 10, 'ink', {
      'text-anchor': 'end',
      'font-weight': 600,
    });
    const names = new Map(
      tracks.map(({ track, colour }) => [
        track.label.replace(/^(HBM|DRAM|PCIe) (?=[rw])/, ''),
        colour,
      ]),
    );
    if (gaps.length > 0) names.set('not sampled', 'caution');
    this.key(
      [...names].map(([text, colour]) => ({ text, colour })),
      top - 10,
    );
    if (peak && this.columns > 400) {
      this.text(`peak ${rate(peak)}`, gutter + this.columns, y(peak) - 5, 'ink', {
        'text-anchor': 'end',
      });
    }
  }

  // Steps between two rows of heights, broken where nothing is known.
  private band(upper: Float64Array, lower: Float64Array, colour: Colour, solid: boolean): void {
    const steps = (heights: Float64Array, first: number, last: number): string[] => {
      const points = [];
      for (let c = first; c < last; c++) {
        const y = heights[c].toFixed(1);
        if (c === first || heights[c - 1].toFixed(1) !== y) points.push(`${gutter + c} ${y}`);
        if (c + 1 === last || heights[c + 1].toFixed(1) !== y)
          points.push(`${gutter + c + 1} ${y}`);
      }
      return points;
    };
    const known = runs(upper.length, (c) => !Number.isNaN(upper[c]));
    const outline = ([first, last]: [number, number]): string =>
      `M${[...steps(upper, first, last), ...steps(lower, first, last).reverse()].join('L')}z`;
    this.area(known.map(outline).join(''), colour, { opacity: solid ? 0.8 : 0.3 });
    if (!solid)
      this.stroke(known.map(([a, b]) => `M${steps(upper, a, b).join('L')}`).join(''), colour, {
        'stroke-width': 1.5,
      });
  }

  private chosenLaunches({ top, height }: Panel): void {
    const { chosen } = this.scene;
    if (!chosen || !isSparse(chosen, this.stretch, this.width / 4 + gutter)) return;
    let d = '';
    for (let [i, last] = piecesIn(chosen, this.stretch); i < last; i++) {
      d += box(
        this.x(chosen.start[i]),
        top,
        this.x(chosen.end[i]) - this.x(chosen.start[i]),
        height,
      );
    }
    this.area(d, 'blue', { opacity: 0.1 });
  }

  private lane(lane: Lane, label: string, top: number): void {
    const chosen = lane === this.scene.chosen || lane === this.scene.steps;
    this.beside(label, top + laneHeight / 2, chosen ? 'ink' : 'muted');
    this.area(box(gutter, top, this.columns, laneHeight), 'track', { opacity: 0.6 });
    if (isSparse(lane, this.stretch, this.width)) this.pieces(lane, top);
    else this.strip(lane, top);
  }

  private pieces(lane: Lane, top: number): void {
    const groupOf = this.scene.groupOf(lane);
    const paths = groupColours.map(() => '');
    const names: [string, number, Colour][] = [];
    const [first, last] = piecesIn(lane, this.stretch);
    for (let i = first, free = 0; i < last; i++) {
      if (lane.end[i] < this.stretch.from) continue;
      const left = this.x(lane.start[i]);
      const width = this.x(lane.end[i]) - left;
      paths[groupOf(lane.what[i])] += box(
        left,
        top,
        width > 4 ? width - 1 : Math.max(width, 1),
        laneHeight,
      );
      const name = width >= 50 && left >= free && this.scene.nameOf(lane, i);
      if (!name) continue;
      names.push([
        cut(
          (lane.count[i] > 1 ? `${lane.count[i]}: ` : '') + name,
          Math.floor((width - 10) / letterWidth),
        ),
        left,
        groupColours[groupOf(lane.what[i])],
      ]);
      free = left + width - 2;
    }
    paths.forEach((d, group) => this.area(d, groupColours[group]));
    for (const [name, left, fill] of names)
      this.text(name, left + 5, top + 14, inkOn(fill, this.colours));
  }

  // Too many to tell apart: each column is filled by the share of its time that each kernel took.
  private strip(lane: Lane, top: number): void {
    const columns = Math.floor(this.columns / stripColumn);
    const groups = groupColours.length;
    const shares = busyShares(lane, this.stretch, columns, groups, this.scene.groupOf(lane));
    const paths = groupColours.map(() => '');
    for (let column = 0; column < columns; column++) {
      const parts = shares.subarray(column * groups, (column + 1) * groups);
      const total = parts.reduce((a, b) => a + b);
      const scale = Math.max(2, laneHeight * Math.min(total, 1)) / total;
      let y = top + laneHeight;
      parts.forEach((part, group) => {
        if (part > 0)
          paths[group] += box(
            gutter + column * stripColumn,
            (y -= part * scale),
            stripColumn,
            part * scale,
          );
      });
    }
    paths.forEach((d, group) => this.area(d, groupColours[group]));
  }
}

export function drawTimeline(
  scene: Scene,
  stretch: Stretch,
  colours: Palette,
  width: number,
): SVGElement {
  return new TimelinePainter(scene, stretch, colours, width).draw();
}
