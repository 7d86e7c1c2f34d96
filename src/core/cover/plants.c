// Each place has its own threshold, which is tested against the density there. So a mask adds and removes plants, and
// moves none. The loops over a whole tile have no branches, so that compilers vectorise them.
#include "core/cover/plants.h"

#include "core/cover/lineage.h"
#include "core/cover/marks.h"

// A plant is tested this far above its place, so that a shape which stands on the surface covers it.
#define KEEP_OUT_LIFT 0.01

// The parts of a place's seed, and of that stirred.
#define THRESHOLD(seed) ((seed) >> 16)
#define KIND_DRAW(seed) ((seed)&0xffff)
#define TURN_DRAW(look) ((look) >> 22)
#define SCALE_DRAW(look) ((look) >> 14 & 0xff)
#define TINT_DRAW(look) ((look) >> 8 & 0x3f)
#define RANK(look) ((look)&0xff)

static float mix(float a, float b, float fraction)
{
    return a + (b - a) * fraction;
}

// --- Density ---

void epi_sift_places(places *found, const place_set *set, bool keeps_members)
{
    if (!set) {
        found->count = keeps_members ? 0 : found->count;
        return;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        found->list[kept] = found->list[i];
        kept += has_bit(set->words, found->list[i]) == keeps_members;
    }
    found->count = kept;
}

place_set epi_set_of_places(const places *found)
{
    place_set set = {{0}};
    for (uint32_t i = 0; i < found->count; i++)
        set_bit(set.words, found->list[i]);
    return set;
}

// The least density at which each place has a plant, as a fraction of the rule's. It is over 1 outside the limits.
static void find_thresholds(const rule *of, const places *restrict found, float *restrict thresholds)
{
    const float up[3] = {of->desc.up[0], of->desc.up[1], of->desc.up[2]};
    const float flattest = of->upness[1], steepest = of->upness[0], low = of->desc.height[0], high = of->desc.height[1];
    const float *facing = found->normals[found->tile.facing / 2];
    for (uint32_t i = 0; i < TILE_PLACES; i++) {
        const float upness = found->normals[0][i] * up[0] + found->normals[1][i] * up[1] + found->normals[2][i] * up[2];
        const float height = found->points[0][i] * up[0] + found->points[1][i] * up[1] + found->points[2][i] * up[2];
        const int32_t is_within = (upness >= steepest) & (upness <= flattest) & (height >= low) & (height <= high);
        const float threshold = ((float)(int32_t)THRESHOLD(found->seeds[i]) + 0.5f) * (STEEPEST / 65536);
        thresholds[i] = threshold * max_float(fabsf(facing[i]), 1 / STEEPEST) + (float)(1 - is_within);
    }
}

// Finds the two texels on one side of an image that a fraction of it lies between, and returns how far.
static inline float find_texels(float fraction, uint32_t size, bool repeats, uint32_t texels[2])
{
    if (repeats)
        fraction = fabsf(fraction) < 1e6f ? fraction - floorf(fraction) : 0;
    const float along = min_float(max_float(fraction, 0), 1) * (float)(int32_t)size + 0.5f;
    const uint32_t next = min_count((uint32_t)(int32_t)along, size);
    texels[0] = next > 0 ? next - 1 : repeats ? size - 1 : 0;
    texels[1] = next < size ? next : repeats ? 0 : size - 1;
    return along - (float)(int32_t)next;
}

static inline float read_image(const epi_mask *mask, float u, float v, bool repeats)
{
    uint32_t columns[2], rows[2];
    const float x = find_texels(u, mask->width, repeats, columns), y = find_texels(v, mask->height, repeats, rows);
    const uint8_t *near = &mask->texels[(size_t)rows[0] * mask->width * mask->stride];
    const uint8_t *far = &mask->texels[(size_t)rows[1] * mask->width * mask->stride];
    const size_t left = (size_t)columns[0] * mask->stride, right = (size_t)columns[1] * mask->stride;
    return mix(mix(near[left], near[right], x), mix(far[left], far[right], x), y) * (1 / 255.0f);
}

static float smoothed(float fraction)
{
    return fraction * fraction * (3 - 2 * fraction);
}

// Value noise, stretched so that about half of it is near 1 and a third near 0.
static float clump_at(const rule *of, vec point)
{
    uint32_t cell[3];
    float within[3], corners[8];
    for (int axis = 0; axis < 3; axis++) {
        const double along = VEC_ARRAY(point)[axis] / of->desc.clump_size;
        cell[axis] = (uint32_t)(int64_t)floor(along);
        within[axis] = smoothed((float)(along - floor(along)));
    }
    for (uint32_t i = 0; i < 8; i++)
        corners[i] = (float)stir(stir(of->desc.seed + cell[0] + i % 2) + (cell[1] + i / 2 % 2) * 0x632be5abu +
                                 (cell[2] + i / 4) * 0x85157af5u) /
                     4294967296.0f;
    for (uint32_t axis = 0, left = 4; axis < 3; axis++, left /= 2) {
        for (size_t i = 0; i < left; i++)
            corners[i] = mix(corners[2 * i], corners[2 * i + 1], within[axis]);
    }
    return smoothed(min_float(max_float((corners[0] - 0.3f) * 3, 0), 1));
}

// From 0 to 1, across the area of an image that is not placed by UVs.
static float fraction_of_area(const epi_mask *mask, size_t k, float coordinate)
{
    return (coordinate - mask->area[k]) * (1 / (mask->area[2 + k] - mask->area[k]));
}

static float density_at(const rule *of, const places *found, uint32_t place)
{
    const epi_mask *mask = &of->desc.mask;
    float density = mask->weights ? min_float(found->weights[place], 1) : 1;
    if (mask->texels && mask->uvs)
        density *= read_image(mask, found->uvs[0][place], found->uvs[1][place], true);
    else if (mask->texels)
        density *= read_image(mask, fraction_of_area(mask, 0, found->points[0][place]),
                              fraction_of_area(mask, 1, found->points[2][place]), false);
    return of->desc.clumping > 0 ? density * mix(1, clump_at(of, point_of_place(found, place)), of->desc.clumping)
                                 : density;
}

// The least and the most that the density can be in a tile, as far as a glance shows.
static void bound_density(const rule *of, tile within, float bounds[2])
{
    const epi_mask *mask = &of->desc.mask;
    const epi_box box = epi_box_of_plot(of, plot_of_tile(within));
    uint32_t first[2], last[2], least = mask->texels ? 0 : 255, most = 255;
    for (size_t k = 0; k < 2 && mask->texels && !mask->uvs; k++) {
        uint32_t ends[2][2];
        find_texels(fraction_of_area(mask, k, box.min[2 * k]), k == 0 ? mask->width : mask->height, false, ends[0]);
        find_texels(fraction_of_area(mask, k, box.max[2 * k]), k == 0 ? mask->width : mask->height, false, ends[1]);
        first[k] = min_count(ends[0][0], ends[1][0]);
        last[k] = max_count(ends[0][1], ends[1][1]);
    }
    if (mask->texels && !mask->uvs && (uint64_t)(last[0] - first[0] + 1) * (last[1] - first[1] + 1) <= TILE_PLACES) {
        least = 255;
        most = 0;
        for (size_t row = first[1]; row <= last[1]; row++) {
            for (size_t column = first[0]; column <= last[0]; column++) {
                least = min_count(least, mask->texels[(row * mask->width + column) * mask->stride]);
                most = max_count(most, mask->texels[(row * mask->width + column) * mask->stride]);
            }
        }
    }
    bounds[0] = mask->weights ? 0 : (float)least / 255 * (1 - of->desc.clumping) - 1e-5f;
    bounds[1] = min_float((float)most / 255 + 1e-5f, 1);
}

// Only a place whose threshold is between the bounds needs its own density.
static void keep_dense_enough(const rule *of, places *found)
{
    float thresholds[TILE_PLACES], bounds[2];
    find_thresholds(of, found, thresholds);
    bound_density(of, found->tile, bounds);
    uint8_t doubtful[TILE_PLACES], is_kept[TILE_PLACES], is_doubtful[TILE_PLACES], has_doubts = false;
    for (uint32_t place = 0; place < TILE_PLACES; place++) {
        is_kept[place] = thresholds[place] < bounds[1];
        has_doubts |= is_doubtful[place] = is_kept[place] & (thresholds[place] >= bounds[0]);
    }
    const uint32_t count = found->count;
    uint32_t doubts = 0, kept = 0;
    for (uint32_t i = 0; has_doubts && i < count; i++) {
        doubtful[doubts] = found->list[i];
        doubts += is_doubtful[found->list[i]];
    }
    for (uint32_t i = 0; i < doubts; i++)
        is_kept[doubtful[i]] = thresholds[doubtful[i]] < density_at(of, found, doubtful[i]);
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t place = found->list[kept] = found->list[i];
        kept += is_kept[place];
    }
    found->count = kept;
}

static vec lifted(const places *found, uint32_t place)
{
    const vec normal = {found->normals[0][place], found->normals[1][place], found->normals[2][place]};
    return vec_step(point_of_place(found, place), normal, KEEP_OUT_LIFT);
}

void epi_keep_out(const epi_world *world, const rule *of, places *found)
{
    if (of->keep_out == NONE || found->count == 0)
        return;
    const geometry *shape = world->shapes.at[of->keep_out].geometry;
    vec low = lifted(found, found->list[0]), high = low, unused;
    for (uint32_t i = 1; i < found->count; i++) {
        low = vec_min(low, lifted(found, found->list[i]));
        high = vec_max(high, lifted(found, found->list[i]));
    }
    const vec center = vec_mix(low, high, 0.5);
    if (epi_geometry_gap(shape, center, vec_distance(center, high), NULL, &unused) == INFINITY) {
        found->count = epi_is_enclosed(shape, center) ? 0 : found->count;
        return;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        found->list[kept] = found->list[i];
        kept += !epi_is_enclosed(shape, lifted(found, found->list[i]));
    }
    found->count = kept;
}

// --- Looks ---

static uint32_t kind_drawn(const rule *of, uint32_t seed)
{
    uint32_t kind = 0;
    for (uint32_t i = 0; i + 1 < of->desc.kind_count; i++)
        kind += KIND_DRAW(seed) >= of->kinds[i].share_end;
    return kind;
}

const rule_kind *epi_kind_of_place(const rule *of, const places *found, uint32_t place)
{
    return &of->kinds[kind_drawn(of, found->seeds[place])];
}

// A batch of plants, a lane each.
#define BATCH 16u

typedef struct stances {
    uint32_t looks[BATCH];
    float normals[3][BATCH];
    float axes[9][BATCH];
} stances;

// Turns each about its y axis, tilts that the shortest way to where it should point, and scales it.
static void find_axes(const epi_cover_desc *desc, stances *restrict batch)
{
    const float align = desc->align, turn = desc->turn, least = desc->scale[0], most = desc->scale[1];
    const float up[3] = {desc->up[0], desc->up[1], desc->up[2]};
    for (uint32_t i = 0; i < BATCH; i++) {
        const float angle = ((float)(int32_t)TURN_DRAW(batch->looks[i]) - 511.5f) * (turn / 1024);
        const float scale = mix(least, most, (float)(int32_t)SCALE_DRAW(batch->looks[i]) / 255);
        const float sine = scale * sine_of_turns(angle), cosine = scale * sine_of_turns(angle + 0.25f);
        // Nudged along x, so that it has a length, and a shortest way to it, even where it points straight down.
        float x = mix(up[0], batch->normals[0][i], align) + 1e-12f;
        float y = mix(up[1], batch->normals[1][i], align), z = mix(up[2], batch->normals[2][i], align);
        const float per_length = 1 / sqrtf(x * x + y * y + z * z);
        x *= per_length;
        y *= per_length;
        z *= per_length;
        const float bend = (1 - y) / max_float(x * x + z * z, 1e-30f);
        const float xx = 1 - x * x * bend, xz = -x * z * bend, zz = 1 - z * z * bend;
        batch->axes[0][i] = xx * cosine - xz * sine;
        batch->axes[1][i] = z * sine - x * cosine;
        batch->axes[2][i] = xz * cosine - zz * sine;
        batch->axes[3][i] = x * scale;
        batch->axes[4][i] = y * scale;
        batch->axes[5][i] = z * scale;
        batch->axes[6][i] = xx * sine + xz * cosine;
        batch->axes[7][i] = -x * sine - z * cosine;
        batch->axes[8][i] = xz * sine + zz * cosine;
    }
}

// For up to a batch of places.
static void make_matrices(const rule *of, const places *found, const uint8_t *list, uint32_t count,
                          matrix *restrict out)
{
    stances batch;
    for (uint32_t i = 0; i < BATCH; i++) {
        const uint8_t place = list[i < count ? i : 0];
        batch.looks[i] = stir(found->seeds[place]);
        for (size_t axis = 0; axis < 3; axis++)
            batch.normals[axis][i] = found->normals[axis][place];
    }
    find_axes(&of->desc, &batch);
    for (uint32_t i = 0; i < count; i++) {
        for (size_t k = 0; k < 9; k++)
            out[i].m[k] = batch.axes[k][i];
        for (size_t axis = 0; axis < 3; axis++)
            out[i].m[9 + axis] = found->points[axis][list[i]];
    }
    const affine stance = affine_of_matrix(of->desc.stance);
    for (uint32_t i = 0; of->has_stance && i < count; i++) {
        const affine placed = affine_of_matrix(out[i].m), stood = affine_multiply(&placed, &stance);
        affine_store_matrix(&stood, out[i].m);
    }
}

vec epi_anchor_of_place(const rule *of, const places *found, uint32_t place)
{
    const vec anchor = vec_of_floats(epi_kind_of_place(of, found, place)->anchor);
    if (vec_within(anchor, 0) && of->offset == 0)
        return point_of_place(found, place);
    matrix stance;
    make_matrices(of, found, (uint8_t[]){(uint8_t)place}, 1, &stance);
    const affine transform = affine_of_matrix(stance.m);
    return affine_point(&transform, anchor);
}

// --- Sowing ---

// A counting sort, which also gives the plants their ranks and styles.
static void put_in_order(const rule *of, const places *found, seedlings *restrict sown)
{
    uint16_t starts[EPI_MAX_COVER_KINDS * BANDS + 1];
    uint8_t bins[TILE_PLACES];
    uint32_t looks[TILE_PLACES];
    const uint32_t bin_count = of->desc.kind_count * BANDS;
    memset(starts, 0, (bin_count + 1) * sizeof *starts);
    for (uint32_t i = 0; i < found->count; i++) {
        const uint32_t seed = found->seeds[found->list[i]];
        looks[i] = stir(seed);
        bins[i] = (uint8_t)(kind_drawn(of, seed) * BANDS + band_of((uint8_t)RANK(looks[i])));
        starts[bins[i] + 1]++;
    }
    for (uint32_t bin = 0; bin < bin_count; bin++)
        starts[bin + 1] = (uint16_t)(starts[bin + 1] + starts[bin]);
    for (uint32_t kind = 0; kind < of->desc.kind_count; kind++)
        sown->ends[kind] = starts[(kind + 1) * BANDS];

    // Each channel has 16 bits, so one multiplication mixes all three.
    uint64_t tints[2] = {0, 0};
    for (size_t i = 0; i < 6; i++)
        tints[i / 3] |= (uint64_t)of->desc.tints[i / 3][i % 3] << 16 * (i % 3);
    for (uint32_t i = 0; i < found->count; i++) {
        const uint32_t at = starts[bins[i]]++, share = TINT_DRAW(looks[i]);
        const uint64_t tint = (tints[0] * (64 - share) + tints[1] * share) >> 6;
        sown->places[at] = found->list[i];
        sown->ranks[at] = (uint8_t)RANK(looks[i]);
        sown->styles[at] = (style){{(uint8_t)tint, (uint8_t)(tint >> 16), (uint8_t)(tint >> 32)},
                                   (uint8_t)found->seeds[found->list[i]]};
    }
}

static void sow_tile(const epi_world *world, uint32_t bed_index, tile wanted, seedlings *sown)
{
    const bed *one = &world->beds.at[bed_index];
    const rule *of = rule_of(world, bed_index);
    places found;
    epi_find_places(world, of, wanted, &found);
    keep_dense_enough(of, &found);
    epi_sift_places(&found, epi_find_marks(world, one->rule | OF_RULE, key_of_tile(wanted)), false);
    epi_keep_owned(world, bed_index, &found);
    epi_keep_out(world, of, &found);

    sown->count = found.count;
    sown->has_more = found.has_more;
    put_in_order(of, &found, sown);
    for (uint32_t i = 0; i < found.count; i += BATCH)
        make_matrices(of, &found, &sown->places[i], min_count(found.count - i, BATCH), &sown->matrices[i]);
    for (uint32_t i = 0; one->is_placed && i < found.count; i++) {
        const affine local = affine_of_matrix(sown->matrices[i].m), placed = affine_multiply(&one->frame, &local);
        affine_store_matrix(&placed, sown->matrices[i].m);
    }
    epi_box origins = EMPTY_BOX;
    for (uint32_t i = 0; i < found.count; i++)
        box_add_point(&origins, &sown->matrices[i].m[9]);
    sown->origins = origins;
}

WIDE static void sow_tile_widely(const epi_world *world, uint32_t bed_index, tile wanted, seedlings *sown)
{
    sow_tile(world, bed_index, wanted, sown);
}

void epi_sow_tile(const epi_world *world, uint32_t bed_index, tile wanted, seedlings *sown)
{
    (is_wide(world) ? sow_tile_widely : sow_tile)(world, bed_index, wanted, sown);
}
