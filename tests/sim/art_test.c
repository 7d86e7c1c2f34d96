// Published models: trees that are cut, and physics examples that run.
#include "author/import.h"
#include "mesh/mass.h"
#include "sim/scene.h"
#include "sim/solid.h"
#include "stage/stage.h"
#include "support/files.h"

#include <glob.h>

// Imports a model as one rooted body that can be cut.
static void plant(scene *s, const char *path, const char *collider)
{
    g_auto(scene) model = open_scene(path);
    epi_error error;
    const uint32_t mesh = epi_document_import_mesh(s->document, model.document, "Tree", &error);
    require(mesh != EPI_NONE);
    const uint32_t tree = epi_document_add_node(s->document, EPI_NONE, "Tree");
    epi_document_set_mesh(s->document, tree, mesh);
    epi_document_set_trs(s->document, tree, &(epi_trs){{0}, {0, 0, 0, 1}, {-2, 2, 2}});
    CHOOSE(s, tree, BODY, "static");
    CHOOSE(s, tree, COLLIDER, collider);
    CHOOSE(s, tree, BREAK, "cut");
}

static void cut_tree(const char *path, const char *collider)
{
    g_auto(scene) s = new_scene();
    plant(&s, path, collider);
    add_ground(&s);
    start(&s);
    g_autoptr(epi_mesh) whole = sim_level_surface(s.level, 0);
    const double mass = body_named(&s, "Tree").mass;
    sim_id stump = 0;
    for (int i = 3; i > 0; i--) {
        vec at = vec_mix(vec_of_floats(whole->min), vec_of_floats(whole->max), 0.5);
        at.y = whole->min[1] + (whole->max[1] - whole->min[1]) * (float)i / 4;
        const sim_id next = sim_id_limit(s.sim);
        if (!sim_cut(s.sim, stump, VEC_ARRAY(at), (float[3]){0.1f, 1, 0}))
            fail_msg("%s: %s", path, sim_take_warning(s.sim));
        stump = next;
    }
    run(&s, 5);
    double total = 0;
    sim_body_info piece;
    for (sim_id id = 2; id < sim_id_limit(s.sim); id++) {
        if (!sim_read_body(s.sim, id, &piece))
            continue;
        g_autoptr(epi_mesh) drawn = drawn_mesh(&s, id);
        const bool is_rooted = id == stump || (drawn->min[1] < 0.01 && strstr(path, "trees")); // a grove has several
        assert_int_equal(piece.motion, is_rooted ? EPI_MOTION_STATIC : EPI_MOTION_DYNAMIC);
        assert_true(vec_length(vec_of_floats(piece.velocity)) < 3);
        total += piece.mass;
    }
    assert_near(total, mass, 1e-4 * mass);
}

TEST(every_tree_is_cut_at_three_heights)
{
    const char *patterns[] = {"*/*Tree_*.gl*", "*/Willow*", "*/*/*/tree*.gltf", "*/*tree*/*.gltf", "*/palm*/*.gltf"};
    const char *art = shared_path("gltf/art");
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autofree char *pattern = g_build_filename(art, patterns[i], NULL);
        glob_t found;
        require(glob(pattern, 0, NULL, &found) == 0);
        for (size_t j = 0; j < found.gl_pathc; j++) {
            cut_tree(found.gl_pathv[j], "hull");
            cut_tree(found.gl_pathv[j], "mesh");
            cut_tree(found.gl_pathv[j], "fit");
        }
        globfree(&found);
    }
}

TEST(the_omi_joint_examples_stay_together)
{
    g_autofree char *pattern = g_build_filename(shared_path("gltf/physics/omi"), "*joint/examples/*.gltf", NULL);
    glob_t found;
    require(glob(pattern, 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_auto(scene) s = open_scene(found.gl_pathv[i]);
        start(&s);
        assert_true(sim_read_stats(s.sim).joints > 0);
        run(&s, 300);
        sim_body_info body;
        for (sim_id id = 0; sim_read_body(s.sim, id, &body); id++) {
            const vec from = vec_of(epi_level_body_at(s.level, id)->pose.position);
            // The pair in simple_joint can roll off its small floor.
            if (vec_distance(vec_of(body.pose.position), from) > 5 && !strstr(found.gl_pathv[i], "simple_joint"))
                fail_msg("%s: %s has gone astray", found.gl_pathv[i], body.name);
        }
    }
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tree_is_cut_at_three_heights),
        cmocka_unit_test(the_omi_joint_examples_stay_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
