// Culling: a view in the core's terms, and the spans that it sees.
import type { Core } from './core.js';
import * as c from './generated/core.js';
import type { Kind } from './handles.js';
import { number, refuse, vector, type Matrix, type Vector } from './input.js';

/** One instanced draw. */
export interface Batch {
  kind: Kind;
  lod: number;
  /** It needs the other winding. */
  mirrored: boolean;
  /** Twelve for each instance: three axes, then the position. */
  matrices: Float32Array;
}

/** @internal Memory of the module that is used again in each frame. */
export class Block {
  address = 0;
  size = 0;

  constructor(private readonly core: Core) {}

  /** Growing loses what it held. */
  reserve(size: number): number {
    if (size > this.size) {
      const address = this.core.allocate(2 * size);
      this.release();
      this.address = address;
      this.size = 2 * size;
    }
    return this.address;
  }

  release(): void {
    if (!this.core.disposed) this.core.call.free(this.address);
    this.address = this.size = 0;
  }
}

/** @internal An `epi_view` in scratch memory. */
export function describeView(core: Core, viewProjection: ArrayLike<number>, minDepth: number): number {
  const view = core.describe(core.call.epi_init_view, c.epi_view.SIZE);
  const matrix = core.scratch(64);
  core.setFloats(matrix, viewProjection);
  core.call.epi_set_view_planes(view, matrix, minDepth);
  return view;
}

/** @internal Returns how many spans it left in the block. */
export function cullSpans(core: Core, view: number, spans: Block): number {
  const count = core.scratch(4);
  for (;;) {
    const capacity = Math.floor(spans.size / c.epi_span.SIZE);
    core.check(core.call.epi_cull(core.world, view, spans.address, capacity, count), false);
    if (core.u32(count) <= capacity) return core.u32(count);
    spans.reserve(core.u32(count) * c.epi_span.SIZE);
  }
}

/** @internal */
export function cull(
  core: Core,
  { viewProjection, eye, fov, alpha }: { viewProjection: Matrix; eye: Vector; fov?: number; alpha?: number },
  kindAt: (index: number) => Kind,
): Batch[] {
  const elements = 'elements' in viewProjection ? viewProjection.elements : viewProjection;
  if (elements.length !== 16) refuse('viewProjection', viewProjection, '16 numbers or a Matrix4');
  const view = describeView(core, elements, -1);
  const frame = view + c.epi_view.frame;
  core.setFloats(view + c.epi_view.eye, vector(eye, 'eye'));
  core.setNumber(frame + c.epi_frame.alpha, alpha, 'alpha', 0, 1);
  if (fov !== undefined) {
    core.setFloats(view + c.epi_view.lod_scale, [1 / Math.tan((number(fov, 'fov', 0.01, 179) * Math.PI) / 360)]);
  }

  const spans = new Block(core);
  try {
    const is = c.epi_batch;
    const count = cullSpans(core, view, spans);
    const batches = core.gather(is.SIZE, Infinity, (list, capacity, length) => {
      core.setU32(length, core.call.epi_batch_spans(spans.address, count, list, capacity, 0));
    });
    return batches.map((at) => {
      const floats = 12 * core.u32(at + is.instances + c.epi_range.count);
      const matrices = core.scratch(4 * floats);
      const first = spans.address + c.epi_span.SIZE * core.u32(at + is.spans + c.epi_range.first);
      const length = core.u32(at + is.spans + c.epi_range.count);
      core.check(core.call.epi_read_matrices(core.world, frame, first, length, matrices), false);
      return {
        kind: kindAt(core.u32(at + is.kind)),
        lod: core.bytes[at + is.lod],
        mirrored: !!core.bytes[at + is.mirrored],
        matrices: new Float32Array(core.bytes.buffer, matrices, floats).slice(),
      };
    });
  } finally {
    spans.release();
  }
}
