// A meadow of a billion blades on a height field, flown over and mown, and drawn by Epiphyte's renderer.
#include "host.h"

#include <epiphyte/cover.h>
#include <epiphyte/gl.h>

enum { POINTS = 1025, SPACING = 8 };

static float heights[POINTS * POINTS]; // the core reads them here, and never copies them

static epi_body add_hills(epi_world *world)
{
    for (int row = 0; row < POINTS; row++) {
        for (int column = 0; column < POINTS; column++)
            heights[row * POINTS + column] = 2 * sinf((float)column / 2) * sinf((float)row / 3);
    }
    epi_part field = EPI_PART_DEFAULTS;
    field.type = EPI_PART_HEIGHTS;
    field.position[0] = field.position[2] = -0.5f * SPACING * (POINTS - 1);
    field.columns = field.rows = POINTS;
    field.spacing[0] = field.spacing[1] = SPACING;
    field.heights = heights;
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    epi_body hills;
    check(epi_add_shape(world, &field, 1, &desc.shape));
    check(epi_add_body(world, &desc, &hills));
    return hills;
}

static epi_kind add_blade(epi_world *world, epi_renderer *renderer)
{
    static const epi_material green = {.color = {0.2f, 0.5f, 0.1f, 1}, .double_sided = true};
    static epi_vertex corners[] = {{{-0.04f, 0, 0}, {0, 1, 0}, {0, 0}, {1, 1, 1, 1}},
                                   {{0.04f, 0, 0}, {0, 1, 0}, {0, 0}, {1, 1, 1, 1}},
                                   {{0, 0.5f, 0}, {0, 1, 0}, {0, 0}, {1, 1, 1, 1}}};
    static uint32_t indices[] = {0, 1, 2};
    static epi_section section = {0, 3, &green};
    static const epi_mesh blade = {corners, indices, &section, 3, 3, 1, {-0.04f, 0, 0}, {0.04f, 0.5f, 0}};

    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.bounds = (epi_box){{-0.04f, 0, 0}, {0.04f, 0.5f, 0}};
    desc.sway = 1;
    desc.view_distance = 40;
    epi_kind kind;
    check(epi_add_kind(world, &desc, &kind));
    epi_model_desc model = EPI_MODEL_DEFAULTS;
    model.lods[0] = &blade;
    epi_error error;
    insist(epi_set_model(renderer, kind, &model, &error), error.message);
    return kind;
}

int main(void)
{
    open_window("A meadow");
    epi_error error;
    epi_world *world;
    check(epi_create_world(NULL, &world));
    epi_renderer *renderer = epi_create_renderer(NULL, &error);
    insist(renderer, error.message);
    epi_set_renderer_world(renderer, world);

    epi_cover_desc grass = EPI_COVER_DEFAULTS;
    grass.body = add_hills(world);
    grass.kinds[0] = add_blade(world, renderer);
    grass.density = 16;
    grass.scale[1] = 1.5f;
    grass.tints[0][0] = 120;
    epi_cover cover;
    check(epi_add_cover(world, &grass, &cover));

    epi_clearing path = EPI_CLEARING_DEFAULTS;
    path.type = EPI_PART_BOX;
    memcpy(path.half_extents, (float[]){1, 10, 100}, sizeof path.half_extents);
    check(epi_clear_cover(world, &path, 1));

    epi_scene scene = EPI_SCENE_DEFAULTS; // with the frame's origin at the eye, its view matrix has nothing to do
    memcpy(scene.projection, (float[16]){2, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1.002f, -1, 0, 0, -1, 0}, sizeof(float[16]));
    scene.sky = false;
    epi_growth growth = EPI_GROWTH_DEFAULTS;
    growth.viewers = scene.frame.origin;
    growth.viewer_count = 1;
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        scene.frame = (epi_frame){.origin = {0, 3, -0.5 * frame}, .alpha = 1};
        scene.seconds = frame / 60.0;
        check(epi_grow_cover(world, &growth, NULL));
        next_frame();
        insist(epi_draw(renderer, &scene, &error), error.message);
    }

    epi_stats stats;
    epi_read_stats(world, &stats, sizeof stats);
    printf("%u plants are grown, in %.1f MB\n", stats.plants, (double)stats.bytes / 1e6);
    epi_destroy_renderer(renderer);
    close_window();
    epi_destroy_world(world);
    return 0;
}
