import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { it } from 'node:test';
import { inflateSync } from 'node:zlib';

import {
  assertShows,
  jsonOf,
  pageOf,
  readByKeys,
  rowsOf,
  run,
  savedChart,
  scratch,
  source,
  suite,
  textOf,
  withPage,
  writeLines,
} from './harness.mjs';
import { editedRecording, hostileNames, quoted } from './made_run.mjs';

const fixture = (name) => source(`tests/fixtures/h200/footprints/${name}.memroof.gz`);
const training = ['analyze', fixture('llama-train'), fixture('llama-train-footprints')];
const softmax = ['analyze', fixture('softmax-thrice')];

// The model's weights in bf16. A fused AdamW makes 7 passes over so much, and PyTorch's own 20.
const weightBytes =
  2 * (2 * 32000 * 2048 + 2 * (2 * 2048 * 2048 + 2 * 2048 * 512 + 3 * 2048 * 8192) + 5 * 2048);

const press = (page, view, name) =>
  page.locator(view).getByRole('button', { name, exact: true }).first().click();

/** All that a page holds beside its program, whether it shows it or not. */
function dataIn(file) {
  const blocks = readFileSync(file, 'utf8').matchAll(/id="data-\w+">([^<]*)</g);
  return [...blocks].map(([, text]) => inflateSync(Buffer.from(text, 'base64'))).join('');
}

async function boxWidths(page) {
  const boxes = await page
    .locator('#code rect[data-tip]')
    .evaluateAll((all) =>
      all.map((box) => [box.dataset.tip.split(': ')[0], box.width.baseVal.value + 1]),
    );
  return Object.fromEntries(boxes.reverse());
}

async function checkFindings(page) {
  const places = await page.locator('.findings .place').allTextContents();
  assert.equal(places[0], 'AdamW, llama.py:36');
  assert.match(places[1], /^LlamaRMSNorm, modeling_llama\.py:65.*called from llama\.py:35$/);
  await page.getByLabel('Search kernels').fill('loss_utils.py:40 softmaxbackward');
  assert.equal((await rowsOf(page, 'kernels')).length, 1);
}

async function checkTree(page) {
  const { groups, steps, verdict } = jsonOf(training);
  const { loop_steps: count } = steps[verdict.step];
  assertShows(await textOf(page, '#timeline .status'), steps[verdict.step].from_ns);
  const rows = await rowsOf(page, 'code');
  assert.deepEqual(
    rows.map((row) => row.Code),
    groups.slice(0, 8).map(({ name }) => name),
  );
  rows.forEach((row, i) => {
    assertShows(row['Time a step'], groups[i].time_ns / count);
    assertShows(row['Read a step'], groups[i].hbm.read_bytes / count);
  });
  const [linear, adam] = groups;
  assertShows(rows[1]['Waste a step'], 13 * weightBytes);
  assert.equal(rows[0]['Waste a step'], '–', "cuBLAS's accesses cannot be seen");

  const assertRatio = async (ratio) => {
    const widths = await boxWidths(page);
    assert.ok(Math.abs(widths.AdamW / widths.Linear / ratio - 1) < 0.01);
  };
  await assertRatio(adam.time_ns / linear.time_ns);
  await press(page, '#code', 'Bytes');
  await assertRatio(adam.hbm.bytes / linear.hbm.bytes);
  await press(page, '#code', 'Waste');
  assert.equal((await boxWidths(page)).Linear, undefined);
  assert.match(await savedChart(page, 'Flame graph'), /AdamW · 6\.57 GB/);

  assert.match(
    await readByKeys(page, '#code .figure', 'Home', 'ArrowDown', 'Home'),
    /^AdamW: time/,
  );
  await page.keyboard.press('Enter');
  assert.equal((await rowsOf(page, 'code'))[0].Code, 'llama.py:36');

  await press(page, '#code', 'Time');
  await press(page, '#code', 'Modules');
  for (const name of [
    'LlamaForCausalLM',
    'model',
    'layers.*',
    'mlp',
    'down_proj',
    'modeling_llama.py:175',
    'aten::mm',
  ])
    await press(page, '#code table', name);
  const kernel = page.locator('#code td button').last();
  await kernel.click();
  assert.equal(await textOf(page, '#kernel h2'), await kernel.textContent());
  await press(page, '#code .trail', 'layers.*');
  assert.equal((await rowsOf(page, 'code'))[0].Code, 'mlp');
  await press(page, '#code', 'Calls');
  assert.equal((await rowsOf(page, 'code')).filter((row) => row.Code === '(backward)').length, 1);
}

async function checkChains(page) {
  const [adam] = await rowsOf(page, 'chains');
  assert.deepEqual([adam.Chain, adam.Runs], ['AdamW', '1']);
  assertShows(adam.Touched, 20 * weightBytes);
  assertShows(adam.Fused, 7 * weightBytes);
  // The passes of torch.optim.adam's _multi_tensor_adam.
  const passes = ['mul_', 'lerp_', 'mul_', 'addcmul_', 'sqrt', 'div_', 'add_', 'addcdiv_'];
  const words = await savedChart(page, 'Chain');
  assert.deepEqual(
    [...words.matchAll(/_foreach_(\w+)/g)].map(([, name]) => name),
    passes,
  );
  // Four read another's output, the last reads three, and addcmul reads the gradients again.
  assert.equal(await page.locator('#chains path[d*="C"]:not([stroke-dasharray])').count(), 7);
  assert.equal(await page.locator('#chains path[d*="C"][stroke-dasharray]').count(), 1);
  const lerp = await readByKeys(page, '#chains div.figure', 'ArrowDown', 'ArrowDown');
  assertShows(lerp.split('It reads')[1], 2 * weightBytes);
  await page.keyboard.press('Enter');
  assert.match(await textOf(page, '#kernel h2'), /Ternary/);

  await page.getByRole('button', { name: 'Show the chain' }).nth(1).click();
  assert.equal(await textOf(page, '#chains h3'), 'One run of LlamaRMSNorm, backward');
  // Two layers have two norms each, and one follows them.
  const forward = (await rowsOf(page, 'chains')).find(
    (row) => row.Chain === 'LlamaRMSNorm, forward',
  );
  assert.equal(forward.Runs, '5');
}

suite("The user's code", () => {
  it('is in the views of a training step', (test) =>
    withPage(training, async (page) => {
      await test.test('findings and kernels', () => checkFindings(page));
      await test.test('the tree', () => checkTree(page));
      await test.test('the chains', () => checkChains(page));
    }));

  it("shows buffers, and a kernel's lines without their text", () =>
    withPage(softmax, async (page) => {
      // Each call reads 1 GiB three times, and writes 1 GiB.
      const [input, output] = await rowsOf(page, "the kernel's buffers");
      assert.deepEqual(
        [input['Read a call'], input['Times over'], output['Written a call']],
        ['1.07 GB', '3.0', '1.07 GB'],
      );
      const lines = await rowsOf(page, 'source lines');
      assert.deepEqual(
        lines.map((row) => [row.Line, row.Access, row['Asked for'], row.Source]),
        [
          [15, 'load'],
          [17, 'load'],
          [19, 'load'],
          [19, 'store'],
        ].map(([line, access]) => [`softmax.py:${line}`, access, '1.07 GB', undefined]),
      );
      assert.match(await textOf(page, '.listing .remarks'), /--source FOLDER/);
      assert.match(
        await textOf(page, '.findings strong'),
        /^Save up to \d+ ms over the whole run\.$/,
      );

      await page.locator('table[aria-label="buffers"] tr', { hasText: input.Buffer }).click();
      const [user] = await rowsOf(page, "the buffer's kernels");
      assert.deepEqual([user.Kernel, user['Times over']], ['softmax', '3.0']);
    }));

  it('has source text only from a folder that is named, and keeps it as text', async () => {
    const text = (line) => `${hostileNames[0]} is line ${line};`;
    const file = '"><svg onload=alert(2)>.cu';
    const numbered = Array.from({ length: 200 }, (_, i) => text(i + 1));
    writeLines(`code/${file}`, numbered);
    const recording = editedRecording('renamed', fixture('solver'), [
      ['/src/solver.cu', quoted(`/elsewhere/${file}`)],
      ['benchmarks/gpu/programs/solver.cu', quoted(`code/${file}`)],
    ]);
    const words = ['analyze', recording, '--kernel', 'scale_by_material'];
    assert.ok(!dataIn(pageOf(words)).includes('is line'));
    await withPage([...words, '--source', scratch('code')], async (page, html) => {
      const lines = await rowsOf(page, 'source lines');
      assert.deepEqual(
        lines.flatMap((row) => row.Source || []),
        [38, 39, 40, 41, 42].map(text),
      );
      // It reads one double in four of the materials.
      assert.deepEqual([lines[2].Line, lines[2]['Of a sector']], [`${file}:40`, '25%']);
      assert.match((await rowsOf(page, 'code'))[0].Code, /\.cu:(\d+)<.* is line \1;$/);
      assert.ok((await savedChart(page, 'Flame graph')).includes(file));
      assert.equal(await page.locator('img, [onload], [onerror]').count(), 0);
      assert.ok(!dataIn(html).includes('is line 200;'));
    });
  });

  it('reads no file outside that folder', () => {
    const secret = writeLines('private/secret.cu', Array(200).fill('a secret'));
    mkdirSync(scratch('open'));
    symlinkSync(secret, scratch('open/link.cu'));
    const recording = editedRecording('prying', fixture('solver'), [
      ['/src/solver.cu,28', `${secret},28`],
      ['/src/solver.cu', 'link.cu'],
      ['benchmarks/gpu/programs/solver.cu', '../private/secret.cu'],
    ]);
    const page = scratch('prying.html');
    const { stderr } = run('analyze', recording, '--source', scratch('open'), '-o', page);
    assert.match(stderr, /--source found none/);
    assert.ok(!dataIn(page).includes('a secret'));
    const refused = run(...softmax, '--source', scratch('open'));
    assert.deepEqual([refused.status, /Add -o report\.html/.test(refused.stderr)], [2, true]);
  });
});
