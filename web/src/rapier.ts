// Follows Rapier's rigid bodies. It imports nothing from Rapier, so it serves each of that library's builds.
import type { Part } from './descriptions.js';
import type { Body } from './handles.js';
import { EpiphyteError } from './input.js';
import type { BreakEvent, World } from './world.js';

type Xyz = Record<'x' | 'y' | 'z', number>;
type Xyzw = Xyz & { w: number };

/** These three are what is used of Rapier's classes. */
export interface RapierCollider {
  readonly shape: { readonly type: number };
  isSensor(): boolean;
  translationWrtParent(): Xyz | null;
  rotationWrtParent(): Xyzw | null;
}

export interface RapierBody {
  translation(target?: Xyz): Xyz;
  rotation(target?: Xyzw): Xyzw;
  localCom(): Xyz;
  numColliders(): number;
  collider(index: number): RapierCollider;
}

export interface RapierWorld {
  readonly timestep: number;
  forEachActiveRigidBody(visit: (body: RapierBody) => void): void;
}

// The fields of all of Rapier's shapes, of which each has a few.
interface Fields {
  type: number;
  radius: number;
  halfHeight: number;
  borderRadius?: number;
  halfExtents: Xyz;
  a: Xyz;
  b: Xyz;
  c?: Xyz;
  normal: Xyz;
  vertices: Float32Array;
  indices: Uint32Array;
  nrows: number;
  ncols: number;
  heights: Float32Array;
  scale: Xyz;
  shapes: Fields[];
  positions: Xyz[];
  rotations: Xyzw[];
}

// In the order of Rapier's ShapeType.
// prettier-ignore
const TYPES = [
  'ball', 'cuboid', 'capsule', 'segment', 'polyline', 'triangle', 'trimesh', 'heightfield', 'compound', 'hull', 'cylinder',
  'cone', 'cuboid', 'triangle', 'cylinder', 'cone', 'hull', 'halfspace', 'voxels',
];
const CONE_SIDES = 24;

function multiply(a: Xyzw, b: Xyzw): Xyzw {
  return {
    x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    y: a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
    z: a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
    w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
  };
}

function place(position: Xyz, turn: Xyzw, point: Xyz): Xyz {
  const inverse = { x: -turn.x, y: -turn.y, z: -turn.z, w: turn.w };
  const { x, y, z } = multiply(multiply(turn, { ...point, w: 0 }), inverse);
  return { x: position.x + x, y: position.y + y, z: position.z + z };
}

// Rapier's is centred, and goes column by column.
function heightField({ nrows, ncols, heights, scale }: Fields, position: Xyz, quaternion: Xyzw): Part {
  const columns = ncols + 1;
  return {
    type: 'heights',
    columns,
    heights: heights.map((_, i) => scale.y * heights[(i % columns) * (nrows + 1) + Math.floor(i / columns)]),
    spacing: [scale.x / ncols, scale.z / nrows],
    flipped: true,
    position: place(position, quaternion, { x: -scale.x / 2, y: 0, z: -scale.z / 2 }),
    quaternion,
  };
}

function partsOf(shape: Fields, position: Xyz, quaternion: Xyzw): Part[] {
  const pose = { position, quaternion };
  const border = shape.borderRadius ?? 0;
  const [radius, halfHeight] = [shape.radius + border, shape.halfHeight + border];
  switch (TYPES[shape.type]) {
    case 'ball':
      return [{ type: 'sphere', radius, ...pose }];
    case 'cuboid': {
      const { x, y, z } = shape.halfExtents;
      return [{ type: 'box', halfExtents: [x + border, y + border, z + border], ...pose }];
    }
    case 'capsule':
      return [{ type: 'capsule', radius, halfHeight, ...pose }];
    case 'cylinder':
      return [{ type: 'cylinder', radius, halfHeight, ...pose }];
    case 'cone': {
      const angles = Array.from({ length: CONE_SIDES }, (_, i) => (2 * Math.PI * i) / CONE_SIDES);
      const rim = angles.flatMap((angle) => [radius * Math.cos(angle), -halfHeight, radius * Math.sin(angle)]);
      return [{ type: 'hull', points: [0, halfHeight, 0, ...rim], ...pose }];
    }
    case 'segment':
    case 'triangle':
      return [
        { type: 'hull', points: [shape.a, shape.b, shape.c ?? shape.a].flatMap(({ x, y, z }) => [x, y, z]), ...pose },
      ];
    case 'hull':
      return [{ type: 'hull', points: shape.vertices, ...pose }];
    case 'trimesh':
      return [{ type: 'mesh', points: shape.vertices, indices: shape.indices, ...pose }];
    case 'heightfield':
      return [heightField(shape, position, quaternion)];
    case 'halfspace': {
      const { x, y, z } = shape.normal;
      const w = Math.hypot(x, y, z) + y;
      const length = Math.hypot(x, z, w);
      const turn = length > 0 ? { x: z / length, y: 0, z: -x / length, w: w / length } : { x: 1, y: 0, z: 0, w: 0 };
      return [{ type: 'plane', position, quaternion: multiply(quaternion, turn) }];
    }
    case 'compound':
      return shape.shapes.flatMap((inner, i) =>
        partsOf(inner, place(position, quaternion, shape.positions[i]), multiply(quaternion, shape.rotations[i])),
      );
    default:
      throw new EpiphyteError(`a collider of Rapier's type ${TYPES[shape.type] ?? shape.type} has no shape here`);
  }
}

/** The shape of a body's colliders, leaving sensors out. */
export function shapeOf(rigidBody: RapierBody): Part[] {
  return Array.from({ length: rigidBody.numColliders() }, (_, i) => rigidBody.collider(i))
    .filter((collider) => !collider.isSensor())
    .flatMap((collider) =>
      partsOf(
        collider.shape as Fields,
        collider.translationWrtParent() ?? { x: 0, y: 0, z: 0 },
        collider.rotationWrtParent() ?? { x: 0, y: 0, z: 0, w: 1 },
      ),
    );
}

/** Keeps a world's bodies where Rapier's are. It never changes Rapier's world. */
export class RapierLink {
  readonly #bodies = new Map<RapierBody, Body>();
  readonly #rigidBodies = new WeakMap<Body, RapierBody>();
  readonly #position = { x: 0, y: 0, z: 0 };
  readonly #rotation = { x: 0, y: 0, z: 0, w: 1 };

  constructor(
    readonly world: World,
    readonly physics: RapierWorld,
  ) {}

  /** The body that stands for a rigid body. The first call makes it, from the colliders that there are then. */
  bodyOf(rigidBody: RapierBody): Body {
    let body = this.#bodies.get(rigidBody);
    if (body) return body;
    const shape = shapeOf(rigidBody);
    body = this.world.addBody({
      position: rigidBody.translation(),
      quaternion: rigidBody.rotation(),
      pivot: rigidBody.localCom(),
      shape: shape.length > 0 ? shape : undefined,
    });
    this.#bodies.set(rigidBody, body);
    this.#rigidBodies.set(body, rigidBody);
    return body;
  }

  /** The other way: for what a picked decor rides. */
  rigidBodyOf(body: Body | undefined): RapierBody | undefined {
    return body && this.#rigidBodies.get(body);
  }

  /** Call it after each of Rapier's steps. It reads only the bodies that are awake. */
  step(): void {
    this.world.step(this.physics.timestep);
    // Rapier would swallow an error that was thrown through it.
    const awake: RapierBody[] = [];
    this.physics.forEachActiveRigidBody((rigidBody) => awake.push(rigidBody));
    for (const rigidBody of awake) {
      const body = this.#bodies.get(rigidBody);
      if (body) this.world.moveBody(body, rigidBody.translation(this.#position), rigidBody.rotation(this.#rotation));
    }
  }

  /** Call it after you have put a body somewhere else, above all a fixed one, which is never awake. */
  teleport(rigidBody: RapierBody): void {
    this.world.teleportBody(this.bodyOf(rigidBody), rigidBody.translation(), rigidBody.rotation());
  }

  /** Hands a body's decor and cover to its pieces. Then remove it from Rapier. */
  break(rigidBody: RapierBody, pieces: readonly RapierBody[]): BreakEvent[] {
    const bodies = pieces.map((piece) => this.bodyOf(piece));
    const events = this.world.breakBody(this.bodyOf(rigidBody), bodies);
    this.#bodies.delete(rigidBody);
    return events;
  }

  /** Removes its body, with all that it carries. */
  remove(rigidBody: RapierBody): void {
    const body = this.#bodies.get(rigidBody);
    if (body) this.world.removeBody(body);
    this.#bodies.delete(rigidBody);
  }
}
