// The bytes, rate and share of the peak in the stretch that the timeline shows.

import { bytes, counted, markedPercent, percent, rate } from '../ui/format';
import { memory } from '../ui/memory';
import { type Stretch, totalIn } from './columns';
import type { Scene } from './scene';
import type { Track } from './unpack';

type Total = ReturnType<typeof totalIn> & { track: Track };

// Recordings that overlap have each sampled the same device, so only the fullest counts.
function totalsIn(scene: Scene, stretch: Stretch): Total[] {
  const fullest = new Map<string, Total>();
  for (const track of scene.data.tracks.filter(({ kind }) => kind.startsWith('hbm'))) {
    const total = { ...totalIn(track, stretch), track };
    if (total.ns > (fullest.get(track.label)?.ns ?? 0)) fullest.set(track.label, total);
  }
  const parts = [...fullest.values()].filter(({ track }) => track.kind === 'hbm_part');
  const whole = [...fullest.values()].find(({ track }) => track.kind === 'hbm');
  return whole && parts.length < 2 ? [whole] : parts;
}

export function trafficIn(scene: Scene, stretch: Stretch): string {
  const fewSamples = 10;
  if (!scene.data.tracks.some(({ kind }) => kind.startsWith('hbm'))) return '';
  const totals = totalsIn(scene, stretch);
  if (totals.length === 0) return `The ${memory()} traffic of this stretch is unknown.`;
  const [{ track, pieces }] = totals;
  const device = scene.report.json.devices[scene.data.span.id];
  const moved = totals.reduce((sum, total) => sum + total.bytes, 0);
  const bytesPerS = totals.reduce((sum, total) => sum + (1e9 * total.bytes) / total.ns, 0);
  const coverage = (100 * Math.min(...totals.map(({ ns }) => ns))) / (stretch.to - stretch.from);
  const sampled = track.source === 'samples';
  const oneWay = totals.length === 1 && track.kind === 'hbm_part';
  const bound = oneWay ? 'at least ' : device.hbm?.upper_bound ? 'at most ' : '';
  const peak = device.hbm_peak_bytes_per_s;
  const share = peak ? (100 * bytesPerS) / peak : undefined;
  return [
    coverage < 99.5 &&
      `In the ${percent(coverage)} of it that was ${sampled ? 'sampled' : 'counted'}, `,
    `${memory()} moved ${bound}${bytes(moved)} at ${rate(bytesPerS)}`,
    share === undefined ? '. Its peak is unknown.' : `, ${markedPercent(share)} of its peak.`,
    Number(share) > 100 &&
      ' * Above 100%: the bytes are placed in time less exactly than this zoom needs, or the peak is too low.',
    sampled &&
      pieces < fewSamples &&
      ` That is rough, as it comes from ${counted(pieces, 'sample')}.`,
  ]
    .filter(Boolean)
    .join('');
}
