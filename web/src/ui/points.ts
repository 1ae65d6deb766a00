// Lets the keyboard reach what the pointer does in a chart: the arrows go from point to point.

import { type Child, h, styled } from './dom';
import { hideTip, showTip } from './tooltip';

/** Its place is in pixels within the chart. */
export interface Point {
  x: number;
  y: number;
  tip: () => Child;
  pick?: () => void;
}

/** The keys that go to the point before and after, within a row. */
export type Along = [string, string];

const ring = h('div.ring', { hidden: true });

function hide(): void {
  ring.hidden = true;
  hideTip();
}

function nearest(points: Point[], x: number): number {
  const distances = points.map((point) => Math.abs(point.x - x));
  return distances.indexOf(Math.min(...distances));
}

function show(chart: HTMLElement, { x, y, tip }: Point): void {
  const { left, top } = chart.getBoundingClientRect();
  document.body.append(ring);
  styled(ring, { left: `${left + x + scrollX}px`, top: `${top + y + scrollY}px` }).hidden = false;
  ring.scrollIntoView({ block: 'nearest' });
  const place = ring.getBoundingClientRect();
  showTip(place.left, place.top, tip());
}

/** Up and Down go between the rows, and Enter does what a click does. */
export function walkByKeys(chart: HTMLElement, rowsNow: () => Point[][], along: Along): void {
  let at: { row: number; point: number } | undefined;
  const within = (i: number, list: unknown[]): number => Math.max(0, Math.min(i, list.length - 1));
  const moves: Record<string, [number, number] | undefined> = {
    ArrowUp: [-1, 0],
    ArrowDown: [1, 0],
    [along[0]]: [0, -1],
    [along[1]]: [0, 1],
    Home: [0, -Infinity],
    End: [0, Infinity],
    Enter: [0, 0],
  };
  chart.tabIndex = 0;
  chart.addEventListener('keydown', (event) => {
    const move = moves[event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return hide();
    const rows = rowsNow().filter((points) => points.length > 0);
    if (rows.length === 0) return;
    event.preventDefault();
    const from = rows[within(at?.row ?? 0, rows)];
    const last = within(at?.point ?? 0, from);
    if (at && event.key === 'Enter') {
      hide();
      return from[last].pick?.();
    }
    const row = at ? within(at.row + move[0], rows) : 0;
    const step = at || event.key === 'End' ? move[1] : 0;
    const point = rows[row] === from ? within(last + step, from) : nearest(rows[row], from[last].x);
    at = { row, point };
    show(chart, rows[row][point]);
  });
  chart.addEventListener('blur', () => {
    at = undefined;
    hide();
  });
}

/** The elements with a tip in a drawing. Those at one height are a row. */
export function tippedElements(chart: HTMLElement): Point[][] {
  const origin = chart.getBoundingClientRect();
  const rows = new Map<number, Point[]>();
  for (const element of chart.querySelectorAll('[data-tip]')) {
    const { left, top, width, height } = element.getBoundingClientRect();
    const y = Math.round(top + height / 2 - origin.top);
    const row = rows.get(y) ?? [];
    rows.set(y, row);
    row.push({
      x: left + width / 2 - origin.left,
      y,
      tip: () => element.getAttribute('data-tip'),
      pick: () => element.dispatchEvent(new MouseEvent('click', { bubbles: true })),
    });
  }
  return [...rows].sort(([a], [b]) => a - b).map(([, row]) => row.sort((a, b) => a.x - b.x));
}
