// The time that each change adds, split into its two causes.

import type { Diff, Row } from '../schema/diff';
import { barChart } from '../ui/bars';
import type { ChartMaker, Datum } from '../ui/chart';
import { signedTime } from '../ui/format';
import { tipLines } from '../ui/tooltip';
import { effectOf, verdictOf } from './rows';

const mostEffects = 12;

// The causes are of one call or of all, as the row is; the effect is of the job.
function part(diff: Diff, row: Row, cause: number | null): number {
  const sum = (row.from_traffic_ns ?? 0) + (row.from_rate_ns ?? 0);
  return cause === null || sum === 0 ? 0 : (cause * (effectOf(diff, row) ?? 0)) / sum;
}

/** The report's own order puts a large effect that is within noise after every sure one. */
export function largestEffects(rows: Row[]): Row[] {
  const size = (row: Row): number => Math.abs(row.effect_ns ?? 0);
  return rows
    .filter(size)
    .sort((a, b) => size(b) - size(a))
    .slice(0, mostEffects);
}

export function effectsChart(
  diff: Diff,
  rowsNow: () => Row[],
  chosen: () => Row | undefined,
  pick: (row: Row) => void,
): ChartMaker {
  return (colours, width) => {
    const rows = rowsNow();
    const series = [
      {
        name: 'From bytes',
        colour: colours.blue,
        of: (row: Row) => part(diff, row, row.from_traffic_ns),
      },
      {
        name: 'From rate',
        colour: colours.orange,
        of: (row: Row) => part(diff, row, row.from_rate_ns),
      },
      {
        name: 'Not split',
        colour: colours.grey,
        of: (row: Row) => (row.from_rate_ns === null ? (effectOf(diff, row) ?? 0) : 0),
      },
    ]
      .filter(({ of }) => rows.some(of))
      .map(({ name, colour, of }) => ({
        name,
        colour,
        data: rows.map((row): Datum => ({
          value: of(row),
          itemStyle: { opacity: row.time_ns.verdict === 'same' ? 0.4 : 1 },
          tip: () => tipLines(row.short_name, `${name}: ${signedTime(of(row))}`, verdictOf(row)),
          pick: () => pick(row),
        })),
      }));
    const bars = {
      names: rows.map((row) => row.short_name),
      marked: rows.findIndex((row) => row === chosen() && rows.length > 1),
      figures: rows.map(
        (row) =>
          (row.time_ns.verdict === 'same' ? '≈ ' : '') + signedTime(effectOf(diff, row) ?? 0),
      ),
      series,
      axisName: `← faster    time added to ${diff.unit === 'step' ? 'a step' : 'the run'}    slower →`,
      format: signedTime,
      axis: { splitNumber: 3 },
    };
    return barChart(bars, colours, width);
  };
}
