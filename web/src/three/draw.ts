// One instanced draw: a part of a kind's model, at one level of detail and of one handedness.
import {
  BufferAttribute,
  InstancedBufferGeometry,
  Matrix4,
  Mesh,
  MeshDepthMaterial,
  MeshDistanceMaterial,
} from 'three';
import type { BufferGeometry, Camera, IUniform, Material, Object3D, WebGLRenderer } from 'three';
import { list } from '../input.js';
import { deriveMaterial } from './material.js';
import type { ModelPart } from './model.js';

const MIRROR = new Matrix4().makeScale(-1, 1, 1);

/** The materials for a part. Levels that are alike share them, so that three.js sets their uniforms once for all. */
export class Coat {
  readonly material: Material | Material[];
  readonly depth: Material;
  readonly distance: Material;
  readonly flips: boolean;

  constructor(
    private readonly part: Required<ModelPart>,
    mirrored: boolean,
    shared: Record<string, IUniform>,
    dithers: boolean,
  ) {
    this.flips = mirrored !== part.matrix.determinant() < 0;
    const uniforms = { ...shared, epiPart: { value: part.matrix }, epiHand: { value: this.flips ? -1 : 1 } };
    const derive = (material: Material) => deriveMaterial(material, uniforms, dithers);
    this.material = Array.isArray(part.material) ? part.material.map(derive) : derive(part.material);
    this.depth = deriveMaterial(new MeshDepthMaterial(), uniforms, false);
    this.distance = deriveMaterial(new MeshDistanceMaterial(), uniforms, false);
  }

  fits({ material, matrix }: Required<ModelPart>): boolean {
    return material === this.part.material && matrix.equals(this.part.matrix);
  }

  dispose(): void {
    for (const material of [...list(this.material), this.depth, this.distance]) material.dispose();
  }
}

/** A slot is two for each level of detail, of which the second is mirrored. */
export class Draw extends Mesh<InstancedBufferGeometry> {
  /** `prepare` readies the tables for a pass, and says how many instances it sees. */
  constructor(
    geometry: BufferGeometry,
    private readonly coat: Coat,
    slot: number,
    private readonly prepare: (renderer: WebGLRenderer, camera: Camera, shadow: boolean) => number,
  ) {
    super(ownGeometry(geometry, slot), coat.material);
    this.customDepthMaterial = coat.depth;
    this.customDistanceMaterial = coat.distance;
    this.frustumCulled = this.matrixAutoUpdate = this.matrixWorldAutoUpdate = false;
  }

  place(placement: Matrix4): void {
    this.matrixWorld.copy(placement);
    if (this.coat.flips) this.matrixWorld.multiply(MIRROR);
  }

  override onBeforeRender(renderer: WebGLRenderer, _scene: Object3D, camera: Camera): void {
    this.geometry.instanceCount = this.prepare(renderer, camera, false);
  }

  override onBeforeShadow(renderer: WebGLRenderer, _object: Object3D, _camera: Camera, shadowCamera: Camera): void {
    this.geometry.instanceCount = this.prepare(renderer, shadowCamera, true);
  }

  override updateMatrixWorld(): void {
    // The layer places it.
  }

  override raycast(): void {
    // The layer picks.
  }

  override dispose(): void {
    this.removeFromParent();
    this.geometry.dispose();
    this.coat.dispose();
    super.dispose();
  }
}

// With attributes of its own, disposing of it leaves the source's buffers alone.
function ownGeometry(source: BufferGeometry, slot: number): InstancedBufferGeometry {
  const geometry = new InstancedBufferGeometry().copy(source as InstancedBufferGeometry);
  geometry.morphAttributes = {};
  for (const [name, attribute] of Object.entries(geometry.attributes)) {
    if ('isInstancedBufferAttribute' in attribute) geometry.deleteAttribute(name);
  }
  const slots = new Float32Array(geometry.getAttribute('position').count).fill(slot);
  geometry.setAttribute('epiSlot', new BufferAttribute(slots, 1));
  geometry.instanceCount = 0;
  return geometry;
}
