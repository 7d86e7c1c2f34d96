// Runs in the browser: two scenes, each made with Epiphyte and with its rivals, whose frames are timed by turns.
import { InstancedMesh2 } from '@three.ez/instanced-mesh';
import * as THREE from 'three';
import { createWorld } from 'epiphyte';
import { DecorLayer } from 'epiphyte/three';

export interface Result {
  name: string;
  instances: number;
}

interface Rival {
  name: string;
  scene: THREE.Scene;
  move?: () => void;
}

const renderer = new THREE.WebGLRenderer();
renderer.setSize(64, 36);
const camera = new THREE.PerspectiveCamera(60, 16 / 9, 0.1, 400);
const material = new THREE.MeshBasicMaterial();
const shape = () => new THREE.TetrahedronGeometry(0.25);
const random = (size: number) => size * (THREE.MathUtils.seededRandom() - 0.5);

// Everything is uploaded, but draws are only counted: in software they would take the cores that are being timed.
let instances = 0;
const gl = renderer.getContext() as WebGL2RenderingContext;
gl.drawArraysInstanced = (_mode, _first, _vertices, count) => void (instances += count);

/** Stamps the trace around each frame. A turn is a few frames, so that none is timed only on another's caches. */
async function race(rivals: Rival[], advance: (frame: number) => void): Promise<Result[]> {
  const [TURNS, WARM_UP, FRAMES] = [25, 1, 6];
  const results = rivals.map(({ name }) => ({ name, instances: 0 }));
  // Each first runs for as long, on the motion that is timed, so that the browser compiles it as it would in a game. They
  // take turns at this too, since a newcomer makes the browser throw away what it compiled of three.js for the others.
  for (let turn = 0; turn < 4; turn++) {
    for (const { scene, move } of rivals) {
      for (let frame = 0, end = performance.now() + 1000; performance.now() < end; frame++) {
        advance(frame % (TURNS * FRAMES));
        move?.();
        renderer.render(scene, camera);
      }
    }
  }
  for (let turn = 0; turn < TURNS; turn++) {
    for (const [i, { name, scene, move }] of rivals.entries()) {
      for (let frame = 0; frame < FRAMES; frame++) {
        advance(turn * FRAMES + frame);
        instances = 0;
        console.timeStamp('start');
        move?.();
        renderer.render(scene, camera);
        if (turn >= WARM_UP) console.timeStamp(name);
        results[i].instances = instances;
      }
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
      await new Promise((resolve) => setTimeout(resolve));
    }
  }
  return results;
}

/** 2,000 moving bodies, each with 8 decor of each of 8 kinds, which have three levels of detail. */
export async function moving(): Promise<Result[]> {
  const [KINDS, EACH, DISTANCES] = [8, 8, [40, 100]];
  const bodies = Array.from({ length: 2000 }, () =>
    new THREE.Object3D().translateX(random(240)).translateZ(random(240)),
  );
  const locals = bodies.map(() =>
    Array.from({ length: KINDS * EACH }, () =>
      new THREE.Matrix4().makeRotationY(random(6)).setPosition(random(2), random(2), random(2)),
    ),
  );
  const total = bodies.length * EACH;
  camera.position.set(0, 15, 60);
  camera.lookAt(0, 0, 0);
  const matrix = new THREE.Matrix4();

  const world = await createWorld();
  const layer = Object.assign(new DecorLayer(world), { lodFade: 0 });
  const radius = new THREE.Box3().setFromObject(new THREE.Mesh(shape())).getSize(new THREE.Vector3()).length() / 2;
  const kinds = Array.from({ length: KINDS }, () => {
    const lods = DISTANCES.map((distance) => ({
      model: { geometry: shape(), material },
      below: radius / distance / Math.tan(Math.PI / 6),
    }));
    return layer.addKind({ geometry: shape(), material }, { lods });
  });
  const handles = bodies.map(({ position }) => world.addBody({ position }));
  world.addDecor(
    locals.flatMap((own, b) => own.map((matrix, i) => ({ kind: kinds[i % KINDS], body: handles[b], matrix }))),
  );
  const ours = () => {
    world.step(1 / 60);
    for (let b = 0; b < bodies.length; b++) world.moveBody(handles[b], bodies[b].position, bodies[b].quaternion);
  };

  // InstancedMesh has neither culling nor levels, so each body gets both here, as a careful user would give them.
  const stock = kinds.map(() => [0, 1, 2].map(() => new THREE.InstancedMesh(shape(), material, total)));
  for (const mesh of stock.flat()) {
    mesh.frustumCulled = false;
    mesh.instanceMatrix.setUsage(THREE.DynamicDrawUsage);
  }
  const [frustum, sphere] = [new THREE.Frustum(), new THREE.Sphere(undefined, 2)];
  const fill = (culls: boolean) => () => {
    frustum.setFromProjectionMatrix(matrix.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse));
    for (const mesh of stock.flat()) mesh.count = 0;
    bodies.forEach((body, b) => {
      sphere.center.copy(body.position);
      if (culls && !frustum.intersectsSphere(sphere)) return;
      const distance = body.position.distanceTo(camera.position);
      const level = Number(distance > DISTANCES[0]) + Number(distance > DISTANCES[1]);
      body.updateMatrix();
      for (let i = 0; i < KINDS * EACH; i++) {
        const mesh = stock[i % KINDS][level];
        mesh.setMatrixAt(mesh.count++, matrix.multiplyMatrices(body.matrix, locals[b][i]));
      }
    });
    for (const { instanceMatrix, count } of stock.flat()) {
      instanceMatrix.addUpdateRange(0, 16 * Math.max(count, 1));
      instanceMatrix.needsUpdate = true;
    }
  };

  const second = kinds.map(() => {
    const mesh = new InstancedMesh2(shape(), material, { capacity: total, renderer });
    for (const distance of DISTANCES) mesh.addLOD(shape(), material, distance);
    return mesh.addInstances(total);
  });
  const fillSecond = () => {
    bodies.forEach((body, b) => {
      body.updateMatrix();
      for (let i = 0; i < KINDS * EACH; i++) {
        second[i % KINDS].setMatrixAt(
          b * EACH + Math.floor(i / KINDS),
          matrix.multiplyMatrices(body.matrix, locals[b][i]),
        );
      }
    });
  };

  const stockScene = new THREE.Scene().add(...stock.flat());
  const rivals = [
    { name: 'Epiphyte', scene: new THREE.Scene().add(layer), move: ours },
    { name: 'InstancedMesh', scene: stockScene, move: fill(false) },
    { name: 'InstancedMesh, culled by body', scene: stockScene, move: fill(true) },
    { name: 'InstancedMesh2', scene: new THREE.Scene().add(...second), move: fillSecond },
  ];
  return race(rivals, (frame) => {
    bodies.forEach((body, b) => {
      body.position.y = Math.sin(frame / 20 + b);
      body.rotation.y = frame / 50 + b;
    });
  });
}

/** A million static decor on 2 km by 2 km, under a camera that turns. */
export async function resting(): Promise<Result[]> {
  const positions = Array.from({ length: 1_000_000 }, () => new THREE.Vector3(random(2000), 0, random(2000)));
  camera.position.set(0, 2, 0);
  camera.far = 280;
  camera.updateProjectionMatrix();

  const layer = new DecorLayer(await createWorld());
  const kind = layer.addKind({ geometry: shape(), material });
  layer.world.addDecor(positions.map((position) => ({ kind, position })));

  const second = new InstancedMesh2(shape(), material, { capacity: positions.length, renderer });
  second.addInstances(positions.length, (instance, i) => instance.position.copy(positions[i]));
  second.computeBVH();

  const rivals = [
    { name: 'Epiphyte', scene: new THREE.Scene().add(layer) },
    { name: 'InstancedMesh2, with its BVH', scene: new THREE.Scene().add(second) },
  ];
  return race(rivals, (frame) => camera.rotation.set(0, frame / 60, 0));
}
