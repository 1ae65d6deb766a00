import assert from 'node:assert/strict';
import { copyFileSync, readFileSync } from 'node:fs';
import { it } from 'node:test';

import {
  assertShows,
  jsonOf,
  rowsOf,
  run,
  savedChart,
  scratch,
  settled,
  source,
  suite,
  textOf,
  withPage,
  writeLines,
} from './harness.mjs';
import { hostileNames, madeRun } from './made_run.mjs';

const ceilingsFile = source('examples/h100-ceilings.json');
const ceilings = JSON.parse(readFileSync(ceilingsFile, 'utf8'));
const columns = 'name,read_bytes,write_bytes,time_ns,latency_ns';

suite('The other pages', () => {
  it('shows a ceilings file, alone and beside a profile', async () => {
    const check = async (page) => {
      assert.match(await savedChart(page, 'Bandwidth by working set'), /Working set[^]*1 MiB/);
      const curves = await savedChart(page, 'Latency under load');
      for (const curve of ceilings.latency_curves) {
        assert.ok(curves.includes(`${Math.round(100 * curve.read_share)}% reads`));
      }
      const hbm = (await rowsOf(page, 'levels')).at(-1);
      assertShows(hbm.Read, ceilings.levels.find(({ level }) => level === 'hbm').bytes_per_s.value);
      assertShows(
        hbm['Idle latency'],
        ceilings.latencies.find(({ level }) => level === 'hbm').latency_ns.value,
      );
    };
    await withPage(['analyze', ceilingsFile], check);
    await withPage(
      ['analyze', madeRun('run'), '--device', 'h100', '--ceilings', ceilingsFile],
      check,
    );
  });

  it('shows a ceilings file that holds nothing', () =>
    withPage(
      ['analyze', writeLines('bare.json', ['{"format": "memroof-ceilings", "version": 1}'])],
      async (page) => {
        assert.equal(await textOf(page, 'h1'), 'Measured ceilings');
        assert.equal(await page.locator('.figure').count(), 0);
      },
    ));

  it("lays a simulator's loads over the measured curves", () => {
    const loads = writeLines('loads.csv', [
      columns,
      'light,64000000,0,4000000,96',
      'full,640000000,0,250000,410',
    ]);
    const words = ['sim', loads, '--against', ceilingsFile];
    return withPage(words, async (page) => {
      const { against } = jsonOf(words);
      assert.equal(await textOf(page, 'h1'), 'The simulated memory reaches 2,560 GB/s');
      const tiles = await page.locator('#verdict dd:not(.remark)').allTextContents();
      assertShows(tiles[0], Math.abs(against.saturated_bytes_per_s.error_pct));
      assertShows(tiles[2], against.mean_error_pct);
      assert.match(
        await savedChart(page, 'Latency under load'),
        /100% reads, measured\s*100% reads, simulated/,
      );
      const plain = await page.locator('#curves .figure').innerHTML();
      await page.getByRole('button', { name: /With the offset/ }).click();
      assert.notEqual(await page.locator('#curves .figure').innerHTML(), plain);
    });
  });

  it("holds a simulator's kernels against a profile's", () => {
    // The run's calls take 400 us and 200 us.
    const kernels = writeLines('kernels.csv', [
      columns,
      'gather,1600000000,0,440000,',
      'scale,200000000,200000000,150000,',
    ]);
    return withPage(['sim', kernels, '--against', madeRun('measured')], async (page) => {
      const errors = (await rowsOf(page, 'kernels')).map((row) => [row.Kernel, row['Time: error']]);
      assert.deepEqual(errors, [
        ['gather', '+10.0%'],
        ['scale', '−25.0%'],
      ]);
      assert.equal((await rowsOf(page, 'error measures'))[0]['Mean error'], '17.5%');
    });
  });

  it('shows a difference, with names as text', () => {
    const [a, b, c, d] = hostileNames;
    // The first two swap their lengths, and the last is in one run only.
    const before = madeRun('before', { rounds: 12, kernels: [a, b, c, d] });
    const after = madeRun('after', { rounds: 12, kernels: [b, a, c, 'other'] });
    const words = ['diff', before, after, '--device', 'h200'];
    return withPage(words, async (page) => {
      const json = jsonOf(words);
      assert.equal(await textOf(page, 'h1'), json.summary);
      const rows = await rowsOf(page, 'kernels');
      assert.deepEqual(
        rows.map((row) => row.Verdict),
        json.kernels.map((row) => row.verdict),
      );
      const faster = json.kernels.findIndex(({ name }) => name === a);
      assert.deepEqual([rows[faster].Time, rows[faster].Effect], ['400 us → 200 us', '−1.20 ms']);
      assert.equal((await rowsOf(page, 'unmatched work')).length, 2);
      await page.locator('#kernels tbody tr').nth(faster).click();
      await settled(page);
      assert.ok((await textOf(page, '#effects')).includes(a));
      assert.equal((await rowsOf(page, 'figures'))[0].Change, '−50.0%');
      assert.match(await savedChart(page, 'Effect of each kernel'), /From bytes/);
      assert.equal(await page.locator('img, [onload], [onerror]').count(), 0);
    });
  });

  it('refuses what it cannot do, and replaces no input', () => {
    const copy = scratch('ceilings.json');
    copyFileSync(ceilingsFile, copy);
    const loads = writeLines('one-load.csv', [columns, 'full,640000000,0,250000,410']);
    const refusals = [
      [['analyze', copy, '-o', copy], /is one of the inputs/],
      [['analyze', madeRun('beside'), '--ceilings', copy, '-o', copy], /is one of the inputs/],
      [['sim', loads, '--against', copy, '-o', copy], /is one of the inputs/],
      [['analyze', madeRun('beside'), copy], /after --ceilings/],
      [['bench', 'gemm', '--format', 'html'], /has no HTML page/],
    ];
    for (const [words, message] of refusals) {
      const { status, stderr } = run(...words);
      assert.deepEqual([status, message.test(stderr)], [2, true], stderr);
    }
    assert.deepEqual(readFileSync(copy), readFileSync(ceilingsFile));
  });
});
