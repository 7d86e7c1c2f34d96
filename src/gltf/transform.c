// Affine transforms with double-precision positions, which cglm does not have.
#include "gltf/transform.h"

#include <cglm/cglm.h>

// The cosine between two axes past which they count as sheared.
#define SHEAR 1e-5

typedef struct axes {
    double column[3][3];
} axes;

static axes axes_of(const epi_transform *transform)
{
    axes result;
    for (int i = 0; i < 9; i++)
        result.column[i / 3][i % 3] = transform->basis[i];
    return result;
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(const double a[3], const double b[3], double result[3])
{
    for (int i = 0; i < 3; i++)
        result[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static axes axes_of_rotation(const float rotation[4])
{
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    double s = 2 / (x * x + y * y + z * z + w * w);
    return (axes){{{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
                   {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
                   {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)}}};
}

static void rotation_of_axes(const axes *turned, float rotation[4])
{
    mat3 matrix;
    for (int i = 0; i < 9; i++)
        matrix[i / 3][i % 3] = (float)turned->column[i / 3][i % 3];
    versor result;
    glm_mat3_quat(matrix, result);
    float factor = (result[3] < 0 ? -1.f : 1.f) / glm_quat_norm(result);
    for (int i = 0; i < 4; i++)
        rotation[i] = result[i] * factor + 0.f; // adding zero turns -0 into 0
}

epi_transform epi_transform_of_trs(const epi_trs *trs)
{
    epi_transform result;
    axes turned = axes_of_rotation(trs->rotation);
    memcpy(result.position, trs->translation, sizeof result.position);
    for (int i = 0; i < 9; i++)
        result.basis[i] = (float)(turned.column[i / 3][i % 3] * trs->scale[i / 3]);
    return result;
}

epi_transform epi_transform_of_pose(const epi_pose *pose)
{
    epi_trs trs = EPI_TRS_IDENTITY;
    memcpy(trs.translation, pose->position, sizeof trs.translation);
    memcpy(trs.rotation, pose->rotation, sizeof trs.rotation);
    return epi_transform_of_trs(&trs);
}

void epi_transform_point(const epi_transform *transform, const double point[3], double result[3])
{
    double x = point[0], y = point[1], z = point[2];
    const float *basis = transform->basis;
    for (int i = 0; i < 3; i++)
        result[i] = transform->position[i] + (basis[i] * x + basis[3 + i] * y + basis[6 + i] * z);
}

epi_transform epi_transform_multiply(const epi_transform *outer, const epi_transform *inner)
{
    epi_transform result;
    epi_transform_point(outer, inner->position, result.position);
    for (int column = 0; column < 9; column += 3) {
        double x = inner->basis[column], y = inner->basis[column + 1], z = inner->basis[column + 2];
        for (int i = 0; i < 3; i++)
            result.basis[column + i] = (float)(outer->basis[i] * x + outer->basis[3 + i] * y + outer->basis[6 + i] * z);
    }
    return result;
}

bool epi_transform_relative(const epi_transform *frame, const epi_transform *world, epi_transform *local)
{
    axes from = axes_of(frame), to = axes_of(world);
    double rows[3][3], offset[3], size = 1;
    for (int i = 0; i < 3; i++) {
        cross(from.column[(i + 1) % 3], from.column[(i + 2) % 3], rows[i]);
        offset[i] = world->position[i] - frame->position[i];
        size *= sqrt(dot(from.column[i], from.column[i]));
    }
    double volume = dot(rows[0], from.column[0]);
    if (!(fabs(volume) > 1e-9 * size) || size < 1e-40)
        return false;
    for (int i = 0; i < 3; i++) {
        local->position[i] = dot(rows[i], offset) / volume;
        for (int column = 0; column < 3; column++)
            local->basis[3 * column + i] = (float)(dot(rows[i], to.column[column]) / volume);
    }
    return true;
}

epi_transform epi_transform_in_pose(const epi_pose *frame, const epi_transform *world)
{
    epi_transform rigid = epi_transform_of_pose(frame), local = *world;
    epi_transform_relative(&rigid, world, &local);
    return local;
}

// Makes a vector a unit one at right angles to `other`, if that is given. False if nothing is left of it.
static bool straighten(double vector[3], const double *other)
{
    double before = dot(vector, vector), along = other ? dot(vector, other) : 0;
    for (int i = 0; other && i < 3; i++)
        vector[i] -= along * other[i];
    double after = dot(vector, vector);
    if (!(after > 1e-12 * before))
        return false;
    for (int i = 0; i < 3; i++)
        vector[i] /= sqrt(after);
    return true;
}

// The right-handed unit axes that follow y and z, or whichever columns have a length.
static axes upright_axes(const axes *given)
{
    axes result = {0};
    int found[2] = {0}, count = 0;
    for (int attempt = 0; attempt < 12 && count < 2; attempt++) {
        int axis = (attempt + 1) % 3;
        if (count == 1 && axis == found[0])
            continue;
        double *column = result.column[axis];
        for (int i = 0; i < 3; i++)
            column[i] = attempt < 3 ? given->column[axis][i] : i == (axis + attempt / 3 - 1) % 3;
        if (straighten(column, count ? result.column[found[0]] : NULL))
            found[count++] = axis;
    }
    int last = count == 2 ? 3 - found[0] - found[1] : 0;
    cross(result.column[(last + 1) % 3], result.column[(last + 2) % 3], result.column[last]);
    return result;
}

bool epi_transform_to_trs(const epi_transform *transform, epi_trs *trs)
{
    axes given = axes_of(transform), upright = upright_axes(&given);
    memcpy(trs->translation, transform->position, sizeof trs->translation);
    rotation_of_axes(&upright, trs->rotation);
    bool exact = true;
    for (int axis = 0; axis < 3; axis++) {
        double scale = dot(given.column[axis], upright.column[axis]);
        double square = dot(given.column[axis], given.column[axis]);
        exact &= square - scale * scale <= SHEAR * SHEAR * square;
        trs->scale[axis] = fabs(scale - 1) < 3e-7 ? 1 : (float)scale;
    }
    return exact;
}

epi_pose epi_transform_to_pose(const epi_transform *transform)
{
    epi_pose pose;
    axes given = axes_of(transform), upright = upright_axes(&given);
    memcpy(pose.position, transform->position, sizeof pose.position);
    rotation_of_axes(&upright, pose.rotation);
    return pose;
}

static void turn_columns(axes *matrix, int a, int b, double angle)
{
    for (int i = 0; i < 3; i++) {
        double x = matrix->column[a][i], y = matrix->column[b][i];
        matrix->column[a][i] = cos(angle) * x + sin(angle) * y;
        matrix->column[b][i] = cos(angle) * y - sin(angle) * x;
    }
}

// A singular value decomposition by Jacobi's method: turn pairs of columns until all are at right angles.
void epi_transform_split(const epi_transform *transform, epi_trs *outer, float inner_rotation[4])
{
    axes matrix = axes_of(transform), turn = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int step = 0; step < 24; step++) {
        int a = step % 3, b = (step + 1) % 3;
        double difference = dot(matrix.column[a], matrix.column[a]) - dot(matrix.column[b], matrix.column[b]);
        double overlap = dot(matrix.column[a], matrix.column[b]);
        double angle = overlap == 0 ? 0 : atan2(copysign(2, difference) * overlap, fabs(difference)) / 2;
        turn_columns(&matrix, a, b, angle);
        turn_columns(&turn, a, b, angle);
    }
    epi_transform straight = *transform;
    for (int i = 0; i < 9; i++)
        straight.basis[i] = (float)matrix.column[i / 3][i % 3];
    epi_transform_to_trs(&straight, outer);
    rotation_of_axes(&turn, inner_rotation);
    glm_vec3_negate(inner_rotation);
}

void epi_transform_to_matrix(const epi_transform *transform, float matrix[16])
{
    for (int column = 0; column < 4; column++) {
        for (int i = 0; i < 3; i++)
            matrix[4 * column + i] = column < 3 ? transform->basis[3 * column + i] : (float)transform->position[i];
        matrix[4 * column + 3] = column == 3 ? 1.f : 0.f;
    }
}

bool epi_transform_near(const epi_transform *a, const epi_transform *b)
{
    double size = 0, distance = 1;
    for (int i = 0; i < 9; i++)
        size = fmax(size, fabs((double)a->basis[i]));
    for (int i = 0; i < 3; i++)
        distance = fmax(distance, fabs(a->position[i]));
    bool near = true;
    for (int i = 0; i < 9; i++)
        near &= fabs((double)a->basis[i] - b->basis[i]) <= 2e-6 * size;
    for (int i = 0; i < 3; i++)
        near &= fabs(a->position[i] - b->position[i]) <= 2e-6 * distance;
    return near;
}
