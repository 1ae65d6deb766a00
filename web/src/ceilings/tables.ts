// The single figures of a ceilings file.

import type { Ceilings, Measured } from '../schema/generated/ceilings';
import { type Child, h } from '../ui/dom';
import { binaryBytes, gigabytes, latency, plain, rate } from '../ui/format';
import { memory } from '../ui/memory';
import { remarks, share, term, unknown } from '../ui/parts';
import { type Column, figureColumn, table, textColumn } from '../ui/table';
import { levelName, levelNames, spreadText } from './charts';

type Mix = Ceilings['hbm_mixes'][number];

export function origin(ceilings: Ceilings): string {
  const { source, backend, device_name: device, measured_at: at } = ceilings;
  const parts = [
    source && `by ${source}`,
    backend && `with ${backend}`,
    device && `on ${device}`,
    at && `at ${at}`,
  ];
  const method = source === 'memroof bench' ? ' Each figure is the median of its samples.' : '';
  return `Measured ${parts.filter(Boolean).join(' ') || 'by an unnamed tool'}.${method}`;
}

function measured<Row>(
  title: string,
  of: (row: Row) => Measured | undefined,
  format: (value: number) => string,
): Column<Row> {
  const cell = (row: Row): Child => {
    const figure = of(row);
    const clock = figure?.clock_hz ? `, at ${plain(figure.clock_hz / 1e6)} MHz` : '';
    return figure
      ? term(format(figure.value), spreadText(figure, format) + clock)
      : unknown('it was not measured');
  };
  return { title, key: (row) => of(row)?.value, cell };
}

function titled(title: string, rows: unknown[], body: HTMLElement): Child {
  return rows.length > 0 && h('div', h('h3', title), body);
}

export function ceilingTables(ceilings: Ceilings): Child {
  const { hbm_mixes: mixes, compute, hbm_peak_bytes_per_s: peak } = ceilings;
  const rateOf = (level: string): Ceilings['levels'][number] | undefined =>
    ceilings.levels.find((l) => l.level === level);
  const latencyOf = (level: string): Measured | undefined =>
    ceilings.latencies.find((l) => l.level === level)?.latency_ns;
  const levels = Object.keys(levelNames).filter((level) => rateOf(level) ?? latencyOf(level));
  const longest = (mix: Mix): Measured | undefined => mix.by_size.at(-1)?.bytes_per_s;
  const ofPeak = (mix: Mix): number | null => peak && (100 * (longest(mix)?.value ?? 0)) / peak;
  const tables = [
    titled(
      'Levels of memory',
      levels,
      table<string>({
        label: 'levels',
        rows: levels,
        columns: [
          textColumn('Level', levelName),
          measured('Read', (level) => rateOf(level)?.bytes_per_s, rate),
          measured('Idle latency', latencyOf, latency),
          {
            ...figureColumn<string>(
              'Holds up to',
              (level) => rateOf(level)?.capacity_bytes,
              binaryBytes,
              {
                meaning: 'The largest working set that kept this rate.',
                whyNot: () => 'no sweep of working sets shows its end',
              },
            ),
            always: true,
          },
        ],
      }),
    ),
    titled(
      `${memory()} by mix, in a long launch`,
      mixes,
      table<Mix>({
        label: 'mixes',
        rows: mixes,
        columns: [
          textColumn('Mix', (mix) => mix.name),
          figureColumn(
            'Reads',
            (mix) => 100 * mix.read_share,
            (pct) => `${pct.toFixed(0)}%`,
          ),
          measured('GB/s', longest, gigabytes),
          {
            title: 'Of peak',
            key: ofPeak,
            always: true,
            cell: (mix) =>
              peak === null
                ? unknown("the file does not give the device's peak")
                : share(
                    ofPeak(mix) ?? 0,
                    "a cache served some bytes, or the peak is not this device's",
                  ),
          },
        ],
      }),
    ),
    titled(
      'Arithmetic',
      compute,
      table<Ceilings['compute'][number]>({
        label: 'arithmetic',
        rows: compute,
        pageRows: 20,
        columns: [
          textColumn('Pipe', (row) => row.pipe),
          textColumn('Type', (row) => row.type),
          measured(
            'TFLOP/s',
            (row) => row.operations_per_s,
            (value) => plain(value / 1e12),
          ),
        ],
      }),
    ),
  ];
  const missing = Object.entries(ceilings.unknown).map(
    ([key, why]) => `Not measured, ${key}: ${why}.`,
  );
  return [h('div.abreast', tables), remarks(missing)];
}
