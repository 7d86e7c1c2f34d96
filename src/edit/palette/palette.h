// The palette: the models that are placed, painted and grown. It is a second scene of the level, with a root node for
// each, so it is saved and undone as all else is.
#ifndef EPI_EDIT_PALETTE_PALETTE_H
#define EPI_EDIT_PALETTE_PALETTE_H

#include "edit/item.h"
#include "edit/palette/brush.h"

#define EDIT_PALETTE "palette" // the member of extras that marks that scene and its roots

// Read from its node after each edit. The pointer lasts as long as the editor.
struct edit_model {
    uint32_t node;
    uint32_t index;       // of the mesh that is all that it draws
    const epi_mesh *mesh; // that mesh
    uint32_t parts;       // a hierarchy that is placed instead of the mesh, or EPI_NONE
    char *name;
    char *source;    // the file that it came from, or NULL
    char *variant;   // the node of that file that it is, or NULL for all of it
    char *checksum;  // of what was read, or NULL
    char *prefab;    // the name of the prefab that it places, or NULL
    bool is_picture; // the mesh only shows that prefab, and is no part of it
    edit_brush brush;
    float pivot[3];       // in metres from the mesh's origin: the point that is put on a surface
    epi_transform stance; // stands the mesh upright, with the pivot at the origin
    vec foot;             // the pivot, in the mesh's coordinates
};

void edit_free_model(edit_model *model);

bool edit_rename_model(editor *e, const edit_model *model, const char *name, epi_error *error);

// What was placed or painted stays, and a prefab that has no copies goes.
bool edit_remove_model(editor *e, const edit_model *model, epi_error *error);

// `subject` tells one setting from another: changes of one in a row are one step.
bool edit_set_brush(editor *e, const edit_model *model, const edit_brush *brush, uint32_t subject, epi_error *error);

// What is already in the level moves, so that its new pivot is where its old one was.
bool edit_set_pivot(editor *e, const edit_model *model, const float pivot[3], epi_error *error);

// Adds the selected meshes that it lacks, and chooses the last of them.
bool edit_add_selection_to_palette(editor *e, epi_error *error);

// The model that a node was placed, painted or grown from, or NULL.
const edit_model *edit_model_of(const editor *e, uint32_t node);

// --- For the editor ---

// Just after opening. A level that has no palette gets one, of the meshes that it uses as decor.
void edit_open_palette(editor *e);
void edit_read_palette(editor *e);

// Readies a copy of the document for being written. With a path, the sources are made relative to it.
void edit_close_palette(const editor *e, epi_document *copy, const char *path);

// --- Within a step ---

// A node for a new model, with no mesh yet.
uint32_t edit_add_entry(editor *e, const char *name);

// Sets a member of what a model's node says of it, taking the value over. NULL takes it away.
void edit_describe_entry(editor *e, uint32_t node, const char *member, json_t *value);

// The model at a node, as it is now. NULL if it has no mesh that can be drawn.
const edit_model *edit_read_entry(editor *e, uint32_t node);

#endif
