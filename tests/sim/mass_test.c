// The mass of colliders: exact for real solids, and usable for the rest.
#include "math/frame.h"
#include "mesh/hull.h"
#include "mesh/primitives.h"
#include "sim/mass.h"
#include "support/test.h"

static physics_collider box(float x, float y, float z)
{
    return (physics_collider){.shape = PHYSICS_BOX, .pose.rotation[3] = 1, .half_extents = {x, y, z}};
}

static physics_mass measure_hull(epi_mesh *taken)
{
    g_autoptr(epi_mesh) mesh = taken;
    g_autoptr(epi_hull) hull = epi_hull_of_mesh(mesh, 0);
    return sim_measure(&(physics_collider){.shape = PHYSICS_HULL,
                                           .pose.rotation[3] = 1,
                                           .points = hull->points,
                                           .indices = hull->indices,
                                           .point_count = hull->point_count,
                                           .triangle_count = hull->triangle_count},
                       1);
}

TEST(solids_match_the_formulas)
{
    const physics_mass cube = measure_hull(epi_mesh_box((float[]){0.2f, 0.2f, 0.2f}, NULL));
    assert_near(cube.mass, 0.064, 1e-6);
    assert_near(cube.inertia[1], 0.064 * 0.16 / 6, 1e-7);
    const physics_mass ball =
        sim_measure(&(physics_collider){PHYSICS_SPHERE, .pose.rotation[3] = 1, .radius = 0.2f}, 1);
    assert_near(ball.inertia[0] / ball.mass, 0.4 * 0.04, 1e-7);

    physics_collider pair[2] = {box(1, 1, 1), box(1, 1, 1)};
    pair[1].pose.position[0] = 2;
    const physics_mass bar = sim_measure(pair, 2);
    assert_near(bar.center[0], 1, 1e-9);
    assert_near(bar.inertia[0], 16.0 * 8 / 12, 1e-6);
    assert_near(bar.inertia[1], 16.0 * 20 / 12, 1e-6);
}

TEST(round_solids_match_their_hulls)
{
    for (int capped = 0; capped < 2; capped++) {
        const physics_collider round = {capped ? PHYSICS_CAPSULE : PHYSICS_CYLINDER, .pose.rotation[3] = 1, .radius = 1,
                                        .half_height = 2};
        const physics_mass exact = sim_measure(&round, 1);
        const physics_mass hull = measure_hull((capped ? epi_mesh_capsule : epi_mesh_cylinder)(1, 1, 2, 96, NULL));
        assert_near(hull.mass / exact.mass, 1, 0.005);
        for (int axis = 0; axis < 3; axis++)
            assert_near(hull.inertia[axis] / exact.inertia[axis], 1, 0.005);
    }
}

TEST(a_turned_box_has_its_own_axes_and_moments)
{
    physics_collider turned = box(1, 2, 3);
    memcpy(turned.pose.rotation, (float[]){0.1f, -0.2f, 0.15f, 0.9f}, sizeof turned.pose.rotation);
    const physics_mass mass = sim_measure(&turned, 1);
    const double moments[3] = {16 * (4 + 9), 16 * (1 + 9), 16 * (1 + 4)};
    for (int axis = 0; axis < 3; axis++) {
        const vec unit = {axis == 0, axis == 1, axis == 2};
        assert_near(mass.inertia[axis], moments[axis], 1e-9);
        assert_near(vec_distance(vec_rotate(mass.axes, unit), vec_rotate(turned.pose.rotation, unit)), 0, 1e-6);
    }
}

TEST(what_has_no_volume_still_has_a_mass)
{
    const physics_mass sheet = measure_hull(epi_mesh_box((float[]){1, 0, 1}, NULL));
    assert_near(sheet.mass, 4 * 0.002, 1e-9);
    assert_near(sheet.inertia[1] / sheet.mass, 8.0 / 12, 1e-9);
    assert_near(sim_measure(NULL, 0).mass, 0.001, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solids_match_the_formulas),
        cmocka_unit_test(round_solids_match_their_hulls),
        cmocka_unit_test(a_turned_box_has_its_own_axes_and_moments),
        cmocka_unit_test(what_has_no_volume_still_has_a_mass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
