// The page's address holds what is chosen and the view in sight: report.html#kernel=3&view=timeline

import { type Child, h } from './dom';

type Entries = Record<string, string | number | undefined>;

const current = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));

// It is whole, since in a notebook's frame a bare '#' would stand for the notebook's own address.
function addressWith(entries: Entries): string {
  const all = current();
  for (const [key, value] of Object.entries(entries)) {
    if (value === undefined) all.delete(key);
    else all.set(key, String(value));
  }
  return `${location.href.split('#')[0]}#${all}`;
}

function store(how: 'pushState' | 'replaceState', entries: Entries): void {
  try {
    history[how](null, '', addressWith(entries));
  } catch {
    // A sandboxed frame has no history, and Safari refuses changes that come too fast.
  }
}

/** The position that the address gives under this key. */
export function addressed(key: string): number | undefined {
  const value = current().get(key) ?? '';
  return /^\d+$/.test(value) ? Number(value) : undefined;
}

/** A choice is no step for Back to undo. */
export function remember(entries: Entries): void {
  store('replaceState', entries);
}

/** After Back, Forward, or a change by hand. */
export function onAddressChange(listener: () => void): void {
  addEventListener('hashchange', listener);
}

export function scrollToAddressedView(): void {
  document.getElementById(current().get('view') ?? '')?.scrollIntoView();
}

/** Scrolls to a view, as a step that Back undoes. The keyboard goes on from there. */
export function goToView(view: string): void {
  if (current().get('view') !== view) store('pushState', { view });
  const element = document.getElementById(view);
  element?.scrollIntoView();
  element?.focus({ preventScroll: true });
}

export function viewLink(view: string, ...label: Child[]): HTMLElement {
  const link = h('a', label);
  // A link that is copied, or opened in a new tab, must have the present choice too.
  const refresh = (): void => link.setAttribute('href', addressWith({ view }));
  link.addEventListener('pointerdown', refresh);
  link.addEventListener('focus', refresh);
  link.addEventListener('click', (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goToView(view);
  });
  refresh();
  return link;
}
