// Processes or ranks side by side, and the chosen kernel on each GPU.

import type { Kernel, Process, Spread } from '../schema/analysis';
import { barChart } from '../ui/bars';
import { type ChartMaker, chartFigure } from '../ui/chart';
import { type Child, h } from '../ui/dom';
import { captioned } from '../ui/figure';
import { bytes, count, counted, time } from '../ui/format';
import { memory } from '../ui/memory';
import { card, excessNote, remarks, tile } from '../ui/parts';
import { figureColumn, nameColumn, Table, textColumn } from '../ui/table';
import { tipLines } from '../ui/tooltip';
import type { Report } from './report';
import { hbmColumns } from './traffic';

const mostBars = 32;

function nameOf({ id, rank, pid }: Process): string {
  if (rank !== null) return `rank ${rank}`;
  return pid === null ? `process ${id}` : `pid ${pid}`;
}

function spreadTile(
  label: string,
  spread: Spread | null,
  format: (value: number) => string,
): Child {
  if (spread?.excess_pct == null) return null;
  const { least, most } = spread;
  return tile(
    `${label}: the most over the mean`,
    `+${spread.excess_pct.toFixed(0)}%`,
    `${format(least)} on rank ${spread.least_rank} to ${format(most)} on rank ${spread.most_rank}`,
  );
}

interface TimeBar {
  name: string;
  ns: number;
  note: string;
  marked: boolean;
  pick: () => void;
}

// Of many, the slowest and the quickest are shown.
function timeBars(all: () => TimeBar[], title: string): ChartMaker {
  return (colours, width) => {
    let bars = all();
    const axisName =
      bars.length > mostBars ? `${title}: the ${mostBars / 2} longest and shortest` : title;
    if (bars.length > mostBars) {
      bars.sort((a, b) => b.ns - a.ns);
      bars = [...bars.slice(0, mostBars / 2), ...bars.slice(-mostBars / 2)];
    }
    const data = bars.map(({ name, ns, note, marked, pick }) => ({
      value: ns,
      tip: () => tipLines(name, time(ns) + note),
      pick,
      itemStyle: { color: marked ? colours.blue : colours.grey },
    }));
    const chart = {
      names: bars.map(({ name }) => name),
      figures: bars.map(({ ns, note }) => time(ns) + note),
      series: [{ colour: colours.blue, data }],
      axisName,
      format: time,
    };
    return barChart(chart, colours, width);
  };
}

export function ranksView(report: Report): Child {
  const { imbalance, kernels } = report.json;
  const processes = report.json.processes.filter((p) => p.launches > 0 || p.busy_ns !== null);
  if (processes.length < 2 && !report.severalDevices) return null;
  const marked = (p: Process): boolean =>
    report.severalDevices && Boolean(report.device?.processes.includes(p.id));
  const pick = (p: Process): void => {
    const device = report.deviceIds.find((id) =>
      report.extras.devices[id].processes.includes(p.id),
    );
    if (device !== undefined) report.chooseDevice(device);
  };
  const table = new Table<Process>({
    label: 'processes',
    rows: processes,
    pageRows: 8,
    columns: [
      figureColumn('Process', (p) => p.id, String),
      figureColumn('Rank', (p) => p.rank, String),
      figureColumn('pid', (p) => p.pid, String),
      textColumn('Host', (p) => p.host),
      nameColumn('Command', processes, (p) => p.command),
      figureColumn('Launches', (p) => p.launches, count),
      figureColumn('Span', (p) => p.window_ns, time, {
        meaning: 'From its first work on a device to its last. Its rate is over this time.',
        whyNot: (p) => p.unknown.window_ns,
      }),
      figureColumn('Busy', (p) => p.busy_ns, time, {
        meaning: 'The time in which any of its work ran.',
        whyNot: (p) => p.unknown.busy_ns,
      }),
      ...hbmColumns((p: Process) => ({ hbm: p.hbm, calls: 1, unknown: p.unknown }), ''),
    ],
    marked,
    pick: report.severalDevices ? pick : undefined,
  });

  const timedProcesses = processes.filter((p) => p.busy_ns !== null);
  const namesakes = (): Kernel[] =>
    kernels
      .filter((k) => k.name === report.kernel?.name && k.time_ns !== null)
      .sort((a, b) => a.device - b.device);
  const processBar = (p: Process): TimeBar => ({
    name: nameOf(p),
    ns: p.busy_ns ?? 0,
    note: '',
    marked: marked(p) || !report.severalDevices,
    pick: () => pick(p),
  });
  const kernelBar = (k: Kernel): TimeBar => ({
    name: `GPU ${k.device}`,
    ns: k.time_ns ?? 0,
    note: `, ${counted(k.calls, 'call')}`,
    marked: k === report.kernel,
    pick: () => report.choose(k),
  });
  const busy = chartFigure(
    'Time by process',
    timeBars(() => timedProcesses.map(processBar), 'Time on the device'),
  );
  const byDevice = chartFigure(
    'Kernel by GPU',
    timeBars(() => namesakes().map(kernelBar), 'Time of all calls'),
  );
  const byDevicePart = captioned('The chosen kernel on each GPU', byDevice);
  report.follow(() => {
    table.reveal();
    byDevicePart.hidden = !report.severalDevices || namesakes().length === 0;
    busy.redraw();
    byDevice.redraw();
  });
  return card(
    imbalance ? 'Ranks' : 'Processes and GPUs',
    'ranks',
    null,
    imbalance &&
      h(
        'dl.tiles',
        spreadTile('Time on the device', imbalance.busy_ns, time),
        spreadTile(`${memory()} bytes`, imbalance.hbm_bytes, bytes),
        spreadTile('Launches', imbalance.launches, count),
      ),
    h('div.columns', timedProcesses.length > 1 && captioned('All work', busy), byDevicePart),
    table.element,
    remarks([
      imbalance &&
        "A kernel that waits for other ranks, as NCCL's do, counts as time on the device.",
      ...processes.map((p) => excessNote(p.hbm?.excess_cause)),
    ]),
  );
}
