// Tables of what changed.

import type { Change, Diff, Quantity, Row } from '../schema/diff';
import { type Child, h } from '../ui/dom';
import { bytes, counted, rate, signedPercent, signedTime, time } from '../ui/format';
import { memory, worded } from '../ui/memory';
import { badge, known, remarks, unknown } from '../ui/parts';
import { type Column, figureColumn, nameColumn, table, textColumn } from '../ui/table';

const quantities: Record<Quantity, { label: string; format: (value: number) => string }> = {
  time_ns: { label: 'Time', format: time },
  bytes: { label: 'HBM bytes', format: bytes },
  bytes_per_s: { label: 'Bandwidth', format: rate },
  read_bytes: { label: 'HBM read', format: bytes },
  write_bytes: { label: 'HBM written', format: bytes },
  l2_bytes: { label: 'L2 bytes', format: bytes },
  l1_bytes: { label: 'L1 bytes', format: bytes },
  lds_bytes: { label: 'LDS bytes', format: bytes },
};

const noiseMeaning = 'A change smaller than this cannot be told from noise.';

/** On one step, where steps are compared, as the savings of a report are. */
export function effectOf(
  { unit, later_steps: steps }: Diff,
  { effect_ns: ns }: Row,
): number | null {
  return ns && ns / (unit === 'step' ? steps : 1);
}

export function verdictOf({ before, after, verdict }: Row): string {
  if ((before.calls === 0) === (after.calls === 0)) return worded(verdict);
  return before.calls === 0 ? 'only after' : 'only before';
}

export function beforeAndAfter(row: Row, key: Quantity): Child {
  const side = (value: number | null): Child =>
    known(value, quantities[key].format, row.unknown[key]);
  return [side(row[key].before), h('span.muted', ' → '), side(row[key].after)];
}

export function changeBadge(row: Row, key: Quantity): Child {
  const { change_pct: pct, noise_pct: noise, verdict }: Change = row[key];
  if (pct === null) return verdict ? badge(verdict) : unknown(row.unknown[key]);
  const within =
    noise === null ? undefined : `Noise: ±${noise.toFixed(1)}%${row.has_spread ? '' : ', assumed'}`;
  if (verdict === 'same' || verdict === null)
    return badge(`≈ ${signedPercent(pct)}`, `Within noise. ${within ?? ''}`);
  return badge(
    signedPercent(pct),
    within,
    (verdict === 'higher') === (key === 'bytes_per_s') ? 'good' : 'bad',
  );
}

export function changeColumns(
  diff: Diff,
  what: string,
  rows: Row[],
  bytesTitle: string,
): Column<Row>[] {
  const pair = (title: string, key: Quantity): Column<Row>[] => [
    {
      title,
      key: (row) => row[key].after ?? row[key].before,
      cell: (row) => beforeAndAfter(row, key),
    },
    {
      title: 'Change',
      kind: 'word',
      meaning: `'≈' is within noise. ${noiseMeaning}`,
      key: (row) => row[key].change_pct,
      cell: (row) => changeBadge(row, key),
    },
  ];
  return [
    nameColumn(
      what,
      rows,
      (row) => row.short_name,
      (row) => row.name,
    ),
    figureColumn(
      diff.unit === 'step' ? 'Effect a step' : 'Effect',
      (row) => effectOf(diff, row),
      signedTime,
      {
        meaning: 'The time that the change adds.',
        whyNot: (row) => row.unknown.effect_ns,
      },
    ),
    {
      title: 'Per',
      kind: 'word',
      meaning: 'Whether the figures are of one call, or totals.',
      cell: (row) => h('span.muted', row.basis === 'call' ? 'call' : 'run'),
    },
    ...pair('Time', 'time_ns'),
    ...pair(bytesTitle, 'bytes'),
    {
      title: 'Bandwidth',
      kind: 'word',
      key: (row) => row.bytes_per_s.change_pct,
      cell: (row) => changeBadge(row, 'bytes_per_s'),
    },
    textColumn('Verdict', verdictOf),
  ];
}

/** Every figure of one row. */
export function rowDetail(row: Row): Child {
  const keys = (Object.keys(quantities) as Quantity[]).filter(
    (key) => (row[key].before ?? row[key].after) !== null,
  );
  const side = (name: 'before' | 'after'): string => {
    const { calls, method, bound } = row[name];
    const facts = [
      calls !== null && counted(calls, 'call'),
      method && `bytes ${method}`,
      bound && `${bound === 'hbm' ? memory().toLowerCase() : bound}-bound`,
    ];
    return `${name === 'before' ? 'Before' : 'After'}: ${facts.filter(Boolean).join(', ')}.`;
  };
  return [
    table<Quantity>({
      label: 'figures',
      rows: keys,
      columns: [
        {
          title: row.basis === 'call' ? 'Of one call' : 'Of all calls',
          kind: 'word',
          cell: (key) => worded(quantities[key].label),
        },
        { title: 'Before → after', cell: (key) => beforeAndAfter(row, key) },
        { title: 'Change', cell: (key) => changeBadge(row, key) },
        {
          title: 'Noise',
          meaning: noiseMeaning,
          cell: (key) =>
            known(row[key].noise_pct, (pct) => `±${pct.toFixed(1)}%`, row.unknown[key]),
        },
      ],
    }),
    remarks([
      `${side('before')} ${side('after')}`,
      row.matched_by !== null &&
        row.matched_by !== 'name' &&
        `Matched by ${row.matched_by.replaceAll('-', ' ')}: ${row.before.names.join(', ')} → ${row.after.names.join(', ')}`,
      !row.has_spread &&
        row.matched_by !== null &&
        'One launch shows no spread, so the noise is only an assumed floor.',
      ...row.notes,
      row.unknown.bytes && `Bytes are unknown: ${row.unknown.bytes}.`,
    ]),
  ];
}
