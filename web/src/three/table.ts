// A table of the core as a texture. It has its own copy, which outlasts a lost context and the growth of the module's
// memory.
import { DataTexture, FloatType, RGBAFormat, RGBAIntegerFormat, UnsignedIntType, type WebGLRenderer } from 'three';

// The widest texture that every WebGL 2 has.
const WIDTH = 2048;
const TEXEL_BYTES = 16;
const ROW_BYTES = TEXEL_BYTES * WIDTH;
// The last that every WebGL 2 has, which leaves the textures of materials bound.
const SPARE_UNIT = 31;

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

  /** Uploads what this renderer lacks. */
  prepare(renderer: WebGLRenderer): void {
    const texture = this.uniform.value;
    // A restored context has forgotten the texture, and another renderer has missed its changes.
    if (renderer !== this.#renderer || !renderer.properties.has(texture)) {
      this.#renderer = renderer;
      texture.needsUpdate = true;
      renderer.initTexture(texture);
    } else if (this.#dirty.size > 0) {
      this.#uploadChanges(renderer);
    }
    this.#dirty.clear();
  }

  dispose(): void {
    this.uniform.value.dispose();
    this.#bytes = new Uint8Array(ROW_BYTES);
    this.uniform.value = this.#makeTexture();
  }

  // With `addUpdateRange`, three.js sets up the whole texture again, which takes as long as the upload.
  #uploadChanges(renderer: WebGLRenderer): void {
    const gl = renderer.getContext() as WebGL2RenderingContext;
    const { state, properties } = renderer;
    const texture = this.uniform.value;
    const [format, type] = this.type === 'float' ? [gl.RGBA, gl.FLOAT] : [gl.RGBA_INTEGER, gl.UNSIGNED_INT];
    state.activeTexture(gl.TEXTURE0 + SPARE_UNIT);
    state.bindTexture(gl.TEXTURE_2D, (properties.get(texture) as { __webglTexture: WebGLTexture }).__webglTexture);
    state.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, 0);
    state.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, 0);
    for (const [row, [low, high]] of this.#dirty) {
      const [x, width] = [(low % ROW_BYTES) / TEXEL_BYTES, (high - low) / TEXEL_BYTES];
      gl.texSubImage2D(gl.TEXTURE_2D, 0, x, row, width, 1, format, type, texture.image.data as Uint32Array, low / 4);
    }
  }

  #makeTexture(): DataTexture {
    const { buffer, length } = this.#bytes;
    return this.type === 'float'
      ? new DataTexture(new Float32Array(buffer), WIDTH, length / ROW_BYTES, RGBAFormat, FloatType)
      : new DataTexture(new Uint32Array(buffer), WIDTH, length / ROW_BYTES, RGBAIntegerFormat, UnsignedIntType);
  }
}
