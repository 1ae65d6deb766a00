import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { it } from 'node:test';

import {
  pageOf,
  savedChart,
  scratch,
  settled,
  suite,
  textOf,
  withFile,
  withPage,
} from './harness.mjs';
import { madeLaunches, madeRun } from './made_run.mjs';

const chosen = (page) => textOf(page, '#kernel h2');
const fruit = { apple: 500, banana: 400, apricot: 300, cherry: 200, avocado: 100 };

async function isInSight(page, view) {
  await settled(page);
  const { y } = await page.locator(view).boundingBox();
  return y >= 0 && y < 600;
}

// As PyTorch's are: they differ only deep within their templates' arguments.
const functors = ['MulFunctor', 'AddFunctor', 'DivFunctor'].map(
  (functor) =>
    `void at::native::elementwise_kernel<128, 4, at::native::gpu_kernel_impl_nocast<at::native::BinaryFunctor<float, float, float, at::native::binary_internal::${functor}<float> > > >(int)`,
);

suite('Choosing a kernel', () => {
  it('is kept by the address through menu links, reloads and Back', () =>
    withPage(['analyze', madeLaunches('fruit', fruit)], async (page) => {
      await page.locator('#kernels tr', { hasText: 'cherry' }).click();
      await page.locator('nav').getByRole('link', { name: 'Timeline' }).click();
      assert.equal(new URL(page.url()).hash, '#kernel=3&view=timeline');
      await page.reload();
      await page.locator('html[data-ready]').waitFor();
      assert.equal(await chosen(page), 'cherry');
      assert.ok(await isInSight(page, '#timeline'));

      const link = page.locator('nav').getByRole('link', { name: 'Verdict' });
      await link.click();
      await page.keyboard.press('j');
      assert.equal(await chosen(page), 'avocado');
      await link.focus();
      assert.match(await link.getAttribute('href'), /#kernel=4&view=verdict$/);
      await page.goBack();
      await page.locator('#kernel h2', { hasText: 'cherry' }).waitFor();
      assert.ok(await isInSight(page, '#timeline'));
    }));

  it("works in a notebook's frame, which has no address", () => {
    const report = readFileSync(pageOf(['analyze', madeLaunches('framed', fruit)]), 'utf8');
    const escaped = report.replaceAll('&', '&amp;').replaceAll('"', '&quot;');
    const file = scratch('notebook.html');
    writeFileSync(
      file,
      `<meta charset="utf-8"><main><iframe width="1200" height="700" sandbox="allow-scripts" srcdoc="${escaped}"></iframe></main>`,
    );
    const check = async (page) => {
      const frame = page.frameLocator('iframe');
      await frame.locator('#kernels tr', { hasText: 'cherry' }).click();
      await frame.getByRole('link', { name: 'Timeline' }).click();
      assert.equal(await chosen(frame), 'cherry');
    };
    return withFile(file, check, { ready: 'iframe' });
  });

  it('follows the search and the sort with j and k', () =>
    withPage(['analyze', madeLaunches('keys', fruit)], async (page) => {
      const after = async (...keys) => {
        const names = [];
        for (const key of keys) {
          await page.keyboard.press(key);
          names.push(await chosen(page));
        }
        return names;
      };
      await page.locator('#kernels').getByRole('button', { name: 'Kernel', exact: true }).click();
      assert.deepEqual(await after('j', 'j', 'j', 'k'), [
        'apricot',
        'avocado',
        'banana',
        'avocado',
      ]);
      await page.keyboard.press('/');
      await page.keyboard.type('r');
      assert.deepEqual(await after('Enter', 'j', 'j', 'k'), [
        'apricot',
        'cherry',
        'cherry',
        'apricot',
      ]);
    }));

  it('finds each name as it is shown', () =>
    withPage(
      ['analyze', madeLaunches('shown', Object.fromEntries(functors.map((name) => [name, 10])))],
      async (page) => {
        const names = page.locator('#kernels tbody .fitting');
        const shown = await names.allTextContents();
        assert.equal(shown.filter((name) => name.includes('..')).length, functors.length);
        for (const name of shown) {
          await page.getByLabel('Search kernels').fill(name);
          assert.deepEqual(await names.allTextContents(), [name]);
        }
      },
    ));

  it('keeps long names distinct in the legend and in a narrow table', () => {
    const start = 'sm90_xmma_gemm_bf16bf16_bf16f32_f32_tilesize128x128x64_warpgroupsize1x1x1_';
    const kernels = ['nn', 'nt', 'tn', 'tt'].map((layout) => `${start}${layout}_kernel`);
    const check = async (page) => {
      const legend = await savedChart(page, 'Timeline');
      for (const layout of ['nn', 'nt', 'tn', 'tt'])
        assert.match(legend, new RegExp(`sm90_xmma\\w+…${layout}_kernel`));
      const ends = await page
        .locator('#kernels tbody .fitting')
        .evaluateAll((names) =>
          names.map(({ firstChild: head, lastChild: end }) => [
            head.scrollWidth > head.clientWidth,
            end.scrollWidth <= end.clientWidth,
            end.textContent,
          ]),
        );
      assert.deepEqual(
        ends.sort(),
        kernels.map((name) => [true, true, name.slice(start.length)]),
      );
    };
    return withPage(
      ['analyze', madeRun('alike', { kernels, rounds: 40 }), '--device', 'h200'],
      check,
    );
  });
});
