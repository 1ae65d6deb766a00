// The answer: what share of its HBM bandwidth the device used.

import type { BudgetPart, Device, DeviceExtras } from '../schema/analysis';
import { type Child, fill, h, styled } from '../ui/dom';
import { markedPercent, percent, rate, time } from '../ui/format';
import { worded } from '../ui/memory';
import { bar, card, empty, excessNote, remarks, swatch, term, withCommands } from '../ui/parts';
import { nameColumn, Table, textColumn } from '../ui/table';
import type { Colour } from '../ui/theme';
import { meaning } from './meanings';
import type { Report } from './report';
import { rateColumns, methodText } from './traffic';

function gauge({ when, remark, hbm }: DeviceExtras['views'][number]): HTMLElement {
  const { pct_of_peak: ofPeak, pct_of_ceiling: ofCeiling } = hbm;
  const track = ofPeak === null ? null : bar(ofPeak);
  if (track && ofPeak && ofCeiling) {
    track.append(styled(h('b'), { left: `${(100 * ofPeak) / ofCeiling}%` }));
  }
  return h(
    'div.gauge',
    h('span', when[0].toUpperCase() + when.slice(1), ' ', h('small', remark)),
    h(
      'span',
      ofPeak !== null && [h('strong', markedPercent(ofPeak)), ' · '],
      hbm.bytes_per_s !== null && term(rate(hbm.bytes_per_s), methodText(hbm)),
      ofCeiling !== null && [
        ` · ${markedPercent(ofCeiling)} of `,
        term('ceiling', `${meaning.ceiling} The mark on the bar is that ceiling.`),
      ],
    ),
    track,
  );
}

interface Part {
  label: string;
  ns: number;
  colour: Colour;
  meaning?: string;
}

/** A bar of parts that add up, with each part's time and share under it. */
function split(title: Child, wholeNs: number, parts: Part[]): HTMLElement {
  const share = (ns: number): number => (100 * ns) / wholeNs;
  const piece = ({ ns, colour }: Part): HTMLElement =>
    styled(h('i'), { width: `${share(ns)}%`, background: `var(--${colour})` });
  const entry = ({ label, ns, colour, meaning: text }: Part): HTMLElement =>
    h(
      'li',
      swatch(colour),
      h('span', term(label, text)),
      h('strong', time(ns)),
      h('span.muted', percent(share(ns))),
    );
  return h(
    'div.gauge.split',
    h('span', title),
    h('strong', time(wholeNs)),
    h('span.bar', parts.map(piece)),
    h('ul.key', parts.map(entry)),
  );
}

const budgetParts: Record<BudgetPart, [Colour, string]> = {
  compute: ['green', 'Kernels that run near the rate of their arithmetic units.'],
  memory: ['blue', 'Kernels that run near the bandwidth of device memory or of a cache.'],
  below_roof: ['vermilion', 'Kernels that are far from every roof, and so mostly wait.'],
  short_kernels: ['pink', 'Calls so short that their fixed cost dominates.'],
  unknown: ['grey', 'Kernels whose limit the counters do not show.'],
  transfers: ['orange', 'Copies and fills, while no kernel ran.'],
  communication: ['indigo', 'Collectives, while no other kernel ran.'],
  idle: ['line', 'Nothing ran on the device.'],
};

function budget(report: Report, device: Device, { budget: entries }: DeviceExtras): HTMLElement {
  const parts = entries.map(({ part, label, time_ns: ns }) => {
    const [colour, text] = budgetParts[part];
    return { label, ns, colour, meaning: text };
  });
  // Kernels that a profiler ran one by one have no period.
  const period = report.json.steps[device.verdict.step ?? 0].period_ns;
  const whole = period ?? parts.reduce((sum, { ns }) => sum + ns, 0);
  const element = split("Where a step's time goes", whole, parts);
  element.id = 'budget';
  return element;
}

function timeSplit(device: Device): Child {
  const { window_ns: span, idle_ns: idle } = device;
  if (!span || idle === null) return null;
  const parts: Part[] = [
    { label: 'kernels', ns: device.kernel_ns ?? 0, colour: 'green' },
    { label: 'transfers alone', ns: device.transfer_only_ns ?? 0, colour: 'orange' },
    { label: 'idle', ns: idle, colour: 'line' },
  ];
  const title = ['Where the time went ', h('small', 'from the first work to the last')];
  return split(
    title,
    span,
    parts.filter(({ ns }) => ns > 0),
  );
}

function deviceVerdict(report: Report, extras: DeviceExtras): Child {
  const device = report.json.devices[report.deviceId];
  const first = extras.views.at(0)?.hbm;
  const pct = first?.pct_of_peak;
  const hasLoop = extras.budget.length > 0;
  const [loop, ...aboutLoop] = extras.loop;
  // The totals are of the whole run, and must not be taken for the loop's.
  const totals = hasLoop && device.hbm ? extras.notes.at(0) : undefined;
  const gauges = extras.views.map(gauge);
  const ofRun = h(
    'div.gauges',
    gauges.slice(hasLoop ? 1 : 0),
    timeSplit(device),
    remarks([totals]),
  );
  return [
    h('div.answer', pct != null && h('span.large', percent(pct)), h('h1', extras.answer)),
    !first && [h('p', withCommands(worded(extras.why_unknown))), h('p.muted', `${extras.work}.`)],
    hasLoop
      ? [
          h('p.reading', loop),
          h('div.gauges', budget(report, device, extras), gauges.at(0)),
          remarks(aboutLoop),
          ofRun.hasChildNodes() &&
            h('details.more', h('summary', 'The whole run, with its set-up'), ofRun),
        ]
      : ofRun,
    remarks([
      !hasLoop && loop,
      ...extras.notes.filter((note) => note !== totals),
      ...extras.views.map(({ hbm }) => excessNote(hbm.excess_cause)),
    ]),
  ];
}

function devicesTable(report: Report): HTMLElement {
  const lead = (id: number): DeviceExtras['views'][number] | undefined =>
    report.extras.devices[id].views.at(0);
  const rates = rateColumns((id: number) => ({
    hbm: lead(id)?.hbm ?? null,
    calls: 1,
    unknown: {},
  }));
  const table = new Table<number>({
    label: 'devices',
    rows: report.deviceIds,
    pageRows: 8,
    columns: [
      { title: 'GPU', kind: 'word', key: (id) => id, cell: (id) => String(id) },
      nameColumn('Device', report.deviceIds, (id) => report.extras.devices[id].name),
      textColumn('Time', (id) => lead(id)?.when),
      ...rates,
    ],
    pick: (id) => report.chooseDevice(id),
    marked: (id) => id === report.deviceId,
  });
  report.follow(() => table.reveal(report.deviceId));
  return table.element;
}

export function verdictView(report: Report): HTMLElement {
  const { selection, devices } = report.extras;
  const { shortfalls } = report.json;
  const body = h('div.stack');
  const view = card(
    'Verdict',
    'verdict',
    null,
    shortfalls.length > 0 &&
      h('p.incomplete', h('strong', 'Incomplete run: '), `${shortfalls.join('; ')}.`),
    !devices.some(({ used }) => used) && empty('No kernel, copy or fill was traced.'),
    body,
    report.severalDevices && devicesTable(report),
    selection && h('p.reading', selection),
  );
  report.follow(() => {
    const extras = report.device;
    if (!extras || report.deviceIds.length === 0) return;
    const name = (report.severalDevices ? `GPU ${report.deviceId}: ` : '') + extras.name;
    fill(view.querySelector('h2') as HTMLElement, name);
    fill(body, deviceVerdict(report, extras));
  });
  return view;
}
