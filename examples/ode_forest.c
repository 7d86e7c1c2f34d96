// Dormant trees in another physics engine: in ODE, a boulder wakes the trees in its way, fells one, and leaves the
// rest to go dormant again. It runs tests/levels/wood.gltf, whose colliders are all boxes.
#include <epiphyte/level.h>

#include <ode/ode.h>
#include <stdio.h>

enum { MOST_BODIES = 64, MOST_AWAKE = 16, IDLE_STEPS = 120 };

static const float seconds = 1.0f / 60;

typedef struct solid {
    epi_stage *stage; // the level's, or an awake copy's. NULL in a free slot
    uint32_t body;    // in that stage's level
    dGeomID geom;
} solid;

typedef struct awake_copy {
    epi_stage *stage; // NULL in a free slot
    uint32_t copy;
    int reached; // the last step in which something moved near it
} awake_copy;

typedef struct game {
    epi_world *world;
    epi_stage *stage;
    dWorldID physics;
    dSpaceID space;
    dJointGroupID contacts;
    solid solids[MOST_BODIES], *struck;
    awake_copy awake[MOST_AWAKE];
    dGeomID boulder;
    int step;
} game;

// --- The glue, which is the same for a level and for a copy ---

static void add_solid(game *g, epi_stage *stage, uint32_t index)
{
    const epi_level_body *body = epi_level_body_at(epi_stage_level(stage), index);
    const epi_part *box = epi_level_collider_at(epi_stage_level(stage), body->first_collider)->part;
    solid *slot = g->solids;
    while (slot->stage && slot + 1 < g->solids + MOST_BODIES)
        slot++;
    const float *half = box->half_extents;
    *slot = (solid){stage, index, dCreateBox(g->space, 2 * half[0], 2 * half[1], 2 * half[2])};
    dGeomSetData(slot->geom, slot);
    if (body->motion == EPI_MOTION_DYNAMIC) { // whose box is at its origin here
        dMass mass;
        dMassSetBoxTotal(&mass, body->mass, 2 * half[0], 2 * half[1], 2 * half[2]);
        dGeomSetBody(slot->geom, dBodyCreate(g->physics));
        dBodySetMass(dGeomGetBody(slot->geom), &mass);
    }
    // The world's pose, not the level's: a copy wakes as it went to rest.
    epi_body_state state;
    epi_read_body(g->world, epi_stage_body(stage, index), &state, sizeof state);
    const float *q = state.pose.rotation;
    dGeomSetQuaternion(slot->geom, (dQuaternion){q[3], q[0], q[1], q[2]});
    dGeomSetPosition(slot->geom, state.pose.position[0], state.pose.position[1], state.pose.position[2]);
    dVector3 center;
    dGeomGetRelPointPos(slot->geom, box->position[0], box->position[1], box->position[2], center);
    dGeomSetPosition(slot->geom, center[0], center[1], center[2]);
}

static void add_solids(game *g, epi_stage *stage)
{
    const epi_level_body *body;
    for (uint32_t i = 0; (body = epi_level_body_at(epi_stage_level(stage), i)); i++)
        if (body->piece == EPI_NONE)
            add_solid(g, stage, i);
}

static void remove_solid(solid *gone)
{
    if (dGeomGetBody(gone->geom))
        dBodyDestroy(dGeomGetBody(gone->geom));
    dGeomDestroy(gone->geom);
    gone->stage = NULL;
}

static void report_poses(game *g)
{
    epi_begin_step(g->world, seconds);
    for (const solid *at = g->solids; at < g->solids + MOST_BODIES; at++) {
        dBodyID body = at->stage ? dGeomGetBody(at->geom) : NULL;
        if (!body || !dBodyIsEnabled(body))
            continue;
        const dReal *p = dBodyGetPosition(body), *q = dBodyGetQuaternion(body);
        const epi_pose pose = {{p[0], p[1], p[2]}, {(float)q[1], (float)q[2], (float)q[3], (float)q[0]}};
        epi_move_bodies(g->world, &(epi_move){epi_stage_body(at->stage, at->body), pose}, 1);
    }
}

// --- Copies ---

static const char *name_of(const game *g, uint32_t index)
{
    epi_level_copy copy;
    epi_level_read_copy(epi_stage_level(g->stage), index, &copy, sizeof copy);
    return epi_level_node_at(epi_stage_level(g->stage), copy.node)->name;
}

static void reach(game *g, uint32_t copy)
{
    awake_copy *slot = NULL;
    for (awake_copy *at = g->awake; at < g->awake + MOST_AWAKE; at++) {
        if (at->stage && at->copy == copy) {
            at->reached = g->step;
            return;
        }
        slot = at->stage ? slot : at;
    }
    epi_stage *stage = slot ? epi_wake_copy(g->stage, copy, NULL) : NULL;
    if (!stage)
        return;
    *slot = (awake_copy){stage, copy, g->step};
    add_solids(g, stage);
    printf("%s wakes\n", name_of(g, copy));
}

// Before each step, for all that moves: what it could touch by the end of that step.
static void wake_around(game *g, dGeomID geom)
{
    dBodyID body = dGeomGetBody(geom);
    if (!body || !dBodyIsEnabled(body))
        return;
    dReal box[6];
    dGeomGetAABB(geom, box);
    epi_query query = EPI_QUERY_DEFAULTS;
    query.type = EPI_QUERY_BOX;
    for (size_t axis = 0; axis < 3; axis++) {
        const dReal way = dFabs(dBodyGetLinearVel(body)[axis]) * seconds;
        query.point[axis] = (box[2 * axis] + box[2 * axis + 1]) / 2;
        query.half_extents[axis] = (float)((box[2 * axis + 1] - box[2 * axis]) / 2 + way + 0.1);
    }
    uint32_t copies[MOST_AWAKE];
    const size_t count = epi_find_copies(g->stage, &query, copies, MOST_AWAKE);
    for (size_t i = 0; i < count && i < MOST_AWAKE; i++)
        reach(g, copies[i]);
}

// One that is broken refuses, and stays awake.
static void rest_idle_copies(game *g)
{
    for (awake_copy *at = g->awake; at < g->awake + MOST_AWAKE; at++) {
        if (!at->stage || g->step - at->reached != IDLE_STEPS || !epi_rest_copy(g->stage, at->copy))
            continue;
        for (solid *own = g->solids; own < g->solids + MOST_BODIES; own++)
            if (own->stage == at->stage)
                remove_solid(own);
        at->stage = NULL;
        printf("%s is dormant again\n", name_of(g, at->copy));
    }
}

// --- The game ---

static void fell(game *g, solid *trunk)
{
    epi_stage *stage = trunk->stage;
    const uint32_t whole = trunk->body;
    const epi_level_body *body = epi_level_body_at(epi_stage_level(stage), whole);
    if (body->piece_count != 2 || !epi_stage_pieces(stage, whole, NULL))
        return;
    remove_solid(trunk);
    epi_body pieces[2];
    for (int i = 0; i < 2; i++) {
        pieces[i] = epi_stage_body(stage, body->pieces[i]);
        add_solid(g, stage, body->pieces[i]);
    }
    for (uint32_t i = 0; i < body->surface_count; i++)
        epi_remove_decor(g->world, (epi_decor[]){epi_stage_decor(stage, body->surfaces[i], 0)}, 1);
    epi_break_body(g->world, epi_stage_body(stage, whole), pieces, 2);
}

static void collide(void *data, dGeomID a, dGeomID b)
{
    game *g = data;
    dContact contacts[4] = {0};
    const int count = dGeomGetBody(a) || dGeomGetBody(b) ? dCollide(a, b, 4, &contacts[0].geom, sizeof contacts[0]) : 0;
    solid *other = a == g->boulder ? dGeomGetData(b) : b == g->boulder ? dGeomGetData(a) : NULL;
    if (count > 0 && other && epi_level_body_at(epi_stage_level(other->stage), other->body)->piece_count > 0) {
        g->struck = other;
    }
    for (int i = 0; i < count; i++) {
        contacts[i].surface = (dSurfaceParameters){.mode = dContactApprox1, .mu = 0.5};
        dJointAttach(dJointCreateContact(g->physics, g->contacts, &contacts[i]), dGeomGetBody(a), dGeomGetBody(b));
    }
}

static void play(game *g)
{
    dBodyID boulder = dBodyCreate(g->physics);
    dMass mass;
    dMassSetSphere(&mass, 600, 0.5);
    dBodySetMass(boulder, &mass);
    dBodySetPosition(boulder, 0, 6, 0);
    dBodySetLinearVel(boulder, 15, 0, 0);
    dGeomSetBody(g->boulder = dCreateSphere(g->space, 0.5), boulder);
    for (; g->step < 600; g->step++) {
        wake_around(g, g->boulder);
        for (const solid *at = g->solids; at < g->solids + MOST_BODIES; at++)
            if (at->stage)
                wake_around(g, at->geom);
        g->struck = NULL;
        dSpaceCollide(g->space, g, collide);
        if (g->struck) { // its pieces then take the blow
            dJointGroupEmpty(g->contacts);
            fell(g, g->struck);
            dSpaceCollide(g->space, g, collide);
        }
        dWorldQuickStep(g->physics, seconds);
        dJointGroupEmpty(g->contacts);
        report_poses(g);
        rest_idle_copies(g);
    }
    size_t count;
    const epi_event *events = epi_events(g->world, &count);
    epi_decor_desc crown;
    if (count > 0 && epi_read_decor(g->world, &events[0].decor, 1, EPI_SPACE_WORLD, &crown, sizeof crown) == EPI_OK)
        printf("A crown lies %.1f m above the ground\n", crown.transform.position[1]);
}

int main(int argc, char **argv)
{
    static game g;
    epi_error error = {"usage: ode_forest tests/levels/wood.gltf"};
    epi_level *level = argc == 2 ? epi_load_level(argv[1], NULL, &error) : NULL;
    if (!level || epi_create_world(NULL, &g.world) != EPI_OK || !(g.stage = epi_create_stage(level, g.world, &error))) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    dInitODE();
    g.physics = dWorldCreate();
    g.space = dSimpleSpaceCreate(NULL);
    g.contacts = dJointGroupCreate(0);
    dWorldSetGravity(g.physics, 0, -9.81, 0);
    dWorldSetAutoDisableFlag(g.physics, 1);
    add_solids(&g, g.stage);
    play(&g);

    epi_destroy_stage(g.stage);
    epi_destroy_world(g.world);
    epi_destroy_level(level);
    dJointGroupDestroy(g.contacts);
    dSpaceDestroy(g.space);
    dWorldDestroy(g.physics);
    dCloseODE();
    return 0;
}
