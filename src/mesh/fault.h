// Checks of a mesh that a host made. Header-only, since the renderer uses them too. Each gives NULL or a cause.
#ifndef EPI_MESH_FAULT_H
#define EPI_MESH_FAULT_H

#include <epiphyte/mesh.h>
#include <stddef.h>

static inline const char *find_image_fault(const epi_image *image, const epi_wrap wrap[2])
{
    if (image && !(image->rgba && image->width && image->height))
        return "an image has no pixels";
    return (unsigned)wrap[0] > EPI_WRAP_MIRROR || (unsigned)wrap[1] > EPI_WRAP_MIRROR
               ? "a material has an unknown wrap mode"
               : NULL;
}

static inline const char *find_pbr_fault(const epi_pbr *pbr)
{
    if (pbr->size < sizeof *pbr)
        return "an epi_pbr has the wrong size; set it to sizeof(epi_pbr)";
    const epi_texture *maps[] = {&pbr->normal_map, &pbr->roughness_map, &pbr->occlusion_map, &pbr->emission_map};
    const char *fault = NULL;
    for (size_t i = 0; i < 4 && !fault; i++)
        fault = find_image_fault(maps[i]->image, maps[i]->wrap);
    return fault;
}

// What would make it unsafe to read. `companion` may be NULL.
static inline const char *find_mesh_fault(const epi_mesh *mesh, const epi_companion *companion)
{
    if (!mesh)
        return "it is NULL";
    if (companion && companion->size < sizeof *companion)
        return "its companion has the wrong size; set it to sizeof(epi_companion)";
    for (uint32_t i = 0; i < mesh->index_count; i++)
        if (mesh->indices[i] >= mesh->vertex_count)
            return "an index is past its vertices";
    for (uint32_t i = 0; i < mesh->section_count; i++) {
        const epi_section *section = &mesh->sections[i];
        uint64_t end = (uint64_t)section->first_index + section->index_count;
        if (end > mesh->index_count || end > INT32_MAX)
            return "a section is past its indices";
        if (!section->material)
            return "a section has no material";
        const char *fault = find_image_fault(section->material->image, section->material->wrap);
        if (!fault && companion && companion->pbr && companion->pbr[i])
            fault = find_pbr_fault(companion->pbr[i]);
        if (fault)
            return fault;
    }
    return NULL;
}

// What mesh.h asks for beyond that.
static inline const char *find_shape_fault(const epi_mesh *mesh)
{
    uint32_t covered = 0;
    for (uint32_t i = 0; i < mesh->section_count; i++)
        if (mesh->sections[i].first_index == covered && mesh->sections[i].index_count % 3 == 0)
            covered += mesh->sections[i].index_count;
        else
            return "its sections must be whole triangles, and follow one another";
    if (covered != mesh->index_count)
        return "its sections do not cover its indices";
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        for (int axis = 0; axis < 3; axis++)
            if (!(mesh->vertices[i].position[axis] >= mesh->min[axis] &&
                  mesh->vertices[i].position[axis] <= mesh->max[axis]))
                return "a position is NaN, or outside its min and max";
    return NULL;
}

#endif
