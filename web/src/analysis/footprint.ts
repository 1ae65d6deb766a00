// What one call of the chosen kernel touches: its buffers, and its lines of source.

import type { BufferUse, Footprint, Kernel, LineUse } from '../schema/analysis';
import { type Child, h } from '../ui/dom';
import { bytes, sentence } from '../ui/format';
import { fittingName } from '../ui/names';
import { remarks, share, unknown } from '../ui/parts';
import { type Column, figureColumn, nameColumn, table } from '../ui/table';
import type { Report } from './report';

/** Bytes that were measured, so that none is a blank and not a dash. */
export function touchedColumn<Row>(
  title: string,
  meaning: string,
  key: (row: Row) => number,
): Column<Row> {
  return { title, meaning, key, cell: (row) => key(row) > 0 && bytes(key(row)) };
}

/** A row is one kernel's use of one buffer, over its calls. */
export function useColumns<Row>(
  of: (row: Row) => { use: BufferUse; calls: number },
): Column<Row>[] {
  const distinct = 'Each byte counts once, however often the call asks for it.';
  const timesRead = figureColumn<Row>(
    'Times over',
    (row) => of(row).use.times_read,
    (times) => times.toFixed(1),
    {
      meaning:
        'The sectors that its loads asked for, over the distinct ones. Caches may serve the repeats.',
      whyNot: (row) => of(row).use.unknown.times_read,
    },
  );
  return [
    touchedColumn('Read a call', distinct, (row) => of(row).use.read_bytes / of(row).calls),
    { ...timesRead, cell: (row) => of(row).use.read_bytes > 0 && timesRead.cell(row) },
    touchedColumn('Written a call', distinct, (row) => of(row).use.write_bytes / of(row).calls),
  ];
}

/** A line of the listing. One with several accesses has its text only in the first of its rows. */
interface Line {
  file: string;
  number: number;
  text?: string;
  use?: LineUse;
}

function listing(report: Report, uses: LineUse[]): Line[] {
  const neighbours = 2;
  return [...new Set(uses.map(({ file }) => file ?? ''))].flatMap((file) => {
    const own = uses.filter((use) => (use.file ?? '') === file);
    const texts = new Map(report.sourceOf(file)?.lines);
    const near = [...texts.keys()].filter(
      (at) => texts.get(at)?.trim() && own.some(({ line }) => Math.abs(line - at) <= neighbours),
    );
    const numbers = [...new Set([...near, ...own.map(({ line }) => line)])].sort((a, b) => a - b);
    return numbers.flatMap((number): Line[] => {
      const here = own.filter(({ line }) => line === number);
      const text = texts.get(number)?.replaceAll('\t', '    ');
      if (here.length === 0) return [{ file, number, text }];
      return here.map((use, i) => ({ file, number, use, text: i === 0 ? text : undefined }));
    });
  });
}

function linesTable(report: Report, { lines: uses, calls }: Footprint): Child {
  const lines = listing(report, uses);
  const hasText = lines.some(({ text }) => text !== undefined);
  const files = [...new Set(uses.flatMap(({ file }) => file ?? []))];
  const ofUse = (title: string, meaning: string, cell: (use: LineUse) => Child): Column<Line> => ({
    title,
    meaning,
    cell: ({ use }) => use && cell(use),
  });
  const place = ({ file, number, use }: Line): Child =>
    file
      ? h(use ? 'span' : 'span.muted', `${file.split('/').at(-1)}:${number}`)
      : unknown(use?.unknown.file);
  const buffer = ({ buffer: id, unknown: why }: LineUse): Child =>
    id === null ? unknown(why.buffer) : fittingName(report.json.buffers[id].name);
  return h(
    'div.listing',
    h('h3', 'Source lines'),
    table<Line>({
      label: 'source lines',
      rows: lines,
      pageRows: 30,
      columns: [
        { title: 'Line', kind: 'word', cell: place },
        hasText && {
          title: 'Source',
          kind: 'name',
          cell: ({ text, use }) =>
            h(use ? 'code' : 'code.muted', { 'data-tip': text?.trim() || null }, text),
        },
        { title: 'Access', kind: 'word', cell: ({ use }) => use?.access },
        ofUse('Asked for', "The bytes that this line's threads ask for in one call.", (use) =>
          bytes(use.asked_bytes / calls),
        ),
        ofUse(
          'Of a sector',
          'Memory moves in sectors of 32 bytes. This share of them is asked for.',
          (use) => share(use.used_pct, '', use.used_pct < 50 ? 'vermilion' : 'blue'),
        ),
        { title: 'Buffer', kind: hasText ? 'word' : 'name', cell: ({ use }) => use && buffer(use) },
      ],
    }),
    remarks(
      files.map((file) => {
        const path = report.sourceOf(file)?.path;
        return path
          ? `The text is that of ${path} when the page was made. If that has changed since the run, it does not match.`
          : `For the text of ${file}, make the page with \`--source FOLDER\`.`;
      }),
    ),
  );
}

export function footprintTables(report: Report, kernel: Kernel): Child {
  const { footprint } = kernel;
  if (report.json.buffers.length === 0) return null;
  if (!footprint)
    return remarks([sentence(`Its distinct bytes are unknown: ${kernel.unknown.footprint}`)]);
  const { buffers: uses, calls } = footprint;
  const buffers = table<BufferUse>({
    label: "the kernel's buffers",
    rows: uses,
    pageRows: 5,
    columns: [
      nameColumn('Buffer', uses, (use) => report.json.buffers[use.buffer].name),
      ...useColumns((use: BufferUse) => ({ use, calls })),
    ],
  });
  return [
    uses.length > 0 && h('div', h('h3', 'Buffers that it touches'), buffers),
    footprint.lines.some(({ file }) => file)
      ? linesTable(report, footprint)
      : remarks([
          'It has no source lines: only a kernel that is compiled with `-lineinfo`, or by Triton, has.',
        ]),
  ];
}
