import assert from 'node:assert/strict';
import { it } from 'node:test';

import { readByKeys, savedChart, settled, suite, textOf, withPage } from './harness.mjs';
import { madeRun } from './made_run.mjs';

const analyze = (folder, ...more) => ['analyze', folder, '--device', 'h200', ...more];

async function status(page) {
  await settled(page);
  return textOf(page, '#timeline .status');
}

/** The place in the window that is `part` of the way along the plot, level with a label. */
async function place(page, part, label) {
  const figure = page.locator('#timeline .figure');
  await figure.scrollIntoViewIfNeeded();
  const [left, right] = [138, 12];
  const { x, width } = await figure.boundingBox();
  const { y, height } = await figure.getByText(label, { exact: true }).first().boundingBox();
  return [x + left + part * (width - left - right), y + height / 2];
}

async function tipAt(page, part, label) {
  await page.mouse.move(...(await place(page, part, label)));
  return textOf(page, '#tooltip');
}

suite('The timeline', () => {
  it('has each rate and launch at its time, and leaves lost samples unknown', () =>
    withPage(analyze(madeRun('gap', { lostRound: 5 })), async (page) => {
      assert.match(await status(page), /\(9\.90 ms\): 20 launches and 10 transfers/);
      const ms = 1 / 9.9;
      assert.match(
        await tipAt(page, 1.2 * ms, '2,000'),
        /HBM read: (4,000|3,999|4,001) GB\/sHBM write: 0\.00 GB\/s/,
      );
      assert.match(
        await tipAt(page, 1.6 * ms, '2,000'),
        /HBM read: 1,000 GB\/sHBM write: 1,000 GB\/s/,
      );
      assert.match(await tipAt(page, 5.2 * ms, '2,000'), /No rate is known here/);
      assert.match(await savedChart(page, 'Timeline'), /not sampled/);
      assert.match(await tipAt(page, 2.6 * ms, 'stream 7'), /^scale200 us from 2\.500 ms/);
      await page.mouse.click(...(await place(page, 2.6 * ms, 'stream 7')));
      assert.equal(await textOf(page, '#kernel h2'), 'scale');
    }));

  it('zooms by drag, wheel and keys, and says when it aggregates', () =>
    withPage(analyze(madeRun('long', { rounds: 400 })), async (page) => {
      const whole = await status(page);
      assert.match(whole, /\(400 ms\): 800 launches and 400 transfers\. Aggregated/);

      await page.mouse.move(...(await place(page, 0.25, 'stream 7')));
      await page.mouse.down();
      await page.mouse.move(...(await place(page, 0.5, 'stream 7')), { steps: 3 });
      await page.mouse.up();
      assert.match(await status(page), /^(99|100) ms to (199|200) ms|^(99\.\d|100\.\d) ms to/);

      await page.keyboard.press('0');
      assert.equal(await status(page), whole);
      await page.keyboard.press('+');
      assert.match(await status(page), /^100 ms to 300 ms \(200 ms\)/);
      await page.keyboard.press('ArrowRight');
      assert.match(await status(page), /^150 ms to 350 ms/);

      await page.keyboard.down('Control');
      await page.mouse.wheel(0, -100);
      await page.keyboard.up('Control');
      await page.locator('#timeline .status', { hasText: '(100 ms)' }).waitFor();

      // The chosen kernel takes 400 us, and is shown in eight times that: from 600 us into one
      // round to 800 us into the third after it, where a fourth copy starts.
      await page.keyboard.press('n');
      assert.match(
        await status(page),
        /\(3\.20 ms\): 7 launches and 4 transfers\. Nothing is aggregated/,
      );
      await page.getByRole('button', { name: 'Whole run' }).click();
      assert.equal(await status(page), whole);
    }));

  it('gives the bytes, rate and share of the stretch in view', async () => {
    const traffic = async (page) => {
      await settled(page);
      return textOf(page, '#timeline .traffic');
    };
    const peak = ['--peak-bandwidth', '5000GB/s'];
    // A round moves 1.6 GB and then 0.4 GB, and the last ends after 0.9 ms.
    await withPage(analyze(madeRun('whole'), ...peak), async (page) => {
      assert.equal(await traffic(page), 'HBM moved 20.0 GB at 2,020 GB/s, 40% of its peak.');
      await page.getByRole('button', { name: 'next step' }).click();
      assert.match(
        await traffic(page),
        /^HBM moved 2\.00 GB at 2,22[23] GB\/s, 44% of its peak\.$/,
      );
    });
    await withPage(analyze(madeRun('part', { lostRound: 5 }), ...peak), async (page) => {
      assert.match(
        await traffic(page),
        /^In the 90% of it that was sampled, HBM moved 18\.0 GB at 2,02[23] GB\/s/,
      );
    });
  });

  it('draws steps and ranges, and zooms to one from their table', () => {
    const ranges = ['a', 'b', 'c', 'd', 'e', 'f', 'g'].map((letter) => `range ${letter}`);
    return withPage(analyze(madeRun('ranges', { ranges })), async (page) => {
      const drawn = await savedChart(page, 'Timeline');
      const [shown, hidden] = [true, false].map((is) =>
        ranges.findLast((name) => drawn.includes(name) === is),
      );
      assert.match(
        await tipAt(page, 2.3 / 9.9, shown),
        new RegExp(`^${shown} #3700 us from 2\\.000 ms`),
      );
      await page.mouse.click(...(await place(page, 2.3 / 9.9, shown)));
      assert.match(await status(page), /^2\.000 ms to 2\.700 ms/);

      const row = page.locator('#steps tr', { hasText: hidden });
      await row.getByRole('button', { name: 'slowest' }).click();
      assert.match(await status(page), /^3\.000 ms to 3\.900 ms/);
      assert.equal(await textOf(page, '#timeline .which'), `${hidden}, step 4 of 10`);
      await page.keyboard.press('s');
      assert.match(await status(page), /^4\.000 ms to 4\.700 ms/);
      await row.getByRole('button', { name: 'typical' }).click();
      assert.match(await status(page), /\(700 us\): 2 launches\./);
    });
  });

  it('goes through every launch to the last and round again, and reads figures by keys', () =>
    withPage(analyze(madeRun('ends')), async (page) => {
      // The first twentieth of the run is 495 us, of which 400 us read at 4,000 GB/s.
      assert.match(
        await readByKeys(page, '#timeline .figure', '.'),
        /^495 us from .*HBM read: 3,23\d GB\/s/,
      );
      assert.match(
        await readByKeys(page, '#timeline .figure', ...Array(4).fill('ArrowDown'), 'Home', '.'),
        /^scale200 us from 500/,
      );
      const visited = [];
      for (let i = 0; i < 8; i++) {
        await page.keyboard.press('n');
        await settled(page);
        visited.push(await textOf(page, '#timeline .which'));
      }
      assert.deepEqual(
        visited,
        [6, 7, 8, 9, 10, 1, 2, 3].map((i) => `Launch ${i} of 10`),
      );
    }));

  it('covers the selected work, and marks what a filter left out', () =>
    withPage(
      analyze(madeRun('filtered'), '--kernel', 'scale', '--from', '2ms', '--to', '4ms'),
      async (page) => {
        assert.match(await status(page), /^2\.50 ms to 3\.70 ms/);
        assert.match(await tipAt(page, 0.6, 'stream 7'), /^Left out by the filter400 us/);
      },
    ));
});
