// What the page reads of `analyze --format json` (docs/analyze.md), and of the extras beside it
// (src/report/html/pages.cpp).

import type { Ceilings } from './ceilings';

export type Maybe = number | null;
export type Unknowns = Record<string, string | undefined>;
export type Level = 'hbm' | 'l2' | 'l1' | 'lds';

export interface Message {
  id: string;
  text: string;
}

export interface Traffic {
  read_bytes: Maybe;
  write_bytes: Maybe;
  bytes: Maybe;
  bytes_per_s: Maybe;
  pct_of_peak: Maybe;
  pct_of_ceiling: Maybe;
  method: string;
  coverage_pct: number;
  read_error_bytes: Maybe;
  write_error_bytes: Maybe;
  error_bytes: Maybe;
  upper_bound: boolean;
  note: string;
  excess_cause: string;
}

export interface Device {
  id: number;
  name: string | null;
  arch: string | null;
  hbm_peak_bytes_per_s: Maybe;
  peak_source: string | null;
  hbm_ceiling_bytes_per_s: Maybe;
  window_ns: Maybe;
  kernel_ns: Maybe;
  transfer_only_ns: Maybe;
  idle_ns: Maybe;
  hbm: Traffic | null;
}

export interface Process {
  id: number;
  pid: Maybe;
  host: string | null;
  rank: Maybe;
  command: string | null;
  launches: number;
  window_ns: Maybe;
  busy_ns: Maybe;
  hbm: Traffic | null;
  unknown: Unknowns;
}

export interface Finding extends Message {
  evidence: string;
  saving_ns: Maybe;
  saving_per_step_ns?: number;
  kernel?: number;
}

export interface Roof {
  bound: Level | 'compute';
  label: string;
  bytes_per_s?: number;
  flops_per_s?: number;
  source: string;
  pct_of_roof: number;
  excess_cause: string;
}

export interface Efficiency {
  needed_bytes: Maybe;
  effective_bytes_per_s: Maybe;
  traffic_reduction_pct: Maybe;
  speedup_from_traffic: Maybe;
  speedup_from_saturation: Maybe;
  effective_pct_of_peak?: Maybe;
  target_bytes_per_s?: Maybe;
  fits_in_cache?: boolean;
  calls?: number;
  method?: string;
  origin?: string;
}

export interface Launches {
  calls: number;
  time_ns: Maybe;
  traffic: Record<Level, Traffic | null>;
  unknown: Unknowns;
}

export interface Shape extends Launches {
  grid: number[] | null;
  block: number[] | null;
  shared_bytes: Maybe;
  registers: Maybe;
}

export interface SpeedOfLightRow {
  id: string;
  label: string;
  value: Maybe;
  unit: string;
  peak: Maybe;
  pct_of_peak: Maybe;
  peak_source: string | null;
  peak_assumes_top_clock: boolean;
  unknown: string;
  chip_cannot_count: boolean;
  correction: string;
  excess_cause: string;
  caveats: string[];
}

export interface ChartNode {
  id: string;
  label: string;
  from: string;
  read_bytes: Maybe;
  write_bytes: Maybe;
  bytes: Maybe;
  bytes_per_s: Maybe;
  upper_bound: boolean;
  hit_pct: Maybe;
  latency_cycles: Maybe;
}

export interface Kernel extends Launches {
  id: number;
  name: string;
  mangled_name: string | null;
  device: number;
  communication: boolean;
  flops: { total: Maybe; method: string | null; lower_bound: boolean };
  intensity: Record<Level, Maybe>;
  bound: string | null;
  roofs: Roof[];
  saving_ns: Maybe;
  efficiency: Efficiency;
  findings: Finding[];
  shapes: Shape[];
  speed_of_light: SpeedOfLightRow[];
  memory_chart: ChartNode[];
  counter_problems: Message[];
}

export interface Transfer {
  kind: string;
  direction: string | null;
  device: number;
  process: number;
  host_memory: string | null;
  link: string | null;
  link_bytes_per_s: Maybe;
  link_source: string | null;
  moves_nothing: boolean;
  count: number;
  unsized_count: number;
  bytes: Maybe;
  device_ns: Maybe;
  api_ns: Maybe;
  mean_queue_ns: Maybe;
  overlap_ns: Maybe;
  bytes_per_s: Maybe;
  pct_of_link: Maybe;
  excess_cause: string;
  unknown: Unknowns;
}

export interface Step {
  name: string;
  device: number;
  process: number;
  count: number;
  time_ns: Maybe;
  median_ns: Maybe;
  p99_ns: Maybe;
  idle_ns: Maybe;
  median_gap_ns: Maybe;
  hbm: Traffic | null;
  efficiency: Efficiency | null;
  unknown: Unknowns;
}

export interface Spread {
  least: number;
  least_rank: number;
  mean: number;
  most: number;
  most_rank: number;
  excess_pct: Maybe;
}

export interface Run {
  source: string;
  host: string;
  command: string;
  exit_status: Maybe;
  settings: Record<string, string>;
}

export interface Analysis {
  runs: Run[];
  devices: Device[];
  processes: Process[];
  imbalance: { launches: Spread | null; busy_ns: Spread | null; hbm_bytes: Spread | null } | null;
  kernels: Kernel[];
  transfers: Transfer[];
  fills: Transfer[];
  steps: Step[];
  findings: Finding[];
  warnings: Message[];
  notes: Message[];
}

export interface GlossaryEntry {
  label: string;
  meaning: string;
  caveat: string;
  formulas: string[];
}

export interface DeviceExtras {
  used: boolean;
  name: string;
  answer: string;
  work: string;
  views: { when: string; remark: string; hbm: Traffic }[];
  loop: string[];
  why_unknown: string;
  notes: string[];
  processes: number[];
  glossary: Record<string, GlossaryEntry | undefined>;
  ceilings: Ceilings | null;
}

export interface KernelExtras {
  short_name: string;
  reading: string;
  caveats: string[];
  flops_per_s: Maybe;
  least_bytes_per_s: Maybe;
  least_pct_of_peak: Maybe;
  lds_label: string;
  cores_label: string;
  chart_notes: string[];
  bytes_to_l2: Record<string, number | undefined>;
}

export interface Advice {
  lead: string;
  findings: number[];
}

export interface Extras {
  selection: string;
  devices: DeviceExtras[];
  kernels: KernelExtras[];
  advice: Advice[];
}
