// What the tool panel sets, but for the brushes of the palette, which are in the level.
#ifndef EPI_EDITOR_OPTIONS_H
#define EPI_EDITOR_OPTIONS_H

#include "edit/gizmo.h"
#include "edit/palette/brush.h"

typedef struct tool_options {
    edit_brush eraser; // while the palette is empty
    bool snap;
    float snap_steps[GIZMO_MODE_COUNT];
    bool box_nodes, box_instances; // what a box selects
    int sculpt_mode;               // an edit_sculpt_mode
    float sculpt_radius, sculpt_strength;
    float mask_radius, mask_softness, mask_density;
    float path_width;
    float cut_tilt, cut_turn; // degrees
    float shot;               // N·s
} tool_options;

static inline tool_options default_tool_options(void)
{
    return (tool_options){.eraser = edit_default_brush(),
                          .snap_steps = {0.25f, 15, 0.1f},
                          .box_nodes = true,
                          .box_instances = true,
                          .sculpt_radius = 12,
                          .sculpt_strength = 0.5f,
                          .mask_radius = 4,
                          .mask_softness = 0.5f,
                          .path_width = 2,
                          .shot = 300};
}

#endif
