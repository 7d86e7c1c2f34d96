// Brute force, with its own blending of poses.
#include "sight.h"

// For decisions that rounding could tip either way, and for positions of a few hundred metres in floats.
#define DOUBT 2e-3

#define MOST_RECORDS (1 << 18)
#define MOST_POSES (1 << 13)

void add_random_ranges(epi_kind_desc *desc)
{
    desc->view_distance = random_below(4) ? random_between(5, 200) : 0;
    desc->thinning = random_below(3) ? random_between(0, 1) : (float)random_below(2);
    desc->lod_count = 1 + random_below(1 + random_below(EPI_MAX_LODS));
    for (uint32_t i = 0; i + 1 < desc->lod_count; i++)
        desc->lod_sizes[i] = (i > 0 ? desc->lod_sizes[i - 1] : 0.2f) * random_between(0.3f, 1);
}

epi_view random_view(float spread)
{
    epi_view view = EPI_VIEW_DEFAULTS;
    view.frame = (epi_frame){{random_below(16) ? 0 : 64}, random_below(2) ? 1 : (float)random_below(4) / 4};
    for (int axis = 0; axis < 3; axis++)
        view.eye[axis] = random_between(-spread, spread) - (float)view.frame.origin[axis];
    view.plane_count = random_below(1 + random_below(EPI_MAX_PLANES + 1));
    for (uint32_t i = 0; i < view.plane_count; i++) {
        for (int axis = 0; axis < 3; axis++)
            view.planes[i][axis] = random_between(-1, 1);
        view.planes[i][3] = random_between(-2, spread / 4) + view.planes[i][0] * (float)view.frame.origin[0];
    }
    view.lod_scale = random_below(8) ? random_between(0.5f, 3) : 0;
    view.lod_fade = random_below(2) ? random_between(0, 0.5f) : 0;
    view.lod_bias = random_below(4) == 0;
    view.is_strict = random_below(3) == 0;
    view.distance_scale = random_below(2) ? 1 : (float)random_below(4) / 2;
    view.bend = random_below(2) ? random_between(0, 1) : 0;
    view.parts = 1 + random_below(3);
    return view;
}

epi_query random_query(float spread)
{
    epi_query query = EPI_QUERY_DEFAULTS;
    query.type = random_below(2) ? EPI_QUERY_SPHERE : EPI_QUERY_BOX;
    memcpy(query.point, random_pose(spread).position, sizeof query.point);
    query.radius = random_between(0, 4 + spread / 8);
    for (int axis = 0; axis < 3; axis++)
        query.half_extents[axis] = random_between(0, 4 + spread / 8);
    query.hidden_too = random_below(2);
    return query;
}

// --- The mirror ---

void free_mirror(mirror *copies)
{
    free(copies->records);
    free(copies->record_poses);
    free(copies->values);
    free(copies->poses);
}

static void update_mirror(mirror *copies, epi_world *world, const epi_frame *frame)
{
    if (!copies->records)
        *copies = (mirror){allocate(MOST_RECORDS, sizeof(epi_record)), allocate(MOST_RECORDS, sizeof(uint32_t)),
                           allocate(MOST_RECORDS, sizeof(float)), allocate(MOST_POSES, sizeof(epi_draw_pose))};
    require(stats_of(world).records <= MOST_RECORDS && stats_of(world).poses <= MOST_POSES);
    for (epi_range range = {0, 0}; epi_next_changed_records(world, &range);) {
        ok(epi_read_records(world, range, &copies->records[range.first]));
        ok(epi_read_record_poses(world, range, &copies->record_poses[range.first]));
        ok(epi_read_record_values(world, range, &copies->values[range.first]));
    }
    for (epi_range range = {0, 0}; epi_next_changed_poses(world, frame, &range);)
        ok(epi_read_poses(world, frame, range, &copies->poses[range.first]));
    epi_clear_changes(world, frame);
}

static void assert_mirrored(const mirror *copies, const epi_world *world, const epi_frame *frame, uint32_t record)
{
    epi_record fresh;
    epi_draw_pose pose;
    uint32_t pose_index;
    ok(epi_read_records(world, (epi_range){record, 1}, &fresh));
    ok(epi_read_record_poses(world, (epi_range){record, 1}, &pose_index));
    ok(epi_read_poses(world, frame, (epi_range){pose_index, 1}, &pose));
    assert_memory_equal(&copies->records[record], &fresh, sizeof fresh);
    assert_int_equal(copies->record_poses[record], pose_index);
    const epi_draw_pose *copy = &copies->poses[pose_index];
    for (int i = 0; i < 4; i++)
        require(copy->rotation[i] == pose.rotation[i] && copy->position[i % 3] == pose.position[i % 3]);
    require(copy->opacity == pose.opacity);
}

// --- Drawing ---

static epi_pose pose_between(const epi_body_state *body, double alpha)
{
    epi_pose pose = {{0}, {0}};
    double dot = 0, norm = 0, mixed[4];
    for (int i = 0; i < 4; i++)
        dot += body->pose.rotation[i] * body->previous.rotation[i];
    for (int i = 0; i < 4; i++) {
        mixed[i] = alpha * body->pose.rotation[i] + (1 - alpha) * (dot < 0 ? -1 : 1) * body->previous.rotation[i];
        norm += mixed[i] * mixed[i];
    }
    for (int i = 0; i < 4; i++)
        pose.rotation[i] = (float)(mixed[i] / sqrt(norm));
    point pivot = {{body->pivot[0], body->pivot[1], body->pivot[2]}}, arm = pose_point(&pose, pivot);
    point now = pose_point(&body->pose, pivot), before = pose_point(&body->previous, pivot);
    for (int i = 0; i < 3; i++)
        pose.position[i] = alpha * now.v[i] + (1 - alpha) * before.v[i] - arm.v[i];
    return pose;
}

// One decor as a shader sees it.
typedef struct drawn {
    epi_decor_desc desc;
    epi_kind_desc kind;
    const epi_record *record;
    placement place;
    double distance, radius;
} drawn;

static point corner_of(const epi_box *box, int which)
{
    return (point){{(which & 1 ? box->max : box->min)[0], (which & 2 ? box->max : box->min)[1],
                    (which & 4 ? box->max : box->min)[2]}};
}

static drawn look_at(const epi_world *world, const mirror *copies, const epi_view *view, uint32_t record)
{
    drawn one = {.record = &copies->records[record]};
    epi_decor id = epi_record_decor(world, record);
    ok(epi_read_decor(world, &id, 1, EPI_SPACE_BODY, &one.desc, sizeof one.desc));
    ok(epi_read_kind(world, one.desc.kind, &one.kind, sizeof one.kind));
    assert_mirrored(copies, world, &view->frame, record);
    require(memcmp(one.record->tint, one.desc.tint, 3) == 0 && copies->values[record] == one.desc.value);
    assert_near(one.record->view_distance, one.kind.view_distance * (1 - one.kind.thinning * one.desc.rank), 1e-4);

    one.place = drawn_placement(one.record, &copies->poses[copies->record_poses[record]], view->frame.origin);
    placement expected = placement_of(&one.desc.transform);
    epi_body_state body;
    if (epi_read_body(world, one.desc.body, &body, sizeof body) == EPI_OK) {
        epi_pose pose = pose_between(&body, view->frame.alpha);
        expected = placement_on(&pose, expected);
    }
    if (!one.desc.falling || view->frame.alpha == 1)
        assert_near(placement_distance(&one.place, &expected), 0, DOUBT);

    point center, eye;
    for (int axis = 0; axis < 3; axis++) {
        center.v[axis] = (one.kind.bounds.min[axis] + one.kind.bounds.max[axis]) / 2;
        eye.v[axis] = view->eye[axis] + view->frame.origin[axis];
    }
    center = placement_point(&one.place, center);
    one.distance = point_distance(center, eye);
    for (int corner = 0; corner < 8; corner++)
        one.radius =
            fmax(one.radius, point_distance(center, placement_point(&one.place, corner_of(&one.kind.bounds, corner))));
    return one;
}

// Whether it is within its own distance, and sway could bring a corner of its bounds inside every plane.
static bool is_in_view(const drawn *one, const epi_view *view)
{
    if (view->distance_scale > 0 && one->kind.view_distance > 0 &&
        one->distance > one->record->view_distance * view->distance_scale - DOUBT)
        return false;
    point anchor =
        placement_point(&one->place, (point){{one->kind.anchor[0], one->kind.anchor[1], one->kind.anchor[2]}});
    for (int corner = 0; corner < 8; corner++) {
        point at = placement_point(&one->place, corner_of(&one->kind.bounds, corner));
        double sway = view->bend * (one->record->carried_sway + one->record->sway * pow(point_distance(at, anchor), 2));
        bool is_inside = true;
        for (const float(*plane)[4] = view->planes; plane < view->planes + view->plane_count; plane++) {
            double depth = (*plane)[3],
                   length = point_distance((point){{(*plane)[0], (*plane)[1], (*plane)[2]}}, (point){{0}});
            for (int axis = 0; axis < 3; axis++)
                depth += (*plane)[axis] * (at.v[axis] - view->frame.origin[axis]);
            is_inside = is_inside && depth / length + sway > DOUBT;
        }
        if (is_inside)
            return true;
    }
    return false;
}

static uint32_t level_at(const drawn *one, const epi_view *view, double distance)
{
    uint32_t lod = 0;
    while (view->lod_scale > 0 && lod + 1 < one->kind.lod_count &&
           one->radius * view->lod_scale / distance <= one->kind.lod_sizes[lod])
        lod++;
    return lod + (view->lod_scale > 0 && view->lod_bias > 0 && lod + 1 < one->kind.lod_count);
}

// Neighbours share a level, from their middle and the largest of them, so it is right only within a factor.
static void check_span(const drawn *one, const epi_view *view, const epi_span *span)
{
    require(span->kind == one->desc.kind.index && span->lod < one->kind.lod_count);
    assert_in_range(span->lod, level_at(one, view, one->distance / 4 - 3 * one->radius > 0 ? one->distance / 4 : 0),
                    level_at(one, view, 2 * one->distance + 4 * one->radius));
}

size_t check_drawing(epi_world *world, mirror *copies, epi_view view)
{
    update_mirror(copies, world, &view.frame);
    uint32_t records = stats_of(world).records;
    epi_span *listed = allocate(records, sizeof *listed);
    int *fading = allocate(records, sizeof *fading);
    for (view.part = 0; view.part < view.parts; view.part++) {
        spans seen = cull(world, &view);
        for (const epi_span *span = seen.at; span < seen.at + seen.count; span++) {
            require(span->count > 0 && span->first + span->count <= records);
            for (uint32_t record = span->first; record < span->first + span->count; record++) {
                require(!EPI_IS_NULL(epi_record_decor(world, record)) && copies->record_poses[record] == span->pose);
                bool is_twin = span->flags & EPI_SPAN_FADING_IN;
                require(is_twin == (listed[record].count > 0));
                fading[record] += is_twin ? -span->fade : span->fade;
                listed[record] = is_twin ? listed[record] : *span;
            }
        }
        free(seen.at);
    }
    size_t in_view = 0;
    for (uint32_t record = 0; record < records; record++) {
        if (EPI_IS_NULL(epi_record_decor(world, record)))
            continue;
        drawn one = look_at(world, copies, &view, record);
        bool may = !one.desc.hidden && !one.kind.marker, must = may && is_in_view(&one, &view);
        require((listed[record].count > 0 ? may : !must) && fading[record] == 0);
        if (listed[record].count > 0)
            check_span(&one, &view, &listed[record]);
        in_view += must;
    }
    free(listed);
    free(fading);
    return in_view;
}

// --- Queries ---

static double distance_outside(const epi_query *query, point anchor)
{
    if (query->type == EPI_QUERY_SPHERE)
        return point_distance(anchor, point_of(query->point)) - query->radius;
    double outside = -INFINITY;
    for (int axis = 0; axis < 3; axis++)
        outside = fmax(outside, fabs(anchor.v[axis] - query->point[axis]) - query->half_extents[axis]);
    return outside;
}

size_t check_query(const epi_world *world, const epi_query *query, epi_hit *hits, size_t capacity)
{
    size_t count, matched = 0;
    ok(epi_find_decor(world, query, hits, capacity, &count));
    require(count <= capacity);
    for (uint32_t record = 0, end = stats_of(world).records; record < end; record++) {
        epi_decor id = epi_record_decor(world, record);
        if (EPI_IS_NULL(id))
            continue;
        epi_decor_desc desc = read_decor(world, id);
        epi_kind_desc kind;
        ok(epi_read_kind(world, desc.kind, &kind, sizeof kind));
        point anchor = transform_point(&desc.transform, (point){{kind.anchor[0], kind.anchor[1], kind.anchor[2]}});
        double outside = desc.hidden && !query->hidden_too ? INFINITY : distance_outside(query, anchor);
        bool is_hit = false;
        for (size_t i = 0; i < count && outside < DOUBT; i++)
            is_hit = is_hit || EPI_SAME(hits[i].decor, id);
        require(is_hit || outside > -DOUBT);
        matched += is_hit;
    }
    assert_int_equal(matched, count);
    return count;
}
