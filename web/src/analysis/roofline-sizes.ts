// The roofline of kernels whose FLOPs are unknown or none: HBM bandwidth by the size of a call.

import type { Kernel } from '../schema/analysis';
import {
  axis,
  type Chart,
  type Datum,
  grid,
  label,
  type Option,
  plainLine,
  powersAround,
} from '../ui/chart';
import { valueAxis } from '../ui/curves';
import { bytes, cut, prefixed, rate, time } from '../ui/format';
import { memory } from '../ui/memory';
import type { Palette } from '../ui/theme';
import { tipLines } from '../ui/tooltip';
import type { Report } from './report';
import { upperEnd } from './traffic';

const height = 380;
const mostKernels = 150;

interface Point {
  kernel: Kernel;
  bytes: number;
  gigabytesPerS: number;
  /** Relative to both; none for an upper bound. */
  error: number | undefined;
}

function pointOf(kernel: Kernel): Point | undefined {
  const { hbm } = kernel.traffic;
  if (!hbm?.bytes || !hbm.bytes_per_s) return undefined;
  const high = upperEnd(hbm);
  return {
    kernel,
    bytes: (hbm.bytes * (high ?? 1)) / kernel.calls,
    gigabytesPerS: (hbm.bytes_per_s * (high ?? 1)) / 1e9,
    error: high === undefined ? (hbm.error_bytes ?? 0) / hbm.bytes : undefined,
  };
}

export function hasSizePlot(kernel: Kernel): boolean {
  return pointOf(kernel) !== undefined;
}

function datumOf(report: Report, point: Point, longestNs: number, colours: Palette): Datum {
  const { kernel } = point;
  const chosen = kernel === report.kernel;
  const mark = point.error === undefined ? '<' : '';
  return {
    value: [point.bytes, point.gigabytesPerS],
    symbol: mark ? 'triangle' : 'circle',
    symbolRotate: 180,
    symbolSize: (chosen ? 11 : 8) + 14 * Math.sqrt((kernel.time_ns ?? 0) / longestNs),
    itemStyle: {
      color: colours[report.colourOf(kernel)],
      opacity: chosen ? 1 : 0.75,
      borderColor: chosen ? colours.ink : colours.card,
      borderWidth: chosen ? 2 : 1,
    },
    tip: () =>
      tipLines(
        report.nameOf(kernel),
        `${mark}${bytes(point.bytes)} a call at ${mark}${rate(1e9 * point.gigabytesPerS)}`,
        kernel.time_ns !== null && `${time(kernel.time_ns)} in all`,
      ),
    pick: () => report.choose(kernel),
  };
}

export function sizePlot(report: Report, kernel: Kernel, colours: Palette, width: number): Chart {
  const others = report.json.kernels.filter(
    (each) => each !== kernel && each.device === kernel.device,
  );
  const points = [...others.slice(0, mostKernels), kernel].flatMap((each) => pointOf(each) ?? []);
  const longestNs = Math.max(1, ...points.map((point) => point.kernel.time_ns ?? 0));
  const device = report.json.devices[kernel.device];
  const peak = (device.hbm_peak_bytes_per_s ?? 0) / 1e9;
  const reads = report.device?.ceilings?.hbm_mixes.find((mix) => mix.read_share === 1);
  const ceiling = reads?.by_size.map((size) => [size.bytes, size.bytes_per_s.value / 1e9]) ?? [];

  const [low, high] = powersAround(
    points.map((point) => point.bytes),
    0.3,
  );
  const max =
    1.1 * Math.max(peak, ...points.map((point) => point.gigabytesPerS * (1 + (point.error ?? 0))));
  const top = (value: number): number =>
    grid.top + (1 - value / max) * (height - grid.top - grid.bottom);
  const errorBars = points.flatMap(({ bytes: x, gigabytesPerS: y, error }) =>
    error ? [[x, y * (1 - error)], [x, y * (1 + error)], null] : [],
  );
  const title = cut(`Outlined: ${report.nameOf(kernel)}`, Math.floor((width - grid.left) / 7));
  const labels: Option[] = [label(title, grid.left, grid.top - 2, colours.muted)];
  if (peak > 0) {
    const text = `${memory()} peak ${rate(1e9 * peak)} (${device.peak_source})`;
    labels.push(label(text, grid.left + 8, top(peak) - 3, colours.ink, { fontWeight: 600 }));
  }
  if (ceiling.length > 0) {
    const y = top(peak || max / 1.1) + 20;
    labels.push(
      label('- - measured ceiling of a read of this size', grid.left + 8, y, colours.blue),
    );
  }
  const yAxis = valueAxis(colours, `${memory()} bandwidth (GB/s)`, { max });
  return {
    height,
    option: {
      grid,
      xAxis: axis(
        colours,
        `${memory()} bytes a call`,
        (size) => prefixed(size).replace(/(\D?)$/, ' $1B'),
        {
          type: 'log',
          min: 10 ** low,
          max: 10 ** high,
          splitNumber: 10,
        },
      ),
      yAxis: { ...yAxis, axisLabel: { ...(yAxis.axisLabel as Option), showMaxLabel: false } },
      series: [
        plainLine(
          peak > 0
            ? [
                [10 ** low, peak],
                [10 ** high, peak],
              ]
            : [],
          colours.ink,
        ),
        plainLine(ceiling, colours.blue, { type: 'dashed' }),
        { type: 'scatter', z: 5, data: points.map((p) => datumOf(report, p, longestNs, colours)) },
        { ...plainLine(errorBars, colours.ink, { width: 1 }), z: 6 },
      ],
      graphic: labels,
    },
  };
}
