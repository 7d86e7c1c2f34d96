// One instanced draw: a part of a kind's model, at one level of detail and of one handedness.
import { Matrix4, Mesh, MeshDepthMaterial, MeshDistanceMaterial } from 'three';
import type { Camera, InstancedBufferGeometry, IUniform, Material, Object3D, WebGLRenderer } from 'three';
import { list } from '../input.js';
import type { Section } from './geometry.js';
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

export class Draw extends Mesh<InstancedBufferGeometry> {
  /** `prepare` readies the tables for a pass, and gives the count of instances that it sees in each slot. */
  constructor(
    private readonly section: Section,
    private readonly coat: Coat,
    private readonly prepare: (renderer: WebGLRenderer, camera: Camera, shadow: boolean) => Uint32Array,
  ) {
    super(section.geometry, coat.material);
    this.geometry.instanceCount = 0;
    this.customDepthMaterial = coat.depth;
    this.customDistanceMaterial = coat.distance;
    this.frustumCulled = this.matrixAutoUpdate = this.matrixWorldAutoUpdate = false;
  }

  place(placement: Matrix4): void {
    this.matrixWorld.copy(placement);
    if (this.coat.flips) this.matrixWorld.multiply(MIRROR);
  }

  override onBeforeRender(renderer: WebGLRenderer, _scene: Object3D, camera: Camera): void {
    this.#select(this.prepare(renderer, camera, false));
  }

  override onBeforeShadow(renderer: WebGLRenderer, _object: Object3D, _camera: Camera, shadowCamera: Camera): void {
    this.#select(this.prepare(renderer, shadowCamera, true));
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

  // Other draws may share the geometry.
  #select(counts: Uint32Array): void {
    const { start, count, slot } = this.section;
    this.geometry.setDrawRange(start, count);
    this.geometry.instanceCount = counts[slot] ?? 0;
  }
}
