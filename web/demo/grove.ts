// The grove: hills under cover, a palm whose fronds are on springs, and trees that break into authored pieces.
import RAPIER from '@dimforge/rapier3d-compat';
import * as THREE from 'three';
import type { Kind } from 'epiphyte';
import { RapierLink } from 'epiphyte/rapier';
import type { DecorIntersection, DecorLayer } from 'epiphyte/three';
import * as models from './models.js';
import { random } from './models.js';

const [SIZE, CELLS] = [240, 80];
const STUMP = 0.9;
const UP = new THREE.Vector3(0, 1, 0);

export function groundHeight(x: number, z: number): number {
  const hills = 2.5 * Math.sin(x / 13 + 1) * Math.cos(z / 17) + Math.hypot(x, z) / 14;
  return hills * THREE.MathUtils.smoothstep(Math.hypot(x, z), 8, 45);
}

/** A rigid body's own mesh, which is drawn between its last two poses. */
interface Prop {
  mesh: THREE.Mesh;
  from: THREE.Object3D;
  hit?: (direction: THREE.Vector3, point: THREE.Vector3) => void;
}

export class Grove extends THREE.Group {
  readonly physics = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  felled = 0;
  shaken = 0;
  readonly #link: RapierLink;
  readonly #props = new Map<RAPIER.RigidBody, Prop>();
  readonly #kinds: Record<'foliage' | 'berry' | 'moss', Kind>;

  constructor(readonly layer: DecorLayer) {
    super();
    this.add(layer);
    this.#link = new RapierLink(layer.world, this.physics);
    this.#kinds = {
      foliage: layer.addKind(models.foliage(1), {
        anchor: [0, -0.6, 0],
        sway: 0.25,
        reach: 1,
        lods: [{ model: models.foliage(0), below: 0.12 }],
      }),
      berry: layer.addKind(models.berry, { viewDistance: 60, orphan: 'fall', castShadow: false }),
      moss: layer.addKind(models.moss, { viewDistance: 30, castShadow: false }),
    };
    this.#layGround();
    this.#plantPalm();
    for (let i = 0; i < 70; i++) {
      const { x, z } = new THREE.Vector3().setFromCylindricalCoords(6 + 4.6 * Math.sqrt(i), 2.4 * i + 1.9, 0);
      if (z < 3 || Math.abs(x) > 0.5 * z + 3) this.#plantTree(x, z, random(4, 6));
    }
  }

  step(): void {
    for (const [body, { from }] of this.#props) if (body.isDynamic()) copyPose(from, body);
    this.physics.step();
    this.#link.step();
  }

  show(alpha: number): void {
    this.layer.alpha = alpha;
    for (const [body, { mesh, from }] of this.#props) {
      if (!body.isDynamic()) continue;
      copyPose(mesh, body);
      mesh.position.lerp(from.position, 1 - alpha);
      mesh.quaternion.slerp(from.quaternion, 1 - alpha);
    }
  }

  /** Hits the first thing along a ray, or the body that it rides. */
  hit(raycaster: THREE.Raycaster): void {
    const found = raycaster.intersectObject(this).at(0);
    if (!found) return;
    const { decor } = found as DecorIntersection;
    const ridden = decor && this.#link.rigidBodyOf(this.layer.world.getDecor(decor).body);
    const prop = [...this.#props].find(([body, { mesh }]) => body === ridden || mesh === found.object)?.[1];
    prop?.hit?.(raycaster.ray.direction, found.point);
  }

  #addProp(
    desc: RAPIER.RigidBodyDesc,
    collider: RAPIER.ColliderDesc,
    mesh: THREE.Mesh,
    hit?: Prop['hit'],
  ): RAPIER.RigidBody {
    const body = this.physics.createRigidBody(desc);
    this.physics.createCollider(collider, body);
    mesh.castShadow = mesh.receiveShadow = true;
    this.add(copyPose(mesh, body));
    this.#props.set(body, { mesh, from: copyPose(new THREE.Object3D(), body), hit });
    return body;
  }

  #layGround(): void {
    const geometry = new THREE.PlaneGeometry(SIZE, SIZE, CELLS, CELLS).rotateX(-Math.PI / 2);
    const { position } = geometry.attributes;
    const heights = new Float32Array(position.count);
    for (let i = 0; i < position.count; i++) {
      position.setY(i, groundHeight(position.getX(i), position.getZ(i)));
      heights[(i % (CELLS + 1)) * (CELLS + 1) + Math.floor(i / (CELLS + 1))] = position.getY(i);
    }
    geometry.computeVertexNormals();
    const mesh = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color: 0x6f9a3e }));
    const collider = RAPIER.ColliderDesc.heightfield(CELLS, CELLS, heights, { x: SIZE, y: 1, z: SIZE });
    const { layer } = this;
    const mow = (_: THREE.Vector3, position: THREE.Vector3) =>
      layer.world.clearCover({ type: 'sphere', position, radius: 0.8 });
    const body = this.#link.bodyOf(this.#addProp(RAPIER.RigidBodyDesc.fixed(), collider, mesh, mow));
    mesh.castShadow = false;

    const plant = { sway: 1, viewDistance: 45, thinning: 0.8, castShadow: false };
    const grass = layer.addKind(models.tuft(7, 0.022), {
      ...plant,
      lods: [{ model: models.tuft(3, 0.05), below: 0.06 }],
    });
    const flowers = [0xffffff, 0xffd23c, 0xe8503a].map((color) => layer.addKind(models.flower(color), plant));
    layer.world.addCover({ body, kinds: grass, density: 14, scale: [0.7, 1.3], tints: [0xffffff, 0xe0d890] });
    layer.world.addCover({ body, kinds: flowers, density: 1.5, seed: 1, scale: [0.7, 1.2], clumping: 0.9 });
  }

  #addLog(
    desc: RAPIER.RigidBodyDesc,
    foot: THREE.Vector3,
    length: number,
    material: THREE.Material,
    hit?: Prop['hit'],
  ) {
    const mesh = new THREE.Mesh(new THREE.CylinderGeometry(0.22, 0.22, length, 9), material);
    desc.setTranslation(foot.x, foot.y + length / 2, foot.z);
    return this.#addProp(desc, RAPIER.ColliderDesc.cylinder(length / 2, 0.22), mesh, hit);
  }

  #plantPalm(): void {
    const height = 4.5;
    const fronds: RAPIER.RigidBody[] = [];
    const shake = (direction: THREE.Vector3, point: THREE.Vector3) => {
      this.shaken++;
      for (const frond of fronds) {
        const strength = 4 / (1 + point.distanceTo(frond.worldCom()));
        frond.applyImpulse(
          direction
            .clone()
            .setY(-1)
            .multiplyScalar(strength * frond.mass()),
          true,
        );
      }
    };
    const trunk = this.#addLog(RAPIER.RigidBodyDesc.fixed(), new THREE.Vector3(), height, models.palmBark, shake);
    const berries = [];
    for (let i = 0; i < 9; i++) {
      const turn = new THREE.Quaternion().setFromAxisAngle(UP, (2 * Math.PI * i) / 9);
      const top = new THREE.Vector3(0, height + 0.25 * (i % 2) - 0.2, 0);
      const at = (desc: RAPIER.RigidBodyDesc) => desc.setTranslation(top.x, top.y, top.z).setRotation(turn);
      const hull = RAPIER.ColliderDesc.convexHull(models.frond.attributes.position.array as Float32Array);
      if (!hull) throw new Error('a frond has no hull');
      const mesh = new THREE.Mesh(models.frond, models.frondMaterial);
      const frond = this.#addProp(
        at(RAPIER.RigidBodyDesc.dynamic().setGravityScale(0)),
        hull.setCollisionGroups(0),
        mesh,
        shake,
      );
      const socket = this.physics.createRigidBody(at(RAPIER.RigidBodyDesc.fixed()));
      const hinge = RAPIER.JointData.revolute(new THREE.Vector3(), new THREE.Vector3(), { x: 0, y: 0, z: 1 });
      (
        this.physics.createImpulseJoint(hinge, socket, frond, true) as RAPIER.RevoluteImpulseJoint
      ).configureMotorPosition(0, 90, 5);
      fronds.push(frond);
      for (let k = 0; k < 24; k++) {
        const along = 0.9 + 0.7 * (k % 3) + random(-0.12, 0.12);
        const position = new THREE.Vector3(along, models.frondHeight(along) - random(0.05, 0.4), random(-0.1, 0.1));
        berries.push({
          kind: this.#kinds.berry,
          position: position.applyQuaternion(turn).add(top),
          tint: k % 4 ? 0xf2eed0 : 0xd8e070,
        });
      }
    }
    const { world } = this.layer;
    world.attach(
      world.addDecor(berries),
      [trunk, ...fronds].map((body) => this.#link.bodyOf(body)),
    );
  }

  #plantTree(x: number, z: number, height: number): void {
    const { world } = this.layer;
    const foot = new THREE.Vector3(x, groundHeight(x, z) - 0.2, z);
    const trunk = this.#addLog(RAPIER.RigidBodyDesc.fixed(), foot, height, models.bark, (direction) => {
      this.#fell(trunk, foot, height, direction);
    });
    const body = this.#link.bodyOf(trunk);
    world.addCover({
      body,
      kinds: this.#kinds.moss,
      density: 45,
      align: 1,
      slope: [60, 120],
      height: [-height, -0.5],
      clumping: 0.7,
      clumpSize: 0.7,
    });

    const hue = random(0.13, 0.3);
    for (let i = 0; i < 26; i++) {
      const out = new THREE.Vector3().setFromSphericalCoords(1, Math.acos(1 - i / 16), i * 2.4);
      const position = out
        .clone()
        .multiplyScalar(random(0.9, 1.4))
        .addScaledVector(UP, height / 2);
      const tint = new THREE.Color().setHSL(hue, 0.55, random(0.3, 0.42), THREE.SRGBColorSpace);
      const scale = random(0.9, 1.4);
      const parent = world.addDecor({ kind: this.#kinds.foliage, body, position, scale, tint });
      if (i % 2)
        world.addDecor({
          kind: this.#kinds.berry,
          parent,
          position: position.addScaledVector(out, 0.6 * scale),
          scale: 1.4,
          tint: 0xe03a28,
        });
    }
  }

  #fell(trunk: RAPIER.RigidBody, foot: THREE.Vector3, height: number, direction: THREE.Vector3): void {
    const stump = this.#addLog(RAPIER.RigidBodyDesc.fixed(), foot, STUMP, models.bark);
    const desc = RAPIER.RigidBodyDesc.dynamic().setAngularDamping(0.6);
    const top = this.#addLog(
      desc,
      foot.clone().addScaledVector(UP, STUMP),
      height - STUMP,
      models.bark,
      (push, point) => {
        top.applyImpulseAtPoint(
          push
            .clone()
            .setY(1)
            .multiplyScalar(2 * top.mass()),
          point,
          true,
        );
        this.layer.jolt(this.#link.bodyOf(top), push.clone().multiplyScalar(4));
      },
    );
    const crown = RAPIER.ColliderDesc.ball(1.2).setTranslation(0, (height - STUMP) / 2, 0);
    this.physics.createCollider(crown.setDensity(0.02), top);

    this.#link.break(trunk, [stump, top]);
    this.#props.get(trunk)?.mesh.removeFromParent();
    this.#props.get(trunk)?.mesh.geometry.dispose();
    this.#props.delete(trunk);
    this.physics.removeRigidBody(trunk);

    const away = direction.clone().setY(0).normalize().applyAxisAngle(UP, 0.9);
    top.setAngvel(UP.clone().cross(away).multiplyScalar(0.9), true);
    top.setLinvel(away.multiplyScalar(2), true);
    this.layer.jolt(this.#link.bodyOf(top), away);
    this.felled++;
  }
}

function copyPose<T extends THREE.Object3D>(object: T, body: RAPIER.RigidBody): T {
  object.position.copy(body.translation());
  object.quaternion.copy(body.rotation());
  return object;
}
