// The meshes that a kind is drawn with, taken from a three.js object.
import { Box3, Matrix4, Vector3, type BufferGeometry, type Material, type Mesh, type Object3D } from 'three';
import { EpiphyteError, list, refuse } from '../input.js';

export interface ModelPart {
  geometry: BufferGeometry;
  material: Material | Material[];
  /** Where it is in the model. */
  matrix?: Matrix4;
}

/** A mesh, an object with meshes beneath it, or parts. An object's own transform is left out. */
export type Model = Object3D | ModelPart | readonly ModelPart[];

export const isMesh = (object: Object3D): object is Mesh => 'isMesh' in object;

export function partsOf(model: Model): Required<ModelPart>[] {
  const parts: Required<ModelPart>[] = [];
  const visit = (object: Object3D, matrix: Matrix4) => {
    if (isMesh(object)) parts.push({ geometry: object.geometry, material: object.material, matrix });
    for (const child of object.children) {
      if (child.matrixAutoUpdate) child.updateMatrix();
      if (child.visible) visit(child, matrix.clone().multiply(child.matrix));
    }
  };
  if ('isObject3D' in Object(model)) visit(model as Object3D, new Matrix4());
  else
    for (const part of list(model as ModelPart)) parts.push({ ...part, matrix: part.matrix?.clone() ?? new Matrix4() });

  if (parts.length === 0) throw new EpiphyteError('the model has no mesh');
  for (const { geometry, material } of parts as Partial<ModelPart>[]) {
    if (!geometry || !('isBufferGeometry' in Object(geometry)) || !geometry.hasAttribute('position'))
      refuse("a model's geometry", geometry, 'a BufferGeometry with positions');
    for (const each of list(material)) {
      if (!each || !('isMaterial' in Object(each))) refuse("a model's material", each, 'a Material');
      const shader = (each as { vertexShader?: string }).vertexShader;
      if ('isNodeMaterial' in each || shader?.includes('#include <project_vertex>') === false) {
        throw new EpiphyteError(`a ${each.type} must place its vertices with #include <project_vertex>`);
      }
    }
  }
  return parts;
}

/** The xyz of every vertex, in the model's frame. */
export function pointsOf({ geometry, matrix }: Pick<Required<ModelPart>, 'geometry' | 'matrix'>): Float32Array {
  const position = geometry.getAttribute('position');
  const points = new Float32Array(3 * position.count);
  const point = new Vector3();
  for (let i = 0; i < position.count; i++) {
    point
      .fromBufferAttribute(position, i)
      .applyMatrix4(matrix)
      .toArray(points, 3 * i);
  }
  return points;
}

export function boundsOf(parts: readonly Required<ModelPart>[]): Box3 {
  return parts.reduce((box, part) => box.union(new Box3().setFromArray(pointsOf(part))), new Box3());
}
