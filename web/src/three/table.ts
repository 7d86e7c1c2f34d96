// A table of the core as a texture. It has its own copy, which outlasts a lost context and the growth of the module's
// memory.
import { DataTexture, FloatType, RGBAFormat, RGBAIntegerFormat, UnsignedIntType, type WebGLRenderer } from 'three';

// The widest texture that every WebGL 2 has.
const WIDTH = 2048;
const ROW_BYTES = 16 * WIDTH;

export class Table {
  readonly uniform: { value: DataTexture };
  #bytes = new Uint8Array(ROW_BYTES);
  /** For each row that has changed, its first such byte and its end. */
  readonly #dirty = new Map<number, [number, number]>();
  #renderer?: WebGLRenderer;

  constructor(private readonly type: 'float' | 'integer') {
    this.uniform = { value: this.#makeTexture() };
  }

  write(at: number, source: Uint8Array): void {
    const end = at + source.length;
    if (end > this.#bytes.length) {
      const old = this.#bytes;
      this.#bytes = new Uint8Array(Math.ceil(Math.max(end, 1.5 * old.length) / ROW_BYTES) * ROW_BYTES);
      this.#bytes.set(old);
      this.uniform.value.dispose();
      this.uniform.value = this.#makeTexture();
    }
    this.#bytes.set(source, at);
    for (let row = Math.floor(at / ROW_BYTES); row * ROW_BYTES < end; row++) {
      const [low, high] = this.#dirty.get(row) ?? [Infinity, 0];
      const first = Math.max(at, row * ROW_BYTES);
      this.#dirty.set(row, [Math.min(low, first), Math.max(high, Math.min(end, (row + 1) * ROW_BYTES))]);
    }
  }

  /** Call it just before a draw, which then uploads what this renderer lacks. */
  prepare(renderer: WebGLRenderer): void {
    const texture = this.uniform.value;
    // A restored context has forgotten the texture, and another renderer has missed its changes.
    if (renderer !== this.#renderer || !renderer.properties.has(texture)) {
      this.#renderer = renderer;
      texture.clearUpdateRanges();
    } else if (this.#dirty.size > 0) {
      for (const [low, high] of this.#dirty.values()) texture.addUpdateRange(low / 4, (high - low) / 4);
    } else {
      return;
    }
    this.#dirty.clear();
    texture.needsUpdate = true;
  }

  dispose(): void {
    this.uniform.value.dispose();
    this.#bytes = new Uint8Array(ROW_BYTES);
    this.uniform.value = this.#makeTexture();
  }

  #makeTexture(): DataTexture {
    const { buffer, length } = this.#bytes;
    return this.type === 'float'
      ? new DataTexture(new Float32Array(buffer), WIDTH, length / ROW_BYTES, RGBAFormat, FloatType)
      : new DataTexture(new Uint32Array(buffer), WIDTH, length / ROW_BYTES, RGBAIntegerFormat, UnsignedIntType);
  }
}
