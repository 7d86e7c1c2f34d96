// Random calls on a world and on a brute-force model. After each, the two are compared and the world is validated.
// Usage: core_model_test [OPERATIONS [SEED]]
#include "model.h"
#include "sight.h"

#define STEP 0.125f

// A world lasts this many operations, and the next one has another instruction set and capacity.
#define OPERATIONS_PER_WORLD 10000

static unsigned long operation_count = 100000, first_seed = 1;

typedef struct trial {
    epi_world *world;
    model m, saved[2];
    epi_snapshot *snapshots[2];
    compound compounds[MODEL_SHAPES];
    epi_shape shapes[MODEL_SHAPES];
    mirror copies;
} trial;

// Some living decor or body, or a dead one. NOTHING if a few tries find none.
static int pick_decor(const trial *t, bool alive)
{
    for (int tries = 0; tries < 20; tries++) {
        int index = (int)random_below(MODEL_DECOR);
        if (t->m.decor[index].alive == alive)
            return index;
    }
    return NOTHING;
}

// The first bodies are chosen most, so that their runs fill up and split.
static int pick_body(const trial *t, bool alive)
{
    for (int tries = 0; tries < 20; tries++) {
        int index = (int)random_below(1 + random_below(MODEL_BODIES));
        if (t->m.bodies[index].alive == alive)
            return index;
    }
    return NOTHING;
}

typedef struct selection {
    int places[100];
    epi_decor ids[100];
    size_t count;
} selection;

// Mostly a few, and it may hold one twice, or a parent with its rider.
static selection select_decor(const trial *t)
{
    selection chosen = {.count = 0};
    for (uint32_t wanted = 1 + random_below(random_below(16) ? 4 : COUNT(chosen.ids)); wanted > 0; wanted--) {
        int index = pick_decor(t, true);
        if (index != NOTHING) {
            chosen.places[chosen.count] = index;
            chosen.ids[chosen.count++] = t->m.decor[index].id;
        }
    }
    return chosen;
}

static size_t select_bodies(const trial *t, int except, int places[4], epi_body ids[4])
{
    size_t count = 0;
    for (uint32_t wanted = random_below(5); wanted > 0; wanted--) {
        int index = pick_body(t, true);
        if (index != NOTHING && index != except) {
            places[count] = index;
            ids[count++] = t->m.bodies[index].id;
        }
    }
    return count;
}

static void add_body(trial *t)
{
    int index = pick_body(t, false);
    if (index == NOTHING)
        return;
    uint32_t shape = random_below(MODEL_SHAPES + 1);
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    desc.pose = random_pose(3);
    desc.pivot[1] = random_below(8) ? 0 : 2;
    desc.shape = shape < MODEL_SHAPES ? t->shapes[shape] : desc.shape;
    model_body *body = &t->m.bodies[index];
    *body = (model_body){.alive = true, .shape = shape < MODEL_SHAPES ? &t->compounds[shape] : NULL, .pose = desc.pose};
    body->pivot[1] = desc.pivot[1];
    ok(epi_add_body(t->world, &desc, &body->id));
}

// Until they are added, new decor have made-up ids, by which later entries name them as parents.
static epi_decor_desc invent_decor(trial *t, int index, int kind, int body)
{
    int parent = random_below(12) == 0 ? pick_decor(t, true) : NOTHING;
    body = parent != NOTHING ? t->m.decor[parent].body : body;
    epi_decor_desc desc = decor_desc(t->m.kinds[kind], body == NOTHING ? NO_BODY : t->m.bodies[body].id, 0, 0, 0);
    desc.transform = random_transform(body == NOTHING ? 35 : 4);
    desc.space = (epi_space)random_below(2);
    desc.id = (epi_decor){(uint32_t)index, UINT32_MAX - 1};
    desc.parent = parent == NOTHING ? desc.parent : t->m.decor[parent].id;
    desc.user = (uint64_t)random_below(UINT32_MAX) * MODEL_DECOR + (uint64_t)index;
    desc.phase = (float)random_below(256) / 256;
    desc.rank = (float)random_below(256) / 256;
    desc.value = random_below(3000) ? 0 : 1;
    desc.tint[1] = (uint8_t)random_below(256);
    desc.hidden = random_below(20) == 0;

    model_decor *one = &t->m.decor[index];
    *one = (model_decor){.alive = true,
                         .hidden = desc.hidden,
                         .id = desc.id,
                         .kind = kind,
                         .body = body,
                         .parent = parent,
                         .phase = desc.phase,
                         .rank = desc.rank,
                         .value = desc.value,
                         .tint = {255, desc.tint[1], 255},
                         .user = desc.user,
                         .place = placement_of(&desc.transform)};
    if (desc.space == EPI_SPACE_BODY && body != NOTHING)
        one->place = placement_on(&t->m.bodies[body].pose, one->place);
    return desc;
}

// As a part of a saved game whose ids are the model's indices.
static void load_decor(trial *t, epi_decor_desc *descs, selection *added)
{
    epi_decor *loaded = allocate(MODEL_DECOR, sizeof *loaded);
    for (size_t i = 0; i < added->count; i++) {
        int parent = t->m.decor[added->places[i]].parent;
        if (parent != NOTHING) {
            loaded[parent] = descs[i].parent;
            descs[i].parent = (epi_decor){(uint32_t)parent, descs[i].id.generation};
        }
    }
    ok(epi_load_decor(t->world, descs, added->count, loaded, MODEL_DECOR));
    for (size_t i = 0; i < added->count; i++)
        added->ids[i] = loaded[added->places[i]];
    free(loaded);
}

static void add_some_decor(trial *t)
{
    selection added = {.count = 0};
    epi_decor_desc descs[COUNT(added.ids)];
    int kind = (int)random_below(1 + random_below(MODEL_KINDS)), body = random_below(6) ? pick_body(t, true) : NOTHING;
    for (uint32_t wanted = 1 + random_below(random_below(6) ? 4 : COUNT(descs)); wanted > 0; wanted--) {
        int index = pick_decor(t, false);
        if (index != NOTHING) {
            descs[added.count] = invent_decor(t, index, kind, body);
            added.places[added.count++] = index;
        }
    }
    if (added.count % 3 == 0)
        load_decor(t, descs, &added);
    else
        ok(epi_add_decor(t->world, descs, added.count, added.ids));
    for (size_t i = 0; i < added.count; i++)
        t->m.decor[added.places[i]].id = added.ids[i];
}

static void remove_decor(trial *t)
{
    selection chosen = select_decor(t);
    ok(epi_remove_decor(t->world, chosen.ids, chosen.count));
    for (size_t i = 0; i < chosen.count; i++)
        t->m.decor[chosen.places[i]].alive = false;
}

static void set_link(trial *t, int decor, int body, int parent)
{
    t->m.decor[decor].body = body;
    t->m.decor[decor].parent = parent;
    t->m.decor[decor].falling = false;
}

static void attach_or_detach(trial *t)
{
    selection chosen = select_decor(t);
    int body = random_below(5) ? pick_body(t, true) : NOTHING;
    if (body == NOTHING)
        ok(epi_detach(t->world, chosen.ids, chosen.count));
    else
        ok(epi_attach(t->world, chosen.ids, chosen.count, t->m.bodies[body].id));
    for (size_t i = 0; i < chosen.count; i++)
        set_link(t, chosen.places[i], body, NOTHING);
}

static void attach_nearest(trial *t)
{
    selection chosen = select_decor(t);
    int places[4];
    epi_body bodies[4];
    size_t count = select_bodies(t, NOTHING, places, bodies);
    assert_int_equal(epi_attach_nearest(t->world, chosen.ids, chosen.count, bodies, count),
                     count ? EPI_OK : EPI_BAD_ARGUMENT);
    for (size_t i = 0; count > 0 && i < chosen.count; i++) {
        epi_body found = read_decor(t->world, chosen.ids[i]).body;
        set_link(t, chosen.places[i], model_check_nearest(&t->m, chosen.places[i], places, count, found), NOTHING);
    }
}

static void attach_to_decor(trial *t)
{
    int rider = pick_decor(t, true), parent = pick_decor(t, true);
    if (rider == NOTHING || parent == NOTHING)
        return;
    if (random_below(4) == 0) { // the root of its own chain, to make a cycle
        for (rider = parent; t->m.decor[rider].parent != NOTHING;)
            rider = t->m.decor[rider].parent;
    }
    bool is_cycle = model_rides(&t->m, parent, rider);
    assert_int_equal(epi_attach_to_decor(t->world, t->m.decor[rider].id, t->m.decor[parent].id),
                     is_cycle ? EPI_CYCLE : EPI_OK);
    if (!is_cycle)
        set_link(t, rider, NOTHING, parent);
}

static void move_decor(trial *t)
{
    int index = pick_decor(t, true);
    if (index == NOTHING)
        return;
    epi_transform transform = random_transform(6);
    epi_space space = (epi_space)random_below(2);
    ok(epi_move_decor(t->world, t->m.decor[index].id, &transform, space));
    placement place = placement_of(&transform);
    int body = t->m.decor[index].body;
    model_move_decor(&t->m, index,
                     space == EPI_SPACE_BODY && body != NOTHING ? placement_on(&t->m.bodies[body].pose, place) : place);
}

static int depth_of(const model *m, int decor)
{
    return decor == NOTHING ? 0 : 1 + depth_of(m, m->decor[decor].parent);
}

// In the model parents move first, so that a rider which is listed too ends where its own transform says.
static void move_many(trial *t)
{
    selection chosen = select_decor(t);
    epi_transform transforms[COUNT(chosen.ids)];
    for (size_t i = 0; i < chosen.count; i++)
        transforms[i] = random_transform(6);
    ok(epi_set_decor_transforms(t->world, chosen.ids, transforms, chosen.count, EPI_SPACE_WORLD));
    for (size_t depth = 1, moved = 0; moved < chosen.count; depth++) {
        for (size_t i = 0; i < chosen.count; i++) {
            if ((size_t)depth_of(&t->m, chosen.places[i]) == depth) {
                model_move_decor(&t->m, chosen.places[i], placement_of(&transforms[i]));
                moved++;
            }
        }
    }
}

static void restyle_many(trial *t)
{
    selection chosen = select_decor(t);
    epi_kind kinds[COUNT(chosen.ids)];
    uint8_t tints[COUNT(chosen.ids)][3];
    float values[COUNT(chosen.ids)];
    bool has_values = random_below(100) == 0; // seldom, so that snapshots are taken before the first
    for (size_t i = 0; i < chosen.count; i++) {
        model_decor *one = &t->m.decor[chosen.places[i]];
        one->kind = (int)random_below(MODEL_KINDS);
        one->tint[0] = (uint8_t)random_below(256);
        one->value = values[i] = has_values ? random_between(-9, 9) : one->value;
        kinds[i] = t->m.kinds[one->kind];
        memcpy(tints[i], one->tint, 3);
    }
    ok(epi_set_decor_kinds(t->world, chosen.ids, kinds, chosen.count));
    ok(epi_set_decor_tints(t->world, chosen.ids, tints[0], chosen.count));
    ok(epi_set_decor_values(t->world, chosen.ids, values, chosen.count));
}

static void remove_found(trial *t)
{
    epi_query queries[2] = {random_query(10), random_query(10)};
    size_t removed, before = stats_of(t->world).decor;
    for (int k = 0; k < 2; k++) {
        epi_hit hits[MODEL_DECOR];
        size_t count = check_query(t->world, &queries[k], hits, MODEL_DECOR);
        for (size_t i = 0; i < count; i++)
            t->m.decor[read_decor(t->world, hits[i].decor).user % MODEL_DECOR].alive = false;
    }
    ok(epi_remove_found_decor(t->world, queries, 2, &removed));
    assert_int_equal(removed, before - stats_of(t->world).decor);
}

static epi_kind_desc invent_kind(int i)
{
    epi_kind_desc desc = tuft_desc();
    desc.orphan = (epi_orphan_policy)((i + 1) % 3);
    desc.reach = i == 0 ? 3 : 0.25f * (float)(i - 1);
    desc.sway = random_below(2) ? 0.5f : 0;
    desc.bounds.min[1] = i == 2 ? 0.3f : 0;
    desc.bounds.max[0] = random_below(4) ? 0.1f : 2;
    desc.has_anchor = i == 3;
    desc.anchor[0] = 1;
    desc.marker = random_below(i == 4 ? 2 : 20) == 0;
    add_random_ranges(&desc);
    return desc;
}

static void update_kinds(trial *t)
{
    epi_kind kinds[2];
    epi_kind_desc descs[2];
    for (int i = 0; i < 2; i++) {
        int kind = (int)random_below(MODEL_KINDS);
        kinds[i] = t->m.kinds[kind];
        descs[i] = t->m.kind_descs[kind] = invent_kind(kind);
    }
    ok(epi_update_kinds(t->world, kinds, descs, 2));
}

static void hide_and_tint(trial *t)
{
    selection chosen = select_decor(t);
    bool hidden = random_below(4) == 0;
    uint8_t tint[3] = {1, 2, (uint8_t)random_below(256)};
    ok(epi_hide_decor(t->world, chosen.ids, chosen.count, hidden));
    ok(epi_tint_decor(t->world, chosen.ids, chosen.count, tint));
    for (size_t i = 0; i < chosen.count; i++) {
        t->m.decor[chosen.places[i]].hidden = hidden;
        memcpy(t->m.decor[chosen.places[i]].tint, tint, sizeof tint);
    }
}

static void move_bodies(trial *t)
{
    int places[4];
    epi_body ids[4];
    epi_move moves[4];
    size_t count = select_bodies(t, NOTHING, places, ids);
    for (size_t i = 0; i < count; i++) {
        moves[i] = (epi_move){ids[i], random_pose(3)};
        model_move_body(&t->m, places[i], moves[i].pose);
    }
    ok((random_below(4) ? epi_move_bodies : epi_teleport_bodies)(t->world, moves, count));
}

static void change_bodies(trial *t)
{
    int places[4];
    epi_body ids[4];
    epi_shape shapes[4];
    float pivots[4][3] = {{0}};
    size_t count = select_bodies(t, NOTHING, places, ids);
    for (size_t i = 0; i < count; i++) {
        uint32_t shape = random_below(MODEL_SHAPES + 1);
        shapes[i] = shape < MODEL_SHAPES ? t->shapes[shape] : (epi_shape){0, 0};
        pivots[i][random_below(3)] = random_between(-20, 20);
        t->m.bodies[places[i]].shape = shape < MODEL_SHAPES ? &t->compounds[shape] : NULL;
        memcpy(t->m.bodies[places[i]].pivot, pivots[i], sizeof *pivots);
    }
    ok(epi_set_body_shapes(t->world, ids, shapes, count));
    ok(epi_set_body_pivots(t->world, ids, pivots[0], count));
}

static void remove_bodies(trial *t)
{
    int places[4];
    epi_body ids[4];
    size_t count = random_below(4) ? 0 : select_bodies(t, NOTHING, places, ids);
    ok(epi_remove_bodies(t->world, ids, count));
    for (size_t i = 0; i < count; i++) {
        t->m.bodies[places[i]].alive = false;
        for (model_decor *one = t->m.decor; one < t->m.decor + MODEL_DECOR; one++)
            one->alive = one->alive && one->body != places[i];
    }
}

// The path of a falling orphan is for the break tests, so here it is taken from the world.
static void begin_step(trial *t)
{
    ok(epi_begin_step(t->world, STEP));
    for (model_decor *one = t->m.decor; one < t->m.decor + MODEL_DECOR; one++) {
        if (one->alive && one->falling) {
            one->age += STEP;
            one->alive = one->age < 4 * STEP;
            one->place = one->alive ? placement_now(t->world, one->id) : one->place;
        }
    }
}

// Long enough for bodies to come to rest.
static void wait_or_trim(trial *t)
{
    for (uint32_t steps = random_below(4) ? 0 : 40; steps > 0; steps--)
        begin_step(t);
    if (random_below(4) == 0)
        epi_trim(t->world);
}

static void chip_body(trial *t)
{
    int body = pick_body(t, true), places[4];
    epi_body pieces[4];
    if (body == NOTHING)
        return;
    uint32_t shape = random_below(MODEL_SHAPES);
    epi_chip chip = EPI_CHIP_DEFAULTS;
    chip.body = t->m.bodies[body].id;
    chip.shape = t->shapes[shape];
    memcpy(chip.center, random_pose(4).position, sizeof chip.center);
    chip.radius = random_between(0, 5);
    chip.pieces = pieces;
    chip.piece_count = select_bodies(t, body, places, pieces);
    epi_clear_events(t->world);
    ok(epi_chip_bodies(t->world, (epi_chip[]){chip, chip}, 1 + random_below(2))); // a second finds nothing more to do
    model_chip(&t->m, t->world, body, &t->compounds[shape], &chip, places);
}

static void break_body(trial *t)
{
    int body = pick_body(t, true), places[4];
    epi_body pieces[4];
    size_t count = select_bodies(t, body, places, pieces);
    if (body == NOTHING)
        return;
    epi_clear_events(t->world);
    ok(epi_break_body(t->world, t->m.bodies[body].id, pieces, count));
    model_break(&t->m, t->world, body, places, count);
}

static void save_or_restore(trial *t)
{
    uint32_t which = random_below(2);
    if (t->snapshots[which] && random_below(2)) {
        ok(epi_restore_snapshot(t->world, t->snapshots[which]));
        t->m = t->saved[which];
    } else {
        ok(epi_take_snapshot(t->world, &t->snapshots[which]));
        t->saved[which] = t->m;
    }
}

// Each call is good but for its last id or number, and the comparison after it shows that it did nothing.
static void make_bad_calls(trial *t)
{
    selection chosen = select_decor(t);
    int dead = pick_decor(t, false), dead_body = pick_body(t, false), body = pick_body(t, true);
    if (dead == NOTHING || dead_body == NOTHING || body == NOTHING || chosen.count == 0)
        return;
    epi_body bodies[2] = {t->m.bodies[body].id, t->m.bodies[dead_body].id};
    epi_move moves[2] = {{bodies[0], random_pose(3)}, {bodies[1], random_pose(3)}};
    assert_int_equal(epi_move_bodies(t->world, moves, 2), EPI_STALE_ID);
    assert_blamed(t->world, "moves", 1);
    assert_int_equal(epi_remove_bodies(t->world, bodies, 2), EPI_STALE_ID);
    assert_blamed(t->world, "bodies", 1);
    assert_int_equal(epi_set_body_shapes(t->world, bodies, t->shapes, 2), EPI_STALE_ID);
    assert_int_equal(epi_set_body_pivots(t->world, bodies, (float[]){1, NAN, 1}, 1), EPI_BAD_NUMBER);
    assert_blamed(t->world, "pivots", 0);
    epi_chip chips[2] = {{sizeof(epi_chip), bodies[0], t->shapes[0], .radius = 99}, {.body = bodies[0]}};
    assert_int_equal(epi_chip_bodies(t->world, chips, 2), EPI_STALE_ID);
    assert_blamed(t->world, "chips", 1);
    epi_kind_desc kinds[2] = {invent_kind(0), {.sway = 2}};
    assert_int_equal(epi_update_kinds(t->world, t->m.kinds, kinds, 2), EPI_BAD_NUMBER);
    assert_blamed(t->world, "descs", 1);
    epi_query queries[2] = {random_query(1), {.radius = -1}};
    assert_int_equal(epi_remove_found_decor(t->world, queries, 2, NULL), EPI_BAD_NUMBER);
    assert_blamed(t->world, "queries", 1);
    assert_int_equal(epi_attach(t->world, chosen.ids, chosen.count, bodies[1]), EPI_STALE_ID);
    assert_int_equal(epi_attach_nearest(t->world, chosen.ids, chosen.count, bodies, 2), EPI_STALE_ID);
    assert_int_equal(epi_break_body(t->world, bodies[0], &bodies[1], 1), EPI_STALE_ID);
    assert_int_equal(epi_break_body(t->world, bodies[0], bodies, 1), EPI_BAD_ARGUMENT);

    epi_decor_desc descs[2] = {decor_desc(t->m.kinds[0], NO_BODY, random_between(-999, 999), 0, 0),
                               decor_desc(t->m.kinds[1], bodies[0], NAN, 0, 0)};
    assert_int_equal(epi_add_decor(t->world, descs, 2, NULL), EPI_BAD_NUMBER);
    assert_blamed(t->world, "descs", 1);
    const epi_decor two[2] = {chosen.ids[0], chosen.ids[chosen.count - 1]};
    assert_int_equal(epi_set_decor_transforms(t->world, two, (epi_transform[]){descs[1].transform, descs[0].transform},
                                              2, EPI_SPACE_WORLD),
                     EPI_BAD_NUMBER);
    assert_blamed(t->world, "transforms", 0);
    assert_int_equal(epi_set_decor_kinds(t->world, two, (epi_kind[]){{0, 0}, t->m.kinds[0]}, 2), EPI_STALE_ID);
    assert_blamed(t->world, "kinds", 0);
    assert_int_equal(epi_set_decor_values(t->world, two, (float[]){5, INFINITY}, 2), EPI_BAD_NUMBER);
    assert_blamed(t->world, "values", 1);
    assert_int_equal(epi_move_decor(t->world, chosen.ids[0], &descs[1].transform, EPI_SPACE_WORLD), EPI_BAD_NUMBER);

    chosen.ids[chosen.count - 1] = t->m.decor[dead].id;
    assert_int_equal(epi_remove_decor(t->world, chosen.ids, chosen.count), EPI_STALE_ID);
    assert_int_equal(epi_detach(t->world, chosen.ids, chosen.count), EPI_STALE_ID);
    assert_int_equal(epi_hide_decor(t->world, chosen.ids, chosen.count, true), EPI_STALE_ID);
    assert_blamed(t->world, "decor", chosen.count - 1);
}

static void compare_drawing(trial *t)
{
    epi_view view = random_view(random_below(2) ? 10 : 150);
    check_drawing(t->world, &t->copies, view);
}

// Repeats make an operation likelier.
static void (*const operations[])(trial *) = {
    add_body,         add_body,         add_some_decor, add_some_decor,  add_some_decor, remove_decor,
    attach_or_detach, attach_or_detach, attach_nearest, attach_to_decor, move_decor,     hide_and_tint,
    move_bodies,      move_bodies,      begin_step,     break_body,      make_bad_calls, compare_drawing,
    compare_drawing,  save_or_restore,  move_many,      restyle_many,    remove_found,   update_kinds,
    change_bodies,    remove_bodies,    wait_or_trim,   chip_body,       add_some_decor, begin_step};

static void add_kinds(trial *t)
{
    for (int i = 0; i < MODEL_KINDS; i++) {
        t->m.kind_descs[i] = invent_kind(i);
        t->m.kinds[i] = add_kind(t->world, t->m.kind_descs[i]);
    }
}

static void start(trial *t, unsigned long seed)
{
    memset(t, 0, sizeof *t);
    seed_random(seed);
    epi_world_desc desc = EPI_WORLD_DEFAULTS;
    desc.simd = (epi_simd)(seed % 3);
    desc.fall_seconds = 4 * STEP;
    ok(epi_create_world(&desc, &t->world));
    if (seed % 2) {
        epi_capacity capacity = EPI_CAPACITY_DEFAULTS;
        capacity.decor = capacity.chained = MODEL_DECOR;
        capacity.bodies = MODEL_BODIES;
        capacity.fixed = capacity.values = true;
        ok(epi_reserve(t->world, &capacity));
    }
    add_kinds(t);
    for (int i = 0; i < MODEL_SHAPES; i++) {
        random_compound(&t->compounds[i]);
        ok(epi_add_shape(t->world, t->compounds[i].parts, t->compounds[i].count, &t->shapes[i]));
    }
}

TEST(random_calls_agree_with_a_brute_force_model)
{
    trial *t = allocate(1, sizeof *t);
    for (unsigned long done = 0, seed = first_seed; done < operation_count; seed++) {
        start(t, seed);
        for (int i = 0; i < OPERATIONS_PER_WORLD; i++, done++) {
            operations[random_below(COUNT(operations))](t);
            model_follow_roots(&t->m);
            model_compare(&t->m, t->world);
            validate(t->world);
        }
        epi_destroy_world(t->world);
        epi_destroy_snapshot(t->snapshots[0]);
        epi_destroy_snapshot(t->snapshots[1]);
        free_mirror(&t->copies);
    }
    free(t);
}

int main(int argc, char **argv)
{
    operation_count = argc > 1 ? strtoul(argv[1], NULL, 10) : operation_count;
    first_seed = argc > 2 ? strtoul(argv[2], NULL, 10) : first_seed;
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_calls_agree_with_a_brute_force_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
