// The demo's page on a phone.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serve } from '../tools/browser.js';

void test('the demo fits a phone either way up, and a tap in the middle hits the palm', async (t) => {
  const [upright, turned] = [
    { width: 390, height: 844 },
    { width: 844, height: 390 },
  ];
  const phone = { viewport: upright, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
  const visit = await serve('test/pages/blank.html', phone);
  t.after(() => visit.close());
  const { page } = visit;
  // With no GPU, drawing the grove takes seconds.
  await page.addInitScript(`for (const name of ['Arrays', 'Elements', 'ArraysInstanced', 'ElementsInstanced'])
    WebGL2RenderingContext.prototype['draw' + name] = () => {};`);
  await page.goto(new URL('/demo/index.html', page.url()).href);
  await page.getByText('0 hits on the palm').waitFor();

  for (const [i, size] of [upright, turned, upright].entries()) {
    await page.setViewportSize(size);
    await page.evaluate('new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))');
    assert.deepEqual(await page.locator('canvas').boundingBox(), { x: 0, y: 0, ...size });
    const footer = await page.locator('footer').boundingBox();
    assert.ok(footer && footer.y + footer.height <= size.height, JSON.stringify(footer));
    await page.touchscreen.tap(size.width / 2, size.height / 2);
    await page.getByText(`${i + 1} hits on the palm`).waitFor();
  }
  assert.deepEqual(visit.problems, []);
});
