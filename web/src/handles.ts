// The objects that stand for what a world holds.
import { generationOf, indexOf, type Core } from './core.js';
import { EpiphyteError, refuse } from './input.js';

/** Decor is a plain number, since a world may have millions. */
export type Decor = number;

export abstract class Handle {
  /** Yours to use. */
  userData: Record<string, unknown> = {};
  /** Small, and unique among the living of its class. */
  readonly index: number;
  /** @internal */
  readonly core: Core;
  /** @internal */
  readonly id: number;
  /** @internal */
  readonly generation: number;

  /** @internal */
  constructor(core: Core, id: number) {
    this.core = core;
    this.id = id;
    this.index = indexOf(id);
    this.generation = generationOf(id);
  }
}

/** What decor shares: bounds, sway, view distance, levels of detail, and its fate in a break. */
export class Kind extends Handle {
  readonly isKind = true;
  /** @internal Whether any of its decor has ever been mirrored. */
  mirrored = false;
}

/** Measures distance, and has a surface for cover. It collides with nothing. */
export class Shape extends Handle {
  readonly isShape = true;
}

/** The stand-in for a rigid body. */
export class Body extends Handle {
  readonly isBody = true;
  /** @internal Until it is removed or broken. */
  world?: object;
}

/** A rule that grows plants on a body. */
export class Cover extends Handle {
  readonly isCover = true;
}

/** @internal */
export function idOf(core: Core, handle: unknown, type: typeof Handle, name: string): number {
  if (!(handle instanceof type)) return refuse(name, handle, `a ${type.name}`);
  if (handle.core !== core) throw new EpiphyteError(`${name} belongs to another world`);
  return handle.id;
}

/** @internal A list of ids in scratch memory. */
export function idsOf(core: Core, handles: readonly unknown[], type: typeof Handle, name: string): number {
  return core.ids(handles.map((handle) => idOf(core, handle, type, name)));
}
