// Palms: a trunk that can be cut, fronds on springy joints, and mistletoe that finds its frond by `nearest`.
#include "contents.h"
#include "terrain.h"

#define VARIANTS 3
#define SEGMENTS 12
#define FRONDS 11
#define LEAFLETS 13
// Collision systems. Fronds overlap where they start, so they pass through each other.
#define FROND_SYSTEM 2u

typedef struct palm_shape {
    double height, lean; // it leans along +X
} palm_shape;

// A frond grows along +X from its joint, rising and then drooping.
typedef struct frond_shape {
    double length, rise, droop;
    uint32_t color;
} frond_shape;

static const palm_shape palm_shapes[VARIANTS] = {{4.3, 1.1}, {6.2, 1.9}, {5.2, 0.7}};
static const frond_shape frond_shapes[2] = {{2.8, 1.7, 2.3, 0x3f9f3c}, {2.0, 3.0, 1.9, 0x67b83c}};

typedef struct palm_kit {
    uint32_t trunks[VARIANTS], fronds[2], coconuts, mistletoe;
} palm_kit;

static tube_ring trunk_ring(const palm_shape *shape, double fraction)
{
    double radius = 0.15 + 0.07 * (1 - fraction) + 0.12 * pow(1 - fraction, 8);
    return (tube_ring){{shape->lean * fraction * (1.7 - 0.7 * fraction), (shape->height + 0.3) * fraction - 0.3, 0},
                       radius,
                       {0, 0, 0}};
}

// Each segment widens towards its top, like a stack of cups.
static epi_mesh *model_trunk(const palm_shape *shape, epi_random *random)
{
    tube_ring rings[2 * SEGMENTS + 1];
    for (int i = 0; i < SEGMENTS; i++) {
        rings[2 * i] = trunk_ring(shape, (double)i / SEGMENTS);
        rings[2 * i].radius *= 0.88;
        rings[2 * i].color = rgb(i % 2 ? 0xc49a66 : 0xb58a58);
        rings[2 * i + 1] = trunk_ring(shape, (i + 0.88) / SEGMENTS);
        rings[2 * i + 1].radius *= 1.14;
        rings[2 * i + 1].color = rgb(0x8f6a44);
    }
    rings[2 * SEGMENTS] = trunk_ring(shape, 1);
    rings[2 * SEGMENTS].color = rgb(0x6f8a38);
    sculpt work = begin_sculpt(&solid_material, random);
    add_tube(&work, rings, 2 * SEGMENTS + 1, 7, 0.04);
    return end_sculpt(&work);
}

static vec on_rib(const frond_shape *shape, double fraction)
{
    return (vec){shape->length * fraction * (1.12 - 0.12 * fraction),
                 (shape->rise - shape->droop * fraction) * fraction, 0};
}

static epi_mesh *model_frond(const frond_shape *shape, epi_random *random)
{
    sculpt work = begin_sculpt(&foliage_material, random);
    for (int i = 0; i < LEAFLETS; i++) {
        double start = (double)i / LEAFLETS, end = (i + 1.0) / LEAFLETS;
        vec from = on_rib(shape, start), to = on_rib(shape, end), along = vec_sub(to, from);
        double width = i == 0 ? 0.06 : 0.2 * shape->length * pow(sin(G_PI * (0.08 + 0.87 * start)), 0.7);
        vec color = vec_mix(vec_scale(rgb(shape->color), 0.7), vec_mix(rgb(shape->color), rgb(0xb5d24a), 0.45), start);
        for (int side = -1; side <= 1; side += 2) {
            // A leaflet stands out from the rib, and then hangs to a point.
            vec out = vec_step((vec){0, -0.1 * width, 0.5 * side * width}, along, i ? 0.45 : 0);
            vec back = vec_add(from, out), front = vec_step(back, along, 0.9);
            vec tip =
                vec_step(vec_add(to, (vec){0, -vary(&work, 0.45, 0.65) * width, side * width}), along, i ? 0.8 : 0);
            if (side > 0) {
                add_quad(&work, from, back, front, to, color);
                add_face(&work, back, tip, front, color);
            } else {
                add_quad(&work, to, front, back, from, color);
                add_face(&work, front, tip, back, color);
            }
        }
    }
    return end_sculpt(&work);
}

static epi_mesh *model_coconuts(epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    for (int i = 0; i < 4; i++)
        add_lump(&work, around(i * 1.6, 0.25, -0.17 - 0.07 * (i % 2)), (vec){0.15, 0.17, 0.15}, 14, rgb(0x573a22),
                 rgb(0x86602f));
    return end_sculpt(&work);
}

// A ball of leaves and berries, hanging from the origin.
static epi_mesh *model_mistletoe(epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    vec center = {0, -0.8, 0};
    add_tube(&work, (tube_ring[]){{center, 0.012, rgb(0x8a9a3c)}, {{0, 0, 0}, 0.012, rgb(0x8a9a3c)}}, 2, 3, 0);
    add_lump(&work, center, (vec){0.15, 0.15, 0.15}, 12, rgb(0x7f9a2c), rgb(0xbcca48));
    for (int i = 0; i < 30; i++) {
        double height = 1 - (2 * i + 1.0) / 30;
        vec out = around(2.4 * i, sqrt(1 - height * height), height), side = vec_scale(vec_across(out), 0.05);
        work.material = i % 3 == 1 ? &solid_material : &foliage_material;
        if (i % 3 == 1) {
            add_lump(&work, vec_step(center, out, 0.18), (vec){0.055, 0.055, 0.055}, 7, rgb(0xd8302c), rgb(0xff5a44));
            continue;
        }
        vec widest = vec_step(center, out, 0.22);
        add_quad(&work, center, vec_add(widest, side), vec_step(center, out, 0.3), vec_sub(widest, side),
                 rgb(0xbfd052));
    }
    return end_sculpt(&work);
}

static void add_frond(grove *g, uint32_t frond, uint32_t socket)
{
    make_body(g, frond, 4, EPI_BREAK_NONE, 0);
    epi_part hull = EPI_PART_DEFAULTS;
    hull.type = EPI_PART_HULL;
    epi_level_collider collider = epi_level_collider_defaults();
    collider.part = &hull;
    collider.systems = collider.ignores = FROND_SYSTEM;
    epi_document_add_collider(g->document, frond, &collider);

    // The pivot is fixed, and a spring brings back each turn about it.
    static const epi_level_limit limits[] = {{.axes = 7, .stiffness = INFINITY},
                                             {.axes = 1 << 3, .stiffness = 420, .damping = 12},
                                             {.axes = 1 << 4, .stiffness = 420, .damping = 16},
                                             {.axes = 1 << 5, .stiffness = 420, .damping = 16}};
    epi_level_joint joint = {.limits = limits, .limit_count = G_N_ELEMENTS(limits), .reach = 0.25f};
    epi_document_set_joint(g->document, socket, add_part(g, frond, EPI_NONE, (vec){0}, 0, "Stem"), &joint);
}

static void add_palm(grove *g, const palm_kit *kit, spot at, int number)
{
    const palm_shape *shape = &palm_shapes[at.variant % VARIANTS];
    uint32_t palm = add_part(g, EPI_NONE, EPI_NONE, on_ground(g, at.x, at.z), at.angle, "Palm.%d", number);
    uint32_t trunk = add_part(g, palm, kit->trunks[at.variant % VARIANTS], (vec){0}, 0, "Palm.%d.Trunk", number);
    make_body(g, trunk, 0, EPI_BREAK_CUT, 200);
    for (int i = 0; i < 3; i++)
        add_ring_hull(g, trunk, (tube_ring[]){trunk_ring(shape, i / 3.0), trunk_ring(shape, (i + 1) / 3.0)}, 2);
    vec top = trunk_ring(shape, 1).center;
    add_part(g, trunk, kit->coconuts, top, 0, "Coconuts");

    uint32_t mistletoe = add_part(g, palm, kit->mistletoe, (vec){0}, 0, "Mistletoe");
    epi_document_set_choice(g->document, mistletoe, EPI_KEY_ATTACH, "nearest");
    epi_document_set_choice(g->document, mistletoe, EPI_KEY_ORPHAN, "fall");
    epi_document_set_number(g->document, mistletoe, EPI_KEY_SWAY, 0.3);
    for (int i = 0; i < FRONDS; i++) {
        // Six reach outward, and five stand up between them.
        bool upper = i >= 6;
        double angle = (upper ? 1.2 * (i - 6) + 0.5 : i) * G_PI / 3 + 0.15 * epi_random_unit(&g->random);
        add_frond(g, add_part(g, palm, kit->fronds[upper], top, angle, "Palm.%d.Frond.%d", number, i),
                  add_part(g, trunk, EPI_NONE, top, angle, "Socket.%d", i));
        vec hook = on_rib(&frond_shapes[0], i % 2 ? 0.5 : 0.66);
        if (!upper && i % 3 != 2)
            add_instance(g, mistletoe, vec_add(top, around(angle, hook.x, hook.y)), angle, 1);
    }
}

void add_palms(grove *g, const spot *chosen, int count)
{
    palm_kit kit;
    for (int i = 0; i < VARIANTS; i++)
        kit.trunks[i] = keep_mesh(g, model_trunk(&palm_shapes[i], &g->random), "Palm trunk");
    for (int i = 0; i < 2; i++)
        kit.fronds[i] = keep_mesh(g, model_frond(&frond_shapes[i], &g->random), "Frond");
    kit.coconuts = keep_mesh(g, model_coconuts(&g->random), "Coconuts");
    kit.mistletoe = keep_mesh(g, model_mistletoe(&g->random), "Mistletoe");
    for (int i = 0; i < count + 3; i++)
        add_palm(g, &kit, i < count ? chosen[i] : find_spot(g, 12, 26, 4.5), i);
}
