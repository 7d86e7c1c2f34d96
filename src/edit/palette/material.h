// Adjusting materials.
#ifndef EPI_EDIT_PALETTE_MATERIAL_H
#define EPI_EDIT_PALETTE_MATERIAL_H

#include "edit/item.h"

typedef struct edit_material {
    const char *name; // which lasts until the next edit
    float color[3];   // linear; it multiplies any texture
    float roughness;
    float cutoff; // pixels with less alpha are left out. 0: it is opaque
    bool double_sided;
} edit_material;

// A new array of uint32_t: the materials of a mesh, each once.
GArray *edit_list_materials(const editor *e, uint32_t mesh);

edit_material edit_read_material(const editor *e, uint32_t material);

// Changes it for every mesh that has it, under a new index.
bool edit_set_material(editor *e, uint32_t material, const edit_material *wanted, epi_error *error);

#endif
