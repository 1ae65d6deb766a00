// The changes in the code's parts and in the kernels, with the largest effects as a chart.

import type { Diff, Row } from '../schema/diff';
import { addressed, onAddressChange, remember } from '../ui/address';
import { chartFigure } from '../ui/chart';
import { type Child, fill, h } from '../ui/dom';
import { sentence } from '../ui/format';
import { memory, worded } from '../ui/memory';
import { card, remarks, switcher } from '../ui/parts';
import { Table } from '../ui/table';
import { effectsChart, largestEffects } from './effects';
import { changeColumns, rowDetail, verdictOf } from './rows';

type Kind = 'code' | 'kernel';

function detailOf(row: Row): Child {
  return [
    h('h3', row.short_name),
    row.name !== row.short_name && h('code.full-name', row.name),
    h('p.reading', sentence(verdictOf(row))),
    row.explanation &&
      h('p', row.basis === 'total' && h('span.muted', 'Over all calls: '), worded(row.explanation)),
    rowDetail(row),
  ];
}

export function causeViews(diff: Diff): { views: Child; keys: Record<string, () => void> } {
  const ofBuffers = diff.by === 'buffer';
  const rows: Record<Kind, Row[]> = { code: diff.groups, kernel: diff.kernels };
  const labels = { code: ofBuffers ? 'Buffers' : 'Code', kernel: 'Kernels' };
  const kinds = (['code', 'kernel'] as const).filter((each) => rows[each].length > 0);
  if (kinds.length === 0) return { views: null, keys: {} };
  const effects = { code: largestEffects(rows.code), kernel: largestEffects(rows.kernel) };
  const firstOf = (of: Kind): Row => effects[of].at(0) ?? rows[of][0];
  let kind = kinds[0];
  let chosen: Row | undefined;

  const [detail, caption, modes] = [h('div.stack'), h('div'), h('span')];
  const show = (row: Row): void => {
    chosen = row;
    kind = rows.code.includes(row) ? 'code' : 'kernel';
    for (const list of Object.values(lists)) list.reveal(row);
    figure.setShown(effects[kind].length > 0);
    fill(detail, detailOf(row));
    const more = rows[kind].filter((each) => each.effect_ns).length > effects[kind].length;
    fill(
      caption,
      remarks([
        more && `The ${effects[kind].length} largest effects.`,
        effects[kind].some((each) => each.time_ns.verdict === 'same') &&
          'Pale bars are within noise.',
        kind === 'kernel' &&
          diff.unmatched.some((each) => each.kind === 'kernel') &&
          'Kernels that only one run has are listed under Unmatched.',
      ]),
    );
    modes
      .querySelectorAll('button')
      .forEach((each, i) => each.setAttribute('aria-pressed', String(kinds[i] === kind)));
  };
  const pick = (row: Row): void => {
    show(row);
    remember({ code: undefined, kernel: undefined, [kind]: rows[kind].indexOf(row) });
  };
  const listOf = (of: Kind, what: string): Table<Row> =>
    new Table<Row>({
      label: labels[of].toLowerCase(),
      rows: rows[of],
      columns: changeColumns(
        diff,
        what,
        rows[of],
        of === 'code' && ofBuffers ? 'Distinct bytes' : `${memory()} bytes`,
      ),
      searchText: (row) =>
        [row.short_name, row.name, ...row.before.names, ...row.after.names].join(' '),
      pick,
      marked: (row) => row === chosen,
    });
  const lists = {
    code: listOf('code', sentence(diff.by).slice(0, -1)),
    kernel: listOf('kernel', 'Kernel'),
  };
  const figure = chartFigure(
    'Largest effects',
    effectsChart(
      diff,
      () => effects[kind],
      () => chosen,
      pick,
    ),
  );
  fill(modes, kinds.length > 1 && switcher(labels, kind, (key) => pick(firstOf(key))));
  const follow = (): void => {
    const [named] = kinds.flatMap((each) => rows[each][addressed(each) ?? -1] ?? []);
    show(named ?? firstOf(kinds[0]));
  };
  follow();
  onAddressChange(follow);

  const views = [
    card(
      'Where the change comes from',
      'effects',
      [modes, figure.save],
      h('div.columns', h('div', figure.element, caption), detail),
    ),
    kinds.map((each) =>
      card(
        labels[each],
        each === 'code' ? 'code' : 'kernels',
        rows[each].length > 1 && lists[each].search,
        lists[each].element,
      ),
    ),
  ];
  const keys = {
    j: () => lists[kind].step(1),
    k: () => lists[kind].step(-1),
    '/': () => lists[kind].search.focus(),
  };
  return { views, keys };
}
