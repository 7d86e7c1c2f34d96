// What the shaders read in a frame: the tables of records and poses, the sway, and the list of what a pass sees.
import { Matrix4, Vector3, Vector4, type Camera, type WebGLRenderer } from 'three';
import type { Core } from '../core.js';
import * as c from '../generated/core.js';
import { Body, idOf } from '../handles.js';
import { number, vector, type Vector } from '../input.js';
import { Block, cullSpans, describeView } from '../view.js';
import { MAX_DISTURBANCES } from './material.js';
import { Table } from './table.js';

export interface Wind {
  /** Where it blows to. */
  direction: Vector3;
  /** 0 is still, 0.25 a light breeze, and 1 a gale. */
  strength: number;
  /** From 0, steady, to 1, which dies away between gusts. */
  gusts: number;
  /** m/s at which gusts travel. */
  gustSpeed: number;
  /** Metres from one gust to the next. */
  gustSize: number;
}

/** A sphere that bends swaying decor away from its centre. A strength of 1 lays grass flat. */
export interface Pusher {
  position: Vector;
  radius: number;
  strength: number;
}

/** @internal */
export interface Jolt {
  body: Body;
  velocityChange: Vector;
  time: number;
}

/** @internal */
export interface Moment {
  time: number;
  alpha: number;
  wind: Wind;
  pushers: readonly Pusher[];
  jolts: readonly Jolt[];
  distanceScale: number;
  lodFade: number;
  /** Of the main camera, whose choice of detail the shadows share. */
  eye: Vector3;
  lodScale: number;
}

// The origin jumps by this much, which keeps floats exact to a few hundredths of a millimetre near the camera.
const ORIGIN_STEP = 256;
const ROWS_AT_ONCE = 16384;
// Changes no further apart than this are copied as one, to spare calls to WebGL.
const ROWS_BRIDGED = 64;
const PAIR = 8;

/** @internal Where the draw list has a kind's instances at a level of detail. A `hand` of 1 is for those that are mirrored. */
export const slotOf = (kindIndex: number, level = 0, hand = 0): number =>
  2 * (kindIndex * c.EPI_MAX_LODS + level) + hand;

/** @internal */
export class Frame {
  readonly origin = new Vector3();
  /** The last pass's count of instances for each slot. */
  counts = new Uint32Array();
  readonly #records = new Table('integer');
  readonly #poses = new Table('float');
  readonly #list = new Table('integer');
  readonly uniforms = {
    epiRecords: this.#records.uniform,
    epiPoses: this.#poses.uniform,
    epiList: this.#list.uniform,
    epiEye: { value: new Vector4() },
    epi_sway: { value: new Float32Array(4 * c.EPI_SWAY_VECTORS) },
  };

  readonly #spans: Block;
  readonly #staging: Block;
  readonly #clip = new Matrix4();
  #moment?: Moment;
  #bend = 0;
  #isUploaded = false;

  constructor(private readonly core: Core) {
    this.#spans = new Block(core);
    this.#staging = new Block(core);
  }

  begin(moment: Moment): void {
    const { origin } = this;
    const { eye } = (this.#moment = moment);
    if (eye.distanceTo(origin) > ORIGIN_STEP)
      origin.copy(eye).divideScalar(ORIGIN_STEP).round().multiplyScalar(ORIGIN_STEP);
    this.uniforms.epiEye.value.set(eye.x - origin.x, eye.y - origin.y, eye.z - origin.z, 1 / moment.distanceScale);
    this.#isUploaded = false;
    this.#readSway(moment);
  }

  /** Lists what a camera sees, and uploads what the renderer lacks. `placement` takes the frame's coordinates to the scene's. */
  cull(renderer: WebGLRenderer, camera: Camera, placement: Matrix4, slots: number, shadow: boolean): void {
    const { core } = this;
    const moment = this.#moment;
    if (!moment) return;
    if (!this.#isUploaded) this.#upload(renderer, moment);
    this.#clip.multiplyMatrices(camera.matrixWorldInverse, placement).premultiply(camera.projectionMatrix);
    const is = c.epi_view;
    const view = describeView(core, this.#clip.elements, camera.reversedDepth ? 0 : -1);
    this.#setFrame(view + is.frame, moment);
    core.setFloats(view + is.eye, this.uniforms.epiEye.value.toArray().slice(0, 3));
    core.setNumber(view + is.lod_scale, moment.lodScale, "the camera's scale", 0);
    core.setNumber(view + is.lod_fade, shadow ? 0 : moment.lodFade, 'lodFade', 0, 1);
    core.setNumber(view + is.distance_scale, moment.distanceScale, 'distanceScale', 0);
    core.setFloats(view + is.bend, [this.#bend]);
    const spans = cullSpans(core, view, this.#spans);

    const list = this.#staging.reserve(PAIR * (2 * slots + 3 * spans + 1));
    const cursors = core.scratch(PAIR * slots);
    const length = core.call.epi_pack_draw_list(this.#spans.address, spans, slots, cursors, list);
    const bytes = core.bytes.subarray(list, list + PAIR * (length + (length % 2)));
    this.#list.reserve(renderer, bytes.length);
    this.#list.write(renderer, 0, bytes);
    if (this.counts.length !== slots) this.counts = new Uint32Array(slots);
    const { view: memory } = core;
    for (let slot = 0; slot < slots; slot++) this.counts[slot] = memory.getUint32(list + PAIR * slot + 4, true);
  }

  dispose(): void {
    for (const table of [this.#records, this.#poses, this.#list]) table.dispose();
    this.#spans.release();
    this.#staging.release();
  }

  #setFrame(at: number, { alpha }: Moment): void {
    this.core.setDoubles(at + c.epi_frame.origin, this.origin.toArray());
    this.core.setNumber(at + c.epi_frame.alpha, alpha, 'alpha', 0, 1);
  }

  #upload(renderer: WebGLRenderer, moment: Moment): void {
    const { core } = this;
    const { call, world } = core;
    const frame = core.scratch(c.epi_frame.SIZE);
    const stats = core.scratch(c.epi_stats.SIZE);
    this.#setFrame(frame, moment);
    call.epi_read_stats(world, stats, c.epi_stats.SIZE);
    this.#copyChanges(renderer, this.#records, c.epi_record.SIZE, core.u32(stats + c.epi_stats.records), {
      next: (range) => call.epi_next_changed_records(world, range),
      read: (range, rows) => call.epi_read_records(world, range, rows),
    });
    this.#copyChanges(renderer, this.#poses, c.epi_draw_pose.SIZE, core.u32(stats + c.epi_stats.poses), {
      next: (range) => call.epi_next_changed_poses(world, frame, range),
      read: (range, rows) => call.epi_read_poses(world, frame, range, rows),
    });
    call.epi_clear_changes(world, frame);
    this.#isUploaded = true;
  }

  #copyChanges(
    renderer: WebGLRenderer,
    table: Table,
    rowSize: number,
    length: number,
    { next, read }: { next: (range: number) => number; read: (range: number, rows: number) => number },
  ): void {
    const { core } = this;
    const changed = core.copy(new Uint32Array(2));
    const part = core.scratch(c.epi_range.SIZE);
    const copy = (first: number, end: number) => {
      for (; first < end; first += ROWS_AT_ONCE) {
        const count = Math.min(end - first, ROWS_AT_ONCE);
        const rows = this.#staging.reserve(count * rowSize);
        core.setU32(part + c.epi_range.first, first);
        core.setU32(part + c.epi_range.count, count);
        core.check(read(part, rows), false);
        table.write(renderer, first * rowSize, core.bytes.subarray(rows, rows + count * rowSize));
      }
    };
    const isHeld = table.reserve(renderer, length * rowSize);
    let [start, end] = [0, isHeld ? 0 : length];
    while (isHeld && next(changed)) {
      const first = core.u32(changed + c.epi_range.first);
      if (first - end > ROWS_BRIDGED) {
        copy(start, end);
        start = first;
      }
      end = first + core.u32(changed + c.epi_range.count);
    }
    copy(start, end);
  }

  #readSway({ time, wind, pushers, jolts }: Moment): void {
    const { core } = this;
    const is = c.epi_sway_desc;
    const at = core.describe(core.call.epi_init_sway_desc, is.SIZE);
    core.setDoubles(at + is.origin, this.origin.toArray());
    core.setDoubles(at + is.seconds, [number(time, 'time')]);
    core.setFloats(at + is.wind + c.epi_wind.direction, vector(wind.direction, 'wind.direction'));
    core.setNumber(at + is.wind + c.epi_wind.strength, wind.strength, 'wind.strength', 0);
    core.setNumber(at + is.wind + c.epi_wind.gusts, wind.gusts, 'wind.gusts', 0, 1);
    core.setNumber(at + is.wind + c.epi_wind.gust_speed, wind.gustSpeed, 'wind.gustSpeed');
    core.setNumber(at + is.wind + c.epi_wind.gust_size, wind.gustSize, 'wind.gustSize', 0);

    const fill = <T>(
      all: readonly T[],
      size: number,
      list: number,
      count: number,
      set: (to: number, it: T) => void,
    ) => {
      const heeded = all.slice(0, MAX_DISTURBANCES);
      const first = core.scratch(size * heeded.length);
      core.setU32(at + list, first);
      core.setU32(at + count, heeded.length);
      for (const [i, each] of heeded.entries()) set(first + i * size, each);
    };
    fill(pushers, c.epi_pusher.SIZE, is.pushers, is.pusher_count, (to, pusher) => {
      core.setDoubles(to + c.epi_pusher.position, vector(pusher.position, "a pusher's position"));
      core.setFloats(to + c.epi_pusher.radius, [number(pusher.radius, "a pusher's radius", 0)]);
      core.setFloats(to + c.epi_pusher.strength, [number(pusher.strength, "a pusher's strength")]);
    });
    fill(jolts, c.epi_jolt.SIZE, is.jolts, is.jolt_count, (to, jolt) => {
      core.setId(to + c.epi_jolt.body, idOf(core, jolt.body, Body, 'body'));
      core.setFloats(to + c.epi_jolt.velocity_change, vector(jolt.velocityChange, 'velocityChange'));
      core.setFloats(to + c.epi_jolt.age, [time - jolt.time]);
    });

    const sway = core.scratch(c.epi_sway.SIZE);
    core.check(core.call.epi_read_sway(core.world, at, sway), false);
    this.uniforms.epi_sway.value.set(
      new Float32Array(core.bytes.buffer, sway + c.epi_sway.vectors, 4 * c.EPI_SWAY_VECTORS),
    );
    this.#bend = core.f32(sway + c.epi_sway.bend);
  }
}
