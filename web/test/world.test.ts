// The package in Node: worlds, adoption and Rapier.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import RAPIER from '@dimforge/rapier3d-compat';
import { BoxGeometry, Matrix4, MeshBasicMaterial, Raycaster, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { createWorld, type World } from 'epiphyte';
import { RapierLink } from 'epiphyte/rapier';
import { adopt, DecorLayer, type AdoptOptions } from 'epiphyte/three';

await RAPIER.init();

const bounds = { min: [-0.1, 0, -0.1], max: [0.1, 0.2, 0.1] };
const still = [0, 0, 0, 1];
const box = (y: number) => ({ type: 'box', halfExtents: [1, y, 1] }) as const;
const placeOf = (world: World, decor: number) => world.getDecor(decor).matrix.slice(12, 15);

function assertNear(actual: ArrayLike<number>, expected: number[]): void {
  assert.ok(
    expected.every((value, i) => Math.abs(actual[i] - value) < 1e-3),
    `${Array.from(actual).join()} is not ${expected.join()}`,
  );
}

void test('the module is at most 100 kB gzipped', () => {
  assert.ok(gzipSync(readFileSync(new URL('../dist/epiphyte.wasm', import.meta.url))).length <= 100_000);
});

void test('decor rides its body, and is culled where that went', async () => {
  const world = await createWorld();
  const body = world.addBody();
  const decor = world.addDecor({ kind: world.addKind({ bounds }), body, position: [1, 0, 0] });
  const viewProjection = new Matrix4().makeOrthographic(95, 105, 5, -5, -5, 5);
  assert.deepEqual(world.cull({ viewProjection, eye: [0, 0, 0] }), []);
  world.step(1 / 60);
  world.moveBody(body, { x: 100, y: 0, z: 0 }, [0, Math.SQRT1_2, 0, Math.SQRT1_2]);
  assertNear(placeOf(world, decor), [100, 0, -1]);
  assertNear(world.cull({ viewProjection, eye: [0, 0, 0] })[0].matrices.slice(9), [100, 0, -1]);
  assert.equal(world.findDecor({ center: [100, 0, -1], radius: 0.1 })[0].decor, decor);
});

void test('a break hands decor and its riders to the nearest piece, and orphans the rest', async () => {
  const world = await createWorld();
  const kind = world.addKind({ bounds });
  const trunk = world.addBody({ shape: box(5) });
  const [low, middle, high] = world.addDecor([-4, 0, 4].map((y) => ({ kind, body: trunk, position: [1, y, 0] })));
  const rider = world.addDecor({ kind, position: [1, -4, 0] });
  world.attach(rider, high);
  const [stump, top] = [-4, 4].map((y) => world.addBody({ shape: box(1), position: [0, y, 0] }));
  const events = new Map(world.breakBody(trunk, [stump, top]).map((event) => [event.decor, event.to ?? event.orphan]));
  assert.ok(events.get(low) === stump && events.get(high) === top && events.get(rider) === top);
  assert.equal(events.get(middle), 'delete');
  assert.ok(!world.has(trunk) && !world.has(middle));
  assert.deepEqual(world.listDecor(top), [high, rider]);
});

void test('a chip takes only the decor near it', async () => {
  const world = await createWorld();
  const kind = world.addKind({ bounds });
  const body = world.addBody({ shape: box(5) });
  const [, high] = world.addDecor([0, 5].map((y) => ({ kind, body, position: [1, y, 0] })));
  const piece = world.addBody({ shape: box(1), position: [0, 4, 0] });
  world.chipBody(body, { shape: box(3), center: [0, 4, 0], radius: 2, pieces: [piece] });
  assert.deepEqual(world.listDecor(piece), [high]);
});

void test('cover heeds its mask and its clearings', async () => {
  const world = await createWorld();
  const mask = { data: [0, 0, 255, 255], width: 4, height: 1, area: [-1, -1, 1, 1] } as const;
  const kinds = world.addKind({ bounds, viewDistance: 20 });
  world.addCover({ body: world.addBody({ shape: box(1) }), kinds, density: 400, slope: [0, 5], mask });
  const count = (x: number) => world.findPlants({ center: [x, 1, 0], halfExtents: [0.25, 0.1, 1] }).length;
  assert.ok(count(-0.75) === 0 && Math.abs(count(0.75) - 400) < 60);
  world.clearCover({ type: 'sphere', radius: 5 });
  assert.equal(count(0.75), 0);
});

void test('bad input names its cause, and changes nothing', async () => {
  const world = await createWorld();
  const kind = world.addKind({ bounds });
  const [body, gone] = [world.addBody(), world.addBody()];
  const foreign = (await createWorld()).addBody();
  world.removeBody(gone);
  const many = Array.from({ length: 20_000 }, (_, i) => ({ kind, position: [i < 19_999 ? i : NaN, 0, 0] }));
  const layer = new DecorLayer(world);
  const refusals: [() => unknown, RegExp][] = [
    [() => world.addKind({ sway: 3 }), /addKind: sway is 3; .* from 0 to 1/],
    [() => world.addKind({ swing: 1 } as object), /no option "swing"/],
    [() => world.addBody({ shape: { type: 'mesh', points: [0, 0, 0], indices: [0, 1, 2] } }), /addBody: .*parts/],
    [() => world.moveBody(body, [0, NaN, 0], still), /moveBody: position.y is NaN/],
    [() => world.moveBody(body, [0, 0, 0], [0, 0, 0, 0]), /unit length/],
    [() => world.moveBody(body, still, still), /position is \[0, 0, 0, 1\]/],
    [() => world.moveBody(body, { x: null as never, y: 0, z: 0 }, still), /position.x is null/],
    [() => world.addDecor({ kind, rotation: [0, 1, 0] } as never), /decor has no option "rotation"/],
    [() => world.moveBody(gone, [0, 0, 0], still), /has been removed/],
    [() => world.moveBody(foreign, [0, 0, 0], still), /another world/],
    [() => world.addDecor({ kind: body as never }), /kind is an object \(Body\); it must be a Kind/],
    [() => world.addDecor(many), /entry 19999: position.x is NaN/],
    [() => world.addCover({ body, kinds: kind, density: 1 }), /addCover: it needs a body with a shape/],
    [() => layer.addKind({ geometry: {} } as never), /geometry is .*BufferGeometry/],
    [() => layer.addKind({ geometry: new BoxGeometry(), material: 'red' } as never), /material is .*Material/],
    [() => world.removeDecor(7), /decor is 7/],
  ];
  for (const [refused, message] of refusals) assert.throws(refused, { name: 'EpiphyteError', message });
  assert.deepEqual([world.stats.kinds, world.stats.bodies, world.stats.decor], [1, 1, 0]);
  assertNear(placeOf(world, world.addDecor({ kind, body })), [0, 0, 0]);
  world.dispose();
  assert.throws(() => world.addBody(), /disposed of/);
  await assert.rejects(createWorld({ wasm: new URL('absent.wasm', import.meta.url) }), /cannot load .*absent/);
});

void test("a part's matrix is taken as it was given, and may be undefined", async () => {
  const layer = new DecorLayer(await createWorld());
  const [geometry, material, matrix] = [new BoxGeometry(), new MeshBasicMaterial(), new Matrix4()];
  const parts = [() => matrix.makeScale(2, 2, 2), () => matrix.makeScale(4, 4, 4), () => undefined];
  for (const [i, next] of parts.entries()) {
    layer.world.addDecor({ kind: layer.addKind({ geometry, material, matrix: next() }), position: [10 * i, 0, 0] });
  }
  const tops = parts.map((_, i) => {
    const ray = new Raycaster(new Vector3(10 * i + 0.1, 9, 0.2), new Vector3(0, -1, 0));
    return ray.intersectObject(layer)[0].point.y;
  });
  assertNear(tops, [1, 2, 0.5]);
});

// GLTFLoader reports progress with an event, and decodes images, as only a browser can.
Object.assign(globalThis, { ProgressEvent: Event });
async function level(name: string, edit = (text: string) => text) {
  const text = readFileSync(new URL(`../../tests/levels/${name}.gltf`, import.meta.url), 'utf8');
  return { gltf: await new GLTFLoader().parseAsync(edit(text), ''), layer: new DecorLayer(await createWorld()) };
}

void test('adoption grows cover by its keys, follows nodes, and warns of the rest', async () => {
  const { gltf, layer } = await level('meadow');
  const { bodies, covers, warnings, sync } = await adopt(layer, gltf, { warn: () => undefined });
  assert.deepEqual([bodies.size, covers.size], [4, 5]);
  assert.match(warnings.join('\n'), /"Reeds": epi_mask "East"[^]*"Slab": not read here: epi_break/);
  const onCliff = (y: number) => layer.world.findPlants({ center: [12, y, 8], halfExtents: [4, 0.1, 4] }).length;
  assert.ok(Math.abs(onCliff(2) - 12 * 64) < 100, String(onCliff(2)));
  gltf.scene.getObjectByName('Cliff')?.translateY(10);
  layer.world.step(1 / 60);
  sync();
  assert.ok(onCliff(2) === 0 && onCliff(12) > 600);
});

/** The meadow, once `edit` has changed its nodes: Ground, Grass, Poppies, Reeds, Rock, Slab, Moss, Cliff, Thrift. */
async function meadow(edit: (nodes: Record<string, unknown>[]) => void, options?: AdoptOptions) {
  const { gltf, layer } = await level('meadow', (text) => {
    const file = JSON.parse(text) as { nodes: Record<string, unknown>[]; scenes: { nodes: number[] }[] };
    edit(file.nodes);
    file.scenes[0].nodes.push(...file.nodes.flatMap((node, i) => (node.name === 'Added' ? [i] : [])));
    return JSON.stringify(file);
  });
  const { warnings } = await adopt(layer, gltf, { warn: () => undefined, ...options });
  const near = (x: number, z: number, half = 0.9, y = 0) =>
    layer.world.findPlants({ center: [x, y, z], halfExtents: [half, 0.6, half] });
  return { near, warnings, layer };
}

void test('adopted cover keeps out of static bodies, paths and areas', async () => {
  const { near } = await meadow((nodes) => {
    const outline = (shape: string, ...points: number[][]) => {
      const children = points.map(([x, z]) => nodes.push({ translation: [x, 0, z] }) - 1);
      nodes.push({ name: 'Added', children, extras: { epi_keep_out: shape } });
    };
    outline('path', [0, 2], [4, 6]);
    outline('area', [-8, 4], [-2, 4], [-2, 6], [-6, 6], [-6, 9], [-8, 9]);
  });
  for (const [x, z] of [
    [-9.5, 0],
    [9, 8],
    [2, 4],
    [-4, 5],
    [-7, 8],
  ])
    assert.equal(near(x, z, 0.45).length, 0, `at ${x}, ${z}`);
  for (const [x, z] of [
    [-6, 0],
    [4, 2],
    [-4, 8],
    [0, -6],
  ])
    assert.ok(near(x, z).length > 15, `at ${x}, ${z}`);
});

void test('adopted covers of one name grow apart, and scale does not tilt them', async () => {
  const { near } = await meadow((nodes) => {
    nodes[1] = nodes[2] = { mesh: 2, extras: { epi_cover: 10 } };
    Object.assign(nodes[6], { scale: [2, 2, 2], extras: { epi_cover: 40, epi_slope: [0, 30] } });
  });
  const places = near(0, 0).map(({ matrix }) => matrix.slice(12).join());
  assert.ok(places.length > 40 && new Set(places).size === places.length);
  const moss = near(0, -6, 0.9, 3.5);
  assert.ok(moss.length > 40);
  for (const { matrix } of moss) assertNear([matrix[4], matrix[6]], [0, 0]);
});

void test('adoption asks for levels of detail, unless epi_lod is none', async () => {
  const edit = (nodes: Record<string, unknown>[]) => {
    nodes[1].extras = { epi_cover: 1, epi_lod: 'mesh' };
    nodes[2].extras = { epi_cover: 1, epi_lod: 'none' };
  };
  const asked: string[] = [];
  const given = await meadow(edit, { lods: (model, node) => (asked.push(node.name), [{ model, below: 0.1 }]) });
  const bare = await meadow(edit);
  assert.ok(asked.includes('Grass') && !asked.includes('Poppies') && !given.warnings.join().includes('epi_lod'));
  assert.equal(given.layer.children.length, bare.layer.children.length + asked.length);
  assert.match(bare.warnings.filter((text) => text.includes('epi_lod')).join('\n'), /^node "Grass".*$/);
});

void test('adoption links riders to the nearest body', async () => {
  const { gltf, layer } = await level('palm');
  const { decor } = await adopt(layer, gltf, { warn: () => undefined });
  const nearest = [...decor].filter(([node]) => node.userData.epi_attach === 'nearest').flatMap(([, ids]) => ids);
  const carriers = new Set(nearest.map((id) => layer.world.getDecor(id).body));
  assert.ok(carriers.size > 1 && !carriers.has(undefined));
});

void test('a bad key names its node, and leaves the world empty', async () => {
  const { gltf, layer } = await level('meadow', (text) => text.replace('"epi_slope": 0', '"epi_orphan": "drop"'));
  await assert.rejects(adopt(layer, gltf), /node "Thrift": epi_orphan is "drop"; it must be one of delete, stay, fall/);
  assert.deepEqual([layer.world.stats.kinds, layer.world.stats.bodies], [0, 0]);
});

void test("decor follows Rapier's bodies through a fall and a break", async () => {
  const physics = new RAPIER.World({ x: 0, y: -10, z: 0 });
  const link = new RapierLink(await createWorld(), physics);
  const ball = (x: number) => {
    const body = physics.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(x, 0, 0));
    physics.createCollider(RAPIER.ColliderDesc.ball(1), body);
    return body;
  };
  const [whole, left, right] = [0, -2.1, 2.1].map(ball);
  const decor = link.world.addDecor({
    kind: link.world.addKind({ bounds }),
    body: link.bodyOf(whole),
    position: [1, 0, 0],
  });
  assert.equal(link.rigidBodyOf(link.break(whole, [left, right])[0].to), right);
  physics.removeRigidBody(whole);
  for (let i = 0; i < 30; i++) {
    physics.step();
    link.step();
  }
  assert.ok(right.translation().y < -1);
  assertNear(placeOf(link.world, decor), [1, right.translation().y, 0]);
});

void test("cover stands on the surface of each of Rapier's colliders", async () => {
  const { ColliderDesc: desc } = RAPIER;
  const heights = Float32Array.from({ length: 12 }, (_, i) => (i * i) % 5);
  const turn = { x: 0.6, y: 0, z: 0, w: 0.8 };
  const solids = [desc.ball(1), desc.cuboid(1, 2, 3), desc.capsule(1, 0.5), desc.cylinder(1, 2), desc.cone(1, 1)];
  for (const shape of [
    ...solids.map((solid) => solid.setRotation(turn)),
    desc.heightfield(2, 3, heights, { x: 6, y: 0.3, z: 5 }),
  ]) {
    const physics = new RAPIER.World({ x: 0, y: 0, z: 0 });
    const body = physics.createRigidBody(RAPIER.RigidBodyDesc.fixed().setTranslation(1, 2, 3).setRotation(turn));
    const collider = physics.createCollider(shape.setTranslation(0.5, 0, 1), body);
    const world = await createWorld();
    const kinds = world.addKind({ bounds, viewDistance: 30 });
    world.addCover({ body: new RapierLink(world, physics).bodyOf(body), kinds, density: 5 });
    const plants = world.findPlants({ center: [1, 2, 3], radius: 9 });
    assert.ok(plants.length > 10);
    for (const [x, y, z] of plants.map((plant) => plant.matrix.slice(12))) {
      const point = collider.projectPoint({ x, y, z }, false)?.point;
      assert.ok(point && Math.hypot(point.x - x, point.y - y, point.z - z) < 0.02, `type ${shape.shape.type}`);
    }
  }
});
