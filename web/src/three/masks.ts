// Reads `epi_mask`: a channel of the surface's vertex colours, or an image of the file.
import type { BufferGeometry, Object3D } from 'three';
import type { CoverOptions } from '../descriptions.js';
import { Keys } from './keys.js';

/** What is used of `GLTFLoader`'s parser. */
export interface ImageParser {
  json: { images?: { name?: string }[] };
  textureLoader: unknown;
  loadImageSource(index: number, loader: never): Promise<{ image: unknown }>;
}

export type Images = Map<string, ImageData>;

/** By name, the images that masks name and that can be read. The loader skips those that no material uses. */
export async function loadMasks(scene: Object3D, parser: ImageParser): Promise<Images> {
  const names = new Set<string | undefined>();
  scene.traverse((node) => names.add(new Keys(node.name, node.userData).text('epi_mask')));
  const images: Images = new Map();
  for (const [index, { name }] of (parser.json.images ?? []).entries()) {
    if (!name || !names.delete(name)) continue;
    try {
      const image = (await parser.loadImageSource(index, parser.textureLoader as never)).image as ImageBitmap;
      const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
      canvas?.drawImage(image, 0, 0);
      if (canvas) images.set(name, canvas.getImageData(0, 0, image.width, image.height));
    } catch {
      // Each node that names it is warned of.
    }
  }
  return images;
}

/** Undefined if there is no such mask, or a surface lacks what it is read through. */
export function maskOf(
  name: string,
  surfaces: BufferGeometry[],
  images: Images,
): Pick<CoverOptions, 'mask' | 'vertexMask'> | undefined {
  const [, set, channel] = /^color_(\d)\.([rgba])$/.exec(name.toLowerCase()) ?? [];
  const attribute = !channel ? 'uv' : set === '0' ? 'color' : `color_${set}`;
  if (!surfaces.every((geometry) => geometry.hasAttribute(attribute))) return undefined;
  const read = (...components: number[]) =>
    surfaces.flatMap((geometry) => {
      const values = geometry.getAttribute(attribute);
      const ofPoint = (i: number) => components.map((k) => (k < values.itemSize ? values.getComponent(i, k) : 1));
      return Array.from({ length: values.count }, (_, i) => ofPoint(i)).flat();
    });
  if (channel) return { vertexMask: read('rgba'.indexOf(channel)) };
  const image = images.get(name);
  return image && { mask: { data: image.data, width: image.width, height: image.height, uvs: read(0, 1) } };
}
