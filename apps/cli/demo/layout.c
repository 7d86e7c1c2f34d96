// The demo level's layout: the view from the start is composed here, and the seed fills in the rest.
#include "demo.h"

#include "contents.h"
#include "plants.h"
#include "terrain.h"

#include "gltf/change.h"
#include "gltf/nodes.h"

static const vec start = {0.4, 1.7, 9.5};

static const spot palms[] = {
    {-4.4, 0.9, -0.1, 0}, {-17, -8, 0.9, 1}, {5.4, -17, 3, 1}, {-19.5, -20, 0, 2}, {-13, -27, 4.6, 1}};
static const spot trees[] = {{4.6, 1, 0.3, 0}, {15, -9.5, 1, 4}, {13.5, -22, 2, 2}, {21, -17, 0, 3}, {-21, -2, 0, 1}};
static const spot crates[] = {{-3.3, 4.2, 0.75, 0}, {2.4, -3.2, 0.2, 0}, {3.4, -3.4, -0.1, 0}, {2.9, -3.3, 0.4, 1}};
static const spot pots[] = {{-2.1, 3.5, 0, 0}, {1.4, -2.4, 1, 0}, {6.8, -5.4, 2, 0}};
static const spot columns[] = {{5.6, -7.5, 0.3, 4}, {10.6, -4.8, 0.3, 3}, {7.8, -8.6, 0.3, 2}};
static const spot boulders[] = {{6.6, 3.4, 0.5, 0}, {-8.4, -1.8, 2, 1}, {-15, -22, 1, 2}, {0.5, -13.5, 0, 1}};

static void claim_all(grove *g, const spot *spots, size_t count, double radius)
{
    for (size_t i = 0; i < count; i++)
        claim(g, spots[i].x, spots[i].z, radius);
}

static void add_start(grove *g)
{
    vec eye = vec_add(on_ground(g, start.x, start.z), (vec){0, start.y, 0});
    float pitch = 0.085f;
    uint32_t node = epi_document_add_node(g->document, EPI_NONE, "Start");
    epi_document_set_trs(g->document, node,
                         &(epi_trs){{eye.x, eye.y, eye.z}, {sinf(pitch / 2), 0, 0, cosf(pitch / 2)}, {1, 1, 1}});
    json_t *lens = json_pack("{s:s, s:{s:f, s:f}}", "type", "perspective", "perspective", "yfov", 0.96, "znear", 0.1);
    uint32_t camera = epi_document_append(g->document, EPI_LIST_CAMERAS, lens);
    json_object_set_new(epi_document_edit(g->document, EPI_LIST_NODES, node), "camera", json_integer(camera));
}

#define ALL(spots) spots, (int)G_N_ELEMENTS(spots)

epi_document *demo_document(uint32_t tufts, uint64_t seed)
{
    g_autoptr(GArray) clearings = g_array_new(FALSE, FALSE, sizeof(vec));
    grove g = {.document = epi_document_new(NULL), .random = {seed}, .clearings = clearings};
    epi_document_set_name(g.document, "the demo level");
    epi_document_set_number(g.document, EPI_NONE, EPI_KEY_WIND_STRENGTH, 0.35);
    add_terrain(&g);
    add_start(&g);
    g.moss = keep_mesh(&g, model_moss(&g.random), "Moss");

    // The seed may put nothing in the way of the first view.
    claim(&g, start.x, start.z - 4, 7);
    claim(&g, -3, -3, 5);
    claim(&g, 1, -30, 7);
    claim(&g, 1, -44, 9);
    claim_all(&g, ALL(palms), 3.5);
    claim_all(&g, ALL(trees), 2.6);
    claim_all(&g, ALL(crates), 1);
    claim_all(&g, ALL(pots), 1);
    claim_all(&g, ALL(columns), 2);
    claim_all(&g, ALL(boulders), 1.5);

    add_palms(&g, ALL(palms));
    add_trees(&g, ALL(trees));
    add_crates(&g, ALL(crates));
    add_pots(&g, ALL(pots));
    add_columns(&g, ALL(columns));
    add_boulders(&g, ALL(boulders));
    add_meadow(&g, tufts);
    epi_mesh_free(g.ground_mesh);
    return g.document;
}
