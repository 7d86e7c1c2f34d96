// Trees that can be cut. The trunk is the body, and the crown and the moss are decor that rides it.
#include "contents.h"
#include "terrain.h"

#include "author/prefab.h"
#include "author/scatter_nodes.h"

#define VARIANTS 5
#define TRUNK_RINGS 6
#define BOUGHS 5
#define WOOD_RADIUS 190

typedef struct tree_shape {
    double fork, spread; // the height of the boughs, and how far they reach; a pine's reach is 0
    uint32_t bark, under, top;
} tree_shape;

static const tree_shape shapes[VARIANTS] = {{2.9, 1.35, 0x976c46, 0x3c8c42, 0x9fd044},
                                            {3.4, 1.6, 0x75543a, 0x338046, 0x78bd46},
                                            {2.6, 1.25, 0x8f6c4c, 0xc75f24, 0xf5bd3c},
                                            {2.4, 0, 0x6d4a34, 0x1f5c46, 0x3f8f52},
                                            {2.5, 1.3, 0x6f5244, 0xd9709a, 0xffc6d6}};

typedef struct tree_kit {
    const tree_shape *shape;
    tube_ring rings[TRUNK_RINGS];
    epi_mesh *trunk_mesh;
    uint32_t trunk, crown;
} tree_kit;

// From the fork.
static vec bough_end(const tree_shape *shape, int bough)
{
    return around(2 * G_PI * bough / BOUGHS + 0.4, shape->spread * (bough % 2 ? 0.85 : 1.05), 1.05 + 0.4 * (bough % 2));
}

static void model_trunk(tree_kit *kit, epi_random *random)
{
    const tree_shape *shape = kit->shape;
    sculpt work = begin_sculpt(&solid_material, random);
    const double heights[TRUNK_RINGS] = {-0.4, 0.15, 0.65, 0.6 * shape->fork, shape->fork, shape->fork + 1.9};
    const double radii[TRUNK_RINGS] = {0.62, 0.4, 0.29, 0.245, 0.23, 0.1};
    for (int i = 0; i < TRUNK_RINGS; i++)
        kit->rings[i] =
            (tube_ring){{i == 3 ? 0.05 : 0, heights[i], 0}, radii[i], vec_scale(rgb(shape->bark), 0.8 + 0.07 * i)};
    add_tube(&work, kit->rings, TRUNK_RINGS, 8, 0.1);

    for (int i = 0; i < BOUGHS && shape->spread > 0; i++) {
        vec start = {0, shape->fork - 0.5 + 0.15 * i, 0}, end = vec_add((vec){0, shape->fork, 0}, bough_end(shape, i));
        vec elbow = vec_add(vec_mix(start, end, 0.55), (vec){0, -0.15, 0}), bark = rgb(shape->bark);
        add_tube(&work, (tube_ring[]){{start, 0.13, bark}, {elbow, 0.09, bark}, {end, 0.05, bark}}, 3, 5, 0.08);
    }
    kit->trunk_mesh = end_sculpt(&work);
}

// Its origin is at the fork.
static epi_mesh *model_crown(const tree_shape *shape, epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    vec under = rgb(shape->under), top = rgb(shape->top);
    for (int tier = 0; tier < 5 && shape->spread == 0; tier++) {
        double base = 1.05 * tier - 0.4, radius = 1.95 - 0.33 * tier;
        vec color = vec_mix(under, top, 0.3 + 0.17 * tier);
        add_tube(&work,
                 (tube_ring[]){
                     {{0, base + 0.25, 0}, 0, under}, {{0, base, 0}, radius, color}, {{0, base + 1.9, 0}, 0, color}},
                 3, 9, 0.12);
    }
    if (shape->spread == 0)
        return end_sculpt(&work);

    double size = shape->spread;
    add_lump(&work, (vec){0, 1.35 + 0.7 * size, 0}, (vec){1.15 * size, 0.95 * size, 1.15 * size}, 44,
             vec_mix(under, top, 0.2), top);
    for (int i = 0; i < BOUGHS; i++) {
        vec end = bough_end(shape, i);
        double radius = size * vary(&work, 0.68, 0.85);
        add_lump(&work, vec_add(end, (vec){0, 0.2, 0}), (vec){radius, 0.75 * radius, radius}, 30, under,
                 vec_mix(under, top, 0.85));
        vec outer = around(2 * G_PI * (i + 0.3) / BOUGHS + 0.4, 1.55 * size, end.y - vary(&work, -0.3, 0.35));
        add_lump(&work, outer, vec_scale((vec){1, 0.75, 1}, 0.5 * radius), 16, under, vec_mix(under, top, 0.8));
    }
    return end_sculpt(&work);
}

static void make_kits(grove *g, tree_kit kits[VARIANTS])
{
    for (int i = 0; i < VARIANTS; i++) {
        kits[i].shape = &shapes[i];
        model_trunk(&kits[i], &g->random);
        kits[i].trunk = keep_mesh(g, epi_mesh_copy(kits[i].trunk_mesh), "Trunk");
        kits[i].crown = keep_mesh(g, model_crown(&shapes[i], &g->random), "Crown");
    }
}

static void rig_tree(grove *g, const tree_kit *kit, uint32_t trunk)
{
    make_body(g, trunk, 0, EPI_BREAK_CUT, 200);
    add_ring_hull(g, trunk, kit->rings, 3);
    add_ring_hull(g, trunk, kit->rings + 2, TRUNK_RINGS - 2);
    // The boughs, which prop a fallen tree up and stop it rolling.
    double reach = fmax(kit->shape->spread, 1), fork = kit->shape->fork;
    add_ring_hull(g, trunk, (tube_ring[]){{{0, fork + 0.4, 0}, 0.2, {0, 0, 0}}, {{0, fork + 1.4, 0}, reach, {0, 0, 0}}},
                  2);

    uint32_t crown = add_part(g, trunk, kit->crown, (vec){0, kit->shape->fork, 0}, 0, "Crown");
    epi_document_set_number(g->document, crown, EPI_KEY_SWAY, 0.12);
    epi_document_set_choice(g->document, crown, EPI_KEY_ORPHAN, "fall");
    // Within its leaves, so that the crown goes with the top wherever the bare trunk is cut.
    epi_document_set_vector(g->document, crown, EPI_KEY_ANCHOR, (float[3]){0, 0.8f, 0});
}

// --- The woods ---

// Thick along the valley's floor and in patches on the hills, and not at all in the grove or on the rock.
static double woodedness(vec point)
{
    const double along = valley(point.x, point.z), patch = ramp(0.45, 0.7, noise(30, point.x / 24, point.z / 24));
    return ramp(50, 58, hypot(point.x, point.z) - 14 * along) * ramp(0.5, 1, lushness(point)) *
           fmax(0.1 + 0.9 * patch, along);
}

// Pines take the high ground, and the others grow in stands.
static int species_at(grove *g, vec point)
{
    if (point.y + 14 * epi_random_unit(&g->random) > 17)
        return 3;
    const double stand = noise(31, point.x / 19, point.z / 19) + 0.25 * (epi_random_unit(&g->random) - 0.5);
    return stand < 0.14 ? 4 : stand < 0.45 ? 0 : stand < 0.8 ? 1 : 2;
}

// Copies of prefabs, which take no bodies until something reaches them.
static void add_woods(grove *g, const tree_kit kits[VARIANTS])
{
    static const char *const names[VARIANTS] = {"Beech", "Oak", "Maple", "Pine", "Cherry"};
    epi_scatter_settings settings = epi_scatter_defaults();
    settings.seed = epi_random_bits(&g->random);
    settings.density = 0.06f;
    settings.spacing = 3;
    settings.max_slope = 40;
    settings.min_scale = 0.8f;
    settings.max_scale = 1.35f;
    store_srgb(rgb(0xc8dcd0), settings.tints[0]);
    const epi_scatter_surface ground = {g->ground_mesh, AFFINE_IDENTITY};
    g_autoptr(GArray) places = epi_scatter(
        &settings, &(epi_scatter_job){.surfaces = &ground, .surface_count = 1, .radius = WOOD_RADIUS}, NULL);
    GArray *stands[VARIANTS];
    for (int i = 0; i < VARIANTS; i++)
        stands[i] = g_array_new(FALSE, FALSE, sizeof(epi_placement));
    for (guint i = 0; i < places->len; i++) {
        const epi_placement *place = &g_array_index(places, epi_placement, i);
        if (woodedness(vec_of(place->position)) > epi_random_unit(&g->random))
            g_array_append_vals(stands[species_at(g, vec_of(place->position))], place, 1);
    }
    for (int i = 0; i < VARIANTS; i++) {
        // The prefab lies under the ground, where programs that do not know to hide it will show it.
        const uint32_t prefab = add_part(g, EPI_NONE, kits[i].trunk, (vec){0, -20, 0}, 0, "%s", names[i]);
        rig_tree(g, &kits[i], prefab);
        epi_document_make_prefab(g->document, prefab, NULL);
        g_autofree char *name = g_strconcat(names[i], " wood", NULL);
        g_autoptr(GArray) nodes = epi_document_add_placements(g->document, stands[i], &g->ground, EPI_NONE, name, NULL);
        for (guint k = 0; k < nodes->len; k++)
            epi_document_set_copy(g->document, g_array_index(nodes, uint32_t, k), prefab, NULL);
        g_array_unref(stands[i]);
    }
}

void add_trees(grove *g, const spot *chosen, int count)
{
    tree_kit kits[VARIANTS];
    make_kits(g, kits);
    // Most are green.
    static const int mix[] = {0, 1, 3, 1, 3, 0, 2, 3, 1, 0, 3, 4};
    for (int i = 0; i < count + 48; i++) {
        const spot at = i < count ? chosen[i] : find_spot(g, 16, 48, 2.6);
        const tree_kit *kit = &kits[i < count ? at.variant : mix[at.variant % (int)G_N_ELEMENTS(mix)]];
        const uint32_t trunk = add_part(g, EPI_NONE, kit->trunk, on_ground(g, at.x, at.z), at.angle, "Tree.%d", i);
        rig_tree(g, kit, trunk);
        add_moss(g, trunk, kit->trunk_mesh, 130, 1.9f, 100);
    }
    add_woods(g, kits);
    for (int i = 0; i < VARIANTS; i++)
        epi_mesh_free(kits[i].trunk_mesh);
}
