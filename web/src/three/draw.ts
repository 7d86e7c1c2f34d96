// One instanced draw: a part of a kind's model, at one level of detail and of one handedness.
import { InstancedBufferGeometry, Matrix4, Mesh, MeshDepthMaterial, MeshDistanceMaterial } from 'three';
import type { BufferGeometry, Camera, IUniform, Material, Object3D, WebGLRenderer } from 'three';
import { list } from '../input.js';
import { deriveMaterial } from './material.js';
import type { ModelPart } from './model.js';

const MIRROR = new Matrix4().makeScale(-1, 1, 1);

/** A slot is two for each level of detail, of which the second is mirrored. */
export class Draw extends Mesh<InstancedBufferGeometry> {
  readonly #hand: number;

  /** `prepare` readies the tables for a pass, and says how many instances it sees. */
  constructor(
    part: Required<ModelPart>,
    slot: number,
    shared: Record<string, IUniform>,
    dithers: boolean,
    private readonly prepare: (renderer: WebGLRenderer, camera: Camera, shadow: boolean) => number,
  ) {
    const hand = (slot % 2 === 1) !== part.matrix.determinant() < 0 ? -1 : 1;
    const uniforms = { ...shared, epiSlot: { value: slot }, epiPart: { value: part.matrix }, epiHand: { value: hand } };
    const derive = (material: Material) => deriveMaterial(material, uniforms, dithers);
    super(ownGeometry(part.geometry), Array.isArray(part.material) ? part.material.map(derive) : derive(part.material));
    this.#hand = hand;
    this.customDepthMaterial = deriveMaterial(new MeshDepthMaterial(), uniforms, false);
    this.customDistanceMaterial = deriveMaterial(new MeshDistanceMaterial(), uniforms, false);
    this.frustumCulled = this.matrixAutoUpdate = this.matrixWorldAutoUpdate = false;
  }

  place(placement: Matrix4): void {
    this.matrixWorld.copy(placement);
    if (this.#hand < 0) this.matrixWorld.multiply(MIRROR);
  }

  override onBeforeRender(renderer: WebGLRenderer, _scene: Object3D, camera: Camera): void {
    this.geometry.instanceCount = this.prepare(renderer, camera, false);
  }

  override onBeforeShadow(renderer: WebGLRenderer, _object: Object3D, _camera: Camera, shadowCamera: Camera): void {
    this.geometry.instanceCount = this.prepare(renderer, shadowCamera, true);
  }

  override raycast(): void {
    // The layer picks.
  }

  override dispose(): void {
    this.removeFromParent();
    this.geometry.dispose();
    for (const material of [...list(this.material), this.customDepthMaterial, this.customDistanceMaterial]) {
      material?.dispose();
    }
    super.dispose();
  }
}

// With attributes of its own, disposing of it leaves the source's buffers alone.
function ownGeometry(source: BufferGeometry): InstancedBufferGeometry {
  const geometry = new InstancedBufferGeometry().copy(source as InstancedBufferGeometry);
  geometry.morphAttributes = {};
  for (const [name, attribute] of Object.entries(geometry.attributes)) {
    if ('isInstancedBufferAttribute' in attribute) geometry.deleteAttribute(name);
  }
  geometry.instanceCount = 0;
  return geometry;
}
