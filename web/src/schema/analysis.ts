// The types of `analyze --format json`, and of the words beside it (src/report/html/pages.cpp).

import type { Levels, Kernel, Traffic, Unknown } from './generated/analyze';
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

export type BudgetPart =
  | 'compute'
  | 'memory'
  | 'below_roof'
  | 'short_kernels'
  | 'unknown'
  | 'transfers'
  | 'communication'
  | 'idle';

export interface DeviceExtras {
  used: boolean;
  name: string;
  answer: string;
  work: string;
  views: { when: string; remark: string; hbm: Traffic }[];
  loop: string[];
  budget: { part: BudgetPart; label: string; time_ns: number }[];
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
  /** These two go with the kernel's own lists. */
  findings: { lead: string; place: string }[];
  size_places: string[];
}

/** It follows the node that holds it. A device's root has depth 0. */
export interface CodeNode {
  name: string;
  depth: number;
  device: number;
  kernel: Maybe;
  file: string | null;
  line: number;
  calls: number;
  time_ns: Maybe;
  hbm: Traffic | null;
  waste_bytes: Maybe;
  unknown: Unknown;
}

export interface SourceFile {
  /** Its name in the recording, and where it was found. */
  file: string;
  path: string;
  lines: [number, string][];
}

export interface Extras {
  selection: string;
  devices: DeviceExtras[];
  kernels: KernelExtras[];
  finding_places: string[];
  trees: Record<'part' | 'module' | 'call', CodeNode[]>;
  source: SourceFile[];
}
