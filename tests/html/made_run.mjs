// Small runs in the CSV exchange layout, whose figures follow from arithmetic.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { scratch, succeed, writeLines } from './harness.mjs';

export const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
const originNs = 1_798_219_719_698_370_855n;
const at = (us) => originNs + BigInt(1000 * us);

/**
 * Each round of 1 ms has a kernel for 400 us that reads at 4,000 GB/s, one for 200 us from 500 us
 * that reads and writes at 1,000 GB/s each, and a copy of 5 MB for 100 us from 800 us. Each of
 * the `ranges` holds a round's kernels, and in round 3 its copy too.
 */
export function madeRun(
  name,
  { rounds = 10, kernels = ['gather', 'scale'], pid = 1, startUs = 0, lostRound, ranges = [] } = {},
) {
  const activity = ['pid,kind,start_ns,end_ns,stream,bytes,name,correlation'];
  const host = ['pid,span,start_ns,end_ns,thread,correlation,name'];
  const samples = ['start_ns,end_ns,dram__bytes_read.sum,dram__bytes_write.sum'];
  for (let round = 0; round < rounds; round++) {
    const us = startUs + 1000 * round;
    const [first, second] = [0, 1].map((i) => quoted(kernels[(2 * round + i) % kernels.length]));
    activity.push(
      `${pid},kernel,${at(us)},${at(us + 400)},7,,${first},${3 * round + 1}`,
      `${pid},kernel,${at(us + 500)},${at(us + 700)},7,,${second},${3 * round + 2}`,
      `${pid},copy,${at(us + 800)},${at(us + 900)},7,5000000,h2d pinned,${3 * round + 3}`,
    );
    for (const i of [1, 2, 3]) {
      host.push(
        `${pid},api,${at(us - 10 + 2 * i)},${at(us - 9 + 2 * i)},1,${3 * round + i},launch`,
      );
    }
    for (const range of ranges) {
      host.push(
        `${pid},range,${at(us - 9)},${at(us - (round === 3 ? 2.5 : 4.5))},1,,${quoted(range)}`,
      );
    }
    for (let offset = 0; offset < 1000 && round !== lostRound; offset += 20) {
      const both = offset >= 500 && offset < 700 ? 20e6 : 0;
      samples.push(
        `${at(us + offset)},${at(us + offset + 20)},${offset < 400 ? 80e6 : both},${both}`,
      );
    }
  }
  if (ranges.length > 0) writeLines(`${name}/host.csv`, host);
  writeLines(`${name}/samples.csv`, samples);
  return path.dirname(writeLines(`${name}/activity.csv`, activity));
}

/** Launches one after another, from each kernel's times in microseconds. */
export function madeLaunches(name, timesUs) {
  let us = 0;
  const rows = Object.entries(timesUs).flatMap(([kernel, times]) =>
    [times].flat().map((time) => `1,kernel,${at(us)},${at((us += time))},7,,${quoted(kernel)}`),
  );
  const header = 'pid,kind,start_ns,end_ns,stream,bytes,name';
  return path.dirname(writeLines(`${name}/activity.csv`, [header, ...rows]));
}

/** A recording as CSV files, with each text replaced by another in all of them. */
export function editedRecording(name, recording, replacements) {
  const folder = scratch(name);
  succeed('export', recording, '--format', 'csv', '-o', folder);
  for (const file of readdirSync(folder).map((each) => path.join(folder, each))) {
    const edit = (text, [from, to]) => text.replaceAll(from, to);
    writeFileSync(file, replacements.reduce(edit, readFileSync(file, 'utf8')));
  }
  return folder;
}

export const hostileNames = [
  '</script><img src=x onerror=alert(1)>',
  '"><svg onload=alert(2)>\'&amp;',
  '=cmd|calc!A1 {a|b} {b} <!--',
  'red\x1b[31m\x07 \u202eright',
];
