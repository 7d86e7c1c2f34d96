// Turns a scene from GLTFLoader into bodies, decor and cover. docs/level-format.md describes the keys.
import { Color, Matrix4, Quaternion, SRGBColorSpace, Vector3 } from 'three';
import type { InstancedMesh, Material, Mesh, Object3D } from 'three';
import type { CoverOptions, DecorOptions, Part } from '../descriptions.js';
import type { Body, Cover, Decor, Kind } from '../handles.js';
import { list } from '../input.js';
import { Keys } from './keys.js';
import type { DecorLayer, LookOptions } from './layer.js';
import { loadMasks, maskOf, type ImageParser, type Images } from './masks.js';
import { boundsOf, isMesh, pointsOf, type ModelPart } from './model.js';
import { areaSolids, bodySolids, partsNear, pathSolids, type Solid } from './solids.js';

/** What `GLTFLoader` gives. */
interface Gltf {
  scene: Object3D;
  parser: { associations: Map<unknown, { nodes?: number } | undefined> };
}

export interface AdoptOptions {
  /** Gives a model's coarser levels, unless its `epi_lod` is `none`. Without this, all is drawn in full detail. */
  lods?: (parts: readonly ModelPart[], node: Object3D) => LookOptions['lods'];
  /** By default `console.warn`. */
  warn?: (text: string) => void;
}

export interface Adoption {
  /** Each by its node. */
  bodies: Map<Object3D, Body>;
  decor: Map<Object3D, Decor[]>;
  covers: Map<Object3D, Cover>;
  /** What the file asks for that is not done. */
  warnings: string[];
  /** Moves each body to where its node is now. Call it after `world.step`. */
  sync: () => void;
}

/** A body, with the meshes that are its surface and its colliders, in its own frame. */
interface Carrier {
  node: Object3D;
  frame: Matrix4;
  surfaces: Required<ModelPart>[];
  colliders: Part[];
  dynamic: boolean;
  /** Of its colliders, once cover has asked. */
  solids?: Solid[];
}

interface Rider {
  node: Object3D;
  keys: Keys;
  meshes: Mesh[];
  carrier?: Carrier;
  parent?: Object3D;
}

const PHYSICS = ['KHR_physics_rigid_bodies', 'OMI_physics_body'];

function poseOf(matrix: Matrix4): { position: Vector3; quaternion: Quaternion } {
  const pose = { position: new Vector3(), quaternion: new Quaternion() };
  matrix.decompose(pose.position, pose.quaternion, new Vector3());
  pose.quaternion.normalize();
  return pose;
}

function meshPart(surface: Required<ModelPart>): Part {
  const points = pointsOf(surface);
  const indices = Uint32Array.from(surface.geometry.index?.array ?? Array(points.length / 3).keys());
  // Cover grows on a triangle's anticlockwise side, which a mirror changes.
  return { type: 'mesh', points, indices: surface.matrix.determinant() < 0 ? indices.reverse() : indices };
}

function colliderParts(type: string, surfaces: Required<ModelPart>[]): Part[] {
  if (type === 'mesh' || type === 'fit') return surfaces.map(meshPart);
  if (type === 'hull') return [{ type, points: surfaces.flatMap((surface) => [...pointsOf(surface)]) }];
  const bounds = boundsOf(surfaces);
  const position = bounds.getCenter(new Vector3());
  const half = bounds.getSize(new Vector3()).multiplyScalar(0.5);
  if (type === 'box') return [{ type, position, halfExtents: half }];
  if (type === 'sphere') return [{ type, position, radius: Math.max(half.x, half.y, half.z) }];
  const radius = Math.max(half.x, half.z);
  return [{ type: 'capsule', position, radius, halfHeight: Math.max(half.y - radius, 0) }];
}

function tintOf(keys: Keys): Color {
  return new Color().setRGB(...(keys.vector('epi_tint') ?? [1, 1, 1]), SRGBColorSpace);
}

// FNV-1a, as in the C library.
function seedOfName(name: string): number {
  return new TextEncoder().encode(name).reduce((seed, byte) => Math.imul(seed ^ byte, 16777619), 2166136261) >>> 0;
}

/** A node with no turn or scale beside its body's gives none, and one that is only scaled gives no tilt. */
function stanceOf(node: Object3D, body: Object3D): Matrix4 | undefined {
  const local = body.matrixWorld.clone().invert().multiply(node.matrixWorld);
  const sizes = new Vector3().setFromMatrixScale(local);
  if ([sizes.x, sizes.y, sizes.z].every((size, i) => local.elements[5 * i] > 0.99999 * size)) {
    if (sizes.subScalar(1).length() < 1e-4) return undefined;
    return new Matrix4().scale(sizes.setFromMatrixScale(node.matrixWorld));
  }
  const stance = node.matrixWorld.clone().setPosition(0, 0, 0);
  return stance.scale(new Vector3(Math.sign(stance.determinant()), 1, 1));
}

class Adopter {
  readonly bodies = new Map<Object3D, Body>();
  readonly decor = new Map<Object3D, Decor[]>();
  readonly covers = new Map<Object3D, Cover>();
  readonly warnings: string[] = [];
  readonly #kinds = new Map<string, Kind>();
  readonly #carriers: Carrier[] = [];
  readonly #riders: Rider[] = [];
  readonly #keys: Keys[] = [];
  readonly #leftOut: Object3D[] = [];
  readonly #keepOuts: Solid[] = [];
  readonly #namesakes = new Map<string, number>();

  constructor(
    private readonly layer: DecorLayer,
    private readonly gltf: Gltf,
    private readonly images: Images,
    private readonly lods: AdoptOptions['lods'],
  ) {}

  run(): void {
    const { scene } = this.gltf;
    scene.updateWorldMatrix(true, true);
    const keys = new Keys('the scene', scene.userData);
    const { wind } = this.layer;
    const direction = keys.vector('epi_wind_direction');
    const weather = {
      strength: keys.number('epi_wind_strength', 0, 4) ?? wind.strength,
      gusts: keys.number('epi_wind_gusts', 0, 1) ?? wind.gusts,
      gustSpeed: keys.number('epi_wind_gust_speed', 0) ?? wind.gustSpeed,
      gustSize: keys.number('epi_wind_gust_size', 0) ?? wind.gustSize,
    };
    this.#keys.push(keys);
    for (const node of scene.children) this.#visit(node);
    for (const { node, frame, colliders } of this.#carriers) {
      const shape = colliders.length > 0 ? colliders : undefined;
      this.bodies.set(node, this.layer.world.addBody({ ...poseOf(frame), shape }));
    }
    for (const rider of this.#riders) {
      if (rider.keys.has('epi_cover')) this.#addCover(rider);
      else this.#addDecor(rider);
    }

    // Nothing can fail from here on. A mesh on no layer is neither drawn nor picked, but its children still are.
    Object.assign(wind, weather);
    if (direction) wind.direction.set(...direction);
    for (const mesh of this.#riders.flatMap((rider) => rider.meshes)) mesh.layers.disableAll();
    for (const node of this.#leftOut) node.visible = false;
    for (const { place, unread } of this.#keys) {
      if (unread.length > 0) this.warnings.push(`${place}: not read here: ${unread.join(', ')}`);
    }
  }

  undo(): void {
    const { world } = this.layer;
    world.removeBody([...this.bodies.values()]);
    world.removeDecor([...this.decor.values()].flat().filter((decor) => world.has(decor)));
    for (const kind of this.#kinds.values()) world.removeKind(kind);
  }

  #visit(node: Object3D, carrier?: Carrier, parent?: Object3D): void {
    // GLTFLoader makes a mesh with several materials into a group, whose children are not nodes.
    const isNode = (object: Object3D) => this.gltf.parser.associations.get(object)?.nodes !== undefined;
    const meshes: Mesh[] = [];
    const gather = (object: Object3D) => {
      if (isMesh(object)) meshes.push(object);
      for (const child of object.children) if (!isNode(child)) gather(child);
    };
    gather(node);
    const keys = new Keys(`node "${node.name}"`, meshes.at(0)?.userData ?? {}, node.userData);
    if (keys.flag('epi_ignore')) return void this.#leftOut.push(node);
    for (const key of ['epi_prefab', 'epi_piece']) {
      if (!keys.flag(key)) continue;
      this.warnings.push(`${keys.place}: ${key} is not read here, so the node is hidden`);
      return void this.#leftOut.push(node);
    }
    this.#keys.push(keys);
    keys.flag('epi_shear');
    const keepOut = keys.word('epi_keep_out', 'path', 'area');
    if (keepOut) {
      const points = node.children.map(({ matrixWorld }) => new Vector3().setFromMatrixPosition(matrixWorld));
      const width = keys.number('epi_width', 0) ?? 2;
      this.#keepOuts.push(...(keepOut === 'path' ? pathSolids(points, width) : areaSolids(points)));
    }

    const extensions = (node.userData.gltfExtensions ?? {}) as Record<string, Record<string, unknown> | undefined>;
    const physics = PHYSICS.map((name) => extensions[name]).find(Boolean);
    if (physics)
      this.warnings.push(`${keys.place}: its physics is not read here, and its mesh stands for its collider`);
    const motion = keys.word('epi_body', 'static', 'dynamic', 'kinematic') ?? (physics?.motion ? 'dynamic' : undefined);
    const type = keys.word('epi_collider', 'hull', 'mesh', 'box', 'sphere', 'capsule', 'fit');
    const collides = !!type || !!physics?.collider;
    if (motion || keys.has('epi_break') || (collides && !carrier)) {
      const { position, quaternion } = poseOf(node.matrixWorld);
      const frame = new Matrix4().compose(position, quaternion, new Vector3(1, 1, 1));
      carrier = { node, frame, surfaces: [], colliders: [], dynamic: !!motion && motion !== 'static' };
      this.#carriers.push(carrier);
      parent = undefined;
    }

    // A body with no mesh of its own may have it in a child, as optimisers leave it.
    const standsFor = carrier?.node === node.parent && carrier.surfaces.length === 0 && !node.name;
    if (meshes.length > 0 && carrier && (keys.flag('epi_surface') || carrier.node === node || collides || standsFor)) {
      const inverse = carrier.frame.clone().invert();
      const surfaces = meshes.map(({ geometry, material, matrixWorld }) => ({
        geometry,
        material,
        matrix: inverse.clone().multiply(matrixWorld),
      }));
      carrier.surfaces.push(...surfaces);
      carrier.colliders.push(...colliderParts(type ?? (carrier.dynamic ? 'hull' : 'mesh'), surfaces));
    } else if (meshes.some((mesh) => 'isSkinnedMesh' in mesh || mesh.morphTargetInfluences)) {
      this.warnings.push(`${keys.place}: it has a skin or morph targets, so it stays an ordinary mesh`);
    } else if (meshes.length > 0) {
      this.#riders.push({ node, keys, meshes, carrier, parent });
      if (!keys.has('epi_cover') && !('isInstancedMesh' in meshes[0])) parent = node;
    }
    for (const child of node.children) if (isNode(child)) this.#visit(child, carrier, parent);
  }

  #kindOf({ node, keys, meshes }: Rider, viewDistance?: number): Kind {
    const options: LookOptions = {
      anchor: keys.vector('epi_anchor'),
      sway: keys.number('epi_sway', 0, 1),
      viewDistance: keys.number('epi_view_distance', 0) ?? viewDistance,
      reach: keys.number('epi_reach', 0),
      orphan: keys.word('epi_orphan', 'delete', 'stay', 'fall'),
    };
    const plain = keys.flag('epi_vertex_colors') === false;
    const lod = keys.word('epi_lod', 'auto', 'mesh', 'none');
    if (lod && lod !== 'none' && !this.lods)
      this.warnings.push(
        `${keys.place}: epi_lod is "${lod}", but adopt was given no \`lods\`, so it keeps full detail`,
      );
    const name = JSON.stringify([
      options,
      plain,
      lod === 'none',
      meshes.map((m) => [m.geometry.id, list(m.material).map((each) => each.uuid)]),
    ]);
    const known = this.#kinds.get(name);
    if (known) return known;
    const uncolored = (material: Material) => Object.assign(material.clone(), { vertexColors: false });
    const parts = meshes.map(({ geometry, material }) => ({
      geometry,
      material: plain ? uncolored(list(material)[0]) : material,
    }));
    const kind = this.layer.addKind(parts, { ...options, lods: lod === 'none' ? [] : this.lods?.(parts, node) });
    this.#kinds.set(name, kind);
    return kind;
  }

  #addDecor(rider: Rider): void {
    const { world } = this.layer;
    const { node, keys, carrier } = rider;
    const [mesh] = rider.meshes;
    const one: DecorOptions & { tint: Color } = {
      kind: this.#kindOf(rider),
      body: carrier && this.bodies.get(carrier.node),
      parent: rider.parent && this.decor.get(rider.parent)?.[0],
      space: 'world',
      matrix: mesh.matrixWorld,
      tint: tintOf(keys),
      phase: keys.number('epi_phase', 0, 1),
      rank: keys.number('epi_rank', 0, 1),
      hidden: !node.visible,
    };
    const nearest = keys.word('epi_attach', 'parent', 'nearest') === 'nearest';
    const instances = 'isInstancedMesh' in mesh ? (mesh as InstancedMesh) : undefined;
    const attribute = (name: string, i: number) => {
      const value = mesh.geometry.hasAttribute(name) ? mesh.geometry.getAttribute(name).getX(i) : -1;
      return value >= 0 ? value : undefined;
    };
    const each = Array.from({ length: instances?.count ?? 1 }, (_, i) => {
      if (!instances) return one;
      const colors = instances.instanceColor;
      return {
        ...one,
        matrix: new Matrix4().fromArray(instances.instanceMatrix.array, 16 * i).premultiply(mesh.matrixWorld),
        tint: colors ? new Color().fromBufferAttribute(colors, i).multiply(one.tint) : one.tint,
        phase: attribute('_PHASE', i) ?? one.phase,
        rank: attribute('_RANK', i) ?? one.rank,
      };
    });
    const decor = world.addDecor(each);
    this.decor.set(node, decor);

    const candidates: Body[] = [];
    (nearest ? node.parent : undefined)?.traverse((object) => {
      const body = this.bodies.get(object);
      if (body && !node.getObjectById(object.id)) candidates.push(body);
    });
    if (candidates.length > 0) world.attach(decor, candidates);
  }

  #addCover(rider: Rider): void {
    const { node, keys, carrier } = rider;
    const body = carrier && this.bodies.get(carrier.node);
    const density = keys.number('epi_cover', 0) ?? 0;
    if (!body || carrier.surfaces.length === 0) {
      this.warnings.push(`${keys.place}: it has epi_cover, but rides no body that has a surface`);
      return;
    }
    const { position, quaternion } = poseOf(carrier.frame);
    const tint = tintOf(keys);
    const others = this.#carriers.filter((other) => other !== carrier && !other.dynamic);
    const solids = others.flatMap((other) => (other.solids ??= bodySolids(other.colliders, other.frame)));
    const keepOut = partsNear([...solids, ...this.#keepOuts], boundsOf(carrier.surfaces), carrier.frame);
    const options: CoverOptions = {
      body,
      density,
      kinds: this.#kindOf(rider, 60),
      surface: carrier.surfaces.map(meshPart),
      keepOut: keepOut.length > 0 ? keepOut : undefined,
      seed: keys.number('epi_seed') ?? this.#seedOf(node, body),
      up: new Vector3(0, 1, 0).applyQuaternion(quaternion.invert()),
      stance: stanceOf(node, carrier.node),
      slope: keys.span('epi_slope', 0, 180),
      height: keys.span('epi_height')?.map((y) => y - position.y) as [number, number] | undefined,
      scale: keys.span('epi_scale', 0),
      align: keys.number('epi_align', 0, 1),
      clumping: keys.number('epi_clumping', 0, 1),
      clumpSize: keys.number('epi_clump_size', 0),
      tints: [tint, tint],
      ...this.#maskOf(keys, carrier),
    };
    if (density === 0 || !node.visible) return;
    this.covers.set(
      node,
      this.layer.world.core.scope(keys.place, () => this.layer.world.addCover(options)),
    );
  }

  // Nodes of one body with the same name, or none, would otherwise grow in the same places.
  #seedOf(node: Object3D, body: Body): number {
    // The loader changes names, and keeps the file's here.
    const seed = seedOfName((node.userData.name as string | undefined) ?? '');
    const earlier = this.#namesakes.get(`${body.index} ${seed}`) ?? 0;
    this.#namesakes.set(`${body.index} ${seed}`, earlier + 1);
    return (seed + Math.imul(earlier, 0x9e3779b1)) >>> 0;
  }

  #maskOf(keys: Keys, { surfaces }: Carrier): ReturnType<typeof maskOf> {
    const name = keys.text('epi_mask');
    if (!name) return undefined;
    const mask = maskOf(
      name,
      surfaces.map(({ geometry }) => geometry),
      this.images,
    );
    if (!mask) {
      const expected = 'a vertex colour of the surface nor an image that can be read by its UVs';
      this.warnings.push(`${keys.place}: epi_mask "${name}" is neither ${expected}, so there is no mask`);
    }
    return mask;
  }
}

/**
 * Adopts a loaded scene where it stands, into a layer that is not itself moved. Add `gltf.scene` to your scene too:
 * bodies' own meshes, lights and cameras stay in it. A bad key throws, and leaves the world and the scene as they were.
 */
export async function adopt(layer: DecorLayer, gltf: Gltf, options: AdoptOptions = {}): Promise<Adoption> {
  const { lods, warn = console.warn } = options;
  const adopter = new Adopter(layer, gltf, await loadMasks(gltf.scene, gltf.parser as unknown as ImageParser), lods);
  layer.world.core.scope('adopt', () => {
    try {
      adopter.run();
    } catch (error) {
      adopter.undo();
      throw error;
    }
  });
  const { bodies, decor, covers, warnings } = adopter;
  for (const warning of warnings) warn(`epiphyte: ${warning}`);
  const synced = new Map([...bodies.keys()].map((node) => [node, node.matrixWorld.clone()]));
  const sync = () => {
    for (const [node, body] of bodies) {
      node.updateWorldMatrix(true, false);
      if (synced.get(node)?.equals(node.matrixWorld) || !layer.world.has(body)) continue;
      synced.get(node)?.copy(node.matrixWorld);
      const { position, quaternion } = poseOf(node.matrixWorld);
      layer.world.moveBody(body, position, quaternion);
    }
  };
  return { bodies, decor, covers, warnings, sync };
}
