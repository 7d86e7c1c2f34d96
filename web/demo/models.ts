// The grove's models, made from three.js's own geometries.
import * as THREE from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

export const random = (low: number, high: number) => low + (high - low) * THREE.MathUtils.seededRandom();
THREE.MathUtils.seededRandom(7);

const solid = (color: number) => new THREE.MeshLambertMaterial({ color, flatShading: true });
export const bark = solid(0x7a5a3c);
export const palmBark = solid(0xa08458);
export const frondMaterial = new THREE.MeshLambertMaterial({ color: 0x3f9a3c, side: THREE.DoubleSide });
const grassMaterial = new THREE.MeshLambertMaterial({ vertexColors: true });

/** Blades with two faces, whose normals point up so that a meadow is lit as its ground is. */
export function tuft(blades: number, width: number): THREE.Mesh {
  const [positions, colors]: number[][] = [[], []];
  for (let i = 0; i < blades; i++) {
    const turn = new THREE.Matrix4().makeRotationY(i * 2.4);
    const out = random(0.03, 0.2);
    const corners = [
      [-width, 0, out],
      [width, 0, out],
      [0, random(0.25, 0.5), out + random(0.03, 0.16)],
    ];
    for (const corner of [0, 1, 2, 1, 0, 2]) {
      positions.push(...new THREE.Vector3(...corners[corner]).applyMatrix4(turn));
      colors.push(...(corner === 2 ? [0.42, 0.62, 0.14] : [0.1, 0.24, 0.04]));
    }
  }
  const geometry = new THREE.BufferGeometry()
    .setAttribute('position', new THREE.Float32BufferAttribute(positions, 3))
    .setAttribute('color', new THREE.Float32BufferAttribute(colors, 3))
    .setAttribute(
      'normal',
      new THREE.Float32BufferAttribute(
        positions.map((_, i) => Number(i % 3 === 1)),
        3,
      ),
    );
  return new THREE.Mesh(geometry, grassMaterial);
}

export function flower(color: number): THREE.Object3D {
  return new THREE.Group().add(
    new THREE.Mesh(new THREE.ConeGeometry(0.012, 0.5, 3, 1, true).translate(0, 0.25, 0), solid(0x4d7d2a)),
    new THREE.Mesh(new THREE.OctahedronGeometry(0.06).scale(1, 0.5, 1).translate(0, 0.5, 0), solid(color)),
  );
}

const white = solid(0xffffff);
export const foliage = (detail: number) => new THREE.Mesh(new THREE.IcosahedronGeometry(0.6, detail), white);
export const berry = new THREE.Mesh(new THREE.OctahedronGeometry(0.075), white);
export const moss = new THREE.Mesh(new THREE.TetrahedronGeometry(0.08).scale(1, 0.6, 1), solid(0x6f9f35));

export const FROND_LENGTH = 2.8;
export const frondHeight = (along: number) => 0.55 * along - 0.24 * along * along;

/** Along X, from the origin. */
export const frond = mergeGeometries(
  Array.from({ length: 32 }, (_, i) => {
    const along = (Math.floor(i / 2) / 16) * FROND_LENGTH;
    const [side, reach] = [i % 2 ? 1 : -1, 0.15 + 0.5 * Math.sin((Math.PI * along) / FROND_LENGTH)];
    const point = (x: number, z: number) => new THREE.Vector3(x, frondHeight(x) - 0.4 * Math.abs(z), z);
    const leaflet = new THREE.BufferGeometry().setFromPoints([
      point(along, 0),
      point(along + 0.22, 0),
      point(along + 0.3, side * reach),
    ]);
    leaflet.computeVertexNormals();
    return leaflet;
  }),
);
