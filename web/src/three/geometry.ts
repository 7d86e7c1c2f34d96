// The layer's own copies of geometry. Those of one material are joined, which spares WebGL a binding for each draw.
import { BufferAttribute, InstancedBufferGeometry, type BufferGeometry } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

/** Geometry, and the slot of the draw list that says where its instances are. */
export interface Source {
  geometry: BufferGeometry;
  slot: number;
}

/** The indices of a geometry that are one source's, or without indices, the vertices. */
export interface Section {
  geometry: InstancedBufferGeometry;
  start: number;
  count: number;
  slot: number;
}

const lengthOf = (geometry: BufferGeometry) => (geometry.index ?? geometry.getAttribute('position')).count;

// With attributes of its own, disposing of it leaves the source's buffers alone.
function copy({ geometry: source, slot }: Source): Section {
  const geometry = new InstancedBufferGeometry().copy(source as InstancedBufferGeometry);
  geometry.morphAttributes = {};
  geometry.morphTargetsRelative = false;
  for (const [name, attribute] of Object.entries(geometry.attributes)) {
    if ('isInstancedBufferAttribute' in attribute) geometry.deleteAttribute(name);
  }
  const slots = new Float32Array(geometry.getAttribute('position').count).fill(slot);
  geometry.setAttribute('epiSlot', new BufferAttribute(slots, 1));
  const { start, count } = source.drawRange;
  return { geometry, start, count: Math.min(count, lengthOf(source) - start), slot };
}

/** Geometries can be joined if this is the same for them. */
function layoutOf({ index, attributes }: BufferGeometry): string {
  const formats = Object.entries(attributes).map(([name, it]) =>
    [name, it.array.constructor.name, it.itemSize, it.normalized, 'gpuType' in it && it.gpuType].join(),
  );
  return [!index, ...formats.sort()].join(' ');
}

function join(sections: readonly Section[]): void {
  const merged = mergeGeometries(sections.map(({ geometry }) => geometry));
  const joined = Object.assign(new InstancedBufferGeometry(), { index: merged.index, attributes: merged.attributes });
  let before = 0;
  for (const section of sections) {
    section.start += before;
    before += lengthOf(section.geometry);
    section.geometry = joined;
  }
}

/** A section for each group of a mesh that has several materials. */
export function groupsOf(source: Source): { section: Section; materialIndex: number }[] {
  const whole = copy(source);
  return source.geometry.groups.map(({ start, count, materialIndex = 0 }) => {
    const [first, end] = [Math.max(start, whole.start), Math.min(start + count, whole.start + whole.count)];
    return { section: { ...whole, start: first, count: Math.max(end - first, 0) }, materialIndex };
  });
}

/** A section for each source. */
export function sectionsOf(sources: readonly Source[]): Section[] {
  const sections = sources.map(copy);
  const alike = new Map<string, Section[]>();
  for (const section of sections) {
    const layout = layoutOf(section.geometry);
    alike.set(layout, [...(alike.get(layout) ?? []), section]);
  }
  for (const list of alike.values()) if (list.length > 1) join(list);
  return sections;
}
