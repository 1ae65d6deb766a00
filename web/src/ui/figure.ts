// A drawing that follows the theme and its room, and saves as SVG.

import { type Child, download, h, svg } from './dom';
import { button } from './parts';
import { type Along, type Point, tippedElements, walkByKeys } from './points';
import { font, onThemeChange, type Palette, palette, paperPalette } from './theme';

export interface Drawing {
  show: (host: HTMLElement, colours: Palette, width: number) => void;
  svgText: (colours: Palette, width: number) => string;
  /** Those that are shown now, in rows. */
  points: (host: HTMLElement) => Point[][];
}

/** A letter's mean width in pixels, at the size of a drawing's labels. */
export const letterWidth = 6.6;

// Saved charts are light and of one width, whatever the window and the theme.
const paperWidth = 760;

export function saveButton(name: string, svgText: Drawing['svgText']): HTMLButtonElement {
  const file = `memroof-${name.toLowerCase().replace(/\W+/g, '-')}.svg`;
  const save = (): void => download(file, 'image/svg+xml', svgText(paperPalette, paperWidth));
  return button('SVG', save, `Save as SVG: ${name}`);
}

const figures: Figure[] = [];

/** Draws those that have not yet been drawn at their present width. */
export function fitFigures(): void {
  for (const figure of figures) figure.fit();
}

export class Figure {
  readonly element: HTMLElement;
  readonly save: HTMLButtonElement;
  private drawnWidth = 0;

  constructor(
    name: string,
    private readonly drawing: Drawing,
    along: Along = ['ArrowLeft', 'ArrowRight'],
  ) {
    this.element = h('div.figure', {
      role: 'application',
      'aria-roledescription': 'chart',
      'aria-label': `${name}. The arrow keys read its figures.`,
    });
    walkByKeys(this.element, () => drawing.points(this.element), along);
    this.save = saveButton(name, drawing.svgText);
    figures.push(this);
    onThemeChange(() => this.redraw());
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe(this.element);
  }

  setShown(shown: boolean): void {
    this.element.hidden = this.save.hidden = !shown;
    this.redraw();
  }

  redraw(): void {
    this.drawnWidth = this.element.clientWidth;
    if (this.drawnWidth > 0) this.drawing.show(this.element, palette(), this.drawnWidth);
  }

  fit(): void {
    if (this.element.clientWidth !== this.drawnWidth) this.redraw();
  }
}

/** A figure within a card, under a title of its own. */
export function captioned(title: string, figure: Figure, below?: Child): HTMLElement {
  const header = h('header', h('h3', title), h('div.tools', figure.save));
  return h('div', header, figure.element, below);
}

export function canvas(
  colours: Palette,
  width: number,
  height: number,
  ...children: Child[]
): SVGElement {
  const text = { 'font-family': font, 'font-size': 12, fill: colours.ink };
  const background = svg('rect', { width, height, fill: colours.card });
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  return svg('svg', { ...size, ...text }, background, children);
}

export function svgDrawing(draw: (colours: Palette, width: number) => SVGElement): Drawing {
  return {
    show: (host, colours, width) => host.replaceChildren(draw(colours, width)),
    svgText: (colours, width) => new XMLSerializer().serializeToString(draw(colours, width)),
    points: tippedElements,
  };
}
