// The kernels that work on a carrier in each lane, written once. Each instruction set's file includes this after
// it has defined what follows. With no fused multiply-add, all of them give the same bits.
//
//     LANES, lanes           that many floats, which + - * and / work on
//     TARGET, KERNEL         what a function needs to be compiled for the instruction set; and to be inlined too
//     quad, load_quad        four floats in a row
//     position_between       a blend of two positions in doubles, less an origin, as a quad. It may read 8 bytes past
//     each to_lanes               transposes a quad for each lane into four `lanes` store_lanes            transposes
//     eight `lanes` into a drawn pose for each splat, lanes_abs, lanes_min, lanes_max, lanes_sqrt,
//     negate_where_negative, and at_least, which gives a bit each
#ifdef LANES

typedef struct vectors {
    lanes x, y, z;
} vectors;

typedef struct rotations {
    vectors axis;
    lanes w;
} rotations;

// Poses in a frame. The rotations are not normalised.
typedef struct blended {
    vectors position;
    rotations rotation;
    lanes size; // of the numbers that went into the position, for its rounding
} blended;

#define FOR_LANES(i) _Pragma("GCC unroll 8") for (size_t i = 0; i < LANES; i++)

KERNEL vectors add(vectors a, vectors b)
{
    return (vectors){a.x + b.x, a.y + b.y, a.z + b.z};
}

KERNEL vectors subtract(vectors a, vectors b)
{
    return (vectors){a.x - b.x, a.y - b.y, a.z - b.z};
}

KERNEL vectors scale(vectors a, lanes factor)
{
    return (vectors){a.x * factor, a.y * factor, a.z * factor};
}

KERNEL vectors cross(vectors a, vectors b)
{
    return (vectors){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

KERNEL lanes size_of(vectors a)
{
    return lanes_abs(a.x) + lanes_abs(a.y) + lanes_abs(a.z);
}

KERNEL lanes dot_rotations(rotations a, rotations b)
{
    return (a.axis.x * b.axis.x + a.axis.y * b.axis.y) + (a.axis.z * b.axis.z + a.w * b.w);
}

// How far a rotation moves a point.
KERNEL vectors displacement(rotations turn, vectors point)
{
    vectors moved = cross(turn.axis, add(cross(turn.axis, point), scale(point, turn.w)));
    return scale(moved, splat(2) / dot_rotations(turn, turn));
}

KERNEL rotations read_quads(const quad rows[LANES])
{
    lanes columns[4];
    to_lanes(rows, columns);
    return (rotations){{columns[0], columns[1], columns[2]}, columns[3]};
}

// What keeps the pivots on their straight lines, as in frame_transform.
KERNEL void turn_about_pivots(const pivot *pivots, const uint32_t *indices, rotations now, rotations before, float back,
                              blended *pose)
{
    quad rows[LANES];
    FOR_LANES (i)
        rows[i] = load_quad(pivots[indices[i]].at);
    vectors point = read_quads(rows).axis, at_end = displacement(now, point);
    vectors on_line = add(at_end, scale(subtract(displacement(before, point), at_end), splat(back)));
    pose->position = add(pose->position, subtract(on_line, displacement(pose->rotation, point)));
    pose->size = pose->size + size_of(point);
}

// `back` is 1 less the frame's alpha. Where it is the constant 0, the blending is compiled out.
KERNEL blended blend(const pose_table *poses, const double origin[3], float back, const uint32_t *indices)
{
    quad positions[LANES], rows_now[LANES], rows_before[LANES];
    FOR_LANES (i) {
        pose_state state = poses->states[indices[i]];
        const epi_pose *now = &poses->sides[side_now(state)][indices[i]];
        const epi_pose *before = back > 0 ? &poses->sides[side_before(state, poses->step)][indices[i]] : now;
        positions[i] = position_between(now, before, back, origin);
        rows_now[i] = load_quad(now->rotation);
        rows_before[i] = load_quad(before->rotation);
    }
    blended pose = {read_quads(positions).axis, read_quads(rows_now), splat(0)};
    if (back > 0) {
        rotations now = pose.rotation, before = read_quads(rows_before);
        lanes sign = negate_where_negative(splat(1), dot_rotations(before, now));
        pose.rotation.axis = add(now.axis, scale(subtract(scale(before.axis, sign), now.axis), splat(back)));
        pose.rotation.w = now.w + (before.w * sign - now.w) * splat(back);
        if (poses->pivots)
            turn_about_pivots(poses->pivots, indices, now, before, back, &pose);
    }
    return pose;
}

// The columns of a table of carriers are each read in order, but too many at once for the processor to see that.
KERNEL void prefetch_column(const void *rows, size_t row_size, uint32_t index)
{
    for (size_t offset = 0; offset < LANES * row_size; offset += 64)
        prefetch_ahead((const char *)rows + index * row_size + offset);
}

KERNEL void prefetch_poses(const pose_table *poses, float back, uint32_t index)
{
    uint32_t side = side_now(poses->states[index]);
    prefetch_column(poses->sides[side], sizeof(epi_pose), index);
    if (back > 0)
        prefetch_column(poses->sides[!side], sizeof(epi_pose), index);
}

// --- Drawing ---

KERNEL void draw_lanes(const pose_table *poses, const double origin[3], float back, const uint32_t *indices,
                       epi_draw_pose *out)
{
    blended pose = blend(poses, origin, back, indices);
    lanes factor = splat(1) / lanes_sqrt(dot_rotations(pose.rotation, pose.rotation));
    vectors axis = scale(pose.rotation.axis, factor);
    store_lanes((lanes[]){pose.position.x, pose.position.y, pose.position.z, splat(1)},
                (lanes[]){axis.x, axis.y, axis.z, pose.rotation.w * factor}, out);
}

KERNEL void draw_range(pose_table poses, epi_frame frame, float back, epi_range range, epi_draw_pose *out)
{
    uint32_t indices[LANES], done = 0;
    for (; range.count - done >= LANES; done += LANES) {
        FOR_LANES (i)
            indices[i] = range.first + done + (uint32_t)i;
        prefetch_poses(&poses, back, indices[0]);
        prefetch_column(out, sizeof *out, done);
        draw_lanes(&poses, frame.origin, back, indices, out + done);
    }
    if (done < range.count) {
        epi_draw_pose rest[LANES];
        FOR_LANES (i)
            indices[i] = range.first + min_count(done + (uint32_t)i, range.count - 1);
        draw_lanes(&poses, frame.origin, back, indices, rest);
        memcpy(out + done, rest, (range.count - done) * sizeof *out);
    }
}

TARGET static void draw_poses(const pose_table *poses, const epi_frame *frame, epi_range range, epi_draw_pose *out)
{
    float back = 1 - frame->alpha;
    if (back > 0)
        draw_range(*poses, *frame, back, range, out);
    else
        draw_range(*poses, *frame, 0, range, out);
}

// --- Judging ---

_Static_assert(offsetof(cargo, view_distance) == 2 * sizeof(float), "a cargo starts with three floats");

// `loads` is each cargo's radius, sway and view distance. Writes the verdicts from `at` on.
KERNEL void judge_spheres(const lens *view, vectors center, lanes size, vectors loads, uint32_t at, verdicts *out)
{
    lanes radius = loads.x + (size + size_of(center) + loads.x) * splat(ROUNDING), depth = splat(INFINITY);
    for (const float(*plane)[4] = view->planes; plane < view->planes + view->plane_count; plane++)
        depth = lanes_min(depth, (center.x * splat((*plane)[0]) + center.y * splat((*plane)[1])) +
                                     (center.z * splat((*plane)[2]) + splat((*plane)[3])));
    vectors away = subtract(center, (vectors){splat(view->eye[0]), splat(view->eye[1]), splat(view->eye[2])});
    lanes distance = lanes_sqrt(away.x * away.x + away.y * away.y + away.z * away.z);
    lanes nearest = lanes_max(distance * splat(1 - ROUNDING) - radius, splat(0)) * splat(view->distance_factor);
    lanes swept = radius + loads.y * splat(view->bend);
    out->seen |= (uint64_t)(at_least(depth + swept, splat(0)) & at_least(loads.z, nearest)) << at;
    out->inside |= (uint64_t)at_least(depth, swept) << at;
    memcpy(&out->distance[at], &distance, sizeof distance);
    memcpy(&out->nearest[at], &nearest, sizeof nearest);
}

KERNEL void judge_blended(const lens *view, pose_table poses, float back, const carrier_bounds *bounds,
                          const uint32_t *indices, uint32_t count, verdicts *out)
{
    for (uint32_t at = 0; at < count; at += LANES) {
        prefetch_poses(&poses, back, indices[at]);
        prefetch_column(bounds, sizeof *bounds, indices[at]);
        blended pose = blend(&poses, view->frame.origin, back, indices + at);
        quad centers[LANES], loads[LANES];
        FOR_LANES (i) {
            centers[i] = load_quad(&bounds[indices[at + i]]);
            loads[i] = load_quad(&bounds[indices[at + i]].cargo);
        }
        vectors local = read_quads(centers).axis;
        vectors center = add(pose.position, add(local, displacement(pose.rotation, local)));
        judge_spheres(view, center, pose.size, read_quads(loads).axis, at, out);
    }
}

TARGET static void judge_awake(const lens *view, const pose_table *poses, const carrier_bounds *bounds,
                               const uint32_t *indices, uint32_t count, verdicts *out)
{
    float back = 1 - view->frame.alpha;
    out->seen = out->inside = 0;
    if (back > 0)
        judge_blended(view, *poses, back, bounds, indices, count, out);
    else
        judge_blended(view, *poses, 0, bounds, indices, count, out);
}

TARGET static void judge_resting(const lens *view, const resting *entries, uint32_t count, verdicts *out)
{
    out->seen = out->inside = 0;
    for (uint32_t at = 0; at < count; at += LANES) {
        quad centers[LANES], loads[LANES];
        FOR_LANES (i) {
            const resting *entry = &entries[min_count(at + (uint32_t)i, count - 1)];
            centers[i] = position_between(entry->center, entry->center, 0, view->frame.origin);
            loads[i] = load_quad(&entry->cargo);
        }
        judge_spheres(view, read_quads(centers).axis, splat(0), read_quads(loads).axis, at, out);
    }
}

#endif
