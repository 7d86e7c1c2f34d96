// Checks of a mesh that a host made. Header-only, since the renderer uses them too. Each gives NULL or a cause.
#ifndef EPI_MESH_FAULT_H
#define EPI_MESH_FAULT_H

#include <epiphyte/mesh.h>
#include <stddef.h>

static inline const char *find_image_fault(const epi_image *image)
{
    return image && !(image->rgba && image->width && image->height) ? "an image has no pixels" : NULL;
}

static inline const char *find_wrap_fault(const epi_wrap wrap[2])
{
    return (unsigned)wrap[0] > EPI_WRAP_MIRROR || (unsigned)wrap[1] > EPI_WRAP_MIRROR
               ? "a material has an unknown wrap mode"
               : NULL;
}

static inline const char *find_material_fault(const epi_material *material, const epi_pbr *pbr, bool images_too)
{
    if (!material)
        return "a section has no material";
    if (pbr && pbr->size < sizeof *pbr)
        return "an epi_pbr has the wrong size; set it to sizeof(epi_pbr)";
    const epi_pbr maps = pbr ? *pbr : (epi_pbr){0};
    const epi_texture textures[] = {{.image = material->image, .wrap = {material->wrap[0], material->wrap[1]}},
                                    maps.normal_map,
                                    maps.roughness_map,
                                    maps.occlusion_map,
                                    maps.emission_map};
    const char *fault = NULL;
    for (size_t i = 0; i < 5 && !fault; i++) {
        fault = images_too ? find_image_fault(textures[i].image) : NULL;
        fault = fault ? fault : find_wrap_fault(textures[i].wrap);
    }
    return fault;
}

// What would make it unsafe to read, but for its images. `companion` may be NULL.
static inline const char *find_layout_fault(const epi_mesh *mesh, const epi_companion *companion)
{
    if (!mesh)
        return "it is NULL";
    if (companion && companion->size < sizeof *companion)
        return "its companion has the wrong size; set it to sizeof(epi_companion)";
    for (uint32_t i = 0; i < mesh->index_count; i++)
        if (mesh->indices[i] >= mesh->vertex_count)
            return "an index is past its vertices";
    const char *fault = NULL;
    for (uint32_t i = 0; i < mesh->section_count && !fault; i++) {
        const epi_section *section = &mesh->sections[i];
        uint64_t end = (uint64_t)section->first_index + section->index_count;
        if (end > mesh->index_count || end > INT32_MAX)
            return "a section is past its indices";
        fault = find_material_fault(section->material, companion && companion->pbr ? companion->pbr[i] : NULL, false);
    }
    return fault;
}

// The same, with its images.
static inline const char *find_mesh_fault(const epi_mesh *mesh, const epi_companion *companion)
{
    const char *fault = find_layout_fault(mesh, companion);
    for (uint32_t i = 0; !fault && i < mesh->section_count; i++)
        fault = find_material_fault(mesh->sections[i].material, companion && companion->pbr ? companion->pbr[i] : NULL,
                                    true);
    return fault;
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
