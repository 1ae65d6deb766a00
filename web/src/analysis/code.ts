// The work by the code that issued it: a flame graph, and a table of what its top box holds.

import type { CodeNode, Extras, Maybe } from '../schema/analysis';
import { type Child, fill, h } from '../ui/dom';
import { Figure, svgDrawing } from '../ui/figure';
import { bytes, percent, plain, time } from '../ui/format';
import { memory } from '../ui/memory';
import { card, linkButton, remarks, share, switcher, unknown } from '../ui/parts';
import { type Column, figureColumn, nameColumn, table } from '../ui/table';
import { hideTip } from '../ui/tooltip';
import { type Branch, drawFlame, type Flame, rootsOf } from './flame';
import { meaning } from './meanings';
import type { Report } from './report';
import { directionColumns, type HbmOf, rateColumns, tooVague, upperEnd } from './traffic';

type Tree = keyof Extras['trees'];
const trees: Record<Tree, string> = { part: 'Parts', module: 'Modules', call: 'Calls' };

interface Weight {
  label: string;
  of: (node: CodeNode) => Maybe;
  format: (value: number) => string;
  whyNot: (node: CodeNode) => string | undefined;
}

const weights = {
  time: {
    label: 'Time',
    of: (node) => node.time_ns,
    format: time,
    whyNot: (node) => node.unknown.time_ns,
  },
  bytes: {
    label: 'Bytes',
    // An estimate that its error swamps would draw a box of chance width.
    of: ({ hbm }) => (hbm && upperEnd(hbm) === undefined ? hbm.bytes : null),
    format: bytes,
    whyNot: (node) => node.unknown.hbm ?? node.unknown['hbm.bytes'] ?? tooVague,
  },
  waste: {
    label: 'Waste',
    of: (node) => node.waste_bytes,
    format: bytes,
    whyNot: (node) => node.unknown.waste_bytes,
  },
} satisfies Record<string, Weight>;
type WeightName = keyof typeof weights;

class CodeView {
  readonly element: HTMLElement;
  private tree: Tree = 'part';
  private weight: Weight;
  private top: Branch | undefined;
  private readonly figure: Figure;
  private readonly trail = h('nav.trail', { 'aria-label': 'The way to this box' });
  private readonly rows = h('div');

  constructor(private readonly report: Report) {
    const { trees: all } = report.extras;
    const usable = (Object.keys(weights) as WeightName[]).filter((key) =>
      all.part.some(weights[key].of),
    );
    const first = usable.at(0) ?? 'time';
    this.weight = weights[first];
    this.figure = new Figure(
      'Flame graph',
      svgDrawing((colours, width) => drawFlame(this.flame(), colours, width)),
    );
    const treeLabels = Object.entries(trees).filter(([key]) => all[key as Tree].length > 0);
    const tools = [
      switcher(Object.fromEntries(treeLabels), this.tree, (key) => {
        this.tree = key as Tree;
        this.open(this.root());
      }),
      usable.length > 1 &&
        switcher(
          Object.fromEntries(usable.map((key) => [key, weights[key].label])),
          first,
          (key) => {
            this.weight = weights[key as WeightName];
            this.open(this.top);
          },
        ),
      this.figure.save,
    ];
    const notes = remarks([
      'Choose a box or a row to look inside it, or a kernel for its own views; the chosen one is outlined. Repeated layers are folded, and a backward pass counts under its forward line.',
      all.part.every(({ waste_bytes: waste }) => waste === null) &&
        'Waste is unknown: on NVIDIA GPUs, `memroof record --footprint` measures it.',
    ]);
    this.element = card('Code', 'code', tools, this.trail, this.figure.element, this.rows, notes);
    report.follow(() => {
      if (this.top?.device === report.deviceId) this.figure.redraw();
      else this.open(this.root());
    });
  }

  private root(): Branch | undefined {
    return rootsOf(this.report.extras.trees[this.tree]).find(
      ({ device }) => device === this.report.deviceId,
    );
  }

  private get steps(): number {
    return this.report.loopSteps() ?? 1;
  }

  private nameOf({ depth, kernel, name }: CodeNode): string {
    if (depth === 0)
      return this.report.loopSteps() === undefined ? 'All the work' : 'The work of one step';
    return kernel === null ? name : this.report.nameOf(this.report.json.kernels[kernel]);
  }

  private textOf({ file, line }: CodeNode): string | undefined {
    return this.report
      .sourceOf(file)
      ?.lines.find(([number]) => number === line)?.[1]
      .trim();
  }

  private tipOf(node: Branch): string {
    const figure = ({ of, format }: Weight, words: string): string | false =>
      of(node) !== null && `${words} ${format(Number(of(node)) / this.steps)}`;
    const ofPeak = node.hbm?.pct_of_peak;
    const moved = figure(weights.bytes, memory());
    const figures = [
      figure(weights.time, 'time'),
      moved && moved + (ofPeak == null ? '' : ` at ${percent(ofPeak)} of peak`),
      figure(weights.waste, 'waste'),
    ];
    const text = this.textOf(node);
    return `${this.nameOf(node)}: ${figures.filter(Boolean).join(', ')}${text ? ` · ${text}` : ''}`;
  }

  private flame(): Flame {
    return {
      top: this.top as Branch,
      weightOf: this.weight.of,
      nameOf: (node) => this.nameOf(node).replace(/^aten::/, ''),
      format: (value) => this.weight.format(value / this.steps),
      tipOf: (node) => this.tipOf(node),
      pick: (node) => this.pick(node),
      chosen: this.report.kernel,
    };
  }

  // The top box leads back out.
  private pick(node: Branch): void {
    if (node.kernel !== null) this.report.choose(this.report.json.kernels[node.kernel]);
    else if (node.children.length > 0) this.open(node === this.top ? (node.parent ?? node) : node);
  }

  private open(top: Branch | undefined): void {
    const hadFocus = [this.rows, this.trail].some((part) => part.contains(document.activeElement));
    this.top = top;
    this.element.hidden = !top;
    if (!top) return;
    const trail: Child[] = [h('strong', this.nameOf(top))];
    for (let above = top.parent; above; above = above.parent) {
      const node = above;
      trail.unshift(
        linkButton(this.nameOf(node), () => this.open(node)),
        ' › ',
      );
    }
    fill(this.trail, trail);
    this.trail.hidden = !top.parent;
    const weight = (node: Branch): number => this.weight.of(node) ?? -1;
    const rows = [...top.children].sort((a, b) => weight(b) - weight(a));
    fill(this.rows, table({ label: 'code', rows, pageRows: 8, columns: this.columns(top, rows) }));
    hideTip();
    this.figure.redraw();
    if (hadFocus) this.rows.querySelector<HTMLElement>('td button')?.focus();
  }

  private columns(top: Branch, rows: Branch[]): Column<Branch>[] {
    const { steps } = this;
    const each = this.report.loopSteps() === undefined ? '' : ' a step';
    const hbmOf = ({ hbm, unknown: why }: Branch): HbmOf => ({ hbm, calls: steps, unknown: why });
    const names = nameColumn('Code', rows, (node) => this.nameOf(node));
    const name = (node: Branch): Child => {
      const leads = node.kernel !== null || node.children.length > 0;
      const text = this.textOf(node);
      return [
        leads ? linkButton(names.cell(node), () => this.pick(node)) : names.cell(node),
        text && h('div.origin', h('code', text)),
      ];
    };
    const part = (node: Branch): Maybe => {
      const [own, whole] = [this.weight.of(node), this.weight.of(top)];
      return own === null || !whole ? null : Math.min(100, (100 * own) / whole);
    };
    const label = this.weight.label.toLowerCase();
    return [
      { ...names, cell: name },
      {
        title: `Share of ${label}`,
        key: part,
        cell: (node) =>
          part(node) === null
            ? unknown(this.weight.whyNot(node))
            : share(Number(part(node)), '', 'green'),
      },
      figureColumn(`Time${each}`, (node) => node.time_ns && node.time_ns / steps, time, {
        meaning: 'Of its kernels and copies on the device.',
        whyNot: (node) => node.unknown.time_ns,
      }),
      figureColumn(`Calls${each}`, (node) => node.calls / steps, plain),
      ...directionColumns(hbmOf, each),
      ...rateColumns(hbmOf),
      figureColumn(`Waste${each}`, (node) => node.waste_bytes && node.waste_bytes / steps, bytes, {
        meaning: meaning.avoidable,
        whyNot: (node) => node.unknown.waste_bytes,
      }),
    ];
  }
}

export function codeView(report: Report): Child {
  const knowsCode = report.extras.trees.part.some(
    ({ depth, name }) => depth === 1 && name !== '(unknown)',
  );
  return knowsCode && new CodeView(report).element;
}
