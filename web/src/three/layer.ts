// The object that draws a world in a three.js scene.
import { LOD, Matrix4, Mesh, Vector3 } from 'three';
import type { Camera, Intersection, Object3D, Raycaster, WebGLRenderer } from 'three';
import type { KindOptions } from '../descriptions.js';
import { Body, idOf, type Decor, type Kind } from '../handles.js';
import { EpiphyteError, number, refuse, vector, type Vector } from '../input.js';
import { World, type Plant } from '../world.js';
import { Draws, type Look } from './draws.js';
import { Frame, slotOf, type Jolt, type Pusher, type Wind } from './frame.js';
import { MAX_DISTURBANCES } from './material.js';
import { boundsOf, partsOf, type Model } from './model.js';

export interface LookOptions extends Omit<KindOptions, 'bounds' | 'lodSizes'> {
  /** Coarser models, each for where the decor covers less than the fraction `below` of the view's height. */
  lods?: readonly { model: Model; below: number }[];
  /** Both are true by default. */
  castShadow?: boolean;
  receiveShadow?: boolean;
}

/** What a `Raycaster` finds on a layer: one decor, or one plant of cover. */
export interface DecorIntersection extends Intersection<DecorLayer> {
  kind: Kind;
  decor?: Decor;
  plant?: Plant;
}

const drawn = new WeakSet<World>();

/**
 * Add it to a scene, and the renderer draws all the decor and cover of its world. It is a `LOD` because that is what
 * three.js calls with the camera before it lists what to draw.
 */
export class DecorLayer extends LOD {
  readonly wind: Wind = { direction: new Vector3(1, 0, 0.4), strength: 0.25, gusts: 0.6, gustSpeed: 6, gustSize: 30 };
  /** The first 8 are heeded. */
  pushers: Pusher[] = [];
  /** Where the frame is between the last two steps, from 0 to 1. */
  alpha = 1;
  /** The wind's clock, in seconds. */
  clock = (): number => performance.now() / 1000;
  /** Multiplies every view distance. */
  distanceScale = 1;
  /** The fraction of a level of detail's distance over which it fades into the next. */
  lodFade = 0.1;
  /** The most plants that a frame may grow, but for the first, which grows all. */
  growthBudget = 5000;
  /** What cover grows around. With none, it is the camera being rendered, so list them if you render several. */
  viewers: Object3D[] = [];
  /** How far along a ray plants of cover are picked. That costs as much as growing them. */
  plantPickDistance = 0;
  /** Of the last render: instances in view, and the milliseconds that the layer took on the CPU. */
  readonly info = { instances: 0, milliseconds: 0 };

  readonly #frame: Frame;
  readonly #draws: Draws;
  readonly #looks = new Map<Kind, Look>();
  /** Those that have draws for mirrored decor too. */
  readonly #mirrored = new WeakSet<Look>();
  readonly #placement = new Matrix4();
  #hasGrown = false;
  #jolts: Jolt[] = [];
  #culledFor?: Camera;
  readonly #culledFrom = new Matrix4();
  #disposed = false;

  constructor(readonly world: World) {
    super();
    if (!(world instanceof World)) refuse('DecorLayer: world', world, 'what `await createWorld()` gives');
    if (drawn.has(world)) throw new EpiphyteError('DecorLayer: this world has a layer; dispose of that one first');
    drawn.add(world);
    this.#frame = new Frame(world.core);
    this.#draws = new Draws(this, this.#frame.uniforms, this.#prepare);
  }

  /** Adds a kind to the world, drawn as this model. Later changes to its materials show. Leave its geometry as it is. */
  addKind(model: Model, options: LookOptions = {}): Kind {
    const { lods = [], castShadow = true, receiveShadow = true, ...rest } = options;
    const levels = this.world.core.scope('addKind', () => {
      if (this.#disposed) throw new EpiphyteError('this layer has been disposed of');
      return [model, ...lods.map((lod) => lod.model)].map(partsOf);
    });
    const bounds = boundsOf(levels.flat());
    const kind = this.world.addKind({ ...rest, bounds, lodSizes: lods.map((lod) => lod.below) });
    const anchor = rest.anchor
      ? new Vector3(...vector(rest.anchor, 'anchor'))
      : new Vector3().clamp(bounds.min, bounds.max);
    const look = {
      kind,
      levels,
      anchor,
      center: bounds.getCenter(new Vector3()),
      shadows: { castShadow, receiveShadow },
    };
    this.#looks.set(kind, look);
    this.#draws.add(look, false);
    return kind;
  }

  /** Shakes what sways on a body, as a sudden change in its velocity would. The last 8 are heeded. */
  jolt(body: Body, velocityChange: Vector): void {
    this.world.core.scope('jolt', () => {
      idOf(this.world.core, body, Body, 'body');
      const jolt = { body, velocityChange: vector(velocityChange, 'velocityChange'), time: this.clock() };
      this.#jolts = [jolt, ...this.#jolts].slice(0, MAX_DISTURBANCES);
    });
  }

  /** The renderer calls this. */
  override update(camera: Camera): void {
    const { world } = this;
    if (this.#disposed) return;
    const start = performance.now();
    world.core.scope('DecorLayer', () => {
      const locate = (object: Object3D) => this.worldToLocal(new Vector3().setFromMatrixPosition(object.matrixWorld));
      const eye = locate(camera);
      const { alpha, wind, pushers, lodFade } = this;
      const distanceScale = number(this.distanceScale, 'distanceScale', 0.001);
      const budget = this.#hasGrown ? this.growthBudget : Infinity;
      if (world.hasCover)
        world.growCover(this.viewers.length > 0 ? this.viewers.map(locate) : [eye], { budget, distanceScale });
      const lodScale = 'isOrthographicCamera' in camera ? 0 : Math.abs(camera.projectionMatrix.elements[5]);
      this.#frame.begin({
        time: this.clock(),
        alpha,
        wind,
        pushers,
        jolts: this.#jolts,
        distanceScale,
        lodFade,
        eye,
        lodScale,
      });
    });
    this.#placement.makeTranslation(this.#frame.origin).premultiply(this.matrixWorld);
    this.#hasGrown = true;
    this.#followKinds();
    this.#draws.place(this.#placement);
    this.#culledFor = undefined;
    this.info.instances = 0;
    this.info.milliseconds = performance.now() - start;
  }

  /** Tests the triangles of the finest level, at rest. Each hit is a `DecorIntersection`. */
  override raycast(raycaster: Raycaster, intersects: Intersection[]): void {
    if (this.#disposed) return;
    const { origin, direction } = raycaster.ray.clone().applyMatrix4(this.matrixWorld.clone().invert());
    const probe = new Mesh();
    const test = (matrix: number[], found: Pick<DecorIntersection, 'kind' | 'decor' | 'plant'>) => {
      for (const part of this.#looks.get(found.kind)?.levels[0] ?? []) {
        const hits: Intersection[] = [];
        probe.geometry = part.geometry;
        probe.material = part.material;
        probe.matrixWorld.fromArray(matrix).premultiply(this.matrixWorld).multiply(part.matrix);
        probe.raycast(raycaster, hits);
        for (const hit of hits) intersects.push({ ...hit, ...found, object: this });
      }
    };
    const far = raycaster.far / this.matrixWorld.getMaxScaleOnAxis();
    for (const { decor } of this.world.findDecor({ origin, direction, far })) {
      const { kind, matrix } = this.world.getDecor(decor);
      test(matrix, { kind, decor });
    }
    if (this.plantPickDistance <= 0) return;
    for (const plant of this.world.findPlants({ origin, direction, far: Math.min(far, this.plantPickDistance) })) {
      test(plant.matrix, { kind: plant.kind, plant });
    }
  }

  /** Frees all that it made, and leaves the scene. The world, and the models that it was given, are still yours. */
  override dispose(): void {
    if (this.#disposed) return;
    this.#disposed = true;
    this.#draws.remove([...this.#looks.keys()]);
    this.#looks.clear();
    this.#frame.dispose();
    this.removeFromParent();
    drawn.delete(this.world);
    super.dispose();
  }

  /** Drops the looks of kinds that have been removed, and adds draws for those that have come to be mirrored. */
  #followKinds(): void {
    const removed: Kind[] = [];
    for (const [kind, look] of this.#looks) {
      if (this.world.kinds.get(kind.index) !== kind) {
        removed.push(kind);
        this.#looks.delete(kind);
      } else if (kind.mirrored && !this.#mirrored.has(look)) {
        this.#mirrored.add(look);
        this.#draws.add(look, true);
      }
    }
    if (removed.length > 0) this.#draws.remove(removed);
  }

  // A point light uses one camera for six passes, so the camera alone does not tell passes apart.
  readonly #prepare = (renderer: WebGLRenderer, camera: Camera, shadow: boolean): Uint32Array => {
    if (camera !== this.#culledFor || !camera.matrixWorldInverse.equals(this.#culledFrom)) {
      const start = performance.now();
      this.#culledFor = camera;
      this.#culledFrom.copy(camera.matrixWorldInverse);
      // Kinds with no look have slots too, which nothing draws. A hook may have added one since `update`.
      let slots = 0;
      for (const index of this.world.kinds.keys()) slots = Math.max(slots, slotOf(index + 1));
      this.world.core.scope('DecorLayer', () => {
        this.#frame.cull(renderer, camera, this.#placement, slots, shadow);
      });
      if (!shadow) this.info.instances = this.#frame.counts.reduce((sum, count) => sum + count, 0);
      this.info.milliseconds += performance.now() - start;
    }
    return this.#frame.counts;
  };
}
