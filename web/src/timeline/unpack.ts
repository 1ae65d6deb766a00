// Reads what src/report/html/packed_chart.cpp writes.

import { bytesBlock, jsonBlock } from '../data';
import { worded } from '../ui/memory';

export interface Span {
  id: number;
  from_ns: number;
  to_ns: number;
  end_to_end: boolean;
  caveat: string;
}

interface RowHead {
  device: number;
  label: string;
  pieces: number;
  /** The launches, transfers or samples that were merged into those pieces. */
  members: number;
  offset: number;
}

export type RateSource = 'samples' | 'launch_counters' | 'transfer_sizes';
export type TrackKind = 'hbm_part' | 'hbm' | 'l2' | 'l1' | 'pcie' | 'link_copies' | 'device_copies';

export interface Resolution {
  tick_ns: number;
  merge_ns: number;
}

interface Index {
  devices: Span[];
  work: Resolution & { rows: (RowHead & { transfers: boolean; step: number | null })[] };
  rates: Resolution & { rows: (RowHead & { source: RateSource; kind: TrackKind })[] };
  rate_steps_per_e: number;
}

/** Pieces in order of start. They may overlap. */
export interface Row {
  label: string;
  merged: boolean;
  start: Float64Array;
  end: Float64Array;
  /** The latest end so far. */
  reach: Float64Array;
}

export interface Lane extends Row {
  holds: 'launch' | 'transfer' | 'step';
  /** Of steps: their position in the report's list. */
  step?: number;
  idle: Float64Array;
  count: Float64Array;
  /** A transfer's bytes, or a launch's kernel id plus one. 0 is unknown, or not selected. */
  what: Float64Array;
}

export interface Track extends Row {
  source: RateSource;
  kind: TrackKind;
  /** The time within a merged piece that has no rate. */
  gaps: Float64Array;
  bytesPerS: Float64Array;
}

export interface DeviceTimeline {
  span: Span;
  lanes: Lane[];
  tracks: Track[];
}

export interface Timeline {
  work: Resolution;
  rates: Resolution;
  hasAnything: boolean;
  of: (device: number) => DeviceTimeline | undefined;
}

export function reachOf(end: Float64Array): Float64Array {
  const reach = end.slice();
  for (let i = 1; i < reach.length; i++) if (reach[i] < reach[i - 1]) reach[i] = reach[i - 1];
  return reach;
}

class ColumnReader {
  private at: number;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly head: RowHead,
  ) {
    this.at = head.offset;
  }

  // Shifts would cut a number to 32 bits, so this multiplies.
  column(scale = 1): Float64Array {
    const { bytes } = this;
    const values = new Float64Array(this.head.pieces);
    let { at } = this;
    for (let i = 0; i < values.length; i++) {
      let value = 0;
      let weight = scale;
      for (; bytes[at] >= 128; weight *= 128) value += (bytes[at++] - 128) * weight;
      values[i] = value + bytes[at++] * weight;
    }
    this.at = at;
    return values;
  }

  times(tickNs: number): Row {
    const [start, end] = [this.column(), this.column(tickNs)];
    for (let i = 0, last = 0; i < start.length; i++) {
      const gap = start[i] % 2 === 0 ? start[i] / 2 : -(start[i] + 1) / 2;
      start[i] = last + gap * tickNs;
      last = end[i] += start[i];
    }
    const { label, members, pieces } = this.head;
    return { label, merged: members > pieces, start, end, reach: reachOf(end) };
  }
}

export async function unpackTimeline(): Promise<Timeline> {
  const [index, workBytes, rateBytes] = await Promise.all([
    jsonBlock<Index>('timeline'),
    bytesBlock('work'),
    bytesBlock('rates'),
  ]);
  const { work, rates } = index;
  const lane = (head: Index['work']['rows'][number]): Lane => {
    const reader = new ColumnReader(workBytes, head);
    return {
      ...reader.times(work.tick_ns),
      holds: head.step !== null ? 'step' : head.transfers ? 'transfer' : 'launch',
      step: head.step ?? undefined,
      idle: reader.column(work.tick_ns),
      count: reader.column(),
      what: reader.column(),
    };
  };
  const track = (head: Index['rates']['rows'][number]): Track => {
    const reader = new ColumnReader(rateBytes, head);
    const times = reader.times(rates.tick_ns);
    const gaps = reader.column(rates.tick_ns);
    const bytesPerS = reader.column(1 / index.rate_steps_per_e);
    for (let i = 0; i < bytesPerS.length; i++) bytesPerS[i] = Math.exp(bytesPerS[i]) - 1;
    return {
      ...times,
      label: worded(head.label),
      source: head.source,
      kind: head.kind,
      gaps,
      bytesPerS,
    };
  };
  const of = (id: number): DeviceTimeline | undefined => {
    const span = index.devices.find((each) => each.id === id);
    const here = ({ device }: RowHead): boolean => device === id;
    return (
      span && {
        span,
        lanes: work.rows.filter(here).map(lane),
        tracks: rates.rows.filter(here).map(track),
      }
    );
  };
  return { work, rates, hasAnything: index.devices.length > 0, of };
}
