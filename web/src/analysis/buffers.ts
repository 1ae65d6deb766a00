// The buffers that footprints touched, and the kernels that use the chosen one.

import type { Buffer, BufferUse, Kernel } from '../schema/analysis';
import { goToView } from '../ui/address';
import { type Child, fill, h } from '../ui/dom';
import { count, counted } from '../ui/format';
import { card, linkButton, remarks } from '../ui/parts';
import { figureColumn, nameColumn, Table, table } from '../ui/table';
import { touchedColumn, useColumns } from './footprint';
import type { Report } from './report';

interface User {
  kernel: Kernel;
  use: BufferUse;
  calls: number;
}

const touched = (each: Buffer | BufferUse): number => each.read_bytes + each.write_bytes;

function usersOf(report: Report, buffer: Buffer): Child {
  const users = report.json.kernels
    .flatMap((kernel): User[] => {
      const use = kernel.footprint?.buffers.find((each) => each.buffer === buffer.id);
      return use && kernel.footprint ? [{ kernel, use, calls: kernel.footprint.calls }] : [];
    })
    .sort((a, b) => touched(b.use) - touched(a.use));
  const names = nameColumn<User>('Kernel', users, ({ kernel }) => report.nameWithDevice(kernel));
  const link = (user: User): Child =>
    linkButton(names.cell(user), () => {
      report.choose(user.kernel);
      goToView('kernel');
    });
  const { part, line, caller, operator } = buffer.place;
  const maker = [...new Set([operator, part, line, caller && `called from ${caller}`])].filter(
    Boolean,
  );
  return [
    h('div', h('h3', buffer.name), remarks([maker.length > 0 && `Made by ${maker.join(', ')}.`])),
    users.length === 0
      ? remarks(['Only copies and fills touch it.'])
      : table<User>({
          label: "the buffer's kernels",
          rows: users,
          pageRows: 7,
          columns: [
            { ...names, cell: link },
            figureColumn('Calls', (user) => user.calls, count),
            ...useColumns((user: User) => user),
          ],
        }),
  ];
}

export function buffersView(report: Report): Child {
  const rows = report.json.buffers.filter(touched).sort((a, b) => touched(b) - touched(a));
  if (rows.length === 0) return null;
  const steps = report.loopSteps();
  const each = steps === undefined ? '' : ' a step';
  const distinct = 'Each kernel counts a byte once.';
  let chosen = rows[0];
  const users = h('div.stack', usersOf(report, chosen));
  const list = new Table<Buffer>({
    label: 'buffers',
    rows,
    pageRows: 8,
    columns: [
      nameColumn('Buffer', rows, ({ name }) => name),
      touchedColumn(`Read${each}`, distinct, (buffer) => buffer.read_bytes / (steps ?? 1)),
      touchedColumn(`Written${each}`, distinct, (buffer) => buffer.write_bytes / (steps ?? 1)),
      figureColumn(
        'Passes',
        (buffer) => (buffer.bytes > 0 ? touched(buffer) / (steps ?? 1) / buffer.bytes : null),
        (passes) => passes.toFixed(1),
        {
          meaning: 'Those bytes over the size of one buffer.',
          whyNot: () => 'its allocation was not seen',
        },
      ),
    ],
    searchText: ({ name, place }) => [name, place.part, place.operator].join(' '),
    marked: (buffer) => buffer === chosen,
    pick: (buffer) => {
      chosen = buffer;
      list.reveal(buffer);
      fill(users, usersOf(report, buffer));
    },
  });
  return card(
    'Buffers',
    'buffers',
    rows.length > 8 && [h('span.remarks', counted(rows.length, 'buffer')), list.search],
    h('div.columns', list.element, users),
    remarks([
      'A row is all buffers of one size from one line. Kernels with accesses that cannot be seen are left out.',
    ]),
  );
}
