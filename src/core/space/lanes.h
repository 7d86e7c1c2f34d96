// The kernels that work on a carrier in each lane, written once. Each instruction set's file includes this after
// it has defined what follows. With no fused multiply-add, all of them give the same bits.
//
// - LANES, and `lanes`: that many floats, which + - * and / work on.
// - TARGET: what a function needs to be compiled for the instruction set. KERNEL: the same, and inlined.
// - `quad`, four floats in a row: load_quad, quad_min and quad_max.
// - position_between: a blend of two positions in doubles, less an origin, as a quad. It may read 8 bytes past each.
// - to_lanes, which transposes a quad for each lane into four `lanes`; from_lanes, its inverse.
// - store_pose, which writes a drawn pose from a position whose last float is 0, and a rotation.
// - splat, lanes_abs, lanes_min, lanes_max, lanes_sqrt and negate_where_negative.
// - `mask`, a truth for each lane: at_least, both, either, choose and bits_of.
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
    quad origins[LANES]; // on straight lines
    vectors origin;      // the same
    vectors position;    // the same, but for a pivot
    rotations rotation;
} blended;

#define FOR_LANES(i) _Pragma("GCC unroll 8") for (size_t i = 0; (i) < LANES; (i)++)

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

KERNEL vectors read_points(const local_point *points, const size_t *indices)
{
    quad rows[LANES];
    FOR_LANES (i)
        rows[i] = load_quad(points[indices[i]].at);
    return read_quads(rows).axis;
}

// What keeps the pivots on their straight lines, as in frame_transform.
KERNEL void turn_about_pivots(const local_point *pivots, const size_t *indices, rotations now, rotations before,
                              float back, blended *pose)
{
    vectors point = read_points(pivots, indices), at_end = displacement(now, point);
    vectors on_line = add(at_end, scale(subtract(displacement(before, point), at_end), splat(back)));
    pose->position = add(pose->position, subtract(on_line, displacement(pose->rotation, point)));
}

typedef struct pose_pair {
    const epi_pose *now, *before;
} pose_pair;

// `back` is 1 less the frame's alpha. Where it is the constant 0, the blending is compiled out.
KERNEL pose_pair pair_of(const pose_table *poses, float back, size_t index)
{
    pose_state state = poses->states[index];
    const epi_pose *now = &poses->sides[side_now(state)][index];
    return (pose_pair){now, back > 0 ? &poses->sides[side_before(state, poses->step)][index] : now};
}

// What the caller does not read is compiled out.
KERNEL blended blend(const pose_table *poses, const double origin[3], float back, const size_t *indices)
{
    blended pose;
    quad rows_now[LANES], rows_before[LANES];
    FOR_LANES (i) {
        pose_pair pair = pair_of(poses, back, indices[i]);
        pose.origins[i] = position_between(pair.now, pair.before, back, origin);
        rows_now[i] = load_quad(pair.now->rotation);
        rows_before[i] = load_quad(pair.before->rotation);
    }
    pose.origin = pose.position = read_quads(pose.origins).axis;
    pose.rotation = read_quads(rows_now);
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
KERNEL void prefetch_column(const void *rows, size_t row_size, size_t index)
{
    for (size_t offset = 0; offset < LANES * row_size; offset += 64)
        prefetch_ahead((const char *)rows + index * row_size + offset);
}

KERNEL void prefetch_poses(const pose_table *poses, float back, size_t index)
{
    uint32_t side = side_now(poses->states[index]);
    prefetch_column(poses->sides[side], sizeof(epi_pose), index);
    if (back > 0)
        prefetch_column(poses->sides[!side], sizeof(epi_pose), index);
}

// --- Drawing ---

KERNEL void draw_lanes(const pose_table *poses, const double origin[3], float back, const size_t *indices,
                       epi_draw_pose *out)
{
    blended pose = blend(poses, origin, back, indices);
    lanes factor = splat(1) / lanes_sqrt(dot_rotations(pose.rotation, pose.rotation));
    vectors axis = scale(pose.rotation.axis, factor);
    quad turns[LANES];
    from_lanes((lanes[]){axis.x, axis.y, axis.z, pose.rotation.w * factor}, turns);
    if (back > 0 && poses->pivots)
        from_lanes((lanes[]){pose.position.x, pose.position.y, pose.position.z, splat(0)}, pose.origins);
    FOR_LANES (i)
        store_pose(pose.origins[i], turns[i], &out[i]);
}

KERNEL void draw_range(pose_table poses, epi_frame frame, float back, epi_range range, epi_draw_pose *out)
{
    size_t indices[LANES], done = 0;
    for (; range.count - done >= LANES; done += LANES) {
        FOR_LANES (i)
            indices[i] = range.first + done + i;
        prefetch_poses(&poses, back, indices[0]);
        prefetch_column(out, sizeof *out, done);
        draw_lanes(&poses, frame.origin, back, indices, out + done);
    }
    if (done < range.count) {
        epi_draw_pose rest[LANES];
        FOR_LANES (i)
            indices[i] = range.first + min_size(done + i, range.count - 1);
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

// --- Bounding ---

// Pairs are compared first, so that fewer comparisons wait for the one before.
TARGET static void bound_positions(const epi_pose *poses, uint32_t count, const epi_frame *frame, epi_box *box)
{
    const double *origin = frame->origin;
    quad low = position_between(poses, poses, 0, origin), high = low;
    for (size_t first = 0; first < count; first += MOST_LANES) {
        for (size_t offset = 0; offset < MOST_LANES * sizeof *poses; offset += 64)
            prefetch_ahead((const char *)&poses[first] + offset);
        _Pragma("GCC unroll 4") for (size_t i = 0; i < MOST_LANES; i += 2)
        {
            const epi_pose *pair = &poses[first + i];
            quad a = position_between(pair, pair, 0, origin), b = position_between(pair + 1, pair + 1, 0, origin);
            low = quad_min(low, quad_min(a, b));
            high = quad_max(high, quad_max(a, b));
        }
    }
    memcpy(box->min, &low, sizeof box->min);
    memcpy(box->max, &high, sizeof box->max);
}

// --- Judging ---

_Static_assert(offsetof(cargo, coarse_distance) == 4 * sizeof(float) && sizeof(cargo) == 8 * sizeof(float),
               "a cargo is two quads");

typedef struct cargo_lanes {
    lanes radius, offset, sway, view_distance, coarse_distance, whole_distance, first, count;
} cargo_lanes;

KERNEL cargo_lanes read_cargoes(const cargo *const loads[LANES])
{
    quad rows[2][LANES];
    FOR_LANES (i) {
        rows[0][i] = load_quad(&loads[i]->radius);
        rows[1][i] = load_quad(&loads[i]->coarse_distance);
    }
    lanes at[8];
    to_lanes(rows[0], at);
    to_lanes(rows[1], at + 4);
    return (cargo_lanes){at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7]};
}

// Spheres, as a view has them.
typedef struct sighted {
    lanes radius, distance, nearest;
    lanes depth, swept; // of the centre, inside the planes; and the radius with sway
} sighted;

KERNEL sighted sight(const lens *view, vectors center, lanes radius, lanes sway)
{
    radius = radius + (size_of(center) + radius) * splat(ROUNDING);
    lanes depth = splat(INFINITY);
    for (const float(*plane)[4] = view->planes; plane < view->planes + view->plane_count; plane++)
        depth = lanes_min(depth, (center.x * splat((*plane)[0]) + center.y * splat((*plane)[1])) +
                                     (center.z * splat((*plane)[2]) + splat((*plane)[3])));
    vectors away = subtract(center, (vectors){splat(view->eye[0]), splat(view->eye[1]), splat(view->eye[2])});
    lanes distance = lanes_sqrt(away.x * away.x + away.y * away.y + away.z * away.z);
    lanes nearest = lanes_max(distance * splat(1 - ROUNDING) - radius, splat(0)) * splat(view->distance_factor);
    return (sighted){radius, distance, nearest, depth, radius + sway * splat(view->bend)};
}

KERNEL mask is_seen(sighted sphere, const cargo_lanes *load)
{
    return both(at_least(sphere.depth + sphere.swept, splat(0)), at_least(load->view_distance, sphere.nearest));
}

// Writes the verdicts from `at` on.
KERNEL void give_verdicts(const lens *view, sighted sphere, const cargo_lanes *load, uint32_t at, verdicts *out)
{
    // Cutting pays only where it can drop much: with trees, or close by.
    lanes slight = choose(at_least(load->coarse_distance, splat(INFINITY)), splat(SLIGHT), splat(COMPACT));
    mask is_inside = either(at_least(sphere.depth, sphere.swept), at_least(sphere.distance * slight, sphere.swept));
    lanes trusted = choose(at_least(sphere.distance * splat(COMPACT), sphere.radius), sphere.distance,
                           sphere.distance - sphere.radius);
    mask is_coarse = at_least(trusted * splat(view->detail_factor), load->coarse_distance);
    out->seen |= (uint64_t)bits_of(is_seen(sphere, load)) << at;
    out->inside |= (uint64_t)bits_of(is_inside) << at;
    out->coarse |= (uint64_t)bits_of(both(is_inside, is_coarse)) << at;
    out->whole |= (uint64_t)bits_of(at_least(load->whole_distance, sphere.nearest)) << at;
    memcpy(&out->distance[at], &sphere.distance, sizeof(lanes));
    memcpy(&out->nearest[at], &sphere.nearest, sizeof(lanes));
    memcpy(&out->first[at], &load->first, sizeof(lanes));
    memcpy(&out->count[at], &load->count, sizeof(lanes));
}

// The lanes of `rough` that are chosen get the sphere about their true centres, which takes turning those.
KERNEL sighted sight_closely(const lens *view, const epi_world *world, float back, const size_t *indices,
                             const cargo_lanes *load, mask chosen, sighted rough)
{
    const pose_table poses = poses_of(world);
    blended pose = blend(&poses, view->frame.origin, back, indices);
    vectors local = read_points(world->centers.at, indices);
    vectors center = add(pose.position, add(local, displacement(pose.rotation, local)));
    sighted close = sight(view, center, load->radius + load->offset * splat(ROUNDING), load->sway);
    return (sighted){choose(chosen, close.radius, rough.radius), choose(chosen, close.distance, rough.distance),
                     choose(chosen, close.nearest, rough.nearest), choose(chosen, close.depth, rough.depth),
                     choose(chosen, close.swept, rough.swept)};
}

// A wider sphere about a carrier's origin needs no rotation, and for most it is as good. Where the carriers are known
// to be a row, their addresses are constant offsets.
KERNEL void judge_blended(const lens *view, const epi_world *world, float back, bool is_row, const uint32_t *carriers,
                          uint32_t count, verdicts *out)
{
    const pose_table poses = poses_of(world);
    const cargo *cargoes = world->cargoes.at;
    for (uint32_t at = 0; at < count; at += LANES) {
        size_t indices[LANES];
        const cargo *loads[LANES];
        FOR_LANES (i) {
            indices[i] = is_row ? carriers[at] + i : carriers[at + i];
            loads[i] = &cargoes[indices[i]];
        }
        prefetch_poses(&poses, back, indices[0]);
        prefetch_column(cargoes, sizeof *cargoes, indices[0]);
        const cargo_lanes load = read_cargoes(loads);
        vectors origin = blend(&poses, view->frame.origin, back, indices).origin;
        sighted sphere = sight(view, origin, load.radius + load.offset, load.sway);
        mask is_rough = both(is_seen(sphere, &load), at_least(load.offset, sphere.distance * splat(SLIGHT)));
        if (bits_of(is_rough))
            sphere = sight_closely(view, world, back, indices, &load, is_rough, sphere);
        give_verdicts(view, sphere, &load, at, out);
    }
}

TARGET static void judge_awake(const lens *view, const epi_world *world, const uint32_t *carriers, uint32_t count,
                               verdicts *out)
{
    float back = 1 - view->frame.alpha;
    out->seen = out->inside = out->coarse = out->whole = 0;
    if (count < PAGE_ROWS)
        judge_blended(view, world, back, false, carriers, count, out);
    else if (back > 0)
        judge_blended(view, world, back, true, carriers, count, out);
    else
        judge_blended(view, world, 0, true, carriers, count, out);
}

TARGET static void judge_resting(const lens *view, const resting *const *entries, uint32_t count, verdicts *out)
{
    out->seen = out->inside = out->coarse = out->whole = 0;
    for (uint32_t at = 0; at < count; at += LANES) {
        quad centers[LANES];
        const cargo *loads[LANES];
        FOR_LANES (i) {
            const resting *entry = entries[min_count(at + (uint32_t)i, count - 1)];
            centers[i] = position_between(entry->center, entry->center, 0, view->frame.origin);
            loads[i] = &entry->cargo;
        }
        const cargo_lanes load = read_cargoes(loads);
        give_verdicts(view, sight(view, read_quads(centers).axis, load.radius, load.sway), &load, at, out);
    }
}

#endif
