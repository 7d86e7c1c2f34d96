// All that is only decor on the ground: grass, flowers, bushes, reeds and pebbles.
#include "contents.h"
#include "plants.h"
#include "terrain.h"

#include "author/scatter_nodes.h"
#include "gltf/art.h"
#include "gltf/change.h"
#include "gltf/decode/assets.h"

// For each square metre. More tufts make the meadow wider before they make it thicker, which keeps it quick to draw.
#define TUFT_DENSITY 30
#define BATCH 16384u

typedef struct planting {
    const char *name;
    uint32_t count;
    double radius; // around the middle of the grove
    float min_scale, max_scale;
    double sway, view_distance;
    // How likely one is to grow at a point, from 0 to 1. It may change the placement.
    double (*habitat)(const grove *g, const struct planting *plant, vec point, epi_placement *placement);
    uint32_t layer;    // of the noise that gathers it in patches
    uint32_t tints[2]; // 0xRRGGBB; 0 for none
} planting;

static double patchiness(const planting *plant, vec point, double size)
{
    return ramp(0.6, 0.8, noise(plant->layer, point.x / size, point.z / size));
}

static double grass_habitat(const grove *g, const planting *plant, vec point, epi_placement *placement)
{
    (void)g;
    double lush = lushness(point), tall = noise(plant->layer, point.x / 2.5, point.z / 2.5);
    store_srgb(vec_scale(meadow_color(point.x, point.z), 0.75 + 0.3 * placement->scale), placement->tint);
    placement->scale *= (float)((0.45 + 0.55 * lush) * (0.7 + 0.6 * tall));
    return ramp(0.3, 0.9, lush) * ramp(plant->radius, 0.8 * plant->radius, hypot(point.x, point.z));
}

static double flower_habitat(const grove *g, const planting *plant, vec point, epi_placement *placement)
{
    (void)g, (void)placement;
    return ramp(0.8, 1, lushness(point)) * (0.03 + patchiness(plant, point, 2.2)) *
           (0.35 + 0.65 * ramp(22, 10, hypot(point.x, point.z)));
}

static double shrub_habitat(const grove *g, const planting *plant, vec point, epi_placement *placement)
{
    return is_free(g, point.x, point.z, placement->scale) ? lushness(point) * (0.05 + patchiness(plant, point, 5)) : 0;
}

static double fern_habitat(const grove *g, const planting *plant, vec point, epi_placement *placement)
{
    (void)placement;
    return is_free(g, point.x, point.z, 0) ? lushness(point) * patchiness(plant, point, 2.5) : 0;
}

static double pebble_habitat(const grove *g, const planting *plant, vec point, epi_placement *placement)
{
    (void)g, (void)plant, (void)placement;
    return point.y > WATER_LEVEL ? 1 - lushness(point) : 0;
}

static double reed_habitat(const grove *g, const planting *plant, vec point, epi_placement *placement)
{
    (void)g, (void)placement;
    bool at_waterline = fabs(point.y - WATER_LEVEL + 0.02) < 0.1 && path_distance(point.x, point.z) > 3;
    return at_waterline ? patchiness(plant, point, 3) : 0;
}

static double lily_habitat(const grove *g, const planting *plant, vec point, epi_placement *placement)
{
    (void)g;
    // Each floats at its own height, so that two that overlap do not flicker.
    placement->position[1] = WATER_LEVEL + 0.03 * placement->scale - 0.02;
    return point.y < WATER_LEVEL - 0.15 ? patchiness(plant, point, 3) : 0;
}

// Scatters evenly and keeps what the habitat allows, until there are enough.
static GArray *choose_places(grove *g, const planting *plant)
{
    epi_scatter_settings settings = epi_scatter_defaults();
    settings.count = BATCH;
    settings.min_scale = plant->min_scale;
    settings.max_scale = plant->max_scale;
    for (int i = 0; i < 2 && plant->tints[0]; i++)
        store_srgb(rgb(plant->tints[i]), settings.tints[i]);
    epi_scatter_surface ground = {g->ground_mesh, AFFINE_IDENTITY};
    epi_scatter_job job = {.surfaces = &ground, .surface_count = 1, .radius = (float)plant->radius};

    GArray *kept = g_array_sized_new(FALSE, FALSE, sizeof(epi_placement), plant->count);
    while (kept->len < plant->count) {
        settings.seed = epi_random_bits(&g->random);
        g_autoptr(GArray) batch = epi_scatter(&settings, &job, NULL);
        for (uint32_t i = 0; i < batch->len && kept->len < plant->count; i++) {
            epi_placement *placement = &g_array_index(batch, epi_placement, i);
            vec point = {placement->position[0], placement->position[1], placement->position[2]};
            if (plant->habitat(g, plant, point, placement) > epi_random_unit(&g->random))
                g_array_append_vals(kept, placement, 1);
        }
    }
    return kept;
}

// Returns the node.
static uint32_t sow_mesh(grove *g, uint32_t mesh, planting plant)
{
    g_autoptr(GArray) placements = choose_places(g, &plant);
    g_autoptr(GArray) nodes = epi_document_add_placements(g->document, placements, &g->ground, mesh, plant.name, NULL);
    uint32_t node = g_array_index(nodes, uint32_t, 0);
    if (plant.sway > 0)
        epi_document_set_number(g->document, node, EPI_KEY_SWAY, plant.sway);
    if (plant.view_distance > 0)
        epi_document_set_number(g->document, node, EPI_KEY_VIEW_DISTANCE, plant.view_distance);
    return node;
}

// Takes the mesh.
static void sow(grove *g, epi_mesh *mesh, planting plant)
{
    sow_mesh(g, keep_mesh(g, mesh, plant.name), plant);
}

// Gives the ground the colours COLOR_1: red where grass grows beyond this radius, and green where anything does.
static void paint_masks(grove *g, double radius)
{
    const uint32_t index =
        epi_json_whole(json_object_get(epi_document_item(g->document, EPI_LIST_NODES, g->ground), "mesh"));
    epi_outcome outcome = {0};
    const epi_reader reader = epi_reader_of(g->document, &outcome);
    const epi_mesh *ground = epi_asset_mesh(&reader, index); // in the file's order, since it has one primitive
    g_autofree uint8_t *masks = g_new0(uint8_t, 4 * (size_t)ground->vertex_count);
    for (size_t i = 0; i < ground->vertex_count; i++) {
        const vec point = vec_of_floats(ground->vertices[i].position);
        masks[4 * i] = (uint8_t)(255 * ramp(0.3, 0.9, lushness(point)) *
                                 ramp(0.8 * radius, radius + 0.01, hypot(point.x, point.z)));
        masks[4 * i + 1] = (uint8_t)(255 * ramp(0.8, 1, lushness(point)));
    }
    const uint32_t accessor =
        epi_document_add_accessor(g->document, masks, ground->vertex_count, EPI_COMPONENT_UNSIGNED_BYTE, 4);
    json_object_set_new(epi_document_edit(g->document, EPI_LIST_ACCESSORS, accessor), "normalized", json_true());
    json_t *primitive =
        json_array_get(json_object_get(epi_document_edit(g->document, EPI_LIST_MESHES, index), "primitives"), 0);
    json_object_set_new(json_object_get(primitive, "attributes"), "COLOR_1", json_integer(accessor));
}

// The node itself lies under the ground, where other programs will show it.
static uint32_t add_cover(grove *g, uint32_t mesh, const char *name, double density, const char *mask,
                          double view_distance)
{
    const uint32_t node = add_part(g, g->ground, mesh, (vec){0, -3, 0}, 0, "%s", name);
    epi_document_set_number(g->document, node, EPI_KEY_COVER, density);
    epi_document_set_key(g->document, node, EPI_KEY_MASK, &(epi_key_value){.given = true, .name = mask});
    epi_document_set_vector(g->document, node, EPI_KEY_SCALE, (float[]){0.6f, 1.15f, 0});
    epi_document_set_number(g->document, node, EPI_KEY_SWAY, 1);
    epi_document_set_number(g->document, node, EPI_KEY_VIEW_DISTANCE, view_distance);
    return node;
}

// Tufts are stored in the middle of the grove, each with a colour of its own, and are cover from there to the horizon.
static void sow_grass(grove *g, uint32_t tufts)
{
    epi_random blades = {epi_random_bits(&g->random)};
    double radius = tufts > 0 ? CLAMP(sqrt(tufts / (G_PI * TUFT_DENSITY)) / 0.9, 20, 120) : 0;
    paint_masks(g, radius);
    uint32_t node = add_cover(g, keep_mesh(g, model_flower(rgb(0x5b7fe8), rgb(0x2b2f7a), &g->random), "Cornflowers"),
                              "Cornflowers", 1.5, "COLOR_1.g", 26);
    epi_document_set_number(g->document, node, EPI_KEY_CLUMPING, 1);

    uint32_t levels[TUFT_LEVELS];
    for (int level = 0; level < TUFT_LEVELS; level++)
        levels[level] = keep_mesh(g, model_tuft(level, blades), "Grass");
    uint32_t nodes[2] = {add_cover(g, levels[0], "Wild grass", 22, "COLOR_1.r", 34)};
    uint8_t tint[3];
    store_srgb(meadow_color(0, 60), tint);
    epi_document_set_vector(g->document, nodes[0], EPI_KEY_TINT,
                            (float[]){(float)tint[0] / 255, (float)tint[1] / 255, (float)tint[2] / 255});
    if (tufts > 0)
        nodes[1] =
            sow_mesh(g, levels[0], (planting){"Grass", tufts, radius, 0.7f, 1.25f, 1, 34, grass_habitat, 20, {0}});
    for (size_t i = 0; i < 1u + (tufts > 0); i++)
        epi_document_set_lods(g->document, nodes[i], levels + 1, (const float[]){0.09f, 0.036f}, TUFT_LEVELS - 1);
}

void add_meadow(grove *g, uint32_t tufts)
{
    epi_random *random = &g->random;
    vec gold = rgb(0xffc928);
    sow(g, model_flower(rgb(0xfffdf2), gold, random),
        (planting){"Daisies", 2600, 36, 0.7f, 1.15f, 0.8, 28, flower_habitat, 21, {0}});
    sow(g, model_flower(gold, rgb(0xe8891c), random),
        (planting){"Buttercups", 1700, 36, 0.65f, 1.05f, 0.8, 28, flower_habitat, 22, {0}});
    sow(g, model_flower(rgb(0xf0452f), rgb(0x40202a), random),
        (planting){"Poppies", 1100, 36, 0.85f, 1.3f, 0.8, 28, flower_habitat, 23, {0}});
    sow(g, model_lupin(random), (planting){"Lupins", 1200, 36, 0.8f, 1.35f, 0.6, 30, flower_habitat, 24, {0}});
    sow(g, model_fern(random),
        (planting){"Ferns", 300, 36, 0.7f, 1.2f, 0.4, 34, fern_habitat, 25, {0x3f9a44, 0x7fbf44}});
    sow(g, model_bush(random),
        (planting){"Bushes", 200, 62, 0.7f, 1.6f, 0.12, 0, shrub_habitat, 26, {0x4c9c46, 0x96c242}});
    sow(g, model_pebble(random),
        (planting){"Pebbles", 420, 36, 0.35f, 1.5f, 0, 24, pebble_habitat, 27, {0x9d9a98, 0xd8cbb0}});
    sow(g, model_reeds(random), (planting){"Reeds", 150, 34, 0.7f, 1.2f, 0.5, 0, reed_habitat, 28, {0}});
    sow(g, model_lily(random), (planting){"Lilies", 60, 34, 0.6f, 1.4f, 0, 0, lily_habitat, 29, {0xd8f0c8, 0xffffff}});
    // Last, so that its number changes nothing else.
    sow_grass(g, tufts);
}
