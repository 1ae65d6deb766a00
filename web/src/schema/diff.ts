// What the page reads of `diff --format json` (docs/diff.md).

import type { Maybe, Message, Unknowns } from './analysis';

export interface Change {
  before: Maybe;
  after: Maybe;
  change_pct: Maybe;
  noise_pct: Maybe;
  verdict: 'lower' | 'higher' | 'same' | null;
}

export interface Side {
  names: string[];
  calls: Maybe;
  pct_of_peak: Maybe;
  method: string | null;
  bound: string | null;
}

export type Quantity =
  | 'time_ns'
  | 'bytes'
  | 'bytes_per_s'
  | 'read_bytes'
  | 'write_bytes'
  | 'l2_bytes'
  | 'l1_bytes'
  | 'lds_bytes';

export interface Row extends Record<Quantity, Change> {
  name: string;
  short_name: string;
  matched_by: string | null;
  basis: 'call' | 'total';
  before: Side;
  after: Side;
  has_spread: boolean;
  effect_ns: Maybe;
  speedup: Maybe;
  speedup_from_traffic: Maybe;
  speedup_from_rate: Maybe;
  from_traffic_ns: Maybe;
  from_rate_ns: Maybe;
  verdict: string;
  explanation: string;
  notes: string[];
  unknown: Unknowns;
}

export interface Input {
  path: string;
  sources: string[];
  devices: { name: string | null }[];
  launches: number;
  shortfalls: string[];
  warnings: Message[];
}

export interface Unmatched {
  kind: string;
  side: 'before' | 'after';
  name: string;
  short_name: string;
  calls: Maybe;
  time_ns: Maybe;
  bytes: Maybe;
  candidates: string[];
}

export interface Diff {
  summary: string;
  before: Input;
  after: Input;
  unit: 'step' | 'run' | 'call';
  job: Row;
  busy: Row;
  total: Row;
  kernels: Row[];
  steps: Row[];
  transfers: Row[];
  unmatched: Unmatched[];
  gates: { status: string; text: string; details: string[] }[];
  warnings: Message[];
  notes: Message[];
}
