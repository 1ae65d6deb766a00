#!/usr/bin/env node
// Measures the HTML report of long made-up runs: its size, and how soon it can be used.
//
//   cmake --build build && benchmarks/html_report.mjs build [PROFILE...]
//
// With profiles, it measures their pages in place of its own cases.

import { execFileSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, rmSync, statSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

import { launchChromium } from '../tests/html/chromium.mjs';

const mostBytes = 10e6;
const longestMs = 2000;
const sampleNs = 20_000;
const [build, ...profiles] = process.argv.slice(2);

// Lehmer's generator, so that every run has the same input.
let state = 1;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;

// A decoding loop repeats 13 kernels in order. The irregular case is the worst for the file's size:
// any of 5,000 kernels follows any other, after any gap.
const cases = {
  'decoding, 13 kernels': { kernel: (launch) => launch % 13, gapNs: () => 100 + 200 * random() },
  'irregular, 5,000 kernels': {
    kernel: () => Math.floor(5000 * random()),
    gapNs: () => 20_000 * random(),
  },
};

function tableWriter(file, header) {
  const descriptor = openSync(file, 'w');
  let text = `${header}\n`;
  const flush = () => {
    writeSync(descriptor, text);
    text = '';
  };
  return {
    add: (row) => (text += `${row}\n`).length > 1e6 && flush(),
    close: () => (flush(), closeSync(descriptor)),
  };
}

// Every third kernel takes about 28 us and reads at about 3,500 GB/s; the others take 2 us.
function writeRun(folder, launches, { kernel, gapNs }) {
  const activity = tableWriter(
    `${folder}/activity.csv`,
    'pid,kind,start_ns,end_ns,stream,bytes,name',
  );
  const reads = [];
  for (let launch = 0, start = 0; launch < launches; launch++) {
    const id = kernel(launch);
    const end = start + Math.round((id % 3 === 0 ? 28_000 : 2000) * (1 + 0.1 * random()));
    activity.add(`1,kernel,${start},${end},7,,kernel_${id}`);
    for (let at = Math.floor(start / sampleNs); at * sampleNs < end; at++) {
      const overlap = Math.min(end, (at + 1) * sampleNs) - Math.max(start, at * sampleNs);
      reads[at] = (reads[at] ?? 0) + (id % 3 === 0 ? 3500 * overlap : 0);
    }
    start = end + Math.round(gapNs());
  }
  activity.close();
  const samples = tableWriter(
    `${folder}/samples.csv`,
    'start_ns,end_ns,dram__bytes_read.sum,dram__bytes_write.sum',
  );
  for (let at = 0; at < reads.length; at++) {
    const read = (reads[at] ?? 0) * (0.99 + 0.02 * random());
    samples.add(
      `${at * sampleNs},${(at + 1) * sampleNs},${Math.round(read)},${Math.round(0.01 * read * random())}`,
    );
  }
  samples.close();
}

/** Milliseconds from a key until the frame after the one that shows its effect. */
function timeKey(page, key) {
  return page.evaluate(async (pressed) => {
    const start = performance.now();
    document
      .querySelector('#timeline .figure')
      .dispatchEvent(new KeyboardEvent('keydown', { key: pressed, bubbles: true }));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
  }, key);
}

async function measurePage(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const system = await browser.newBrowserCDPSession();
  const cpuMs = async () =>
    (await system.send('SystemInfo.getProcessInfo')).processInfo.reduce(
      (sum, each) => sum + 1000 * each.cpuTime,
      0,
    );
  await page.waitForTimeout(3000); // a new window's own start is no part of opening the page
  const cpuBefore = await cpuMs();
  await page.goto(pathToFileURL(file).href, { waitUntil: 'commit' });
  // From the start of the navigation until every view is drawn and a frame has shown them.
  const readyMs = await page.evaluate(
    () =>
      new Promise((done) => {
        const check = () =>
          document.documentElement?.dataset.ready &&
          requestAnimationFrame(() => setTimeout(() => done(performance.now())));
        new MutationObserver(check).observe(document, {
          subtree: true,
          attributeFilter: ['data-ready'],
        });
        check();
      }),
  );
  const readyCpuMs = (await cpuMs()) - cpuBefore;
  const usableMs = await page.evaluate(() => performance.getEntriesByName('usable')[0].startTime);
  const status = () => page.locator('#timeline .status').textContent();
  const whole = await status();
  const [chooseMs, zoomMs] = [await timeKey(page, 'j'), await timeKey(page, '+')];
  await timeKey(page, 'n');
  const notes = await page
    .locator('#timeline .remarks li', { hasText: 'To keep' })
    .allTextContents();
  const lines = [whole, await status(), ...notes];
  await page.close();
  return { usableMs, readyMs, readyCpuMs, chooseMs, zoomMs, lines };
}

async function measure(browser, name, input, folder, launches) {
  const file = path.join(folder, 'report.html');
  execFileSync(path.join(build, 'bin/memroof'), ['analyze', ...input, '-o', file]);
  const { size } = statSync(file);
  const runs = [];
  for (let i = 0; i < 3; i++) runs.push(await measurePage(browser, file));
  const median = (key) => Math.round(runs.map((run) => run[key]).sort((a, b) => a - b)[1]);
  console.log(
    `${name}: ${(size / 1e6).toFixed(1)} MB, usable in ${median('usableMs')} ms, ` +
      `with the timeline in ${median('readyMs')} ms (${median('readyCpuMs')} ms of CPU), ` +
      `a choice in ${median('chooseMs')} ms, a zoom in ${median('zoomMs')} ms`,
  );
  for (const line of runs[0].lines) console.log(`    ${line}`);
  const whole =
    !launches || runs[0].lines[0].includes(`${launches.toLocaleString('en-US')} launches`);
  if (size >= mostBytes || median('usableMs') > longestMs || !whole) {
    console.log('    FAILED: a page must be under 10 MB, open within 2 s and count every launch');
    process.exitCode = 1;
  }
}

const folder = mkdtempSync(path.join(tmpdir(), 'memroof-html-'));
const browser = await launchChromium(build);
try {
  for (const profile of profiles) await measure(browser, profile, [profile], folder);
  for (const [name, shape] of profiles.length > 0 ? [] : Object.entries(cases)) {
    const launches = 1_000_000;
    writeRun(folder, launches, shape);
    await measure(browser, name, [`${folder}/activity.csv`, '--device', 'h200'], folder, launches);
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
