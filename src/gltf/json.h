// Small conveniences for glTF's JSON, which check nothing.
#ifndef EPI_GLTF_JSON_H
#define EPI_GLTF_JSON_H

#include <epiphyte/level.h>
#include <glib.h>
#include <jansson.h>

#define EPI_INSTANCING "EXT_mesh_gpu_instancing"
#define EPI_PHYSICS "KHR_physics_rigid_bodies"
#define EPI_OMI_BODY "OMI_physics_body"
#define EPI_OMI_JOINT "OMI_physics_joint"
#define EPI_MESHOPT "EXT_meshopt_compression"
#define EPI_DRACO "KHR_draco_mesh_compression"

// An extension of any glTF object, or NULL.
json_t *epi_json_extension(const json_t *object, const char *name);

// The member, made an empty object first if it is not one.
json_t *epi_json_open(json_t *object, const char *key);
json_t *epi_json_open_extension(json_t *object, const char *name);
void epi_json_drop_extension(json_t *object, const char *name);

// Removes the member if it is an empty array or object.
void epi_json_drop_empty(json_t *object, const char *key);

// A whole number from 0 up, written as 8 or as 8.0, or else EPI_NONE.
uint32_t epi_json_whole(const json_t *value);
bool epi_json_is(const json_t *value, const char *text);

// Any bytes will do: what is not UTF-8 is replaced.
json_t *epi_json_text(const char *text);

// The shortest decimals that read back as the same floats.
json_t *epi_json_float(float value);
json_t *epi_json_floats(const float *values, size_t count);

#endif
