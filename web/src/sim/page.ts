// The page of `memroof sim`.

import { CeilingCharts, readsName } from '../ceilings/charts';
import { origin } from '../ceilings/tables';
import { jsonBlock } from '../data';
import type {
  Activity,
  AgainstCeilings,
  Deviation,
  Sim,
  SimExtras,
  Simulation,
} from '../schema/sim';
import { type Child, h } from '../ui/dom';
import {
  bytes,
  latency,
  percent,
  rate,
  sentence,
  signedPercent,
  tenthsPercent,
  time,
} from '../ui/format';
import { card, known, remarks, term, tile, warnings } from '../ui/parts';
import type { Page } from '../ui/shell';
import { type Column, figureColumn, nameColumn, table, textColumn } from '../ui/table';
import { curvesView } from './curves';
import { kernelsView } from './kernels';

function deviationTile(
  label: string,
  deviation: Deviation | null,
  format: (value: number) => string,
  whyNot?: string,
): Child {
  const both =
    deviation && `${format(deviation.simulated)} simulated, ${format(deviation.measured)} measured`;
  return tile(label, known(deviation?.error_pct, signedPercent, whyNot), both);
}

function errorTiles(against: AgainstCeilings): Child {
  const { unknown: why } = against;
  const mean = (
    label: string,
    meaning: string,
    key: 'mean_error_pct' | 'mean_shape_error_pct',
  ): Child =>
    tile(
      term(label, meaning),
      known(against[key], tenthsPercent, why[key]),
      'mean error in latency',
    );
  return [
    h(
      'dl.tiles',
      deviationTile(
        'Saturated bandwidth',
        against.saturated_bytes_per_s,
        rate,
        why.saturated_bytes_per_s,
      ),
      deviationTile(
        'Unloaded latency',
        against.unloaded_latency_ns,
        latency,
        why.unloaded_latency_ns,
      ),
      mean(
        'Along the curve',
        "Each load's latency against the measured curve's at the same bandwidth.",
        'mean_error_pct',
      ),
      mean(
        'Shape alone',
        'The same, once the difference in unloaded latency is added to the simulator.',
        'mean_shape_error_pct',
      ),
    ),
    remarks(Object.values(why).map((reason) => sentence(`Unknown: ${reason}`))),
  ];
}

function pointsView({ points }: AgainstCeilings): Child {
  if (points.length === 0) return null;
  const rows = table<(typeof points)[number]>({
    label: 'loads',
    rows: points,
    columns: [
      nameColumn('Load', points, (p) => p.name),
      figureColumn('Bandwidth', (p) => p.bytes_per_s, rate),
      figureColumn('Measured curve', (p) => p.read_share, readsName),
      figureColumn('Simulated', (p) => p.latency_ns?.simulated, latency),
      figureColumn('Measured', (p) => p.latency_ns?.measured, latency),
      figureColumn('Error', (p) => p.latency_ns?.error_pct, signedPercent),
      figureColumn('Shape', (p) => p.shape_error_pct, signedPercent, {
        meaning: 'The error with the offset added.',
      }),
    ],
  });
  return card('Error of each load', 'against', null, rows);
}

function activityColumns<Row extends Activity>(
  whyNot: (row: Row, key: string) => string | undefined,
): Column<Row>[] {
  const column = (
    title: string,
    key: keyof Activity,
    format: (value: number) => string,
  ): Column<Row> =>
    figureColumn(title, (row) => row[key], format, { whyNot: (row) => whyNot(row, key) });
  return [
    column('Read', 'read_bytes', bytes),
    column('Written', 'write_bytes', bytes),
    column('Time', 'time_ns', time),
    column('Bandwidth', 'bytes_per_s', rate),
    column('Read latency', 'latency_ns', latency),
  ];
}

function runsView(runs: Simulation[]): HTMLElement {
  const lead = (run: Simulation): string => (runs.length > 1 ? `${run.file}: ` : '');
  const parts = runs.flatMap((run) =>
    run.parts.map((part) => ({ ...part, name: lead(run) + part.name })),
  );
  const curves = runs.flatMap((run) => run.curves.map((curve) => ({ ...curve, file: run.file })));
  return card(
    'Simulations',
    'runs',
    null,
    table<Simulation>({
      label: 'simulations',
      rows: runs,
      columns: [
        nameColumn('File', runs, (run) => run.file),
        textColumn('Format', (run) => run.format),
        ...activityColumns<Simulation>((run, key) => run.unknown[key]),
        figureColumn('Of peak', (run) => run.pct_of_peak, percent, {
          whyNot: (run) => run.unknown.pct_of_peak,
        }),
      ],
    }),
    parts.length > 0 &&
      table<(typeof parts)[number]>({
        label: 'parts',
        rows: parts,
        columns: [
          nameColumn('Part', parts, (part) => part.name),
          ...activityColumns(() => undefined),
        ],
      }),
    curves.length > 0 &&
      table<(typeof curves)[number]>({
        label: 'curves',
        rows: curves,
        columns: [
          nameColumn('Curve', curves, (curve) => curve.file),
          figureColumn('Mix', (curve) => curve.read_share, readsName),
          figureColumn('Unloaded', (curve) => curve.unloaded_latency_ns, latency),
          figureColumn('Most latency', (curve) => curve.max_latency_ns, latency),
          figureColumn('Saturates from', (curve) => curve.saturation_bytes_per_s, rate, {
            meaning: 'The first load with twice the unloaded latency.',
            whyNot: () => 'the latency never doubles',
          }),
          figureColumn('Most bandwidth', (curve) => curve.max_bytes_per_s, rate),
        ],
      }),
  );
}

export async function simPage(): Promise<Page> {
  const [sim, extras] = await Promise.all([
    jsonBlock<Sim>('document'),
    jsonBlock<SimExtras>('extras'),
  ]);
  const { against, runs } = sim;
  const curves = against?.kind === 'ceilings' ? against : undefined;
  const title =
    [...new Set(runs.map(({ format }) => format))].join(', ') +
    (curves ? ` against ${curves.device || 'the ceilings'}` : '');
  // A file whose rows are separate loads has a total too, which is not what the memory reaches.
  const most = extras.loads.reduce(
    (a, load) => Math.max(a, load.bytes_per_s),
    sim.bytes_per_s ?? 0,
  );
  const ofPeak =
    sim.pct_of_peak === null || most > 1.001 * Number(sim.bytes_per_s)
      ? ''
      : `, ${percent(sim.pct_of_peak)} of its peak`;
  const answer =
    sim.bytes_per_s === null
      ? sentence(`The simulated bandwidth is unknown: ${runs[0].unknown.bytes_per_s}`)
      : `The simulated memory reaches ${rate(most)}${ofPeak}`;
  const measured = new CeilingCharts();
  measured.show(extras.ceilings);
  return {
    title,
    json: sim,
    views: [
      card(title, 'verdict', null, h('div.answer', h('h1', answer)), curves && errorTiles(curves)),
      warnings([...(against?.warnings ?? []), ...runs.flatMap((run) => run.warnings)]),
      against?.kind === 'profile' ? kernelsView(against) : curvesView(sim, extras),
      curves && pointsView(curves),
      runsView(runs),
      extras.ceilings &&
        !measured.isEmpty &&
        card(
          'Measured ceilings',
          'ceilings',
          null,
          h('p.remarks', origin(extras.ceilings)),
          measured.element,
        ),
    ],
    menu: {
      curves: 'Curves',
      against: 'Errors',
      kernels: 'Kernels',
      runs: 'Simulations',
      ceilings: 'Ceilings',
    },
  };
}
