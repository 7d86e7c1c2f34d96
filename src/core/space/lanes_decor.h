// The part of lanes.h that judges a run's decor one by one, in its carrier's frame.
#ifdef LANES

#include "core/space/cull_run.h"

typedef struct matrix_lanes {
    vectors x, y, z, position;
} matrix_lanes;

// Lanes past the last matrix repeat it.
KERNEL matrix_lanes read_matrices(const matrix *first, size_t count)
{
    quad rows[3][LANES];
    const size_t last = (count - 1) * sizeof *first;
    FOR_LANES (i) {
        const char *bytes = (const char *)first + min_size(i * sizeof *first, last);
        rows[0][i] = load_quad(bytes);
        rows[1][i] = load_quad(bytes + sizeof(quad));
        rows[2][i] = load_quad(bytes + 2 * sizeof(quad));
    }
    lanes m[12];
    to_lanes(rows[0], m);
    to_lanes(rows[1], m + 4);
    to_lanes(rows[2], m + 8);
    return (matrix_lanes){{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}, {m[9], m[10], m[11]}};
}

// As matrix_radius.
KERNEL lanes bounding_radii(const matrix_lanes *m, const float half[3])
{
    vectors x = scale(m->x, splat(half[0])), y = scale(m->y, splat(half[1])), z = scale(m->z, splat(half[2]));
    lanes sheared = lanes_abs(dot(x, y)) + lanes_abs(dot(y, z)) + lanes_abs(dot(z, x));
    return lanes_sqrt(dot(x, x) + dot(y, y) + dot(z, z) + (sheared + sheared));
}

// As choose_detail, in the form that decor_verdicts has.
KERNEL lanes choose_details(const detail_rule *choice, const kind_view *kind, lanes radii)
{
    float level = 256 * (float)kind->last_lod;
    lanes chosen = splat(level);
    for (uint32_t lod = kind->last_lod - min_count(choice->bias, kind->last_lod); lod-- > 0;) {
        const float end = kind->lod_distances[lod], start = end * choice->fade_start;
        level -= 256;
        lanes fade = splat(0);
        if (start < end)
            fade = lanes_min(splat(256) * lanes_max(radii - splat(start), fade) / splat(end - start), splat(255));
        chosen = choose(at_least(radii, splat(end)), chosen, splat(level) + fade);
    }
    return chosen;
}

TARGET static void judge_decor(const group_view *seen, const run_view *run, uint32_t planes, bool chooses_detail,
                               decor_verdicts *restrict out)
{
    const lens *view = &seen->cull->view;
    const carrier_view *placed = seen->placed;
    const float margin = placed->margin + view->bend * run->extent->sway;
    uint64_t in_view = 0, thinned = 0, alike = 0;
    out->details[0] = 0;
    for (uint32_t at = 0; at < run->count; at += LANES) {
        const matrix_lanes m = read_matrices(&run->matrices[at], run->count - at);
        const float *middle = seen->kind->center;
        vectors center = add(add(scale(m.x, splat(middle[0])), scale(m.y, splat(middle[1]))),
                             add(scale(m.z, splat(middle[2])), m.position));
        vectors away = subtract(center, splat_vector(placed->eye));
        lanes distance = lanes_sqrt(dot(away, away)), radius = splat(run->extent->radius), depth = splat(INFINITY);
        if (chooses_detail) {
            radius = bounding_radii(&m, seen->kind->half);
            lanes radii = distance * splat(view->detail_factor) / lanes_max(radius, splat(LEAST_RADIUS));
            lanes details = choose_details(&seen->cull->detail, seen->ranges, lanes_min(radii, splat(ENDLESS)));
            memcpy(&out->details[at + 1], &details, sizeof details);
            const lanes earlier = load_lanes(&out->details[at]);
            alike |= (uint64_t)bits_of(both(at_least(details, earlier), at_least(earlier, details))) << at;
        }
        for (uint32_t left = planes; left; left &= left - 1) {
            const float *plane = placed->planes[lowest_bit(left)];
            depth = lanes_min(depth, depth_inside(splat_vector(plane), splat(plane[3]), center));
        }
        in_view |= (uint64_t)bits_of(at_least(depth + radius, splat(-margin))) << at;
        thinned |=
            (uint64_t)bits_of(at_least(distance * splat(view->distance_factor), splat(seen->ranges->thinning_start)))
            << at;
        memcpy(&out->distance[at], &distance, sizeof distance);
    }
    out->seen = in_view & UINT64_MAX >> (64 - run->count);
    out->thinned = thinned;
    out->differs = chooses_detail ? ~alike : 0;
}

#endif
