// Runs memroof, and opens its pages. Any console message, error or request fails the test.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { after, before, describe } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';

import { findChromium, launchChromium } from './chromium.mjs';

const build = process.env.MEMROOF_BUILD ?? 'build';
const folder = mkdtempSync(path.join(tmpdir(), 'memroof-html-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

function skipAll(reason) {
  console.log(`Skipped: ${reason}.`);
  process.exit(77);
}

// Where warnings are errors, as in CI, a build without the page has already failed.
if (!existsSync(path.join(build, 'web/built'))) skipAll('this build has no HTML page');
if (!findChromium()) skipAll('there is no chromium on the PATH, and MEMROOF_CHROMIUM is not set');

let browser;
let pagesMade = 0;

export function suite(name, tests) {
  describe(name, () => {
    before(async () => {
      browser = await launchChromium(build);
    });
    after(() => browser.close());
    tests();
  });
}

export const source = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
export const scratch = (name) => path.join(folder, name);

export function writeLines(name, lines) {
  mkdirSync(path.dirname(scratch(name)), { recursive: true });
  writeFileSync(scratch(name), `${lines.join('\n')}\n`);
  return scratch(name);
}

export function run(...words) {
  const env = { ...process.env, XDG_CACHE_HOME: folder, XDG_CONFIG_HOME: folder };
  return spawnSync(path.join(build, 'bin/memroof'), words, {
    env,
    encoding: 'utf8',
    maxBuffer: 1e9,
  });
}

export function succeed(...words) {
  const { status, stdout, stderr } = run(...words);
  assert.equal(status, 0, stderr);
  return stdout;
}

export const jsonOf = (words) => JSON.parse(succeed(...words, '--format', 'json'));

export function pageOf(words) {
  const file = scratch(`page-${++pagesMade}.html`);
  succeed(...words, '-o', file);
  return file;
}

/** Makes the command's page, and gives it to `check`. */
export const withPage = (words, check, options) => withFile(pageOf(words), check, options);

export async function withFile(
  file,
  check,
  { ready = 'html[data-ready], [role=alert]', ...options } = {},
) {
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1300, height: 900 }, ...options });
  page.setDefaultTimeout(30_000);
  const faults = [];
  page.on('console', (message) => faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('dialog', (dialog) => faults.push(`a dialog: ${dialog.message()}`));
  page.on(
    'request',
    (request) => request.url().split('#')[0] === url || faults.push(request.url()),
  );
  try {
    await page.goto(url);
    await page.locator(ready).waitFor();
    assert.deepEqual(faults, []);
    await check(page, file);
    assert.doesNotMatch(
      await page.locator('main').textContent(),
      /NaN|undefined|Infinity(?! Cache)|\[object/,
    );
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

/** A table's rows, as objects by the titles of its columns. */
export function rowsOf(page, label) {
  return page.locator(`table[aria-label="${label}"]`).evaluate((table) => {
    const [titles, ...rows] = [...table.rows].map((row) =>
      [...row.cells].map((c) => c.textContent),
    );
    return rows.map((row) => Object.fromEntries(row.map((text, i) => [titles[i], text])));
  });
}

export const textOf = (page, selector) => page.locator(selector).first().textContent();

/** Waits until what was asked for has been drawn. */
export const settled = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

/** Presses keys in a view's chart, and gives what its tooltip says after the last. */
export async function readByKeys(page, chart, ...keys) {
  const figure = page.locator(chart).first();
  await figure.blur();
  await figure.focus();
  for (const key of keys) await page.keyboard.press(key);
  return page.locator('#tooltip:visible').textContent();
}

const unitSizes = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, B: 1, kB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12 };

/** The first figure in the text must be `value`, rounded to the digits that it shows. */
export function assertShows(text, value) {
  const [, digits, fraction = '', unit] =
    /(\d[\d,]*)(\.\d+)?(?: (ns|us|ms|s|[kMGT]?B)\b)?/.exec(text) ??
    assert.fail(`no figure in '${text}'`);
  const size = unitSizes[unit] ?? 1;
  const halfDigit = 0.5001 * 10 ** -Math.max(0, fraction.length - 1);
  const shown = Number(digits.replaceAll(',', '') + fraction);
  assert.ok(Math.abs(shown - value / size) <= halfDigit, `'${text}' is not ${value}`);
}

export async function saved(page, name) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name }).first().click(),
  ]);
  return readFileSync(await download.path(), 'utf8');
}

/** The words of a saved chart, which must be a well-formed SVG file that runs and loads nothing. */
export async function savedChart(page, name) {
  const file = await page.evaluate(
    (text) => {
      // The page's policy would object to the file's styles, which are not under test.
      const bare = text.replace(/ style="[^"]*"|<style.*?<\/style>/gs, '');
      const root = new DOMParser().parseFromString(bare, 'image/svg+xml').documentElement;
      const foreign = root.querySelectorAll(
        'parsererror, script, img, image, foreignObject',
      ).length;
      return { space: root.namespaceURI, foreign, words: root.textContent };
    },
    await saved(page, `Save as SVG: ${name}`),
  );
  assert.deepEqual([file.space, file.foreign], ['http://www.w3.org/2000/svg', 0]);
  return file.words;
}
