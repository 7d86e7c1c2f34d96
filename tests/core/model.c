// The model's rules, and its comparison with a world.
#include "model.h"

// For decisions that rounding could tip either way, and for positions of up to 100 m in floats.
#define DOUBT 1e-4

bool model_rides(const model *m, int decor, int root)
{
    while (decor != NOTHING && decor != root)
        decor = m->decor[decor].parent;
    return decor == root;
}

point model_anchor(const model *m, int decor)
{
    const epi_kind_desc *kind = &m->kind_descs[m->decor[decor].kind];
    point anchor;
    for (int i = 0; i < 3; i++)
        anchor.v[i] = kind->has_anchor ? kind->anchor[i] : fminf(fmaxf(0, kind->bounds.min[i]), kind->bounds.max[i]);
    return placement_point(&m->decor[decor].place, anchor);
}

double model_gap(const model *m, int body, point from)
{
    const model_body *target = &m->bodies[body];
    return target->shape ? reference_gap(target->shape, &target->pose, from) : INFINITY;
}

void model_follow_roots(model *m)
{
    for (model_decor *one = m->decor; one < m->decor + MODEL_DECOR; one++) {
        const model_decor *root = one;
        while (root->alive && root->parent != NOTHING)
            root = &m->decor[root->parent];
        one->alive = root->alive;
        one->body = root->body;
        one->falling = root->falling;
        one->age = root->age;
    }
}

void model_move_body(model *m, int body, epi_pose pose)
{
    for (model_decor *one = m->decor; one < m->decor + MODEL_DECOR; one++) {
        if (one->alive && one->body == body)
            one->place = placement_on(&pose, placement_in(&m->bodies[body].pose, one->place));
    }
    m->bodies[body].pose = pose;
}

void model_move_decor(model *m, int decor, placement place)
{
    placement before = m->decor[decor].place;
    for (model_decor *one = m->decor; one < m->decor + MODEL_DECOR; one++) {
        for (int i = 0; i < 4 && one->alive && model_rides(m, (int)(one - m->decor), decor); i++)
            one->place.corners[i] = placement_point(&place, placement_local_point(&before, one->place.corners[i]));
    }
}

static double smallest_gap(const model *m, point from, const int *bodies, size_t count)
{
    double gap = INFINITY;
    for (size_t i = 0; i < count; i++)
        gap = fmin(gap, model_gap(m, bodies[i], from));
    return gap;
}

int model_check_nearest(const model *m, int decor, const int *bodies, size_t count, epi_body chosen)
{
    size_t place = 0;
    while (place < count && !EPI_SAME(m->bodies[bodies[place]].id, chosen))
        place++;
    require(place < count);
    point anchor = model_anchor(m, decor);
    double gap = model_gap(m, bodies[place], anchor);
    assert_near(gap, smallest_gap(m, anchor, bodies, count), DOUBT);
    if (place > 0) // it is not tied with one listed earlier
        assert_true(smallest_gap(m, anchor, bodies, place) > gap);
    return bodies[place];
}

static const epi_event *event_for(const epi_world *world, epi_decor decor)
{
    size_t count;
    const epi_event *events = epi_events(world, &count);
    while (count > 0 && !EPI_SAME(events[count - 1].decor, decor))
        count--;
    require(count > 0);
    return &events[count - 1];
}

static void break_root(model *m, int decor, const epi_event *event, const int *pieces, size_t count)
{
    model_decor *one = &m->decor[decor];
    const epi_kind_desc *kind = &m->kind_descs[one->kind];
    point anchor = model_anchor(m, decor);
    double gap = smallest_gap(m, anchor, pieces, count), allowed = model_gap(m, one->body, anchor) + kind->reach;
    if (event->type == EPI_EVENT_REATTACHED) {
        assert_true(count > 0 && gap <= allowed + DOUBT);
        one->body = model_check_nearest(m, decor, pieces, count, event->to);
        return;
    }
    assert_true(count == 0 || gap > allowed - DOUBT);
    assert_int_equal(event->policy, kind->orphan);
    one->body = NOTHING;
    one->alive = kind->orphan != EPI_ORPHAN_DELETE;
    one->falling = kind->orphan == EPI_ORPHAN_FALL;
    one->age = 0;
}

void model_break(model *m, const epi_world *world, int body, const int *pieces, size_t count)
{
    size_t riders = 0, events;
    for (model_decor *one = m->decor; one < m->decor + MODEL_DECOR; one++) {
        if (!one->alive || one->body != body)
            continue;
        const epi_event *event = event_for(world, one->id);
        placement told = placement_of(&event->transform);
        assert_near(placement_distance(&told, &one->place), 0, DOUBT);
        assert_same(event->from, m->bodies[body].id);
        assert_same(event->kind, m->kinds[one->kind]);
        assert_int_equal(event->user, one->user);
        if (one->parent == NOTHING) {
            break_root(m, (int)(one - m->decor), event, pieces, count);
        } else {
            const epi_event *above = event_for(world, m->decor[one->parent].id);
            assert_true(above < event && above->type == event->type && EPI_SAME(above->to, event->to));
        }
        riders++;
    }
    epi_events(world, &events);
    assert_int_equal(events, riders);
    m->bodies[body].alive = false;
    model_follow_roots(m);
}

static void compare_decor(const model *m, model_decor *one, const epi_decor_desc *read)
{
    epi_body body = one->body == NOTHING ? NO_BODY : m->bodies[one->body].id;
    epi_decor parent = one->parent == NOTHING ? (epi_decor){0, 0} : m->decor[one->parent].id;
    require(EPI_SAME(read->body, body) && EPI_SAME(read->parent, parent) && EPI_SAME(read->kind, m->kinds[one->kind]));
    require(read->hidden == one->hidden && read->falling == one->falling);
    require(read->user == one->user && read->phase == one->phase && memcmp(read->tint, one->tint, 3) == 0);
    placement place = placement_of(&read->transform);
    double scale = 1 + point_distance(place.corners[0], (point){{0}}) / 50;
    assert_near(placement_distance(&place, &one->place), 0, DOUBT * scale);
    one->place = place;
}

void model_compare(model *m, const epi_world *world)
{
    uint32_t decor = 0, bodies = 0, carried[MODEL_BODIES] = {0};
    for (model_decor *one = m->decor; one < m->decor + MODEL_DECOR; one++) {
        require(epi_has_decor(world, one->id) == one->alive);
        if (!one->alive)
            continue;
        epi_decor_desc read = read_decor(world, one->id);
        compare_decor(m, one, &read);
        decor++;
        if (one->body != NOTHING)
            carried[one->body]++;
    }
    for (int i = 0; i < MODEL_BODIES; i++) {
        epi_body_state read;
        require((epi_read_body(world, m->bodies[i].id, &read, sizeof read) == EPI_OK) == m->bodies[i].alive);
        require(!m->bodies[i].alive || read.decor_count == carried[i]);
        bodies += m->bodies[i].alive;
    }
    require(stats_of(world).decor == decor && stats_of(world).bodies == bodies);
}

static void update_mirror(mirror *copies, epi_world *world, const epi_frame *frame)
{
    require(stats_of(world).records <= COUNT(copies->records) && stats_of(world).poses <= COUNT(copies->poses));
    for (epi_range range = {0, 0}; epi_next_changed_records(world, &range);)
        ok(epi_read_records(world, range, &copies->records[range.first]));
    for (epi_range range = {0, 0}; epi_next_changed_poses(world, frame, &range);)
        ok(epi_read_poses(world, frame, range, &copies->poses[range.first]));
    epi_clear_changes(world, frame);
}

void model_compare_drawing(const model *m, epi_world *world, mirror *copies)
{
    // A frame between steps comes first, so that the next has those poses to put right.
    epi_view view = EPI_VIEW_DEFAULTS;
    update_mirror(copies, world, &(epi_frame){.alpha = (float)random_below(3) / 2});
    update_mirror(copies, world, &view.frame);

    // A slab through everything, whose sides test the bounds of every tree.
    float side = random_between(0, 20);
    view.plane_count = 2;
    memcpy(view.planes, (float[2][4]){{1, 0, 0, side}, {-1, 0, 0, side}}, sizeof(float[2][4]));
    int times_drawn[MODEL_DECOR] = {0};
    spans seen = cull(world, &view);
    for (const epi_span *span = seen.at; span < seen.at + seen.count; span++) {
        for (uint32_t record = span->first; record < span->first + span->count; record++) {
            const model_decor *one = &m->decor[read_decor(world, epi_record_decor(world, record)).user % MODEL_DECOR];
            placement drawn = drawn_placement(&copies->records[record], &copies->poses[span->pose], view.frame.origin);
            assert_near(placement_distance(&drawn, &one->place), 0, 10 * DOUBT);
            require(span->kind == m->kinds[one->kind].index && memcmp(copies->records[record].tint, one->tint, 3) == 0);
            times_drawn[one - m->decor]++;
        }
    }
    free(seen.at);
    for (const model_decor *one = m->decor; one < m->decor + MODEL_DECOR; one++) {
        int index = (int)(one - m->decor), most = one->alive && !one->hidden && !m->kind_descs[one->kind].marker;
        int least = most && fabs(placement_point(&one->place, (point){{0.1, 0.5, 0.1}}).v[0]) < side; // a corner
        require(times_drawn[index] >= least && times_drawn[index] <= most);
    }
}
