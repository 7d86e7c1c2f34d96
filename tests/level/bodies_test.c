// Bodies, colliders and joints, from either extension or from keys.
#include "author/rig.h"
#include "author/tree.h"
#include "level/fixture.h"

#define QUARTER_TURN "'rotation':[0,0.70710678,0,0.70710678]"

static const epi_level_collider *collider_of(const epi_level *level, const char *name, uint32_t index)
{
    const epi_level_body *body = body_named(level, name);
    require(index < body->collider_count);
    return epi_level_collider_at(level, body->first_collider + index);
}

static double extent(const epi_part *part, int axis)
{
    double most = -INFINITY;
    for (uint32_t i = 0; i < part->point_count; i++)
        most = fmax(most, part->points[3 * i + axis]);
    return most;
}

TEST(a_body_owns_the_colliders_beneath_it_down_to_the_next_body)
{
    g_autoptr(epi_level) level = make_level( //
        "'nodes':[{'name':'A','children':[1,3]," KHR(
            "'motion':{}") "},"
                           "{'name':'B','children':[2],'extras':{'epi_break':'vanish'}},{" KHR(
                               SHAPE(0)) "},"
                                         "{'translation':[0,2,0],'mesh':0," KHR(
                                             SHAPE(0)) "},"
                                                       "{'name':'C','children':[5]," KHR(SHAPE(0)) "},{'name':'D'," KHR(
                                                           SHAPE(0)) "}]," SHAPES("{'type':'box'}"));
    assert_int_equal(epi_level_about(level)->body_count, 4);
    const char *names[] = {"A", "B", "C", "D"};
    for (int i = 0; i < 4; i++) {
        assert_int_equal(body_named(level, names[i])->collider_count, 1);
        assert_int_equal(body_named(level, names[i])->motion, i ? EPI_MOTION_STATIC : EPI_MOTION_DYNAMIC);
    }
    assert_int_equal(body_named(level, "A")->surface_count, 1);
    assert_vector(body_named(level, "A")->center, 0, 2, 0);
    assert_near(body_named(level, "A")->mass, 600, 1e-3);
}

TEST(scale_is_baked_and_a_distorted_round_shape_becomes_a_hull)
{
    g_autoptr(epi_level) level = make_level( //
        "'nodes':[{'name':'Box','scale':[1,-2,3]," KHR(SHAPE(0)) "},{'name':'Ball','scale':[4,4,4]," KHR(
            SHAPE(1)) "},"
                      "{'name':'Egg','scale':[1,2,1]," KHR(SHAPE(1)) "},{'name':'Log','scale':[2,6,2]," KHR(
                          SHAPE(2)) "},"
                                    "{'name':'Cone'," KHR(SHAPE(3)) "},{'name':'Off','scale':[0,0,0]," KHR(
                                        SHAPE(0)) "}]," SHAPES("{'type':'box'},{'type':'sphere'},{'type':'cylinder'},{'"
                                                               "type':'cylinder','cylinder':{'radiusTop':0}}"));
    assert_vector(collider_of(level, "Box", 0)->part->half_extents, 0.5, 1, 1.5);
    assert_near(body_named(level, "Box")->pose.rotation[3], 1, 1e-6);
    assert_near(collider_of(level, "Ball", 0)->part->radius, 2, 1e-6);
    const epi_part *egg = collider_of(level, "Egg", 0)->part, *log = collider_of(level, "Log", 0)->part;
    assert_true(egg->type == EPI_PART_HULL && collider_of(level, "Cone", 0)->part->type == EPI_PART_HULL);
    assert_near(extent(egg, 1), 1, 0.01);
    assert_true(log->type == EPI_PART_CYLINDER && log->radius == 0.5f && log->half_height == 1.5f);
    assert_int_equal(body_named(level, "Off")->collider_count, 0);
}

TEST(motion_is_in_the_frame_of_its_node)
{
    g_autoptr(epi_level) level = make_level("'nodes':[{'name':'A','scale':[2,2,2]," QUARTER_TURN "," KHR(
        "'motion':{'linearVelocity':[3,0,0],'angularVelocity':[0,0,1],'centerOfMass':[1,0,0]}") "}]");
    assert_vector(body_named(level, "A")->velocity, 0, 0, -3);
    assert_vector(body_named(level, "A")->spin, 1, 0, 0);
    assert_vector(body_named(level, "A")->center, 2, 0, 0);
}

TEST(keys_fit_colliders_to_the_scaled_mesh)
{
    g_autoptr(epi_level) level = make_level(
        "'nodes':[{'name':'Ground','mesh':0,'extras':{'epi_body':'static'}},"
        "{'name':'Tree','mesh':0,'scale':[1,8,1],'extras':{'epi_break':'cut'}},"
        "{'name':'Twin','mesh':0,'scale':[1,8,1],'rotation':[0.5,0.1,0.7,0.5],'extras':{'epi_body':'dynamic'}},"
        "{'name':'Log','mesh':0,'scale':[6,1,2],'extras':{'epi_body':'dynamic','epi_collider':'capsule'}},"
        "{'name':'Ball','mesh':0,'extras':{'epi_body':'dynamic','epi_collider':'sphere','epi_density':1000}}]");
    assert_int_equal(collider_of(level, "Ground", 0)->part->type, EPI_PART_MESH);
    const epi_part *tree = collider_of(level, "Tree", 0)->part, *log = collider_of(level, "Log", 0)->part;
    assert_true(tree->type == EPI_PART_HULL && tree->point_count == 8 && extent(tree, 1) == 4);
    assert_ptr_equal(tree->points, collider_of(level, "Twin", 0)->part->points);
    assert_true(log->type == EPI_PART_CAPSULE && log->radius == 1 && log->half_height == 2);
    epi_pose turn = {.rotation = {log->rotation[0], log->rotation[1], log->rotation[2], log->rotation[3]}};
    assert_vector(epi_transform_of_pose(&turn).basis + 3, 1, 0, 0);
    assert_near(body_named(level, "Ball")->mass, 1000 * G_PI / 6, 0.01);
}

TEST(a_spring_joint_sits_where_the_bodies_meet_and_holds_the_leaf_up)
{
    g_autoptr(epi_level) level = open_level(source_path("tests/levels/rigs.gltf"));
    const epi_level_joint *joint = epi_level_joint_at(level, 0);
    assert_ptr_equal(epi_level_body_at(level, joint->bodies[0]), body_named(level, "Trunk"));
    assert_ptr_equal(epi_level_body_at(level, joint->bodies[1]), body_named(level, "Leaf"));
    assert_near(joint->frames[1].position[0], 0.2, 0.06);
    assert_near(joint->frames[1].position[1], 4.825, 0.03);
    assert_int_equal(joint->limit_count, 4);
    double sag = 2 * 9.81 * (1.15 - joint->frames[1].position[0]) / joint->limits[3].stiffness;
    assert_near(sag, 0.07, 0.015);
    assert_true(joint->limits[3].damping > 0 && isinf(joint->limits[0].stiffness));
}

static void assert_rigs(const epi_level *level, const char *floor_name, const char *cart_name)
{
    const epi_level_collider *floor = collider_of(level, floor_name, 0), *cart = collider_of(level, cart_name, 0);
    assert_true(floor->part->type == EPI_PART_PLANE && floor->friction_combine == EPI_COMBINE_MAXIMUM);
    assert_vector(((float[]){floor->static_friction, floor->dynamic_friction, floor->restitution}), 0.9, 0.6, 0.2);
    assert_true((cart->meets & floor->systems) && (floor->meets & cart->systems) && !(cart->meets & cart->systems));
    const epi_level_body *body = body_named(level, cart_name);
    assert_true(body->mass == 5 && body->collider_count == 2 && body->has_inertia);
    assert_vector(body->center, 0, -0.1, 0);
    assert_vector(body->velocity, 0, 0, 1);
    const epi_level_joint *axle = epi_level_joint_at(level, epi_level_about(level)->joint_count - 2);
    assert_vector(axle->frames[0].position, 0, 0, 1);
    assert_true(axle->limits[0].axes == 7 && axle->limits[0].min == -INFINITY && axle->limits[1].axes == (5u << 3));
    assert_true(axle->drives[0].axis == 4 && axle->drives[0].velocity == 2 && isinf(axle->drives[0].max_force));
}

TEST(materials_filters_limits_and_drives_are_read)
{
    g_autoptr(epi_level) level = open_level(source_path("tests/levels/rigs.gltf"));
    assert_rigs(level, "Floor", "Cart");
    assert_int_equal(collider_of(level, "Lantern", 0)->part->point_count, 8); // of the earlier draft's `node`
}

TEST(omi_physics_maps_on_to_the_same_model)
{
    g_autoptr(epi_level) level = open_level(source_path("tests/levels/rigs.gltf"));
    assert_true(body_named(level, "Ball")->motion == EPI_MOTION_DYNAMIC && body_named(level, "Ball")->mass == 3);
    assert_near(collider_of(level, "Ball", 0)->part->half_height, 0.75, 1e-6);
    assert_int_equal(collider_of(level, "Hook", 0)->part->triangle_count, 12);
    const epi_level_joint *joint = epi_level_joint_at(level, 2);
    assert_true(joint->limit_count == 2 && joint->limits[0].axes == 7 && joint->limits[1].axes == 8);
    assert_true(isinf(joint->limits[0].stiffness)); // which the file gives as Godot's bias
}

TEST(bodies_that_are_written_read_back_the_same)
{
    g_autoptr(epi_level) source = open_level(source_path("tests/levels/rigs.gltf"));
    g_autoptr(epi_document) document = epi_document_new(NULL);
    const epi_level_info *info = epi_level_about(source);
    for (uint32_t i = 0; i < info->body_count; i++) {
        const epi_level_body *body = epi_level_body_at(source, i);
        epi_transform pose = epi_transform_of_pose(&body->pose);
        epi_document_add_node(document, EPI_NONE, epi_level_node_at(source, body->node)->name);
        assert_true(epi_document_set_world(document, i, &pose, NULL));
        epi_document_set_body(document, i, body);
    }
    for (uint32_t i = 0; i < info->collider_count; i++)
        epi_document_add_collider(document, epi_level_collider_at(source, i)->body, epi_level_collider_at(source, i));
    for (uint32_t i = 0; i < info->joint_count; i++) {
        const epi_level_joint *joint = epi_level_joint_at(source, i);
        uint32_t ends[2];
        for (int side = 0; side < 2; side++) {
            epi_transform frame = epi_transform_of_pose(&joint->frames[side]);
            ends[side] = epi_document_add_node(document, joint->bodies[side], NULL);
            epi_document_set_local(document, ends[side], &frame);
        }
        epi_document_set_joint(document, ends[0], ends[1], joint);
    }
    g_autoptr(epi_level) copy = reloaded(document);
    assert_rigs(copy, "Floor", "Cart");
    assert_int_equal(epi_level_about(copy)->collider_count, info->collider_count);
    for (uint32_t i = 0; i < info->body_count; i++) {
        assert_near(epi_level_body_at(copy, i)->mass / epi_level_body_at(source, i)->mass, 1, 1e-4);
        assert_int_equal(epi_level_body_at(copy, i)->break_mode, epi_level_body_at(source, i)->break_mode);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_owns_the_colliders_beneath_it_down_to_the_next_body),
        cmocka_unit_test(scale_is_baked_and_a_distorted_round_shape_becomes_a_hull),
        cmocka_unit_test(motion_is_in_the_frame_of_its_node),
        cmocka_unit_test(keys_fit_colliders_to_the_scaled_mesh),
        cmocka_unit_test(a_spring_joint_sits_where_the_bodies_meet_and_holds_the_leaf_up),
        cmocka_unit_test(materials_filters_limits_and_drives_are_read),
        cmocka_unit_test(omi_physics_maps_on_to_the_same_model),
        cmocka_unit_test(bodies_that_are_written_read_back_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
