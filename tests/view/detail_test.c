// Every level of detail against the full model, as the renderer draws both at 1080 lines and medium quality.
// With EPI_KEEP_SCRATCH it leaves a contact sheet of each model, and prints what it measured. EPI_SIDES=N
// adds that many sides to the usual ones, each in a sun of its own, and so finds the rare ones that are past a limit.
#include "gl/studio.h"

#include "../mesh/plants.h"
#include "gltf/decode/model.h"
#include "math/frame.h"
#include "mesh/cut.h"
#include "support/files.h"
#include "view/picture.h"

#include <epiphyte/level.h>

enum { LINES = 1080, SHEET_CELL = 216 };

// None is one that levels are measured or baked from. The third is from below, as a felled tree may be seen, and the
// last is against the sun.
static const vec usual_sides[] = {{0.45, 0.1, 0.9}, {-0.75, 0.6, -0.35}, {0.5, -0.8, -0.2}, {0.7, 0.05, -0.6}};

typedef struct viewpoint {
    vec side, sun;
} viewpoint;

typedef struct trial {
    studio studio;
    GArray *viewpoints;
    const char *name;
    const epi_level_model *model;
    epi_image sheet;
    int column, faults, views, wrong_views;
} trial;

typedef struct level {
    epi_model_desc look;
    float size;
} level;

// Scaled to 3 m across, and so within reach of shadows at most sizes.
static epi_decor add_level(trial *t, const epi_model_desc *look)
{
    const epi_mesh *full = t->model->lods[0];
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.lod_count = 2;
    desc.lod_sizes[0] = 100;
    epi_kind kind = add_kind(&t->studio, full, &desc);
    assert_true(epi_set_model(t->studio.renderer, kind, look, NULL));
    double scale = 3 / vec_distance(vec_of_floats(full->min), vec_of_floats(full->max));
    vec at = vec_scale(vec_add(vec_of_floats(full->min), vec_of_floats(full->max)), -scale / 2);
    epi_decor_desc decor = decor_at(kind, NO_BODY, at.x, at.y, at.z);
    decor.transform.basis[0] = decor.transform.basis[4] = decor.transform.basis[8] = (float)scale;
    decor.hidden = true;
    return add_decor(&t->studio, decor);
}

// The middle of a picture of 1080 lines, with its coverage as alpha. Free it with free().
static uint8_t *shoot(trial *t, epi_decor decor, float size, vec side, int width, int shot)
{
    studio *s = &t->studio;
    double reach = tan(CAMERA_DEFAULTS.fov / 2.0);
    vec eye = vec_scale(vec_unit(side), 1.5 / (size * reach));
    s->size = width;
    s->camera.fov = (float)(2 * atan(reach * width / LINES));
    s->camera.near = (float)vec_length(eye) / 3;
    look_from(s, eye.x, eye.y, eye.z);
    vec shift =
        vec_scale((vec){fmod(shot * 0.819, 1), fmod(shot * 0.671, 1), fmod(shot * 0.55, 1)}, 3 / (size * LINES));
    vec_store(vec_add(eye, shift), s->camera.eye);
    epi_hide_decor(s->world, &decor, 1, false);
    take_picture(s);
    epi_hide_decor(s->world, &decor, 1, true);
    return g_steal_pointer(&s->picture.rgba);
}

typedef struct sums {
    double coverage, color[3];
    int strays; // pixels whose coverage is over a half from all of the other picture's within a pixel
} sums;

static void sum_picture(const uint8_t *picture, const uint8_t *other, int width, sums *total)
{
    for (int at = width + 1; at < width * (width - 1) - 1; at++) {
        int low = 255, high = 0, own = picture[4 * at + 3];
        for (int k = 0; k < 9; k++) {
            low = MIN(low, other[4 * (at + (k / 3 - 1) * width + k % 3 - 1) + 3]);
            high = MAX(high, other[4 * (at + (k / 3 - 1) * width + k % 3 - 1) + 3]);
        }
        total->strays += MAX(low - own, own - high) > 128;
        total->coverage += own / 255.0;
        for (int i = 0; i < 3; i++)
            total->color[i] += picture[4 * at + i];
    }
}

static void paste(trial *t, const uint8_t *picture, int width, int row)
{
    for (int y = 0; y < SHEET_CELL; y++) {
        for (int x = 0; x < SHEET_CELL; x++) {
            const uint8_t *from = picture + 4 * (y * width / SHEET_CELL * width + x * width / SHEET_CELL);
            uint8_t *to = t->sheet.rgba + 4 * ((row * SHEET_CELL + y) * t->sheet.width + t->column * SHEET_CELL + x);
            for (int i = 0; i < 4; i++)
                to[i] = i == 3 ? 255 : (uint8_t)MIN(from[i] + (255 - from[3]) * (190 + 25 * i) / 255, 255);
        }
    }
}

typedef struct errors {
    double outline, coverage, color;
} errors;

static bool is_past_limits(errors found)
{
    return found.outline > 0.02 || found.coverage > 0.15 || found.color > 8;
}

static errors compare_view(trial *t, epi_decor full, epi_decor coarse, float size, guint index)
{
    const viewpoint *from = &g_array_index(t->viewpoints, viewpoint, index);
    vec_store_floats(from->sun, t->studio.scene.daylight.to_sun);
    int width = (int)(LINES * size * 1.1) + 6;
    // Four samples a pixel measure something small only roughly, so it is shot at several places within a pixel.
    int shots = CLAMP(12000 / (width * width), 1, 8);
    sums a = {0}, b = {0};
    for (int shot = 0; shot < shots; shot++) {
        g_autofree uint8_t *truth = shoot(t, full, size, from->side, width, shot);
        g_autofree uint8_t *picture = shoot(t, coarse, size, from->side, width, shot);
        sum_picture(truth, picture, width, &a);
        sum_picture(picture, truth, width, &b);
        if (index == 0 && shot == 0) {
            paste(t, truth, width, 0);
            paste(t, picture, width, 1);
        }
    }
    errors found = {.outline = (a.strays + b.strays) / (a.coverage + 20),
                    .coverage = (fabs(b.coverage - a.coverage) - 1.5) / fmax(a.coverage, 1)};
    // There is only one of a piece, so a pixel of it may be a fifth further off. That tells only on a speck.
    const double slack = t->model->whole_diameter > 0 ? 51 * shots / fmax(a.coverage, 1) : 0;
    for (int k = 0; k < 3 && a.coverage > 30; k++)
        found.color = fmax(found.color, fabs(a.color[k] / a.coverage - b.color[k] / b.coverage) - slack);
    return found;
}

static void compare_level(trial *t, epi_decor full, const level *coarse)
{
    epi_decor decor = add_level(t, &coarse->look);
    errors worst = {0};
    for (guint i = 0; i < t->viewpoints->len; i++) {
        const errors found = compare_view(t, full, decor, coarse->size, i);
        worst = (errors){fmax(worst.outline, found.outline), fmax(worst.coverage, found.coverage),
                         fmax(worst.color, found.color)};
        t->views++;
        t->wrong_views += is_past_limits(found);
    }
    const bool is_faulty = is_past_limits(worst);
    if (is_faulty || g_getenv("EPI_KEEP_SCRATCH"))
        print_message("%s %-24s %5u to %5u triangles at %4.1f%%: outline %.1f%%, coverage %4.1f%%, colour %.1f\n",
                      is_faulty ? "wrong" : "right", t->name, t->model->lods[0]->index_count / 3,
                      coarse->look.impostor ? 2 : coarse->look.lods[0]->index_count / 3, 100 * coarse->size,
                      100 * worst.outline, 100 * worst.coverage, worst.color);
    t->faults += is_faulty;
    t->column++;
}

static level mesh_level(const epi_level_model *model, uint32_t lod)
{
    level one = {EPI_MODEL_DEFAULTS, lod ? model->lod_sizes[lod - 1] : 1};
    one.look.lods[0] = model->lods[lod];
    one.look.companions[0] = model->companions[lod];
    return one;
}

// Returns the size from which it is an impostor, or 0.
static float compare_model(trial *t, const char *name, const epi_level_model *model)
{
    epi_set_renderer_world(t->studio.renderer, t->studio.world);
    t->name = name;
    t->model = model;
    t->column = 0;
    t->sheet = (epi_image){SHEET_CELL * (model->lod_count + 1), 2 * SHEET_CELL,
                           g_malloc0_n(model->lod_count + 1, 8 * SHEET_CELL * SHEET_CELL)};
    level finest = mesh_level(model, 0);
    epi_decor full = add_level(t, &finest.look);
    for (uint32_t lod = 1; lod < model->lod_count; lod++) {
        level coarse = mesh_level(model, lod);
        compare_level(t, full, &coarse);
    }
    epi_impostor *impostor = epi_bake_impostor(model, NULL, NULL);
    finest.size = impostor ? impostor->lod_size : 0;
    if (impostor) {
        assert_true(3 * 4 * impostor->color.width * impostor->color.height / 3 * 4 <= 8 << 20);
        impostor->lod = 1;
        finest.look.impostor = impostor;
        compare_level(t, full, &finest);
        level further = {finest.look, 0.025f};
        if (further.size < finest.size)
            compare_level(t, full, &further);
    }
    g_autofree char *file = g_strdup_printf("%s.png", name);
    if (t->column > 0 && g_getenv("EPI_KEEP_SCRATCH"))
        picture_write(&t->sheet, scratch_path(file), NULL);
    g_free(t->sheet.rgba);
    epi_destroy_impostor(impostor);
    return finest.size;
}

static vec at_height(double y, double turns)
{
    return (vec){sqrt(1 - y * y) * cos(2 * G_PI * turns), y, sqrt(1 - y * y) * sin(2 * G_PI * turns)};
}

static trial open_trial(void)
{
    trial t = {.studio = open_studio(EPI_QUALITY_MEDIUM), .viewpoints = g_array_new(false, false, sizeof(viewpoint))};
    t.studio.samples = 4;
    for (size_t i = 0; i < G_N_ELEMENTS(usual_sides); i++)
        g_array_append_vals(t.viewpoints, &(viewpoint){usual_sides[i], vec_of_floats(t.studio.scene.daylight.to_sun)},
                            1);
    // Every other one is from about eye level, and the rest are spread over the sphere.
    const int more = g_getenv("EPI_SIDES") ? (int)strtol(g_getenv("EPI_SIDES"), NULL, 10) : 0;
    for (int i = 0; i < more; i++) {
        const viewpoint added = {at_height(i % 2 ? 1 - 2.0 * i / (more + 1) : 0.12, 0.02 + 0.381966 * i),
                                 at_height(0.2 + 0.75 * fmod(0.7548 * i, 1), 0.5698 * i)};
        g_array_append_val(t.viewpoints, added);
    }
    return t;
}

static void close_trial(trial *t)
{
    close_studio(&t->studio);
    g_array_unref(t->viewpoints);
    if (t->faults > 0)
        fail_msg("%d faults; %d of %d views were past a limit", t->faults, t->wrong_views, t->views);
}

// The target is a height of 3.5% of the view, and a tree's diameter is commonly 1.4 times its height.
static const float least_impostor_size = 1.4f * 0.035f;

TEST(a_crown_of_loose_leaves_keeps_its_coverage_down_to_a_speck)
{
    const epi_material leaf = {.color = {1, 0, 0, 1}, .double_sided = true, .unlit = true};
    trial t = open_trial();
    epi_level_model *model = epi_create_model(keep(&t.studio, loose_leaves(600, 0.04, &leaf)), NULL, NULL);
    epi_impostor *impostor = epi_bake_impostor(model, NULL, NULL);
    require(impostor);
    t.name = "speck";
    t.model = model;
    t.sheet = (epi_image){3 * SHEET_CELL, 2 * SHEET_CELL, g_malloc0_n(3, 8 * SHEET_CELL * SHEET_CELL)};
    level far = mesh_level(model, 0);
    epi_decor full = add_level(&t, &far.look);
    impostor->lod = 1;
    far.look.impostor = impostor;
    for (int i = 0; i < 3; i++) {
        far.size = (const float[]){0.035f, 0.014f, 0.006f}[i];
        compare_level(&t, full, &far);
    }
    g_free(t.sheet.rgba);
    epi_destroy_impostor(impostor);
    epi_destroy_model(model);
    close_trial(&t);
}

// Where leaves are smaller than pixels, each must take samples of its own, or those behind would not show.
TEST(a_distant_crown_of_cut_outs_covers_as_much_with_multisampling_as_without)
{
    trial t = open_trial();
    t.model = &(epi_level_model){.lods = {keep(&t.studio, sprig_tree())}};
    const level finest = mesh_level(t.model, 0);
    const epi_decor full = add_level(&t, &finest.look);
    enum { WIDTH = 84, SHOTS = 8 };
    sums totals[2] = {0};
    for (int i = 0; i < 2 * SHOTS; i++) {
        t.studio.samples = i < SHOTS ? 0 : 4;
        g_autofree uint8_t *picture = shoot(&t, full, 0.07f, usual_sides[0], WIDTH, i % SHOTS);
        sum_picture(picture, picture, WIDTH, &totals[i / SHOTS]);
    }
    close_trial(&t);
    assert_near(totals[1].coverage / totals[0].coverage, 1, 0.04);
}

// Neither level covers more than a sample or so of a pixel, and each has only a share of the samples.
TEST(a_bare_tree_keeps_its_coverage_while_it_fades_to_its_impostor)
{
    trial t = open_trial();
    epi_level_model *model = epi_create_model(keep(&t.studio, bare_tree()), NULL, NULL);
    epi_impostor *impostor = epi_bake_impostor(model, NULL, NULL);
    require(impostor);
    t.model = model;
    level both = mesh_level(model, 0);
    impostor->lod = 1;
    both.look.impostor = impostor;
    const epi_decor tree = add_level(&t, &both.look);
    enum { WIDTH = 64, STEPS = 12, SHOTS = 4 };
    double before = 0;
    for (int i = 0; i < STEPS; i++) {
        // add_level has it change at a size of 100, and the picture is only a part of the view.
        t.studio.scene.detail = 100 / (0.05f * LINES / WIDTH) * (1.12f - 0.015f * (float)i);
        sums total = {0};
        for (int shot = 0; shot < SHOTS; shot++) {
            g_autofree uint8_t *picture = shoot(&t, tree, 0.05f, usual_sides[0], WIDTH, shot);
            sum_picture(picture, picture, WIDTH, &total);
        }
        before = i == 0 ? total.coverage : before;
        assert_near(total.coverage / before, 1, 0.15);
        assert_true(i > 0 || t.studio.stats.triangles > 1000);
    }
    assert_in_range(t.studio.stats.triangles, 2, 32);
    epi_destroy_impostor(impostor);
    epi_destroy_model(model);
    close_trial(&t);
}

TEST(every_level_of_generated_plants_passes_for_the_full_model)
{
    const epi_material leaf = {.color = {0.2f, 0.5f, 0.1f, 1}, .double_sided = true};
    const char *names[] = {"card-tree", "lumpy-tree", "small-leaves", "board", "sprig-tree", "bare-tree"};
    epi_mesh *meshes[] = {card_tree(),          lumpy_tree(), loose_leaves(600, 0.04, &leaf),
                          painted_board(&leaf), sprig_tree(), bare_tree()};
    trial t = open_trial();
    for (size_t i = 0; i < G_N_ELEMENTS(meshes); i++) {
        epi_level_model *model = epi_create_model(keep(&t.studio, meshes[i]), NULL, NULL);
        require(model);
        float size = compare_model(&t, names[i], model);
        assert_true(i == 3 ? model->lod_count > 1 : size >= least_impostor_size);
        epi_destroy_model(model);
    }
    close_trial(&t);
}

// Exporters may leave one material in many primitives, each with texels of its own size.
TEST(an_impostor_is_the_same_whether_or_not_a_material_is_split_into_sections)
{
    epi_mesh *tree = sprig_tree();
    require(tree->section_count == 2 && tree->sections[1].material->image);
    const uint32_t last_leaf = tree->indices[tree->index_count - 6];
    for (uint32_t i = 0; i < last_leaf; i++)
        for (int k = 0; k < 2; k++)
            tree->vertices[i].uv[k] = 0.45f + 0.1f * tree->vertices[i].uv[k];
    epi_mesh split = *tree;
    split.sections =
        (epi_section[]){tree->sections[0], tree->sections[1], {tree->index_count - 6, 6, tree->sections[1].material}};
    split.sections[1].index_count -= 6;
    split.section_count = 3;
    epi_impostor *impostors[2];
    for (int i = 0; i < 2; i++) {
        epi_level_model *model = epi_create_model(i ? &split : tree, NULL, NULL);
        require(impostors[i] = epi_bake_impostor(model, NULL, NULL));
        epi_destroy_model(model);
    }
    const epi_image *color = &impostors[0]->color;
    assert_true(memcmp(color->rgba, impostors[1]->color.rgba, (size_t)4 * color->width * color->height) == 0);
    epi_destroy_impostor(impostors[0]);
    epi_destroy_impostor(impostors[1]);
    epi_mesh_free(tree);
}

static double sum_baked_coverage(const epi_mesh *mesh)
{
    epi_level_model *model = epi_create_model(mesh, NULL, NULL);
    epi_impostor *impostor = epi_bake_impostor(model, NULL, NULL);
    require(impostor);
    const size_t count = (size_t)impostor->color.width * impostor->color.height;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += impostor->color.rgba[4 * i + 3];
    epi_destroy_impostor(impostor);
    epi_destroy_model(model);
    return sum / (double)count;
}

// Only the middle of each little leaf passes the cutoff, and their mean alpha would not.
TEST(an_impostor_of_soft_leaves_covers_as_much_whether_their_vertices_or_their_material_are_faint)
{
    static uint8_t texels[256][256][4];
    for (int y = 0; y < 256; y++) {
        for (int x = 0; x < 256; x++) {
            const double alpha = 1.6 - hypot(x % 11 - 5, y % 11 - 5) / 3.2;
            memcpy(texels[y][x], (uint8_t[]){200, 170, 50, (uint8_t)(255 * CLAMP(alpha, 0, 1))}, 4);
        }
    }
    const epi_image image = {256, 256, &texels[0][0][0]};
    epi_material leaf = {.color = {1, 1, 1, 0.55f}, .alpha_cutoff = 0.5f, .image = &image, .double_sided = true};
    g_autoptr(epi_mesh) crown = loose_leaves(500, 0.12, &leaf);
    const double expected = sum_baked_coverage(crown);
    leaf.color[3] = 1;
    for (uint32_t i = 0; i < crown->vertex_count; i++)
        crown->vertices[i].color[3] = 0.55f;
    assert_near(sum_baked_coverage(crown) / expected, 1, 0.001);
    crown->vertices[0].color[3] = 1;
    assert_near(sum_baked_coverage(crown) / expected, 1, 0.08);
}

// An impostor has one fraction of glow for all three channels, so one that glows in another hue may be refused.
TEST(levels_of_a_glowing_crown_keep_its_colour)
{
    static uint8_t texels[128][128][4];
    for (int i = 0; i < 128 * 128; i++)
        texels[i / 128][i % 128][2] = i % 16 < 4 && i / 128 % 16 < 4 ? 255 : 0;
    const epi_image dots = {128, 128, &texels[0][0][0]};
    const epi_material leaf = {.color = {0.1f, 0.4f, 0.05f, 1}, .double_sided = true};
    const epi_pbr glows[] = {
        {.emission = {0.03f, 0.12f, 0.015f}},
        {.emission = {0.3f, 0, 0.3f}},
        {.emission = {5, 5, 5}, .emission_map = {.image = &dots, .uv_rows = {{1, 0, 0}, {0, 1, 0}}}}};
    trial t = open_trial();
    const epi_mesh *mesh = keep(&t.studio, loose_leaves(500, 0.12, &leaf));
    for (size_t i = 0; i < G_N_ELEMENTS(glows); i++) {
        epi_pbr pbr = glows[i];
        pbr.size = sizeof pbr;
        const epi_companion companion = {sizeof companion, (const epi_pbr *[]){&pbr}, NULL};
        epi_level_model *model = epi_create_model(mesh, &companion, NULL);
        require(model);
        assert_true(compare_model(&t, "glowing", model) >= (i == 0 ? least_impostor_size : 0));
        epi_destroy_model(model);
    }
    close_trial(&t);
}

// From each side, the sun is just where one of the faces that are turned to the viewer mirrors it.
TEST(levels_of_a_glossy_flat_shaded_model_keep_its_glints)
{
    const epi_material dark = {.color = {0.02f, 0.1f, 0.03f, 1}};
    const epi_pbr gloss = {.size = sizeof gloss, .roughness = 0.45f, .specular = 1};
    const epi_companion companion = {sizeof companion, (const epi_pbr *[]){&gloss}, NULL};
    for (int is_rock = 0; is_rock < 2; is_rock++) {
        trial t = open_trial();
        const epi_mesh *mesh = keep(&t.studio, is_rock ? faceted_rock(&dark) : faceted_conifer(&dark));
        for (uint32_t i = 0; i < mesh->vertex_count; i += 3) {
            const vec normal = vec_of_floats(mesh->vertices[i].normal), side = vec_unit(usual_sides[i % 2]);
            const viewpoint glinting = {side, vec_sub(vec_scale(normal, 2 * vec_dot(normal, side)), side)};
            if (vec_dot(normal, side) > 0.5 && t.viewpoints->len < 16)
                g_array_append_val(t.viewpoints, glinting);
        }
        assert_true(t.viewpoints->len >= 12);
        epi_level_model *model = epi_create_model(mesh, &companion, NULL);
        require(model);
        assert_true(compare_model(&t, is_rock ? "glossy-rock" : "glossy-conifer", model) >= least_impostor_size);
        epi_destroy_model(model);
        close_trial(&t);
    }
}

// Each piece is to be an impostor when the whole would have been, from a smaller atlas.
static void compare_pieces(trial *t, const char *name, const epi_level_model *whole, vec up)
{
    const epi_mesh *mesh = whole->lods[0];
    float at[3], normal[3];
    vec_store_floats(vec_mix(vec_of_floats(mesh->min), vec_of_floats(mesh->max), 0.3), at);
    vec_store_floats(up, normal);
    const epi_plane plane = epi_plane_through(at, normal);
    epi_mesh *pieces[2];
    epi_mesh_cut(mesh, &plane, NULL, pieces);
    for (int i = 0; i < 2; i++) {
        require(pieces[i]);
        g_autofree char *own = g_strdup_printf("%s-%s", name, i ? "top" : "stump");
        epi_model *piece = epi_model_of_part(whole, (const epi_mesh *[]){keep(&t->studio, pieces[i])}, 1, NULL);
        double fraction = vec_distance(vec_of_floats(pieces[i]->min), vec_of_floats(pieces[i]->max)) /
                          vec_distance(vec_of_floats(mesh->min), vec_of_floats(mesh->max));
        if (compare_model(t, own, &piece->shown) < 0.999 * least_impostor_size * fraction) {
            print_message("%s has no impostor by 3.5%% of the view\n", own);
            t->faults++;
        }
        epi_model_free(piece);
    }
}

TEST(the_pieces_of_a_cut_tree_pass_for_their_meshes)
{
    trial t = open_trial();
    for (int i = 0; i < 2; i++) {
        epi_level_model *model = epi_create_model(keep(&t.studio, i ? card_tree() : lumpy_tree()), NULL, NULL);
        require(model);
        compare_pieces(&t, i ? "card-tree" : "lumpy-tree", model, (vec){0.1, 1, 0});
        epi_destroy_model(model);
    }
    close_trial(&t);
}

static void compare_file(trial *t, const char *path, const char *stem)
{
    epi_level *loaded = epi_load_level(path, NULL, NULL);
    require(loaded);
    uint32_t most_indices = 0;
    float size_of_main_part = 0;
    const epi_level_rider *rider;
    for (uint32_t i = 0; (rider = epi_level_rider_at(loaded, i)); i++) {
        g_autofree char *name = g_strdup_printf("%s-%u", stem, i);
        float size = rider->model ? compare_model(t, name, rider->model) : 0;
        if (rider->model && rider->model->lods[0]->index_count > most_indices) {
            most_indices = rider->model->lods[0]->index_count;
            size_of_main_part = size;
        }
    }
    if (g_regex_match_simple("tree|palm|willow", stem, G_REGEX_CASELESS, 0) &&
        size_of_main_part < least_impostor_size) {
        print_message("%s has no impostor by 3.5%% of the view\n", stem);
        t->faults++;
    }
    if (g_regex_match_simple("Tree_|Willow", stem, 0, 0)) {
        rider = epi_level_rider_at(loaded, 0);
        const affine frame = affine_of_transform(&rider->transform);
        compare_pieces(t, stem, rider->model, (vec){frame.x.y, frame.y.y, frame.z.y});
    }
    epi_destroy_level(loaded);
}

static void compare_folder(trial *t, const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        g_autofree char *stem =
            g_str_has_prefix(entry, "model.") ? g_path_get_basename(folder) : g_strndup(entry, strcspn(entry, "."));
        if (g_str_has_suffix(entry, ".gltf") || g_str_has_suffix(entry, ".glb"))
            compare_file(t, path, stem);
        else
            compare_folder(t, path);
    }
}

TEST(every_level_of_published_models_passes_for_the_full_model)
{
#ifdef __SANITIZE_ADDRESS__
    const char *folder = shared_path("gltf/art/pmndrs-market-draco"); // all of them would take minutes
#else
    const char *folder = shared_path("gltf/art");
#endif
    trial t = open_trial();
    compare_folder(&t, folder);
    close_trial(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_level_of_published_models_passes_for_the_full_model),
        cmocka_unit_test(a_crown_of_loose_leaves_keeps_its_coverage_down_to_a_speck),
        cmocka_unit_test(a_distant_crown_of_cut_outs_covers_as_much_with_multisampling_as_without),
        cmocka_unit_test(a_bare_tree_keeps_its_coverage_while_it_fades_to_its_impostor),
        cmocka_unit_test(every_level_of_generated_plants_passes_for_the_full_model),
        cmocka_unit_test(an_impostor_is_the_same_whether_or_not_a_material_is_split_into_sections),
        cmocka_unit_test(an_impostor_of_soft_leaves_covers_as_much_whether_their_vertices_or_their_material_are_faint),
        cmocka_unit_test(levels_of_a_glowing_crown_keep_its_colour),
        cmocka_unit_test(levels_of_a_glossy_flat_shaded_model_keep_its_glints),
        cmocka_unit_test(the_pieces_of_a_cut_tree_pass_for_their_meshes),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
