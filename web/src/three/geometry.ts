// The layer's own copies of geometry. Small ones are joined, which spares WebGL a binding for each draw.
import { BufferAttribute, InstancedBufferGeometry, type BufferGeometry, type Vector3 } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

/** What every vertex of a copy is told. As uniforms, these would keep kinds from sharing a material. */
export interface Label {
  /** Of the draw list. */
  slot: number;
  anchor: Vector3;
  center: Vector3;
}

/** The indices of a geometry that one draw uses, or without indices, the vertices. */
export interface Section {
  geometry: InstancedBufferGeometry;
  start: number;
  count: number;
}

// So that indices keep to 16 bits.
const MOST_JOINED_VERTICES = 65535;

const verticesOf = (geometry: BufferGeometry) => geometry.getAttribute('position').count;
const lengthOf = (geometry: BufferGeometry) => geometry.index?.count ?? verticesOf(geometry);

function repeat(values: number[], count: number): BufferAttribute {
  const array = new Float32Array(values.length * count);
  for (let at = 0; at < array.length; at += values.length) array.set(values, at);
  return new BufferAttribute(array, values.length);
}

/** With attributes of its own, disposing of it leaves the source's buffers alone. */
export function copy(source: BufferGeometry, { slot, anchor, center }: Label): Section {
  const geometry = new InstancedBufferGeometry().copy(source as InstancedBufferGeometry);
  geometry.morphAttributes = {};
  geometry.morphTargetsRelative = false;
  for (const [name, attribute] of Object.entries(geometry.attributes)) {
    if ('isInstancedBufferAttribute' in attribute) geometry.deleteAttribute(name);
  }
  geometry.setAttribute('epiAnchorAndSlot', repeat([...anchor.toArray(), slot], verticesOf(source)));
  geometry.setAttribute('epiCenter', repeat(center.toArray(), verticesOf(source)));
  const { start, count } = source.drawRange;
  return { geometry, start, count: Math.min(count, lengthOf(source) - start) };
}

/** As much of a copy as is in one of its groups. */
export function narrow(whole: Section, { start, count }: { start: number; count: number }): Section {
  const [first, end] = [Math.max(start, whole.start), Math.min(start + count, whole.start + whole.count)];
  return { geometry: whole.geometry, start: first, count: Math.max(end - first, 0) };
}

/** Geometries can be joined if this is the same for them. */
function layoutOf({ index, attributes }: BufferGeometry): string {
  const formats = Object.entries(attributes).map(([name, it]) =>
    [name, it.array.constructor.name, it.itemSize, it.normalized, 'gpuType' in it && it.gpuType].join(),
  );
  return [!index, ...formats.sort()].join(' ');
}

function sortIntoLots(geometries: Iterable<BufferGeometry>): BufferGeometry[][] {
  const lots: { layout: string; vertices: number; members: BufferGeometry[] }[] = [];
  for (const geometry of geometries) {
    const [layout, vertices] = [layoutOf(geometry), verticesOf(geometry)];
    let lot = lots.find((each) => each.layout === layout && each.vertices + vertices <= MOST_JOINED_VERTICES);
    if (!lot) lots.push((lot = { layout, vertices: 0, members: [] }));
    lot.vertices += vertices;
    lot.members.push(geometry);
  }
  return lots.map(({ members }) => members);
}

/** Moves the sections into as few geometries as it can. No other section may use theirs. */
export function join(sections: readonly Section[]): void {
  const moves = new Map<BufferGeometry, { to: InstancedBufferGeometry; before: number }>();
  for (const lot of sortIntoLots(new Set(sections.map(({ geometry }) => geometry)))) {
    if (lot.length === 1) continue;
    const { index, attributes } = mergeGeometries(lot);
    const to = Object.assign(new InstancedBufferGeometry(), { index, attributes });
    let before = 0;
    for (const geometry of lot) {
      moves.set(geometry, { to, before });
      before += lengthOf(geometry);
      geometry.dispose();
    }
  }
  for (const section of sections) {
    const move = moves.get(section.geometry);
    if (move) Object.assign(section, { geometry: move.to, start: section.start + move.before });
  }
}
