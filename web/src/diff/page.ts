// The page of `memroof diff`.

import { jsonBlock } from '../data';
import type { Diff, Input, Row, Unmatched } from '../schema/diff';
import { type Child, h } from '../ui/dom';
import { bytes, count, counted, cut, speedup, time } from '../ui/format';
import { memory, nameMemory, worded } from '../ui/memory';
import { badge, card, growingList, remarks, term, tile, warnings } from '../ui/parts';
import type { Page } from '../ui/shell';
import { figureColumn, nameColumn, Table, table, textColumn } from '../ui/table';
import { causeViews } from './causes';
import { beforeAndAfter, changeBadge, changeColumns } from './rows';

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
    h('div.answer', h('h1', worded(diff.summary))),
    h(
      'dl.tiles',
      changed(byStep ? 'Step' : 'Kernel time', lead, 'time_ns'),
      changed('GPU busy', diff.busy, 'time_ns'),
      changed(`${memory()} bytes`, lead, 'bytes'),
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
          worded(text),
        ),
        growingList(h('ul.remarks'), details, 5, (detail) => h('li', worded(detail))),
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

function changesView(
  diff: Diff,
  title: string,
  what: string,
  rows: Row[],
  bytesTitle: string,
): Child {
  const label = title.toLowerCase();
  return (
    rows.length > 0 &&
    card(
      title,
      label,
      null,
      table({ label, rows, columns: changeColumns(diff, what, rows, bytesTitle) }),
    )
  );
}

function unmatchedView(rows: Unmatched[]): Child {
  if (rows.length === 0) return null;
  const list = new Table<Unmatched>({
    label: 'unmatched work',
    rows,
    searchText: (row) => `${row.short_name} ${row.name}`,
    columns: [
      nameColumn(
        'Name',
        rows,
        (row) => row.short_name,
        (row) => row.name,
      ),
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
  nameMemory([...diff.before.devices, ...diff.after.devices].map((device) => device.memory));
  const causes = causeViews(diff);
  const of = (side: string, { warnings: own }: Input): { text: string }[] =>
    own.map(({ text }) => ({ text: `${side}: ${text}` }));
  return {
    title: `${diff.before.path} → ${diff.after.path}`,
    json: diff,
    views: [
      verdictView(diff),
      warnings([...diff.warnings, ...of('Before', diff.before), ...of('After', diff.after)]),
      causes.views,
      unmatchedView(diff.unmatched),
      changesView(diff, 'Steps', 'Step', diff.steps, `${memory()} bytes`),
      changesView(diff, 'Transfers', 'Transfer', diff.transfers, 'Bytes'),
    ],
    menu: {
      effects: 'Causes',
      code: diff.by === 'buffer' ? 'Buffers' : 'Code',
      kernels: 'Kernels',
      unmatched: 'Unmatched',
      steps: 'Steps',
      transfers: 'Transfers',
    },
    keys: causes.keys,
  };
}
