// The kind of report chooses the views; src/report/html/page.cpp writes it and the data.

import { analysisPage } from './analysis/page';
import { ceilingsPage } from './ceilings/page';
import { diffPage } from './diff/page';
import { simPage } from './sim/page';
import { scrollToAddressedView } from './ui/address';
import { h } from './ui/dom';
import { fitFigures } from './ui/figure';
import { type Page, show } from './ui/shell';
import { startTheme } from './ui/theme';

const pages: Record<string, () => Promise<Page>> = {
  analysis: analysisPage,
  ceilings: ceilingsPage,
  diff: diffPage,
  sim: simPage,
};

function refuse(message: string): void {
  document.querySelector('main')?.replaceChildren(h('p.waiting', { role: 'alert' }, message));
}

async function open(): Promise<void> {
  startTheme();
  // The script comes before the data, so that it is there to tell of a file that lacks its end.
  await new Promise((read) => addEventListener('DOMContentLoaded', read));
  if (!document.getElementById('end')) {
    return refuse(
      'This file was cut short, and lacks some of its data. Copy it again, or make it anew.',
    );
  }
  const page = await pages[document.getElementById('kind')?.textContent ?? '']();
  show(page);
  // A tab in the background draws no frames, and so finishes when it is first looked at.
  await new Promise((shown) => requestAnimationFrame(() => setTimeout(shown)));
  performance.mark('usable');
  const scrolledTo = scrollY;
  await page.finish?.();
  // What came last may have moved the view that the address names.
  const stillThere = scrollY === scrolledTo;
  fitFigures();
  if (stillThere) scrollToAddressedView();
  document.documentElement.dataset.ready = 'true';
}

open().catch((error: unknown) => {
  refuse(
    `The report could not be opened (${String(error)}). The file may be damaged, ` +
      'or the browser older than Chrome 100, Firefox 113 or Safari 16.4.',
  );
  console.error(error);
});
