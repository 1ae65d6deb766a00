// Reduces the pieces in a stretch of time to columns of pixels, so that the drawing's size does
// not depend on how many there are.

import { type Lane, reachOf, type Row, type Track } from './unpack';

export interface Stretch {
  from: number;
  to: number;
}

/** The first place whose value is at least this, in values that never fall. */
export function firstFrom(values: Float64Array, least: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] < least) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The pieces [first, last) hold all that touch the stretch. */
export function piecesIn(row: Row, { from, to }: Stretch): [number, number] {
  return [firstFrom(row.reach, from), firstFrom(row.start, to + 0.5)];
}

/** Hands over, for each piece and column, the share of the column that the piece covers. */
function spread(
  row: Row,
  stretch: Stretch,
  columns: number,
  take: (piece: number, column: number, share: number) => void,
): void {
  const [first, last] = piecesIn(row, stretch);
  const { start, end } = row;
  const { from } = stretch;
  const scale = columns / (stretch.to - from);
  for (let piece = first; piece < last; piece++) {
    const left = Math.max(0, (start[piece] - from) * scale);
    // A piece that rounding left no length must still show.
    const right = Math.min(columns, (Math.max(end[piece], start[piece] + 0.5) - from) * scale);
    for (let column = Math.floor(left); column < right; column++) {
      take(piece, column, Math.min(right, column + 1) - Math.max(left, column));
    }
  }
}

/** The mean rate over the time in each column that the track covers; NaN where it covers none. */
export function meanRates(track: Track, stretch: Stretch, columns: number): Float64Array {
  const [sums, covered] = [new Float64Array(columns), new Float64Array(columns)];
  const { bytesPerS } = track;
  spread(track, stretch, columns, (piece, column, share) => {
    sums[column] += bytesPerS[piece] * share;
    covered[column] += share;
  });
  return sums.map((sum, column) => sum / covered[column]);
}

/** The bytes of a track in a stretch, the time that moved them, and from how many pieces. */
export function totalIn(
  track: Track,
  stretch: Stretch,
): { bytes: number; ns: number; pieces: number } {
  const { start, end, gaps, bytesPerS } = track;
  const total = { bytes: 0, ns: 0, pieces: 0 };
  for (let [i, last] = piecesIn(track, stretch); i < last; i++) {
    const overlap = Math.min(end[i], stretch.to) - Math.max(start[i], stretch.from);
    if (overlap <= 0) continue;
    const ns = overlap * Math.max(0, 1 - gaps[i] / (end[i] - start[i]));
    total.bytes += (bytesPerS[i] * ns) / 1e9;
    total.ns += ns;
    total.pieces++;
  }
  return total;
}

/** The share of each column that each group of pieces kept busy, column by column. */
export function busyShares(
  lane: Lane,
  stretch: Stretch,
  columns: number,
  groups: number,
  groupOf: (what: number) => number,
): Float64Array {
  const shares = new Float64Array(columns * groups);
  const { start, end, idle, what } = lane;
  spread(lane, stretch, columns, (piece, column, share) => {
    const busy =
      idle[piece] > 0 ? Math.max(0.01, 1 - idle[piece] / (end[piece] - start[piece])) : 1;
    shares[column * groups + groupOf(what[piece])] += share * busy;
  });
  return shares;
}

/** The launches of one kernel, from all lanes. */
export function laneOfKernel(lanes: Lane[], kernelId: number, label: string): Lane {
  const kernelLanes = lanes.filter(({ holds }) => holds === 'launch');
  const found = kernelLanes.map(({ what }) => {
    const pieces: number[] = [];
    for (let i = what.indexOf(kernelId + 1); i >= 0; i = what.indexOf(kernelId + 1, i + 1))
      pieces.push(i);
    return pieces;
  });
  const length = found.reduce((sum, pieces) => sum + pieces.length, 0);
  const [start, end, idle, count] = [0, 1, 2, 3].map(() => new Float64Array(length));
  const next = found.map(() => 0);
  const nextStart = (lane: number): number =>
    next[lane] < found[lane].length ? kernelLanes[lane].start[found[lane][next[lane]]] : Infinity;
  for (let i = 0; i < length; i++) {
    let earliest = 0;
    for (let lane = 1; lane < found.length; lane++)
      if (nextStart(lane) < nextStart(earliest)) earliest = lane;
    const source = kernelLanes[earliest];
    const piece = found[earliest][next[earliest]++];
    start[i] = source.start[piece];
    end[i] = source.end[piece];
    idle[i] = source.idle[piece];
    count[i] = source.count[piece];
  }
  const what = new Float64Array(length).fill(kernelId + 1);
  return {
    label,
    merged: false,
    holds: 'launch',
    start,
    end,
    reach: reachOf(end),
    idle,
    count,
    what,
  };
}
