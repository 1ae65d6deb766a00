import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { it } from 'node:test';

import {
  assertShows,
  jsonOf,
  pageOf,
  readByKeys,
  rowsOf,
  run,
  savedChart,
  scratch,
  settled,
  source,
  suite,
  textOf,
  withFile,
  withPage,
  writeLines,
} from './harness.mjs';
import { hostileNames, madeLaunches, madeRun } from './made_run.mjs';

const ceilingsFile = source('examples/h100-ceilings.json');
const ceilings = JSON.parse(readFileSync(ceilingsFile, 'utf8'));
const columns = 'name,read_bytes,write_bytes,time_ns,latency_ns';

suite('The other pages', () => {
  it('shows a ceilings file, alone and beside a profile', async () => {
    const check = async (page) => {
      assert.match(await savedChart(page, 'Bandwidth by working set'), /Working set/);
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

  it("lets one read a cache's size off the ceilings, and fits their tables to a wide window", () => {
    const check = async (page) => {
      const { capacity_bytes: l2 } = ceilings.levels.find(({ level }) => level === 'l2');
      const words = await savedChart(page, 'Bandwidth by working set');
      assert.match(words, /256\s*KiB\s*1\s*MiB\s*4\s*MiB\s*16\s*MiB\s*64\s*MiB/);
      assert.ok(words.includes(`L2: ${l2 / 2 ** 20} MiB`));
      const last = await readByKeys(page, '#curves .figure', 'End');
      assertShows(last.split('GiB')[1], ceilings.working_sets.at(-1).bytes_per_s.value);
      for (const width of [1280, 1400, 1920]) {
        await page.setViewportSize({ width, height: 900 });
        const hidden = await page
          .locator('.scroll')
          .evaluateAll((all) => all.map((each) => each.scrollWidth - each.clientWidth));
        assert.deepEqual(hidden, [0, 0, 0]);
      }
    };
    return withPage(['analyze', ceilingsFile], check);
  });

  it('says that its file was cut short', async () => {
    const whole = readFileSync(pageOf(['analyze', madeRun('cut')]));
    const cuts = { 'in its data': whole.length - 200, 'in its program': whole.length >> 1 };
    for (const [where, length] of Object.entries(cuts)) {
      const file = scratch(`cut-${length}.html`);
      writeFileSync(file, whole.subarray(0, length));
      const check = async (page) => assert.match(await textOf(page, 'main'), /cut short/, where);
      await withFile(file, check, { ready: where === 'in its data' ? '[role=alert]' : 'main' });
    }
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
      assert.deepEqual(
        [rows[faster].Time, rows[faster]['Effect a step']],
        ['400 us → 200 us', '−200 us'],
      );
      assert.equal((await rowsOf(page, 'unmatched work')).length, 2);
      await page.locator('#kernels tbody tr').nth(faster).click();
      await settled(page);
      assert.ok((await textOf(page, '#effects')).includes(a));
      assert.equal((await rowsOf(page, 'figures'))[0].Change, '−50.0%');
      assert.match(await savedChart(page, 'Largest effects'), /time added to a step/);
      assert.equal(await page.locator('img, [onload], [onerror]').count(), 0);
    });
  });

  it('splits an effect into bytes and rate', () => {
    const words = ['diff', source('examples/heat.memroof'), source('examples/heat-slabs.memroof')];
    return withPage(words, async (page) => {
      assert.match(await savedChart(page, 'Largest effects'), /From bytes\s*From rate/);
    });
  });

  it('charts the largest effects, even one that is within noise', () => {
    // Thirteen kernels surely lose 10 to 130 us a call. One loses 500 us, but varies far more.
    const timesOf = (gain) => ({
      ...Object.fromEntries(
        Array.from({ length: 13 }, (_, i) => [
          `k${i + 1}`,
          Array(4).fill(200 + 10 * gain * (i + 1)),
        ]),
      ),
      noisy: [2000, 30000, 9000, 21000].map((us) => us + 500 * gain),
    });
    const words = ['diff', madeLaunches('steady', timesOf(0)), madeLaunches('slower', timesOf(1))];
    return withPage(words, async (page) => {
      assert.equal(jsonOf(words).kernels.at(-1).name, 'noisy');
      assert.match(
        await savedChart(page, 'Largest effects'),
        /noisy\s*k13\s*k12[^]*k3\s*≈ \+2\.00 ms/,
      );
      assert.match(
        await readByKeys(page, '#effects .figure', 'ArrowDown', 'ArrowDown'),
        /^k13.*\+520 us/,
      );
      await page.keyboard.press('Enter');
      await page.keyboard.press('j');
      await page.reload();
      assert.equal(await textOf(page, '#effects h3'), 'k12');
    });
  });

  it("compares two runs by the user's code", () => {
    const recording = source('tests/fixtures/h200/footprints/solver.memroof.gz');
    const words = ['diff', recording, recording];
    return withPage(words, async (page) => {
      const parts = (await rowsOf(page, 'code')).map((row) => row.Part);
      assert.deepEqual(
        parts,
        jsonOf(words).groups.map((row) => row.short_name),
      );
      assert.match(await textOf(page, '#effects h3'), /^solver\.cu:\d+$/);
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
