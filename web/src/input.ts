// What callers may pass, and the checks that name a bad value before it reaches the core.

/** `[x, y, z]`, or an object such as a three.js `Vector3`. */
export type Vector = ArrayLike<number> | { readonly x: number; readonly y: number; readonly z: number };
/** `[x, y, z, w]`, or an object such as a three.js `Quaternion`. */
export type Quaternion =
  ArrayLike<number> | { readonly x: number; readonly y: number; readonly z: number; readonly w: number };
/** 16 numbers, column by column, or a three.js `Matrix4`. */
export type Matrix = ArrayLike<number> | { readonly elements: ArrayLike<number> };
/** sRGB as `0xRRGGBB`, or a three.js `Color`. */
export type Tint = number | { getHex(): number };
/** A low and a high, or one number for both. */
export type Span = number | readonly [number, number];
export type Triple = [number, number, number];

export interface Pose {
  position?: Vector;
  quaternion?: Quaternion;
}

/** A refused call. It has changed nothing. */
export class EpiphyteError extends Error {
  override name = 'EpiphyteError';
}

export function refuse(name: string, value: unknown, expected: string): never {
  let shown = typeof value === 'string' ? `"${value}"` : String(value);
  if (Array.isArray(value)) shown = `[${value.slice(0, 16).join(', ')}]`;
  else if (typeof value === 'object' && value) shown = `an object (${value.constructor.name})`;
  throw new EpiphyteError(`${name} is ${shown}; it must be ${expected}`);
}

export function number(value: unknown, name: string, low = -Infinity, high = Infinity): number {
  if (typeof value === 'number' && Number.isFinite(value) && value >= low && value <= high) return value;
  const range = high < Infinity ? ` from ${low} to ${high}` : low > -Infinity ? ` of ${low} or more` : '';
  return refuse(name, value, `a finite number${range}`);
}

function components(value: unknown, name: string, axes: string[]): number[] {
  if (typeof value !== 'object' || !value || !('x' in value || (value as unknown[]).length === axes.length)) {
    return refuse(name, value, `[${axes.join(', ')}] or {${axes.join(', ')}}`);
  }
  const fields = value as Record<string | number, unknown>;
  return axes.map((axis, i) => {
    const field = fields['x' in value ? axis : i];
    return Number.isFinite(field) ? (field as number) : number(field, `${name}.${axis}`);
  });
}

const XYZ = ['x', 'y', 'z'];
const XYZW = [...XYZ, 'w'];

export function vector(value: unknown, name: string): Triple {
  return components(value, name, XYZ) as Triple;
}

export function quaternion(value: unknown, name = 'quaternion'): number[] {
  const parts = components(value, name, XYZW);
  const length = Math.hypot(...parts);
  return Math.abs(length - 1) <= 0.1 ? parts.map((part) => part / length) : refuse(name, parts, 'of unit length');
}

/** The three axes and the position of an affine matrix. */
export function affine(value: Matrix, name: string): number[] {
  const elements = 'elements' in Object(value) ? (value as { elements: ArrayLike<number> }).elements : value;
  if ((elements as ArrayLike<number>).length !== 16) refuse(name, value, '16 numbers or a Matrix4');
  return [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14].map((i) => number((elements as ArrayLike<number>)[i], name));
}

export function span(value: Span, name: string, low?: number, high?: number): [number, number] {
  const ends: readonly unknown[] = Array.isArray(value) ? value : [value, value];
  const first = number(ends[0], name, low, high);
  return [first, number(ends[1], `the high end of ${name}`, first, high)];
}

export function tint(value: Tint, name = 'tint'): Triple {
  const hex = number(typeof value === 'object' && 'getHex' in value ? value.getHex() : value, name, 0, 0xffffff);
  return [hex >> 16, (hex >> 8) & 255, hex & 255];
}

export function choice<T>(value: unknown, name: string, choices: Record<string, T>): T {
  if (typeof value === 'string' && Object.hasOwn(choices, value)) return choices[value];
  return refuse(name, value, `one of ${Object.keys(choices).join(', ')}`);
}

/** Refuses what is left once the known options are taken out, since a misspelt one would silently do nothing. */
export function noOthers(others: object, of: string): void {
  for (const key in others) throw new EpiphyteError(`${of} has no option "${key}"`);
}

export function list<T>(value: T | readonly T[]): readonly T[] {
  return Array.isArray(value) ? (value as readonly T[]) : [value as T];
}
