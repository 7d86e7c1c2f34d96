// Transforms as glTF nodes hold them, and as the core does: putting them together and taking them apart.
#ifndef EPI_GLTF_TRANSFORM_H
#define EPI_GLTF_TRANSFORM_H

#include <epiphyte/epiphyte.h>

// What one glTF node can hold.
typedef struct epi_trs {
    double translation[3];
    float rotation[4], scale[3];
} epi_trs;

#define EPI_TRS_IDENTITY ((epi_trs){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}})
#define EPI_TRANSFORM_IDENTITY ((epi_transform){.basis = {1, 0, 0, 0, 1, 0, 0, 0, 1}})
#define EPI_POSE_IDENTITY ((epi_pose){.rotation = {0, 0, 0, 1}})

epi_transform epi_transform_of_trs(const epi_trs *trs);
epi_transform epi_transform_of_pose(const epi_pose *pose);

// Applies `inner` first.
epi_transform epi_transform_multiply(const epi_transform *outer, const epi_transform *inner);

// `world` as seen from `frame`. False if the frame is flat.
bool epi_transform_relative(const epi_transform *frame, const epi_transform *world, epi_transform *local);
epi_transform epi_transform_in_pose(const epi_pose *frame, const epi_transform *world);

// The closest that one node comes, with any mirroring on x. False if shear was lost.
bool epi_transform_to_trs(const epi_transform *transform, epi_trs *trs);

// Columns of four, for cglm and src/mesh.
void epi_transform_to_matrix(const epi_transform *transform, float matrix[16]);

// Whether they differ by no more than rounding.
bool epi_transform_near(const epi_transform *a, const epi_transform *b);

// The transform without its scale and shear.
epi_pose epi_transform_to_pose(const epi_transform *transform);

// Any transform, as an outer node and the rotation of an inner one.
void epi_transform_split(const epi_transform *transform, epi_trs *outer, float inner_rotation[4]);

#endif
