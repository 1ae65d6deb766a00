// A tree of code as a flame graph that hangs from its root: each box holds those under it.

import type { CodeNode, Kernel, Maybe } from '../schema/analysis';
import { type Child, svg } from '../ui/dom';
import { canvas, letterWidth } from '../ui/figure';
import { cut } from '../ui/format';
import type { Colour, Palette } from '../ui/theme';

export interface Branch extends CodeNode {
  parent?: Branch;
  children: Branch[];
}

/** The root of each device's tree. */
export function rootsOf(nodes: CodeNode[]): Branch[] {
  const roots: Branch[] = [];
  const path: Branch[] = [];
  for (const node of nodes) {
    const branch: Branch = { ...node, parent: path[node.depth - 1], children: [] };
    (branch.parent?.children ?? roots).push(branch);
    path[node.depth] = branch;
  }
  return roots;
}

export interface Flame {
  top: Branch;
  weightOf: (node: CodeNode) => Maybe;
  nameOf: (node: CodeNode) => string;
  format: (weight: number) => string;
  tipOf: (node: Branch) => string;
  pick: (node: Branch) => void;
  chosen: Kernel | undefined;
}

const rowHeight = 22;
const mostRows = 16;
const narrowest = 2;

const kinds: [string, Colour][] = [
  ['module, function or operator', 'blue'],
  ['line', 'green'],
  ['kernel or copy', 'orange'],
];

function colourOf({ file, children }: Branch): Colour {
  return kinds[children.length === 0 ? 2 : file === null ? 0 : 1][1];
}

export function drawFlame(flame: Flame, colours: Palette, width: number): SVGElement {
  const parts: Child[] = [];
  const weight = (node: Branch): number => Math.max(flame.weightOf(node) ?? 0, 0);
  const tint = (colour: Colour): object => ({ fill: colours[colour], 'fill-opacity': 0.3 });
  const text = (content: string, x: number, y: number, colour: Colour = 'ink'): Child =>
    svg(
      'text',
      { x, y, 'font-size': 11, fill: colours[colour], 'pointer-events': 'none' },
      content,
    );
  let rows = 1;
  const draw = (node: Branch, x: number, room: number, row: number): void => {
    const y = row * rowHeight;
    const chosen = node.kernel !== null && node.kernel === flame.chosen?.id;
    rows = Math.max(rows, row + 1);
    parts.push(
      svg('rect', {
        ...{ x: x + 0.5, y: y + 0.5, width: room - 1, height: rowHeight - 2, rx: 2 },
        ...tint(colourOf(node)),
        stroke: chosen ? colours.ink : null,
        cursor: 'pointer',
        'data-tip': flame.tipOf(node),
        onclick: () => flame.pick(node),
      }),
    );
    const letters = Math.floor((room - 8) / letterWidth);
    const name = flame.nameOf(node);
    const figure = flame.weightOf(node) === null ? '' : ` · ${flame.format(weight(node))}`;
    if (letters >= 4)
      parts.push(
        text(
          name.length + figure.length <= letters ? name + figure : cut(name, letters),
          x + 5,
          y + 14.5,
        ),
      );
    // Estimates of the parts need not add up to that of the whole.
    const whole = Math.max(
      weight(node),
      node.children.reduce((sum, child) => sum + weight(child), 0),
    );
    for (const child of [...node.children].sort((a, b) => weight(b) - weight(a))) {
      const share = (room * weight(child)) / whole;
      if (!(share >= narrowest) || row + 1 === mostRows) break;
      draw(child, x, share, row + 1);
      x += share;
    }
  };
  draw(flame.top, 0, width, 0);
  const y = rows * rowHeight + 8;
  let x = 0;
  for (const [name, colour] of kinds) {
    parts.push(
      svg('rect', { x, y, width: 10, height: 10, ...tint(colour) }),
      text(name, x + 15, y + 9, 'muted'),
    );
    x += 28 + letterWidth * name.length;
  }
  return canvas(colours, width, y + 14, parts);
}
