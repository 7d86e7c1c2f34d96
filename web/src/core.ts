// One instance of the WebAssembly module: its memory, its one world, and the reading and writing of structs.
import * as c from './generated/core.js';
import { EpiphyteError, number, quaternion, refuse, vector, type Pose, type Triple } from './input.js';
import { Moves } from './moves.js';

interface Exports extends c.Functions {
  memory: WebAssembly.Memory;
  _initialize: () => void;
  malloc: (size: number) => number;
  free: (address: number) => void;
}

// An id is one number: its generation, and then an index with room for more decor than the memory has.
const INDICES = 2 ** 26;

/** The index of an id: small, and unique among the living. */
export const indexOf = (id: number): number => id % INDICES;
export const generationOf = (id: number): number => Math.floor(id / INDICES);

/** @internal */
export class Core {
  /** The address of the `epi_world`. */
  world = 0;
  readonly moves: Moves;
  #exports?: Exports;
  #bytes = new Uint8Array();
  #view = new DataView(this.#bytes.buffer);
  readonly #temporary: number[] = [];

  constructor(instance: WebAssembly.Instance) {
    this.#exports = instance.exports as unknown as Exports;
    this.#exports._initialize();
    this.moves = new Moves(this);
  }

  get call(): Exports {
    if (!this.#exports) throw new EpiphyteError('this world has been disposed of');
    return this.#exports;
  }

  get disposed(): boolean {
    return !this.#exports;
  }

  /** Any call may grow the memory, which empties older views, so never keep one. */
  get bytes(): Uint8Array {
    if (this.#bytes.length === 0) this.#renewViews();
    return this.#bytes;
  }

  get view(): DataView {
    if (this.#bytes.length === 0) this.#renewViews();
    return this.#view;
  }

  #renewViews(): void {
    this.#bytes = new Uint8Array(this.call.memory.buffer);
    this.#view = new DataView(this.#bytes.buffer);
  }

  dispose(): void {
    this.#exports = undefined;
    this.#bytes = new Uint8Array();
    this.#view = new DataView(this.#bytes.buffer);
  }

  allocate(size: number): number {
    const address = size < 2 ** 31 ? this.call.malloc(Math.max(size, 1)) : 0;
    if (!address) throw new EpiphyteError(`out of memory, asking for ${size} bytes`);
    return address;
  }

  /** Runs `work`, and then frees what it took from `scratch`. An error gains `action` as its prefix. */
  scope<T>(action: string, work: () => T): T {
    const mark = this.#temporary.length;
    try {
      this.moves.flush();
      return work();
    } catch (error) {
      if (error instanceof EpiphyteError) throw new EpiphyteError(`${action}: ${error.message}`);
      throw error;
    } finally {
      for (const address of this.#temporary.splice(mark)) this.call.free(address);
    }
  }

  scratch(size: number): number {
    const address = this.allocate(size);
    this.#temporary.push(address);
    return address;
  }

  /** Scratch that `work` passes to `lasting` lives as long as the world, unless `work` throws. */
  keep<T>(work: (lasting: (address: number) => number) => T): T {
    const kept: number[] = [];
    const result = work((address) => (kept.push(address), address));
    for (const address of kept) this.#temporary.splice(this.#temporary.lastIndexOf(address), 1);
    return result;
  }

  /** Scratch for descriptions, each with its defaults. */
  describe(init: (address: number, size: number) => number, size: number, count = 1): number {
    const address = this.scratch(size * count);
    for (let i = 0; i < count; i++) init(address + i * size, size);
    return address;
  }

  copy(array: ArrayBufferView): number {
    const address = this.scratch(array.byteLength);
    this.bytes.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), address);
    return address;
  }

  /** Throws for a bad status. `placed` is for a call that changes the world, which then says where it went wrong. */
  check(status: number, placed = true): void {
    if (status === c.EPI_OK) return;
    let [name, place] = ['', ''];
    if (placed) {
      const failure = this.scratch(c.epi_failure.SIZE);
      this.call.epi_read_failure(this.world, failure, c.epi_failure.SIZE);
      name = this.text(this.u32(failure + c.epi_failure.list));
      if (name) place = ` (${name}, entry ${this.u32(failure + c.epi_failure.entry)})`;
    }
    if (status === c.EPI_STALE_ID && name === 'surface')
      throw new EpiphyteError('it needs a body with a shape, or a surface that has not been removed');
    const stale = status === c.EPI_STALE_ID && 'something that it names has been removed, or never existed';
    throw new EpiphyteError((stale || this.text(this.call.epi_status_text(status))) + place);
  }

  text(address: number): string {
    return new TextDecoder().decode(this.bytes.subarray(address, this.bytes.indexOf(0, address)));
  }

  u32(at: number): number {
    return this.view.getUint32(at, true);
  }

  f32(at: number): number {
    return this.view.getFloat32(at, true);
  }

  floats(at: number, count: number): number[] {
    return [...new Float32Array(this.bytes.buffer, at, count)];
  }

  point(at: number): Triple {
    return [...new Float64Array(this.bytes.buffer, at, 3)] as Triple;
  }

  /** 0 for a null id. */
  id(at: number): number {
    const generation = this.u32(at + 4);
    return generation && generation * INDICES + this.u32(at);
  }

  /** An `epi_transform` as a 4x4 matrix. */
  matrix(at: number): number[] {
    const axis = (i: number) => [...this.floats(at + c.epi_transform.basis + 12 * i, 3), 0];
    return [...axis(0), ...axis(1), ...axis(2), ...this.point(at + c.epi_transform.position), 1];
  }

  setU32(at: number, value: number): void {
    this.view.setUint32(at, value, true);
  }

  /** Leaves the default where there is no value. */
  setNumber(at: number, value: number | undefined, name: string, low?: number, high?: number): void {
    if (value !== undefined) this.view.setFloat32(at, number(value, name, low, high), true);
  }

  setFloats(at: number, values: ArrayLike<number>): void {
    const { view } = this;
    for (let i = 0; i < values.length; i++) view.setFloat32(at + 4 * i, values[i], true);
  }

  setDoubles(at: number, values: ArrayLike<number>): void {
    const { view } = this;
    for (let i = 0; i < values.length; i++) view.setFloat64(at + 8 * i, values[i], true);
  }

  setId(at: number, id: number, name = 'decor'): void {
    if (!Number.isSafeInteger(id) || id < INDICES) refuse(name, id, 'an id that this world gave');
    this.setU32(at, indexOf(id));
    this.setU32(at + 4, generationOf(id));
  }

  ids(ids: readonly number[]): number {
    const address = this.scratch(8 * ids.length);
    ids.forEach((id, i) => {
      this.setId(address + 8 * i, id);
    });
    return address;
  }

  setPose(at: number, pose: Pose): void {
    if (pose.position) this.setDoubles(at + c.epi_pose.position, vector(pose.position, 'position'));
    if (pose.quaternion) this.setFloats(at + c.epi_pose.rotation, quaternion(pose.quaternion));
  }

  /** Makes a call that fills a list and counts it, again if it lacked room. Returns each entry's address. */
  gather(size: number, limit: number, fill: (list: number, capacity: number, count: number) => void): number[] {
    const count = this.scratch(4);
    for (let capacity = Math.min(limit, 64); ;) {
      const address = this.scratch(size * capacity);
      fill(address, capacity, count);
      const length = Math.min(this.u32(count), limit);
      if (length <= capacity) return Array.from({ length }, (_, i) => address + i * size);
      capacity = length;
    }
  }
}
