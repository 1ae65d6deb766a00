// Loops, graph launches and ranges.

import type { Step } from '../schema/analysis';
import { type Child, h } from '../ui/dom';
import { count, rate, tenthsPercent, time } from '../ui/format';
import { card, excessNote, linkButton, remarks } from '../ui/parts';
import { figureColumn, nameColumn, Table } from '../ui/table';
import { meaning } from './meanings';
import type { Report } from './report';
import { hbmColumns } from './traffic';

export type WhichStep = 'typical' | 'slowest';

export function stepsView(report: Report, show: (step: Step, which: WhichStep) => void): Child {
  const { devices, steps: all } = report.json;
  const mainLoops = devices.flatMap(({ verdict }) => all[verdict.step ?? -1] ?? []);
  const steps = [...new Set([...mainLoops, ...all])];
  if (steps.length === 0) return null;
  const nameOf = (s: Step): string => s.name + (mainLoops.includes(s) ? ' (the main loop)' : '');
  const timed = (text: string): Parameters<typeof figureColumn<Step>>[3] => ({
    meaning: text,
    whyNot: (step) => step.unknown.time_ns,
  });
  const table = new Table<Step>({
    label: 'steps',
    rows: steps,
    pageRows: 8,
    columns: [
      nameColumn('Step', steps, nameOf),
      steps.some((s) => s.median_ns !== null) && {
        title: 'In the timeline',
        kind: 'word',
        meaning: 'Zooms to the step of median length, or to the longest.',
        cell: (s) =>
          s.median_ns !== null &&
          h(
            'span.links',
            linkButton(s.count > 1 ? 'typical' : 'show', () => show(s, 'typical')),
            s.count > 1 && linkButton('slowest', () => show(s, 'slowest')),
          ),
      },
      report.severalDevices && figureColumn('GPU', (s) => s.device, String),
      steps.some((s) => s.process !== steps[0].process) &&
        figureColumn('Process', (s) => s.process, String),
      figureColumn('Count', (s) => s.count, count),
      figureColumn(
        'Median',
        (s) => s.median_ns,
        time,
        timed('From the start of its first work on the device to the end of its last.'),
      ),
      figureColumn('p99', (s) => s.p99_ns, time, timed('99% of the steps took no longer.')),
      figureColumn(
        'Idle',
        (s) => s.idle_ns && s.idle_ns / s.count,
        time,
        timed('The mean time within a step in which none of its work ran.'),
      ),
      figureColumn('Gap', (s) => s.median_gap_ns, time, {
        meaning: "The median time from one step's end to the next one's start.",
        whyNot: (s) => s.unknown.median_gap_ns,
      }),
      ...hbmColumns((s: Step) => ({ hbm: s.hbm, calls: s.count, unknown: s.unknown }), ' a step'),
      figureColumn('Effective', (s) => s.efficiency?.effective_bytes_per_s, rate, {
        meaning: meaning.effective,
      }),
      figureColumn('Wasted', (s) => s.efficiency?.traffic_reduction_pct, tenthsPercent, {
        meaning: meaning.wasted,
      }),
    ],
    searchText: nameOf,
    marked: (s) => report.severalDevices && s.device === report.deviceId,
  });
  report.follow(() => table.reveal());
  return card(
    'Steps',
    'steps',
    steps.length > 8 && table.search,
    table.element,
    remarks([
      'Loops, graph launches and ranges, timed on the device.',
      mainLoops.some((s) => s.slowed_steps && s.kind === 'range') &&
        "The main loop's row includes the steps that memroof slowed, which the verdict leaves out.",
      report.severalDevices && "The chosen GPU's rows are marked.",
      ...steps.map((s) => excessNote(s.hbm?.excess_cause)),
    ]),
  );
}
