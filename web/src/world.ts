// A world of kinds, bodies, decor and cover.
import type { Core } from './core.js';
import { describeClearing, describeCover, describeKind, describeParts, describeQuery } from './descriptions.js';
import { ORPHAN_POLICIES, setDecor, setTransform, SPACES } from './descriptions.js';
import type {
  Clearing,
  CoverOptions,
  DecorOptions,
  KindOptions,
  Part,
  Query,
  Space,
  Transform,
} from './descriptions.js';
import * as c from './generated/core.js';
import { Body, Cover, idOf, idsOf, Kind, Shape, type Decor } from './handles.js';
import { choice, EpiphyteError, list, noOthers, number, quaternion, tint, vector } from './input.js';
import type { Matrix, Pose, Quaternion, Tint, Triple, Vector } from './input.js';
import { cull, type Batch } from './view.js';

type Many<T> = T | readonly T[];

export interface BodyOptions extends Pose {
  /** Needed to be the nearest body, to be a piece, and to grow cover. */
  shape?: Shape | Many<Part>;
  /** The point that goes in a straight line between two steps, such as the centre of mass. */
  pivot?: Vector;
}

export interface DecorState {
  kind: Kind;
  body?: Body;
  parent?: Decor;
  matrix: number[];
  tint: number;
  hidden: boolean;
}

/** What a break did to one decor. */
export interface BreakEvent {
  decor: Decor;
  kind: Kind;
  /** The piece that it now rides. */
  to?: Body;
  /** What was done with it, if no piece was in reach. */
  orphan?: keyof typeof ORPHAN_POLICIES;
  /** In world space. */
  matrix: number[];
  velocity: Triple;
}

export interface Plant {
  kind: Kind;
  body: Body;
  /** In world space. */
  matrix: number[];
  distance: number;
}

export interface Stats {
  kinds: number;
  bodies: number;
  decor: number;
  /** Those of cover that are grown now. */
  plants: number;
  bytes: number;
}

// Descriptions take more memory than the decor that they make, and the module's memory never shrinks.
const CHUNK = 16384;

/** Made by `createWorld`. A call with bad input throws an `EpiphyteError`, and changes nothing. */
export class World {
  /** @internal */
  readonly core: Core;
  /** @internal By index. */
  readonly kinds = new Map<number, Kind>();
  /** @internal Whether any was ever added. */
  hasCover = false;
  readonly #bodies = new Map<number, Body>();

  /** @internal */
  constructor(core: Core) {
    this.core = core;
  }

  /** Lets go of all its memory. */
  dispose(): void {
    this.core.dispose();
    this.kinds.clear();
    for (const body of this.#bodies.values()) this.#forget(body);
  }

  get stats(): Stats {
    return this.#do('stats', (core) => {
      const is = c.epi_stats;
      const at = core.scratch(is.SIZE);
      core.call.epi_read_stats(core.world, at, is.SIZE);
      const [kinds, bodies, decor, plants, bytes] = [is.kinds, is.bodies, is.decor, is.plants, is.bytes].map((field) =>
        core.u32(at + field),
      );
      return { kinds, bodies, decor, plants, bytes };
    });
  }

  // --- Kinds and shapes ---

  addKind(options: KindOptions = {}): Kind {
    return this.#do('addKind', (core) => {
      const id = core.scratch(8);
      core.check(core.call.epi_add_kind(core.world, describeKind(core, options), id));
      const kind = new Kind(core, core.id(id));
      this.kinds.set(kind.index, kind);
      return kind;
    });
  }

  /** It must have no decor or cover left. */
  removeKind(kind: Kind): void {
    this.#change('removeKind', (core) => core.call.epi_remove_kind(core.world, idsOf(core, [kind], Kind, 'kind')));
    this.kinds.delete(kind.index);
  }

  /** A shape that many bodies can share. */
  addShape(parts: Many<Part>): Shape {
    return this.#do('addShape', () => new Shape(this.core, this.#addShape(parts)));
  }

  /** Bodies that have it keep it. */
  removeShape(shape: Shape): void {
    this.#change('removeShape', (core) => core.call.epi_remove_shape(core.world, idsOf(core, [shape], Shape, 'shape')));
  }

  // --- Bodies ---

  addBody(options: BodyOptions = {}): Body {
    return this.#do('addBody', (core) => {
      const { shape, pivot, position, quaternion, ...others } = options;
      noOthers(others, 'a body');
      const is = c.epi_body_desc;
      const at = core.describe(core.call.epi_init_body_desc, is.SIZE);
      const id = core.scratch(8);
      core.setPose(at + is.pose, { position, quaternion });
      if (pivot) core.setFloats(at + is.pivot, vector(pivot, 'pivot'));
      this.#withShape(at + is.shape, shape, () => {
        core.check(core.call.epi_add_bodies(core.world, at, 1, id));
      });
      const body = new Body(core, core.id(id));
      body.world = this;
      this.#bodies.set(body.id, body);
      return body;
    });
  }

  /** Removes all that they carry too. */
  removeBody(bodies: Many<Body>): void {
    const all = list(bodies);
    this.#change('removeBody', (core) => core.call.epi_remove_bodies(core.world, this.#bodyIds(all), all.length));
    for (const body of all) this.#forget(body);
  }

  /** Whether it has been neither removed nor broken. */
  has(it: Body | Decor): boolean {
    if (it instanceof Body) return it.world === this;
    return this.#do('has', (core) => !!core.call.epi_has_decor(core.world, core.ids([it])));
  }

  /** Starts a step of physics. Then report each body that moved in it. */
  step(seconds: number): void {
    this.#change('step', (core) => core.call.epi_begin_step(core.world, number(seconds, 'seconds', 0)));
  }

  /** It costs the same however much the body carries. */
  moveBody(body: Body, position: Vector, quaternion: Quaternion): void {
    const isPlain = body instanceof Body && body.world === this && isObject(position) && isObject(quaternion);
    if (!isPlain || !this.core.moves.add(body, position, quaternion)) this.#moveChecked(body, position, quaternion);
  }

  // Apart, because a function with a closure in it allocates on every call.
  #moveChecked(body: Body, position: Vector, quaternion: Quaternion): void {
    this.#change('moveBody', (core) =>
      core.call.epi_move_bodies(core.world, this.#describeMove(body, position, quaternion), 1),
    );
  }

  /** The same, with nothing drawn on the way there. */
  teleportBody(body: Body, position: Vector, quaternion: Quaternion): void {
    this.#change('teleportBody', (core) =>
      core.call.epi_teleport_bodies(core.world, this.#describeMove(body, position, quaternion), 1),
    );
  }

  /** Replaces a body by pieces. Its decor and cover go to the nearest piece in reach, or are orphans. */
  breakBody(body: Body, pieces: readonly Body[]): BreakEvent[] {
    return this.#do('breakBody', (core) => {
      core.check(core.call.epi_break_body(core.world, this.#bodyIds([body]), this.#bodyIds(pieces), pieces.length));
      this.#forget(body);
      return this.#takeEvents();
    });
  }

  /** Takes pieces off a body that lives on as `shape`. Only what is near the sphere, in world space, is judged. */
  chipBody(
    body: Body,
    chip: { shape: Shape | Many<Part>; center: Vector; radius: number; pieces?: readonly Body[] },
  ): BreakEvent[] {
    return this.#do('chipBody', (core) => {
      const is = c.epi_chip;
      const at = core.describe(core.call.epi_init_chip, is.SIZE);
      core.setId(at + is.body, idOf(core, body, Body, 'body'));
      core.setDoubles(at + is.center, vector(chip.center, 'center'));
      core.setFloats(at + is.radius, [number(chip.radius, 'radius', 0)]);
      core.setU32(at + is.pieces, this.#bodyIds(chip.pieces ?? []));
      core.setU32(at + is.piece_count, chip.pieces?.length ?? 0);
      this.#withShape(at + is.shape, chip.shape, () => {
        core.check(core.call.epi_chip_bodies(core.world, at, 1));
      });
      return this.#takeEvents();
    });
  }

  // --- Decor ---

  /** One call with many packs them better than many calls do. */
  addDecor(options: DecorOptions): Decor;
  addDecor(options: readonly DecorOptions[]): Decor[];
  addDecor(options: Many<DecorOptions>): Decor | Decor[] {
    const all = list(options);
    const added: Decor[] = [];
    try {
      while (added.length < all.length) this.#addChunk(all.slice(added.length, added.length + CHUNK), added);
    } catch (error) {
      if (added.length > 0) this.removeDecor(added);
      throw error;
    }
    return Array.isArray(options) ? added : added[0];
  }

  /** Removes their riders too. */
  removeDecor(decor: Many<Decor>): void {
    this.#changeEach('removeDecor', decor, (core, ids, count) => core.call.epi_remove_decor(core.world, ids, count));
  }

  /** Places it anew. It keeps its link, and its riders follow. */
  moveDecor(decor: Decor, transform: Transform): void {
    this.#change('moveDecor', (core) => {
      const at = core.scratch(c.epi_transform.SIZE);
      setTransform(core, at, transform, this.#readDecor(decor, 'body').kind);
      // A mirror passes to its riders, whatever their kinds.
      if (this.#readDecor(decor, 'body').kind.mirrored) for (const kind of this.kinds.values()) kind.mirrored = true;
      const space = choice(transform.space ?? 'body', 'space', SPACES);
      return core.call.epi_move_decor(core.world, core.ids([decor]), at, space);
    });
  }

  hideDecor(decor: Many<Decor>, hidden = true): void {
    this.#changeEach('hideDecor', decor, (core, ids, count) =>
      core.call.epi_hide_decor(core.world, ids, count, Number(hidden)),
    );
  }

  tintDecor(decor: Many<Decor>, color: Tint): void {
    this.#changeEach('tintDecor', decor, (core, ids, count) =>
      core.call.epi_tint_decor(core.world, ids, count, core.copy(Uint8Array.from(tint(color)))),
    );
  }

  /** Its matrix leaves sway out. */
  getDecor(decor: Decor, space: Space = 'world'): DecorState {
    return this.#do('getDecor', () => this.#readDecor(decor, space));
  }

  /** What one body carries, or all decor. */
  listDecor(body?: Body): Decor[] {
    return this.#do('listDecor', (core) => {
      const id = body ? this.#bodyIds([body]) : core.copy(new Uint32Array(2));
      const entries = core.gather(8, Infinity, (ids, capacity, count) => {
        core.setU32(count, core.call.epi_list_decor(core.world, id, ids, capacity));
      });
      return entries.map((at) => core.id(at));
    });
  }

  /** Links decor, where it stands, to a body, to other decor, or to whichever of several bodies is nearest to each. */
  attach(decor: Many<Decor>, to: Body | readonly Body[]): void;
  attach(decor: Decor, to: Decor): void;
  attach(decor: Many<Decor>, to: Many<Body> | Decor): void {
    this.#changeEach('attach', decor, (core, ids, count) => {
      if (typeof to === 'number') {
        number(count, 'the count of decor for one parent', 1, 1);
        return core.call.epi_attach_to_decor(core.world, ids, core.ids([to]));
      }
      const bodies = this.#bodyIds(list(to));
      if (to instanceof Body) return core.call.epi_attach(core.world, ids, count, bodies);
      return core.call.epi_attach_nearest(core.world, ids, count, bodies, to.length);
    });
  }

  /** Leaves it static where it is. */
  detach(decor: Many<Decor>): void {
    this.#changeEach('detach', decor, (core, ids, count) => core.call.epi_detach(core.world, ids, count));
  }

  /** Nearest first. */
  findDecor(query: Query): { decor: Decor; distance: number }[] {
    return this.#do('findDecor', (core) => {
      const at = describeQuery(core, query);
      const hits = core.gather(c.epi_hit.SIZE, limitOf(query), (entries, capacity, count) => {
        core.check(core.call.epi_find_decor(core.world, at, entries, capacity, count), false);
      });
      return hits.map((hit) => ({
        decor: core.id(hit + c.epi_hit.decor),
        distance: core.f32(hit + c.epi_hit.distance),
      }));
    });
  }

  // --- Cover ---

  /** Plants from a rule, which are stored only near a viewer. Its kinds need a `viewDistance`. */
  addCover(options: CoverOptions): Cover {
    return this.#do('addCover', (core) =>
      core.keep((lasting) => {
        const at = describeCover(core, options, lasting);
        const id = core.scratch(8);
        this.#withShape(at + c.epi_cover_desc.surface, options.surface, () => {
          this.#withShape(at + c.epi_cover_desc.keep_out, options.keepOut, () => {
            core.check(core.call.epi_add_cover(core.world, at, id));
          });
        });
        this.hasCover = true;
        return new Cover(core, core.id(id));
      }),
    );
  }

  removeCover(cover: Cover): void {
    this.#change('removeCover', (core) => core.call.epi_remove_cover(core.world, idsOf(core, [cover], Cover, 'cover')));
  }

  /** Takes away the plants inside a shape in world space, or with `undo` brings them back. */
  clearCover(clearing: Clearing, { undo = false } = {}): void {
    this.#change('clearCover', (core) =>
      core.call.epi_clear_cover(core.world, describeClearing(core, clearing, undo), 1),
    );
  }

  /**
   * Grows up to `budget` of the plants that are missing around the viewers, and drops those far from all. Returns how
   * far nothing is missing. A `DecorLayer` does this for you.
   */
  growCover(viewers: readonly Vector[], { budget = 20000, distanceScale = 1 } = {}): number {
    return this.#do('growCover', (core) => {
      const is = c.epi_growth;
      const at = core.describe(core.call.epi_init_growth, is.SIZE);
      const reached = core.scratch(4);
      core.setU32(at + is.viewer_count, number(viewers.length, 'viewers.length', 0, c.EPI_MAX_VIEWERS));
      core.setU32(at + is.viewers, core.copy(Float64Array.from(viewers.flatMap((each) => vector(each, 'viewer')))));
      core.setU32(at + is.budget, number(Math.min(budget, c.EPI_MAX_PLANTS), 'budget', 256));
      core.setNumber(at + is.distance_scale, distanceScale, 'distanceScale', 0);
      core.check(core.call.epi_grow_cover(core.world, at, reached));
      return core.f32(reached);
    });
  }

  /** Nearest first, grown or not. It costs as much as growing all that it reaches, so give a ray its `far`. */
  findPlants(query: Query): Plant[] {
    return this.#do('findPlants', (core) => {
      const is = c.epi_plant;
      const at = describeQuery(core, query);
      const plants = core.gather(is.SIZE, limitOf(query), (entries, capacity, count) => {
        core.check(core.call.epi_find_plants(core.world, at, entries, capacity, is.SIZE, count), false);
      });
      return plants.map((plant) => ({
        kind: known(this.kinds, core.u32(plant + is.kind)),
        body: known(this.#bodies, core.id(plant + is.body)),
        matrix: core.matrix(plant + is.transform),
        distance: core.f32(plant + is.distance),
      }));
    });
  }

  // --- Drawing ---

  /** For a renderer of your own: the world matrices of what may be in view, with no sway. Depth is from -1 to 1. */
  cull(view: { viewProjection: Matrix; eye: Vector; fov?: number; alpha?: number }): Batch[] {
    return this.#do('cull', (core) => cull(core, view, (index) => known(this.kinds, index)));
  }

  #do<T>(action: string, work: (core: Core) => T): T {
    return this.core.scope(action, () => work(this.core));
  }

  #change(action: string, work: (core: Core) => number): void {
    this.#do(action, (core) => {
      core.check(work(core));
    });
  }

  #changeEach(action: string, decor: Many<Decor>, work: (core: Core, ids: number, count: number) => number): void {
    this.#change(action, (core) => work(core, core.ids(list(decor)), list(decor).length));
  }

  #bodyIds(bodies: readonly Body[]): number {
    return idsOf(this.core, bodies, Body, 'body');
  }

  #addShape(parts: Many<Part>): number {
    const { core } = this;
    return core.keep((lasting) => {
      const id = core.scratch(8);
      core.check(
        core.call.epi_add_shape(core.world, describeParts(core, list(parts), lasting), list(parts).length, id),
      );
      return core.id(id);
    });
  }

  /** Writes a shape's id for `work` to use. Parts make a shape that only its users then hold. */
  #withShape(at: number, shape: Shape | Many<Part> | undefined, work: () => void): void {
    const { core } = this;
    if (shape) core.setId(at, shape instanceof Shape ? idOf(core, shape, Shape, 'shape') : this.#addShape(shape));
    try {
      work();
    } finally {
      if (shape && !(shape instanceof Shape)) core.call.epi_remove_shape(core.world, at);
    }
  }

  #describeMove(body: Body, position: Vector, turn: Quaternion): number {
    const { core } = this;
    const at = core.scratch(c.epi_move.SIZE);
    core.setId(at + c.epi_move.body, idOf(core, body, Body, 'body'));
    core.setPose(at + c.epi_move.pose, { position: vector(position, 'position'), quaternion: quaternion(turn) });
    return at;
  }

  #forget(body: Body): void {
    this.#bodies.delete(body.id);
    body.world = undefined;
  }

  #addChunk(chunk: readonly DecorOptions[], added: Decor[]): void {
    this.#do('addDecor', (core) => {
      const { SIZE } = c.epi_decor_desc;
      const at = core.describe(core.call.epi_init_decor_desc, SIZE, chunk.length);
      const ids = core.scratch(8 * chunk.length);
      chunk.forEach((options, i) => {
        try {
          setDecor(core, at + i * SIZE, options);
        } catch (error) {
          throw new EpiphyteError(`entry ${added.length + i}: ${(error as Error).message}`);
        }
      });
      core.check(core.call.epi_add_decor(core.world, at, chunk.length, ids));
      for (let i = 0; i < chunk.length; i++) added.push(core.id(ids + 8 * i));
    });
  }

  #readDecor(decor: Decor, space: Space): DecorState {
    const { core } = this;
    const is = c.epi_decor_desc;
    const at = core.scratch(is.SIZE);
    core.check(
      core.call.epi_read_decor(core.world, core.ids([decor]), 1, choice(space, 'space', SPACES), at, is.SIZE),
      false,
    );
    const [red, green, blue] = core.bytes.subarray(at + is.tint, at + is.tint + 3);
    return {
      kind: known(this.kinds, core.u32(at + is.kind)),
      body: this.#bodies.get(core.id(at + is.body)),
      parent: core.id(at + is.parent) || undefined,
      matrix: core.matrix(at + is.transform),
      tint: (red << 16) | (green << 8) | blue,
      hidden: !!core.bytes[at + is.hidden],
    };
  }

  #takeEvents(): BreakEvent[] {
    const { core } = this;
    const is = c.epi_event;
    const count = core.scratch(4);
    const first = core.call.epi_events(core.world, count);
    const policies = Object.keys(ORPHAN_POLICIES) as (keyof typeof ORPHAN_POLICIES)[];
    const events = Array.from({ length: core.u32(count) }, (_, i): BreakEvent => {
      const at = first + i * is.SIZE;
      const to = this.#bodies.get(core.id(at + is.to));
      return {
        decor: core.id(at + is.decor),
        kind: known(this.kinds, core.u32(at + is.kind)),
        to,
        orphan: to ? undefined : policies.find((name) => ORPHAN_POLICIES[name] === core.u32(at + is.policy)),
        matrix: core.matrix(at + is.transform),
        velocity: core.floats(at + is.velocity, 3) as Triple,
      };
    });
    core.call.epi_clear_events(core.world);
    return events;
  }
}

const isObject = (value: unknown) => typeof value === 'object' && value !== null;

function limitOf({ limit = Infinity }: Query): number {
  return limit === Infinity ? limit : Math.floor(number(limit, 'limit', 0));
}

function known<T>(handles: Map<number, T>, key: number): T {
  const handle = handles.get(key);
  if (!handle) throw new Error('epiphyte: the core names something that was never added');
  return handle;
}
