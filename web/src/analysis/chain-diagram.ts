// One run of a chain: its kernels from the top down, the data that they hand on, and their bytes.

import type { Chain, Kernel, Link } from '../schema/analysis';
import { type Child, svg } from '../ui/dom';
import { canvas, letterWidth } from '../ui/figure';
import { bytes, counted, cut, time } from '../ui/format';
import { distinctCuts } from '../ui/names';
import type { Colour, Palette } from '../ui/theme';
import type { Report } from './report';

export const mostLinks = 24;
const [top, rowHeight, dotX, figureWidth] = [44, 22, 58, 62];

export const touchedBy = (link: Link): number => link.read_bytes + link.write_bytes;

export function sumOver({ links }: Chain, of: (link: Link) => number): number {
  return links.reduce((sum, link) => sum + of(link), 0);
}

class ChainPainter {
  private readonly parts: Child[] = [];
  private readonly links: Link[];
  private readonly barLeft: number;
  private readonly keptBytes: number;

  constructor(
    private readonly report: Report,
    private readonly chain: Chain,
    private readonly colours: Palette,
    private readonly width: number,
  ) {
    this.links = chain.links.slice(0, mostLinks);
    this.barLeft = Math.round(0.62 * width);
    this.keptBytes = sumOver(chain, (link) => link.kept_bytes);
  }

  draw(): SVGElement {
    const letters = Math.floor((this.barLeft - dotX - 16) / letterWidth);
    const names = distinctCuts(
      this.links.map((link) => this.nameOf(link)),
      letters,
    );
    this.key();
    this.links.forEach((link, i) => {
      for (const from of link.rereads) this.arc(from, i, true);
      for (const from of link.takes_from) this.arc(from, i, false);
    });
    this.links.forEach((link, i) => this.row(link, names[i], this.y(i)));
    const y = this.y(this.links.length) + 8;
    this.parts.push(svg('path', { d: `M0 ${y - 14.5}H${this.width}`, stroke: this.colours.line }));
    const all = bytes(sumOver(this.chain, touchedBy) / this.chain.count);
    this.text(cut(`Fused, in place of ${all}`, letters), dotX + 12, y, { 'font-weight': 600 });
    this.bar(this.keptBytes, this.keptBytes, y);
    return canvas(this.colours, this.width, y + 14, this.parts);
  }

  private y(row: number): number {
    return top + rowHeight * (row + 0.5);
  }

  private kernelOf({ kernel }: Link): Kernel | undefined {
    return kernel === null ? undefined : this.report.json.kernels[kernel];
  }

  private nameOf(link: Link): string {
    const kernel = this.kernelOf(link);
    const what =
      link.place.operator.replace(/^aten::/, '') || (kernel ? this.report.nameOf(kernel) : 'copy');
    const repeats = Math.round(link.calls / this.chain.count);
    return [repeats > 1 ? `${repeats} × ${what}` : what, link.place.line]
      .filter(Boolean)
      .join(' · ');
  }

  private text(content: string, x: number, y: number, more = {}): void {
    const passive = { 'pointer-events': 'none', 'font-size': 11 };
    this.parts.push(svg('text', { x, y: y + 4, ...passive, ...more }, content));
  }

  private box(x: number, y: number, width: number, colour: Colour): SVGElement {
    return svg('rect', {
      x,
      y: y - 5,
      width,
      height: 10,
      fill: this.colours[colour],
      'pointer-events': 'none',
    });
  }

  private line(d: string, reread: boolean): void {
    const dashes = reread ? '3 3' : null;
    const stroke = this.colours[reread ? 'grey' : 'muted'];
    this.parts.push(
      svg('path', { d, fill: 'none', stroke, 'stroke-width': 1.4, 'stroke-dasharray': dashes }),
    );
  }

  private key(): void {
    this.line('M4 10h22', false);
    this.text('reads its output', 32, 10);
    this.line('M4 28h22', true);
    this.text('reads the same data', 32, 28);
    this.parts.push(
      this.box(this.barLeft, 10, 10, 'blue'),
      this.box(this.barLeft, 28, 10, 'orange'),
    );
    this.text('must move', this.barLeft + 16, 10);
    this.text('spared by fusing', this.barLeft + 16, 28);
  }

  private arc(from: number, to: number, reread: boolean): void {
    const x = dotX - Math.min(72, 20 * Math.sqrt(to - from));
    this.line(
      `M${dotX} ${this.y(from)}C${x} ${this.y(from)} ${x} ${this.y(to)} ${dotX} ${this.y(to)}`,
      reread,
    );
  }

  private bar(allBytes: number, keptBytes: number, y: number): void {
    const most = Math.max(this.keptBytes, ...this.links.map(touchedBy), 1);
    const scale = (this.width - this.barLeft - figureWidth) / most;
    this.text(bytes(allBytes / this.chain.count), this.width - 2, y, { 'text-anchor': 'end' });
    this.parts.push(
      this.box(this.barLeft, y, allBytes * scale, 'orange'),
      this.box(this.barLeft, y, keptBytes * scale, 'blue'),
    );
  }

  private row(link: Link, name: string, y: number): void {
    const { count } = this.chain;
    const kernel = this.kernelOf(link);
    const chosen = kernel !== undefined && kernel === this.report.kernel;
    const tip =
      `${kernel ? this.report.nameOf(kernel) : 'A copy'}: ` +
      `${counted(Math.round(link.calls / count), 'call')}${link.time_ns === null ? '' : ` in ${time(link.time_ns / count)}`}. ` +
      `It reads ${bytes(link.read_bytes / count)} and writes ${bytes(link.write_bytes / count)}, ` +
      `of which ${bytes(link.kept_bytes / count)} must move.`;
    const frame = {
      x: dotX + 7,
      y: y - rowHeight / 2,
      width: this.width - dotX - 7,
      height: rowHeight,
    };
    this.parts.push(
      svg('rect', {
        ...frame,
        fill: this.colours[chosen ? 'marked' : 'card'],
        cursor: 'pointer',
        'data-tip': tip,
        onclick: () => this.report.choose(kernel),
      }),
      svg('circle', { cx: dotX, cy: y, r: 4, fill: this.colours.ink }),
    );
    this.text(name, dotX + 12, y);
    this.bar(touchedBy(link), link.kept_bytes, y);
  }
}

export function chainDiagram(
  report: Report,
  chain: Chain,
  colours: Palette,
  width: number,
): SVGElement {
  return new ChainPainter(report, chain, colours, width).draw();
}
