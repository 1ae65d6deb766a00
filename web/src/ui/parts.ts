// The small pieces that views share.

import type { Maybe, Message } from '../schema/analysis';
import { type Child, fill, h, styled } from './dom';
import { count, markedPercent, sentence } from './format';
import { worded } from './memory';
import type { Colour } from './theme';

/** `id` also puts it in the page's menu. */
export function card(title: string, id: string, tools: Child, ...body: Child[]): HTMLElement {
  return h(
    'section.card',
    { id, 'aria-label': title, tabindex: -1 },
    h('header', h('h2', title), h('div.tools', tools)),
    body,
  );
}

export function button(label: string, onclick: () => void, name?: string): HTMLButtonElement {
  const attributes = { type: 'button', onclick, 'aria-label': name, 'data-tip': name };
  return h('button', attributes, label) as HTMLButtonElement;
}

export function linkButton(label: Child, onclick: () => void): HTMLElement {
  return h('button.link', { type: 'button', onclick }, label);
}

/** Words that give their meaning to the pointer and to the keyboard. */
export function term(label: Child, meaning: string | undefined): Child {
  return meaning ? h('span.term', { 'data-tip': worded(meaning), tabindex: 0 }, label) : label;
}

export function unknown(reason: string | undefined): HTMLElement {
  const why = `Unknown: ${worded(reason ?? 'the input does not say')}`;
  return h('span.unknown', { 'data-tip': why, role: 'img', 'aria-label': why, tabindex: 0 }, '–');
}

export function known(
  value: Maybe | undefined,
  format: (value: number) => string,
  reason?: string,
): Child {
  return value == null ? unknown(reason) : format(value);
}

export function badge(text: string, meaning?: string, tone = 'plain'): HTMLElement {
  return h(`span.badge.${tone}`, { 'data-tip': meaning }, text);
}

export function swatch(colour: Colour): HTMLElement {
  return styled(h('span.swatch'), { background: `var(--${colour})` });
}

export function bar(pct: number, colour: Colour = 'blue'): HTMLElement {
  const width = `${Math.min(Math.max(pct, 0), 100)}%`;
  return h('span.bar', styled(h('i'), { width, background: `var(--${colour})` }));
}

/** A share of a limit. One above 100% is marked, and tells its cause. */
export function share(pct: number, excessCause: string, colour?: Colour): HTMLElement {
  return h(
    'span.share',
    { 'data-tip': pct > 100 && excessNote(excessCause) },
    h('span', markedPercent(pct)),
    bar(pct, colour),
  );
}

export function excessNote(cause: string | undefined): string {
  return cause ? sentence(`* Above 100%: ${cause}`) : '';
}

/** The analysis puts commands between backticks. */
export function withCommands(text: string): Child {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 === 0 ? part : h('code.command', part)));
}

/** Remarks under a view, each said once. */
export function remarks(texts: (string | false | null | undefined)[]): Child {
  const distinct = [...new Set(texts)].flatMap((text) => text || []);
  return (
    distinct.length > 0 &&
    h(
      'ul.remarks',
      distinct.map((text) => h('li', withCommands(worded(text)))),
    )
  );
}

export function empty(...content: Child[]): HTMLElement {
  return h('p.empty', content);
}

export function tile(label: Child, value: Child, remark?: Child): HTMLElement {
  return h('div.tile', h('dt', label), h('dd', value), remark && h('dd.remark', remark));
}

/** A list that shows its first rows, and more on request. */
export function growingList<Row>(
  list: HTMLElement,
  rows: Row[],
  first: number,
  item: (row: Row) => HTMLElement,
): HTMLElement {
  const more = linkButton('', () => grow(50));
  const grow = (by: number): void => {
    const from = list.children.length;
    list.append(...rows.slice(from, from + by).map(item));
    const hidden = rows.length - list.children.length;
    fill(more, `Show ${count(hidden)} more`);
    more.hidden = hidden === 0;
  };
  grow(first);
  return h('div', list, more);
}

export function warnings(messages: Pick<Message, 'text'>[]): Child {
  if (messages.length === 0) return null;
  return h(
    'section.warnings',
    { 'aria-label': 'Warnings' },
    h('h2', messages.length > 1 ? 'Warnings' : 'Warning'),
    growingList(h('ul'), messages, 3, ({ text }) => h('li', worded(text))),
  );
}

/** Buttons of which one is pressed. */
export function switcher<Key extends string>(
  labels: Record<Key, string>,
  chosen: NoInfer<Key>,
  choose: (key: Key) => void,
): HTMLElement {
  const keys = Object.keys(labels) as Key[];
  const mark = (pressed: Key): void =>
    buttons.forEach((each, i) => each.setAttribute('aria-pressed', String(keys[i] === pressed)));
  const buttons = keys.map((key) =>
    button(labels[key], () => {
      mark(key);
      choose(key);
    }),
  );
  mark(chosen);
  return h('span.switcher', { role: 'group' }, buttons);
}
