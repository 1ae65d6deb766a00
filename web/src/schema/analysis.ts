// The types of `analyze --format json`, and of the words beside it (src/report/html/pages.cpp).

import type { Levels, Kernel, Traffic } from './generated/analyze';
import type { Ceilings } from './generated/ceilings';

export type * from './generated/analyze';
export type { Analyze as Analysis, Unknown as Unknowns } from './generated/analyze';

export type Maybe = number | null;
export type Level = keyof Levels;
export type Launches = Pick<Kernel, 'calls' | 'time_ns' | 'traffic' | 'unknown'>;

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
  lds_label: string;
  cores_label: string;
  chart_notes: string[];
}

export interface Extras {
  selection: string;
  devices: DeviceExtras[];
  kernels: KernelExtras[];
}
