// Long names in little room. Kernels' names often differ only near their ends, so a plain cut
// would make them look alike.

import { h } from './dom';
import { cut } from './format';

/** For each name, where the word starts that tells it from the name most like it. */
export function partings(names: string[]): Map<string, number> {
  const sorted = [...new Set(names)].sort();
  const shared = (name: string, other = ''): number => {
    let length = 0;
    while (length < name.length && name[length] === other[length]) length++;
    return length;
  };
  return new Map(
    sorted.map((name, i) => {
      const length = Math.max(shared(name, sorted[i - 1]), shared(name, sorted[i + 1]));
      return [name, name.slice(0, length).replace(/[A-Za-z\d]{1,8}$/, '').length];
    }),
  );
}

/** Cuts names to a length. Those that differ still do afterwards. */
export function distinctCuts(names: string[], length: number): string[] {
  const starts = partings(names);
  const cuts = new Map<string, string>();
  const taken = new Set(names.filter((name) => name.length <= length));
  const shortened = (name: string): string => {
    const start = starts.get(name) ?? 0;
    const tail = cut(name.slice(start), Math.ceil(length / 2));
    const wanted =
      start + tail.length < length
        ? cut(name, length)
        : cut(name.slice(0, start + 1), length - tail.length) + tail;
    let text = wanted;
    for (let i = 2; taken.has(text); i++) text = `${cut(wanted, length - 2 - `${i}`.length)} #${i}`;
    taken.add(text);
    cuts.set(name, text);
    return text;
  };
  return names.map((name) => (name.length <= length ? name : (cuts.get(name) ?? shortened(name))));
}

/** A name that fits any width, and gives up the part before its parting first. */
export function fittingName(name: string, parting = 0, fullName = name): HTMLElement {
  const parts = parting > 12 ? [name.slice(0, parting), name.slice(parting)] : [name];
  return h(
    'span.fitting',
    { 'data-tip': cut(fullName, 600) },
    parts.map((part) => h('span', part)),
  );
}
