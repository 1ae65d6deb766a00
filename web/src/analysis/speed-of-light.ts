// How near each part of the chip came to its peak. A row opens to tell its meaning and formula.

import type { SpeedOfLightRow } from '../schema/analysis';
import { barChart } from '../ui/bars';
import { type ChartMaker, chartDrawing } from '../ui/chart';
import { type Child, fill, h } from '../ui/dom';
import { saveButton } from '../ui/figure';
import { markedPercent, plain, sentence } from '../ui/format';
import { worded } from '../ui/memory';
import { bar, card, empty, remarks } from '../ui/parts';
import { explanation, peakSources } from './meanings';
import type { Report } from './report';

function figures({ value, peak, unit }: SpeedOfLightRow): string {
  if (value === null) return 'unknown';
  if (unit === '%' && peak === 100) return '';
  return `${plain(value)}${peak === null ? '' : ` of ${plain(peak)}`} ${unit}`;
}

function shareText(pct: number | null): string {
  return pct === null ? '' : markedPercent(pct);
}

function lightRow(report: Report, row: SpeedOfLightRow): HTMLElement {
  const entry = report.device?.glossary[row.id];
  const pct = row.pct_of_peak;
  return h(
    'details.light-row',
    h(
      'summary',
      h('span', worded(row.label)),
      pct === null ? h('span') : bar(pct),
      h('strong', shareText(pct)),
      h('span.muted', figures(row)),
    ),
    h(
      'div',
      explanation(entry),
      remarks([
        row.unknown &&
          sentence(
            `${row.chip_cannot_count ? 'This chip cannot count it' : 'Unknown'}: ${row.unknown}`,
          ),
        row.excess_cause && `* Above the peak: ${row.excess_cause}`,
        row.correction && `Corrected: ${row.correction}`,
        ...row.caveats.filter((caveat) => caveat !== entry?.caveat),
        row.peak_source && `The peak is ${row.peak_source}. ${peakSources[row.peak_source] ?? ''}`,
        row.peak_assumes_top_clock && 'It assumes the top clock, which a loaded chip may not hold.',
      ]),
    ),
  );
}

function folded(report: Report, title: string, rows: SpeedOfLightRow[]): Child {
  if (rows.length === 0) return null;
  return h(
    'details.more',
    h('summary', `${title} (${rows.length})`),
    rows.map((row) => lightRow(report, row)),
  );
}

export function speedOfLightView(report: Report): HTMLElement {
  const rowsNow = (): SpeedOfLightRow[] => report.kernel?.speed_of_light ?? [];
  const chart: ChartMaker = (colours, width) => {
    const rows = rowsNow().filter((row) => row.pct_of_peak !== null);
    const data = rows.map((row) => ({ value: Math.min(row.pct_of_peak ?? 0, 100) }));
    const bars = {
      names: rows.map((row) => worded(row.label)),
      figures: rows.map((row) => `${shareText(row.pct_of_peak)}  ${figures(row)}`),
      series: [{ colour: colours.blue, data }],
      axisName: 'Share of the peak',
      format: (pct: number) => `${pct}%`,
      axis: { max: 100 },
    };
    return barChart(bars, colours, width);
  };
  const save = saveButton('Speed of light', chartDrawing(chart).svgText);
  const body = h('div.stack');
  report.follow(() => {
    const rows = rowsNow();
    save.hidden = !rows.some((row) => row.pct_of_peak !== null);
    if (rows.length === 0) {
      fill(body, empty('No counter with a peak was read for this kernel.'));
      return;
    }
    fill(
      body,
      h(
        'div',
        rows.filter((row) => row.value).map((row) => lightRow(report, row)),
      ),
      folded(
        report,
        'At zero',
        rows.filter((row) => row.value === 0),
      ),
      folded(
        report,
        'Unknown, and how to collect them',
        rows.filter((row) => row.value === null),
      ),
      remarks([
        ...rows.map((row) => row.excess_cause && `* Above the peak: ${row.excess_cause}`),
        'Open a row for its meaning, formula and caveats.',
      ]),
    );
  });
  return card('Speed of light', 'light', save, body);
}
