// The part of lanes.h that blends poses between two steps, and writes or bounds them. `back` is 1 less the frame's
// alpha.
#ifdef LANES

// Origins go in straight lines.
KERNEL void blend_origins(pose_row poses, const double origin[3], float back, quad out[LANES])
{
    if (back > 0) {
        FOR_LANES (i)
            out[i] = position_between(&poses.now[i], &poses.before[i], back, origin);
    } else {
        FOR_LANES (i)
            out[i] = position_between(&poses.now[i], &poses.now[i], 0, origin);
    }
}

KERNEL rotations read_rotations(const epi_pose *poses)
{
    quad rows[LANES];
    FOR_LANES (i)
        rows[i] = load_quad(poses[i].rotation);
    return read_quads(rows);
}

// Not normalised.
KERNEL rotations blend_rotations(pose_row poses, float back)
{
    rotations turn = read_rotations(poses.now);
    if (back > 0) {
        const rotations before = read_rotations(poses.before);
        lanes sign = negate_where_negative(splat(1), dot_rotations(before, turn));
        if (back > 1) // as in frame_transform
            sign = sign * lanes_sqrt(dot_rotations(turn, turn) / dot_rotations(before, before));
        turn.axis = add(turn.axis, scale(subtract(scale(before.axis, sign), turn.axis), splat(back)));
        turn.w = turn.w + (before.w * sign - turn.w) * splat(back);
    }
    return turn;
}

KERNEL vectors read_points(const local_point *points, const uint32_t *carriers)
{
    quad rows[LANES];
    FOR_LANES (i)
        rows[i] = load_quad(points[carriers[i]].at);
    return read_quads(rows).axis;
}

// The shift that keeps the pivots on their straight lines, as in frame_transform.
KERNEL vectors shift_for_pivots(vectors pivot, pose_row poses, rotations turn, float back)
{
    vectors at_end = displacement(read_rotations(poses.now), pivot);
    vectors at_start = displacement(read_rotations(poses.before), pivot);
    return subtract(add(at_end, scale(subtract(at_start, at_end), splat(back))), displacement(turn, pivot));
}

// --- Drawing ---

KERNEL void draw_lanes(pose_row poses, const double origin[3], float back, const local_point *pivots,
                       const uint32_t *carriers, epi_draw_pose *restrict out)
{
    const rotations turn = blend_rotations(poses, back);
    const lanes factor = splat(1) / lanes_sqrt(dot_rotations(turn, turn));
    quad turns[LANES], positions[LANES];
    from_lanes((lanes[]){turn.axis.x * factor, turn.axis.y * factor, turn.axis.z * factor, turn.w * factor}, turns);
    FOR_LANES (i)
        memcpy(out[i].rotation, &turns[i], sizeof *turns);
    blend_origins(poses, origin, back, positions);
    if (back > 0 && pivots) {
        vectors at =
            add(read_quads(positions).axis, shift_for_pivots(read_points(pivots, carriers), poses, turn, back));
        from_lanes((lanes[]){at.x, at.y, at.z, splat(0)}, positions);
    }
    FOR_LANES (i)
        store_position(positions[i], &out[i]);
}

TARGET static void draw_poses(const pose_table *poses, const epi_frame *frame, epi_range range,
                              epi_draw_pose *restrict out)
{
    const float back = 1 - frame->alpha;
    // position_between reads further than the host's frame goes, where doubles are aligned to 4 bytes.
    const double origin[4] = {frame->origin[0], frame->origin[1], frame->origin[2]};
    lineup lined;
    for (uint32_t done = 0; done < range.count; done += lined.count, out += lined.count) {
        line_up(poses, back > 0, range.first + done,
                UINT64_MAX >> (PAGE_ROWS - min_count(range.count - done, PAGE_ROWS)), &lined);
        for (size_t at = 0; at < lined.count; at += LANES) {
            epi_draw_pose rest[LANES];
            const size_t left = lined.count - at;
            prefetch_column(&out[at], sizeof *out);
            draw_lanes(row_at(&lined, at, back > 0), origin, back, poses->pivots, &lined.carriers[at],
                       left < LANES ? rest : &out[at]);
            if (left < LANES)
                memcpy(&out[at], rest, left * sizeof *out);
        }
    }
}

// --- Bounding ---

// Pairs are compared first, so that fewer comparisons wait for the one before.
TARGET static void bound_positions(const epi_pose *poses, uint32_t count, const epi_frame *frame, epi_box *box)
{
    const double *origin = frame->origin;
    quad low = position_between(poses, poses, 0, origin), high = low;
    for (size_t first = 0; first < count; first += MOST_LANES) {
        prefetch_lines_ahead(&poses[first], MOST_LANES * sizeof *poses);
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

#endif
