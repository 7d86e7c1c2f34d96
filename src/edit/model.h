// The models of the palette, which are placed singly or painted. A level gains a model's data when it is first used.
#ifndef EPI_EDIT_MODEL_H
#define EPI_EDIT_MODEL_H

#include "edit/item.h"

typedef struct edit_model {
    char *name;
    const epi_mesh *mesh;  // all that it draws, for previews
    epi_transform upright; // turns and scales that mesh to stand as it should

    float usual_scale;   // of its instances in the level, or else 1
    uint8_t tints[2][3]; // the darkest and lightest among those, or else white

    // For an imported file.
    epi_document *source, *merged; // the second holds `mesh`
    char *checksum;                // of that; it marks the copy in a level

    // For a mesh that the level already had.
    uint32_t index;
    json_t *extras; // of a node that used it
} edit_model;

// `desc` may be NULL.
edit_model *edit_import_model(const char *path, const epi_level_desc *desc, epi_error *error);
void edit_free_model(edit_model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(edit_model, edit_free_model)

// A new array, which frees them, of the meshes that the level uses as decor, painted ones first. Call it before any
// edit: the models last as long as the editor, but not past an undo of what added their mesh.
GPtrArray *edit_level_models(const editor *e);

// Stands the model's mesh with its origin at a point.
epi_transform edit_model_at(const edit_model *model, vec point, float scale);

// Adds the model to the scene like that, and selects it. An imported file brings its hierarchy,
// bodies and keys.
bool edit_place(editor *e, const edit_model *model, vec point, float scale, epi_error *error);

// The level's mesh of the whole model, or EPI_NONE if it has none yet.
uint32_t edit_find_model_mesh(const editor *e, const edit_model *model);

// Within a step: the same, but adds it if need be. EPI_NONE means failure.
uint32_t edit_add_model_mesh(editor *e, const edit_model *model, epi_error *error);

// Within a step: gives a new node that mesh, with the keys and levels of detail that the model has.
bool edit_use_model(editor *e, uint32_t node, uint32_t mesh, const edit_model *model, epi_error *error);

#endif
