// A tool: what the left button does in the viewport.
#ifndef EPI_EDITOR_TOOL_H
#define EPI_EDITOR_TOOL_H

#include "view/sketch.h"

typedef struct workbench workbench;

// The first four are those that the others go back to.
typedef enum tool_id {
    TOOL_SELECT,
    TOOL_MOVE,
    TOOL_ROTATE,
    TOOL_SCALE,
    TOOL_PLACE,
    TOOL_PAINT,
    TOOL_ERASE,
    TOOL_FILL,
    TOOL_COVER,
    TOOL_MASK,
    TOOL_PATH,
    TOOL_AREA,
    TOOL_SCULPT,
    TOOL_START,
    TOOL_LINK,
    TOOL_JOIN,
    TOOL_CUT,
    TOOL_PLAY,
    TOOL_COUNT
} tool_id;

// Any function may be NULL.
typedef struct tool {
    const char *hint;
    size_t state_size;           // of the workbench's `state` while it is in hand, which starts as zeros
    bool needs_model;            // of the palette
    bool sweeps;                 // a drag must leave no gap, however far the pointer leaps between two frames
    bool (*start)(workbench *w); // on being taken up. False, with a report, if it cannot be used now
    void (*stop)(workbench *w, void *state);
    void (*press)(workbench *w);
    bool (*move)(workbench *w); // returns whether the picture changes. NULL: it always does
    void (*release)(workbench *w, bool keep);
    void (*draw)(workbench *w, sketch *s);
} tool;

extern const tool select_tool, move_tool, rotate_tool, scale_tool, place_tool, paint_tool, erase_tool, fill_tool,
    cover_tool, mask_tool, path_tool, area_tool, sculpt_tool, start_tool, link_tool, join_tool, cut_tool, play_tool;

#endif
