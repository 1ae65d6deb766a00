// The page of `memroof diff`.

import { jsonBlock } from '../data';
import type { Diff, Input, Row, Unmatched } from '../schema/diff';
import { chartFigure } from '../ui/chart';
import { type Child, fill, h } from '../ui/dom';
import { bytes, count, counted, cut, speedup, time } from '../ui/format';
import { badge, card, growingList, remarks, term, tile, warnings } from '../ui/parts';
import type { Page } from '../ui/shell';
import { figureColumn, Table, table, textColumn } from '../ui/table';
import { effectsChart, mostEffects } from './effects';
import { beforeAndAfter, changeBadge, changeColumns, rowDetail } from './rows';

function inputLine(name: string, { path, devices, sources, launches }: Input): HTMLElement {
  const names = [...new Set(devices.map((device) => device.name ?? 'an unnamed device'))].join(
    ', ',
  );
  const facts = `${counted(launches, 'launch')} on ${names}, from ${sources.join(', ')}`;
  return h('p', h('strong', `${name}: `), h('code', path), ' ', h('span.muted', facts));
}

function causeTiles({ speedup_from_traffic: traffic, speedup_from_rate: rate }: Row): Child {
  if (traffic === null || rate === null) return null;
  const meaning = 'The speed-up is the product of these two.';
  return [
    tile(term('From bytes', meaning), speedup(traffic)),
    tile(term('From rate', meaning), speedup(rate)),
  ];
}

function verdictView(diff: Diff): HTMLElement {
  const byStep = diff.unit === 'step';
  const lead = byStep ? diff.job : diff.total;
  const changed = (label: string, row: Row, key: 'time_ns' | 'bytes' | 'bytes_per_s'): Child =>
    tile(label, beforeAndAfter(row, key), changeBadge(row, key));
  const shortfalls = (side: string, input: Input): string[] =>
    input.shortfalls.map((clause) => `${side}, ${clause}.`);
  return card(
    'Before and after',
    'verdict',
    null,
    h('div.answer', h('h1', diff.summary)),
    h(
      'dl.tiles',
      changed(byStep ? 'Step' : 'Kernel time', lead, 'time_ns'),
      changed('GPU busy', diff.busy, 'time_ns'),
      changed('HBM bytes', lead, 'bytes'),
      changed('Bandwidth', lead, 'bytes_per_s'),
      causeTiles(lead),
    ),
    h('div', inputLine('Before', diff.before), inputLine('After', diff.after)),
    diff.gates.map(({ status, text, details }) =>
      h(
        'div',
        h(
          'p',
          badge(
            status.replace('-', ' '),
            undefined,
            status === 'passed' ? 'good' : status === 'within-noise' ? 'plain' : 'bad',
          ),
          ' ',
          text,
        ),
        growingList(h('ul.remarks'), details, 5, (detail) => h('li', detail)),
      ),
    ),
    remarks([
      ...shortfalls('Before', diff.before),
      ...shortfalls('After', diff.after),
      ...lead.notes,
      ...diff.notes.map(({ text }) => text),
    ]),
  );
}

function kernelViews(kernels: Row[]): { views: Child; search: HTMLElement } {
  let chosen = kernels.at(0);
  const detail = h('div.stack');
  const pick = (row: Row): void => {
    chosen = row;
    list.reveal(row);
    figure.redraw();
    const fullName = row.name !== row.short_name && h('code.full-name', row.name);
    fill(
      detail,
      h('h3', row.short_name),
      fullName,
      h('p.reading', row.verdict),
      row.explanation && h('p', row.explanation),
      rowDetail(row),
    );
  };
  const list = new Table<Row>({
    label: 'kernels',
    rows: kernels,
    columns: changeColumns('Kernel', 'HBM bytes'),
    searchText: (row) => [row.name, ...row.before.names, ...row.after.names].join(' '),
    pick,
    marked: (row) => row === chosen,
  });
  const figure = chartFigure(
    'Effect of each kernel',
    effectsChart(kernels, () => chosen, pick),
  );
  figure.setShown(kernels.some((row) => row.effect_ns));
  if (chosen) pick(chosen);
  const caption = remarks([
    kernels.length > mostEffects &&
      `The ${mostEffects} largest effects. Pale bars are within noise.`,
  ]);
  const views = chosen && [
    card(
      'Where the change comes from',
      'effects',
      figure.save,
      h('div.columns', h('div', figure.element, caption), detail),
    ),
    card('Kernels', 'kernels', kernels.length > 1 && list.search, list.element),
  ];
  return { views, search: list.search };
}

function changesView(title: string, what: string, rows: Row[], bytesTitle: string): Child {
  const label = title.toLowerCase();
  return (
    rows.length > 0 &&
    card(title, label, null, table({ label, rows, columns: changeColumns(what, bytesTitle) }))
  );
}

function unmatchedView(rows: Unmatched[]): Child {
  if (rows.length === 0) return null;
  const list = new Table<Unmatched>({
    label: 'unmatched work',
    rows,
    searchText: (row) => row.name,
    columns: [
      {
        title: 'Name',
        kind: 'name',
        key: (row) => row.short_name,
        cell: (row) => h('span', { 'data-tip': cut(row.name, 600) }, row.short_name),
      },
      textColumn('Kind', (row) => row.kind),
      textColumn('Only', (row) => row.side),
      figureColumn('Calls', (row) => row.calls, count),
      figureColumn('Time', (row) => row.time_ns, time),
      figureColumn('Bytes', (row) => row.bytes, bytes),
      {
        title: 'Resembles',
        kind: 'word',
        key: (row) => row.candidates.length || null,
        cell: ({ candidates }) =>
          candidates.length > 0 &&
          term(counted(candidates.length, 'name'), cut(candidates.join('; '), 900)),
      },
    ],
  });
  return card('Unmatched', 'unmatched', rows.length > 10 && list.search, list.element);
}

export async function diffPage(): Promise<Page> {
  const diff = await jsonBlock<Diff>('document');
  const kernels = kernelViews(diff.kernels);
  const of = (side: string, { warnings: own }: Input): { text: string }[] =>
    own.map(({ text }) => ({ text: `${side}: ${text}` }));
  return {
    title: `${diff.before.path} → ${diff.after.path}`,
    json: diff,
    views: [
      verdictView(diff),
      warnings([...diff.warnings, ...of('Before', diff.before), ...of('After', diff.after)]),
      kernels.views,
      unmatchedView(diff.unmatched),
      changesView('Steps', 'Step', diff.steps, 'HBM bytes'),
      changesView('Transfers', 'Transfer', diff.transfers, 'Bytes'),
    ],
    menu: {
      effects: 'Causes',
      kernels: 'Kernels',
      unmatched: 'Unmatched',
      steps: 'Steps',
      transfers: 'Transfers',
    },
    keys: { '/': () => kernels.search.focus() },
  };
}
