// Splitting, bodies, joints, settings and the break preview, checked by running the result.
#include "edit/link.h"
#include "edit/nodes.h"
#include "edit/preview.h"
#include "edit/rig.h"
#include "edit/setting.h"
#include "edit/split.h"
#include "edit/workshop.h"
#include "gltf/change.h"
#include "sim/sim.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sim, sim_destroy)

static sim *play(const editor *e)
{
    sim *s = sim_create(e->level, NULL, &why);
    must(s);
    return s;
}

static void set(editor *e, epi_key key, double number)
{
    must(edit_set_setting(e, key, &(epi_key_value){.given = true, .number = number}, &why));
}

// No body's centre ends farther than this from where it began.
static void assert_holds_up(const editor *e, double metres)
{
    g_autoptr(sim) s = play(e);
    g_autofree sim_body_info *starts = g_new(sim_body_info, sim_id_limit(s));
    for (sim_id id = 0; id < sim_id_limit(s); id++)
        require(sim_read_body(s, id, &starts[id]));
    for (int step = 0; step < 300; step++)
        sim_step(s);
    for (sim_id id = 0; id < sim_id_limit(s); id++) {
        sim_body_info end;
        require(sim_read_body(s, id, &end));
        assert_near(glms_vec3_norm(edit_between(vec_of(starts[id].center), vec_of(end.center))), 0, metres);
    }
}

TEST(splitting_keeps_every_part_in_its_place)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *palm = import(e, palm_path());
    place(e, palm, 3, 0, 0);
    set(e, EPI_KEY_SWAY, 0.25);
    must(edit_split(e, EDIT_SPLIT_BY_MATERIAL, &why));
    assert_int_equal(e->selection->len, 2);
    select_named(e, "Wood");
    edit_bounds trunk = edit_selection_bounds(e);
    assert_near(trunk.min[0], 2.8, 1e-3);
    assert_near(trunk.max[1], 4, 1e-3);
    assert_near(edit_rider(e, node_named(e, "Wood"))->kind->sway, 0.25, 0);
    refused(e, edit_split(e, EDIT_SPLIT_CONNECTED, &why), "more than one part");
    select_named(e, "Leaf");
    must(edit_split(e, EDIT_SPLIT_CONNECTED, &why));
    assert_int_equal(e->selection->len, 4);
    assert_int_equal(epi_level_about(e->level)->warning_count, 0);
}

TEST(joined_leaves_are_held_where_they_meet_the_trunk)
{
    g_autoptr(editor) e = rigged_palm();
    assert_int_equal(epi_level_about(e->level)->warning_count, 0);
    const epi_level_joint *joint = edit_joint(e, node_named(e, "Leaf"));
    require(joint);
    epi_transform pose = epi_transform_of_pose(&epi_level_body_at(e->level, joint->bodies[0])->pose);
    double pivot[3];
    vec_store(transform_point(&pose, vec_of(joint->frames[0].position)), pivot);
    assert_near(pivot[0], 0.2, 0.05);
    assert_near(pivot[1], 3.9, 0.05);
    assert_holds_up(e, 0.2);

    select_named(e, "Leaf");
    must(edit_unjoin(e, &why));
    assert_int_equal(epi_level_about(e->level)->joint_count, 3);
    refused(e, edit_unjoin(e, &why), "joint");

    select_named(e, "Leaf.1");
    must(edit_unlink(e, &why) && edit_unjoin(e, &why));
    assert_int_equal(epi_level_about(e->level)->warning_count, 0);
}

TEST(the_published_palm_rigs_in_two_commands)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *palm = import(e, shared_path("gltf/art/quaternius-ultimate-nature/PalmTree_1.glb"));
    must(edit_add_ground(e, &why));
    place(e, palm, 0, 0, 0);
    must(edit_split(e, EDIT_SPLIT_CONNECTED, &why));
    assert_int_equal(e->selection->len, 16);
    must(edit_join(e, node_named(e, "Wood"), &why));
    assert_int_equal(epi_level_about(e->level)->joint_count, 15);
    assert_holds_up(e, 0.2);
}

TEST(a_body_becomes_decor_again_and_lets_go_of_its_joints)
{
    g_autoptr(editor) e = rigged_palm();
    select_named(e, "Wood");
    must(edit_make_bodies(e, EPI_MOTION_KINEMATIC, &why));
    assert_int_equal(epi_level_body_at(e->level, edit_body(e, node_named(e, "Wood")))->motion, EPI_MOTION_KINEMATIC);
    must(edit_remove_bodies(e, &why));
    assert_int_equal(edit_rider(e, node_named(e, "Wood"))->role, EPI_ROLE_DECOR);
    assert_int_equal(epi_level_about(e->level)->joint_count, 0);
}

TEST(settings_reach_a_rig_that_the_physics_extension_describes)
{
    g_autoptr(editor) e = open_level(source_path("tests/levels/palm.gltf"));
    uint32_t frond = node_named(e, "Frond.2");
    edit_select_node(e, frond);
    epi_key_value value;
    assert_true(edit_read_setting(e, frond, EPI_KEY_STIFFNESS, &value));
    assert_near(value.number, 150, 0);
    set(e, EPI_KEY_STIFFNESS, 60);
    set(e, EPI_KEY_MASS, 2.5);
    set(e, EPI_KEY_COLLIDER, 2);
    const epi_level_body *body = epi_level_body_at(e->level, edit_body(e, frond));
    assert_near(body->mass, 2.5, 0);
    assert_int_equal(body->collider_count, 1);
    assert_int_equal(epi_level_collider_at(e->level, body->first_collider)->part->type, EPI_PART_BOX);
    assert_near(edit_joint(e, frond)->limits[1].stiffness, 60, 0);
    assert_near(edit_joint(e, node_named(e, "Frond.3"))->limits[1].stiffness, 150, 0);
    refused(e, edit_set_setting(e, EPI_KEY_MASS, &(epi_key_value){.given = true, .number = -1}, &why), "Mass is -1");
}

TEST(with_nothing_selected_settings_go_to_the_scene)
{
    g_autoptr(editor) e = open_level(NULL);
    set(e, EPI_KEY_WIND_STRENGTH, 0.75);
    assert_near(epi_level_about(e->level)->wind->strength, 0.75, 0);
}

TEST(the_preview_sends_decor_where_the_cut_does)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
    edit_brush brush = edit_default_brush();
    brush.scatter.density = 30;
    size_t count =
        sweep(e, &brush, berry, false, (edit_ray){{0, 0.5, 5}, {{0, 0, -1}}}, (edit_ray){{0, 3, 5}, {{0, 0, -1}}});
    uint32_t trunk = node_named(e, "Wood");
    vec point = {0, 2, 0};
    vec3s normal = glms_vec3_normalize((vec3s){{0.5f, 1, 0}});
    g_autoptr(GArray) fates = edit_preview_cut(e, trunk, point, normal);
    require(fates);
    assert_int_equal(fates->len, count);

    g_autoptr(sim) s = play(e);
    require(sim_cut(s, edit_body(e, trunk), VEC_ARRAY(point), normal.raw));
    for (guint i = 0; i < fates->len; i++) {
        const edit_fate *fate = &g_array_index(fates, edit_fate, i);
        assert_int_equal(fate->side,
                         glms_vec3_dot(edit_between(point, fate->anchor), normal) > 0 ? EDIT_IN_FRONT : EDIT_BEHIND);
        epi_decor id =
            epi_stage_decor(sim_stage(s), epi_level_node_at(e->level, fate->item.node)->rider, fate->item.instance);
        epi_decor_desc decor;
        sim_body_info piece;
        require(epi_read_decor(sim_world(s), &id, 1, EPI_SPACE_WORLD, &decor, sizeof decor) == EPI_OK);
        require(sim_read_body(s, sim_id_of(s, decor.body), &piece));
        assert_string_equal(piece.name, fate->side == EDIT_BEHIND ? "Wood/0" : "Wood/1");
    }
    assert_null(edit_preview_cut(e, trunk, (vec){0, 9, 0}, normal));
}

TEST(the_preview_shares_a_crown_among_the_pieces)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *palm = import(e, palm_path());
    place(e, palm, 0, 0, 0);
    must(edit_split(e, EDIT_SPLIT_BY_MATERIAL, &why));
    select_named(e, "Wood");
    must(edit_make_bodies(e, EPI_MOTION_STATIC, &why));
    const uint32_t trunk = node_named(e, "Wood");
    select_named(e, "Leaf");
    must(edit_link(e, trunk, false, &why));
    // Down the trunk and askew, so that two of the four leaves are on each side.
    g_autoptr(GArray) fates = edit_preview_cut(e, trunk, (vec){0}, glms_vec3_normalize((vec3s){{1, 0, 1}}));
    require(fates);
    assert_int_equal(fates->len, 2);
    for (guint i = 0; i < fates->len; i++) {
        const edit_fate *fate = &g_array_index(fates, edit_fate, i);
        require(fate->share);
        assert_int_equal(fate->item.node, node_named(e, "Leaf"));
        assert_int_equal(fate->share->index_count / 3, 2 * 12);
        assert_int_equal(fate->side, fate->anchor.x + fate->anchor.z > 0 ? EDIT_IN_FRONT : EDIT_BEHIND);
    }
}

TEST(the_preview_marks_an_orphan)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path());
    must(edit_add_ground(e, &why));
    set(e, EPI_KEY_COLLIDER, 3);
    // The cut turns the sphere into two hulls that lie inside it, so the gap grows by more than no reach.
    place(e, berry, 17, 23, 11);
    must(edit_link(e, node_named(e, "Ground"), true, &why));
    set(e, EPI_KEY_REACH, 0);
    g_autoptr(GArray) fates = edit_preview_cut(e, node_named(e, "Ground"), (vec){0}, (vec3s){{1, 0, 0}});
    require(fates && fates->len == 1);
    assert_int_equal(g_array_index(fates, edit_fate, 0).side, EDIT_ORPHAN);
}

TEST(splitting_a_body_drops_neither_riders_nor_joints)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *palm = import(e, palm_path());
    const edit_model *berry = import(e, berry_path());
    uint32_t whole = place(e, palm, 0, 0, 0);
    must(edit_make_bodies(e, EPI_MOTION_DYNAMIC, &why));
    edit_item high = EDIT_NODE(place(e, berry, 0, 3.95, 1.5));
    must(edit_link(e, whole, false, &why));
    edit_item low = EDIT_NODE(place(e, berry, 0.3, 1, 0));
    must(edit_link(e, whole, false, &why));
    must(edit_group(e, &why));
    place(e, berry, -0.3, 2, 0);
    must(edit_join(e, whole, &why));
    edit_select_node(e, whole);
    refused(e, edit_split(e, EDIT_SPLIT_CONNECTED, &why), "joints");

    select_named(e, "Berry.2");
    must(edit_unjoin(e, &why));
    edit_select_node(e, whole);
    must(edit_split(e, EDIT_SPLIT_CONNECTED, &why));
    assert_string_equal(carrier_of(e, high), "Leaf.1");
    assert_string_equal(carrier_of(e, low), "Wood");
    assert_int_equal(epi_level_about(e->level)->warning_count, 0);
}

TEST(a_key_of_the_mesh_is_never_said_to_be_gone)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path());
    uint32_t node = place(e, berry, 0, 0, 0), mesh = edit_rider(e, node)->model->mesh;
    edit_begin(e, "Give the Mesh Keys");
    json_object_set_new(epi_document_edit(e->document, EPI_LIST_MESHES, mesh), "extras",
                        json_pack("{s:s, s:i, s:b}", "epi_body", "dynamic", "epi_mass", 3, "epi_asleep", 1));
    must(edit_finish(e, true, &why));
    const epi_key_value none = {0};
    refused(e, edit_remove_bodies(e, &why), "epi_body from its mesh");
    refused(e, edit_set_setting(e, EPI_KEY_MASS, &none, &why), "epi_mass from its mesh");
    must(edit_set_setting(e, EPI_KEY_ASLEEP, &none, &why));
    assert_false(epi_level_body_at(e->level, edit_body(e, node))->asleep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splitting_keeps_every_part_in_its_place),
        cmocka_unit_test(joined_leaves_are_held_where_they_meet_the_trunk),
        cmocka_unit_test(the_published_palm_rigs_in_two_commands),
        cmocka_unit_test(a_body_becomes_decor_again_and_lets_go_of_its_joints),
        cmocka_unit_test(settings_reach_a_rig_that_the_physics_extension_describes),
        cmocka_unit_test(with_nothing_selected_settings_go_to_the_scene),
        cmocka_unit_test(the_preview_sends_decor_where_the_cut_does),
        cmocka_unit_test(the_preview_shares_a_crown_among_the_pieces),
        cmocka_unit_test(the_preview_marks_an_orphan),
        cmocka_unit_test(splitting_a_body_drops_neither_riders_nor_joints),
        cmocka_unit_test(a_key_of_the_mesh_is_never_said_to_be_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
