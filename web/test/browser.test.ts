// The layer's pictures in Chromium, against those of three.js's own meshes.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { call, serve } from '../tools/browser.js';
import type * as pictures from './pages/pictures.js';

type Pictures = typeof pictures;
const visit = await serve('test/pages/blank.html');
after(() => visit.close());

async function run<N extends keyof Pictures>(name: N, ...values: Parameters<Pictures[N]>) {
  const result = await call<Awaited<ReturnType<Pictures[N]>>>(visit.page, '/test/pages/pictures.ts', name, ...values);
  assert.deepEqual(visit.problems.splice(0), []);
  return result;
}

// Rounding may move a pixel at an edge.
function assertSame({ wrong, covered }: pictures.Difference): void {
  assert.ok(covered > 500 && wrong <= covered / 200, `${wrong} of ${covered} pixels differ`);
}

for (const [type, light, mirror] of [
  ['Standard', 'sun', 1],
  ['Standard', 'sun', -1],
  ['Phong', 'lamp', 1],
  ['Basic', 'sun', 1],
] as const) {
  void test(`${type} material under a ${light}${mirror < 0 ? ', mirrored,' : ''} looks as an InstancedMesh does`, async (t) => {
    const difference = await run('stockPicture', type, light, mirror);
    t.diagnostic(JSON.stringify(difference));
    assertSame(difference);
  });
}

void test('far decor is drawn with its coarse model, whether or not that shares its material', async () => {
  for (const sharing of [false, true]) assertSame(await run('levelsOfDetail', sharing));
});

for (const form of ['indexed', 'not indexed', 'unlike', 'quantised', 'partly drawn', 'grouped'] as const) {
  void test(`levels of one material each keep their own shape: ${form}`, async () => {
    assertSame(await run('levelsOfOneMaterial', form));
  });
}

void test('each material of a mesh cuts out its own shadow', async () => {
  assertSame(await run('cutOutGroups'));
});

void test('changes to a material still show after three.js has written to it', async () => {
  assertSame(await run('changedAfterThreeWrote'));
});

void test("a layer leaves the picture when it leaves the camera's layers", async () => {
  assert.equal(await run('leftOutByLayers'), 0);
});

void test('a kind that is added during a render has room in the list of draws', async () => {
  assert.equal(await run('kindAddedInHook'), 1);
});

void test('kinds share a material and geometry, which last as long as any of them', async () => {
  const { differences, geometries, before, after } = await run('kindsOfOneMaterial');
  for (const difference of differences) assertSame(difference);
  assert.deepEqual(geometries, [2, 2, 2, 1]);
  assert.deepEqual(after, before);
  assert.equal(await run('swayBesideAnother'), 0);
});

void test('adopted cover heeds a mask that is an image', async () => {
  const text = readFileSync(new URL('../../tests/levels/meadow.gltf', import.meta.url), 'utf8');
  const result = await run('masked', text);
  assert.ok(
    result.west === 0 && result.east > 40 && !result.warnings.join().includes('epi_mask'),
    JSON.stringify(result),
  );
});

void test('cover grows at its density, and moves only in wind', async () => {
  const { still, windy, plants } = await run('coverInWind');
  assert.ok(still === 0 && windy > 1000 && Math.abs(plants - 360) < 60, JSON.stringify({ still, windy, plants }));
});

void test('a ray picks what it picks on an InstancedMesh', async () => {
  const picks = await run('picks');
  assert.ok(picks.filter(([, stock]) => stock >= 0).length > 30);
  for (const [ours, stock] of picks) assert.equal(ours, stock);
});

void test('dispose frees every geometry, texture and program', async () => {
  const { before, during, after } = await run('heldAfterDispose');
  assert.notDeepEqual(during, before);
  assert.deepEqual(after, before);
});

const art = new URL('../../../shared/gltf/art/', import.meta.url);
for (const file of [
  'quaternius-ultimate-nature/PalmTree_1.glb',
  'quaternius-stylized-nature/BirchTree_1.gltf',
  'kenney-platformer/platform-grass-large-round.glb',
  'kaykit-hexagon/decoration/nature/trees_A_medium.gltf',
]) {
  void test(`${file} looks the same once adopted`, { skip: !existsSync(art) }, async (t) => {
    await visit.page.route('**/art/**', (route) =>
      route.fulfill({ body: readFileSync(new URL(route.request().url().split('/art/')[1], art)) }),
    );
    const result = await run('adopted', `/art/${file}`);
    t.diagnostic(JSON.stringify(result));
    assert.ok(result.decor > 0);
    assertSame(result);
  });
}

void test('changes show, whether they lie together or apart', async () => {
  for (const difference of await run('afterScatteredEdits')) assertSame(difference);
});

void test('the picture survives the growth of memory, and a lost context', async () => {
  for (const difference of await run('afterGrowthAndLoss')) assertSame(difference);
});
