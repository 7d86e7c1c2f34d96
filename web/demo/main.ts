// The demo's page: a renderer, a camera, the pointer and the loop.
import RAPIER from '@dimforge/rapier3d-compat';
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { createWorld } from 'epiphyte';
import { DecorLayer } from 'epiphyte/three';
import { groundHeight, Grove } from './grove.js';

const [world] = await Promise.all([createWorld(), RAPIER.init()]);
const layer = new DecorLayer(world);
const grove = new Grove(layer);

const renderer = new THREE.WebGLRenderer({ antialias: devicePixelRatio < 2 });
renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
renderer.shadowMap.enabled = true;
document.body.prepend(renderer.domElement);

const sun = new THREE.DirectionalLight(0xfff1d6, 2.4);
sun.position.set(-25, 40, 20);
sun.castShadow = true;
sun.shadow.mapSize.setScalar(2048);
sun.shadow.normalBias = 0.05;
Object.assign(sun.shadow.camera, { left: -45, right: 45, top: 45, bottom: -45, far: 120 });
const scene = new THREE.Scene().add(grove, sun, new THREE.HemisphereLight(0xcfe6ff, 0x8a9a60, 1.4));
scene.background = new THREE.Color(0xbcd8ea);
scene.fog = new THREE.Fog(scene.background, 25, 110);

const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 300);
camera.position.set(0, 3, 12);
const controls = new OrbitControls(camera, renderer.domElement);
Object.assign(controls, {
  enableDamping: true,
  screenSpacePanning: false,
  minDistance: 3,
  maxDistance: 50,
  maxTargetRadius: 50,
});
controls.target.set(0, 2.8, 0);

function resize(): void {
  renderer.setSize(innerWidth, innerHeight, false);
  camera.aspect = innerWidth / innerHeight;
  camera.fov = camera.aspect < 1 ? 75 : 50;
  camera.updateProjectionMatrix();
}
addEventListener('resize', resize);
resize();

const pressed = new THREE.Vector2();
renderer.domElement.addEventListener('pointerdown', ({ x, y }) => pressed.set(x, y));
renderer.domElement.addEventListener('pointerup', ({ x, y, button, isPrimary }) => {
  if (button !== 0 || !isPrimary || Math.hypot(x - pressed.x, y - pressed.y) > 8) return;
  const raycaster = new THREE.Raycaster();
  raycaster.setFromCamera(new THREE.Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight), camera);
  grove.hit(raycaster);
});

const figures = document.getElementById('figures')!;
const wind = document.getElementById('wind') as HTMLInputElement;
const sum = { frames: 0, seconds: 0, milliseconds: 0 };

function showFigures(seconds: number): void {
  sum.frames++;
  sum.seconds += seconds;
  sum.milliseconds += layer.info.milliseconds;
  if (sum.seconds < 0.5) return;
  const { decor, plants, bodies } = world.stats;
  figures.textContent = [
    `${(sum.frames / sum.seconds).toFixed(1)} frames a second, ${renderer.info.render.calls} draws`,
    `Epiphyte: ${(sum.milliseconds / sum.frames).toFixed(2)} ms of CPU a frame`,
    `${layer.info.instances.toLocaleString()} instances in view`,
    `${plants.toLocaleString()} plants, ${decor.toLocaleString()} decor, ${bodies} bodies`,
    `${grove.felled} felled, ${grove.shaken} hits on the palm`,
  ].join('\n');
  sum.frames = sum.seconds = sum.milliseconds = 0;
}

const timer = new THREE.Timer();
let owed = 0;
renderer.setAnimationLoop(() => {
  const seconds = timer.update().getDelta();
  const { timestep } = grove.physics;
  for (owed += Math.min(seconds, 0.5); owed >= timestep; owed -= timestep) grove.step();
  grove.show(owed / timestep);
  layer.wind.strength = wind.valueAsNumber;
  controls.update();
  camera.position.y = Math.max(camera.position.y, groundHeight(camera.position.x, camera.position.z) + 0.7);
  renderer.render(scene, camera);
  showFigures(seconds);
});
