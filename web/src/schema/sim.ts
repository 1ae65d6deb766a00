// The types of `sim --format json`, and of the charts' data beside it.

import type { Maybe } from './analysis';
import type { Ceilings } from './generated/ceilings';
import type { MeasuresByFigure, Part } from './generated/sim';

export type * from './generated/sim';
export type { Curve as LoadCurve, Run as Simulation } from './generated/sim';

export type Activity = Omit<Part, 'name'>;
export type Compared = keyof MeasuresByFigure;

export interface SimExtras {
  ceilings: Ceilings | null;
  loads: { name: string; bytes_per_s: number; latency_ns: Maybe; read_share: Maybe }[];
}
