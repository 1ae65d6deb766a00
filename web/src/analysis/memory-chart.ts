// The memory system from the compute units down, with the bytes on each path. The caches next to
// the compute units stand side by side, and the rest follow, one below another.

import type { ChartNode, Kernel, KernelExtras } from '../schema/analysis';
import { type Child, fill, h, svg } from '../ui/dom';
import { canvas, Figure, svgDrawing } from '../ui/figure';
import { bytes, count, cut, percent, rate } from '../ui/format';
import { worded } from '../ui/memory';
import { card, empty, remarks } from '../ui/parts';
import type { Colour, Palette } from '../ui/theme';
import { explanation } from './meanings';
import type { Report } from './report';
import { methodBadge } from './traffic';

interface Flow {
  way: 'read' | 'write' | 'total';
  bytes: number;
  text: string;
  rate: string;
}

const flowColours: Record<Flow['way'], Colour> = {
  read: 'blue',
  write: 'vermilion',
  total: 'muted',
};
const boxHeight = 46;
const lineHeight = 16;

function flowsInto(node: ChartNode, kernel: Kernel): Flow[] {
  const { read_bytes: read, write_bytes: write, bytes: total } = node;
  const traffic = node.id in kernel.traffic ? kernel.traffic[node.id as 'hbm'] : null;
  const perSecond =
    total && node.bytes_per_s ? node.bytes_per_s / total : 1e9 / (kernel.time_ns ?? Infinity);
  const flow = (way: Flow['way'], value: number | null, error?: number | null): Flow[] => {
    if (value === null) return [];
    const swamped = error && error >= value;
    const shown = swamped ? value + error : value;
    const mark = swamped ? '<' : node.upper_bound && value > 0 ? '≤' : '';
    const spread = error && !swamped ? ` ±${Math.ceil((100 * error) / value)}%` : '';
    const speed = shown * perSecond > 0 ? mark + rate(shown * perSecond) : '';
    return [{ way, bytes: value, text: mark + bytes(shown) + spread, rate: speed }];
  };
  const sumsUp = read !== null && write !== null && Number(total) <= 1.01 * (read + write);
  return [
    ...flow('read', read, traffic?.read_error_bytes),
    ...flow('write', write, traffic?.write_error_bytes),
    ...flow('total', sumsUp ? null : total, traffic?.error_bytes),
  ];
}

class ChartPainter {
  private readonly near: ChartNode[];
  private readonly chain: ChartNode[];
  private readonly mostBytes: number;
  private readonly parts: Child[] = [];
  private y = 20;

  constructor(
    private readonly kernel: Kernel,
    private readonly extras: KernelExtras,
    private readonly colours: Palette,
  ) {
    const nodes = kernel.memory_chart;
    const matters = (node: ChartNode): boolean =>
      flowsInto(node, kernel).length > 0 ||
      node.hit_pct !== null ||
      nodes.some(({ from }) => from === node.id);
    this.near = nodes.filter((node) => node.from === 'cores' && matters(node));
    this.chain = nodes.filter((node) => node.from !== 'cores');
    this.mostBytes = Math.max(
      1,
      ...nodes.flatMap((node) => flowsInto(node, kernel)).map((f) => f.bytes),
    );
  }

  draw(room: number): SVGElement {
    const width = Math.max(room, 130 * this.near.length);
    const column = width / Math.max(this.near.length, 1);
    this.text(cut(this.extras.short_name, Math.floor(width / 7)), 0, 12, 'muted');
    this.box(this.extras.cores_label, '', 0, width);
    this.y += boxHeight;
    if (this.near.length > 0) {
      this.paths(
        this.near.map((node) => flowsInto(node, this.kernel)),
        this.near.map(({ label }) => label),
        column,
      );
      this.near.forEach((node, i) =>
        this.node(node, i * column, column - (i + 1 < this.near.length ? 8 : 0)),
      );
      this.y += boxHeight;
    }
    for (const node of this.chain) {
      const first = node === this.chain[0] && this.near.length > 0;
      if (first)
        this.paths(
          this.near.map((upper) => this.flowsOutOf(upper, node)),
          this.near.map(({ label }) => `${node.label} for ${label}`),
          column,
        );
      else this.paths([flowsInto(node, this.kernel)], [node.label], width);
      this.node(node, 0, width);
      this.y += boxHeight;
    }
    return canvas(this.colours, width, this.y + 1, this.parts);
  }

  private flowsOutOf(upper: ChartNode, lower: ChartNode): Flow[] | undefined {
    if (lower.from === upper.id) return flowsInto(lower, this.kernel);
    const missed = upper.bytes_to_l2;
    return missed === null
      ? undefined
      : [{ way: 'read', bytes: missed, text: bytes(missed), rate: '' }];
  }

  private text(content: Child, x: number, y: number, colour: Colour, more = {}): void {
    this.parts.push(svg('text', { x, y, fill: this.colours[colour], ...more }, content));
  }

  private box(title: string, detail: string, x: number, width: number): void {
    const { track, line } = this.colours;
    const frame = { x: x + 0.5, y: this.y + 0.5, width: width - 1, height: boxHeight - 1, rx: 7 };
    const tip = detail && `${title}: ${detail}`;
    this.parts.push(svg('rect', { ...frame, fill: track, stroke: line, 'data-tip': tip || null }));
    const centred = { 'text-anchor': 'middle' };
    const heading = { ...centred, 'font-size': 13, 'font-weight': 600 };
    this.text(title, x + width / 2, this.y + (detail ? 20 : 28), 'ink', heading);
    this.text(detail, x + width / 2, this.y + 36, 'muted', { ...centred, 'font-size': 11 });
  }

  private node(node: ChartNode, x: number, width: number): void {
    const details = [
      node.hit_pct !== null && `hit ${percent(node.hit_pct)}`,
      node.latency_cycles !== null && `${count(node.latency_cycles)} cycles`,
    ];
    this.box(node.label, details.filter(Boolean).join(' · '), x, width);
  }

  // One path for each column. No flows is a path that was not counted; undefined is no path.
  private paths(columns: (Flow[] | undefined)[], names: string[], width: number): void {
    const narrow = width < 320;
    const linesOf = (flows: Flow[]): number =>
      flows.length + (narrow ? flows.filter((f) => f.rate).length : 0);
    const height = Math.max(
      64,
      20 + lineHeight * Math.max(...columns.map((f) => linesOf(f ?? []))),
    );
    columns.forEach((flows, i) => {
      if (!flows) return;
      let x = i * width + (narrow ? 4 : width / 2 - 100);
      const step = narrow ? 14 : 22;
      for (const flow of flows) this.arrow(flow, (x += step) - step / 2, height, step - 7);
      if (flows.length === 0) {
        const d = `M${(x += step) - step / 2} ${this.y}v${height}`;
        this.parts.push(svg('path', { d, stroke: this.colours.grey, 'stroke-dasharray': '3 3' }));
        this.text('not counted', x + 2, this.y + height / 2 + 4, 'muted');
      }
      let y = this.y + (height - lineHeight * linesOf(flows)) / 2 - 4;
      for (const flow of flows) {
        const way = svg('tspan', { fill: this.colours[flowColours[flow.way]] }, `${flow.way} `);
        const amount = svg('tspan', { 'font-weight': 600 }, flow.text);
        const speed = !narrow && svg('tspan', { fill: this.colours.muted, dx: 4 }, ` ${flow.rate}`);
        const tip = [`${names[i]}, ${flow.way}: ${flow.text}`, flow.rate]
          .filter(Boolean)
          .join(' at ');
        this.text([way, amount, speed], x + 4, (y += lineHeight), 'ink', { 'data-tip': tip });
        if (narrow && flow.rate)
          this.text(flow.rate, x + 4, (y += lineHeight) - 2, 'muted', { 'font-size': 11 });
      }
    });
    this.y += height;
  }

  // Its width grows with the root of its bytes. Reads go up, towards the compute units.
  private arrow(flow: Flow, x: number, height: number, widest: number): void {
    const half = (1 + (widest - 1) * Math.sqrt(flow.bytes / this.mostBytes)) / 2;
    const end = (y: number, inwards: number, pointed: boolean): number[][] => {
      const [neck, side] = [y + 8 * inwards, inwards * half];
      const wing = side + 3 * inwards;
      return pointed
        ? [
            [x - side, neck],
            [x - wing, neck],
            [x, y],
            [x + wing, neck],
            [x + side, neck],
          ]
        : [
            [x - side, y],
            [x + side, y],
          ];
    };
    const points = [
      ...end(this.y + 2, 1, flow.way !== 'write'),
      ...end(this.y + height - 2, -1, flow.way !== 'read'),
    ];
    const colour = this.colours[flow.bytes > 0 ? flowColours[flow.way] : 'grey'];
    this.parts.push(svg('polygon', { points: points.join(' '), fill: colour }));
  }
}

function meanings(report: Report, kernel: Kernel): Child {
  const metrics = Object.entries(report.device?.glossary ?? {});
  const shown = /_(bytes|hit_pct|latency_cycles)$/;
  const entries = kernel.memory_chart.flatMap((node) =>
    metrics.filter(([id]) => id.startsWith(`${node.id}_`) && shown.test(id)),
  );
  return h(
    'details.more',
    h('summary', 'What each figure means, and how it is counted'),
    entries.map(([, entry]) =>
      h('div.light-row', h('div', h('strong', worded(entry?.label ?? '')), explanation(entry))),
    ),
  );
}

export function memoryChartView(report: Report): HTMLElement {
  const figure = new Figure(
    'Memory chart',
    svgDrawing((colours, width) => {
      const kernel = report.kernel as Kernel;
      return new ChartPainter(kernel, report.extras.kernels[kernel.id], colours).draw(width);
    }),
  );
  const method = h('span');
  const words = h('div.stack');
  report.follow(() => {
    const { kernel } = report;
    const drawn = kernel !== undefined && kernel.memory_chart.length > 0;
    const hbm = kernel?.traffic.hbm;
    fill(method, drawn && hbm && methodBadge(hbm));
    fill(
      words,
      drawn
        ? [
            remarks([
              'Bytes are totals over all calls.',
              ...report.extras.kernels[kernel.id].chart_notes,
            ]),
            meanings(report, kernel),
          ]
        : empty(
            `No path has counters of its own: ${kernel?.unknown['traffic.hbm'] ?? kernel?.unknown['traffic.l2'] ?? 'none were read'}.`,
          ),
    );
    figure.setShown(drawn);
  });
  return card('Memory chart', 'memory', [method, figure.save], figure.element, words);
}
