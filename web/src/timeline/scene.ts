// What the timeline shows of one device, and where each part lies.

import { kernelColours, type Report } from '../analysis/report';
import type { Kernel } from '../schema/analysis';
import { worded } from '../ui/memory';
import { type Colour, seriesColour } from '../ui/theme';
import { busyShares, laneOfKernel, type Stretch } from './columns';
import type { DeviceTimeline, Lane, Track, TrackKind } from './unpack';

export const gutter = 138;
export const rightMargin = 12;
export const overview = { top: 0, height: 22 };
export const laneHeight = 20;
const mostStepLanes = 5;

/** Rates that share an axis. */
export interface Panel {
  title: string;
  tracks: { track: Track; colour: Colour }[];
  /** Reads and writes share one peak, so they are drawn on top of each other. */
  stacked: boolean;
  peak: number | null;
  top: number;
  height: number;
}

// The groups that pieces are coloured by: the kernels with a colour, then these four.
export const groupColours: Colour[] = [...kernelColours, 'grey', 'line', 'muted', 'step'];
const [otherKernels, notSelected, transfers, steps] = [0, 1, 2, 3].map(
  (i) => kernelColours.length + i,
);

// As in the roofline.
const cacheColours: Partial<Record<TrackKind, Colour>> = { l2: 'vermilion', l1: 'green' };

// A copy within the device is a hundred times as fast as one over a link.
const panels: [string, TrackKind[]][] = [
  ['HBM', ['hbm_part', 'hbm']],
  ['Caches', ['l2', 'l1']],
  ['PCIe', ['pcie']],
  ['Copies', ['link_copies']],
  ['In device', ['device_copies']],
];

export class Scene {
  readonly whole: Stretch;
  readonly panels: Panel[] = [];
  readonly lanes: { lane: Lane; top: number }[] = [];
  readonly axisTop: number;
  /** The steps that the keys go through. */
  readonly steps: Lane | undefined;
  readonly hiddenStepLanes: number;
  chosen: Lane | undefined;
  private readonly groups: Uint8Array;
  private overviewShares = new Float64Array();

  constructor(
    readonly report: Report,
    readonly data: DeviceTimeline,
    /** The position of the steps that were asked for. */
    chosenStep?: number,
  ) {
    const { from_ns: from, to_ns: to, id } = data.span;
    this.whole = { from, to: Math.max(to, from + 100) };
    const { kernels, devices } = report.json;
    const group = (name: string): number =>
      (report.colouredNames.indexOf(name) + 1 || otherKernels + 1) - 1;
    this.groups = Uint8Array.from([notSelected, ...kernels.map(({ name }) => group(name))]);

    let top = overview.height + 6;
    for (const [title, kinds] of panels) {
      const members = data.tracks.filter((track) => kinds.includes(track.kind));
      if (members.length === 0) continue;
      const labels = [...new Set(members.map(({ label }) => label))];
      const tracks = members.map((track) => ({
        track,
        colour: cacheColours[track.kind] ?? seriesColour(labels.indexOf(track.label)),
      }));
      const hbm = kinds.includes('hbm');
      const stacked =
        hbm && members.length <= 2 && members.every(({ kind }) => kind === 'hbm_part');
      const height = hbm ? 160 : 70;
      const peak = hbm ? devices[id].hbm_peak_bytes_per_s : null;
      this.panels.push({ title: worded(title), tracks, stacked, peak, top: (top += 28), height });
      top += height;
    }
    top += 12;
    const ofSteps = data.lanes.filter(({ holds }) => holds === 'step');
    const stepLane = (position?: number | null): Lane | undefined =>
      ofSteps.find(({ step }) => step === position);
    const main = stepLane(devices[id].verdict.step);
    this.steps = stepLane(chosenStep) ?? main ?? ofSteps.at(0);
    // Compilation can have longer ranges than any that the loop has.
    const inLoop = ofSteps.filter(
      ({ start, reach }) =>
        !main || (Number(reach.at(-1)) > main.start[0] && start[0] < Number(main.reach.at(-1))),
    );
    const shown = new Set([main, ...inLoop.slice(0, mostStepLanes), this.steps]);
    shown.delete(undefined);
    this.hiddenStepLanes = ofSteps.length - shown.size;
    for (const lane of [...(shown as Set<Lane>), ...this.work]) {
      this.lanes.push({ lane, top });
      top += laneHeight + 4;
    }
    this.axisTop = top + (kernels.some(({ device }) => device === id) ? laneHeight + 4 : 0);
  }

  get work(): Lane[] {
    return this.data.lanes.filter(({ holds }) => holds !== 'step');
  }

  follow(): void {
    const { kernel } = this.report;
    this.chosen = kernel && laneOfKernel(this.data.lanes, kernel.id, 'chosen kernel');
  }

  allLanes(): { lane: Lane; top: number }[] {
    const top = this.axisTop - laneHeight - 4;
    return this.chosen ? [...this.lanes, { lane: this.chosen, top }] : this.lanes;
  }

  kernelOf(lane: Lane, piece: number): Kernel | undefined {
    return lane.holds === 'launch' ? this.report.json.kernels[lane.what[piece] - 1] : undefined;
  }

  /** Steps have their number too, unless some were merged. */
  nameOf(lane: Lane, piece: number): string | undefined {
    if (lane.holds === 'step')
      return lane.merged || lane.start.length === 1 ? lane.label : `${lane.label} #${piece + 1}`;
    const kernel = this.kernelOf(lane, piece);
    return kernel && this.report.nameOf(kernel);
  }

  groupOf(lane: Lane): (what: number) => number {
    const { groups } = this;
    if (lane.holds === 'launch') return (what) => groups[what];
    return () => (lane.holds === 'step' ? steps : transfers);
  }

  /** How busy the device was in each column of the whole span. */
  busyOverall(columns: number): Float64Array {
    if (this.overviewShares.length !== columns) {
      const lanes = this.work.map((lane) => busyShares(lane, this.whole, columns, 1, () => 0));
      this.overviewShares = new Float64Array(columns).map((_, i) =>
        Math.min(
          1,
          lanes.reduce((sum, l) => sum + l[i], 0),
        ),
      );
    }
    return this.overviewShares;
  }

  /** The colours of the kernels, with their names. */
  key(): { colour: Colour; text: string }[] {
    const { report } = this;
    const here = report.json.kernels.filter(({ device }) => device === this.data.span.id);
    const named = here.filter(({ name }) => report.colouredNames.includes(name));
    const key = named.map((kernel) => ({
      colour: report.colourOf(kernel),
      text: report.nameOf(kernel),
    }));
    if (named.length < here.length) key.push({ colour: 'grey', text: 'other kernels' });
    if (report.extras.selection) key.push({ colour: 'line', text: 'left out by the filter' });
    return key;
  }
}
