// Another physics engine: in ODE, a plank with tufts on it falls across a rail and snaps in two.
// ode_forest.c goes on to dormant trees.
#include <epiphyte/epiphyte.h>

#include <ode/ode.h>
#include <stdio.h>

// --- The glue ---

typedef struct plank {
    dGeomID geom;
    epi_body body;
} plank;

static epi_pose pose_of(dBodyID body)
{
    const dReal *p = dBodyGetPosition(body), *q = dBodyGetQuaternion(body);
    // ODE puts w first.
    return (epi_pose){{p[0], p[1], p[2]}, {(float)q[1], (float)q[2], (float)q[3], (float)q[0]}};
}

static epi_body mirror_box(epi_world *world, dGeomID geom)
{
    dVector3 size;
    dGeomBoxGetLengths(geom, size);
    epi_part box = EPI_PART_DEFAULTS;
    box.type = EPI_PART_BOX;
    for (int axis = 0; axis < 3; axis++)
        box.half_extents[axis] = (float)size[axis] / 2;

    epi_body_desc desc = EPI_BODY_DEFAULTS;
    desc.pose = pose_of(dGeomGetBody(geom));
    epi_body body = {0};
    epi_add_shape(world, &box, 1, &desc.shape);
    epi_add_body(world, &desc, &body);
    epi_remove_shape(world, desc.shape); // the body keeps it
    return body;
}

static void report_poses(epi_world *world, const plank *planks, size_t count, float seconds)
{
    epi_move moves[2];
    size_t moved = 0;
    for (size_t i = 0; i < count; i++) {
        dBodyID body = dGeomGetBody(planks[i].geom);
        if (dBodyIsEnabled(body))
            moves[moved++] = (epi_move){planks[i].body, pose_of(body)};
    }
    epi_begin_step(world, seconds);
    epi_move_bodies(world, moves, moved);
}

// --- The game ---

typedef struct game {
    epi_world *world;
    dWorldID physics;
    dSpaceID space;
    dJointGroupID contacts;
    bool touched;
} game;

static plank add_plank(game *g, const dReal position[3], const dReal *rotation, dReal length)
{
    dBodyID body = dBodyCreate(g->physics);
    dMass mass;
    dMassSetBox(&mass, 600, length, 0.1, 0.4);
    dBodySetMass(body, &mass);
    dBodySetPosition(body, position[0], position[1], position[2]);
    dBodySetQuaternion(body, rotation);
    dGeomID geom = dCreateBox(g->space, length, 0.1, 0.4);
    dGeomSetBody(geom, body);
    return (plank){geom, mirror_box(g->world, geom)};
}

static void snap(game *g, plank whole, plank halves[2])
{
    dBodyID body = dGeomGetBody(whole.geom);
    for (int i = 0; i < 2; i++) {
        dVector3 center;
        dBodyGetRelPointPos(body, i == 0 ? -1 : 1, 0, 0, center);
        halves[i] = add_plank(g, center, dBodyGetQuaternion(body), 1.9);
        dBodySetLinearVel(dGeomGetBody(halves[i].geom), i == 0 ? -1 : 1, dBodyGetLinearVel(body)[1], 0);
    }
    epi_break_body(g->world, whole.body, (epi_body[]){halves[0].body, halves[1].body}, 2);
    dGeomDestroy(whole.geom);
    dBodyDestroy(body);
}

static void collide(void *data, dGeomID a, dGeomID b)
{
    game *g = data;
    dContact contacts[4] = {0};
    int count = dGeomGetBody(a) || dGeomGetBody(b) ? dCollide(a, b, 4, &contacts[0].geom, sizeof contacts[0]) : 0;
    for (int i = 0; i < count; i++) {
        contacts[i].surface = (dSurfaceParameters){.mode = dContactApprox1, .mu = 0.2};
        dJointAttach(dJointCreateContact(g->physics, g->contacts, &contacts[i]), dGeomGetBody(a), dGeomGetBody(b));
        g->touched = true;
    }
}

int main(void)
{
    dInitODE();
    game g = {NULL, dWorldCreate(), dSimpleSpaceCreate(NULL), dJointGroupCreate(0), false};
    if (epi_create_world(NULL, &g.world) != EPI_OK)
        return 1;
    dWorldSetGravity(g.physics, 0, -9.81, 0);
    dWorldSetAutoDisableFlag(g.physics, 1);
    dCreatePlane(g.space, 0, 1, 0, 0);
    dCreateBox(g.space, 0.2, 1, 2); // the rail
    plank planks[2] = {add_plank(&g, (dReal[]){0, 2, 0}, (dReal[]){1, 0, 0, 0}, 4)};
    size_t count = 1;

    epi_kind_desc grass = EPI_KIND_DEFAULTS;
    grass.bounds = (epi_box){{-0.1f, 0, -0.1f}, {0.1f, 0.3f, 0.1f}};
    epi_decor_desc tuft = EPI_DECOR_DEFAULTS;
    epi_add_kind(g.world, &grass, &tuft.kind);
    tuft.body = planks[0].body;
    tuft.space = EPI_SPACE_BODY;
    epi_decor tufts[4];
    for (int i = 0; i < 4; i++) {
        tuft.transform.position[0] = i - 1.5;
        tuft.transform.position[1] = 0.05;
        epi_add_decor(g.world, &tuft, 1, &tufts[i]);
    }

    const float seconds = 1.0f / 60;
    for (int step = 0; step < 300; step++) {
        dSpaceCollide(g.space, &g, collide);
        dWorldQuickStep(g.physics, seconds);
        dJointGroupEmpty(g.contacts);
        report_poses(g.world, planks, count, seconds);
        if (g.touched && count == 1) {
            snap(&g, planks[0], planks);
            count = 2;
        }
    }

    for (int i = 0; i < 4; i++)
        if (epi_read_decor(g.world, &tufts[i], 1, EPI_SPACE_WORLD, &tuft, sizeof tuft) == EPI_OK)
            printf("Tuft %d rides the %s half, %.1f m above the ground\n", i,
                   EPI_SAME(tuft.body, planks[0].body) ? "left" : "right", tuft.transform.position[1]);

    epi_destroy_world(g.world);
    dJointGroupDestroy(g.contacts);
    dSpaceDestroy(g.space);
    dWorldDestroy(g.physics);
    dCloseODE();
    return 0;
}
