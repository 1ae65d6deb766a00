// usage: frames.mjs BUILD PAGE. Prints what Chromium shows in each frame of a page.

import { pathToFileURL } from 'node:url';

import { launchChromium } from '../html/chromium.mjs';

const [build, file] = process.argv.slice(2);
const browser = await launchChromium(build);
const page = await browser.newPage();
page.on('pageerror', (error) => {
  console.error(error);
  process.exitCode = 1;
});
await page.goto(pathToFileURL(file).href);
for (const frame of page.mainFrame().childFrames()) {
  await frame.waitForSelector('table');
  console.log(await frame.innerText('body'), '\n==== next frame');
}
await browser.close();
