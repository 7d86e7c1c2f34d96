// All that the viewport does, with no GTK in it: the camera, the tool in hand, and Play.
#ifndef EPI_EDITOR_WORKBENCH_H
#define EPI_EDITOR_WORKBENCH_H

#include "edit/brush.h"
#include "edit/gizmo.h"
#include "edit/transform.h"
#include "sim/sim.h"
#include "view/sketch.h"

typedef enum tool_id {
    TOOL_SELECT,
    TOOL_MOVE,
    TOOL_ROTATE,
    TOOL_SCALE,
    TOOL_PLACE,
    TOOL_LINK,
    TOOL_JOIN,
    TOOL_PAINT,
    TOOL_ERASE,
    TOOL_CUT,
    TOOL_PLAY,
    TOOL_COUNT
} tool_id;

typedef struct pointer_state {
    double at[2], from[2]; // `from` is where the button went down
    bool inside, down;
    bool dragged; // it has moved too far to be a click
    bool twice;   // a double click
    bool shift, control;
} pointer_state;

#define SMALLEST_BRUSH 0.02f
#define LARGEST_BRUSH 50.0f

// Each model of the palette remembers its own.
typedef struct model_options {
    edit_brush brush;
    float scale;
    float variation; // the fraction by which a painted one's scale may differ, either way
} model_options;

// What the tool panel sets.
typedef struct tool_options {
    model_options model;
    bool snap;
    float snap_steps[GIZMO_MODE_COUNT];
    bool box_nodes, box_instances; // what a box selects
    float cut_tilt, cut_turn;      // degrees
    float shot;                    // N·s
} tool_options;

typedef struct workbench {
    editor *editor;
    GPtrArray *models;       // the palette: of edit_model
    const edit_model *model; // the chosen one, or NULL
    edit_lens lens;
    double focus; // metres from the eye to the point that it orbits
    pointer_state pointer;
    tool_id tool, resting_tool; // Place, Link, Join and Play go back to the resting tool
    tool_options options;
    GHashTable *remembered; // the model_options of the models that were chosen before
    GHashTable *outlines;   // for outline.c

    // A gesture under way.
    edit_drag *drag;
    gizmo gizmo;
    int handle;
    char readout[32];
    edit_stroke *stroke;

    uint32_t cut_node; // EPI_NONE until a body is clicked
    vec cut_point;
    GArray *fates;       // of the last cut that was previewed, or NULL
    double previewed[7]; // what that depended on

    sim *sim;                // NULL unless it is playing
    uint64_t scene_revision; // changes when the editor or the sim is replaced

    // Tells the user of a result or a problem, in plain text.
    void (*report)(void *listener, const char *text, bool problem);
    void *listener;
} workbench;

// The left button's part. Any function may be NULL.
typedef struct tool {
    const char *hint;
    bool (*start)(workbench *w); // on being taken up. False, with a report, if it cannot be used now
    void (*press)(workbench *w);
    bool (*move)(workbench *w); // returns whether the picture changes. NULL: it always does
    void (*release)(workbench *w, bool keep);
    void (*draw)(workbench *w, sketch *s);
} tool;

extern const tool select_tool, move_tool, rotate_tool, scale_tool, place_tool, link_tool, join_tool, paint_tool,
    erase_tool, cut_tool, play_tool;

void workbench_init(workbench *w);

// Takes the editor over, in place of the last one, and looks at its level. NULL only lets go of the last.
void workbench_set_editor(workbench *w, editor *e);

// Chooses a model of the palette, and takes up a tool that uses it.
void workbench_choose_model(workbench *w, const edit_model *model);

// Takes a model over into the palette, unless that has the same file already, and chooses it.
void workbench_add_model(workbench *w, edit_model *model);

const tool *workbench_tool(const workbench *w);

// Ends any gesture first. TOOL_PLAY starts playing, and any other tool stops it.
void workbench_take_tool(workbench *w, tool_id id);

// Set the pointer's place and keys first.
void workbench_press(workbench *w);
bool workbench_move(workbench *w);
void workbench_release(workbench *w, bool keep);

// Backs out of one thing: a gesture, else a tool, else the selection.
void workbench_escape(workbench *w);

// Adds the selection's outlines and the tool's own marks to the next frame.
void workbench_draw(workbench *w, sketch *s);

edit_ray workbench_ray(const workbench *w);
void workbench_say(workbench *w, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Reports the error unless `ok`, which it returns.
bool workbench_check(workbench *w, bool ok, const epi_error *error);

#endif
