// The part of lanes.h that judges carriers by their spheres.
#ifdef LANES

_Static_assert(offsetof(cargo, coarse_distance) == 4 * sizeof(float) && sizeof(cargo) == 8 * sizeof(float),
               "a cargo is two quads");

// The first quad of cargoes that lie in a row, or the second.
KERNEL void read_cargoes(const cargo *loads, size_t half, lanes columns[4])
{
    quad rows[LANES];
    FOR_LANES (i)
        rows[i] = load_quad((const char *)&loads[i] + half * sizeof(quad));
    to_lanes(rows, columns);
}

// What a view needs of a row of carriers, but for the second quads of their cargoes.
typedef struct spheres {
    vectors center;
    lanes radius, sway, view_distance;
} spheres;

KERNEL lanes squared_distance(const lens *view, vectors point)
{
    vectors away = subtract(point, splat_vector(view->eye));
    return dot(away, away);
}

// Writes the verdicts from `at` on.
KERNEL void give_verdicts(const lens *view, spheres sphere, const cargo *loads, size_t at, verdicts *restrict out)
{
    lanes depth = splat(INFINITY);
    for (const float(*plane)[4][MOST_LANES] = view->wide_planes; plane < view->wide_planes + view->plane_count;
         plane++) {
        const vectors normal = {load_lanes((*plane)[0]), load_lanes((*plane)[1]), load_lanes((*plane)[2])};
        depth = lanes_min(depth, depth_inside(normal, load_lanes((*plane)[3]), sphere.center));
    }
    const lanes distance = lanes_sqrt(squared_distance(view, sphere.center));
    const lanes radius = sphere.radius + (size_of(sphere.center) + sphere.radius) * splat(ROUNDING);
    const lanes nearest = lanes_max(distance * splat(1 - ROUNDING) - radius, splat(0)) * splat(view->distance_factor);
    const lanes swept = radius + sphere.sway * splat(view->bend);
    const uint64_t seen = bits_of(both(at_least(depth + swept, splat(0)), at_least(sphere.view_distance, nearest)));
    if (!seen)
        return;

    enum { COARSE_DISTANCE, WHOLE_DISTANCE, FIRST, COUNT };
    lanes load[4];
    read_cargoes(loads, 1, load);
    lanes trusted = choose(at_least(distance * splat(view->compact), radius), distance, distance - radius);
    mask is_coarse = at_least(trusted * splat(view->detail_factor), load[COARSE_DISTANCE]);
    // Cutting pays only where it can drop much: with trees, or close by, and at levels that cost something to draw.
    lanes slight = choose(at_least(load[COARSE_DISTANCE], splat(INFINITY)), splat(SLIGHT), splat(COMPACT));
    slight = choose(both(is_coarse, at_least(load[COARSE_DISTANCE], splat(FLT_MIN))), splat(LOOSE), slight);
    mask is_inside = either(at_least(depth, swept), at_least(distance * slight, swept));
    out->seen |= seen << at;
    out->inside |= (uint64_t)bits_of(is_inside) << at;
    out->coarse |= (uint64_t)bits_of(both(is_inside, is_coarse)) << at;
    out->whole |= (uint64_t)bits_of(at_least(load[WHOLE_DISTANCE], nearest)) << at;
    memcpy(&out->distance[at], &distance, sizeof(lanes));
    memcpy(&out->nearest[at], &nearest, sizeof(lanes));
    memcpy(&out->first[at], &load[FIRST], sizeof(lanes));
    memcpy(&out->count[at], &load[COUNT], sizeof(lanes));
}

// Where a point of each carrier is, from its origin.
KERNEL vectors turn_points(const epi_world *world, pose_row poses, float back, const uint32_t *carriers)
{
    const rotations turn = blend_rotations(poses, back);
    prefetch_column(&world->centers.at[*carriers], sizeof(local_point));
    const vectors local = read_points(world->centers.at, carriers), turned = add(local, displacement(turn, local));
    if (back > 0 && world->state.has_pivots)
        return add(turned, shift_for_pivots(read_points(world->pivots.at, carriers), poses, turn, back));
    return turned;
}

// A wider sphere about a carrier's origin needs no rotation, and for most it is as good as the one about its centre.
KERNEL spheres place_spheres(const lens *view, const epi_world *world, pose_row poses, const cargo *loads,
                             const uint32_t *carriers)
{
    const float back = 1 - view->frame.alpha;
    quad origins[LANES];
    blend_origins(poses, view->frame.origin, back, origins);
    const vectors origin = read_quads(origins).axis;
    lanes load[4];
    read_cargoes(loads, 0, load);
    const lanes radius = load[0], offset = load[1];
    spheres sphere = {origin, radius + offset, load[2], load[3]};
    const mask is_rough = at_least(offset * offset, squared_distance(view, origin) * splat(SLIGHT * SLIGHT));
    if (bits_of(is_rough)) {
        const vectors center = add(origin, turn_points(world, poses, back, carriers));
        sphere.center = (vectors){choose(is_rough, center.x, origin.x), choose(is_rough, center.y, origin.y),
                                  choose(is_rough, center.z, origin.z)};
        sphere.radius = choose(is_rough, radius + offset * splat(ROUNDING), sphere.radius);
    }
    return sphere;
}

TARGET NOT_INLINED static void judge_spheres(const lens *view, const spheres *placed, const cargo *const *loads,
                                             size_t count, verdicts *restrict out)
{
    out->seen = out->inside = out->coarse = out->whole = 0;
    for (size_t at = 0; at < count; at += LANES)
        give_verdicts(view, *placed++, *loads++, at, out);
}

TARGET static uint32_t judge_awake(const lens *view, const epi_world *world, uint32_t page, uint64_t bits,
                                   verdicts *restrict out)
{
    const bool blends = view->frame.alpha < 1;
    const pose_table poses = poses_of(world);
    lineup lined;
    line_up(&poses, blends, page * PAGE_ROWS, bits, &lined);
    spheres placed[PAGE_ROWS / LANES];
    const cargo *loads[PAGE_ROWS / LANES];
    cargo copies[PAGE_ROWS];
    for (size_t at = 0, row = 0; at < lined.count; at += LANES, row++) {
        const uint32_t *carriers = &lined.carriers[at];
        loads[row] = &world->cargoes.at[*carriers];
        prefetch_column(loads[row], sizeof(cargo));
        if (!are_neighbours(carriers)) {
            FOR_LANES (i)
                copies[at + i] = world->cargoes.at[carriers[i]];
            loads[row] = &copies[at];
        }
        placed[row] = place_spheres(view, world, row_at(&lined, at, blends), loads[row], carriers);
    }
    judge_spheres(view, placed, loads, lined.count, out);
    return lined.count;
}

TARGET static void judge_resting(const lens *view, const resting *const *entries, uint32_t count,
                                 verdicts *restrict out)
{
    spheres placed[PAGE_ROWS / LANES];
    const cargo *loads[PAGE_ROWS / LANES];
    cargo copies[PAGE_ROWS];
    for (size_t at = 0, row = 0; at < count; at += LANES, row++) {
        quad centers[LANES];
        FOR_LANES (i) {
            const resting *entry = entries[min_size(at + i, count - 1)];
            centers[i] = position_between(entry->center, entry->center, 0, view->frame.origin);
            copies[at + i] = entry->cargo;
        }
        lanes load[4];
        read_cargoes(loads[row] = &copies[at], 0, load);
        placed[row] = (spheres){read_quads(centers).axis, load[0], load[2], load[3]};
    }
    judge_spheres(view, placed, loads, count, out);
}

#endif
