// Volume, centre and inertia: of surfaces, of primitives, and of solids put together.
#include "mesh/mass.h"

#include "mesh/triangle.h"

// Adds the inertia of a point mass.
static void add_inertia(double inertia[9], vec offset, double mass)
{
    double r[3] = {offset.x, offset.y, offset.z};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            inertia[3 * column + row] += mass * ((row == column ? vec_dot(offset, offset) : 0) - r[row] * r[column]);
}

static epi_mass empty_at(vec center)
{
    return (epi_mass){.center = {center.x, center.y, center.z}};
}

// --- Surfaces ---

// The integrals of a solid about one point.
typedef struct sums {
    double volume, inertia[9];
    vec moment;
} sums;

// A triangle has 3 corners, and a tetrahedron a fourth at the origin. Either has the second moments of equal point
// masses at its corners and at their sum.
static void add_simplex(sums *total, const vec corners[3], double corner_count, double volume)
{
    vec sum = vec_add(vec_add(corners[0], corners[1]), corners[2]);
    double each = volume / (corner_count * (corner_count + 1));
    total->volume += volume;
    total->moment = vec_step(total->moment, sum, volume / corner_count);
    for (size_t i = 0; i < 3; i++)
        add_inertia(total->inertia, corners[i], each);
    add_inertia(total->inertia, sum, each);
}

static epi_mass about_center(sums total, vec apex)
{
    if (total.volume == 0)
        return empty_at(apex);
    vec offset = vec_scale(total.moment, 1 / total.volume);
    add_inertia(total.inertia, offset, -total.volume);
    epi_mass mass = empty_at(vec_add(apex, offset));
    mass.volume = fabs(total.volume);
    for (int i = 0; i < 9; i++)
        mass.inertia[i] = total.volume < 0 ? -total.inertia[i] : total.inertia[i];
    return mass;
}

static void load_corners(const float *points, const uint32_t indices[3], vec apex, vec corners[3])
{
    for (size_t i = 0; i < 3; i++)
        corners[i] = vec_sub(vec_of_floats(&points[3 * (size_t)indices[i]]), apex);
}

epi_mass epi_enclosed_mass(const float *points, const uint32_t *indices, size_t triangle_count, vec apex)
{
    sums total = {0};
    for (size_t t = 0; t < triangle_count; t++) {
        vec corners[3];
        load_corners(points, &indices[3 * t], apex, corners);
        add_simplex(&total, corners, 4, vec_dot(corners[0], vec_cross(corners[1], corners[2])) / 6);
    }
    return about_center(total, apex);
}

epi_mass epi_sheet_mass(const float *points, const uint32_t *indices, size_t triangle_count, vec apex, double thickness)
{
    sums total = {0};
    for (size_t t = 0; t < triangle_count; t++) {
        vec corners[3];
        load_corners(points, &indices[3 * t], apex, corners);
        double area = vec_length(vec_cross(vec_sub(corners[1], corners[0]), vec_sub(corners[2], corners[0]))) / 2;
        add_simplex(&total, corners, 3, area * thickness);
    }
    return about_center(total, apex);
}

static epi_mass measure(const float *points, size_t point_count, const uint32_t *indices, size_t triangle_count)
{
    vec low = point_count ? vec_of_floats(points) : (vec){0}, high = low;
    for (size_t i = 1; i < point_count; i++) {
        low = vec_min(low, vec_of_floats(&points[3 * i]));
        high = vec_max(high, vec_of_floats(&points[3 * i]));
    }
    vec middle = vec_mix(low, high, 0.5);
    epi_mass mass = epi_enclosed_mass(points, indices, triangle_count, middle);
    if (!(mass.volume > 1e-12 * pow(vec_distance(low, high), 3)))
        return empty_at(middle);
    // The sums of a very open mesh can put the centre anywhere.
    vec_store(vec_min(vec_max(vec_of(mass.center), low), high), mass.center);
    return mass;
}

epi_mass epi_mesh_mass(const epi_mesh *mesh)
{
    g_autofree float *points = epi_mesh_points(mesh);
    return measure(points, mesh->vertex_count, mesh->indices, mesh->index_count / 3);
}

double epi_mesh_volume(const epi_mesh *mesh)
{
    const vec middle = vec_mix(vec_of_floats(mesh->min), vec_of_floats(mesh->max), 0.5);
    double sum = 0;
    for (size_t t = 0; t < mesh->index_count / 3; t++) {
        const epi_triangle triangle = epi_mesh_triangle(mesh, t);
        sum += vec_dot(epi_triangle_cross(&triangle), vec_sub(triangle.corners[0], middle));
    }
    return fabs(sum) / 6;
}

epi_mass epi_hull_mass(const epi_hull *hull)
{
    return measure(hull->points, hull->point_count, hull->indices, hull->triangle_count);
}

// --- Primitives ---

// From the integrals of x², y² and z² over it.
static epi_mass symmetric(double volume, vec squares)
{
    return (epi_mass){
        .volume = volume,
        .inertia = {[0] = squares.y + squares.z, [4] = squares.x + squares.z, [8] = squares.x + squares.y}};
}

epi_mass epi_box_mass(vec half)
{
    double volume = 8 * half.x * half.y * half.z;
    return symmetric(volume, vec_scale((vec){half.x * half.x, half.y * half.y, half.z * half.z}, volume / 3));
}

epi_mass epi_cylinder_mass(double radius, double half_height)
{
    double volume = 2 * G_PI * radius * radius * half_height, across = volume * radius * radius / 4;
    return symmetric(volume, (vec){across, volume * half_height * half_height / 3, across});
}

epi_mass epi_capsule_mass(double radius, double half_height)
{
    const double r = radius, h = half_height, tube = 2 * G_PI * r * r * h, ball = 4 * G_PI * r * r * r / 3;
    double across = tube * r * r / 4 + ball * r * r / 5;
    double along = tube * h * h / 3 + ball * (h * h + 0.75 * h * r + r * r / 5);
    return symmetric(tube + ball, (vec){across, along, across});
}

// --- Tensors ---

static affine tensor_of(const epi_mass *mass)
{
    return (affine){vec_of(mass->inertia), vec_of(mass->inertia + 3), vec_of(mass->inertia + 6), {0, 0, 0}};
}

// Sylvester's criterion, on the integral of x xᵀ.
bool epi_mass_is_possible(const epi_mass *mass)
{
    const affine inertia = tensor_of(mass);
    const double half_trace = (inertia.x.x + inertia.y.y + inertia.z.z) / 2;
    const affine spread = {vec_sub((vec){half_trace, 0, 0}, inertia.x),
                           vec_sub((vec){0, half_trace, 0}, inertia.y),
                           vec_sub((vec){0, 0, half_trace}, inertia.z),
                           {0, 0, 0}};
    return spread.x.x > 0 && spread.x.x * spread.y.y > spread.x.y * spread.x.y && affine_determinant(&spread) > 0;
}

// The parallel axis theorem.
void epi_mass_add(epi_mass *whole, const epi_mass *part, const affine *place)
{
    if (!(part->volume > 0))
        return;
    const affine own = tensor_of(part), back = rigid_local(place, &AFFINE_IDENTITY);
    const affine half_turned = affine_multiply(place, &own), turned = affine_multiply(&half_turned, &back);
    const affine before = tensor_of(whole);
    vec_store(vec_add(before.x, turned.x), whole->inertia);
    vec_store(vec_add(before.y, turned.y), whole->inertia + 3);
    vec_store(vec_add(before.z, turned.z), whole->inertia + 6);

    const vec apart = vec_sub(affine_point(place, vec_of(part->center)), vec_of(whole->center));
    const double fraction = part->volume / (whole->volume + part->volume);
    add_inertia(whole->inertia, apart, whole->volume * fraction);
    vec_store(vec_step(vec_of(whole->center), apart, fraction), whole->center);
    whole->volume += part->volume;
}

static void turn_pair(double *a, double *b, double angle)
{
    const double was = *a;
    *a = cos(angle) * was - sin(angle) * *b;
    *b = sin(angle) * was + cos(angle) * *b;
}

// Jacobi's eigenvalue method. Each step takes the smaller of the two turns that would do, so that the axes stay
// near those of the solid's frame.
vec epi_principal_moments(const epi_mass *mass, affine *axes)
{
    double m[3][3], columns[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    memcpy(m, mass->inertia, sizeof m);
    for (int step = 0; step < 32; step++) {
        int p = 0, q = fabs(m[0][2]) > fabs(m[0][1]) ? 2 : 1;
        if (fabs(m[1][2]) > fabs(m[p][q])) {
            p = 1;
            q = 2;
        }
        if (!(fabs(m[p][q]) > 1e-12 * fabs(m[0][0] + m[1][1] + m[2][2])))
            break;
        const double difference = m[q][q] - m[p][p];
        const double angle = atan2(copysign(2, difference) * m[p][q], fabs(difference)) / 2;
        for (int i = 0; i < 3; i++) {
            turn_pair(&m[p][i], &m[q][i], angle);
            turn_pair(&columns[p][i], &columns[q][i], angle);
        }
        for (int i = 0; i < 3; i++)
            turn_pair(&m[i][p], &m[i][q], angle);
    }
    *axes = (affine){vec_of(columns[0]), vec_of(columns[1]), vec_of(columns[2]), {0, 0, 0}};
    return (vec){m[0][0], m[1][1], m[2][2]};
}
