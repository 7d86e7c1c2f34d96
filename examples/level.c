// A level from memory, with no physics engine: its bodies and extras go to the host, which moves them and has
// Epiphyte's renderer draw into its own GL window. Takes a .glb or self-contained .gltf file.
#include "host.h"

#include <epiphyte/gl.h>
#include <epiphyte/level.h>

static epi_level *load(const char *path)
{
    size_t size;
    void *bytes = SDL_LoadFile(path, &size); // or out of the game's own archive
    insist(bytes, SDL_GetError());
    epi_level_desc desc = EPI_LEVEL_DEFAULTS;
    desc.name = path;
    epi_error error;
    epi_level *level = epi_load_level_memory(bytes, size, &desc, &error);
    insist(level, error.message);
    SDL_free(bytes);
    return level;
}

// Here a host would make its rigid bodies, from the colliders and joints.
static void list_bodies(const epi_level *level)
{
    const epi_level_body *body;
    for (uint32_t i = 0; (body = epi_level_body_at(level, i)); i++) {
        char extras[256];
        epi_level_extras(level, body->node, extras, sizeof extras);
        printf("%s: %s, %u collider(s) %s\n", epi_level_node_at(level, body->node)->name,
               body->motion == EPI_MOTION_STATIC ? "static" : "moving", body->collider_count, extras);
    }
}

static void set_models(epi_renderer *renderer, const epi_stage *stage)
{
    for (uint32_t i = 0; i < epi_stage_kind_limit(stage); i++) {
        const epi_stage_kind *kind = epi_stage_kind_at(stage, i);
        if (!kind || !kind->model)
            continue;
        epi_model_desc model = EPI_MODEL_DEFAULTS;
        model.lod_count = kind->model->lod_count;
        memcpy(model.lods, kind->model->lods, sizeof model.lods);
        epi_error error;
        insist(epi_set_model(renderer, kind->id, &model, &error), error.message);
    }
}

// This host's physics lifts whatever can move or break.
static void lift_bodies(epi_world *world, const epi_level *level, const epi_stage *stage, double height)
{
    check(epi_begin_step(world, 1.0f / 60));
    const epi_level_body *body;
    for (uint32_t i = 0; (body = epi_level_body_at(level, i)); i++) {
        epi_move move = {epi_stage_body(stage, i), body->pose};
        move.pose.position[1] += height;
        if (!EPI_IS_NULL(move.body) && (body->motion != EPI_MOTION_STATIC || body->break_mode != EPI_BREAK_NONE))
            check(epi_move_bodies(world, &move, 1));
    }
}

int main(int argc, char **argv)
{
    insist(argc == 2, "Give the path of a level");
    epi_level *level = load(argv[1]);
    list_bodies(level);

    epi_error error;
    epi_world *world;
    check(epi_create_world(NULL, &world));
    epi_stage *stage = epi_create_stage(level, world, &error);
    insist(stage, error.message);

    open_window("A level");
    epi_renderer *renderer = epi_create_renderer(NULL, &error);
    insist(renderer, error.message);
    epi_set_renderer_world(renderer, world);
    set_models(renderer, stage);

    // With the frame's origin at the eye, the view matrix has nothing to do. The field of view is 53 degrees.
    epi_scene scene = EPI_SCENE_DEFAULTS;
    scene.frame = (epi_frame){.origin = {0, 3, 14}, .alpha = 1};
    memcpy(scene.projection, (float[16]){2, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1.002f, -1, 0, 0, -1, 0}, sizeof(float[16]));
    scene.sky = false;
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        scene.seconds = frame / 60.0;
        lift_bodies(world, level, stage, scene.seconds);
        next_frame();
        insist(epi_draw(renderer, &scene, &error), error.message);
    }

    epi_draw_stats stats;
    epi_read_draw_stats(renderer, &stats, sizeof stats);
    printf("Drew %u instances in %u calls\n", stats.drawn, stats.draw_calls);
    epi_destroy_renderer(renderer);
    close_window();
    epi_destroy_stage(stage);
    epi_destroy_world(world);
    epi_destroy_level(level);
    return 0;
}
