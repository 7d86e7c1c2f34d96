// All the draws of a layer, which share what materials and geometry they can.
import type { IUniform, Material, Matrix4, Object3D } from 'three';
import type { Kind } from '../handles.js';
import { Coat, Draw, type Prepare } from './draw.js';
import { slotOf } from './frame.js';
import { copy, join, narrow, type Label, type Section } from './geometry.js';
import type { ModelPart } from './model.js';

/** @internal How a kind is drawn. */
export interface Look extends Omit<Label, 'slot'> {
  kind: Kind;
  levels: Required<ModelPart>[][];
  shadows: { castShadow: boolean; receiveShadow: boolean };
}

/** @internal */
export class Draws {
  readonly #byKind = new Map<Kind, Draw[]>();
  #coats: Coat[] = [];
  /** Those that are yet to be joined. Older ones stay as they are, so that a new kind costs only its own size. */
  #fresh: Draw[] = [];

  constructor(
    private readonly layer: Object3D,
    private readonly uniforms: Record<string, IUniform>,
    private readonly prepare: Prepare,
  ) {}

  /** Makes a look's draws for decor that is mirrored, or for the rest. */
  add({ kind, levels, anchor, center, shadows }: Look, mirrored: boolean): void {
    const draws: Draw[] = [];
    levels.forEach((parts, level) => {
      const slot = slotOf(kind.index, level, Number(mirrored));
      for (const { geometry, material, matrix } of parts) {
        const whole = copy(geometry, { slot, anchor, center });
        const add = (section: Section, source: Material) => {
          const draw = new Draw(section, slot, this.#coatOf(source, matrix, mirrored, levels.length > 1), this.prepare);
          draws.push(Object.assign(draw, shadows, { layers: this.layer.layers }));
          this.layer.add(draw);
        };
        if (Array.isArray(material)) {
          // A mesh has only one `customDepthMaterial`, so each group needs a draw to cut out its own shadow.
          for (const { materialIndex = 0, ...group } of geometry.groups) {
            if (materialIndex in material) add(narrow(whole, group), material[materialIndex]);
          }
        } else {
          add(whole, material);
        }
      }
    });
    this.#byKind.set(kind, [...(this.#byKind.get(kind) ?? []), ...draws]);
    this.#fresh.push(...draws);
  }

  /** Frees what these kinds do not share with others. */
  remove(kinds: readonly Kind[]): void {
    const gone = new Set(kinds.flatMap((kind) => this.#byKind.get(kind) ?? []));
    for (const kind of kinds) this.#byKind.delete(kind);
    const kept = new Set([...this.#byKind.values()].flat().flatMap(({ geometry, coat }) => [geometry, coat]));
    for (const draw of gone) {
      draw.removeFromParent().dispose();
      for (const it of [draw.geometry, draw.coat]) if (!kept.has(it)) it.dispose();
    }
    this.#coats = this.#coats.filter((coat) => kept.has(coat));
    this.#fresh = this.#fresh.filter((draw) => !gone.has(draw));
  }

  /** Call it before each render. */
  place(placement: Matrix4): void {
    if (this.#fresh.length > 0) {
      join(this.#fresh.map(({ section }) => section));
      for (const draw of this.#fresh.splice(0)) draw.geometry = draw.section.geometry;
    }
    for (const draws of this.#byKind.values()) for (const draw of draws) draw.place(placement, this.layer.renderOrder);
  }

  #coatOf(material: Material, matrix: Matrix4, mirrored: boolean, dithers: boolean): Coat {
    let coat = this.#coats.find((each) => each.fits(material, matrix, mirrored, dithers));
    if (!coat) this.#coats.push((coat = new Coat(material, matrix, mirrored, dithers, this.uniforms)));
    return coat;
  }
}
