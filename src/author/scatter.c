// Scattering: the surfaces are trimmed to the limits, and random points on what is left are kept if they have room.
#include "author/scatter.h"

#include "author/spacing.h"
#include "gltf/instances.h"
#include "gltf/limit.h"
#include "mesh/sample.h"

#include <string.h>

// A surface counts as full when so many points in a row found no room.
#define PATIENCE 500
// A neighbourhood that is judged for crowding holds this many at the wanted density.
#define NEIGHBOURS 6
// Metres above a surface at which a point is tried, so that a solid that only rests on it counts.
#define CLEARANCE 0.005
#define RADIANS(degrees) ((degrees) * (G_PI / 180))

// A triangle that has been trimmed by up to six planes.
typedef struct polygon {
    vec corners[16];
    int count;
} polygon;

typedef struct scattering {
    const epi_scatter_settings *settings;
    const epi_scatter_job *job;
    vec min, max; // the box that the heights and the brush allow
    epi_sampler *sampler;
    epi_random random;
    epi_spacing *taken;    // NULL without a spacing
    epi_spacing *existing; // NULL unless the density has to allow for them
} scattering;

epi_scatter_settings epi_scatter_defaults(void)
{
    return (epi_scatter_settings){.density = 1,
                                  .max_slope = 180,
                                  .min_height = -INFINITY,
                                  .max_height = INFINITY,
                                  .turn = 360,
                                  .min_scale = 1,
                                  .max_scale = 1,
                                  .tints = {{255, 255, 255}, {255, 255, 255}}};
}

// Keeps the part where dot(normal, p) <= offset.
static void trim(polygon *shape, vec normal, double offset)
{
    bool crosses = false;
    for (int i = 0; i < shape->count; i++)
        crosses = crosses || vec_dot(normal, shape->corners[i]) > offset;
    if (!crosses)
        return;
    polygon kept = {.count = 0};
    for (int i = 0; i < shape->count && kept.count + 2 <= (int)G_N_ELEMENTS(kept.corners); i++) {
        vec from = shape->corners[i], to = shape->corners[(i + 1) % shape->count];
        double start = vec_dot(normal, from) - offset, end = vec_dot(normal, to) - offset;
        if (start <= 0)
            kept.corners[kept.count++] = from;
        if ((start < 0 && end > 0) || (start > 0 && end < 0))
            kept.corners[kept.count++] = vec_mix(from, to, start / (start - end));
    }
    *shape = kept;
}

static bool misses_box(const scattering *s, const vec *points, int count)
{
    vec low = points[0], high = low;
    for (int i = 1; i < count; i++) {
        low = vec_min(low, points[i]);
        high = vec_max(high, points[i]);
    }
    return low.x > s->max.x || low.y > s->max.y || low.z > s->max.z || high.x < s->min.x || high.y < s->min.y ||
           high.z < s->min.z;
}

static void add_triangle(scattering *s, const epi_triangle *triangle, uint32_t surface)
{
    if (misses_box(s, triangle->corners, 3))
        return;
    vec normal = epi_triangle_cross(triangle);
    double slope = atan2(sqrt(normal.x * normal.x + normal.z * normal.z), normal.y), rounding = 1e-5;
    if (slope < RADIANS(s->settings->min_slope) - rounding || slope > RADIANS(s->settings->max_slope) + rounding)
        return;

    static const vec axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const double low[3] = {s->min.x, s->min.y, s->min.z}, high[3] = {s->max.x, s->max.y, s->max.z};
    polygon shape = {{triangle->corners[0], triangle->corners[1], triangle->corners[2]}, 3};
    for (int axis = 0; axis < 3; axis++) {
        trim(&shape, axes[axis], high[axis]);
        trim(&shape, vec_scale(axes[axis], -1), -low[axis]);
    }
    for (int i = 2; i < shape.count; i++)
        epi_sampler_add(s->sampler, &(epi_triangle){{shape.corners[0], shape.corners[i - 1], shape.corners[i]}},
                        surface);
}

static void add_surface(scattering *s, uint32_t index)
{
    const epi_mesh *mesh = s->job->surfaces[index].mesh;
    const affine *place = &s->job->surfaces[index].place;
    vec bounds[8];
    for (int i = 0; i < 8; i++)
        bounds[i] = affine_point(place, (vec){(i & 1 ? mesh->max : mesh->min)[0], (i & 2 ? mesh->max : mesh->min)[1],
                                              (i & 4 ? mesh->max : mesh->min)[2]});
    if (misses_box(s, bounds, 8))
        return;

    bool mirrored = affine_determinant(place) < 0;
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        epi_triangle local = epi_mesh_triangle(mesh, t), world;
        for (int i = 0; i < 3; i++)
            world.corners[mirrored ? 2 - i : i] = affine_point(place, local.corners[i]);
        add_triangle(s, &world, index);
    }
}

static bool is_under_brush(const epi_scatter_job *job, vec point)
{
    return job->radius <= 0 || vec_distance(point, vec_of(job->center)) <= job->radius;
}

static size_t count_wanted(scattering *s)
{
    if (s->settings->count)
        return s->settings->count;
    double wanted = s->settings->density * epi_sampler_area(s->sampler);
    if (s->job->radius > 0 && wanted > 0) {
        int probes = 512, inside = 0;
        for (int i = 0; i < probes; i++)
            inside += is_under_brush(s->job, epi_sampler_draw(s->sampler, &s->random).position);
        wanted *= (double)inside / probes;
    }
    for (size_t i = 0; i < s->job->existing_count; i++)
        wanted -= is_under_brush(s->job, s->job->existing[i]);
    // Rounding at random gives a small brush the right number on average.
    return (size_t)fmin(fmax(wanted + epi_random_unit(&s->random), 0), UINT32_MAX);
}

static epi_spacing *index_existing(const epi_scatter_job *job, double radius, size_t more)
{
    epi_spacing *spacing = epi_spacing_new(radius, job->existing_count + more);
    for (size_t i = 0; i < job->existing_count; i++)
        epi_spacing_add(spacing, job->existing[i]);
    return spacing;
}

static bool has_room(scattering *s, vec point)
{
    if (!is_under_brush(s->job, point) || (s->taken && epi_spacing_count(s->taken, point, 1)))
        return false;
    // What a stroke adds goes where the brush has not been yet.
    return !s->existing ||
           epi_spacing_count(s->existing, point, NEIGHBOURS) <= epi_random_below(&s->random, NEIGHBOURS);
}

void epi_orient(vec normal, double align, double turn, float rotation[4])
{
    double level = hypot(normal.x, normal.z), lean = align * atan2(level, normal.y) / 2;
    double x = sin(lean) * (level > 0 ? normal.z / level : 1), z = sin(lean) * (level > 0 ? -normal.x / level : 0);
    double w = cos(lean), sine = sin(turn / 2), cosine = cos(turn / 2);
    vec_store_canonical((vec){x * cosine - z * sine, w * sine, z * cosine + x * sine}, rotation);
    rotation[3] = (float)(w * cosine);
}

static epi_placement place(scattering *s, const epi_sample *sample)
{
    const epi_scatter_settings *settings = s->settings;
    epi_placement placement;
    memset(&placement, 0, sizeof placement);
    memcpy(placement.position, &sample->position, sizeof placement.position);
    placement.surface = sample->tag;
    epi_orient(sample->normal, settings->align, RADIANS(settings->turn) * epi_random_unit(&s->random),
               placement.rotation);
    placement.scale = epi_random_between(&s->random, settings->min_scale, settings->max_scale);
    double mix = epi_random_unit(&s->random);
    for (int i = 0; i < 3; i++)
        placement.tint[i] = (uint8_t)lround(settings->tints[0][i] * (1 - mix) + settings->tints[1][i] * mix);
    return placement;
}

static void fill(scattering *s, size_t *wanted, GArray *placements)
{
    const epi_scatter_job *job = s->job;
    for (uint32_t failures = 0, attempts = 1; placements->len < *wanted && failures < PATIENCE; attempts++) {
        if (job->progress && attempts % 65536 == 0)
            job->progress(placements->len, *wanted, job->user);
        epi_sample sample = epi_sampler_draw(s->sampler, &s->random);
        if (!has_room(s, sample.position)) {
            failures++;
            continue;
        }
        if (job->is_buried &&
            job->is_buried(vec_step(sample.position, sample.normal, CLEARANCE), sample.tag, job->user)) {
            // A density is for what is in the open, so that the rest is not crowded by those that were buried.
            *wanted -= s->settings->count == 0;
            failures += s->settings->count != 0;
            continue;
        }
        failures = 0;
        epi_placement placement = place(s, &sample);
        g_array_append_val(placements, placement);
        if (s->taken)
            epi_spacing_add(s->taken, sample.position);
    }
}

bool epi_scatter_fits(size_t count)
{
    // A growing array takes up to twice what it holds, and the document then copies the instances.
    return count <= EPI_MAX_SCATTER && epi_has_memory(count * (sizeof(epi_placement[2]) + sizeof(epi_instance[3])));
}

GArray *epi_scatter(const epi_scatter_settings *settings, const epi_scatter_job *job, size_t *wanted)
{
    g_autoptr(epi_sampler) sampler = epi_sampler_new();
    scattering s = {.settings = settings,
                    .job = job,
                    .min = {-INFINITY, settings->min_height, -INFINITY},
                    .max = {INFINITY, settings->max_height, INFINITY},
                    .sampler = sampler,
                    .random = {settings->seed}};
    if (job->radius > 0) {
        s.min = vec_max(s.min, vec_step(vec_of(job->center), (vec){1, 1, 1}, -job->radius));
        s.max = vec_min(s.max, vec_step(vec_of(job->center), (vec){1, 1, 1}, job->radius));
    }
    for (uint32_t i = 0; i < job->surface_count; i++)
        add_surface(&s, i);

    size_t count = count_wanted(&s);
    if (wanted)
        *wanted = count;
    GArray *placements = g_array_new(FALSE, FALSE, sizeof(epi_placement));
    if (count == 0 || !epi_scatter_fits(count) || epi_sampler_area(sampler) == 0)
        return placements;

    g_autoptr(epi_spacing) taken = settings->spacing > 0 ? index_existing(job, settings->spacing, count) : NULL;
    g_autoptr(epi_spacing) existing = job->existing_count && !settings->count
                                          ? index_existing(job, sqrt(NEIGHBOURS / (G_PI * settings->density)), 0)
                                          : NULL;
    s.taken = taken;
    s.existing = existing;
    fill(&s, &count, placements);
    if (wanted)
        *wanted = count;
    return placements;
}
