// Things to break: crates that shatter, pots that vanish and columns of authored pieces; and boulders, which do not.
#include "contents.h"
#include "plants.h"
#include "terrain.h"

#include "gltf/nodes.h"

#define CRATE_HALF 0.42
#define DRUMS 4
#define DRUM_HEIGHT 0.72

// A frame around a sunken panel with a brace across it.
static void add_crate_side(sculpt *work, vec normal, vec right)
{
    static const double square[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    vec up = vec_cross(normal, right), outer[4], inner[4], sunken[4];
    for (int i = 0; i < 4; i++) {
        vec corner = vec_step(vec_scale(right, square[i][0]), up, square[i][1]);
        outer[i] = vec_scale(vec_add(normal, corner), CRATE_HALF);
        inner[i] = vec_step(outer[i], corner, -0.11);
        sunken[i] = vec_step(inner[i], normal, -0.045);
    }
    for (int i = 0; i < 4; i++) {
        int next = (i + 1) % 4;
        add_quad(work, outer[i], outer[next], inner[next], inner[i], rgb(i % 2 ? 0xdcab66 : 0xd09c5a));
        add_quad(work, inner[i], inner[next], sunken[next], sunken[i], rgb(0x7a5230));
    }
    add_quad(work, sunken[0], sunken[1], sunken[2], sunken[3], rgb(0xa87642));
    add_beam(work, vec_step(sunken[0], normal, 0.018), vec_step(sunken[2], normal, 0.018),
             vec_sub(sunken[1], sunken[3]), 0.11, 0.036, rgb(0xd4a260));
}

static epi_mesh *model_crate(epi_random *random)
{
    static const vec axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    sculpt work = begin_sculpt(&solid_material, random);
    for (int side = 0; side < 6; side++)
        add_crate_side(&work, vec_scale(axes[side / 2], side % 2 ? -1 : 1), axes[(side / 2 + 1) % 3]);
    return end_sculpt(&work);
}

// A crate's variant is how many it stands on.
void add_crates(grove *g, const spot *chosen, int count)
{
    g_autoptr(epi_mesh) shape = model_crate(&g->random);
    uint32_t mesh = keep_mesh(g, epi_mesh_copy(shape), "Crate");
    epi_part box = EPI_PART_DEFAULTS;
    box.type = EPI_PART_BOX;
    vec_store_canonical((vec){CRATE_HALF, CRATE_HALF, CRATE_HALF}, box.half_extents);
    for (int i = 0; i < count + 10; i++) {
        spot at = i < count ? chosen[i] : find_spot(g, 9, 22, 1);
        vec position = on_ground(g, at.x, at.z);
        position.y += i < count ? CRATE_HALF * (1.06 + 2.04 * at.variant) : CRATE_HALF * 1.25;
        uint32_t crate = add_part(g, EPI_NONE, mesh, position, at.angle, "Crate.%d", i);
        make_body(g, crate, 70, EPI_BREAK_SHATTER, 200);

        add_collider(g, crate, &box);
        add_moss(g, crate, shape, 48, INFINITY, 95);
    }
}

static epi_mesh *model_pot(epi_random *random)
{
    vec clay = rgb(0xcf7148), band = rgb(0xf0dcb4), soil = rgb(0x4a3424);
    const tube_ring rings[] = {{{0, 0, 0}, 0.19, clay},   {{0, 0.24, 0}, 0.3, band}, {{0, 0.33, 0}, 0.31, clay},
                               {{0, 0.5, 0}, 0.22, clay}, {{0, 0.6, 0}, 0.27, clay}, {{0, 0.6, 0}, 0.22, soil},
                               {{0, 0.54, 0}, 0.2, soil}};
    sculpt work = begin_sculpt(&solid_material, random);
    add_tube(&work, rings, G_N_ELEMENTS(rings), 10, 0);
    return end_sculpt(&work);
}

// When a pot vanishes, its flowers fall.
void add_pots(grove *g, const spot *chosen, int count)
{
    uint32_t mesh = keep_mesh(g, model_pot(&g->random), "Pot");
    uint32_t flower = keep_mesh(g, model_flower(rgb(0xf2506e), rgb(0xffd84a), &g->random), "Pot flower");
    for (int i = 0; i < count; i++) {
        vec position = vec_add(on_ground(g, chosen[i].x, chosen[i].z), (vec){0, 0.03, 0});
        uint32_t pot = add_part(g, EPI_NONE, mesh, position, chosen[i].angle, "Pot.%d", i);
        make_body(g, pot, 15, EPI_BREAK_VANISH, 100);
        epi_document_set_number(g->document, pot, EPI_KEY_IMPACT_SPEED, 7);
        add_own_hull(g, pot);
        uint32_t flowers = add_part(g, pot, flower, (vec){0, 0.5, 0}, 0, "Flowers");
        epi_document_set_number(g->document, flowers, EPI_KEY_SWAY, 0.7);
        epi_document_set_choice(g->document, flowers, EPI_KEY_ORPHAN, "fall");
        for (int k = 0; k < 12; k++)
            add_instance(g, flowers, around(2.4 * k, 0.055 * sqrt(k), 0), 2.4 * k, 1.1 - 0.04 * k);
    }
}

// The lowest drum has a plinth and the highest a capital.
static epi_mesh *model_drum(int drum, epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    vec stone = vec_scale(rgb(0xd9d2c0), vary(&work, 0.85, 1)), joint = vec_scale(stone, 0.7);
    double low = drum == 0 ? 0.3 : 0, high = DRUM_HEIGHT - (drum == DRUMS - 1 ? 0.22 : 0), radius = 0.37 - 0.015 * drum;
    const tube_ring rings[] = {{{0, low, 0}, radius - 0.03, joint},
                               {{0, low + 0.03, 0}, radius, stone},
                               {{0, high - 0.03, 0}, radius - 0.015, joint},
                               {{0, high, 0}, radius - 0.045, stone}};
    add_tube(&work, rings, G_N_ELEMENTS(rings), 10, 0.015);
    if (drum == 0)
        add_beam(&work, (vec){0, -0.4, 0}, (vec){0, low, 0}, (vec){1, 0, 0}, 0.95, 0.95, stone);
    if (drum == DRUMS - 1)
        add_beam(&work, (vec){0, high, 0}, (vec){0, DRUM_HEIGHT, 0}, (vec){1, 0, 0}, 0.85, 0.85, stone);
    return end_sculpt(&work);
}

// A column's variant is how many of its drums are left. The lowest stays rooted when it breaks.
static void add_column(grove *g, epi_mesh *const *drums, const uint32_t *meshes, spot at, int number)
{
    float matrices[DRUMS][16] = {0};
    for (int i = 0; i < DRUMS; i++) {
        matrices[i][0] = matrices[i][5] = matrices[i][10] = matrices[i][15] = 1;
        matrices[i][13] = (float)(i * DRUM_HEIGHT);
    }
    g_autoptr(epi_mesh) whole = epi_mesh_merge((const epi_mesh *const *)drums, matrices[0], (size_t)at.variant);
    uint32_t column = add_part(g, EPI_NONE, keep_mesh(g, epi_mesh_copy(whole), "Column"), on_ground(g, at.x, at.z),
                               at.angle, "Column.%d", number);
    make_body(g, column, 0, EPI_BREAK_PIECES, 250);
    add_ring_hull(g, column,
                  (tube_ring[]){{{0, -0.4, 0}, 0.42, {0, 0, 0}}, {{0, at.variant * DRUM_HEIGHT, 0}, 0.36, {0, 0, 0}}},
                  2);
    add_moss(g, column, whole, 30 * (uint32_t)at.variant, INFINITY, 95);

    for (int i = 0; i < at.variant; i++) {
        uint32_t piece =
            add_part(g, column, meshes[i], (vec){0, i * DRUM_HEIGHT, 0}, 0, "Column.%d.Drum.%d", number, i);
        if (i > 0)
            make_body(g, piece, 90, EPI_BREAK_NONE, 0);
        add_own_hull(g, piece);
        epi_document_set_number(g->document, piece, EPI_KEY_PIECE, 1);
        epi_document_set_visible(g->document, piece, false);
    }
}

void add_columns(grove *g, const spot *chosen, int count)
{
    epi_mesh *drums[DRUMS];
    uint32_t meshes[DRUMS];
    for (int i = 0; i < DRUMS; i++) {
        drums[i] = model_drum(i, &g->random);
        meshes[i] = keep_mesh(g, epi_mesh_copy(drums[i]), "Drum");
    }
    for (int i = 0; i < count; i++)
        add_column(g, drums, meshes, chosen[i], i);
    for (int i = 0; i < DRUMS; i++)
        epi_mesh_free(drums[i]);
}

// A boulder's variant is its size, from 0 to 2.
void add_boulders(grove *g, const spot *chosen, int count)
{
    for (int i = 0; i < count + 18; i++) {
        spot at = i < count ? chosen[i] : find_spot(g, 12, 44, 1.5);
        double size = 0.6 + 0.45 * (at.variant % 3);
        sculpt work = begin_sculpt(&solid_material, &g->random);
        add_lump(&work, (vec){0, 0.25 * size, 0}, (vec){1.2 * size, 0.85 * size, size}, 20, rgb(0x6c7080),
                 rgb(0xb0aca6));
        g_autoptr(epi_mesh) shape = end_sculpt(&work);
        uint32_t boulder = add_part(g, EPI_NONE, keep_mesh(g, epi_mesh_copy(shape), "Boulder"),
                                    on_ground(g, at.x, at.z), at.angle, "Boulder.%d", i);
        add_own_hull(g, boulder);
        add_moss(g, boulder, shape, (uint32_t)(70 * size * size), INFINITY, 50);
    }
}
