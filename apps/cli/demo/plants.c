// Models of the small plants.
#include "plants.h"

static const vec white = {1, 1, 1};

// A blade from `root` that leans along the level vector `lean`. A bent one has three triangles, a straight one one.
static void add_leaf_blade(sculpt *work, vec root, vec lean, double height, double width, bool bent,
                           const vec colors[2])
{
    vec side = vec_scale(vec_unit((vec){lean.z, 0, -lean.x}), width / 2),
        tip = vec_add(vec_add(root, lean), (vec){0, height, 0});
    vec left = vec_sub(root, side), right = vec_add(root, side), low = colors[0], high = colors[1];
    if (!bent) {
        add_blade(work, (vec[]){left, right, tip}, (vec[]){low, low, high});
        return;
    }
    vec knee = vec_add(vec_step(root, lean, 0.3), (vec){0, 0.58 * height, 0}), middle = vec_mix(low, high, 0.58);
    vec knee_left = vec_step(knee, side, -0.75), knee_right = vec_step(knee, side, 0.75);
    add_blade(work, (vec[]){left, right, knee_right}, (vec[]){low, low, middle});
    add_blade(work, (vec[]){left, knee_right, knee_left}, (vec[]){low, middle, middle});
    add_blade(work, (vec[]){knee_left, knee_right, tip}, (vec[]){middle, middle, high});
}

epi_mesh *model_tuft(int level, epi_random random)
{
    // Fewer blades are wider, and paler at the root, where their neighbours would hide them.
    static const struct {
        int blades;
        double width, root;
    } levels[TUFT_LEVELS] = {{8, 0.042, 0.42}, {5, 0.075, 0.48}, {2, 0.17, 0.58}};
    sculpt work = begin_sculpt(&foliage_material, &random);
    vec colors[2] = {vec_scale((vec){0.85, 1, 1}, levels[level].root), {1, 1, 0.85}};
    for (int i = 0; i < levels[level].blades; i++) {
        double angle = 1.75 * i + vary(&work, -0.3, 0.3), height = vary(&work, 0.24, 0.4);
        vec root = around(angle + 0.8, vary(&work, 0.04, 0.15), -0.02);
        add_leaf_blade(&work, root, around(angle, vary(&work, 0.06, 0.17), 0), height, levels[level].width, level == 0,
                       colors);
    }
    return end_sculpt(&work);
}

epi_mesh *model_moss(epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    add_lump(&work, (vec){0}, (vec){0.13, 0.045, 0.11}, 12, vec_scale(white, 0.6), white);
    return end_soft_sculpt(&work);
}

epi_mesh *model_bush(epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    vec under = {0.25, 0.36, 0.5};
    add_lump(&work, (vec){0, 0.45, 0}, (vec){0.7, 0.62, 0.7}, 18, under, white);
    for (int i = 0; i < 3; i++) {
        double radius = vary(&work, 0.4, 0.55);
        add_lump(&work, around(2.2 * i, 0.62, 0.6 * radius), (vec){radius, 0.9 * radius, radius}, 10, under, white);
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
            vec base = around(angle, reach * start, (rise - droop * start) * start);
            vec side = around(angle + G_PI_2, 0.15 * sin(G_PI * (0.15 + 0.8 * start)), 0);
            add_face(&work, vec_add(base, side), vec_sub(base, side),
                     around(angle, reach * end, (rise - droop * end) * end + 0.02), vec_scale(white, 0.55 + 0.075 * k));
        }
    }
    return end_sculpt(&work);
}

epi_mesh *model_pebble(epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    add_lump(&work, (vec){0, 0.01, 0}, (vec){0.1, 0.055, 0.075}, 8, vec_scale(white, 0.6), white);
    return end_sculpt(&work);
}

epi_mesh *model_flower(vec petals, vec heart, epi_random *random)
{
    sculpt work = begin_sculpt(&foliage_material, random);
    vec head = {0.07, 0.46, 0}, stem[2] = {rgb(0x3f7f30), rgb(0x6faa3c)};
    add_leaf_blade(&work, (vec){0}, (vec){head.x, 0, 0}, head.y, 0.025, false, stem);
    add_leaf_blade(&work, (vec){0}, (vec){0, 0, 0.12}, 0.3, 0.05, false, stem);
    // The head tilts along +X, so that it shows from the side too.
    vec ring[15];
    for (int i = 0; i < 15; i++) {
        vec out = around(2 * G_PI * (i + (i % 3 == 1 ? -0.2 : i % 3 == 2 ? 0.2 : 0)) / 15, i % 3 ? 0.07 : 0.022, 0);
        ring[i] = vec_add(head, (vec){0.8 * out.x, (i % 3 ? 0.02 : 0.008) - 0.6 * out.x, out.z});
    }
    for (int i = 0; i < 15; i += 3) {
        add_blade(&work, (vec[]){ring[i], ring[i + 1], ring[i + 2]}, (vec[]){petals, petals, petals});
        add_blade(&work, (vec[]){ring[i], ring[i + 2], ring[(i + 3) % 15]}, (vec[]){petals, petals, petals});
        if (i > 0 && i < 12)
            add_blade(&work, (vec[]){ring[0], ring[i], ring[i + 3]}, (vec[]){heart, heart, heart});
    }
    return end_sculpt(&work);
}

epi_mesh *model_lupin(epi_random *random)
{
    sculpt work = begin_sculpt(&foliage_material, random);
    vec stem[2] = {rgb(0x3a7a3c), rgb(0x5f9f48)};
    add_leaf_blade(&work, (vec){0}, (vec){0.001, 0, 0}, 0.6, 0.04, false, stem);
    for (int tier = 0; tier < 4; tier++) {
        vec color = vec_mix(rgb(0x7558d8), rgb(0xc9a8f5), tier / 3.0), tip = {0, 0.54 + 0.07 * tier, 0};
        for (int side = 0; side < 4; side++)
            add_face(&work, around(side * G_PI_2 + tier, 0.058 - 0.01 * tier, tip.y - 0.13),
                     around((side + 1) % 4 * G_PI_2 + tier, 0.058 - 0.01 * tier, tip.y - 0.13), tip, color);
    }
    return end_soft_sculpt(&work);
}

epi_mesh *model_reeds(epi_random *random)
{
    sculpt work = begin_sculpt(&foliage_material, random);
    vec colors[2] = {rgb(0x3c7a38), rgb(0xa4c455)}, brown = rgb(0x6e4528);
    for (int i = 0; i < 5; i++) {
        vec lean = around(2.4 * i, vary(&work, 0.12, 0.35), 0);
        add_leaf_blade(&work, vec_scale(lean, 0.4), lean, vary(&work, 0.8, 1.25), 0.08, false, colors);
    }
    add_leaf_blade(&work, (vec){0}, (vec){0.001, 0, 0}, 1.5, 0.03, false, colors);
    add_tube(&work, (tube_ring[]){{{0, 1.1, 0}, 0.03, brown}, {{0, 1.33, 0}, 0.03, brown}}, 2, 3, 0);
    return end_soft_sculpt(&work);
}

epi_mesh *model_lily(epi_random *random)
{
    sculpt work = begin_sculpt(&foliage_material, random);
    for (int i = 0; i < 7; i++)
        add_face(&work, (vec){0, 0.03, 0}, around(0.83 * i, 0.3, 0.02), around(0.83 * (i + 1), 0.3, 0.02),
                 rgb(0x62ad48));
    return end_sculpt(&work);
}
