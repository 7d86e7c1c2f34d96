// What the cover of an adopted scene keeps out of: static bodies, paths and areas.
import { Box3, Matrix4, Quaternion, ShapeUtils, Sphere, Vector2, Vector3 } from 'three';
import type { Part } from '../descriptions.js';
import { vector } from '../input.js';

/** A part that has an inside, and where it is in the world. */
export interface Solid {
  part: Part;
  frame: Matrix4;
  bounds: Sphere;
}

// Paths and areas count as seen from above.
const HALF_HEIGHT = 1000;
const MAX_CORNERS = 256;

/** Whether each edge is met as often one way as the other, once points in the same place are taken as one. */
function isClosed(points: ArrayLike<number>, indices: ArrayLike<number>): boolean {
  const firsts = new Map<string, number>();
  const count = points.length / 3;
  const welded = Array.from({ length: count }, (_, i) => {
    const place = [0, 1, 2].map((axis) => Math.round(1e4 * points[3 * i + axis])).join();
    if (!firsts.has(place)) firsts.set(place, i);
    return firsts.get(place) ?? i;
  });
  const edges = new Map<number, number>();
  for (let i = 0; i < indices.length; i++) {
    const [from, to] = [welded[indices[i]], welded[indices[i % 3 === 2 ? i - 2 : i + 1]]];
    const edge = Math.min(from, to) * count + Math.max(from, to);
    edges.set(edge, (edges.get(edge) ?? 0) + Math.sign(to - from));
  }
  return [...edges.values()].every((balance) => balance === 0);
}

function solidOf(part: Part, outer = new Matrix4()): Solid {
  const frame = outer.clone().multiply(new Matrix4().setPosition(...vector(part.position ?? [0, 0, 0], 'position')));
  const bounds = new Sphere(undefined, Infinity);
  if ('points' in part) new Box3().setFromArray(part.points).getBoundingSphere(bounds);
  else if ('halfExtents' in part) bounds.radius = Math.hypot(...vector(part.halfExtents, 'halfExtents'));
  else if ('radius' in part) bounds.radius = part.radius + ('halfHeight' in part ? part.halfHeight : 0);
  return { part, frame, bounds: bounds.applyMatrix4(frame) };
}

/** Of a body's colliders, which are not turned on it. */
export function bodySolids(colliders: Part[], frame: Matrix4): Solid[] {
  return colliders
    .filter((part) => part.type !== 'mesh' || isClosed(part.points, part.indices ?? []))
    .map((part) => solidOf(part, frame));
}

export function pathSolids(points: Vector3[], width: number): Solid[] {
  return points.flatMap((point, i) => {
    const post = solidOf({ type: 'capsule', position: point, radius: width / 2, halfHeight: HALF_HEIGHT });
    if (i === 0) return [post];
    const { x, z } = point.clone().sub(points[i - 1]);
    const frame = new Matrix4().makeRotationY(Math.atan2(x, z)).setPosition(point.clone().lerp(points[i - 1], 0.5));
    return [post, solidOf({ type: 'box', halfExtents: [width / 2, HALF_HEIGHT, Math.hypot(x, z) / 2] }, frame)];
  });
}

export function areaSolids(points: Vector3[]): Solid[] {
  if (points.length < 3) return [];
  const corners = points.slice(0, MAX_CORNERS).map(({ x, z }) => new Vector2(x - points[0].x, z - points[0].z));
  return ShapeUtils.triangulateShape(corners, []).map((triangle) => {
    const prism = triangle.flatMap((i) => [-HALF_HEIGHT, HALF_HEIGHT].flatMap((y) => [corners[i].x, y, corners[i].y]));
    return solidOf({ type: 'hull', points: prism, position: points[0] });
  });
}

/** The solids that may touch a box in a body's frame, as parts in that frame. */
export function partsNear(solids: Solid[], box: Box3, frame: Matrix4): Part[] {
  const inverse = frame.clone().invert();
  return solids
    .filter(({ bounds }) => box.distanceToPoint(bounds.center.clone().applyMatrix4(inverse)) <= bounds.radius + 0.1)
    .map((solid) => {
      const [position, quaternion] = [new Vector3(), new Quaternion()];
      inverse.clone().multiply(solid.frame).decompose(position, quaternion, new Vector3());
      return { ...solid.part, position, quaternion };
    });
}
