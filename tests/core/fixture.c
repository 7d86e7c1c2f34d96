// All of this but the validator goes through the public API.
#include "fixture.h"

#include "core/store/validate.h"

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    require(memory);
    return memory;
}

epi_world *new_world(void)
{
    epi_world *world = NULL;
    ok(epi_create_world(NULL, &world));
    seed_random(1);
    return world;
}

void validate(const epi_world *world)
{
    const char *broken = epi_validate_world(world);
    if (broken)
        fail_msg("%s", broken);
}

void assert_blamed(const epi_world *world, const char *list, size_t entry)
{
    epi_failure failure;
    epi_read_failure(world, &failure, sizeof failure);
    assert_string_equal(failure.list, list);
    assert_int_equal(failure.entry, entry);
    assert_string_equal(failure.capacity, "");
}

void assert_full(const epi_world *world, epi_status status, const char *capacity)
{
    epi_failure failure;
    epi_read_failure(world, &failure, sizeof failure);
    assert_int_equal(status, EPI_FULL);
    assert_string_equal(failure.capacity, capacity);
}

static epi_world *world_with_at_most(epi_simd simd)
{
    epi_world_desc desc = EPI_WORLD_DEFAULTS;
    desc.simd = simd;
    epi_world *world = NULL;
    ok(epi_create_world(&desc, &world));
    return world;
}

bool has_simd(epi_simd simd)
{
    epi_world *world = world_with_at_most(simd);
    bool has = stats_of(world).simd == simd;
    epi_destroy_world(world);
    if (!has)
        print_message("This processor lacks instruction set %d, so its kernels are NOT tested\n", (int)simd);
    return has;
}

epi_world *new_simd_world(epi_simd simd)
{
    epi_world *world = world_with_at_most(simd);
    assert_int_equal(stats_of(world).simd, simd);
    return world;
}

epi_stats stats_of(const epi_world *world)
{
    epi_stats stats;
    epi_read_stats(world, &stats, sizeof stats);
    return stats;
}

epi_kind_desc tuft_desc(void)
{
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.bounds = (epi_box){{-0.1f, 0, -0.1f}, {0.1f, 0.5f, 0.1f}};
    return desc;
}

epi_kind add_kind(epi_world *world, epi_kind_desc desc)
{
    epi_kind kind;
    ok(epi_add_kind(world, &desc, &kind));
    return kind;
}

epi_pose pose_xyz(double x, double y, double z)
{
    return (epi_pose){{x, y, z}, {0, 0, 0, 1}};
}

epi_shape add_box_shape(epi_world *world, const float center[3], const float half[3])
{
    epi_part box = EPI_PART_DEFAULTS;
    box.type = EPI_PART_BOX;
    memcpy(box.position, center, sizeof box.position);
    memcpy(box.half_extents, half, sizeof box.half_extents);
    epi_shape shape;
    ok(epi_add_shape(world, &box, 1, &shape));
    return shape;
}

epi_body add_shaped_body(epi_world *world, const epi_part *parts, size_t count, epi_pose pose)
{
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    desc.pose = pose;
    ok(epi_add_shape(world, parts, count, &desc.shape));
    epi_body body;
    ok(epi_add_body(world, &desc, &body));
    ok(epi_remove_shape(world, desc.shape));
    return body;
}

epi_body add_box(epi_world *world, epi_pose pose, float half_x, float half_y, float half_z)
{
    epi_part box = EPI_PART_DEFAULTS;
    box.type = EPI_PART_BOX;
    memcpy(box.half_extents, (float[]){half_x, half_y, half_z}, sizeof box.half_extents);
    return add_shaped_body(world, &box, 1, pose);
}

void move_body(epi_world *world, epi_body body, epi_pose pose)
{
    ok(epi_move_bodies(world, &(epi_move){body, pose}, 1));
}

epi_decor_desc decor_desc(epi_kind kind, epi_body body, double x, double y, double z)
{
    epi_decor_desc desc = EPI_DECOR_DEFAULTS;
    desc.kind = kind;
    desc.body = body;
    memcpy(desc.transform.position, (double[]){x, y, z}, sizeof desc.transform.position);
    return desc;
}

epi_decor add_decor(epi_world *world, epi_kind kind, epi_body body, double x, double y, double z)
{
    epi_decor_desc desc = decor_desc(kind, body, x, y, z);
    epi_decor decor;
    ok(epi_add_decor(world, &desc, 1, &decor));
    return decor;
}

void add_lawn(epi_world *world, epi_kind kind, epi_body body, size_t count, float half_width, epi_decor *ids)
{
    epi_decor_desc *descs = allocate(count, sizeof *descs);
    for (size_t i = 0; i < count; i++) {
        float x = random_between(-half_width, half_width), z = random_between(-half_width, half_width);
        descs[i] = decor_desc(kind, body, x, 0, z);
        descs[i].user = i;
    }
    ok(epi_add_decor(world, descs, count, ids));
    free(descs);
}

epi_decor_desc read_decor(const epi_world *world, epi_decor decor)
{
    epi_decor_desc desc;
    ok(epi_read_decor(world, &decor, 1, EPI_SPACE_WORLD, &desc, sizeof desc));
    return desc;
}

placement placement_now(const epi_world *world, epi_decor decor)
{
    epi_decor_desc desc = read_decor(world, decor);
    return placement_of(&desc.transform);
}

void assert_at(const epi_world *world, epi_decor decor, double x, double y, double z)
{
    assert_near(point_distance(placement_now(world, decor).corners[0], (point){{x, y, z}}), 0, 1e-5);
}

epi_view camera_view(double x, double y, double z, float far_distance)
{
    const float zoom = sqrtf(3), near_distance = 0.1f, depth = near_distance - far_distance;
    float projection[16] = {[0] = zoom, [5] = zoom, [11] = -1};
    projection[10] = (far_distance + near_distance) / depth;
    projection[14] = 2 * far_distance * near_distance / depth;
    epi_view view = EPI_VIEW_DEFAULTS;
    view.frame = (epi_frame){{x, y, z}, 1};
    view.lod_scale = zoom;
    epi_set_view_planes(&view, projection, -1);
    return view;
}

spans cull(const epi_world *world, const epi_view *view)
{
    spans result = {0};
    ok(epi_cull(world, view, NULL, 0, &result.count));
    result.at = allocate(result.count, sizeof *result.at);
    ok(epi_cull(world, view, result.at, result.count, &result.count));
    for (size_t i = 0; i < result.count; i++)
        result.records += result.at[i].count;
    return result;
}

// A span of that decor alone, or of nothing.
static epi_span find_span(const epi_world *world, const epi_view *view, epi_decor decor)
{
    spans seen = cull(world, view);
    epi_span found = {0};
    for (const epi_span *span = seen.at; span < seen.at + seen.count; span++) {
        for (uint32_t record = span->first; record < span->first + span->count; record++) {
            if (EPI_SAME(epi_record_decor(world, record), decor))
                found = (epi_span){.first = record, .pose = span->pose, .count = 1};
        }
    }
    free(seen.at);
    return found;
}

bool is_drawn(const epi_world *world, const epi_view *view, epi_decor decor)
{
    return find_span(world, view, decor).count > 0;
}

static epi_span span_for(const epi_world *world, epi_decor decor)
{
    epi_view everything = EPI_VIEW_DEFAULTS;
    everything.distance_scale = 0;
    epi_span span = find_span(world, &everything, decor);
    assert_int_equal(span.count, 1);
    return span;
}

epi_record record_for(const epi_world *world, epi_decor decor)
{
    epi_record record;
    ok(epi_read_records(world, (epi_range){span_for(world, decor).first, 1}, &record));
    return record;
}

void matrix_for(const epi_world *world, const epi_frame *frame, epi_decor decor, float matrix[12])
{
    epi_span span = span_for(world, decor);
    ok(epi_read_matrices(world, frame, &span, 1, matrix));
}

void let_rest(epi_world *world)
{
    for (int step = 0; step < 170; step++)
        ok(epi_begin_step(world, 1 / 60.0f));
}

upload take_changes(epi_world *world, epi_frame frame)
{
    upload sum = {0, 0};
    for (epi_range range = {0, 0}; epi_next_changed_records(world, &range);)
        sum.records += range.count;
    for (epi_range range = {0, 0}; epi_next_changed_poses(world, &frame, &range);)
        sum.poses += range.count;
    epi_clear_changes(world, &frame);
    return sum;
}
