// The moves of a step, which are checked as they come and handed to the core together, before its next call.
import type { Core } from './core.js';
import * as c from './generated/core.js';
import type { Body } from './handles.js';
import type { Quaternion, Vector } from './input.js';

const CAPACITY = 256;
const { SIZE } = c.epi_move;
const BODY = c.epi_move.body;
const POSITION = c.epi_move.pose + c.epi_pose.position;
const ROTATION = c.epi_move.pose + c.epi_pose.rotation;

const isNumber = (value: unknown) => typeof value === 'number';

/** @internal */
export class Moves {
  #count = 0;
  readonly #bytes = new Uint8Array(CAPACITY * SIZE);
  readonly #words = new Uint32Array(this.#bytes.buffer);
  readonly #floats = new Float32Array(this.#bytes.buffer);
  readonly #doubles = new Float64Array(this.#bytes.buffer);
  readonly #address: number;

  constructor(private readonly core: Core) {
    this.#address = core.allocate(this.#bytes.length);
  }

  /**
   * Takes only a move of a living body that the core is sure to accept, and says whether it did. It reads the numbers
   * itself, since each that is passed to a function may be put on the heap.
   */
  add(body: Body, to: Vector, turn: Quaternion): boolean {
    let x, y, z, i, j, k, w;
    if ('x' in to) ({ x, y, z } = to);
    else if (to.length === 3) ({ 0: x, 1: y, 2: z } = to);
    else return false;
    if ('x' in turn) ({ x: i, y: j, z: k, w } = turn);
    else if (turn.length === 4) ({ 0: i, 1: j, 2: k, 3: w } = turn);
    else return false;
    const areNumbers =
      isNumber(x) && isNumber(y) && isNumber(z) && isNumber(i) && isNumber(j) && isNumber(k) && isNumber(w);
    const isSure = areNumbers && x * x + y * y + z * z < 1e16 && Math.abs(i * i + j * j + k * k + w * w - 1) < 0.1;
    if (!isSure) return false;
    if (this.#count === CAPACITY) this.flush();
    const at = this.#count++ * SIZE;
    const id = (at + BODY) >> 2;
    const position = (at + POSITION) >> 3;
    const rotation = (at + ROTATION) >> 2;
    this.#words[id] = body.index;
    this.#words[id + 1] = body.generation;
    this.#doubles[position] = x;
    this.#doubles[position + 1] = y;
    this.#doubles[position + 2] = z;
    this.#floats[rotation] = i;
    this.#floats[rotation + 1] = j;
    this.#floats[rotation + 2] = k;
    this.#floats[rotation + 3] = w;
    return true;
  }

  flush(): void {
    const { core } = this;
    const count = this.#count;
    if (count === 0) return;
    this.#count = 0;
    core.bytes.set(this.#bytes.subarray(0, count * SIZE), this.#address);
    core.check(core.call.epi_move_bodies(core.world, this.#address, count), false);
  }
}
