// What the report's own figures mean. The meanings of counted metrics come with the data.

import type { GlossaryEntry } from '../schema/analysis';
import { type Child, h } from '../ui/dom';
import { worded } from '../ui/memory';

export const methods: Record<string, string | undefined> = {
  counted: 'Hardware counters were read around each launch.',
  sampled: 'From device-wide counter samples that this work had to itself.',
  fitted: 'Fitted to device-wide counter samples that it shared with other work.',
  measured: 'A second run of the program noted every sector that the kernel touched.',
  declared: 'Given by the user, not measured.',
  modelled: "Worked out from the operator's shapes, not measured.",
};

export const peakSources: Record<string, string | undefined> = {
  measured: 'A benchmark reached this on the device.',
  datasheet: "From the vendor's published figures.",
  derived: "Worked out from the device's clocks and widths.",
  declared: 'Given with --peak-bandwidth.',
};

export const bounds: Record<string, string | undefined> = {
  hbm: 'It runs near the bandwidth of device memory.',
  l2: 'It runs near the bandwidth of L2.',
  l1: 'It runs near the bandwidth of L1.',
  lds: 'It runs near the bandwidth of LDS (shared memory).',
  compute: 'It runs near the rate of its arithmetic units.',
  latency: 'It is far from every roof, so it mostly waits.',
  launch: 'A call is so short that its fixed cost dominates.',
  migration: 'It stands still on page faults while managed memory moves.',
};

export const meaning = {
  time: 'Time on the device over all calls, from their timestamps.',
  read: "Bytes that L2 fetched from device memory. '±' is half the 95% interval, and '<' its upper end where the error exceeds the estimate.",
  written:
    'Bytes that L2 wrote to device memory. Lines still in L2 when a kernel ends are counted against whatever evicts them.',
  rate: "HBM bytes read and written, over the time that they took. '>' means that only one direction was counted.",
  peak: 'That rate as a share of the theoretical peak of device memory.',
  ceiling:
    'That rate as a share of what a benchmark reached with the same mix of reads and writes and the same size.',
  method: 'How the bytes were got.',
  bound: 'The limit that the kernel runs against.',
  saving:
    'The most to gain by one change: removing waste, or running the nearest roof at its measured ceiling (90% of the peak, if none was measured).',
  intensity: 'Floating-point operations for each byte moved at this level.',
  needed:
    'The bytes that a call has to move, from a --needs file or from the shapes of its operator.',
  effective: 'The needed bytes over the time taken.',
  avoidable:
    'The bytes that the findings say need not move: read again after they left the cache, copied for nothing, or passed between kernels that could be one. The last may have stayed in L2. Kernels whose distinct bytes were not measured add nothing.',
  wasted: 'The share of its HBM bytes that it did not need to move.',
};

/** A metric's meaning, caveat and formulas. */
export function explanation(entry: GlossaryEntry | undefined): Child {
  if (!entry) return null;
  const lead = entry.formulas.length > 1 ? 'The first whose counters were collected:' : 'Formula:';
  return [
    h('p', worded(`${entry.meaning} ${entry.caveat}`)),
    entry.formulas.length > 0 && h('p.muted', lead),
    entry.formulas.map((formula) => h('code', formula.replace(/\s+/g, ' '))),
  ];
}
