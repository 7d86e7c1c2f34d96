// Sphere, box and ray queries, against a look at every decor.
#include "fixture.h"

#define TUFTS 3000

static epi_world *new_thicket(epi_decor *tufts)
{
    epi_world *world = new_world();
    epi_kind kind = add_kind(world, tuft_desc());
    epi_body body = add_box(world, random_pose(3), 1, 1, 1);
    for (int i = 0; i < TUFTS; i++) {
        epi_decor_desc desc = decor_desc(kind, i % 2 ? body : NO_BODY, 0, 0, 0);
        desc.transform = random_transform(4);
        ok(epi_add_decor(world, &desc, 1, &tufts[i]));
    }
    return world;
}

// Walks along the ray in millimetres.
static bool ray_meets(const epi_query *query, const placement *place)
{
    point from = point_of(query->point), to = from;
    for (int axis = 0; axis < 3; axis++)
        to.v[axis] += query->direction[axis];
    double along = point_distance(from, place->corners[0]);
    from = placement_local_point(place, from);
    to = placement_local_point(place, to);
    for (int step = -800; step < 800; step++) {
        double t = fmin(fmax(along + step * 0.001, 0), query->max_distance), at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = from.v[axis] + t * (to.v[axis] - from.v[axis]);
        if (fabs(at[0]) < 0.1 && fabs(at[1] - 0.25) < 0.25 && fabs(at[2]) < 0.1)
            return true;
    }
    return false;
}

static bool is_hit(const epi_query *query, const placement *place)
{
    const double *anchor = place->corners[0].v, *center = query->point;
    if (query->type == EPI_QUERY_RAY)
        return ray_meets(query, place);
    if (query->type == EPI_QUERY_SPHERE)
        return point_distance(point_of(anchor), point_of(center)) <= query->radius;
    return fabs(anchor[0] - center[0]) <= query->half_extents[0] &&
           fabs(anchor[1] - center[1]) <= query->half_extents[1] &&
           fabs(anchor[2] - center[2]) <= query->half_extents[2];
}

TEST(queries_find_what_brute_force_finds_nearest_first)
{
    epi_decor tufts[TUFTS];
    epi_hit hits[TUFTS], first;
    epi_world *world = new_thicket(tufts);
    for (int round = 0; round < 24; round++) {
        epi_query query = EPI_QUERY_DEFAULTS;
        epi_pose pose = random_pose(1);
        query.type = (epi_query_type)(round % 3);
        query.radius = 1.5f;
        query.max_distance = 3;
        point direction = pose_point(
            &(epi_pose){{0}, {pose.rotation[0], pose.rotation[1], pose.rotation[2], pose.rotation[3]}}, (point){{1}});
        for (int axis = 0; axis < 3; axis++) {
            query.point[axis] = pose.position[axis];
            query.half_extents[axis] = random_between(0.5f, 2);
            query.direction[axis] = (float)direction.v[axis];
        }
        size_t count, expected = 0, again;
        ok(epi_find_decor(world, &query, hits, TUFTS, &count));
        for (int i = 0; i < TUFTS; i++) {
            placement place = placement_now(world, tufts[i]);
            expected += is_hit(&query, &place);
        }
        assert_int_equal(count, expected);
        for (size_t i = 0; i < count; i++) {
            placement place = placement_now(world, hits[i].decor);
            assert_true(is_hit(&query, &place) && (i == 0 || hits[i - 1].distance <= hits[i].distance));
        }
        ok(epi_find_decor(world, &query, &first, 1, &again));
        assert_true(again == count && (count == 0 || EPI_SAME(first.decor, hits[0].decor)));
    }
    epi_destroy_world(world);
}

TEST(a_query_can_go_by_kind_by_bounds_and_to_hidden_decor)
{
    epi_world *world = new_world();
    epi_query query = EPI_QUERY_DEFAULTS;
    query.kind = add_kind(world, tuft_desc());
    query.point[1] = 0.6;
    query.radius = 0.1f;
    epi_decor tuft = add_decor(world, query.kind, NO_BODY, 0, 0, 0);
    add_decor(world, add_kind(world, tuft_desc()), NO_BODY, 0, 0.6, 0);
    ok(epi_hide_decor(world, &tuft, 1, true));
    for (int flags = 0; flags < 4; flags++) {
        size_t count;
        query.by_bounds = flags & 1;
        query.hidden_too = flags & 2;
        ok(epi_find_decor(world, &query, NULL, 0, &count));
        assert_int_equal(count, flags == 3);
    }
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_find_what_brute_force_finds_nearest_first),
        cmocka_unit_test(a_query_can_go_by_kind_by_bounds_and_to_hidden_decor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
