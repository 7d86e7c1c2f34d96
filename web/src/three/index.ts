// Epiphyte for three.js's WebGLRenderer.
export { adopt, type Adoption, type AdoptOptions } from './adopt.js';
export type { Pusher, Wind } from './frame.js';
export { DecorLayer, type DecorIntersection, type LookOptions } from './layer.js';
export type { Model, ModelPart } from './model.js';
