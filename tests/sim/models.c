// Art like that which people download, none of it made to be broken.
#include "sim/models.h"

#include "mesh/builder.h"
#include "mesh/measures.h"

static void add_quad(epi_builder *builder, const epi_material *material, vec corner, vec along, vec across)
{
    epi_vertex corners[4];
    for (int i = 0; i < 4; i++) {
        corners[i] = (epi_vertex){.color = {1, 1, 1, 1}};
        vec_store_floats(vec_step(vec_step(corner, along, i == 1 || i == 2), across, i >= 2), corners[i].position);
    }
    epi_builder_add_flat(builder, material, &corners[0], &corners[1], &corners[2]);
    epi_builder_add_flat(builder, material, &corners[0], &corners[2], &corners[3]);
}

epi_mesh *box_between(vec min, vec max)
{
    const vec half = vec_scale(vec_sub(max, min), 0.5), middle = vec_add(min, half);
    return moved(box_of((float)half.x, (float)half.y, (float)half.z), (float)middle.x, (float)middle.y,
                 (float)middle.z);
}

epi_mesh *forked_trunk(void)
{
    epi_mesh *wood = joined(box_between((vec){-0.1, 0, -0.1}, (vec){0.1, 2, 0.1}),
                            box_between((vec){-1.05, 1.9, -0.1}, (vec){1.05, 2.1, 0.1}));
    for (int x = -1; x <= 1; x += 2)
        wood = joined(wood, box_between((vec){x - 0.1, 2, -0.1}, (vec){x + 0.1, 5, 0.1}));
    return wood;
}

epi_mesh *fork_leaves(void)
{
    static const epi_material card = {.color = {0.2f, 0.6f, 0.1f, 1}, .alpha_cutoff = 0.5f, .double_sided = true};
    epi_builder *builder = epi_builder_new();
    for (int x = -1; x <= 1; x += 2)
        for (int i = 0; i < LEAVES_ON_A_PRONG; i++)
            add_quad(builder, &card, (vec){x * 1.12, 3.01 + 2.0 * i / LEAVES_ON_A_PRONG, 0}, (vec){x * 0.3, 0, 0},
                     (vec){0, 0.03, 0.03});
    return epi_builder_finish(builder);
}

epi_mesh *forked_tree(void)
{
    return joined(forked_trunk(), fork_leaves());
}

epi_mesh *house_part(int index)
{
    epi_builder *builder = epi_builder_new();
    const double side = index % 2 ? 1 : -1;
    if (index >= 4) {
        add_quad(builder, &epi_plain_material, (vec){-3.2 * side, 2.9, 3.2 * side}, (vec){6.4 * side, 0, 0},
                 (vec){0, 1.6, -3.2 * side});
        return epi_builder_finish(builder);
    }
    const vec middle = index < 2 ? (vec){0, 1.5, 2.9 * side} : (vec){2.9 * side, 1.5, 0};
    const vec half = index < 2 ? (vec){3, 1.5, 0.1} : (vec){0.1, 1.5, 2.95};
    g_autoptr(epi_mesh) wall = box_between(vec_sub(middle, half), vec_add(middle, half));
    for (uint32_t t = 0; t < wall->index_count / 3; t++)
        if (epi_mesh_corner(wall, t, 0)->normal[1] == 0)
            epi_builder_add_from(builder, wall, t);
    return epi_builder_finish(builder);
}

epi_mesh *kit_house(void)
{
    epi_mesh *house = house_part(0);
    for (int i = 1; i < HOUSE_PARTS; i++)
        house = joined(house, house_part(i));
    return house;
}
