// Each candidate is made from the one before with twice the error, and kept if the gauge finds it a size.
#include "mesh/detail/lods.h"

#include "mesh/detail/collapse.h"
#include "mesh/detail/gauge.h"
#include "mesh/detail/shells.h"
#include "mesh/detail/thin.h"

// In pixels at the rung that a candidate is made for.
static const double collapse_error = 0.7, leaf_width = 2.6;

// A level must have at most this fraction of the triangles of the one before.
static const double least_saving = 0.75;

// A mesh of so many is worth a second search.
enum { HEAVY_TRIANGLES = 1000 };

// Finer levels are tried only while triangles are under about 25 pixels, beyond which they cost less than their
// pixels do. That also makes the time of measuring proportional to the triangles.
static int first_rung(const epi_mesh *mesh)
{
    int rung = 0;
    while (rung < EPI_RUNGS - 1 && 1080 * epi_rung_size(rung) > 7 * sqrt(mesh->index_count / 3.0))
        rung++;
    return rung;
}

bool epi_mesh_is_measurable(const epi_mesh *mesh)
{
    return epi_mesh_diagonal(mesh) > 1e-15 && epi_mesh_diagonal(mesh) < 1e15;
}

static void clear_lod(epi_lod *lod)
{
    epi_mesh_free(lod->mesh);
    epi_companion_free(lod->companion);
    *lod = (epi_lod){0};
}

typedef struct search {
    const epi_mesh *full;
    const epi_look *look;
    epi_gauge *gauge;
    int top;
    uint32_t most_indices; // that a level is worth having with
    bool spares_twigs;
} search;

// Its size is 0 if it has none, or saves too little.
static epi_lod try_thinning(const search *s, const epi_mesh *collapsed, int rung, double growth)
{
    epi_lod lod = {.mesh = epi_thin_shells(collapsed, leaf_width * epi_rung_pixel(s->full, rung), growth)};
    if (lod.mesh->index_count == 0 || lod.mesh->index_count > s->most_indices)
        return lod;
    lod.companion = epi_companion_new(s->look, lod.mesh, NULL);
    int found = epi_gauge_find_mesh_rung(s->gauge, lod.mesh, lod.companion, MAX(s->top, rung - 1), rung + 4);
    lod.size = found < 0 ? 0 : epi_rung_size(found);
    return lod;
}

// Leaves that keep their whole area suit a thin crown, but swell a dense one.
static epi_lod coarsen(const search *s, const epi_mesh *finer, int rung)
{
    g_autoptr(epi_mesh) collapsed =
        epi_collapse_edges(finer, collapse_error * epi_rung_pixel(s->full, rung), s->spares_twigs);
    epi_lod lod = try_thinning(s, collapsed, rung, 1);
    if (lod.companion && lod.size == 0 && lod.mesh->index_count < 0.9 * collapsed->index_count) {
        epi_lod other = try_thinning(s, collapsed, rung, 0.6);
        clear_lod(other.size > 0 ? &lod : &other);
        lod = lod.mesh ? lod : other;
    }
    return lod;
}

static uint32_t find_levels(search s, epi_lod *lods, uint32_t capacity)
{
    epi_lod unused = {0};
    const epi_mesh *finer = s.full;
    uint32_t count = 0;
    for (int rung = s.top; rung < EPI_RUNGS && count < capacity && finer->index_count > 3 * EPI_SIMPLE_TRIANGLES / 2;
         rung += 2) {
        epi_lod lod = coarsen(&s, finer, rung);
        finer = lod.mesh;
        clear_lod(&unused);
        if (lod.size == 0) {
            unused = lod;
            continue;
        }
        // A level that this one does as well as is of no use.
        while (count > 0 && lods[count - 1].size <= lod.size)
            clear_lod(&lods[--count]);
        lods[count++] = lod;
        s.most_indices = (uint32_t)(least_saving * lod.mesh->index_count);
    }
    clear_lod(&unused);
    return count;
}

uint32_t epi_mesh_make_lods(const epi_mesh *mesh, const epi_companion *companion, const epi_look *look, epi_lod *lods,
                            uint32_t capacity)
{
    if (mesh->index_count <= 3 * EPI_SIMPLE_TRIANGLES || !epi_mesh_is_measurable(mesh))
        return 0;
    g_autoptr(epi_gauge) gauge = epi_gauge_new(mesh, companion, 0);
    search s = {mesh, look, gauge, first_rung(mesh), (uint32_t)(least_saving * mesh->index_count), false};
    const uint32_t count = find_levels(s, lods, capacity);
    // A bare tree has no leaves to hide its twigs in. Sparing them saves less, so it is the second resort.
    s.spares_twigs = true;
    return count > 0 || mesh->index_count < 3 * HEAVY_TRIANGLES ? count : find_levels(s, lods, capacity);
}

void epi_mesh_measure_lods(const epi_mesh *const *meshes, uint32_t count, float *sizes)
{
    // The artist meant each to be used, so the first is from 7% of the view at the latest.
    enum { LATEST_FIRST = 7 };
    const epi_companion none = {.size = sizeof none};
    g_autoptr(epi_gauge) gauge = epi_gauge_new(meshes[0], &none, 0);
    for (int i = 1, first = 0; i < (int)count; i++) {
        int last = LATEST_FIRST + i - 1;
        int found =
            epi_mesh_is_measurable(meshes[0]) ? epi_gauge_find_mesh_rung(gauge, meshes[i], &none, first, last) : -1;
        first = (found < 0 ? last : found) + 1;
        sizes[i - 1] = epi_rung_size(first - 1);
    }
}
