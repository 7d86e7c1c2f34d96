// Hands the pointer to the tool in hand. There is no GTK in it, or in the tools.
#ifndef EPI_EDITOR_WORKBENCH_H
#define EPI_EDITOR_WORKBENCH_H

#include "edit/pick.h"
#include "options.h"
#include "pointer.h"
#include "sim/sim.h"
#include "tool.h"

struct workbench {
    editor *editor;
    sim *sim;                // NULL unless it is playing
    uint64_t scene_revision; // changes when the editor or the sim is replaced

    edit_lens lens;
    double focus; // metres from the eye to the point that it orbits
    pointer_state pointer;
    tool_id tool, resting_tool;
    void *state; // the tool's own
    tool_options options;
    GHashTable *outlines; // for outline.c

    // Tells the user of a result or a problem, in plain text.
    void (*report)(void *listener, const char *text, bool problem);
    void *listener;
};

void workbench_init(workbench *w);

// Takes the editor over, in place of the last one, and looks at its level. NULL only lets go of the last.
void workbench_set_editor(workbench *w, editor *e);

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
