// Measures what strokes and drags cost in a level, beside opening it: `edit-cost LEVEL`.
#include "edit/drag.h"
#include "edit/paint/stroke.h"
#include "edit/saving.h"
#include "edit/selection.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <time.h>

enum { MOTIONS = 60 };

static double milliseconds_since(clock_t start)
{
    return (double)(clock() - start) * 1000 / CLOCKS_PER_SEC;
}

static void check(bool ok, const epi_error *error)
{
    if (!ok) {
        fprintf(stderr, "edit-cost: %s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

// Ends a row with the records that a renderer would upload again, and the cost of undoing the step. The button went
// down at `start`, and up at `release`.
static void report(editor *e, const char *what, size_t touched, clock_t start, clock_t release)
{
    double ending = milliseconds_since(release), each = (milliseconds_since(start) - ending) / MOTIONS;
    uint32_t records = 0;
    for (epi_range range = {0}; epi_next_changed_records(e->world, &range);)
        records += range.count;
    start = clock();
    edit_undo(e);
    printf("%-22s %9zu %12.3f %9.2f %9u %9.2f\n", what, touched, each, ending, records, milliseconds_since(start));
    epi_clear_changes(e->world, &(epi_frame){.alpha = 1});
}

static edit_ray ray_down(vec point, double shift)
{
    return (edit_ray){{point.x + shift, 500, point.z}, {{0, -1, 0}}};
}

// A stroke keeps to the surface that it began on, so it must not begin on a leaf above the set.
static edit_item find_open_instance(const editor *e, const epi_level_rider *set)
{
    edit_item item = {set->node, set->count / 2};
    for (edit_hit hit; item.instance + 1 < set->count; item.instance++) {
        if (edit_pick(e, ray_down(edit_pivot(e, item), 0), EDIT_SURFACES, &hit) &&
            edit_body(e, hit.item.node) == epi_level_node_at(e->level, set->node)->body)
            break;
    }
    return item;
}

static void time_stroke(editor *e, const edit_model *model, bool erasing, vec from)
{
    epi_error error;
    edit_brush brush = edit_default_brush();
    brush.scatter.density = 400;
    clock_t start = clock();
    g_autoptr(GArray) mix = g_array_new(FALSE, FALSE, sizeof(edit_species));
    g_array_append_vals(mix, &(edit_species){model, brush}, 1);
    edit_stroke *stroke = edit_begin_stroke(e, mix, erasing);
    for (int i = 0; i < MOTIONS; i++)
        check(edit_stroke_to(stroke, ray_down(from, 0.3 * i), &error), &error);
    size_t count = edit_stroke_count(stroke);
    clock_t release = clock();
    check(edit_end_stroke(stroke, true, &error), &error);
    report(e, erasing ? "erase" : "paint", count, start, release);
}

static void time_drag(editor *e, const char *what, edit_item item, size_t touched)
{
    epi_error error;
    edit_select(e, &item, 1, EDIT_REPLACE);
    clock_t start = clock();
    edit_drag *drag = edit_begin_drag(e, "Move");
    for (int i = 1; i <= MOTIONS; i++) {
        epi_transform shift = edit_translation((vec){0.05 * i, 0, 0});
        check(edit_drag_to(drag, &shift, &error), &error);
    }
    clock_t release = clock();
    check(edit_end_drag(drag, true, &error), &error);
    report(e, what, touched, start, release);
}

// In real time, since most of it is on another thread.
static void time_save(editor *e)
{
    epi_error error = {"cannot make a temporary folder"};
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    check(folder, &error);
    g_autofree char *path = g_build_filename(folder, "level.glb", NULL);
    g_autoptr(GTimer) timer = g_timer_new();
    edit_saving *saving = edit_start_save(e, path, true, NULL, NULL);
    const double held = g_timer_elapsed(timer, NULL);
    check(edit_finish_save(e, saving, &error), &error);
    printf("Saving holds the editor for %.0f ms of %.0f\n", 1000 * held, 1000 * g_timer_elapsed(timer, NULL));
    g_unlink(path);
    g_rmdir(folder);
}

static size_t decor_within(const editor *e, uint32_t node)
{
    size_t count = 0;
    const epi_level_rider *rider;
    for (uint32_t i = 0; (rider = epi_level_rider_at(e->level, i)); i++)
        count += edit_is_within(e, rider->node, node) ? rider->count : 0;
    return count;
}

int main(int argc, char **argv)
{
    epi_error error = {"give one level, such as that of `epiphyte demo --decor 1000000`"};
    clock_t start = clock();
    g_autoptr(editor) e = argc == 2 ? edit_open(argv[1], NULL, &error) : NULL;
    check(e, &error);
    printf("Opening %zu decor and %u nodes: %.0f ms of CPU time\n", decor_within(e, EPI_NONE),
           epi_level_about(e->level)->node_count, milliseconds_since(start));
    epi_clear_changes(e->world, &(epi_frame){.alpha = 1});

    const epi_level_rider *rider, *largest = NULL;
    for (uint32_t i = 0; (rider = epi_level_rider_at(e->level, i)); i++)
        largest = !largest || rider->count > largest->count ? rider : largest;
    check(largest && largest->count > 1, &(epi_error){"the level has no instances"});
    edit_item instance = find_open_instance(e, largest);
    uint32_t ground = epi_level_node_at(e->level, largest->node)->body;
    vec from = edit_pivot(e, instance);

    printf("%-22s %9s %12s %9s %9s %9s\n", "gesture", "decor", "ms a motion", "end, ms", "records", "undo, ms");
    time_stroke(e, edit_model_of(e, largest->node), false, from);
    time_stroke(e, NULL, true, from);
    time_drag(e, "drag one instance", instance, 1);
    if (epi_level_about(e->level)->joint_count > 0) {
        uint32_t node = epi_level_joint_at(e->level, 0)->node;
        while (epi_level_node_at(e->level, epi_document_parent(e->document, node)) &&
               epi_level_node_at(e->level, node)->body != EPI_NONE)
            node = epi_document_parent(e->document, node);
        time_drag(e, "drag a jointed object", EDIT_NODE(node), decor_within(e, node));
    }
    if (ground != EPI_NONE) {
        uint32_t node = epi_level_body_at(e->level, ground)->node;
        time_drag(e, "drag the ground", EDIT_NODE(node), decor_within(e, node));
    }
    time_save(e);
    return EXIT_SUCCESS;
}
