// Makes one of three.js's materials place its vertices from the core's tables.
import { Material, type IUniform, type Side } from 'three';
import { glsl } from '../generated/glsl.js';

/** Each costs every swaying vertex some time, whether it is used or not. */
export const MAX_DISTURBANCES = 8;

const VARYINGS = `
flat varying vec3 epiTint;
flat varying vec2 epiKept;
`;

// native/draw_list.c describes the list.
const VERTEX = `
#define EPI_PUSHERS ${MAX_DISTURBANCES}
#define EPI_JOLTS ${MAX_DISTURBANCES}
${glsl}
${VARYINGS}
uniform highp usampler2D epiRecords, epiList;
uniform highp sampler2D epiPoses;
uniform vec4 epiEye; // and one over the scale of view distances
uniform mat4 epiPart;
uniform float epiHand;
attribute vec4 epiAnchorAndSlot;
attribute vec3 epiCenter;

epi_record epiRecord;
epi_pose epiPose;
float epiSize;

uvec2 epiPair(uint index) {
  uvec4 texel = texelFetch(epiList, epi_texel(int(index >> 1), textureSize(epiList, 0).x), 0);
  return (index & 1u) == 0u ? texel.xy : texel.zw;
}

uint epiCountBits(uint bits) {
  bits -= (bits >> 1) & 0x55555555u;
  bits = (bits & 0x33333333u) + ((bits >> 2) & 0x33333333u);
  return (((bits + (bits >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24;
}

void epiFetch() {
  uint id = epiPair(uint(epiAnchorAndSlot.w)).x + uint(gl_InstanceID);
  uvec2 group = epiPair(id >> 5);
  epi_instance instance = epi_unpack_instance(epiPair(group.x + epiCountBits(group.y << (31u - (id & 31u)))) + uvec2(id, 0));
  epiRecord = epi_fetch_record(epiRecords, instance.record);
  epiPose = epi_fetch_pose(epiPoses, instance.pose);
  float away = distance(epi_place_vertex(epiRecord, epiPose, epiCenter), epiEye.xyz);
  epiSize = epiPose.opacity * epi_presence(epiRecord, away * epiEye.w);
  vec3 tint = epiRecord.tint;
  epiTint = mix(tint / 12.92, pow((tint + 0.055) / 1.055, vec3(2.4)), step(0.04045, tint));
  epiKept = instance.kept;
}

// A mirrored draw has a mirror in its model matrix, for three.js to turn its winding by. This undoes that mirror.
vec3 epiOut(vec3 v) {
  return vec3(epiHand * v.x, v.yz);
}

vec3 epiPosition(vec3 point) {
  vec3 anchor = epiAnchorAndSlot.xyz;
  vec3 vertex = mix(anchor, (epiPart * vec4(point, 1.0)).xyz, epiSize);
  vec3 placed = epi_place_vertex(epiRecord, epiPose, vertex);
  float weight = epi_sway_weight(epiRecord, anchor, vertex);
  if (weight > 0.0) placed += epi_tree_offset(epiRecord, epiPose, placed, weight, 0.0, 0.0);
  return epiOut(placed);
}

vec3 epiNormal(vec3 direction) {
  epi_record whole = epiRecord;
  whole.basis *= mat3(epiPart);
  return epiOut(epi_place_normal(whole, epiPose, direction));
}

vec3 epiTangent(vec3 direction) {
  return epiOut(epi_rotate(epiPose.rotation, epiRecord.basis * (mat3(epiPart) * direction)));
}
`;

// Displacement maps come later, and need the normal as it was.
const NORMAL = `
vec3 epiMeshNormal = objectNormal;
objectNormal = epiNormal(objectNormal);
#ifdef USE_TANGENT
  objectTangent = epiTangent(objectTangent);
#endif
$&
objectNormal = epiMeshNormal;
`;

const DITHER = `
float epiDither = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
if (epiDither < epiKept.x || epiDither >= epiKept.y) discard;
`;

const MAIN = /void\s+main\s*\(\s*\)\s*\{/;

/**
 * The result inherits from `source`, so it follows later changes to that, and `source` still serves other meshes.
 * Only with `dithers` does it fade between levels of detail, since discarding pixels slows a GPU.
 */
export function deriveMaterial<T extends Material>(source: T, uniforms: Record<string, IUniform>, dithers: boolean): T {
  const { id, uuid } = new Material() as Material & { id: number };
  let updates = 0;
  let side: Side | undefined;
  const material = Object.create(source, {
    id: { value: id },
    uuid: { value: uuid },
    _listeners: { value: undefined, writable: true },
    // three.js writes to these, which would hide the source's for good.
    version: { get: () => source.version + updates, set: (to: number) => (updates = to - source.version) },
    side: { get: () => side ?? source.side, set: (to: Side) => (side = to === source.side ? undefined : to) },
  }) as T;
  material.allowOverride = false;
  material.customProgramCacheKey = () => `${source.customProgramCacheKey()} epiphyte ${dithers}`;
  material.onBeforeCompile = (shader, renderer) => {
    source.onBeforeCompile(shader, renderer);
    shader.uniforms = { ...shader.uniforms, ...uniforms };
    shader.vertexShader = shader.vertexShader
      .replace(MAIN, `${VERTEX}\n$&\nepiFetch();`)
      .replace('#include <defaultnormal_vertex>', NORMAL)
      .replace('#include <project_vertex>', 'transformed = epiPosition(transformed);\n$&');
    shader.fragmentShader = shader.fragmentShader
      .replace(MAIN, `${VARYINGS}\n$&${dithers ? DITHER : ''}`)
      .replace('#include <color_fragment>', '$&\ndiffuseColor.rgb *= epiTint;');
  };
  return material;
}
