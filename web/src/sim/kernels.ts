// A simulator's kernels against a profile's.

import type { AgainstProfile, Compared } from '../schema/sim';
import {
  axis,
  besideLabels,
  type ChartMaker,
  chartFigure,
  grid,
  plainLine,
  powersAround,
} from '../ui/chart';
import { type Child, h } from '../ui/dom';
import { bytes, count, cut, rate, signedPercent, tenthsPercent, time } from '../ui/format';
import { card, remarks, switcher } from '../ui/parts';
import { figureColumn, nameColumn, Table, table, textColumn } from '../ui/table';
import { tipLines } from '../ui/tooltip';

const labels: Record<Compared, string> = {
  time_ns: 'Time',
  read_bytes: 'Read',
  write_bytes: 'Written',
  bytes_per_s: 'Bandwidth',
};
const formats: Record<Compared, (value: number) => string> = {
  time_ns: time,
  read_bytes: bytes,
  write_bytes: bytes,
  bytes_per_s: rate,
};
const allCompared = Object.keys(labels) as Compared[];

function scatter(against: AgainstProfile, key: () => Compared): ChartMaker {
  return (colours) => {
    const format = formats[key()];
    const data = against.kernels.flatMap(({ name, [key()]: pair }) => {
      if (typeof pair !== 'object' || !pair || pair.measured <= 0 || pair.simulated <= 0) return [];
      const tip = (): Child =>
        tipLines(
          cut(name, 200),
          `${format(pair.simulated)} simulated`,
          `${format(pair.measured)} measured`,
        );
      return { value: [pair.measured, pair.simulated], tip };
    });
    const [min, max] = powersAround(
      data.length > 0 ? data.flatMap(({ value }) => value) : [1],
      0.1,
    ).map((power) => 10 ** power);
    const scale = { type: 'log', min, max };
    return {
      height: 380,
      option: {
        grid: { ...grid, left: 104, right: 44 },
        xAxis: axis(colours, `${labels[key()]}, measured`, format, scale),
        yAxis: axis(colours, 'Simulated', format, { ...scale, nameGap: besideLabels.nameGap + 28 }),
        series: [
          plainLine(
            [
              [min, min],
              [max, max],
            ],
            colours.grey,
            { type: 'dashed', width: 1 },
          ),
          { type: 'scatter', data, itemStyle: { color: colours.blue } },
        ],
      },
    };
  };
}

export function kernelsView(against: AgainstProfile): Child {
  const compared = allCompared.filter((key) => against.measures[key].pairs > 0);
  let shown = compared.at(0) ?? 'time_ns';
  const figure = chartFigure(
    'Simulated against measured',
    scatter(against, () => shown),
  );
  const choices = Object.fromEntries(compared.map((key) => [key, labels[key]])) as Record<
    Compared,
    string
  >;
  const modes = switcher(choices, shown, (key) => {
    shown = key;
    figure.redraw();
  });
  const of = (key: Compared): AgainstProfile['measures'][Compared] => against.measures[key];
  const measures = table<Compared>({
    label: 'error measures',
    rows: compared,
    columns: [
      textColumn('Figure', (key) => labels[key]),
      figureColumn('Kernels', (key) => of(key).pairs, count),
      figureColumn(
        'Correlation',
        (key) => of(key).correlation,
        (r) => r.toFixed(3),
        { whyNot: () => 'the figures do not vary' },
      ),
      figureColumn('Mean error', (key) => of(key).mean_error_pct, tenthsPercent, {
        meaning: "The mean of the kernels' errors, without their signs.",
      }),
      figureColumn('Aggregate', (key) => of(key).aggregate_error_pct, tenthsPercent, {
        meaning: 'The sum of the differences, without their signs, over the measured sum.',
      }),
      figureColumn('In 10%', (key) => of(key).within_10_pct, count, {
        meaning: 'The kernels whose error is within 10%.',
      }),
    ],
  });
  const kernels = new Table<AgainstProfile['kernels'][number]>({
    label: 'kernels',
    rows: against.kernels,
    searchText: ({ name }) => name,
    columns: [
      nameColumn('Kernel', against.kernels, ({ name }) => name),
      ...compared.map((key) =>
        figureColumn(
          `${labels[key]}: error`,
          (kernel: AgainstProfile['kernels'][number]) => kernel[key]?.error_pct,
          signedPercent,
          {
            whyNot: (kernel) =>
              kernel[key] ? 'the measured figure is zero' : 'one side lacks the figure',
          },
        ),
      ),
    ],
  });
  return [
    card(
      'Against the profile',
      'against',
      [modes, figure.save],
      h(
        'div.columns',
        figure.element,
        h(
          'div.stack',
          measures,
          remarks([
            'Figures are of one call. A kernel above the dashed line is overestimated; one at zero is not drawn.',
          ]),
        ),
      ),
    ),
    card('Kernels', 'kernels', kernels.search, kernels.element),
  ];
}
