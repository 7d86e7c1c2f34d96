// The options of kinds, shapes, decor, cover and queries, and how each is written into the core's struct.
import type { Core } from './core.js';
import * as c from './generated/core.js';
import { Body, idOf, Kind, type Decor } from './handles.js';
import { affine, choice, list, noOthers, number, quaternion, refuse, span, tint, vector } from './input.js';
import type { Matrix, Pose, Span, Tint, Vector } from './input.js';

export const ORPHAN_POLICIES = { delete: c.EPI_ORPHAN_DELETE, stay: c.EPI_ORPHAN_STAY, fall: c.EPI_ORPHAN_FALL };
export const SPACES = { body: c.EPI_SPACE_BODY, world: c.EPI_SPACE_WORLD };
export type Space = keyof typeof SPACES;

export interface KindOptions {
  /** Of the mesh. A three.js `Box3` will do. Without any, its decor are markers: carried, but never drawn. */
  bounds?: { min: Vector; max: Vector };
  /** Where gaps are measured and sway bends from. By default the origin, clamped into the bounds. */
  anchor?: Vector;
  /** From 0, rigid and the default, to 1, grass. */
  sway?: number;
  /** Metres. By default there is no limit. */
  viewDistance?: number;
  /** The last fraction of the view distance, over which it thins out. By default 0.5. */
  thinning?: number;
  /** Metres that a break may add to its gap before it is an orphan. By default 0.25. */
  reach?: number;
  /** What it does when a break leaves no piece in reach. By default `delete`. */
  orphan?: keyof typeof ORPHAN_POLICIES;
  /** Each next level of detail starts where the bounds cover less than this fraction of the view's height. */
  lodSizes?: readonly number[];
}

/** @internal */
export function describeKind(core: Core, options: KindOptions): number {
  const { bounds, anchor, sway, viewDistance, thinning, reach, orphan = 'delete', lodSizes = [], ...others } = options;
  noOthers(others, 'a kind');
  const is = c.epi_kind_desc;
  const at = core.describe(core.call.epi_init_kind_desc, is.SIZE);
  if (bounds)
    core.setFloats(at + is.bounds, [...vector(bounds.min, 'bounds.min'), ...vector(bounds.max, 'bounds.max')]);
  if (anchor) core.setFloats(at + is.anchor, vector(anchor, 'anchor'));
  core.bytes[at + is.marker] = Number(!bounds);
  core.bytes[at + is.has_anchor] = Number(!!anchor);
  core.setNumber(at + is.sway, sway, 'sway', 0, 1);
  core.setNumber(at + is.view_distance, viewDistance === Infinity ? 0 : viewDistance, 'viewDistance', 0);
  core.setNumber(at + is.thinning, thinning, 'thinning', 0, 1);
  core.setNumber(at + is.reach, reach, 'reach', 0);
  core.setU32(at + is.orphan, choice(orphan, 'orphan', ORPHAN_POLICIES));
  if (lodSizes.length >= c.EPI_MAX_LODS || !lodSizes.every((size, i) => size > 0 && (!i || size < lodSizes[i - 1]))) {
    refuse('the list of sizes for levels of detail', lodSizes, `at most ${c.EPI_MAX_LODS - 1}, positive and falling`);
  }
  core.setU32(at + is.lod_count, lodSizes.length + 1);
  core.setFloats(at + is.lod_sizes, lodSizes);
  return at;
}

/** One part of a shape, placed in its body's frame. Capsules and cylinders lie along Y, and a plane faces up it. */
export type Part = Pose &
  (
    | { type: 'sphere'; radius: number }
    | { type: 'capsule' | 'cylinder'; radius: number; halfHeight: number }
    | { type: 'box'; halfExtents: Vector }
    | { type: 'plane' }
    | { type: 'hull'; points: ArrayLike<number> }
    | { type: 'mesh'; points: ArrayLike<number>; indices?: ArrayLike<number> }
    | {
        /** A height field, which starts at `position`. It must be its shape's only part, and not turned. */
        type: 'heights';
        /** Row by row: columns go along X, and rows along Z. */
        heights: ArrayLike<number>;
        columns: number;
        spacing: readonly [number, number];
        /** Each cell is split along the other diagonal than that from its first point to its last. */
        flipped?: boolean;
      }
  );

const PART_TYPES = {
  sphere: c.EPI_PART_SPHERE,
  capsule: c.EPI_PART_CAPSULE,
  cylinder: c.EPI_PART_CYLINDER,
  box: c.EPI_PART_BOX,
  plane: c.EPI_PART_PLANE,
  hull: c.EPI_PART_HULL,
  mesh: c.EPI_PART_MESH,
  heights: c.EPI_PART_HEIGHTS,
};

function countRows(array: ArrayLike<number> | undefined, width: number, name: string): number {
  const rows = (array?.length ?? 0) / width;
  return rows > 0 && Number.isInteger(rows) ? rows : refuse(`${name}.length`, array?.length, `a multiple of ${width}`);
}

function setSizes(core: Core, at: number, is: typeof c.epi_part | typeof c.epi_clearing, part: Part): void {
  core.setU32(at + is.type, choice(part.type, 'type', PART_TYPES));
  if (part.type === 'box') core.setFloats(at + is.half_extents, vector(part.halfExtents, 'halfExtents'));
  if (part.type === 'sphere' || part.type === 'capsule' || part.type === 'cylinder') {
    core.setFloats(at + is.radius, [number(part.radius, 'radius', 0)]);
    if (part.type !== 'sphere') core.setFloats(at + is.half_height, [number(part.halfHeight, 'halfHeight', 0)]);
  }
}

/** @internal */
export function describeParts(core: Core, parts: readonly Part[], lasting: (address: number) => number): number {
  const is = c.epi_part;
  const first = core.describe(core.call.epi_init_part, is.SIZE, parts.length);
  parts.forEach((part, i) => {
    const at = first + i * is.SIZE;
    setSizes(core, at, is, part);
    if (part.position) core.setFloats(at + is.position, vector(part.position, 'position'));
    if (part.quaternion) core.setFloats(at + is.rotation, quaternion(part.quaternion));
    if (part.type === 'hull' || part.type === 'mesh') {
      core.setU32(at + is.point_count, countRows(part.points, 3, 'points'));
      core.setU32(at + is.points, core.copy(Float32Array.from(part.points)));
    }
    if (part.type === 'mesh') {
      const indices = part.indices ?? Array.from({ length: part.points.length / 3 }, (_, index) => index);
      core.setU32(at + is.triangle_count, countRows(indices, 3, 'indices'));
      core.setU32(at + is.indices, core.copy(Uint32Array.from(indices)));
    }
    if (part.type === 'heights') {
      core.setU32(at + is.columns, number(part.columns, 'columns', 2));
      core.setU32(at + is.rows, countRows(part.heights, Math.floor(part.columns), 'heights'));
      core.setFloats(at + is.spacing, [number(part.spacing[0], 'spacing', 0), number(part.spacing[1], 'spacing', 0)]);
      core.setU32(at + is.cell_flags, part.flipped ? c.EPI_CELL_FLIPPED : 0);
      core.setU32(at + is.heights, lasting(core.copy(Float32Array.from(part.heights))));
    }
  });
  return first;
}

export type Clearing = Part & { type: 'sphere' | 'capsule' | 'box' };

/** @internal */
export function describeClearing(core: Core, clearing: Clearing, undo: boolean): number {
  choice(clearing.type, 'type', { sphere: 0, capsule: 0, box: 0 });
  const at = core.describe(core.call.epi_init_clearing, c.epi_clearing.SIZE);
  setSizes(core, at, c.epi_clearing, clearing);
  core.setPose(at + c.epi_clearing.pose, clearing);
  core.bytes[at + c.epi_clearing.undo] = Number(undo);
  return at;
}

/** A matrix, or else a position, a quaternion and a scale. It may mirror and shear. */
export interface Transform extends Pose {
  scale?: number | Vector;
  matrix?: Matrix;
  /** By default `body`: the frame of the body that carries it, or the world's if none does. */
  space?: Space;
}

export interface DecorOptions extends Transform {
  kind: Kind;
  /** What carries it. With neither this nor a parent, it is static. */
  body?: Body;
  /** Decor that it rides, whose body, sway and fate it shares. */
  parent?: Decor;
  tint?: Tint;
  /** Where in its sway it starts, from 0 to 1. */
  phase?: number;
  /** Its turn in thinning out: at 0 it is seen to the whole view distance, and at 1 it is the first to go. */
  rank?: number;
  hidden?: boolean;
}

function compose({ position = [0, 0, 0], quaternion: turn = [0, 0, 0, 1], scale = 1 }: Transform): number[] {
  const [x, y, z, w] = quaternion(turn);
  const [a, b, d] = vector(typeof scale === 'number' ? [scale, scale, scale] : scale, 'scale');
  // prettier-ignore
  return [
    a * (1 - 2 * (y * y + z * z)), a * 2 * (x * y + z * w), a * 2 * (x * z - y * w),
    b * 2 * (x * y - z * w), b * (1 - 2 * (x * x + z * z)), b * 2 * (y * z + x * w),
    d * 2 * (x * z + y * w), d * 2 * (y * z - x * w), d * (1 - 2 * (x * x + y * y)),
    ...vector(position, 'position'),
  ];
}

/** @internal */
export function setTransform(core: Core, at: number, transform: Transform, kind: Kind): void {
  const m = transform.matrix ? affine(transform.matrix, 'matrix') : compose(transform);
  core.setFloats(at + c.epi_transform.basis, m.slice(0, 9));
  core.setDoubles(at + c.epi_transform.position, m.slice(9));
  const volume =
    m[0] * (m[4] * m[8] - m[5] * m[7]) + m[1] * (m[5] * m[6] - m[3] * m[8]) + m[2] * (m[3] * m[7] - m[4] * m[6]);
  kind.mirrored ||= volume < 0;
}

const DECOR_OPTIONS = new Set(
  'kind body parent position quaternion scale matrix space tint phase rank hidden'.split(' '),
);

/** @internal */
export function setDecor(core: Core, at: number, options: DecorOptions): void {
  for (const key in options) if (!DECOR_OPTIONS.has(key)) noOthers({ [key]: true }, 'decor');
  const is = c.epi_decor_desc;
  core.setId(at + is.kind, idOf(core, options.kind, Kind, 'kind'));
  if (options.body !== undefined) core.setId(at + is.body, idOf(core, options.body, Body, 'body'));
  if (options.parent !== undefined) core.setId(at + is.parent, options.parent, 'parent');
  core.setU32(at + is.space, choice(options.space ?? 'body', 'space', SPACES));
  setTransform(core, at + is.transform, options, options.kind);
  core.setNumber(at + is.phase, options.phase, 'phase', 0, 1);
  core.setNumber(at + is.rank, options.rank, 'rank', 0, 1);
  if (options.tint !== undefined) core.bytes.set(tint(options.tint), at + is.tint);
  core.bytes[at + is.hidden] = Number(!!options.hidden);
}

export interface CoverOptions {
  body: Body;
  /** Up to 16. */
  kinds: Kind | readonly Kind[];
  /** How common each kind is, beside the others. */
  weights?: readonly number[];
  /** Plants for each square metre of surface. */
  density: number;
  seed?: number;
  /** What it grows on, in the body's frame. By default the body's shape. */
  surface?: Part | readonly Part[];
  /** Nothing grows inside this. */
  keepOut?: Part | readonly Part[];
  /** In the body's frame. By default Y. */
  up?: Vector;
  /** Degrees between the surface's normal and `up`. */
  slope?: Span;
  /** Metres along `up`. */
  height?: Span;
  scale?: Span;
  /** From 0, upright, to 1, along the surface's normal. */
  align?: number;
  /** Each plant's is between the two. */
  tints?: readonly [Tint, Tint];
  /** From 0 to 1: how bare it is between clumps. */
  clumping?: number;
  clumpSize?: number;
  /** Applied to the mesh first, to stand it up along Y. */
  stance?: Matrix;
  /**
   * Scales the density by an image of bytes, or its red if it is RGBA. It lies between two corners `[x, z, x, z]`, or is
   * placed by two `uvs` for each point of a surface of meshes.
   */
  mask?: { data: ArrayLike<number>; width: number; height: number } & (
    { area: readonly [number, number, number, number] } | { uvs: ArrayLike<number> }
  );
  /** Scales the density by a number from 0 to 1 for each point of a surface of meshes. */
  vertexMask?: ArrayLike<number>;
}

/** @internal Leaves the surface and the keep-out shape to the caller. */
export function describeCover(core: Core, options: CoverOptions, lasting: (address: number) => number): number {
  const { body, kinds, weights = [], density, seed = 0, surface, keepOut, up, slope, height, ...rest } = options;
  const { scale, align, tints, clumping, clumpSize, stance, mask, vertexMask, ...others } = rest;
  noOthers(others, 'cover');
  const is = c.epi_cover_desc;
  const at = core.describe(core.call.epi_init_cover_desc, is.SIZE);
  core.setId(at + is.body, idOf(core, body, Body, 'body'));
  core.setU32(at + is.kind_count, number(list(kinds).length, 'kinds.length', 1, c.EPI_MAX_COVER_KINDS));
  list(kinds).forEach((kind, i) => {
    core.setId(at + is.kinds + 8 * i, idOf(core, kind, Kind, `kinds[${i}]`));
    core.setNumber(at + is.weights + 4 * i, weights[i], `weights[${i}]`, 0);
  });
  core.setFloats(at + is.density, [number(density, 'density', 0)]);
  core.setU32(at + is.seed, number(seed, 'seed'));
  if (up) core.setFloats(at + is.up, vector(up, 'up'));
  if (slope !== undefined) core.setFloats(at + is.slope, span(slope, 'slope', 0, 180));
  if (height !== undefined) core.setFloats(at + is.height, span(height, 'height'));
  if (scale !== undefined) core.setFloats(at + is.scale, span(scale, 'scale', 0));
  core.setNumber(at + is.align, align, 'align', 0, 1);
  core.setNumber(at + is.clumping, clumping, 'clumping', 0, 1);
  core.setNumber(at + is.clump_size, clumpSize, 'clumpSize', 0);
  if (tints) core.bytes.set([...tint(tints[0], 'tints[0]'), ...tint(tints[1], 'tints[1]')], at + is.tints);
  if (stance) core.setFloats(at + is.stance, affine(stance, 'stance'));
  const perPoint = (values: ArrayLike<number>, each: number, name: string) => {
    const points = list(surface ?? []).reduce((sum, part) => sum + ('points' in part ? part.points.length / 3 : 0), 0);
    if (values.length !== each * points)
      refuse(`${name}.length`, values.length, `${each * points}, to fit \`surface\``);
    return lasting(core.copy(Float32Array.from(values)));
  };
  if (mask) {
    const stride = countRows(mask.data, Math.floor(mask.width) * Math.floor(mask.height), 'mask.data');
    core.setU32(at + is.mask + c.epi_mask.texels, lasting(core.copy(Uint8Array.from(mask.data))));
    core.setU32(at + is.mask + c.epi_mask.width, number(mask.width, 'mask.width', 1));
    core.setU32(at + is.mask + c.epi_mask.height, number(mask.height, 'mask.height', 1));
    core.setU32(at + is.mask + c.epi_mask.stride, stride);
    if ('uvs' in mask) core.setU32(at + is.mask + c.epi_mask.uvs, perPoint(mask.uvs, 2, 'mask.uvs'));
    else
      core.setFloats(
        at + is.mask + c.epi_mask.area,
        [0, 1, 2, 3].map((i) => number(mask.area[i], 'mask.area')),
      );
  }
  if (vertexMask) core.setU32(at + is.mask + c.epi_mask.weights, perPoint(vertexMask, 1, 'vertexMask'));
  if (keepOut && list(keepOut).length === 0) refuse('keepOut', keepOut, 'one part or more');
  return at;
}

/** In world space. A sphere or a box finds anchors within it, and a ray the bounds that it meets. */
export type Query = { kind?: Kind; limit?: number } & (
  | { center: Vector; radius: number }
  | { center: Vector; halfExtents: Vector }
  | { origin: Vector; direction: Vector; far?: number }
);

/** @internal */
export function describeQuery(core: Core, query: Query): number {
  const is = c.epi_query;
  const at = core.describe(core.call.epi_init_query, is.SIZE);
  if (query.kind) core.setId(at + is.kind, idOf(core, query.kind, Kind, 'kind'));
  core.setDoubles(at + is.point, 'origin' in query ? vector(query.origin, 'origin') : vector(query.center, 'center'));
  if ('origin' in query) {
    core.setU32(at + is.type, c.EPI_QUERY_RAY);
    core.setFloats(at + is.direction, vector(query.direction, 'direction'));
    core.setNumber(at + is.max_distance, query.far === Infinity ? undefined : query.far, 'far', 0);
  } else if ('halfExtents' in query) {
    core.setU32(at + is.type, c.EPI_QUERY_BOX);
    core.setFloats(at + is.half_extents, vector(query.halfExtents, 'halfExtents'));
  } else {
    core.setFloats(at + is.radius, [number(query.radius, 'radius', 0)]);
  }
  return at;
}
