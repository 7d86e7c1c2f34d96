// A table of the core as a texture, which is written straight from the module's memory.
import { DataTexture, FloatType, RGBAFormat, RGBAIntegerFormat, UnsignedIntType, type WebGLRenderer } from 'three';

// The widest texture that every WebGL 2 has.
const WIDTH = 2048;
const TEXEL_BYTES = 16;
// The last that every WebGL 2 has, which leaves the textures of materials bound.
const SPARE_UNIT = 31;

export class Table {
  readonly uniform: { value: DataTexture | null } = { value: null };
  #renderer?: WebGLRenderer;

  constructor(private readonly type: 'float' | 'integer') {}

  /** Makes room for `bytes` in this renderer, and says whether it still holds what was written. */
  reserve(renderer: WebGLRenderer, bytes: number): boolean {
    const old = this.uniform.value;
    const [had, needed] = [old?.image.height ?? 0, Math.max(Math.ceil(bytes / TEXEL_BYTES / WIDTH), 1)];
    // A restored context has forgotten the texture, and another renderer has missed its changes.
    const isKnown = renderer === this.#renderer && renderer.properties.has(old);
    if (isKnown && needed <= had) return true;
    if (isKnown || renderer !== this.#renderer) old?.dispose();
    const height =
      needed <= had ? had : Math.max(needed, Math.min(Math.ceil(1.5 * had), renderer.capabilities.maxTextureSize));
    const texture =
      this.type === 'float'
        ? new DataTexture(null, WIDTH, height, RGBAFormat, FloatType)
        : new DataTexture(null, WIDTH, height, RGBAIntegerFormat, UnsignedIntType);
    texture.source.dataReady = false;
    texture.needsUpdate = true;
    renderer.initTexture(texture);
    this.uniform.value = texture;
    this.#renderer = renderer;
    return false;
  }

  /** Copies whole texels into reserved room. With `addUpdateRange`, three.js would set up the texture again each time. */
  write(renderer: WebGLRenderer, at: number, { buffer, byteOffset, length }: Uint8Array): void {
    const gl = renderer.getContext() as WebGL2RenderingContext;
    const { state, properties } = renderer;
    const isFloat = this.type === 'float';
    const words = new (isFloat ? Float32Array : Uint32Array)(buffer as ArrayBuffer, byteOffset, length / 4);
    const [format, type] = isFloat ? [gl.RGBA, gl.FLOAT] : [gl.RGBA_INTEGER, gl.UNSIGNED_INT];
    state.activeTexture(gl.TEXTURE0 + SPARE_UNIT);
    state.bindTexture(
      gl.TEXTURE_2D,
      (properties.get(this.uniform.value) as { __webglTexture: WebGLTexture }).__webglTexture,
    );
    state.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, 0);
    state.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, 0);
    // The rest of a row, then whole rows, then the start of one.
    const [first, end] = [at / TEXEL_BYTES, (at + length) / TEXEL_BYTES];
    for (let texel = first; texel < end;) {
      const [x, y] = [texel % WIDTH, Math.floor(texel / WIDTH)];
      const width = Math.min(WIDTH - x, end - texel);
      const height = width < WIDTH ? 1 : Math.floor((end - texel) / WIDTH);
      gl.texSubImage2D(gl.TEXTURE_2D, 0, x, y, width, height, format, type, words, 4 * (texel - first));
      texel += width * height;
    }
  }

  dispose(): void {
    this.uniform.value?.dispose();
    this.uniform.value = null;
  }
}
