// Bakes impostors on other threads, as models come to be seen from far enough to need them.
#include "view/bakery.h"

#include "gl/renderer.h"
#include "gltf/decode/model.h"
#include "level/level.h"
#include "math/box.h"
#include "mesh/detail/impostor.h"
#include "stage/stage.h"
#include "view/bounds.h"
#include "view/model_copy.h"

#include <cglm/cglm.h>

// Further models and pieces keep their meshes.
enum { MOST_MODELS = 64, MOST_PIECE_KIB = 256 << 10 };

enum { STEPS = 1000 };

typedef struct order {
    bakery *bakery;
    const epi_level_model *model;
    epi_kind piece;         // null for a model of the document
    float largest;          // the size on screen from which it is wanted
    int kib;                // of a piece's atlas: what is expected, and once it is baked, what it takes
    epi_impostor *impostor; // atomic, as are the rest
    int steps_done, is_gone;
} order;

struct bakery {
    epi_document *document;
    epi_quality quality;
    GHashTable *orders; // for the document's models, by model
    GPtrArray *pieces;  // for pieces, which may break again at any time, so each has a copy of its model
    GPtrArray *by_kind; // those of them whose pieces are still there, at the index of their kinds
    GPtrArray *round;   // those since it was last idle
    GThreadPool *pool;
    GAsyncQueue *bell;                // gets each order as it ends
    int ended, is_closing, piece_kib; // atomic
};

static bool note_progress(void *user, float fraction)
{
    order *own = user;
    g_atomic_int_set(&own->steps_done, (int)(fraction * (STEPS - 1)));
    return !g_atomic_int_get(&own->bakery->is_closing) && !g_atomic_int_get(&own->is_gone);
}

// Low quality is for software drivers, where eight of an impostor's pixels cost as much as a triangle. So a light mesh
// is kept for longer, though only down to 4% of the view at that quality's detail.
static float latest_size(const epi_level_model *model, epi_quality quality)
{
    if (quality != EPI_QUALITY_LOW)
        return epi_model_impostor_limit(model);
    float size = epi_impostor_largest_size(0);
    uint32_t indices = model->lods[epi_model_levels_above(model, size) - 1]->index_count;
    return CLAMP(0.002f * sqrtf((float)indices / 3), 0.02f, size);
}

// Three images with their mipmaps.
static int atlas_kib(uint32_t side)
{
    return (int)(3 * 4 * side * side / 3 * 4 / 1024);
}

// A piece's atlas may turn out larger than was expected. False if there is no room for that.
static bool settle_memory(order *own, const epi_impostor *impostor)
{
    const int more = (impostor ? atlas_kib(impostor->color.width) : 0) - own->kib;
    if (more > 0 && g_atomic_int_get(&own->bakery->piece_kib) + more > MOST_PIECE_KIB)
        return false;
    g_atomic_int_add(&own->bakery->piece_kib, more);
    own->kib += more;
    return true;
}

// High quality keeps each mesh for longer. An impostor saves too much to wait for that, and takes over where it was
// measured to match.
static void hasten(epi_impostor *impostor, const epi_level_model *model)
{
    impostor->lod_size *= HIGH_DETAIL;
    impostor->lod = MIN(epi_model_levels_above(model, impostor->lod_size), impostor->lod);
}

// `impostor` may be NULL.
static void end_order(bakery *b, order *own, epi_impostor *impostor)
{
    if (!EPI_IS_NULL(own->piece) && !settle_memory(own, impostor))
        g_clear_pointer(&impostor, epi_destroy_impostor);
    if (impostor && b->quality == EPI_QUALITY_HIGH)
        hasten(impostor, own->model);
    g_atomic_pointer_set(&own->impostor, impostor);
    g_atomic_int_inc(&b->ended);
    g_atomic_int_set(&own->steps_done, STEPS);
    g_async_queue_push(b->bell, own);
}

static void bake(gpointer data, gpointer user)
{
    order *own = data;
    // Low quality draws a mesh without its maps, so its impostor must not show them.
    epi_level_model model = *own->model;
    epi_companion matte[EPI_MAX_LODS];
    for (uint32_t i = 0; own->bakery->quality == EPI_QUALITY_LOW && i < model.lod_count; i++) {
        matte[i] = (epi_companion){sizeof *matte, NULL, model.companions[i]->foliage};
        model.companions[i] = &matte[i];
    }
    end_order(user, own, epi_bake_impostor_up_to(&model, own->largest, note_progress, own));
}

static void free_order(gpointer data)
{
    epi_destroy_impostor(((order *)data)->impostor);
    g_free(data);
}

static void free_piece_order(gpointer data)
{
    model_copy_free((epi_level_model *)((order *)data)->model);
    free_order(data);
}

bakery *bakery_create(epi_document *document, epi_quality quality)
{
    bakery *b = g_new0(bakery, 1);
    b->document = epi_document_ref(document);
    b->quality = quality;
    b->orders = g_hash_table_new_full(NULL, NULL, NULL, free_order);
    b->pieces = g_ptr_array_new_with_free_func(free_piece_order);
    b->by_kind = g_ptr_array_new();
    b->round = g_ptr_array_new();
    b->bell = g_async_queue_new();
    return b;
}

void bakery_destroy(bakery *b)
{
    if (!b)
        return;
    g_atomic_int_set(&b->is_closing, true);
    if (b->pool)
        g_thread_pool_free(b->pool, true, true);
    g_async_queue_unref(b->bell);
    g_ptr_array_unref(b->round);
    g_ptr_array_unref(b->by_kind);
    g_ptr_array_unref(b->pieces);
    g_hash_table_unref(b->orders);
    epi_document_unref(b->document);
    g_free(b);
}

bool bakery_serves(const bakery *b, const epi_document *document)
{
    return b && b->document == document;
}

static bool is_piece(const epi_stage_kind *kind)
{
    return kind->model->mesh == EPI_NONE;
}

static order *find_order(const bakery *b, const epi_stage_kind *kind)
{
    if (!is_piece(kind))
        return g_hash_table_lookup(b->orders, kind->model);
    order *own = kind->id.index < b->by_kind->len ? b->by_kind->pdata[kind->id.index] : NULL;
    return own && EPI_SAME(own->piece, kind->id) ? own : NULL;
}

bool bakery_awaits(const bakery *b, const epi_stage_kind *kind)
{
    return kind && kind->model && kind->model->wants_impostor && !find_order(b, kind) &&
           (is_piece(kind) ? g_atomic_int_get(&b->piece_kib) < MOST_PIECE_KIB
                           : g_hash_table_size(b->orders) < MOST_MODELS);
}

void bakery_drop_pieces(bakery *b, const epi_stage *stage)
{
    for (guint i = b->pieces->len; i-- > 0;) {
        order *own = b->pieces->pdata[i];
        const epi_stage_kind *kind = stage ? epi_stage_kind_at(stage, own->piece.index) : NULL;
        if (!g_atomic_int_get(&own->is_gone) && kind && EPI_SAME(kind->id, own->piece))
            continue;
        g_atomic_int_set(&own->is_gone, true);
        if (b->by_kind->pdata[own->piece.index] == own)
            b->by_kind->pdata[own->piece.index] = NULL;
        // One that is still baking waits for a later call.
        if (g_atomic_int_get(&own->steps_done) == STEPS) {
            g_atomic_int_add(&b->piece_kib, -own->kib);
            g_ptr_array_remove(b->round, own);
            g_ptr_array_remove_index(b->pieces, i);
        }
    }
}

// --- What is needed ---

// As pieces fill their memory, further ones get small atlases, so that a whole felled wood is still cheap from far
// enough.
static float largest_size(const bakery *b, const epi_stage_kind *kind)
{
    const int quarters = is_piece(kind) ? g_atomic_int_get(&b->piece_kib) / (MOST_PIECE_KIB / 4) : 0;
    const float size = latest_size(kind->model, b->quality);
    return quarters < 2 ? size : fminf(size, epi_impostor_largest_size(quarters < 3 ? 3 : EPI_IMPOSTOR_GRADES - 1));
}

static int grade_of(const bakery *b, const epi_stage_kind *kind)
{
    return epi_model_impostor_grade(kind->model, largest_size(b, kind));
}

static int expected_kib(const bakery *b, const epi_stage_kind *kind)
{
    return atlas_kib(epi_impostor_side(grade_of(b, kind)));
}

// A kind is worth baking for this many distant triangles, or for 1% of all in sight. A piece's small atlas needs fewer.
static uint64_t enough_triangles(const bakery *b, const epi_stage_kind *kind)
{
    enum { FOR_A_MODEL = 1000, KIB_FOR_A_TRIANGLE = 8 };
    return is_piece(kind) ? (uint64_t)expected_kib(b, kind) / KIB_FOR_A_TRIANGLE : FOR_A_MODEL;
}

typedef struct demand {
    const epi_stage_kind *kind; // NULL unless some of its decor are far enough
    uint64_t triangles;         // of all that are in sight
    uint64_t far_triangles;     // of those that are far enough, until there are enough of them
} demand;

static gint compare_demands(gconstpointer left, gconstpointer right)
{
    const demand *a = left, *b = right;
    return a->triangles > b->triangles ? -1 : a->triangles < b->triangles;
}

static GArray *cull(const epi_world *world, const epi_scene *scene, vec eye, bool casts_shadows)
{
    epi_view view = EPI_VIEW_DEFAULTS;
    view.frame = scene->frame;
    vec_store_floats(eye, view.eye);
    if (!casts_shadows) { // which may come from out of view
        mat4 projection, to_eye;
        memcpy(projection, scene->projection, sizeof projection);
        memcpy(to_eye, scene->view, sizeof to_eye);
        glm_mat4_mul(projection, to_eye, projection);
        epi_set_view_planes(&view, projection[0], -1);
    }
    return view_cull(world, &view);
}

// How many of a span have bounds whose diameter is under this fraction of the view's height.
static uint32_t count_smaller(const epi_world *world, const epi_scene *scene, vec eye, const epi_span *span,
                              const epi_mesh *mesh, double size)
{
    float matrices[EPI_MAX_SPAN][12];
    epi_read_matrices(world, &scene->frame, span, 1, matrices[0]);
    vec low = vec_of_floats(mesh->min), high = vec_of_floats(mesh->max);
    uint32_t count = 0;
    for (int i = 0; i < span->count; i++) {
        affine m = affine_of_matrix(matrices[i]);
        double radius = vec_length(affine_direction(&m, vec_sub(high, low))) / 2;
        count += radius * scene->projection[5] < size * vec_distance(affine_point(&m, vec_mix(low, high, 0.5)), eye);
    }
    return count;
}

static void place_order(bakery *b, const epi_stage_kind *kind)
{
    if (bakery_progress(b) == 1)
        g_ptr_array_set_size(b->round, 0);
    // One core is left for drawing.
    if (!b->pool)
        b->pool = g_thread_pool_new(bake, b, (int)CLAMP(g_get_num_processors() - 1, 1, 8), false, NULL);
    order *own = g_memdup2(&(order){.bakery = b, .model = kind->model, .largest = largest_size(b, kind)}, sizeof *own);
    if (is_piece(kind)) {
        own->model = model_copy(kind->model);
        own->piece = kind->id;
        own->kib = expected_kib(b, kind);
        g_atomic_int_add(&b->piece_kib, own->kib);
        g_ptr_array_add(b->pieces, own);
        g_ptr_array_set_size(b->by_kind, (gint)MAX(b->by_kind->len, kind->id.index + 1));
        b->by_kind->pdata[kind->id.index] = own;
    } else {
        g_hash_table_insert(b->orders, (gpointer)kind->model, own);
    }
    g_ptr_array_add(b->round, own);
    // With no thread to be had, the order would wait for ever. The model keeps its meshes instead.
    if (!g_thread_pool_push(b->pool, own, NULL) && g_thread_pool_get_num_threads(b->pool) == 0) {
        g_thread_pool_free(g_steal_pointer(&b->pool), true, true);
        end_order(b, own, NULL);
    }
}

void bakery_order(bakery *b, const epi_stage *stage, const epi_scene *scene, const double eye[3])
{
    const epi_world *world = epi_stage_world(stage);
    vec local_eye = vec_sub(vec_of(eye), vec_of(scene->frame.origin));
    g_autoptr(GArray) spans = cull(world, scene, local_eye, b->quality != EPI_QUALITY_LOW);
    g_autoptr(GArray) demands = g_array_new(false, true, sizeof(demand));
    g_array_set_size(demands, epi_stage_kind_limit(stage));
    uint64_t total = 0;
    for (guint i = 0; i < spans->len; i++) {
        const epi_span *span = &g_array_index(spans, epi_span, i);
        const epi_stage_kind *kind = epi_stage_kind_at(stage, span->kind);
        if (!kind || !kind->model || !kind->model->wants_impostor)
            continue;
        demand *its = &g_array_index(demands, demand, span->kind);
        const epi_mesh *mesh = kind->model->lods[0];
        const uint64_t each = mesh->index_count / 3;
        its->triangles += each * span->count;
        total += each * span->count;
        if (!bakery_awaits(b, kind) || (its->kind && its->far_triangles >= enough_triangles(b, kind)))
            continue;
        // Low quality and shadows have half the detail, and a fade starts a little sooner.
        const double size = 2.2 * fminf(largest_size(b, kind), epi_impostor_largest_size(grade_of(b, kind)));
        its->far_triangles += each * count_smaller(world, scene, local_eye, span, mesh, size);
        its->kind = its->far_triangles > 0 ? kind : NULL;
    }
    g_array_sort(demands, compare_demands);
    for (guint i = 0; i < demands->len; i++) {
        const demand *its = &g_array_index(demands, demand, i);
        if (bakery_awaits(b, its->kind) && its->far_triangles >= MIN(enough_triangles(b, its->kind), total / 100))
            place_order(b, its->kind);
    }
}

// --- Results ---

const epi_impostor *bakery_find(const bakery *b, const epi_stage_kind *kind)
{
    order *own = kind->model->wants_impostor ? find_order(b, kind) : NULL;
    return own ? g_atomic_pointer_get(&own->impostor) : NULL;
}

unsigned bakery_count(const bakery *b)
{
    return (unsigned)g_atomic_int_get(&b->ended);
}

float bakery_progress(const bakery *b)
{
    int done = 0;
    for (guint i = 0; i < b->round->len; i++)
        done += g_atomic_int_get(&((order *)b->round->pdata[i])->steps_done);
    return b->round->len ? (float)done / (float)(STEPS * b->round->len) : 1;
}

void bakery_wait(bakery *b, double seconds)
{
    if (bakery_progress(b) == 1)
        return;
    g_thread_pool_set_max_threads(b->pool, (int)MIN(g_get_num_processors(), 16), NULL); // nothing is being drawn
    g_async_queue_timeout_pop(b->bell, (guint64)(seconds * G_USEC_PER_SEC));
}
