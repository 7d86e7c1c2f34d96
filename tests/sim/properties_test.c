// What KHR_physics_rigid_bodies says of a body, a material, a filter or a joint reaches the simulation.
#include "sim/scene.h"
#include "support/files.h"

#define NODE(name, at, physics) \
    "{'name': '" name "', 'translation': [" at "], 'extensions': {'KHR_physics_rigid_bodies': {" physics "}}},"
#define CUBE(more) "'collider': {'geometry': {'shape': 1}" more "}"

// clang-format off
static const char LEVEL[] =
    "{'asset': {'version': '2.0'}, 'extensionsUsed': ['KHR_physics_rigid_bodies', 'KHR_implicit_shapes'],"
    " 'extensions': {'KHR_implicit_shapes': {'shapes': [{'type': 'plane', 'plane': {}}, {'type': 'box', 'box': {}}]},"
    "  'KHR_physics_rigid_bodies': {"
    "   'physicsMaterials': [{'staticFriction': 0, 'dynamicFriction': 0, 'frictionCombine': 'minimum'}],"
    "   'collisionFilters': [{'collisionSystems': ['land']}, {'collisionSystems': ['a'], 'collideWithSystems': ['land']},"
    "     {'collisionSystems': ['a'], 'collideWithSystems': ['a']}, {'collisionSystems': ['a'], 'notCollideWithSystems': ['land']}],"
    "   'physicsJoints': [{'limits': [{'linearAxes': [0, 1, 2], 'max': 0}, {'angularAxes': [0, 1], 'min': 0, 'max': 0}],"
    "     'drives': [{'type': 'angular', 'mode': 'force', 'axis': 2, 'velocityTarget': 2, 'damping': 1000}]}]}},"
    " 'nodes': ["
    NODE("Wheel", "0, 9, 0", "'motion': {'mass': 5}, " CUBE(""))
    NODE("Axle", "0, 9, 0", "'joint': {'connectedNode': 0, 'joint': 0}")
    NODE("Ground", "0, 0, 0", "'collider': {'geometry': {'shape': 0}, 'collisionFilter': 0}")
    NODE("Lands", "3, 0.5, 0", "'motion': {}, " CUBE(", 'collisionFilter': 1"))
    NODE("Not listed", "6, 0.5, 0", "'motion': {}, " CUBE(", 'collisionFilter': 2"))
    NODE("Opts out", "9, 0.5, 0", "'motion': {}, " CUBE(", 'collisionFilter': 3"))
    NODE("Ice", "12, 0.5, 0", "'motion': {'linearVelocity': [0, 0, 2]}, " CUBE(", 'physicsMaterial': 0"))
    NODE("Balloon", "15, 2, 0", "'motion': {'gravityFactor': -0.5}, " CUBE(""))
    NODE("Top", "18, 2, 0", "'motion': {'gravityFactor': 0, 'inertiaDiagonal': [0, 4, 0]}, " CUBE(""))
    NODE("Lift", "21, 2, 0", "'motion': {'isKinematic': true, 'linearVelocity': [0, 1, 0]}, " CUBE(""))
    "{}]}";
// clang-format on

static scene run_level(void)
{
    g_autofree char *text = g_strdelimit(g_strdup(LEVEL), "'", '"');
    scene s = open_scene(scratch_file("properties.gltf", text));
    start(&s);
    act(&s, "'do': 'push', 'body': 'Top', 'impulse': [0, 0, 8], 'at': [19, 3, 0]");
    run(&s, 60);
    return s;
}

TEST(filters_and_materials_apply)
{
    g_auto(scene) s = run_level();
    assert_near(body_named(&s, "Lands").center[1], 0.5, 0.01);
    assert_near(body_named(&s, "Not listed").velocity[1], -9.81, 1e-4);
    assert_near(body_named(&s, "Opts out").velocity[1], -9.81, 1e-4);
    assert_near(body_named(&s, "Ice").center[2], 2, 0.01);
}

TEST(motions_and_drives_apply)
{
    g_auto(scene) s = run_level();
    assert_near(body_named(&s, "Wheel").spin[2], 2, 1e-3);
    assert_near(body_named(&s, "Wheel").center[1], 9, 1e-3);
    assert_near(body_named(&s, "Balloon").velocity[1], 9.81 / 2, 1e-4);
    assert_near(body_named(&s, "Lift").center[1], 3, 1e-6);
    assert_near(body_named(&s, "Top").center[1], 2, 1e-6);
    assert_near(vec_distance(vec_of_floats(body_named(&s, "Top").spin), (vec){0, -2, 0}), 0, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filters_and_materials_apply),
        cmocka_unit_test(motions_and_drives_apply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
