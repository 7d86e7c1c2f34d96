// Epiphyte: decor that rides rigid bodies and survives their destruction. Metres and seconds, right-handed.
import { Core } from './core.js';
import * as c from './generated/core.js';
import { EpiphyteError, noOthers, vector, type Vector } from './input.js';
import { World } from './world.js';

export type {
  Clearing,
  CoverOptions,
  DecorOptions,
  KindOptions,
  Part,
  Query,
  Space,
  Transform,
} from './descriptions.js';
export { Body, Cover, Kind, Shape, type Decor } from './handles.js';
export { EpiphyteError, type Matrix, type Pose, type Quaternion, type Span, type Tint, type Vector } from './input.js';
export type { Batch } from './view.js';
export { World, type BodyOptions, type BreakEvent, type DecorState, type Plant, type Stats } from './world.js';

export interface WorldOptions {
  /** Pulls falling orphans, and nothing else. */
  gravity?: Vector;
  /** How long they take to fade. By default 1.5. */
  fallSeconds?: number;
  /** Where `epiphyte.wasm` is, if it is not beside this script. */
  wasm?: URL | string;
}

const modules = new Map<string, WebAssembly.Module>();

async function read(url: URL | string): Promise<BufferSource> {
  if (String(url).startsWith('file:')) {
    const name = 'node:fs/promises'; // in a variable, so that bundlers leave it alone
    const files = (await import(/* @vite-ignore */ /* webpackIgnore: true */ name)) as {
      readFile: (url: URL) => Promise<BufferSource>;
    };
    return files.readFile(new URL(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.arrayBuffer();
}

async function compile(url: URL | string): Promise<WebAssembly.Module> {
  try {
    const module = modules.get(String(url)) ?? (await WebAssembly.compile(await read(url)));
    modules.set(String(url), module);
    return module;
  } catch (cause) {
    const cure = String(url).includes('/.vite/')
      ? "Add optimizeDeps: { exclude: ['epiphyte'] } to Vite's configuration"
      : 'If your bundler left it behind, pass the URL of epiphyte/epiphyte.wasm as `wasm`';
    throw new EpiphyteError(`createWorld: cannot load ${String(url)} (${String(cause)}). ${cure}`, { cause });
  }
}

/** Each world has a memory of its own, which `dispose` lets go of. */
export async function createWorld(options: WorldOptions = {}): Promise<World> {
  const { gravity, fallSeconds, wasm = new URL('./epiphyte.wasm', import.meta.url), ...others } = options;
  const core = new Core(await WebAssembly.instantiate(await compile(wasm), { Math: { sin: Math.sin, exp: Math.exp } }));
  return core.scope('createWorld', () => {
    noOthers(others, 'a world');
    const is = c.epi_world_desc;
    const at = core.describe(core.call.epi_init_world_desc, is.SIZE);
    const world = core.scratch(4);
    if (gravity) core.setFloats(at + is.gravity, vector(gravity, 'gravity'));
    core.setNumber(at + is.fall_seconds, fallSeconds, 'fallSeconds', 0);
    core.check(core.call.epi_create_world(at, world), false);
    core.world = core.u32(world);
    return new World(core);
  });
}
