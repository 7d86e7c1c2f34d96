// Runs in the browser: draws one scene with a layer and with stock meshes, and counts the pixels that differ.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { createWorld } from 'epiphyte';
import { adopt, DecorLayer, type DecorIntersection } from 'epiphyte/three';

const [WIDTH, HEIGHT] = [400, 300];
const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setSize(WIDTH, HEIGHT);
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);
const camera = new THREE.PerspectiveCamera(50, WIDTH / HEIGHT, 0.1, 200);

export interface Difference {
  /** Pixels that are not as in the stock picture. */
  wrong: number;
  /** Pixels that the decor changes at all. */
  covered: number;
}

function stage(light: 'sun' | 'lamp' = 'sun', size = 1): THREE.Scene {
  const source = light === 'sun' ? new THREE.DirectionalLight(0xffffff, 2) : new THREE.PointLight(0xffffff, 150);
  source.position.set(3, 8, 2).multiplyScalar(size);
  source.castShadow = true;
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(30, 30).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial());
  floor.receiveShadow = true;
  camera.position.set(0, 5, 9).multiplyScalar(size);
  camera.lookAt(0, size, 0);
  return new THREE.Scene().add(source, floor, new THREE.AmbientLight(0xffffff, 0.5));
}

function shoot(scene: THREE.Scene, ...objects: THREE.Object3D[]): Uint8Array {
  for (const object of objects) scene.add(object);
  renderer.render(scene, camera);
  for (const object of objects) scene.remove(object);
  const gl = renderer.getContext();
  const pixels = new Uint8Array(4 * WIDTH * HEIGHT);
  gl.readPixels(0, 0, WIDTH, HEIGHT, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return pixels;
}

function differ(a: Uint8Array, b: Uint8Array): number {
  let count = 0;
  for (let i = 0; i < a.length; i += 4) count += Number([0, 1, 2].some((k) => Math.abs(a[i + k] - b[i + k]) > 4));
  return count;
}

function compare(scene: THREE.Scene, ours: THREE.Object3D[], stock: THREE.Object3D[]): Difference {
  const expected = shoot(scene, ...stock);
  return { covered: differ(expected, shoot(scene)), wrong: differ(expected, shoot(scene, ...ours)) };
}

const shadowed = <T extends THREE.Object3D>(object: T) =>
  Object.assign(object, { castShadow: true, receiveShadow: true });

/** 150 tinted shapes, of which half ride a body that has moved since. */
async function field(material: THREE.Material, mirror = 1) {
  const world = await createWorld();
  const layer = new DecorLayer(world);
  const geometry = new THREE.ConeGeometry(0.2, 0.7, 5).rotateZ(0.4).translate(0.1, 0.4, 0);
  const kind = layer.addKind({ geometry, material });
  const body = world.addBody();
  const carrier = new THREE.Object3D().translateY(1).rotateY(0.7).rotateX(0.2);
  carrier.updateMatrix();
  const stock = shadowed(new THREE.InstancedMesh(geometry, material, 150));
  stock.scale.x = mirror;
  const flip = new THREE.Matrix4().makeScale(mirror, 1, 1);
  const decor = Array.from({ length: 150 }, (_, i) => {
    const matrix = new THREE.Matrix4().makeRotationY(i).scale(new THREE.Vector3(mirror, 1 + (i % 3) / 2, 1));
    matrix.setPosition((i % 15) * 0.6 - 4, 0, Math.floor(i / 15) * 0.7 - 3);
    const tint = new THREE.Color(new THREE.Color().setHSL(i / 37, 0.8, 0.6).getHex());
    stock.setMatrixAt(i, (i % 2 ? carrier.matrix.clone().multiply(matrix) : matrix.clone()).premultiply(flip));
    stock.setColorAt(i, tint);
    return world.addDecor({ kind, body: i % 2 ? body : undefined, matrix, tint });
  });
  const move = () => {
    world.step(1 / 60);
    world.moveBody(body, carrier.position, carrier.quaternion);
  };
  return { world, layer, kind, stock, decor, move };
}

export async function stockPicture(type: 'Standard' | 'Phong' | 'Basic', light: 'sun' | 'lamp', mirror: number) {
  const material = new THREE[`Mesh${type}Material`]();
  const { layer, stock, move } = await field(material, mirror);
  const scene = stage(light);
  shoot(scene, layer);
  move();
  material.color.set(0xffe0c0);
  // Another's upload leaves WebGL flipping and premultiplying.
  const image = new THREE.CanvasTexture(document.createElement('canvas'));
  renderer.initTexture(Object.assign(image, { premultiplyAlpha: true }));
  image.dispose();
  return compare(scene, [layer], [stock]);
}

export async function afterGrowthAndLoss(): Promise<Difference[]> {
  const { world, layer, kind, stock, decor, move } = await field(new THREE.MeshLambertMaterial());
  const scene = stage();
  shoot(scene, layer);
  world.addDecor(Array.from({ length: 40_000 }, (_, i) => ({ kind, position: [i % 200, 0, 500 + i / 200] })));
  move();
  const grown = compare(scene, [layer], [stock]);

  const event = (name: string) =>
    new Promise((resolve) => renderer.domElement.addEventListener(name, () => setTimeout(resolve)));
  const [lost, restored] = [event('webglcontextlost'), event('webglcontextrestored')];
  renderer.forceContextLoss();
  await lost;
  world.tintDecor(decor[0], 0xff0000);
  stock.setColorAt(0, new THREE.Color(0xff0000));
  renderer.forceContextRestore();
  await restored;
  return [grown, compare(scene, [layer], [stock])];
}

/** 3,000 tiles on bodies of their own fill several rows of each texture. Each round changes some, near or far apart. */
export async function afterScatteredEdits(): Promise<Difference[]> {
  const world = await createWorld();
  const layer = new DecorLayer(world);
  const stock = new THREE.InstancedMesh(new THREE.BoxGeometry(0.12, 0.12, 0.12), new THREE.MeshBasicMaterial(), 3000);
  const kind = layer.addKind({ geometry: stock.geometry, material: stock.material }, { castShadow: false });
  const tiles = Array.from({ length: stock.count }, () => {
    const body = world.addBody();
    return { body, decor: world.addDecor({ kind, body }) };
  });
  const scene = stage();
  const rounds = [
    () => true,
    (i: number) => i % 7 === 0,
    (i: number) => i % 400 > 290,
    (i: number) => i > 700 && i < 2500,
  ];
  return rounds.map((isChanged, round) => {
    world.step(1 / 60);
    for (const [i, { body, decor }] of tiles.entries()) {
      if (!isChanged(i)) continue;
      const position = new THREE.Vector3((i % 60) / 7 - 4, Math.floor(i / 60) / 14 + 0.2, round / 2);
      const tint = new THREE.Color(0xff << (5 * round));
      world.moveBody(body, position, [0, 0, 0, 1]);
      world.tintDecor(decor, tint);
      stock.setMatrixAt(i, new THREE.Matrix4().setPosition(position));
      stock.setColorAt(i, tint);
    }
    for (const attribute of [stock.instanceMatrix, stock.instanceColor]) if (attribute) attribute.needsUpdate = true;
    return compare(scene, [layer], [stock]);
  });
}

export async function heldAfterDispose() {
  const scene = stage();
  const held = () => [renderer.info.memory.geometries, renderer.info.memory.textures, renderer.info.programs?.length];
  shoot(scene);
  const before = held();
  const { layer } = await field(new THREE.MeshToonMaterial());
  shoot(scene, layer);
  const during = held();
  layer.dispose();
  return { before, during, after: held() };
}

export async function levelsOfDetail(sharing: boolean): Promise<Difference> {
  const world = await createWorld();
  const layer = Object.assign(new DecorLayer(world), { lodFade: 0 });
  const [red, blue] = [0xff0000, 0x0000ff].map((color) => new THREE.MeshLambertMaterial({ color }));
  const fine = shadowed(new THREE.Mesh(new THREE.BoxGeometry(), red));
  const coarse = shadowed(new THREE.Mesh(new THREE.BoxGeometry(0.4, 1, 1), sharing ? red : blue));
  const kind = layer.addKind(fine, { lods: [{ model: coarse, below: 0.15 }] });
  fine.position.set(0, 2, 4);
  coarse.position.set(2, 1, -14);
  for (const { position } of [fine, coarse]) world.addDecor({ kind, position, body: world.addBody() });
  return compare(stage(), [layer], [fine, coarse]);
}

const box = (width: number) => new THREE.BoxGeometry(width, 1, 1);
// As GLTFLoader gives a quantised mesh: normalised shorts, padded and interleaved.
const quantised = (geometry: THREE.BufferGeometry) => {
  const plain = geometry.getAttribute('position');
  const buffer = new THREE.InterleavedBuffer(new Int16Array(4 * plain.count), 4);
  const position = new THREE.InterleavedBufferAttribute(buffer, 3, 0, true);
  for (let i = 0; i < plain.count; i++) position.setXYZ(i, plain.getX(i), plain.getY(i), plain.getZ(i));
  return geometry.setAttribute('position', position);
};
const ranged = (geometry: THREE.BufferGeometry) => (geometry.setDrawRange(12, 18), geometry);
const geometries = {
  indexed: () => [box(1), new THREE.ConeGeometry(0.5), new THREE.TorusGeometry(0.4, 0.2)],
  'not indexed': () => [box(1).toNonIndexed(), new THREE.TetrahedronGeometry(0.7), new THREE.OctahedronGeometry(0.7)],
  unlike: () => [box(1), new THREE.TetrahedronGeometry(0.7), new THREE.ConeGeometry(0.5).deleteAttribute('uv')],
  quantised: () => [box(1), box(0.7), box(0.4)].map(quantised),
  'partly drawn': () => [box(1), box(0.7), box(0.4)].map(ranged),
  grouped: () => [box(1), box(0.7), new THREE.CylinderGeometry(0.4, 0.5)],
};

/** Three levels of one material, of a kind that takes the place of a removed one, beside a kind that nothing draws. */
export async function levelsOfOneMaterial(form: keyof typeof geometries): Promise<Difference> {
  const world = await createWorld();
  const layer = Object.assign(new DecorLayer(world), { lodFade: 0 });
  const paints = [0, 1, 2, 3, 4, 5].map((i) => new THREE.MeshLambertMaterial({ color: 0x2040ff << (2 * i) }));
  const material = form === 'grouped' ? paints : paints[0];
  const meshes = geometries[form]().map((geometry) => shadowed(new THREE.Mesh(geometry, material)));
  const scene = stage();
  world.addDecor({ kind: world.addKind(), position: [0, 1, 0] });
  const removed = layer.addKind(meshes[2]);
  shoot(scene, layer);
  world.removeKind(removed);
  const lods = [0.25, 0.1].map((below, i) => ({ model: meshes[i + 1], below }));
  const kind = layer.addKind(meshes[0], { lods });
  meshes.forEach(({ position }, i) => {
    position.set(2 * i - 1, 2, [4, -4, -24][i]);
    world.addDecor({ kind, position, body: world.addBody() });
  });
  return compare(scene, [layer], meshes);
}

/** One mesh whose two groups are cut out by different maps. */
export async function cutOutGroups(): Promise<Difference> {
  const layer = new DecorLayer(await createWorld());
  const materials = [0, 1].map((solid) => {
    const texels = Uint8Array.from({ length: 8 }, (_, i) => (i >> 2 === solid ? 255 : 0));
    const map = Object.assign(new THREE.DataTexture(texels, 2, 1), { needsUpdate: true });
    return new THREE.MeshLambertMaterial({ map, alphaTest: 0.5, side: THREE.DoubleSide, color: 0x008000 });
  });
  const geometry = new THREE.PlaneGeometry(4, 4).rotateX(-1).translate(0, 2, 0);
  for (const i of [0, 1]) geometry.addGroup(3 * i, 3, i);
  geometry.addGroup(0, Infinity, 2); // of no material
  const mesh = shadowed(new THREE.Mesh(geometry, materials));
  layer.world.addDecor({ kind: layer.addKind(mesh) });
  return compare(stage(), [layer], [mesh]);
}

/** three.js itself writes to a material that it draws in two passes, and to all when the type of shadows changes. */
export async function changedAfterThreeWrote(): Promise<Difference> {
  const layer = new DecorLayer(await createWorld());
  const material = new THREE.MeshLambertMaterial({ color: 0xff0000, transparent: true, side: THREE.DoubleSide });
  const mesh = shadowed(new THREE.Mesh(new THREE.SphereGeometry(2, 6, 4).translate(0, 2, 0), material));
  layer.world.addDecor({ kind: layer.addKind(mesh) });
  const scene = stage();
  shoot(scene, layer);
  Object.assign(material, { side: THREE.BackSide, flatShading: true, needsUpdate: true });
  return compare(scene, [layer], [mesh]);
}

/** The pixels that a layer changes once the camera's `layers` leave it out, though the shadow's do not. */
export async function leftOutByLayers(): Promise<number> {
  const { layer } = await field(new THREE.MeshLambertMaterial());
  const scene = stage();
  shoot(scene, layer);
  layer.layers.set(1);
  (scene.children[0] as THREE.DirectionalLight).shadow.camera.layers.enable(1);
  return differ(shoot(scene), shoot(scene, layer));
}

/** The instances that a render lists, if another object's hook adds one of a new kind before the layer is drawn. */
export async function kindAddedInHook(): Promise<number> {
  const { world, layer, stock } = await field(new THREE.MeshLambertMaterial());
  const scene = stage();
  shoot(scene, layer);
  const before = layer.info.instances;
  scene.children[1].renderOrder = -1;
  scene.children[1].onBeforeRender = () => world.addDecor({ kind: layer.addKind(stock) });
  shoot(scene, layer);
  return layer.info.instances - before;
}

/** Kinds that share a material and are joined, drawn together and then as each goes. The last is too large to join. */
export async function kindsOfOneMaterial() {
  const world = await createWorld();
  const layer = new DecorLayer(world);
  const material = new THREE.MeshPhongMaterial({ color: 0xff8000 });
  const shapes = [
    box(1),
    new THREE.ConeGeometry(0.5),
    new THREE.TorusGeometry(0.5, 0.2),
    new THREE.SphereGeometry(0.6, 300, 220),
  ];
  const meshes = shapes.map((geometry, i) =>
    shadowed(new THREE.Mesh(geometry, material).translateX(2 * i - 3).translateY(1)),
  );
  const scene = stage();
  const held = () => [renderer.info.memory.geometries, renderer.info.programs?.length];
  shoot(scene, ...meshes);
  const before = held();
  const kinds = meshes.map((mesh) => layer.addKind(mesh));
  const decor = meshes.map(({ position }, i) => world.addDecor({ kind: kinds[i], position }));
  const differences: Difference[] = [];
  const geometries: number[] = [];
  for (const [i, kind] of kinds.entries()) {
    differences.push(compare(scene, [layer], meshes.slice(i)));
    geometries.push(renderer.info.memory.geometries - (before[0] ?? 0));
    world.removeDecor(decor[i]);
    world.removeKind(kind);
  }
  shoot(scene, layer);
  return { differences, geometries, before, after: held() };
}

/** How many pixels of a swaying kind change when a kind with another anchor and centre shares its material. */
export async function swayBesideAnother(): Promise<number> {
  const material = new THREE.MeshLambertMaterial({ color: 0x008000 });
  const scene = stage();
  const pictures = [];
  for (const hasOther of [false, true]) {
    const layer = Object.assign(new DecorLayer(await createWorld()), { clock: () => 0.7 });
    layer.wind.strength = 1;
    if (hasOther) layer.addKind({ geometry: box(1).translate(90, 9, 0), material });
    const kind = layer.addKind(
      { geometry: box(0.5).scale(1, 4, 1).translate(0, 2, 0), material },
      { sway: 1, viewDistance: 40 },
    );
    layer.world.addDecor({ kind });
    pictures.push(shoot(scene, layer));
  }
  return differ(pictures[0], pictures[1]);
}

export async function coverInWind() {
  const world = await createWorld();
  const layer = new DecorLayer(world);
  const blade = new THREE.Mesh(
    new THREE.ConeGeometry(0.05, 1, 3).translate(0, 0.5, 0),
    new THREE.MeshLambertMaterial({ color: 0x008000 }),
  );
  const body = world.addBody({ shape: { type: 'box', halfExtents: [3, 0.01, 3] } });
  world.addCover({ body, kinds: layer.addKind(blade, { sway: 1, viewDistance: 40 }), density: 10, slope: [0, 10] });
  const scene = stage();
  const at = (seconds: number, strength: number) => {
    layer.clock = () => seconds;
    layer.wind.strength = strength;
    return shoot(scene, layer);
  };
  const [still, windy] = [0, 1].map((strength) => differ(at(0, strength), at(0.7, strength)));
  return { still, windy, plants: layer.info.instances };
}

export async function picks() {
  const { layer, stock, decor, move } = await field(new THREE.MeshBasicMaterial());
  move();
  shoot(stage(), layer, stock);
  const raycaster = new THREE.Raycaster();
  return Array.from({ length: 200 }, (_, i) => {
    raycaster.setFromCamera(new THREE.Vector2((i % 20) / 17 - 0.6, Math.floor(i / 20) / 14 - 0.4), camera);
    const [ours] = raycaster.intersectObject<DecorLayer>(layer) as (DecorIntersection | undefined)[];
    return [decor.indexOf(ours?.decor ?? 0), raycaster.intersectObject(stock).at(0)?.instanceId ?? -1];
  });
}

/** A file as it is adopted, against itself as it is loaded. */
export async function adopted(url: string) {
  const [ours, stock] = await Promise.all([0, 1].map(() => new GLTFLoader().loadAsync(url)));
  for (const { scene } of [ours, stock]) {
    const bounds = new THREE.Box3().setFromObject(scene);
    scene.scale.setScalar(7 / bounds.getSize(new THREE.Vector3()).length());
    scene.position.copy(bounds.getCenter(new THREE.Vector3())).multiplyScalar(-scene.scale.x).y += 2;
    scene.traverse(shadowed);
  }
  const layer = new DecorLayer(await createWorld());
  const { warnings } = await adopt(layer, ours, { warn: () => undefined });
  layer.wind.strength = 0;
  return { ...compare(stage(), [layer, ours.scene], [stock.scene]), warnings, ...layer.world.stats };
}

/** A level with only its masked cover: its warnings, and how many plants are to the west and to the east. */
export async function masked(text: string) {
  const gltf = await new GLTFLoader().parseAsync(text, '');
  for (const name of ['Grass', 'Poppies']) gltf.scene.getObjectByName(name)?.removeFromParent();
  const layer = new DecorLayer(await createWorld());
  const { warnings } = await adopt(layer, gltf, { warn: () => undefined });
  const [west, east] = [-5, 5].map(
    (x) => layer.world.findPlants({ center: [x, 0, 0], halfExtents: [2, 0.6, 9] }).length,
  );
  return { warnings, west, east };
}
