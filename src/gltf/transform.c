// Transforms as glTF nodes hold them, and as the core does: putting them together and taking them apart.
#include "gltf/transform.h"

#include "math/affine.h"

#include <cglm/cglm.h>

// The cosine between two axes past which they count as sheared.
#define SHEAR 1e-5

// An affine's basis, for code that picks an axis by its number.
typedef struct axes {
    vec column[3];
} axes;

static axes axes_of(const epi_transform *transform)
{
    affine m = affine_of_transform(transform);
    return (axes){{m.x, m.y, m.z}};
}

static epi_transform transform_of(affine m)
{
    epi_transform result;
    affine_store_transform(&m, &result);
    return result;
}

static void rotation_of_axes(const axes *turned, float rotation[4])
{
    mat3 matrix;
    for (int axis = 0; axis < 3; axis++)
        vec_store_floats(turned->column[axis], matrix[axis]);
    versor result;
    glm_mat3_quat(matrix, result);
    float factor = (result[3] < 0 ? -1.f : 1.f) / glm_quat_norm(result);
    for (int i = 0; i < 4; i++)
        rotation[i] = result[i] * factor + 0.f; // adding zero turns -0 into 0
}

epi_transform epi_transform_of_trs(const epi_trs *trs)
{
    affine m = rigid_of(vec_of(trs->translation), trs->rotation);
    return transform_of((affine){vec_scale(m.x, trs->scale[0]), vec_scale(m.y, trs->scale[1]),
                                 vec_scale(m.z, trs->scale[2]), m.position});
}

epi_transform epi_transform_of_pose(const epi_pose *pose)
{
    return transform_of(affine_of_pose(pose));
}

epi_transform epi_transform_multiply(const epi_transform *outer, const epi_transform *inner)
{
    affine a = affine_of_transform(outer), b = affine_of_transform(inner);
    return transform_of(affine_multiply(&a, &b));
}

bool epi_transform_relative(const epi_transform *frame, const epi_transform *world, epi_transform *local)
{
    affine from = affine_of_transform(frame), to = affine_of_transform(world), inverse;
    // Subtracting first keeps the precision of two that are near each other and far from the origin.
    to.position = vec_sub(to.position, from.position);
    from.position = (vec){0, 0, 0};
    if (vec_length(from.x) * vec_length(from.y) * vec_length(from.z) < 1e-40 || !affine_invert(&from, &inverse))
        return false;
    *local = transform_of(affine_multiply(&inverse, &to));
    return true;
}

epi_transform epi_transform_in_pose(const epi_pose *frame, const epi_transform *world)
{
    epi_transform rigid = epi_transform_of_pose(frame), local = *world;
    epi_transform_relative(&rigid, world, &local);
    return local;
}

// Makes a vector a unit one at right angles to `other`, if that is given. False if nothing is left of it.
static bool straighten(vec *vector, const vec *other)
{
    vec rest = other ? vec_flatten(*vector, *other) : *vector;
    if (!(vec_dot(rest, rest) > 1e-12 * vec_dot(*vector, *vector)))
        return false;
    *vector = vec_unit(rest);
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
        int stand_in = (axis + attempt / 3 - 1) % 3;
        result.column[axis] = attempt < 3 ? given->column[axis] : (vec){stand_in == 0, stand_in == 1, stand_in == 2};
        if (straighten(&result.column[axis], count ? &result.column[found[0]] : NULL))
            found[count++] = axis;
    }
    int last = count == 2 ? 3 - found[0] - found[1] : 0;
    result.column[last] = vec_cross(result.column[(last + 1) % 3], result.column[(last + 2) % 3]);
    return result;
}

bool epi_transform_to_trs(const epi_transform *transform, epi_trs *trs)
{
    axes given = axes_of(transform), upright = upright_axes(&given);
    memcpy(trs->translation, transform->position, sizeof trs->translation);
    rotation_of_axes(&upright, trs->rotation);
    bool exact = true;
    for (int axis = 0; axis < 3; axis++) {
        double scale = vec_dot(given.column[axis], upright.column[axis]);
        double square = vec_dot(given.column[axis], given.column[axis]);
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
    vec x = matrix->column[a], y = matrix->column[b];
    matrix->column[a] = vec_step(vec_scale(x, cos(angle)), y, sin(angle));
    matrix->column[b] = vec_step(vec_scale(y, cos(angle)), x, -sin(angle));
}

// A singular value decomposition by Jacobi's method: turn pairs of columns until all are at right angles.
void epi_transform_split(const epi_transform *transform, epi_trs *outer, float inner_rotation[4])
{
    axes matrix = axes_of(transform), turn = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int step = 0; step < 24; step++) {
        int a = step % 3, b = (step + 1) % 3;
        double difference = vec_dot(matrix.column[a], matrix.column[a]) - vec_dot(matrix.column[b], matrix.column[b]);
        double overlap = vec_dot(matrix.column[a], matrix.column[b]);
        double angle = overlap == 0 ? 0 : atan2(copysign(2, difference) * overlap, fabs(difference)) / 2;
        turn_columns(&matrix, a, b, angle);
        turn_columns(&turn, a, b, angle);
    }
    epi_transform straight =
        transform_of((affine){matrix.column[0], matrix.column[1], matrix.column[2], vec_of(transform->position)});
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
