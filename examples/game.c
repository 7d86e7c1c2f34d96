// The game that docs/embedding.md builds step by step: a raft of reeds drifts over a meadow and mows it, under the
// game's own shadow map. It loads the file that it is given, if that exists, plays for two seconds, and saves there.
#include <epiphyte/cover.h>
#include <epiphyte/gl.h>

#include <SDL.h>
#include <cglm/cglm.h>
#include <epoxy/gl.h>
#include <stdio.h>

enum { WINDOW_SIZE = 512, MAP_SIZE = 1024, STEPS = 120, REEDS = 60 };

typedef struct game {
    epi_world *world;
    epi_renderer *renderer;
    epi_kind soil, grass, reed;
    epi_body ground, raft;
    epi_cover meadow;
    epi_shadows shadows;
    GLuint shadow_framebuffer;
    int steps;
} game;

static epi_error error;

static void insist(bool condition, const char *problem)
{
    if (!condition) {
        fprintf(stderr, "%s\n", problem);
        exit(1);
    }
}

static void check(epi_status status)
{
    insist(status == EPI_OK, epi_status_text(status));
}

static void start(game *g)
{
    check(epi_create_world(NULL, &g->world));
    epi_renderer_desc desc = EPI_RENDERER_DEFAULTS;
    desc.keep_state = true; // the game's GL state is as it left it after every call
    g->renderer = epi_create_renderer(&desc, &error);
    insist(g->renderer, error.message);
    epi_set_renderer_world(g->renderer, g->world);
}

static epi_kind add_triangle(game *g, const float corners[9], const vec3 color, float sway, float view_distance)
{
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.sway = sway;
    desc.view_distance = view_distance;
    epi_vertex vertices[3];
    for (int i = 0; i < 3; i++) {
        const float *at = &corners[3 * i];
        vertices[i] = (epi_vertex){{at[0], at[1], at[2]}, .normal = {0, 1, 0}, .color = {1, 1, 1, 1}};
        glm_vec3_minv(desc.bounds.min, vertices[i].position, desc.bounds.min);
        glm_vec3_maxv(desc.bounds.max, vertices[i].position, desc.bounds.max);
    }
    epi_kind kind;
    check(epi_add_kind(g->world, &desc, &kind));

    const epi_material paint = {.color = {color[0], color[1], color[2], 1}, .double_sided = true};
    epi_model_desc model = EPI_MODEL_DEFAULTS;
    model.lods[0] =
        &(epi_mesh){vertices, (uint32_t[]){0, 1, 2}, &(epi_section){0, 3, &paint}, 3, 3, .section_count = 1};
    insist(epi_set_model(g->renderer, kind, &model, &error), error.message); // it copies the mesh
    return kind;
}

static void add_kinds_and_bodies(game *g)
{
    const float field[9] = {-300, 0, 100, 300, 0, 100, 0, 0, -300};
    g->soil = add_triangle(g, field, (vec3){0.3f, 0.25f, 0.1f}, 0, 0);
    g->grass = add_triangle(g, (float[]){-0.04f, 0, 0, 0.04f, 0, 0, 0, 0.4f, 0}, (vec3){0.2f, 0.5f, 0.1f}, 1, 40);
    g->reed = add_triangle(g, (float[]){-0.1f, 0, 0, 0.1f, 0, 0, 0, 2.5f, 0}, (vec3){0.7f, 0.5f, 0.2f}, 0.3f, 0);

    epi_body_desc body = EPI_BODY_DEFAULTS;
    check(epi_add_body(g->world, &body, &g->raft)); // only breaks, cover and `nearest` need a shape

    epi_part surface = EPI_PART_DEFAULTS;
    surface.type = EPI_PART_MESH;
    surface.points = field;
    surface.point_count = 3;
    surface.indices = (uint32_t[]){0, 1, 2};
    surface.triangle_count = 1;
    check(epi_add_shape(g->world, &surface, 1, &body.shape));
    check(epi_add_body(g->world, &body, &g->ground));
}

static void add_decor(game *g)
{
    epi_decor_desc decor[1 + REEDS];
    for (int i = 0; i <= REEDS; i++) {
        decor[i] = EPI_DECOR_DEFAULTS;
        decor[i].kind = i == 0 ? g->soil : g->reed;
        decor[i].body = i == 0 ? g->ground : g->raft;
        decor[i].space = EPI_SPACE_BODY;
        decor[i].transform.position[0] = sqrt((double)i / REEDS) * cos(2.4 * i);
        decor[i].transform.position[2] = sqrt((double)i / REEDS) * sin(2.4 * i);
    }
    check(epi_add_decor(g->world, decor, 1 + REEDS, NULL));
}

static void add_meadow(game *g, const void *saved, size_t saved_size)
{
    epi_cover_desc desc = EPI_COVER_DEFAULTS;
    desc.body = g->ground;
    desc.kinds[0] = g->grass;
    desc.density = 30;
    desc.scale[1] = 1.5f;
    desc.saved = saved; // what was mown, or NULL in a new game
    desc.saved_size = saved_size;
    check(epi_add_cover(g->world, &desc, &g->meadow));
}

static void step(game *g)
{
    const epi_move move = {g->raft, {{-4 + 0.035 * ++g->steps, 0, 0}, {0, 0, 0, 1}}}; // from your physics engine
    check(epi_begin_step(g->world, 1.0f / 60));
    check(epi_move_bodies(g->world, &move, 1));

    epi_clearing mower = EPI_CLEARING_DEFAULTS;
    mower.pose = move.pose;
    mower.radius = 1.2f;
    check(epi_clear_cover(g->world, &mower, 1));
}

static void make_shadow_map(game *g)
{
    g->shadows = EPI_SHADOWS_DEFAULTS;
    glGenTextures(1, &g->shadows.texture);
    glBindTexture(GL_TEXTURE_2D, g->shadows.texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, MAP_SIZE, MAP_SIZE, 0, GL_DEPTH_COMPONENT, GL_FLOAT, NULL);
    glGenFramebuffers(1, &g->shadow_framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, g->shadow_framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, g->shadows.texture, 0);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
}

static void draw_shadows(game *g, epi_scene *scene)
{
    mat4 view, light;
    glm_lookat(scene->daylight.to_sun, GLM_VEC3_ZERO, GLM_YUP, view);
    glm_ortho(-12, 12, -12, 12, -30, 30, light);
    glm_mat4_mul(light, view, light);

    glBindFramebuffer(GL_FRAMEBUFFER, g->shadow_framebuffer);
    glViewport(0, 0, MAP_SIZE, MAP_SIZE);
    glClear(GL_DEPTH_BUFFER_BIT); // then draw your own casters
    insist(epi_draw_depth(g->renderer, scene, light[0], false, &error), error.message);

    memcpy(g->shadows.maps[0].view_projection, light, sizeof light);
    scene->shadows = &g->shadows;
    scene->daylight.shadow_distance = 0; // no need of the renderer's own
}

static void draw(game *g, float alpha)
{
    const double eye[3] = {0, 3.5, 9};
    epi_growth growth = EPI_GROWTH_DEFAULTS;
    growth.viewers = eye;
    growth.viewer_count = 1;
    check(epi_grow_cover(g->world, &growth, NULL));

    mat4 view, projection;
    glm_lookat((vec3){(float)eye[0], (float)eye[1], (float)eye[2]}, GLM_VEC3_ZERO, GLM_YUP, view);
    glm_perspective(glm_rad(60), 1, 0.1f, 1000, projection);
    epi_scene scene = EPI_SCENE_DEFAULTS;
    memcpy(scene.view, view, sizeof view);
    memcpy(scene.projection, projection, sizeof projection);
    scene.frame.alpha = alpha; // how far the clock is between the last two steps
    scene.seconds = (g->steps + (double)alpha) / 60;
    draw_shadows(g, &scene);

    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, WINDOW_SIZE, WINDOW_SIZE);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT); // then draw your own scene
    insist(epi_draw(g->renderer, &scene, &error), error.message);
}

static void play(game *g, SDL_Window *window)
{
    const uint64_t start_time = SDL_GetTicks64();
    for (int done = 0; done < STEPS && !SDL_QuitRequested();) {
        const double due = fmin((double)(SDL_GetTicks64() - start_time) * 60 / 1000, STEPS);
        for (; done + 1 <= due; done++)
            step(g);
        draw(g, (float)(due - done));
        SDL_GL_SwapWindow(window);
    }
}

typedef struct save_header {
    int steps;
    size_t decor_count, id_limit, cover_size;
} save_header;

static void save(const game *g, FILE *file)
{
    save_header header = {g->steps, epi_list_decor(g->world, (epi_body){0}, NULL, 0), 0, 0};
    check(epi_save_cover(g->world, g->meadow, false, NULL, 0, &header.cover_size));
    epi_decor *ids = calloc(header.decor_count + 1, sizeof *ids);
    void *cover = malloc(header.cover_size);
    insist(ids && cover, "Out of memory");
    epi_list_decor(g->world, (epi_body){0}, ids, header.decor_count); // parents come first
    check(epi_save_cover(g->world, g->meadow, false, cover, header.cover_size, &header.cover_size));
    for (size_t i = 0; i < header.decor_count; i++)
        header.id_limit = SDL_max(header.id_limit, ids[i].index + 1u);

    fwrite(&header, sizeof header, 1, file);
    fwrite(cover, header.cover_size, 1, file);
    for (size_t i = 0; i < header.decor_count; i++) {
        epi_decor_desc desc;
        check(epi_read_decor(g->world, &ids[i], 1, EPI_SPACE_BODY, &desc, sizeof desc));
        fwrite(&desc, sizeof desc, 1, file);
    }
    free(ids);
    free(cover);
}

// This game adds its kinds and bodies in the same order in every run, so they have the ids that were saved. Any other
// game replaces each description's `kind` and `body` here.
static void load(game *g, FILE *file)
{
    save_header header;
    insist(fread(&header, sizeof header, 1, file), "The save is cut short");
    g->steps = header.steps;
    epi_decor *loaded = calloc(header.id_limit + 1, sizeof *loaded);
    void *cover = malloc(header.cover_size);
    insist(loaded && cover && fread(cover, header.cover_size, 1, file), "The save is damaged");
    add_meadow(g, cover, header.cover_size);

    for (size_t i = 0; i < header.decor_count; i++) { // in parts of any size; large ones pack best
        epi_decor_desc desc;
        insist(fread(&desc, sizeof desc, 1, file), "The save is cut short");
        check(epi_load_decor(g->world, &desc, 1, loaded, header.id_limit));
    }
    free(loaded);
    free(cover);
}

static void report(const game *g, const char *when)
{
    epi_query near = EPI_QUERY_DEFAULTS;
    near.radius = 8;
    size_t plants;
    check(epi_find_plants(g->world, &near, NULL, 0, 0, &plants));
    printf("%s: step %d, %zu reeds on the raft, %zu plants within 8 m\n", when, g->steps,
           epi_list_decor(g->world, g->raft, NULL, 0), plants);
}

int main(int argc, char **argv)
{
    insist(argc == 2, "Usage: game SAVE_FILE");
    SDL_Init(SDL_INIT_VIDEO);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_Window *window = SDL_CreateWindow("A raft of reeds", 0, 0, WINDOW_SIZE, WINDOW_SIZE, SDL_WINDOW_OPENGL);
    insist(window && SDL_GL_CreateContext(window), SDL_GetError());
    SDL_GL_SetSwapInterval(1);

    game g = {0};
    start(&g);
    make_shadow_map(&g);
    add_kinds_and_bodies(&g);
    FILE *file = fopen(argv[1], "rb");
    if (file) {
        load(&g, file);
        fclose(file);
    } else {
        add_decor(&g);
        add_meadow(&g, NULL, 0);
    }
    report(&g, "Start");

    play(&g, window);
    insist(glGetError() == GL_NO_ERROR, "OpenGL reported an error");
    report(&g, "End");

    file = fopen(argv[1], "wb");
    insist(file, "Cannot write the save");
    save(&g, file);
    insist(!ferror(file) && fclose(file) == 0, "Cannot write the save");
    epi_destroy_renderer(g.renderer);
    epi_destroy_world(g.world);
    SDL_GL_DeleteContext(SDL_GL_GetCurrentContext());
    SDL_Quit();
    return 0;
}
