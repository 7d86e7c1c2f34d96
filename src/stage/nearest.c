// Resolves epi_attach: nearest, with one search for all the riders that choose among the same bodies.
#include "math/frame.h"
#include "stage/stage_data.h"

// A batch this small reuses its memory. More bodies need more: each search starts by sorting them, and
// is quickest where its points lie close together.
#define BATCH (1u << 17)
#define BATCH_FOR_BODY 64

typedef struct candidate {
    uint32_t node, body;
} candidate;

static int by_node(const void *a, const void *b)
{
    uint32_t first = ((const candidate *)a)->node, second = ((const candidate *)b)->node;
    return (first > second) - (first < second);
}

// In the order of the file's nodes, which settles a tie.
static GArray *list_candidates(const epi_stage *stage, uint32_t scope, uint32_t piece)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(candidate));
    epi_range range = epi_bodies_within(stage->level, scope);
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        const epi_level_body *body = epi_level_body_at(stage->level, i);
        if (body->piece == piece && body->collider_count > 0 && !EPI_IS_NULL(stage->bodies[i]))
            g_array_append_vals(candidates, &(candidate){body->node, i}, 1);
    }
    g_array_sort(candidates, by_node);
    return candidates;
}

static epi_body *ids_of(const epi_stage *stage, const GArray *candidates)
{
    epi_body *ids = g_new(epi_body, candidates->len + 1);
    for (unsigned i = 0; i < candidates->len; i++)
        ids[i] = stage->bodies[g_array_index(candidates, candidate, i).body];
    return ids;
}

// --- In batches ---

typedef struct search {
    epi_stage *stage;
    const epi_body *bodies;
    size_t body_count;
    double *points;
    epi_gap *gaps;
    epi_body **targets;
    size_t count, capacity;
} search;

static bool flush(search *pending, epi_error *error)
{
    epi_status status = pending->count == 0 ? EPI_OK
                                            : epi_find_nearest(pending->stage->world, pending->points, pending->count,
                                                               pending->bodies, pending->body_count, pending->gaps);
    for (size_t i = 0; status == EPI_OK && i < pending->count; i++)
        *pending->targets[i] = pending->gaps[i].body;
    pending->count = 0;
    return epi_stage_check(pending->stage, status, error);
}

static bool add_anchors(search *pending, epi_job *job, const epi_shift *shift, epi_error *error)
{
    const epi_rider_data *data = epi_rider_data_at(pending->stage->level, job->rider);
    const float *anchor = data->rider.kind->anchor;
    uint32_t count = epi_job_size(pending->stage, job);
    job->bodies = g_try_new0(epi_body, (size_t)count + 1);
    if (!job->bodies)
        return epi_stage_check(pending->stage, EPI_NO_MEMORY, error);
    epi_transform node = epi_shifted(shift, &data->world);
    for (uint32_t i = 0; i < count; i++) {
        if (pending->count == pending->capacity && !flush(pending, error))
            return false;
        epi_transform world = epi_place_instance(&node, epi_rider_instance(data, epi_job_instance(job, i)));
        vec_store(transform_point(&world, vec_of_floats(anchor)), &pending->points[3 * pending->count]);
        pending->targets[pending->count++] = &job->bodies[i];
    }
    return true;
}

typedef struct seeker {
    uint32_t scope;
    epi_job *job;
} seeker;

static int by_scope(const void *a, const void *b)
{
    uint32_t first = ((const seeker *)a)->scope, second = ((const seeker *)b)->scope;
    return (first > second) - (first < second);
}

// With no body to choose, they keep the link to their parent.
static bool choose_for_group(search *pending, const seeker *group, size_t count, const epi_shift *shift,
                             epi_error *error)
{
    uint32_t piece = epi_level_rider_at(pending->stage->level, group->job->rider)->piece;
    g_autoptr(GArray) candidates = list_candidates(pending->stage, group->scope, piece);
    g_autofree epi_body *ids = ids_of(pending->stage, candidates);
    search among = *pending;
    among.bodies = ids;
    among.body_count = candidates->len;
    for (size_t i = 0; i < count && candidates->len > 0; i++)
        if (!add_anchors(&among, group[i].job, shift, error))
            return false;
    return flush(&among, error);
}

bool epi_choose_bodies(epi_stage *stage, GArray *jobs, const epi_shift *shift, epi_error *error)
{
    g_autoptr(GArray) seekers = g_array_new(FALSE, FALSE, sizeof(seeker));
    size_t total = 1;
    for (unsigned i = 0; i < jobs->len; i++) {
        epi_job *job = &g_array_index(jobs, epi_job, i);
        const epi_rider_data *data = epi_rider_data_at(stage->level, job->rider);
        if (data->rider.nearest && !epi_may_carry(stage->level, data)) {
            g_array_append_vals(seekers, &(seeker){data->scope, job}, 1);
            total += epi_job_size(stage, job);
        }
    }
    g_array_sort(seekers, by_scope);
    size_t capacity = MIN(total, MAX(BATCH, BATCH_FOR_BODY * (size_t)stage->level->info.body_count));
    g_autofree double *points = g_try_new(double, 3 * capacity);
    g_autofree epi_gap *gaps = g_try_new(epi_gap, capacity);
    g_autofree epi_body **targets = g_try_new(epi_body *, capacity);
    if (!points || !gaps || !targets)
        return epi_stage_check(stage, EPI_NO_MEMORY, error);
    search pending = {.stage = stage, .points = points, .gaps = gaps, .targets = targets, .capacity = capacity};
    const seeker *all = (const seeker *)seekers->data;
    for (size_t first = 0, end = 0; first < seekers->len; first = end) {
        while (end < seekers->len && all[end].scope == all[first].scope)
            end++;
        if (!choose_for_group(&pending, all + first, end - first, shift, error))
            return false;
    }
    return true;
}

// --- Riders that carry bodies ---

typedef enum verdict { UNKNOWN, FREE, CARRIED } verdict;

// The level's body that carries a carried one, or EPI_NONE.
static uint32_t carrier_of(const epi_stage *stage, uint32_t body)
{
    epi_decor marker = epi_stage_decor(stage, epi_level_body_at(stage->level, body)->rider, 0);
    epi_decor_desc desc;
    epi_body_state state;
    if (epi_read_decor(stage->world, &marker, 1, EPI_SPACE_BODY, &desc, sizeof desc) != EPI_OK ||
        epi_read_body(stage->world, desc.body, &state, sizeof state) != EPI_OK)
        return EPI_NONE;
    const epi_level_node *node = epi_level_node_at(stage->level, EPI_USER_NODE(state.user));
    return node ? node->body : EPI_NONE;
}

// Follows the chain of carriers from a body until it ends or meets one that has a verdict.
static bool is_carried(const epi_stage *stage, uint32_t body, epi_range range, uint8_t *verdicts)
{
    uint32_t end = body;
    while (end - range.first < range.count && verdicts[end - range.first] == UNKNOWN) {
        verdicts[end - range.first] = FREE;
        end = carrier_of(stage, end);
    }
    bool carried = end - range.first < range.count && verdicts[end - range.first] == CARRIED;
    for (; carried && body != end; body = carrier_of(stage, body))
        verdicts[body - range.first] = CARRIED;
    return carried;
}

static bool link_carrier(epi_stage *stage, uint32_t index, epi_error *error)
{
    const epi_rider_data *data = epi_rider_data_at(stage->level, index);
    epi_range range = epi_bodies_within(stage->level, data->scope);
    epi_range own = epi_bodies_within(stage->level, data->rider.node);
    g_autofree uint8_t *verdicts = g_new0(uint8_t, range.count + 1);
    for (uint32_t i = own.first; i < own.first + own.count; i++)
        if (data->rider.role == EPI_ROLE_CARRIED || epi_level_body_at(stage->level, i)->rider != EPI_NONE)
            verdicts[i - range.first] = CARRIED;
    g_autoptr(GArray) candidates = list_candidates(stage, data->scope, data->rider.piece);
    unsigned count = 0;
    for (unsigned i = 0; i < candidates->len; i++)
        if (!is_carried(stage, g_array_index(candidates, candidate, i).body, range, verdicts))
            g_array_index(candidates, candidate, count++) = g_array_index(candidates, candidate, i);
    g_autofree epi_body *ids = ids_of(stage, g_array_set_size(candidates, count));
    return count == 0 ||
           epi_stage_check(stage, epi_attach_nearest(stage->world, stage->riders[index].decor, 1, ids, count), error);
}

bool epi_link_carriers(epi_stage *stage, const GArray *jobs, epi_error *error)
{
    for (unsigned i = 0; i < jobs->len; i++) {
        uint32_t rider = g_array_index(jobs, epi_job, i).rider;
        if (epi_may_carry(stage->level, epi_rider_data_at(stage->level, rider)) && !link_carrier(stage, rider, error))
            return false;
    }
    return true;
}
