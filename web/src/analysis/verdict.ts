// The answer: what share of its HBM bandwidth the device used.

import type { Device, DeviceExtras } from '../schema/analysis';
import { type Child, fill, h, styled } from '../ui/dom';
import { markedPercent, percent, rate, time } from '../ui/format';
import { bar, card, empty, excessNote, remarks, swatch, term, withCommands } from '../ui/parts';
import { Table, textColumn } from '../ui/table';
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

function timeSplit(device: Device): Child {
  const { window_ns: span, idle_ns: idle } = device;
  if (!span || idle === null) return null;
  const all: [string, number, Colour][] = [
    ['kernels', device.kernel_ns ?? 0, 'green'],
    ['transfers alone', device.transfer_only_ns ?? 0, 'orange'],
    ['idle', idle, 'line'],
  ];
  const parts = all.filter(([, ns]) => ns > 0);
  const piece = (ns: number, colour: Colour): HTMLElement =>
    styled(h('i'), { width: `${(100 * ns) / span}%`, background: `var(--${colour})` });
  return h(
    'div.gauge',
    h('span', 'Where the time went ', h('small', 'from the first work to the last')),
    h('span', time(span)),
    h(
      'span.bar',
      parts.map(([, ns, colour]) => piece(ns, colour)),
    ),
    h(
      'span.key',
      parts.map(([name, ns, colour]) => h('span', swatch(colour), `${name} ${time(ns)}`)),
    ),
  );
}

function deviceVerdict(device: Device, extras: DeviceExtras): Child {
  const first = extras.views.at(0)?.hbm;
  const pct = first?.pct_of_peak;
  return [
    h('div.answer', pct != null && h('span.large', percent(pct)), h('h1', extras.answer)),
    extras.loop.map((line) => h('p', line)),
    !first && [h('p', withCommands(extras.why_unknown)), h('p.muted', `${extras.work}.`)],
    h('div.gauges', extras.views.map(gauge), timeSplit(device)),
    remarks([...extras.notes, ...extras.views.map(({ hbm }) => excessNote(hbm.excess_cause))]),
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
      textColumn('Device', (id) => report.extras.devices[id].name, 'name'),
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

  const body = h('div.stack');
  const view = card(
    'Verdict',
    'verdict',
    null,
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

    fill(body, deviceVerdict(report.json.devices[report.deviceId], extras));
  });
  return view;
}
