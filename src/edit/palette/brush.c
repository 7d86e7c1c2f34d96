// A brush's defaults, and its form in a level.
#include "edit/palette/brush.h"

#include "gltf/json.h"
#include "math/box.h"
#include "mesh/triangle.h"

// In metres: a plant that is taller is a tree, and one that is lower than the other is a tuft.
#define TREE_HEIGHT 1.8
#define TUFT_HEIGHT 1.1

edit_brush edit_default_brush(void)
{
    edit_brush brush = {.radius = 1,
                        .scatter = epi_scatter_defaults(),
                        .scale = 1,
                        .variation = 0.25f,
                        .view_distance = INFINITY,
                        .weight = 1,
                        .one_surface = true,
                        .erase_any = true};
    brush.scatter.density = 6;
    brush.scatter.max_slope = 135; // the brush is a sphere, and would reach the underside of a slab
    return brush;
}

// --- Suiting a mesh ---

static bool is_leaf(const epi_mesh *mesh, const epi_material *material, uint32_t triangle)
{
    const epi_vertex *corner = epi_mesh_corner(mesh, triangle, 0);
    const epi_image *image = material->image;
    double color[3];
    for (int i = 0; i < 3; i++)
        color[i] = (double)material->color[i] * corner->color[i];
    if (image) {
        const size_t x = (size_t)((corner->uv[0] - floorf(corner->uv[0])) * (float)(image->width - 1));
        const size_t y = (size_t)((corner->uv[1] - floorf(corner->uv[1])) * (float)(image->height - 1));
        for (size_t i = 0; i < 3; i++)
            color[i] *= pow(image->rgba[4 * (y * image->width + x) + i] / 255.0, 2.2);
    }
    return material->alpha_cutoff > 0 || (color[1] > 1.15 * color[0] && color[1] > 1.15 * color[2]);
}

// The fraction of its area that is green or cut out.
static double leafiness(const epi_mesh *mesh)
{
    double leaves = 0, all = 0;
    for (const epi_section *section = mesh->sections; section < mesh->sections + mesh->section_count; section++) {
        for (uint32_t t = section->first_index / 3; t < (section->first_index + section->index_count) / 3; t++) {
            const epi_triangle triangle = epi_mesh_triangle(mesh, t);
            const double area = vec_length(epi_triangle_cross(&triangle));
            all += area;
            leaves += is_leaf(mesh, section->material, t) ? area : 0;
        }
    }
    return all > 0 ? leaves / all : 0;
}

static float to_one_digit(double number)
{
    const double step = pow(10, floor(log10(number)));
    return (float)(round(number / step) * step);
}

edit_brush edit_suit_brush(const epi_mesh *mesh, const affine *upright)
{
    const vec half = vec_scale(vec_sub(vec_of_floats(mesh->max), vec_of_floats(mesh->min)), 0.5);
    const vec size = vec_scale(affine_extents(upright, half), 2);
    const double footprint = clamp(size.x * size.z, 1e-3, 1e3), leaves = leafiness(mesh);
    const bool is_wide = fmin(size.x, size.z) > fmax(4, 2 * size.y); // such as green terrain
    const bool is_tall = size.y > TREE_HEIGHT, is_plant = !is_wide && leaves > (is_tall ? 0.2 : 0.55);
    edit_brush brush = edit_default_brush();
    epi_scatter_settings *scatter = &brush.scatter;
    if (is_plant && !is_tall) {
        const bool is_tuft = size.y < TUFT_HEIGHT && footprint < 1;
        scatter->density = to_one_digit(0.6 / footprint);
        scatter->align = is_tuft ? 0.7f : 0.3f;
        brush.sway = is_tuft ? 0.7f : 0.3f;
        brush.softness = 0.3f;
    } else if (is_tall) {
        scatter->density = to_one_digit(fmin(0.4 / footprint, 0.05));
        scatter->spacing = to_one_digit(fmax(0.7 * sqrt(footprint), 1));
        scatter->max_slope = 40;
        brush.sway = is_plant ? 0.15f : 0;
    } else {
        scatter->density = to_one_digit(0.15 / footprint);
        scatter->spacing = to_one_digit(sqrt(footprint));
    }
    scatter->density = fmaxf(scatter->density, 0.001f);
    brush.radius = to_one_digit(clamp(2 / sqrtf(scatter->density), 0.2, EDIT_LARGEST_BRUSH));
    return brush;
}

// --- JSON ---

#define FIELD(member) offsetof(edit_brush, member)

static const struct {
    const char *name;
    size_t offset;
    float min, max;
} numbers[] = {{"radius", FIELD(radius), EDIT_SMALLEST_BRUSH, EDIT_LARGEST_BRUSH},
               {"softness", FIELD(softness), 0, 1},
               {"density", FIELD(scatter.density), 1e-4f, 1e5f},
               {"spacing", FIELD(scatter.spacing), 0, 1e3f},
               {"least_slope", FIELD(scatter.min_slope), 0, 180},
               {"most_slope", FIELD(scatter.max_slope), 0, 180},
               {"lowest", FIELD(scatter.min_height), -1e9f, 1e9f},
               {"highest", FIELD(scatter.max_height), -1e9f, 1e9f},
               {"lean", FIELD(scatter.align), 0, 1},
               {"turn", FIELD(scatter.turn), 0, 360},
               {"scale", FIELD(scale), 1e-4f, 1e4f},
               {"variation", FIELD(variation), 0, 0.9f},
               {"sway", FIELD(sway), 0, 1},
               {"view_distance", FIELD(view_distance), 1, 1e9f},
               {"weight", FIELD(weight), 0.01f, 100}};

static const struct {
    const char *name;
    size_t offset;
} switches[] = {{"in_mix", FIELD(in_mix)}, {"one_surface", FIELD(one_surface)}, {"erase_any", FIELD(erase_any)}};

json_t *edit_write_brush(const edit_brush *brush)
{
    json_t *object = json_object(), *tints = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const float number = G_STRUCT_MEMBER(float, brush, numbers[i].offset);
        if (isfinite(number))
            json_object_set_new(object, numbers[i].name, epi_json_float(number));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        json_object_set_new(object, switches[i].name, json_boolean(G_STRUCT_MEMBER(bool, brush, switches[i].offset)));
    for (int i = 0; i < 6; i++)
        json_array_append_new(tints, json_integer(brush->scatter.tints[i / 3][i % 3]));
    json_object_set_new(object, "tints", tints);
    return object;
}

edit_brush edit_read_brush(const json_t *object)
{
    edit_brush brush = edit_default_brush();
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const json_t *value = json_object_get(object, numbers[i].name);
        if (json_is_number(value))
            G_STRUCT_MEMBER(float, &brush, numbers[i].offset) =
                (float)clamp(json_number_value(value), numbers[i].min, numbers[i].max);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        const json_t *value = json_object_get(object, switches[i].name);
        if (json_is_boolean(value))
            G_STRUCT_MEMBER(bool, &brush, switches[i].offset) = json_is_true(value);
    }
    for (size_t i = 0; i < 6; i++)
        brush.scatter.tints[i / 3][i % 3] =
            (uint8_t)MIN(epi_json_whole(json_array_get(json_object_get(object, "tints"), i)), 255);
    return brush;
}
