// Worlds with cover, and ways to list its plants.
#include "meadow.h"

epi_cover_desc cover_desc(epi_world *world, epi_body body, float density)
{
    epi_kind_desc tuft = tuft_desc();
    tuft.view_distance = 20;
    tuft.sway = 0.5f;
    epi_cover_desc desc = EPI_COVER_DEFAULTS;
    desc.body = body;
    desc.kinds[0] = add_kind(world, tuft);
    desc.density = density;
    return desc;
}

meadow *new_meadow(epi_world *world, float hill_height)
{
    meadow *field = allocate(1, sizeof *field);
    field->world = world;
    for (int row = 0; row < HILL_POINTS; row++) {
        for (int column = 0; column < HILL_POINTS; column++)
            field->heights[row * HILL_POINTS + column] = hill_height * sinf((float)column / 5) * sinf((float)row / 7);
    }
    epi_part part = EPI_PART_DEFAULTS;
    part.type = EPI_PART_HEIGHTS;
    part.position[0] = part.position[2] = -64;
    part.columns = part.rows = HILL_POINTS;
    part.heights = field->heights;
    epi_body_desc body = EPI_BODY_DEFAULTS;
    ok(epi_add_shape(world, &part, 1, &body.shape));
    field->ground = body.shape;
    epi_body ground;
    ok(epi_add_body(world, &body, &ground));
    field->desc = cover_desc(world, ground, 16);
    return field;
}

void free_meadow(meadow *field)
{
    validate(field->world);
    epi_destroy_world(field->world);
    free(field);
}

epi_cover add_cover(epi_world *world, const epi_cover_desc *desc)
{
    epi_cover cover;
    ok(epi_add_cover(world, desc, &cover));
    return cover;
}

float grow_at(epi_world *world, double x, double y, double z, uint32_t budget)
{
    epi_growth growth = EPI_GROWTH_DEFAULTS;
    growth.viewers = (double[]){x, y, z};
    growth.viewer_count = 1;
    growth.budget = budget;
    float grown_to;
    ok(epi_grow_cover(world, &growth, &grown_to));
    return grown_to;
}

static int compare_names(const void *first, const void *second)
{
    const epi_plant *a = first, *b = second;
    return a->tile != b->tile ? (a->tile > b->tile) - (a->tile < b->tile) : (int)a->place - (int)b->place;
}

static epi_query sphere_query(double x, double y, double z, float radius)
{
    epi_query query = EPI_QUERY_DEFAULTS;
    memcpy(query.point, (double[]){x, y, z}, sizeof query.point);
    query.radius = radius;
    return query;
}

size_t count_plants(const epi_world *world, double x, double y, double z, float radius)
{
    const epi_query query = sphere_query(x, y, z, radius);
    size_t count;
    ok(epi_find_plants(world, &query, NULL, 0, 0, &count));
    return count;
}

plants find_plants(const epi_world *world, double x, double y, double z, float radius)
{
    const epi_query query = sphere_query(x, y, z, radius);
    plants found = {.count = count_plants(world, x, y, z, radius)};
    found.at = allocate(found.count, sizeof *found.at);
    ok(epi_find_plants(world, &query, found.at, found.count, sizeof *found.at, &found.count));
    qsort(found.at, found.count, sizeof *found.at, compare_names);
    return found;
}

static uint64_t hash(uint64_t sum, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ ((const uint8_t *)data)[i]) * 1099511628211u;
    return sum;
}

uint64_t digest_of_plants(const epi_world *world, float radius)
{
    plants found = find_plants(world, 0, 0, 0, radius);
    uint64_t sum = 0;
    for (const epi_plant *at = found.at; at < found.at + found.count; at++)
        sum += hash(hash(at->kind.index, at->transform.position, sizeof at->transform.position), at->transform.basis,
                    sizeof at->transform.basis);
    free(found.at);
    return sum;
}

uint64_t digest_of_drawn(const epi_world *world, double x, double z, float radius, size_t *count)
{
    epi_view all = EPI_VIEW_DEFAULTS;
    all.distance_scale = 0;
    spans seen = cull(world, &all);
    uint64_t sum = 0;
    *count = 0;
    for (const epi_span *span = seen.at; span < seen.at + seen.count; span++) {
        epi_record records[EPI_MAX_SPAN];
        ok(epi_read_records(world, (epi_range){span->first, span->count}, records));
        for (const epi_record *at = records; at < records + span->count; at++) {
            const bool is_near = hypot(at->position[0] - x, at->position[2] - z) <= radius;
            sum += is_near ? hash(span->kind, at, sizeof *at) : 0;
            *count += is_near;
        }
    }
    free(seen.at);
    return sum;
}

void clear_sphere(epi_world *world, double x, double y, double z, float radius, bool undo)
{
    epi_clearing clearing = EPI_CLEARING_DEFAULTS;
    clearing.pose = pose_xyz(x, y, z);
    clearing.radius = radius;
    clearing.undo = undo;
    ok(epi_clear_cover(world, &clearing, 1));
}
