// What the timeline says of itself: where its rates come from, and where it shows less than all.

import type { Child } from '../ui/dom';
import { bytes, counted, rate, sentence, time } from '../ui/format';
import type { Point } from '../ui/points';
import { tipLines } from '../ui/tooltip';
import { meanRates, piecesIn, type Stretch } from './columns';
import { instant, isSparse, plotWidth } from './draw';
import { gutter, laneHeight, type Panel, type Scene } from './scene';
import type { Lane, RateSource, Resolution, Row, Timeline } from './unpack';

const sources: Record<RateSource, string> = {
  samples: 'Sampled rates are of the whole device, whatever ran on it.',
  launch_counters:
    "Counted rates are each launch's own counters over its time, and are blank where nothing was counted.",
  transfer_sizes: "A transfer's rate is its size over its time. It is not HBM bandwidth.",
};

function membersIn(lane: Lane, stretch: Stretch): number {
  let sum = 0;
  for (let [i, last] = piecesIn(lane, stretch); i < last; i++) {
    if (lane.end[i] >= stretch.from) sum += lane.count[i];
  }
  return sum;
}

export function status(scene: Scene, stretch: Stretch, width: number): string {
  const { from, to } = stretch;
  const [launches, transfers] = ['launch', 'transfer'].map((holds) =>
    scene.work.reduce(
      (sum, lane) => sum + (lane.holds === holds ? membersIn(lane, stretch) : 0),
      0,
    ),
  );
  const work =
    counted(launches, 'launch') + (transfers > 0 ? ` and ${counted(transfers, 'transfer')}` : '');
  const rows: Row[] = [...scene.work, ...scene.data.tracks];
  const pixel = time((to - from) / plotWidth(width));
  const detail = !rows.every((row) => isSparse(row, stretch, width))
    ? `Aggregated: a pixel is the mean of ${pixel}. Zoom in for detail.`
    : rows.some(({ merged }) => merged)
      ? 'Aggregated in the file: see below.'
      : 'Nothing is aggregated.';
  const at = (ns: number): string => instant(ns, (to - from) / 100, Math.max(-from, to));
  return `${at(from)} to ${at(to)} (${time(to - from)}): ${work}. ${detail}`;
}

function coarsening(
  what: string,
  rows: Row[],
  { tick_ns: tick, merge_ns: merge }: Resolution,
): string {
  if (tick === 1 || rows.length === 0) return '';
  const merged = rows.some((row) => row.merged)
    ? `, and those that start within ${time(merge)} are merged`
    : '';
  return `To keep the file small, the times of ${what} are rounded to ${time(tick)}${merged}.`;
}

export function caveats(scene: Scene, timeline: Timeline, stretch: Stretch): (string | false)[] {
  const { span, lanes, tracks } = scene.data;
  const coarse = [
    coarsening('launches', lanes, timeline.work),
    coarsening('rates', tracks, timeline.rates),
  ];
  const seconds = (ns: number): string => (Math.max(0, ns) / 1e9).toFixed(6);
  return [
    span.caveat &&
      sentence(span.caveat) + (span.end_to_end ? ' They are laid end to end here.' : ''),
    ...tracks.map(({ source }) => sources[source]),
    ...coarse,
    lanes.some(({ merged }) => merged) &&
      'Merged launches take the name and colour of their longest.',
    coarse.some(Boolean) &&
      !span.end_to_end &&
      `For this stretch in more detail, add --from ${seconds(stretch.from)} --to ${seconds(stretch.to)} to the command.`,
    scene.hiddenStepLanes > 0 &&
      `${counted(scene.hiddenStepLanes, 'more kind')} of step can be shown from the table of steps.`,
    'Drag to zoom, or turn the wheel with Ctrl; drag with Shift to move. Keys: + − ← → 0, and n for the next launch. Up, Down, comma and full stop read the figures.',
    scene.steps !== undefined && 'Click a step to zoom to it, or press s for the next one.',
  ];
}

function ratesTip(panel: Panel, stretch: Stretch, title: string): Child {
  const lines = panel.tracks.map(({ track }) => {
    const [mean] = meanRates(track, stretch, 1);
    return !Number.isNaN(mean) && `${track.label}: ${rate(mean)}`;
  });
  return tipLines(title, ...lines, !lines.some(Boolean) && 'No rate is known here.');
}

function pieceTip(scene: Scene, lane: Lane, i: number, pixelNs: number): Child {
  const length = lane.end[i] - lane.start[i];
  const isTransfer = lane.holds === 'transfer';
  return tipLines(
    scene.nameOf(lane, i) ?? (isTransfer ? lane.label : 'Left out by the filter'),
    `${time(length)} from ${instant(lane.start[i], Math.min(pixelNs, Math.max(1, length / 10)))}`,
    isTransfer && lane.what[i] > 0 && bytes(lane.what[i]),
    lane.count[i] > 1 && `${counted(lane.count[i], lane.holds)} merged`,
  );
}

export interface Piece {
  lane: Lane;
  index: number;
}

/** What lies under the pointer, in a stretch that is one pixel wide. */
export function pointedAt(
  scene: Scene,
  pixel: Stretch,
  y: number,
): { tip: Child; piece?: Piece } | undefined {
  const width = pixel.to - pixel.from;
  const panel = scene.panels.find(({ top, height }) => y >= top && y <= top + height);
  if (panel) return { tip: ratesTip(panel, pixel, instant(pixel.from, width)) };
  const lane = scene.allLanes().find(({ top }) => y >= top && y <= top + laneHeight)?.lane;
  if (!lane) return undefined;
  const near = { from: pixel.from - width, to: pixel.to + width };
  const overlap = (i: number): number =>
    Math.min(lane.end[i], near.to) - Math.max(lane.start[i], near.from);
  let best = -1;
  for (let [i, last] = piecesIn(lane, near); i < last; i++) {
    if (overlap(i) >= 0 && (best < 0 || overlap(i) >= overlap(best))) best = i;
  }
  if (best < 0) return undefined;
  return { tip: pieceTip(scene, lane, best, width), piece: { lane, index: best } };
}

/** What the keyboard goes through: each panel in even parts, and each lane's pieces in view. */
export function pointsIn(
  scene: Scene,
  stretch: Stretch,
  width: number,
  pick: (piece: Piece) => void,
): Point[][] {
  const [parts, mostPieces] = [20, 500];
  const { from, to } = stretch;
  const partNs = (to - from) / parts;
  const x = (ns: number): number =>
    gutter + plotWidth(width) * Math.max(0, Math.min(1, (ns - from) / (to - from)));
  const ofPanel = (panel: Panel): Point[] =>
    Array.from({ length: parts }, (_, i) => {
      const part = { from: from + i * partNs, to: from + (i + 1) * partNs };
      const title = `${time(partNs)} from ${instant(part.from, partNs / 10)}`;
      return {
        x: x(part.from + partNs / 2),
        y: panel.top + panel.height / 2,
        tip: () => ratesTip(panel, part, title),
      };
    });
  const ofLane = ({ lane, top }: { lane: Lane; top: number }): Point[] => {
    const [first, last] = piecesIn(lane, stretch);
    // Of more than can be told apart, some stand for the rest until the view is zoomed.
    const stride = Math.ceil((last - first) / mostPieces);
    return Array.from({ length: Math.ceil((last - first) / stride) || 0 }, (_, i) => {
      const index = first + i * stride;
      return {
        x: (x(lane.start[index]) + x(lane.end[index])) / 2,
        y: top + laneHeight / 2,
        tip: () => pieceTip(scene, lane, index, (to - from) / plotWidth(width)),
        pick: () => pick({ lane, index }),
      };
    });
  };
  return [...scene.panels.map(ofPanel), ...scene.allLanes().map(ofLane)];
}
