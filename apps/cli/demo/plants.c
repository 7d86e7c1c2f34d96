// Models of the small plants, and of the far trees.
#include "plants.h"

static const d3 white = {1, 1, 1};

// A blade from `root` that leans along the level vector `lean`. A bent one has three triangles, a straight one one.
static void add_leaf_blade(sculpt *work, d3 root, d3 lean, double height, double width, bool bent, const d3 colors[2])
{
    d3 side = d3_scale(d3_unit((d3){lean.z, 0, -lean.x}), width / 2),
       tip = d3_add(d3_add(root, lean), (d3){0, height, 0});
    d3 left = d3_sub(root, side), right = d3_add(root, side), low = colors[0], high = colors[1];
    if (!bent) {
        add_blade(work, (d3[]){left, right, tip}, (d3[]){low, low, high});
        return;
    }
    d3 knee = d3_add(d3_step(root, lean, 0.3), (d3){0, 0.58 * height, 0}), middle = d3_mix(low, high, 0.58);
    d3 knee_left = d3_step(knee, side, -0.75), knee_right = d3_step(knee, side, 0.75);
    add_blade(work, (d3[]){left, right, knee_right}, (d3[]){low, low, middle});
    add_blade(work, (d3[]){left, knee_right, knee_left}, (d3[]){low, middle, middle});
    add_blade(work, (d3[]){knee_left, knee_right, tip}, (d3[]){middle, middle, high});
}

epi_mesh *model_tuft(int level, epi_random random)
{
    // Fewer blades are wider, and paler at the root, where their neighbours would hide them.
    static const struct {
        int blades;
        double width, root;
    } levels[TUFT_LEVELS] = {{8, 0.042, 0.42}, {5, 0.075, 0.48}, {2, 0.17, 0.58}};
    sculpt work = begin_sculpt(&foliage_material, &random);
    d3 colors[2] = {d3_scale((d3){0.85, 1, 1}, levels[level].root), {1, 1, 0.85}};
    for (int i = 0; i < levels[level].blades; i++) {
        double angle = 1.75 * i + vary(&work, -0.3, 0.3), height = vary(&work, 0.24, 0.4);
        d3 root = around(angle + 0.8, vary(&work, 0.04, 0.15), -0.02);
        add_leaf_blade(&work, root, around(angle, vary(&work, 0.06, 0.17), 0), height, levels[level].width, level == 0,
                       colors);
    }
    return end_sculpt(&work);
}

epi_mesh *model_moss(epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    add_lump(&work, (d3){0}, (d3){0.13, 0.045, 0.11}, 12, d3_scale(white, 0.6), white);
    return end_soft_sculpt(&work);
}

epi_mesh *model_bush(epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    d3 under = {0.25, 0.36, 0.5};
    add_lump(&work, (d3){0, 0.45, 0}, (d3){0.7, 0.62, 0.7}, 18, under, white);
    for (int i = 0; i < 3; i++) {
        double radius = vary(&work, 0.4, 0.55);
        add_lump(&work, around(2.2 * i, 0.62, 0.6 * radius), (d3){radius, 0.9 * radius, radius}, 10, under, white);
    }
    return end_sculpt(&work);
}

epi_mesh *model_fern(epi_random *random)
{
    sculpt work = begin_sculpt(&foliage_material, random);
    for (int i = 0; i < 9; i++) {
        double angle = 2.4 * i, reach = 0.85 - 0.05 * i, rise = 1.5 + 0.05 * i, droop = 1.1 - 0.05 * i;
        // A frond is a row of arrowheads along an arch.
        for (int k = 1; k < 7; k++) {
            double start = k / 7.5, end = start + 0.21;
            d3 base = around(angle, reach * start, (rise - droop * start) * start);
            d3 side = around(angle + G_PI_2, 0.15 * sin(G_PI * (0.15 + 0.8 * start)), 0);
            add_face(&work, d3_add(base, side), d3_sub(base, side),
                     around(angle, reach * end, (rise - droop * end) * end + 0.02), d3_scale(white, 0.55 + 0.075 * k));
        }
    }
    return end_sculpt(&work);
}

epi_mesh *model_pebble(epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    add_lump(&work, (d3){0, 0.01, 0}, (d3){0.1, 0.055, 0.075}, 8, d3_scale(white, 0.6), white);
    return end_sculpt(&work);
}

static void add_far_trunk(sculpt *work)
{
    d3 bark = {0.6, 0.2, 0.3};
    add_tube(work, (tube_ring[]){{{0, -0.5, 0}, 0.35, bark}, {{0, 5, 0}, 0, bark}}, 2, 3, 0);
}

epi_mesh *model_far_pine(epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    add_far_trunk(&work);
    for (int tier = 0; tier < 3; tier++) {
        d3 color = d3_scale(white, 0.65 + 0.17 * tier), tip = {0, 4.4 + 1.6 * tier, 0};
        for (int side = 0; side < 6; side++)
            add_face(&work, around(side * G_PI / 3 + tier, 1.95 - 0.45 * tier, tip.y - 3.1),
                     around((side + 1) % 6 * G_PI / 3 + tier, 1.95 - 0.45 * tier, tip.y - 3.1), tip, color);
    }
    return end_soft_sculpt(&work);
}

epi_mesh *model_far_tree(epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    add_far_trunk(&work);
    d3 under = {0.3, 0.42, 0.6};
    add_lump(&work, (d3){0, 4.3, 0}, (d3){2.1, 1.9, 2.1}, 16, under, white);
    add_lump(&work, (d3){1.4, 3.2, 0.3}, (d3){1.5, 1.2, 1.5}, 10, under, white);
    add_lump(&work, (d3){-1.3, 3.3, -0.5}, (d3){1.5, 1.2, 1.5}, 10, under, white);
    return end_soft_sculpt(&work);
}

epi_mesh *model_flower(d3 petals, d3 heart, epi_random *random)
{
    sculpt work = begin_sculpt(&foliage_material, random);
    d3 head = {0.07, 0.46, 0}, stem[2] = {rgb(0x3f7f30), rgb(0x6faa3c)};
    add_leaf_blade(&work, (d3){0}, (d3){head.x, 0, 0}, head.y, 0.025, false, stem);
    add_leaf_blade(&work, (d3){0}, (d3){0, 0, 0.12}, 0.3, 0.05, false, stem);
    // The head tilts along +X, so that it shows from the side too.
    d3 ring[15];
    for (int i = 0; i < 15; i++) {
        d3 out = around(2 * G_PI * (i + (i % 3 == 1 ? -0.2 : i % 3 == 2 ? 0.2 : 0)) / 15, i % 3 ? 0.07 : 0.022, 0);
        ring[i] = d3_add(head, (d3){0.8 * out.x, (i % 3 ? 0.02 : 0.008) - 0.6 * out.x, out.z});
    }
    for (int i = 0; i < 15; i += 3) {
        add_blade(&work, (d3[]){ring[i], ring[i + 1], ring[i + 2]}, (d3[]){petals, petals, petals});
        add_blade(&work, (d3[]){ring[i], ring[i + 2], ring[(i + 3) % 15]}, (d3[]){petals, petals, petals});
        if (i > 0 && i < 12)
            add_blade(&work, (d3[]){ring[0], ring[i], ring[i + 3]}, (d3[]){heart, heart, heart});
    }
    return end_sculpt(&work);
}

epi_mesh *model_lupin(epi_random *random)
{
    sculpt work = begin_sculpt(&foliage_material, random);
    d3 stem[2] = {rgb(0x3a7a3c), rgb(0x5f9f48)};
    add_leaf_blade(&work, (d3){0}, (d3){0.001, 0, 0}, 0.6, 0.04, false, stem);
    for (int tier = 0; tier < 4; tier++) {
        d3 color = d3_mix(rgb(0x7558d8), rgb(0xc9a8f5), tier / 3.0), tip = {0, 0.54 + 0.07 * tier, 0};
        for (int side = 0; side < 4; side++)
            add_face(&work, around(side * G_PI_2 + tier, 0.058 - 0.01 * tier, tip.y - 0.13),
                     around((side + 1) % 4 * G_PI_2 + tier, 0.058 - 0.01 * tier, tip.y - 0.13), tip, color);
    }
    return end_soft_sculpt(&work);
}

epi_mesh *model_reeds(epi_random *random)
{
    sculpt work = begin_sculpt(&foliage_material, random);
    d3 colors[2] = {rgb(0x3c7a38), rgb(0xa4c455)}, brown = rgb(0x6e4528);
    for (int i = 0; i < 5; i++) {
        d3 lean = around(2.4 * i, vary(&work, 0.12, 0.35), 0);
        add_leaf_blade(&work, d3_scale(lean, 0.4), lean, vary(&work, 0.8, 1.25), 0.08, false, colors);
    }
    add_leaf_blade(&work, (d3){0}, (d3){0.001, 0, 0}, 1.5, 0.03, false, colors);
    add_tube(&work, (tube_ring[]){{{0, 1.1, 0}, 0.03, brown}, {{0, 1.33, 0}, 0.03, brown}}, 2, 3, 0);
    return end_soft_sculpt(&work);
}

epi_mesh *model_lily(epi_random *random)
{
    sculpt work = begin_sculpt(&foliage_material, random);
    for (int i = 0; i < 7; i++)
        add_face(&work, (d3){0, 0.03, 0}, around(0.83 * i, 0.3, 0.02), around(0.83 * (i + 1), 0.3, 0.02),
                 rgb(0x62ad48));
    return end_sculpt(&work);
}
