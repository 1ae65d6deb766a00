// What every kind of report has around its views: the bar at the top, and the keys.

import { onAddressChange, scrollToAddressedView, viewLink } from './address';
import { type Child, download, fill, h, printable, svg } from './dom';
import { fitFigures } from './figure';
import { button } from './parts';
import { toggleTheme } from './theme';
import { startTooltips } from './tooltip';

export interface Page {
  title: string;
  /** What --format json prints. */
  json: object;
  views: Child;
  /** The labels of the menu, by the ids of views. One that the page lacks is left out. */
  menu: Record<string, string>;
  /** Stays in sight in the bar. */
  control?: Child;
  keys?: Record<string, () => void>;
  /** Slow work, done once the rest is on the screen and can be used. */
  finish?: () => Promise<void>;
}

function logo(): Child {
  const roof = svg('path', { d: 'M2 13 8 4h6' });
  return h(
    'span.logo',
    svg('svg', { viewBox: '0 0 16 16', 'aria-hidden': 'true' }, roof),
    'memroof',
  );
}

function listenForKeys(keys: Record<string, (() => void) | undefined>): void {
  addEventListener('keydown', (event) => {
    const typing = event.target instanceof HTMLInputElement;
    const action = keys[event.key];
    if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

export function show(page: Page): void {
  const main = document.querySelector('main') as HTMLElement;
  document.title = printable(`${page.title} · memroof`);
  fill(main, page.views);
  const links = Object.entries(page.menu).map(
    ([id, label]) => document.getElementById(id) && viewLink(id, label),
  );
  const tools = h(
    'div.tools',
    button(
      'JSON',
      () => download('memroof.json', 'application/json', JSON.stringify(page.json, null, 2)),
      'Save the figures as JSON',
    ),
    button('◐', toggleTheme, 'Light or dark theme (t)'),
  );
  main.before(h('header.top', logo(), h('nav', links), page.control, tools));
  startTooltips();
  listenForKeys({ t: toggleTheme, ...page.keys });
  fitFigures();
  scrollToAddressedView();
  onAddressChange(scrollToAddressedView);
}
