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

// NULL if there is none.
static const epi_event *find_event(const epi_world *world, epi_decor decor)
{
    size_t count;
    const epi_event *events = epi_events(world, &count);
    while (count > 0 && !EPI_SAME(events[count - 1].decor, decor))
        count--;
    return count > 0 ? &events[count - 1] : NULL;
}

static const epi_event *event_for(const epi_world *world, epi_decor decor)
{
    const epi_event *event = find_event(world, decor);
    require(event);
    return event;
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

// Checks what the event tells of the decor, and that a rider shares its parent's fate.
static void check_event(const model *m, const epi_world *world, const model_decor *one, const epi_event *event)
{
    placement told = placement_of(&event->transform);
    assert_near(placement_distance(&told, &one->place), 0, DOUBT);
    assert_same(event->from, m->bodies[one->body].id);
    assert_same(event->kind, m->kinds[one->kind]);
    assert_int_equal(event->user, one->user);
    if (one->parent != NOTHING) {
        const epi_event *above = event_for(world, m->decor[one->parent].id);
        assert_true(above < event && above->type == event->type && EPI_SAME(above->to, event->to));
    }
}

static void assert_event_count(const epi_world *world, size_t expected)
{
    size_t events;
    epi_events(world, &events);
    assert_int_equal(events, expected);
}

void model_break(model *m, const epi_world *world, int body, const int *pieces, size_t count)
{
    size_t riders = 0;
    for (model_decor *one = m->decor; one < m->decor + MODEL_DECOR; one++) {
        if (!one->alive || one->body != body)
            continue;
        const epi_event *event = event_for(world, one->id);
        check_event(m, world, one, event);
        if (one->parent == NOTHING)
            break_root(m, (int)(one - m->decor), event, pieces, count);
        riders++;
    }
    assert_event_count(world, riders);
    m->bodies[body].alive = false;
    model_follow_roots(m);
}

// `event` is NULL if the decor stayed.
static void chip_root(model *m, int decor, const epi_event *event, const compound *remains, const epi_chip *chip,
                      const int *pieces)
{
    const model_decor *one = &m->decor[decor];
    point anchor = model_anchor(m, decor);
    double reach = m->kind_descs[one->kind].reach, allowed = model_gap(m, one->body, anchor) + reach;
    double outside = point_distance(anchor, point_of(chip->center)) - chip->radius - reach;
    double to_body = reference_gap(remains, &m->bodies[one->body].pose, anchor);
    double to_piece = smallest_gap(m, anchor, pieces, chip->piece_count);
    if (!event) {
        assert_true(outside > -DOUBT || (to_body <= to_piece + DOUBT && to_body <= allowed + DOUBT));
        return;
    }
    assert_true(outside < DOUBT &&
                (event->type == EPI_EVENT_REATTACHED ? to_piece < to_body : to_body > allowed - DOUBT));
    break_root(m, decor, event, pieces, chip->piece_count);
}

void model_chip(model *m, const epi_world *world, int body, const compound *remains, const epi_chip *chip,
                const int *pieces)
{
    size_t left = 0;
    for (model_decor *one = m->decor; one < m->decor + MODEL_DECOR; one++) {
        if (!one->alive || one->body != body)
            continue;
        const epi_event *event = find_event(world, one->id);
        if (event)
            check_event(m, world, one, event);
        if (one->parent == NOTHING)
            chip_root(m, (int)(one - m->decor), event, remains, chip, pieces);
        left += event != NULL;
    }
    assert_event_count(world, left);
    m->bodies[body].shape = remains;
    model_follow_roots(m);
}

static void compare_decor(const model *m, model_decor *one, const epi_decor_desc *read)
{
    epi_body body = one->body == NOTHING ? NO_BODY : m->bodies[one->body].id;
    epi_decor parent = one->parent == NOTHING ? (epi_decor){0, 0} : m->decor[one->parent].id;
    require(EPI_SAME(read->body, body) && EPI_SAME(read->parent, parent) && EPI_SAME(read->kind, m->kinds[one->kind]));
    require(read->hidden == one->hidden && read->falling == one->falling);
    require(read->user == one->user && read->phase == one->phase && memcmp(read->tint, one->tint, 3) == 0);
    require(read->rank == one->rank && read->value == one->value);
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
        for (int axis = 0; axis < 3 && m->bodies[i].alive; axis++)
            require(read.pivot[axis] == m->bodies[i].pivot[axis]);
        bodies += m->bodies[i].alive;
    }
    require(stats_of(world).decor == decor && stats_of(world).bodies == bodies);
}
