// Shells are taken in Morton order, so that those which are merged are neighbours, and a crown keeps its gaps.
#include "mesh/detail/thin.h"

#include "math/morton.h"
#include "mesh/builder.h"
#include "mesh/detail/shells.h"
#include "mesh/triangle.h"

typedef struct place {
    uint64_t order; // its first section, then its Morton code
    uint32_t shell;
} place;

// What becomes of a shell.
typedef struct fate {
    double scale; // 0: it goes
    vec center;
} fate;

static int compare_places(const void *left, const void *right)
{
    const place *a = left, *b = right;
    return a->order != b->order ? (a->order < b->order ? -1 : 1) : a->shell < b->shell ? -1 : a->shell > b->shell;
}

static GArray *sort_small_shells(const epi_mesh *mesh, const epi_shells *shells, double width)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(place));
    for (uint32_t i = 0, section = 0; i < shells->count; i++) {
        const epi_shell *shell = &shells->items[i];
        // Shells are numbered in the order of their vertices, and so mostly of their sections.
        section += i > 0 && shell->material != shell[-1].material;
        if (!(shell->area > 0 && epi_shell_diameter(shell) < width / G_SQRT2))
            continue;
        vec at =
            vec_scale(vec_sub(shell->center, vec_of_floats(mesh->min)), (MORTON_SIDE - 1) / epi_mesh_diagonal(mesh));
        uint32_t code = morton_code((uint32_t)fabs(at.x), (uint32_t)fabs(at.y), (uint32_t)fabs(at.z));
        g_array_append_val(places, ((place){(uint64_t)section << 32 | code, i}));
    }
    g_array_sort(places, compare_places);
    return places;
}

// The first shell takes in those of the next few that are near it, for as long as it stays within the width.
static void absorb(const epi_shells *shells, const place *first, const place *end, double width, double growth,
                   fate *fates)
{
    enum { LOOK_AHEAD = 32 };
    const epi_shell *kept = &shells->items[first->shell];
    double area = kept->area, largest = pow(width / epi_shell_diameter(kept), 2) * area;
    vec moment = vec_scale(kept->center, area);
    for (const place *next = first + 1; next != end && next != first + LOOK_AHEAD; next++) {
        const epi_shell *other = &shells->items[next->shell];
        if (fates[next->shell].scale == 0 || other->material != kept->material || area + other->area > largest ||
            vec_distance(other->center, kept->center) > width)
            continue;
        area += other->area;
        moment = vec_step(moment, other->center, other->area);
        fates[next->shell].scale = 0;
    }
    fates[first->shell] = (fate){pow(area / kept->area, growth / 2), vec_scale(moment, 1 / area)};
}

// Moved inwards if it would stick out of the bounds.
static vec fit_center(const epi_shell *shell, const fate *its, const epi_box *bounds)
{
    vec below = vec_scale(vec_sub(shell->center, vec_of_floats(shell->box.min)), its->scale);
    vec above = vec_scale(vec_sub(vec_of_floats(shell->box.max), shell->center), its->scale);
    return vec_min(vec_max(its->center, vec_add(vec_of_floats(bounds->min), below)),
                   vec_sub(vec_of_floats(bounds->max), above));
}

epi_mesh *epi_thin_shells(const epi_mesh *mesh, double width, double growth)
{
    g_auto(epi_shells) shells = epi_find_shells(mesh, false);
    g_autoptr(GArray) places = sort_small_shells(mesh, &shells, width);
    g_autofree fate *fates = g_new0(fate, shells.count + 1);
    for (uint32_t i = 0; i < shells.count; i++)
        fates[i].scale = 1;
    const place *all = (const place *)places->data;
    for (uint32_t i = 0; i < places->len; i++)
        if (fates[all[i].shell].scale > 0)
            absorb(&shells, all + i, all + places->len, width, growth, fates);

    epi_box bounds = epi_mesh_bounds(mesh);
    epi_builder *builder = epi_builder_new();
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        uint32_t index = shells.of_vertex[mesh->indices[3 * t]];
        const epi_shell *shell = &shells.items[index];
        const fate *its = &fates[index];
        epi_vertex corners[3] = {*epi_mesh_corner(mesh, t, 0), *epi_mesh_corner(mesh, t, 1),
                                 *epi_mesh_corner(mesh, t, 2)};
        for (int k = 0; k < 3 && its->scale > 1; k++) {
            vec arm = vec_sub(vec_of_floats(corners[k].position), shell->center);
            vec_store_canonical(box_closest(&bounds, vec_step(fit_center(shell, its, &bounds), arm, its->scale)),
                                corners[k].position);
        }
        if (its->scale > 0)
            epi_builder_add(builder, epi_mesh_material(mesh, t), &corners[0], &corners[1], &corners[2]);
    }
    return epi_builder_finish(builder);
}
