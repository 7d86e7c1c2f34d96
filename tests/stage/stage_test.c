// A level in a world: what rides what.
#include "gltf/instances.h"
#include "gltf/nodes.h"
#include "level/fixture.h"
#include "level/keys.h"
#include "mesh/primitives.h"
#include "mesh/random.h"
#include "stage/stage.h"

#define BODY(name, x, keys) "{'name':'" name "','mesh':0,'translation':[" #x ",0,0],'extras':{" keys "}}"
#define CARRIED "'epi_body':'kinematic','epi_attach':'nearest'"

TEST(mistletoe_rides_its_own_frond_though_all_share_one_origin)
{
    g_auto(scene) in = stage_level(open_level(source_path("tests/levels/palm.gltf")));
    for (uint32_t i = 0; i < 12; i++) {
        g_autofree char *frond = g_strdup_printf("Frond.%u", i / 2);
        assert_string_equal(carrier_name(&in, "Mistletoe", i), frond);
        assert_int_equal(EPI_USER_INSTANCE(decor_named(&in, "Mistletoe", i).user), i);
    }
}

TEST(decor_rides_the_first_decor_or_body_above_it_and_passes_over_instances)
{
    g_auto(scene) in = stage_level(make_level(
        "'nodes':[{'name':'Body','mesh':0,'children':[1],'extras':{'epi_body':'static'}},{'children':[2]},"
        "{'name':'Crown','mesh':0,'children':[3]},"
        "{'mesh':0,'children':[4],'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0}}}},"
        "{'name':'Nest','mesh':0},{'name':'Rock','mesh':0},"
        "{'name':'Sound','translation':[500,0,0],'extras':{'epi_attach':'nearest'}}]"));
    assert_true(EPI_SAME(decor_named(&in, "Nest", 0).parent, decor_named(&in, "Crown", 0).id));
    assert_string_equal(carrier_name(&in, "Nest", 0), "Body");
    assert_string_equal(carrier_name(&in, "Rock", 0), "static");
    assert_string_equal(carrier_name(&in, "Sound", 0), "Body");
    assert_int_equal(epi_stage_kind_at(in.stage, decor_named(&in, "Body", 0).kind.index)->role, EPI_ROLE_SURFACE);
}

TEST(nearest_looks_only_at_or_below_the_parent_and_a_tie_goes_to_the_first_node)
{
    g_auto(scene) in = stage_level(make_level( //
        "'nodes':[{'children':[3,2,1]}," BODY("Left", -5, "'epi_body':'static'") "," BODY(
            "Right", 5, "'epi_body':'static'") "," BODY("Moss", 0,
                                                        "'epi_attach':'nearest'") "," BODY("Outside", 0,
                                                                                           "'epi_body':'static'") "]"));
    assert_string_equal(carrier_name(&in, "Moss", 0), "Left");
}

TEST(a_body_is_never_carried_by_itself_or_by_what_it_carries)
{
    g_auto(scene) in = stage_level(make_level( //
        "'nodes':[" BODY("A", 0, CARRIED) "," BODY("B", 2, CARRIED) "," BODY(
            "Ship", 50,
            "'epi_body':'dynamic'") "," BODY("Free", 90,
                                             "'epi_body':'kinematic'") ","
                                                                       "{'name':'Hook','translation':[48,0,0],'"
                                                                       "children':[5],'extras':{'epi_attach':'nearest'}"
                                                                       "}," BODY("Lamp", 0,
                                                                                 "'epi_body':'kinematic','epi_attach':'"
                                                                                 "parent'") "]"));
    assert_string_equal(carrier_name(&in, "A", 0), "B");
    assert_string_equal(carrier_name(&in, "B", 0), "Lamp");
    assert_string_equal(carrier_name(&in, "Hook", 0), "Ship");
    assert_string_equal(carrier_name(&in, "Lamp", 0), "Ship");
    assert_int_equal(body_named(in.level, "Free")->rider, EPI_NONE);
}

TEST(authored_pieces_appear_where_their_body_has_moved_to)
{
    g_auto(scene) in = stage_level(open_level(source_path("tests/levels/plank.gltf")));
    const epi_level_body *plank = body_named(in.level, "Plank");
    uint32_t index = epi_level_node_at(in.level, plank->node)->body;
    assert_true(plank->piece_count == 2 && EPI_IS_NULL(epi_stage_body(in.stage, plank->pieces[0])));
    epi_move move = {epi_stage_body(in.stage, index), {{10, 5, 0}, {0, 1, 0, 0}}};
    assert_int_equal(epi_teleport_bodies(in.world, &move, 1), EPI_OK);
    assert_true(epi_stage_pieces(in.stage, index, NULL));
    assert_vector(decor_named(&in, "Slab", 0).transform.position, 12, 5, 0);
    assert_false(decor_named(&in, "Slab", 0).hidden);

    epi_stage_remove_surface(in.stage, epi_stage_decor(in.stage, plank->surfaces[0], 0));
    epi_body pieces[] = {epi_stage_body(in.stage, plank->pieces[0]), epi_stage_body(in.stage, plank->pieces[1])};
    assert_int_equal(epi_break_body(in.world, move.body, pieces, 2), EPI_OK);
    assert_string_equal(carrier_name(&in, "Tuft", 1), "Slab");
    assert_string_equal(carrier_name(&in, "Tuft", 3), "Chip");
    assert_false(epi_has_decor(in.world, epi_stage_decor(in.stage, epi_level_node_at(in.level, 4)->rider, 2)));
}

TEST(a_surface_made_at_run_time_brings_and_takes_its_kind)
{
    g_auto(scene) in = stage_level(open_level(source_path("tests/levels/tree.gltf")));
    g_autoptr(epi_mesh) mesh = epi_mesh_box((float[]){1, 1, 1}, NULL);
    uint32_t index = epi_stage_kind_limit(in.stage);
    epi_decor surface = epi_stage_add_surface(in.stage, epi_stage_body(in.stage, 1), mesh, 1, NULL);
    assert_ptr_equal(epi_stage_kind_at(in.stage, index)->model->lods[0], mesh);
    uint64_t revision = epi_stage_kind_revision(in.stage);
    epi_stage_remove_surface(in.stage, surface);
    assert_true(!epi_stage_kind_at(in.stage, index) && epi_stage_kind_revision(in.stage) != revision);
}

TEST(a_stage_that_does_not_fit_leaves_the_world_empty)
{
    g_autoptr(epi_level) level = open_level(source_path("tests/levels/palm.gltf"));
    epi_world *world = NULL;
    require(epi_create_world(NULL, &world) == EPI_OK);
    epi_capacity capacity = EPI_CAPACITY_DEFAULTS;
    capacity.decor = 5;
    capacity.fixed = true;
    assert_int_equal(epi_reserve(world, &capacity), EPI_OK);
    epi_error error;
    assert_null(epi_create_stage(level, world, &error));
    assert_contains(error.message, "capacity");
    epi_stats stats;
    epi_read_stats(world, &stats, sizeof stats);
    assert_int_equal(stats.kinds + stats.bodies + stats.decor + stats.shapes, 0);
    epi_destroy_world(world);
}

// --- Against brute force ---

enum { BODIES = 40, BOXES = 3, TUFTS = 12000 };

static epi_trs random_place(epi_random *random, float range)
{
    epi_trs trs = EPI_TRS_IDENTITY;
    for (int i = 0; i < 4; i++) {
        trs.rotation[i] = epi_random_between(random, -1, 1);
        trs.translation[i % 3] = epi_random_between(random, -range, range);
    }
    return trs;
}

static double gap_to_box(const epi_transform *box, const double point[3])
{
    double square = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float *edge = &box->basis[3 * axis];
        double length = sqrt((double)edge[0] * edge[0] + edge[1] * edge[1] + edge[2] * edge[2]), along = 0;
        for (int i = 0; i < 3; i++)
            along += (point[i] - box->position[i]) * edge[i] / length;
        square += pow(fmax(fabs(along) - length / 2, 0), 2);
    }
    return sqrt(square);
}

static void add_compounds(epi_document *document, epi_random *random, epi_transform boxes[BODIES][BOXES])
{
    for (uint32_t i = 0; i < BODIES; i++) {
        epi_trs place = random_place(random, 15);
        epi_document_set_trs(document, epi_document_add_node(document, EPI_NONE, NULL), &place);
        epi_document_set_choice(document, i, EPI_KEY_BODY, "dynamic");
    }
    for (uint32_t i = 0; i < BODIES * BOXES; i++) {
        uint32_t node = epi_document_add_node(document, i / BOXES, NULL);
        epi_trs place = random_place(random, 2);
        for (int axis = 0; axis < 3; axis++)
            place.scale[axis] = epi_random_between(random, 0.2f, 3) * (i % 5 ? 1.f : -1.f);
        epi_document_set_trs(document, node, &place);
        epi_document_set_mesh(document, node, 0);
        epi_document_set_choice(document, node, EPI_KEY_COLLIDER, i % 2 ? "box" : "hull");
        boxes[i / BOXES][i % BOXES] = epi_document_world(document, node);
    }
}

static uint32_t strew_tufts(epi_document *document, epi_random *random, const char *name)
{
    uint32_t node = epi_document_add_node(document, EPI_NONE, name);
    epi_document_set_mesh(document, node, 0);
    epi_document_set_choice(document, node, EPI_KEY_ATTACH, "nearest");
    for (int i = 0; i < TUFTS; i++) {
        epi_instance tuft = EPI_INSTANCE_DEFAULTS;
        for (int axis = 0; axis < 3; axis++)
            tuft.translation[axis] = epi_random_between(random, -20, 20);
        tuft.tint[0] = (uint8_t)i;
        epi_document_add_instances(document, node, &tuft, 1);
    }
    return node;
}

static void check_tufts(const scene *in, const epi_document *document, uint32_t node,
                        epi_transform boxes[BODIES][BOXES])
{
    uint32_t count = 0;
    const epi_instance *tufts = epi_document_instances(document, node, &count);
    for (uint32_t i = 0; i < count; i++) {
        epi_decor_desc decor = decor_of(in, epi_level_node_at(in->level, node)->rider, i);
        assert_vector(decor.transform.position, tufts[i].translation[0], tufts[i].translation[1],
                      tufts[i].translation[2]);
        assert_true(EPI_USER_NODE(decor.user) == node && EPI_USER_INSTANCE(decor.user) == i);
        assert_int_equal(decor.tint[0], tufts[i].tint[0]);
        double least = INFINITY, chosen = INFINITY;
        uint32_t carrier = carrier_node(in, &decor);
        for (uint32_t box = 0; box < BODIES * BOXES; box++) {
            double gap = gap_to_box(&boxes[box / BOXES][box % BOXES], decor.transform.position);
            least = fmin(least, gap);
            chosen = box / BOXES == carrier ? fmin(chosen, gap) : chosen;
        }
        assert_near(chosen, least, 1e-4);
    }
}

TEST(nearest_agrees_with_brute_force_on_random_compounds_and_wastes_no_record)
{
    g_autoptr(epi_level) empty = make_level("'nodes':[]");
    epi_document *document = epi_level_document(empty);
    epi_random random = {7};
    epi_transform boxes[BODIES][BOXES];
    add_compounds(document, &random, boxes);
    uint32_t grass = strew_tufts(document, &random, "Grass"), more = strew_tufts(document, &random, "More grass");
    for (int trial = 0; trial < 2; trial++) {
        for (uint32_t body = 0; trial == 1 && body < BODIES; body++) // each has one of their kind already
            epi_document_set_mesh(document, epi_document_add_node(document, body, NULL), 0);
        g_auto(scene) in = stage_level(reloaded(document));
        check_tufts(&in, document, grass, boxes);
        check_tufts(&in, document, more, boxes);
        epi_stats stats;
        epi_read_stats(in.world, &stats, sizeof stats);
        assert_int_equal(stats.records, stats.decor);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistletoe_rides_its_own_frond_though_all_share_one_origin),
        cmocka_unit_test(decor_rides_the_first_decor_or_body_above_it_and_passes_over_instances),
        cmocka_unit_test(nearest_looks_only_at_or_below_the_parent_and_a_tie_goes_to_the_first_node),
        cmocka_unit_test(a_body_is_never_carried_by_itself_or_by_what_it_carries),
        cmocka_unit_test(authored_pieces_appear_where_their_body_has_moved_to),
        cmocka_unit_test(a_surface_made_at_run_time_brings_and_takes_its_kind),
        cmocka_unit_test(a_stage_that_does_not_fit_leaves_the_world_empty),
        cmocka_unit_test(nearest_agrees_with_brute_force_on_random_compounds_and_wastes_no_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
