// Copies on a stage: finding them, waking them through the public calls, and following edits of them.
#include "gltf/instances.h"
#include "gltf/nodes.h"
#include "level/fixture.h"
#include "level/keys.h"
#include "mesh/random.h"
#include "stage/stage.h"

#define POSTS 1 // the node

// Posts with a flag each, on 200 m square.
static scene plant_posts(uint32_t count)
{
    g_autoptr(epi_level) first =
        make_level("'nodes':[{'name':'Post','mesh':0,'children':[2],'extras':{'epi_body':'static','epi_prefab':true}},"
                   "{'mesh':0,'extras':{'epi_copy':'Post'}},{'mesh':0,'translation':[0,2,0]}]");
    epi_document *document = epi_level_document(first);
    epi_random random = {1};
    for (uint32_t i = 0; i < count; i++) {
        epi_instance post = EPI_INSTANCE_DEFAULTS;
        post.translation[0] = epi_random_between(&random, -100, 100);
        post.translation[2] = epi_random_between(&random, -100, 100);
        epi_document_add_instances(document, POSTS, &post, 1);
    }
    return stage_level(epi_document_level(document, NULL));
}

static void update(scene *in)
{
    epi_level *newer = epi_document_level(epi_level_document(in->level), NULL);
    require(newer && epi_stage_update(in->stage, newer, NULL));
    epi_destroy_level(in->level);
    in->level = newer;
}

// Each copy has its two parts, where it stands. Returns a sum of their ids.
static uint64_t assert_all_are_drawn(const scene *in)
{
    const size_t count = epi_list_decor(in->world, (epi_body){0}, NULL, 0);
    assert_int_equal(count, 2 * epi_level_about(in->level)->copy_count);
    g_autofree epi_decor *ids = g_new(epi_decor, count);
    g_autofree double *heights = g_new0(double, count);
    epi_list_decor(in->world, (epi_body){0}, ids, count);
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        epi_decor_desc part;
        epi_level_copy copy;
        epi_read_decor(in->world, &ids[i], 1, EPI_SPACE_WORLD, &part, sizeof part);
        require(epi_level_read_copy(in->level, EPI_USER_INSTANCE(part.user), &copy, sizeof copy));
        assert_int_equal(EPI_USER_NODE(part.user), POSTS);
        assert_near(part.transform.position[0], copy.transform.position[0], 1e-4);
        heights[copy.instance] += 1 + part.transform.position[1] - copy.transform.position[1];
        sum += ids[i].index + 1000003u * (uint64_t)ids[i].generation;
    }
    for (size_t i = 0; i < count / 2; i++)
        assert_near(heights[i], 4, 1e-4);
    return sum;
}

TEST(a_query_finds_the_copies_that_looking_at_each_would_nearest_first)
{
    static const uint32_t COUNTS[] = {1, 16, 17, 100, 1000};
    for (size_t round = 0; round < 20 * G_N_ELEMENTS(COUNTS); round++) {
        g_auto(scene) in = plant_posts(COUNTS[round / 20]);
        epi_random random = {round};
        epi_query query = EPI_QUERY_DEFAULTS;
        query.point[0] = epi_random_between(&random, -100, 100);
        query.radius = epi_random_between(&random, 0, 150);
        uint32_t found[1000];
        const size_t count = epi_find_copies(in.stage, &query, found, G_N_ELEMENTS(found));
        double gaps[1000] = {0};
        size_t within = 0;
        epi_level_copy copy;
        for (uint32_t i = 0; epi_level_read_copy(in.level, i, &copy, sizeof copy); i++) {
            gaps[i] =
                sqrt(epi_bounds_square_gap(&(epi_bounds){vec_of(copy.min), vec_of(copy.max)}, vec_of(query.point)));
            within += gaps[i] <= query.radius;
        }
        assert_int_equal(count, within);
        for (size_t i = 0; i < count; i++)
            assert_true(gaps[found[i]] <= (i + 1 < count ? gaps[found[i + 1]] : query.radius));
    }
}

TEST(a_copy_rests_only_if_it_is_whole_and_within_its_bounds)
{
    g_auto(scene) in = plant_posts(50);
    epi_error error;
    assert_null(epi_wake_copy(in.stage, 50, &error));
    assert_false(epi_rest_copy(in.stage, 7));
    for (uint32_t i = 0; i < 150; i++) {
        epi_stage *copy = epi_wake_copy(in.stage, i % 50, &error);
        assert_true(copy && copy == epi_wake_copy(in.stage, i % 50, &error));
        assert_true(i < 3 || epi_rest_copy(in.stage, (i - 3) % 50));
    }
    for (uint32_t i = 47; i < 50; i++)
        assert_true(epi_rest_copy(in.stage, i));
    assert_all_are_drawn(&in);

    epi_stage *moved = epi_wake_copy(in.stage, 0, &error), *stripped = epi_wake_copy(in.stage, 1, &error);
    epi_move_bodies(in.world, &(epi_move){epi_stage_body(moved, 0), {{0, 900, 0}, {0, 0, 0, 1}}}, 1);
    epi_remove_decor(in.world, (epi_decor[]){epi_stage_decor(stripped, 1, 0)}, 1);
    assert_false(epi_rest_copy(in.stage, 0) || epi_rest_copy(in.stage, 1));
    assert_true(epi_has_body(in.world, epi_stage_body(stripped, 0)));
}

TEST(a_stage_follows_edits_of_copies_and_leaves_them_alone_otherwise)
{
    g_auto(scene) in = plant_posts(100);
    epi_document *document = epi_level_document(in.level);
    const uint64_t ids = assert_all_are_drawn(&in);
    epi_document_add_node(document, EPI_NONE, "Another");
    update(&in);
    assert_int_equal(assert_all_are_drawn(&in), ids);

    epi_instance far = EPI_INSTANCE_DEFAULTS;
    far.translation[0] = 500;
    epi_document_erase_instances(document, POSTS, (uint32_t[]){3, 99, 40}, 3);
    update(&in);
    assert_all_are_drawn(&in);
    epi_document_add_instances(document, POSTS, (epi_instance[]){far, far}, 2);
    epi_document_set_instance(document, POSTS, 5, &far);
    update(&in);
    assert_all_are_drawn(&in);
    epi_query query = EPI_QUERY_DEFAULTS;
    query.point[0] = 500;
    query.radius = 5;
    assert_int_equal(epi_find_copies(in.stage, &query, NULL, 0), 3);

    epi_document_set_trs(document, POSTS, &(epi_trs){{30, 5, 0}, {0, 0, 0, 1}, {1, 1, 1}});
    update(&in);
    assert_all_are_drawn(&in);
}

// Gives each decor a value and a tint that tell its height, after checking those of the round before.
static void scorch(const scene *in, int round)
{
    epi_decor ids[2];
    require(epi_list_decor(in->world, (epi_body){0}, ids, 2) == 2);
    for (int i = 0; i < 2; i++) {
        epi_decor_desc part;
        epi_read_decor(in->world, &ids[i], 1, EPI_SPACE_WORLD, &part, sizeof part);
        const int mark = round + 10 * (int)lround(part.transform.position[1]);
        assert_true(round == 0 || (part.value == (float)mark && part.tint[1] == mark));
        require(epi_set_decor_values(in->world, &ids[i], &(float){(float)mark + 1}, 1) == EPI_OK);
        require(epi_set_decor_tints(in->world, &ids[i], (uint8_t[]){0, (uint8_t)(mark + 1), 0}, 1) == EPI_OK);
    }
}

TEST(a_copy_keeps_the_games_values_and_tints_as_it_wakes_and_rests)
{
    g_auto(scene) in = plant_posts(1);
    scorch(&in, 0);
    require(epi_wake_copy(in.stage, 0, NULL));
    scorch(&in, 1);
    require(epi_rest_copy(in.stage, 0));
    scorch(&in, 2);
}

TEST(a_part_that_the_game_removed_from_a_dormant_copy_does_not_come_back)
{
    g_auto(scene) in = plant_posts(1);
    epi_decor ids[2];
    epi_decor_desc part;
    require(epi_list_decor(in.world, (epi_body){0}, ids, 2) == 2);
    epi_read_decor(in.world, ids, 1, EPI_SPACE_WORLD, &part, sizeof part);
    const epi_decor flag = ids[part.transform.position[1] < 1];
    require(epi_remove_decor(in.world, &flag, 1) == EPI_OK && epi_wake_copy(in.stage, 0, NULL));
    assert_int_equal(epi_list_decor(in.world, (epi_body){0}, ids, 2), 1);
    epi_read_decor(in.world, ids, 1, EPI_SPACE_WORLD, &part, sizeof part);
    assert_near(part.transform.position[1], 0, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_query_finds_the_copies_that_looking_at_each_would_nearest_first),
        cmocka_unit_test(a_copy_rests_only_if_it_is_whole_and_within_its_bounds),
        cmocka_unit_test(a_copy_keeps_the_games_values_and_tints_as_it_wakes_and_rests),
        cmocka_unit_test(a_part_that_the_game_removed_from_a_dormant_copy_does_not_come_back),
        cmocka_unit_test(a_stage_follows_edits_of_copies_and_leaves_them_alone_otherwise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
