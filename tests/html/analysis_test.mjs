import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { it } from 'node:test';

import {
  assertShows,
  jsonOf,
  readByKeys,
  rowsOf,
  run,
  saved,
  savedChart,
  settled,
  source,
  suite,
  textOf,
  withPage,
  writeLines,
} from './harness.mjs';
import { editedRecording, hostileNames, madeRun } from './made_run.mjs';

const decode = ['analyze', source('examples/decode.memroof')];
const counted = ['analyze', source('tests/fixtures/h100/known-exact.memroof.gz')];
const mi300x = `${process.env.MEMROOF_CORPUS}/amd/mi300x-ubench-l2-high-hit`;

function assertKernelRows(rows, kernels) {
  assert.equal(rows.length, Math.min(10, kernels.length));
  rows.forEach((row, i) => {
    const { calls, time_ns: time, saving_ns: saving, bound, traffic } = kernels[i];
    const { hbm } = traffic;
    assertShows(row.Calls, calls);
    assertShows(row.Time, time);
    assertShows(row['A call'], time / calls);
    if (saving !== null) assertShows(row.Saving, saving / calls);
    assert.equal(row.Bound, bound ?? '–');
    if (!hbm) return;
    const vague = hbm.read_error_bytes > 0 && hbm.read_error_bytes >= hbm.read_bytes;
    assert.equal(row['Read a call'].startsWith('<'), vague);
    assertShows(row['Read a call'], (hbm.read_bytes + (vague ? hbm.read_error_bytes : 0)) / calls);
    assert.ok(row.Method.startsWith(hbm.method));
    if (hbm.error_bytes >= hbm.bytes) return;
    assertShows(row['GB/s'], hbm.bytes_per_s / 1e9);
    assertShows(row['Of peak'], hbm.pct_of_peak);
  });
}

async function assertKernelDetail(page, kernel) {
  const roofs = await rowsOf(page, 'roofs');
  assert.deepEqual(
    roofs.map((row) => row.Roof),
    kernel.roofs.map((roof) => roof.label),
  );
  const plot = await textOf(page, '#roofline .figure');
  for (const [i, roof] of kernel.roofs.entries()) {
    if (roof.pct_of_roof >= 0.1) assertShows(roofs[i].Share, roof.pct_of_roof);
    if (roof.bytes_per_s) assertShows(roofs[i].Limit, roof.bytes_per_s);
    if (roof.bytes_per_s && kernel.flops.total)
      assert.ok(plot.includes(`${roof.label} ${roofs[i].Limit}`), plot);
  }
  const paths = await page.locator('#memory text').allTextContents();
  const hbm = kernel.memory_chart.find(({ id }) => id === 'hbm');
  assertShows(
    paths.findLast((text) => text.startsWith('read')),
    hbm.read_bytes,
  );
  assertShows(
    paths.findLast((text) => text.startsWith('write')),
    hbm.write_bytes,
  );
  const bars = await page
    .locator('#light .light-row summary')
    .evaluateAll((rows) =>
      rows.map((row) => [row.children[0].textContent, row.children[2].textContent]),
    );
  assert.equal(bars.length, kernel.speed_of_light.length);
  for (const { label, pct_of_peak: pct } of kernel.speed_of_light) {
    if (pct >= 0.1) assertShows(new Map(bars).get(label), pct);
  }
}

suite('The page of an analysis', () => {
  it('gives the figures of the JSON, and the words of the text', () =>
    withPage(decode, async (page, file) => {
      const json = jsonOf(decode);
      assert.equal(await textOf(page, 'h1'), run(...decode).stdout.split('\n')[0]);
      assertKernelRows(await rowsOf(page, 'kernels'), json.kernels);
      assertShows((await rowsOf(page, 'steps'))[0].Median, json.steps[0].median_ns);
      assert.deepEqual(JSON.parse(await saved(page, 'Save the figures as JSON')), json);
      const first = await textOf(page, '.findings > li > p');
      assert.ok(
        run(...decode)
          .stdout.replace(/\s+/g, ' ')
          .includes(`1. ${first}`),
        first,
      );
      assert.match(
        readFileSync(file, 'utf8'),
        /default-src 'none'[^]*The Apache Software Foundation/,
      );
    }));

  it('gives what arithmetic gives', () =>
    withPage(['analyze', madeRun('plain'), '--peak-bandwidth', '5000GB/s'], async (page) => {
      const [gather, scale] = await rowsOf(page, 'kernels');
      assert.deepEqual(
        [gather.Time, gather['GB/s'], gather['Of peak']],
        ['4.00 ms', '4,000', '80%'],
      );
      assert.match(gather['Read a call'], /^1\.60 GB±\d+%$/);
      assert.deepEqual([scale['A call'], scale['Of peak']], ['200 us', '40%']);
      const [copy] = await rowsOf(page, 'transfers');
      assert.deepEqual(
        [copy.Transfer, copy.Bytes, copy['GB/s']],
        ['host to device, pinned', '50.0 MB', '50.0'],
      );
    }));

  it("opens on the main loop and its budget, and gives a call's saving", () =>
    withPage(['analyze', madeRun('loop'), '--peak-bandwidth', '5000GB/s'], async (page) => {
      assert.match(await textOf(page, '#verdict .reading'), /^Main loop: 10 steps of 1\.00 ms/);
      const parts = await page.locator('#budget li').allTextContents();
      for (const part of ['memory-bound400 us40%', 'transfers100 us10%', 'idle300 us30%'])
        assert.ok(parts.includes(part), `${part} in ${parts}`);
      const [bar, first] = await Promise.all(
        ['#budget .bar', '#budget .bar i'].map((each) => page.locator(each).first().boundingBox()),
      );
      assert.ok(Math.abs(first.width / bar.width - 0.4) < 0.01 && bar.y < 400);
      // At 90% of the peak, a call of 400 us at 80% would take 356 us.
      const [gather] = await rowsOf(page, 'kernels');
      assert.deepEqual([gather['A call'], gather.Saving], ['400 us', '44.4 us']);
      await page.locator('#kernels tbody .term').first().focus();
      assert.equal(await textOf(page, '#tooltip'), '444 us of the 4.00 ms of 10 calls');
    }));

  it('keeps an unknown limit in its table, with the reason', () =>
    withPage(['analyze', madeRun('unnamed')], async (page) => {
      const reasons = (label) =>
        page
          .locator(`table[aria-label="${label}"] tbody tr:first-child .unknown`)
          .evaluateAll((cells) => cells.map((cell) => cell.ariaLabel));
      const [[roof], [kernel], [copy]] = await Promise.all(
        ['roofs', 'kernels', 'transfers'].map((label) => rowsOf(page, label)),
      );
      assert.deepEqual(roof, { Roof: 'HBM', Achieved: '4,000 GB/s', Limit: '–', Share: '–' });
      assert.deepEqual([kernel['Of peak'], kernel.Bound, copy.Limit], ['–', '–', '–']);
      for (const label of ['roofs', 'kernels', 'transfers'])
        assert.match((await reasons(label))[0], /--device|--peak-bandwidth|link/, label);
      await page.locator('#roofline .unknown').first().focus();
      assert.equal(await textOf(page, '#tooltip'), (await reasons('roofs'))[0]);
    }));

  it('says DRAM of a device whose memory is not HBM', async () => {
    const check = async (page) => {
      const words = await page
        .locator('main')
        .evaluate((main) =>
          [
            main.textContent,
            ...[...main.querySelectorAll('[data-tip]')].map((each) => each.dataset.tip),
          ].join(' '),
        );
      assert.match(words, /DRAM b/);
      assert.doesNotMatch(words, /\bhbm\b/i);
    };
    const [before, after] = [
      madeRun('gddr'),
      madeRun('gddr-swapped', { kernels: ['scale', 'gather'] }),
    ];
    await withPage(['analyze', before, '--device', 'l40s', '--peak-bandwidth', '5TB/s'], check);
    await withPage(['diff', before, after, '--device', 'l40s'], check);
    const ceilings = readFileSync(source('examples/h100-ceilings.json'), 'utf8');
    const renamed = ceilings.replace('NVIDIA H100 80GB HBM3', 'NVIDIA L40S');
    await withPage(['analyze', writeLines('l40s.json', [renamed])], check);
  });

  it('says that a run is incomplete', () => {
    const failed = editedRecording('failed', counted[1], [['exit_status,0', 'exit_status,3']]);
    return withPage(['analyze', failed], async (page) => {
      assert.match(await textOf(page, '#verdict .incomplete'), /^Incomplete run: .* 3\.$/);
    });
  });

  it('follows the chosen kernel in every view, and saves its charts', () =>
    withPage(counted, async (page) => {
      const { kernels } = jsonOf(counted);
      assertKernelRows(await rowsOf(page, 'kernels'), kernels);
      await assertKernelDetail(page, kernels[0]);
      const timeline = await page.locator('#timeline .figure').innerHTML();
      const id = kernels.findIndex((kernel) => kernel.id > 0 && kernel.flops.total > 0);
      await page.locator('#kernels tbody tr').nth(id).click();
      await assertKernelDetail(page, kernels[id]);
      const name = await textOf(page, '#kernels .marked .fitting');
      for (const view of [
        '#kernel h2',
        '.chooser',
        '#roofline svg',
        '#memory svg',
        '#kernels .marked',
      ]) {
        assert.ok((await textOf(page, view)).includes(name), view);
      }
      assert.notEqual(await page.locator('#timeline .figure').innerHTML(), timeline);

      assert.match(await savedChart(page, 'Roofline'), /FLOP\/byte[^]*HBM [\d,]+ GB\/s/);
      assert.match(await savedChart(page, 'Memory chart'), /Device memory/);
      assert.ok((await savedChart(page, 'Speed of light')).includes('Share of the peak'));
      await page.locator('#light summary').first().click();
      assert.match(await textOf(page, '#light details[open]'), /Formula|counters were collected/);

      assert.match(await readByKeys(page, '#roofline .figure', 'ArrowRight'), /FLOP\/byte at /);
      const lowest = await readByKeys(page, '#memory .figure', ...Array(20).fill('ArrowDown'));
      assert.match(lowest, /^Device memory, write: /);
      assertShows(lowest, kernels[id].traffic.hbm.write_bytes);
    }));

  it('shows an MI300X', { skip: !existsSync(mi300x) && 'MEMROOF_CORPUS is not set' }, () =>
    withPage(['analyze', mi300x], async (page) => {
      const { kernels } = jsonOf(['analyze', mi300x]);
      assertKernelRows(await rowsOf(page, 'kernels'), kernels);
      await assertKernelDetail(page, kernels[0]);

      assert.equal((await rowsOf(page, 'levels')).at(-1).Level, 'HBM');
    }),
  );

  it('sorts, searches and switches theme from the keyboard', () =>
    withPage(decode, async (page) => {
      const { kernels } = jsonOf(decode);
      const chosen = () => new URL(page.url()).hash;
      await page.keyboard.press('j');
      assert.equal(chosen(), '#kernel=1');
      await page.locator('#kernels tr.marked').focus();
      await page.keyboard.press('ArrowDown');
      assert.equal(chosen(), '#kernel=2');
      await page.keyboard.press('End');
      assert.equal(chosen(), `#kernel=${kernels.length - 1}`);
      assert.ok(await page.locator('#kernels tr.marked').isVisible());

      await page.locator('#kernels').getByRole('button', { name: 'Calls' }).press('Enter');
      const calls = kernels.map((kernel) => kernel.calls).sort((a, b) => b - a);
      (await rowsOf(page, 'kernels')).forEach((row, i) => assertShows(row.Calls, calls[i]));

      await page.keyboard.press('/');
      await page.keyboard.type('NVJET');
      const matching = kernels.filter(({ name }) => name.includes('nvjet')).length;
      assert.ok(matching > 0);
      assert.equal((await rowsOf(page, 'kernels')).length, matching);

      const background = () => page.locator('#roofline svg rect').first().getAttribute('fill');
      const light = await background();
      await page.keyboard.press('Tab');
      await page.keyboard.press('t');
      assert.equal(await page.locator('html').getAttribute('data-theme'), 'dark');
      assert.notEqual(await background(), light);
    }));

  it('says why a trace has no bytes, in a narrow, dark window', () => {
    const trace = ['analyze', source('tests/fixtures/traces/torch.json')];
    const check = async (page) => {
      const [kernel] = jsonOf(trace).kernels;
      assert.equal(await textOf(page, 'h1'), 'HBM bandwidth: unknown');
      assert.ok(
        (await textOf(page, '#kernels .remarks li')).includes(
          kernel.unknown['traffic.hbm'].replaceAll('`', ''),
        ),
      );
      assert.equal((await rowsOf(page, 'kernels'))[0]['GB/s'], undefined);
      assert.equal(await page.locator('html').getAttribute('data-theme'), 'dark');
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 420);
    };
    return withPage(trace, check, { colorScheme: 'dark', viewport: { width: 420, height: 800 } });
  });

  it('lays ranks side by side, and follows the chosen one', () => {
    // Runs that follow each other keep a device each.
    const runs = [
      madeRun('short', { rounds: 4 }),
      madeRun('long', { rounds: 8, pid: 2, startUs: 1e6 }),
    ];
    return withPage(
      ['analyze', ...runs, '--combine', 'ranks', '--device', 'h200'],
      async (page) => {
        // A round is busy for 400 + 200 + 100 us.
        const rows = await rowsOf(page, 'processes');
        assert.deepEqual(rows.map((row) => row.Busy).sort(), ['2.80 ms', '5.60 ms']);
        assert.match(await savedChart(page, 'Kernel by GPU'), /1\.60 ms, 4 calls/);
        assert.match(
          await readByKeys(page, '#ranks .figure', 'ArrowDown', 'ArrowDown'),
          /5\.60 ms/,
        );
        assert.match(await textOf(page, '#timeline .status'), /: 16 launches/);
        await page.locator('#ranks tbody tr', { hasText: '2.80 ms' }).click();
        assert.match(await textOf(page, '#timeline .status'), /: 8 launches/);
        assert.match(await textOf(page, '#kernel'), /^gather on GPU \d4 calls/);
      },
    );
  });

  it('keeps names as text', () =>
    withPage(
      [
        'analyze',
        madeRun('hostile', { kernels: hostileNames, ranges: hostileNames }),
        '--device',
        'h200',
      ],
      async (page, file) => {
        const spelled = [...hostileNames.slice(0, 3), 'red\\x1b[31m\\x07 \\u202eright'];
        const shown = [];
        for (const row of await page.locator('#kernels tbody tr').all()) {
          await row.click();
          await row.locator('[data-tip]').first().hover();
          await settled(page);
          shown.push(await textOf(page, '#tooltip'));
          assert.ok((await textOf(page, '#kernel')).includes(shown.at(-1)));
          const short = await row.locator('.fitting').textContent();
          for (const chart of ['Roofline', 'Timeline']) {
            assert.ok((await savedChart(page, chart)).includes(short), `${chart}: ${short}`);
          }
        }
        assert.deepEqual(shown.sort(), spelled.sort());
        assert.equal(await page.locator('img, [onload], [onerror]').count(), 0);
        assert.doesNotMatch(await page.locator('main').textContent(), /[\p{Cc}\u202e](?<!\n)/u);
        assert.doesNotMatch(readFileSync(file, 'utf8'), /onerror=alert/);
      },
    ));
});
