// The lie of the land.
#include "terrain.h"

#include "mesh/query.h"

#define CELLS 72
#define HALF_WIDTH 250.0

static const vec pond = {-7, 0, -15};
static const double pond_radius = 9;

static double lattice(uint32_t layer, double x, double z)
{
    return epi_random_unit(&(epi_random){(uint64_t)(int64_t)(layer * 1e10 + x * 1e5 + z)});
}

double ramp(double from, double to, double value)
{
    double fraction = CLAMP((value - from) / (to - from), 0, 1);
    return fraction * fraction * (3 - 2 * fraction);
}

double noise(uint32_t layer, double x, double z)
{
    double left = floor(x), near = floor(z), across = ramp(0, 1, x - left), along = ramp(0, 1, z - near);
    return (lattice(layer, left, near) * (1 - across) + lattice(layer, left + 1, near) * across) * (1 - along) +
           (lattice(layer, left, near + 1) * (1 - across) + lattice(layer, left + 1, near + 1) * across) * along;
}

double path_distance(double x, double z)
{
    double middle = 0.3 + 1.1 * sin(0.3 * z - 2.4) - 3.5 * ramp(0, -10, z) + 5 * ramp(12, 40, z);
    return fabs(x - middle) + 5 * ramp(-8, -14, z) + 5 * ramp(25, 45, z);
}

double shore_distance(double x, double z)
{
    return hypot((x - pond.x) / 1.25, z - pond.z) - pond_radius + 4 * (noise(1, x / 7, z / 7) - 0.5);
}

double valley(double x, double z)
{
    return z < 0 ? ramp(0.34, 0.1, fabs(atan2(x, -z) - 0.02)) : 0;
}

static double ground_height(double x, double z)
{
    double out = hypot(x, z), shore = shore_distance(x, z);
    double swells = 2.2 * ramp(4, 24, out) * noise(2, x / 13, z / 13) + 0.3 * noise(3, x / 4, z / 4);
    double hills = 13 * ramp(28, 85, out) * (0.15 + noise(4, x / 38, z / 38)) * (1 - 0.85 * valley(x, z));
    double ridge = 1 - fabs(2 * noise(5, x / 75, z / 75) - 1);
    double peaks = ramp(110, 200, out) * ramp(265, 215, out) * (46 * ridge * ridge + 16 * noise(6, x / 21, z / 21));
    double summit = fmax(1 - hypot((x - 8) / 1.5, z + 212) / 62, 0) * ramp(-250, -225, z);
    peaks = fmax(peaks, summit * (52 + 22 * ridge + 16 * noise(6, x / 14, z / 14)));
    double bank = ramp(0, 7, shore);
    return (swells + hills + peaks) * bank + (WATER_LEVEL + 0.12 * CLAMP(shore, -4, 4)) * (1 - bank);
}

static double sandiness(double x, double z)
{
    double fray = noise(7, x / 1.3, z / 1.3) - 0.5;
    return fmax(ramp(1.25, 0.6, path_distance(x, z) + 0.6 * fray), ramp(2.6, 1.4, shore_distance(x, z) + fray));
}

static double rockiness(vec point)
{
    return ramp(19, 28, point.y + 10 * (noise(8, point.x / 17, point.z / 17) - 0.5));
}

double lushness(vec point)
{
    return (1 - sandiness(point.x, point.z)) * (1 - rockiness(point));
}

vec meadow_color(double x, double z)
{
    // Linear already, since this runs for every tuft.
    const vec deep = {0.091, 0.352, 0.051}, bright = {0.333, 0.578, 0.051}, dry = {0.624, 0.631, 0.102};
    vec color = vec_mix(deep, bright, ramp(0.15, 0.7, noise(9, x / 4.5, z / 4.5)));
    return vec_mix(color, dry,
                   0.6 * fmax(ramp(0.55, 0.9, noise(10, x / 12, z / 12)), ramp(2.4, 0.8, path_distance(x, z))));
}

static vec ground_color(vec point)
{
    // Near by it is the shade between blades of grass; further off it stands in for them.
    double out = hypot(point.x, point.z);
    vec color = vec_scale(meadow_color(point.x, point.z), 0.55 + 0.25 * ramp(8, 30, out));
    color = vec_mix(color, rgb(0x4c8a4a), ramp(55, 130, out));
    color = vec_mix(color, rgb(0xe3c88e), sandiness(point.x, point.z));
    color = vec_mix(color, rgb(0x737c9c), rockiness(point));
    return vec_mix(color, rgb(0xf4f6fa), ramp(44, 48, point.y + 10 * (noise(13, point.x / 9, point.z / 9) - 0.5)));
}

// The grid is fine in the middle and coarse at the edge, and its points stray so that it does not read as a grid.
static vec grid_point(int column, int row)
{
    double u = (column + 0.6 * (lattice(11, column, row) - 0.5)) * 2 / CELLS - 1;
    double v = (row + 0.6 * (lattice(12, column, row) - 0.5)) * 2 / CELLS - 1;
    double stretch = HALF_WIDTH * (0.115 + 0.885 * pow(fmax(fabs(u), fabs(v)), 2.5));
    return (vec){u * stretch, ground_height(u * stretch, v * stretch), v * stretch};
}

static void add_ground_face(sculpt *work, vec a, vec b, vec c)
{
    add_face(work, a, b, c, ground_color(vec_scale(vec_add(vec_add(a, b), c), 1.0 / 3)));
}

static epi_mesh *model_ground(epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    for (int row = 0; row < CELLS; row++) {
        for (int column = 0; column < CELLS; column++) {
            vec c[4] = {grid_point(column, row), grid_point(column, row + 1), grid_point(column + 1, row + 1),
                        grid_point(column + 1, row)};
            int first = vec_distance(c[0], c[2]) > vec_distance(c[1], c[3]);
            add_ground_face(&work, c[first], c[first + 1], c[first + 2]);
            add_ground_face(&work, c[first], c[first + 2], c[(first + 3) % 4]);
        }
    }
    return end_sculpt(&work);
}

// A sheet that reaches under the banks, paler where it is shallow.
static epi_mesh *model_water(epi_random *random)
{
    sculpt work = begin_sculpt(&solid_material, random);
    for (int row = -13; row < 13; row++) {
        for (int column = -16; column < 16; column++) {
            vec corners[4], colors[4];
            double nearest = INFINITY;
            for (int i = 0; i < 4; i++) {
                corners[i] = (vec){pond.x + column + (i > 1), WATER_LEVEL, pond.z + row + (i == 1 || i == 2)};
                double shore = shore_distance(corners[i].x, corners[i].z);
                colors[i] = vec_mix(rgb(0xa6e2cc), rgb(0x3fb4c0), ramp(0.3, -1.8, shore));
                colors[i] = vec_mix(colors[i], rgb(0x2c94c0), ramp(-1.5, -7, shore));
                colors[i] = vec_mix(colors[i], rgb(0xbfe8f2),
                                    0.45 * ramp(0.6, 0.95, noise(14, corners[i].x / 3, corners[i].z)));
                nearest = fmin(nearest, shore);
            }
            if (nearest > 1)
                continue;
            add_blade(&work, corners, colors);
            add_blade(&work, (vec[]){corners[0], corners[2], corners[3]}, (vec[]){colors[0], colors[2], colors[3]});
        }
    }
    return end_sculpt(&work);
}

void add_terrain(grove *g)
{
    g->ground_mesh = model_ground(&g->random);
    g->ground = add_part(g, EPI_NONE, keep_mesh(g, epi_mesh_copy(g->ground_mesh), "Ground"), (vec){0}, 0, "Ground");
    epi_part surface = EPI_PART_DEFAULTS;
    surface.type = EPI_PART_MESH;
    add_collider(g, g->ground, &surface);
    add_part(g, g->ground, keep_mesh(g, model_water(&g->random), "Water"), (vec){0}, 0, "Water");
}

vec on_ground(const grove *g, double x, double z)
{
    epi_mesh_hit hit = {0};
    epi_mesh_raycast(g->ground_mesh, (float[3]){(float)x, 200, (float)z}, (float[3]){0, -1, 0}, INFINITY, &hit);
    return (vec){x, hit.point[1], z};
}
