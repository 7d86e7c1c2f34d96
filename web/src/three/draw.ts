// One instanced draw: a part of a kind's model, at one level of detail and of one handedness.
import { Matrix4, Mesh, MeshDepthMaterial, MeshDistanceMaterial } from 'three';
import type { Camera, InstancedBufferGeometry, IUniform, Material, Object3D, WebGLRenderer } from 'three';
import type { Section } from './geometry.js';
import { deriveMaterial } from './material.js';

const MIRROR = new Matrix4().makeScale(-1, 1, 1);
const NOTHING = new Uint32Array();

/** The materials for a part. Parts that are alike share them, so that three.js sets their uniforms once for all. */
export class Coat {
  readonly material: Material;
  readonly depth: Material;
  readonly distance: Material;
  readonly flips: boolean;

  constructor(
    private readonly source: Material,
    private readonly matrix: Matrix4,
    private readonly mirrored: boolean,
    private readonly dithers: boolean,
    shared: Record<string, IUniform>,
  ) {
    this.flips = mirrored !== matrix.determinant() < 0;
    const uniforms = { ...shared, epiPart: { value: matrix }, epiHand: { value: this.flips ? -1 : 1 } };
    this.material = deriveMaterial(source, uniforms, dithers);
    this.depth = deriveMaterial(new MeshDepthMaterial(), uniforms, false);
    this.distance = deriveMaterial(new MeshDistanceMaterial(), uniforms, false);
  }

  fits(material: Material, matrix: Matrix4, mirrored: boolean, dithers: boolean): boolean {
    return (
      material === this.source && mirrored === this.mirrored && dithers === this.dithers && matrix.equals(this.matrix)
    );
  }

  dispose(): void {
    for (const material of [this.material, this.depth, this.distance]) material.dispose();
  }
}

/** Readies the tables for a pass, and gives the count of instances that it sees in each slot. */
export type Prepare = (renderer: WebGLRenderer, camera: Camera, shadow: boolean) => Uint32Array;

export class Draw extends Mesh<InstancedBufferGeometry> {
  constructor(
    readonly section: Section,
    private readonly slot: number,
    readonly coat: Coat,
    private readonly prepare: Prepare,
  ) {
    super(section.geometry, coat.material);
    this.geometry.instanceCount = 0;
    this.customDepthMaterial = coat.depth;
    this.customDistanceMaterial = coat.distance;
    this.frustumCulled = this.matrixAutoUpdate = this.matrixWorldAutoUpdate = false;
  }

  place(placement: Matrix4, renderOrder: number): void {
    this.renderOrder = renderOrder;
    this.matrixWorld.copy(placement);
    if (this.coat.flips) this.matrixWorld.multiply(MIRROR);
  }

  override onBeforeRender(renderer: WebGLRenderer, _scene: Object3D, camera: Camera): void {
    this.#select(this.prepare(renderer, camera, false));
  }

  override onBeforeShadow(renderer: WebGLRenderer, _object: Object3D, camera: Camera, shadowCamera: Camera): void {
    // three.js has updated the layer only if the camera sees it.
    this.#select(this.layers.test(camera.layers) ? this.prepare(renderer, shadowCamera, true) : NOTHING);
  }

  override updateMatrixWorld(): void {
    // The layer places it.
  }

  override raycast(): void {
    // The layer picks.
  }

  // Other draws may share the geometry.
  #select(counts: Uint32Array): void {
    const { start, count } = this.section;
    this.geometry.setDrawRange(start, count);
    this.geometry.instanceCount = counts[this.slot] ?? 0;
  }
}
