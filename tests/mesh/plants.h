// Generated plants and props, of the sorts that are hard to simplify.
#ifndef EPI_TESTS_PLANTS_H
#define EPI_TESTS_PLANTS_H

#include "measures.h"
#include "mesh/builder.h"

static inline vec random_direction(epi_random *random)
{
    double y = epi_random_between(random, -1, 1), turn = 2 * G_PI * epi_random_unit(random);
    return (vec){sqrt(1 - y * y) * cos(turn), y, sqrt(1 - y * y) * sin(turn)};
}

// `right` and `up` reach from its centre to its sides. It has the whole image on it.
static inline void add_card(epi_builder *builder, const epi_material *material, vec center, vec right, vec up,
                            vec color)
{
    epi_vertex corners[4];
    for (int k = 0; k < 4; k++) {
        corners[k] = (epi_vertex){.uv = {(float)(k & 1), (float)(k < 2)}, .color = {1, 1, 1, 1}};
        vec_store_floats(color, corners[k].color);
        vec_store_floats(vec_step(vec_step(center, right, k & 1 ? 1 : -1), up, k & 2 ? 1 : -1), corners[k].position);
    }
    epi_builder_add_flat(builder, material, &corners[0], &corners[1], &corners[2]);
    epi_builder_add_flat(builder, material, &corners[2], &corners[1], &corners[3]);
}

// Square leaves of this half-width, every way round, throughout a ball of radius 1.
static inline epi_mesh *loose_leaves(int count, double half, const epi_material *material)
{
    epi_random random = {1};
    epi_builder *builder = epi_builder_new();
    for (int i = 0; i < count; i++) {
        vec center = vec_scale(random_direction(&random), cbrt(epi_random_unit(&random)));
        vec right = random_direction(&random), up = vec_unit(vec_cross(right, random_direction(&random)));
        add_card(builder, material, center, vec_scale(right, half), vec_scale(up, half), (vec){1, 1, 1});
    }
    return epi_builder_finish(builder);
}

// Puts a crown on top of a trunk 3 m tall, and takes it.
static inline epi_mesh *on_trunk(epi_mesh *crown, float foot_radius, uint32_t segments)
{
    static const epi_material bark = {.color = {0.3f, 0.15f, 0.08f, 1}};
    return joined(moved(epi_mesh_cylinder(foot_radius, foot_radius / 2, 1.5f, segments, &bark), 0, 1.5f, 0),
                  moved(crown, 0, 3, 0));
}

// A trunk under a crown of alpha-tested cards, whose clear texels are black.
static inline epi_mesh *card_tree(void)
{
    static uint8_t texels[32][32][4];
    for (int i = 0; i < 32 * 32; i++)
        if (hypot(i % 32 - 15.5, 1.5 * (floor(i / 32.0) - 15.5)) < 15)
            memcpy(texels[i / 32][i % 32], (uint8_t[]){90, 170, 50, 255}, 4);
    static const epi_image image = {32, 32, &texels[0][0][0]};
    static const epi_material leaf = {
        .color = {1, 1, 1, 1}, .alpha_cutoff = 0.5f, .image = &image, .double_sided = true};
    return on_trunk(moved(loose_leaves(700, 0.12, &leaf), 0.2f, 0, 0), 0.16f, 24);
}

// A thin crown of cards, on each of which a large image has a sprig of many small leaves.
static inline epi_mesh *sprig_tree(void)
{
    enum { SIDE = 256, CELL = 27 };
    static uint8_t texels[SIDE][SIDE][4];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            if (hypot(x % CELL - 13, y % CELL - 13) < 9 && hypot(x - SIDE / 2.0, y - SIDE / 2.0) < 0.45 * SIDE)
                memcpy(texels[y][x], (uint8_t[]){200, 170, 50, 255}, 4);
    static const epi_image image = {SIDE, SIDE, &texels[0][0][0]};
    static const epi_material leaf = {
        .color = {1, 1, 1, 1}, .alpha_cutoff = 0.5f, .image = &image, .double_sided = true};
    return on_trunk(loose_leaves(500, 0.1, &leaf), 0.08f, 12);
}

// A trunk in a sparse crown of twigs, which from afar are a small fraction of a pixel wide.
static inline epi_mesh *bare_tree(void)
{
    static const epi_material bark = {.color = {0.3f, 0.15f, 0.08f, 1}, .double_sided = true};
    epi_random random = {3};
    epi_builder *builder = epi_builder_new();
    for (int i = 0; i < 500; i++) {
        vec center = vec_scale(random_direction(&random), cbrt(epi_random_unit(&random)));
        vec along = random_direction(&random), across = vec_unit(vec_cross(along, random_direction(&random)));
        add_card(builder, &bark, center, vec_scale(across, 0.005), vec_scale(along, 0.12), (vec){1, 1, 1});
    }
    return joined(moved(epi_mesh_cylinder(0.04f, 0.01f, 1.5f, 12, &bark), 0, 1.5f, 0),
                  moved(epi_builder_finish(builder), 0, 3, 0));
}

static inline epi_mesh *flat_shaded(epi_mesh *mesh)
{
    epi_builder *builder = epi_builder_new();
    for (uint32_t t = 0; t < mesh->index_count / 3; t++)
        epi_builder_add_flat(builder, epi_mesh_material(mesh, t), epi_mesh_corner(mesh, t, 0),
                             epi_mesh_corner(mesh, t, 1), epi_mesh_corner(mesh, t, 2));
    epi_mesh_free(mesh);
    return epi_builder_finish(builder);
}

// A trunk and ten lumps, flat-shaded and all of one material.
static inline epi_mesh *lumpy_tree(void)
{
    static const epi_material green = {.color = {0.1f, 0.35f, 0.08f, 1}};
    epi_random random = {2};
    epi_mesh *tree = moved(epi_mesh_box((float[]){0.25f, 1.75f, 0.25f}, &green), 0, 1.75f, 0);
    for (int i = 0; i < 10; i++) {
        vec at = random_direction(&random);
        tree = joined(tree, moved(epi_mesh_sphere(0.7f, 14, &green), (float)at.x, 4 + (float)at.y / 2, (float)at.z));
    }
    return flat_shaded(tree);
}

// Three cones of seven sides.
static inline epi_mesh *faceted_conifer(const epi_material *material)
{
    epi_mesh *tree = epi_mesh_cylinder(1, 0.02f, 0.8f, 7, material);
    for (int i = 1; i < 3; i++)
        tree = joined(tree,
                      moved(epi_mesh_cylinder(1 - 0.25f * (float)i, 0.02f, 0.7f, 7, material), 0, (float)i * 0.8f, 0));
    return flat_shaded(tree);
}

// A coarse ball with dents.
static inline epi_mesh *faceted_rock(const epi_material *material)
{
    epi_mesh *rock = epi_mesh_sphere(1, 10, material);
    for (uint32_t i = 0; i < rock->vertex_count; i++) {
        const vec at = vec_of_floats(rock->vertices[i].position);
        vec_store_floats(vec_scale(at, 0.9 + 0.1 * sin(5 * at.x + 3 * at.y) * cos(4 * at.z)),
                         rock->vertices[i].position);
    }
    return flat_shaded(rock);
}

// 1 m square, of 12 × 12 tiles. The middle 6 × 6 are red, and the rest green.
static inline epi_mesh *painted_board(const epi_material *material)
{
    epi_builder *builder = epi_builder_new();
    for (int x = -6; x < 6; x++)
        for (int y = -6; y < 6; y++)
            add_card(builder, material, (vec){x + 0.5, y + 0.5, 0}, (vec){0.5, 0, 0}, (vec){0, 0.5, 0},
                     fmax(fabs(x + 0.5), fabs(y + 0.5)) < 3 ? (vec){1, 0, 0} : (vec){0, 1, 0});
    epi_mesh *board = epi_builder_finish(builder);
    epi_mesh_transform(board, (const float[16]){1 / 12.0f, [5] = 1 / 12.0f, [10] = 1, [15] = 1});
    return board;
}

#endif
