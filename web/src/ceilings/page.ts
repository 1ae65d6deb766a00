// The page of a ceilings file.

import { jsonBlock } from '../data';
import type { Ceilings } from '../schema/generated/ceilings';
import { type Child, h } from '../ui/dom';
import { percent, rate } from '../ui/format';
import { memory, nameMemory } from '../ui/memory';
import { card } from '../ui/parts';
import type { Page } from '../ui/shell';
import { CeilingCharts } from './charts';
import { ceilingTables, origin } from './tables';

function answer({ levels, hbm_peak_bytes_per_s: peak }: Ceilings): Child {
  const read = levels.find(({ level }) => level === 'hbm')?.bytes_per_s.value;
  if (!read) return h('h1', 'Measured ceilings');
  return [
    peak !== null && h('span.large', percent((100 * read) / peak)),
    h(
      'h1',
      `A long read of ${memory()} reaches ${rate(read)}${peak ? `, of a peak of ${rate(peak)}` : ''}`,
    ),
  ];
}

export async function ceilingsPage(): Promise<Page> {
  const ceilings = await jsonBlock<Ceilings>('document');
  nameMemory([(await jsonBlock<{ memory: string }>('extras')).memory]);
  const charts = new CeilingCharts();
  charts.show(ceilings);
  const name = ceilings.device_name || 'Unnamed device';
  return {
    title: `Ceilings of ${name}`,
    json: ceilings,
    views: [
      card(
        name,
        'verdict',
        null,
        h('div.answer', answer(ceilings)),
        h('p.remarks', origin(ceilings)),
      ),
      !charts.isEmpty && card('Curves', 'curves', null, charts.element),
      card('Figures', 'figures', null, ceilingTables(ceilings)),
    ],
    menu: { curves: 'Curves', figures: 'Figures' },
  };
}
