// The page of `memroof analyze`.

import { CeilingCharts } from '../ceilings/charts';
import { ceilingTables, origin } from '../ceilings/tables';
import { jsonBlock } from '../data';
import type { Extras } from '../schema/analysis';
import { unpackTimeline } from '../timeline/unpack';
import { TimelineView } from '../timeline/view';
import { type Child, fill, h } from '../ui/dom';
import { nameMemory } from '../ui/memory';
import { card, empty, warnings } from '../ui/parts';
import type { Page } from '../ui/shell';
import { buffersView } from './buffers';
import { chainsView } from './chains';
import { codeView } from './code';
import { analysisDocument } from './document';
import { findingsView } from './findings';
import { chooser, kernelView } from './kernel';
import { kernelsView } from './kernels';
import { memoryChartView } from './memory-chart';
import { notesView } from './notes';
import { ranksView } from './ranks';
import { Report } from './report';
import { rooflineView } from './roofline';
import { speedOfLightView } from './speed-of-light';
import { stepsView } from './steps';
import { transfersView } from './transfers';
import { verdictView } from './verdict';

function ceilingsView(report: Report): Child {
  if (!report.extras.devices.some(({ ceilings }) => ceilings)) return null;
  const charts = new CeilingCharts();
  const source = h('p.remarks');
  const figures = h('div.stack');
  const view = card('Measured ceilings', 'ceilings', null, source, charts.element, figures);
  report.follow(() => {
    const ceilings = report.device?.ceilings ?? null;
    view.hidden = !ceilings;
    charts.show(ceilings);
    fill(source, ceilings && origin(ceilings));
    fill(figures, ceilings && ceilingTables(ceilings));
  });
  return view;
}

export async function analysisPage(): Promise<Page> {
  const [json, extras] = await Promise.all([analysisDocument(), jsonBlock<Extras>('extras')]);
  const report = new Report(json, extras);
  nameMemory(report.deviceIds.map((id) => json.devices[id].memory));
  const kernels = kernelsView(report);
  const chains = chainsView(report);
  const step = (by: number): void => kernels.table.step(by);
  let zoomer: TimelineView | undefined;
  const timeline = card('Timeline', 'timeline', null, empty('Unpacking the launches and samples.'));
  const hasKernels = json.kernels.length > 0;
  const hasTraffic = json.kernels.some((k) => k.memory_chart.length + k.speed_of_light.length > 0);
  return {
    title: json.runs.at(0)?.command || (report.device?.name ?? 'Report'),
    json,
    views: [
      h('div.columns', verdictView(report), findingsView(report, chains.show)),
      warnings(json.warnings),
      codeView(report),
      chains.element,
      hasKernels && [kernels.element, kernelView(report), rooflineView(report)],
      hasTraffic && h('div.columns', memoryChartView(report), speedOfLightView(report)),
      buffersView(report),
      timeline,
      stepsView(report, (entry, which) => zoomer?.showStep(entry, which)),
      transfersView(report),
      ranksView(report),
      ceilingsView(report),
      notesView(report),
    ],
    menu: {
      verdict: 'Verdict',
      code: 'Code',
      chains: 'Fusion',
      kernels: 'Kernels',
      roofline: 'Roofline',
      memory: 'Memory',
      buffers: 'Buffers',
      timeline: 'Timeline',
      steps: 'Steps',
      transfers: 'Transfers',
      ranks: 'Ranks',
      ceilings: 'Ceilings',
    },
    finish: async () => {
      const data = await unpackTimeline();
      if (data.hasAnything) zoomer = new TimelineView(report, data);
      timeline.replaceWith(
        zoomer?.element ??
          card('Timeline', 'timeline', null, empty('The input has no usable timestamps.')),
      );
    },
    control: json.kernels.length > 1 && chooser(report, step),
    keys: { j: () => step(1), k: () => step(-1), '/': () => kernels.table.search.focus() },
  };
}
