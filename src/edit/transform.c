// Dropping to a surface, and transforms as numbers.
#include "edit/transform.h"

#include "edit/pick.h"
#include "edit/selection.h"
#include "edit/visibility.h"
#include "gltf/nodes.h"

#include <cglm/euler.h>
#include <cglm/quat.h>

// An origin this near the bottom, as a fraction of the height, is where the artist meant the model to stand.
#define FOOTING 0.15

// How far the item must rise, or NAN if nothing is above or below it.
static double rise_to_surface(const editor *e, edit_item item)
{
    edit_bounds bounds = EDIT_NO_BOUNDS;
    edit_add_bounds(e, item, &bounds);
    vec foot = edit_pivot(e, item);
    if (foot.y - bounds.min[1] > FOOTING * (bounds.max[1] - bounds.min[1]))
        foot.y = bounds.min[1];

    edit_ray ray = {{foot.x, (foot.y + bounds.max[1]) / 2, foot.z}, {{0, -1, 0}}};
    edit_hit hit;
    unsigned skip = EDIT_SURFACES | EDIT_SKIP_CARRIED;
    if (!edit_pick(e, ray, skip, &hit)) {
        ray.from.y += 1000;
        if (!edit_pick(e, ray, skip, &hit))
            return NAN;
    }
    return hit.point.y - foot.y;
}

bool edit_drop(editor *e, epi_error *error)
{
    if (!edit_check_unlocked(e, error))
        return false;
    g_autoptr(GArray) items = edit_selected_roots(e);
    g_autofree double *rises = g_new(double, items->len);
    bool any = false;
    for (guint i = 0; i < items->len; i++) {
        rises[i] = rise_to_surface(e, g_array_index(items, edit_item, i));
        any |= !isnan(rises[i]);
    }
    if (!any)
        return EPI_FAIL(error, "There is no surface below the selection");

    edit_begin(e, "Drop to Surface");
    bool ok = true;
    for (guint i = 0; ok && i < items->len; i++) {
        edit_item item = g_array_index(items, edit_item, i);
        epi_transform world = edit_world(e, item);
        world.position[1] += rises[i];
        ok = isnan(rises[i]) || edit_set_world(e, item, &world, error);
    }
    return edit_finish(e, ok, error);
}

static epi_trs read_trs(const editor *e, edit_item item)
{
    epi_trs trs;
    if (item.instance == EPI_NONE) {
        // Read from the file's own numbers where it has them: a matrix does not tell which axis is mirrored.
        epi_transform local = epi_document_local(e->document, item.node);
        epi_transform_to_trs(&local, &trs);
        const json_t *node = epi_document_item(e->document, EPI_LIST_NODES, item.node);
        const json_t *scale = json_object_get(node, "scale"), *rotation = json_object_get(node, "rotation");
        for (size_t i = 0; scale && i < 4; i++) {
            trs.rotation[i] = rotation ? (float)json_number_value(json_array_get(rotation, i)) : (float)(i == 3);
            if (i < 3)
                trs.scale[i] = (float)json_number_value(json_array_get(scale, i));
        }
        return trs;
    }
    uint32_t count;
    const epi_instance *instance = &epi_document_instances(e->document, item.node, &count)[item.instance];
    for (int i = 0; i < 3; i++)
        trs.translation[i] = instance->translation[i];
    memcpy(trs.rotation, instance->rotation, sizeof trs.rotation);
    memcpy(trs.scale, instance->scale, sizeof trs.scale);
    return trs;
}

static void write_trs(editor *e, edit_item item, const epi_trs *trs)
{
    if (item.instance == EPI_NONE) {
        epi_document_set_trs(e->document, item.node, trs);
        return;
    }
    uint32_t count;
    epi_instance instance = epi_document_instances(e->document, item.node, &count)[item.instance];
    for (int i = 0; i < 3; i++)
        instance.translation[i] = (float)trs->translation[i];
    memcpy(instance.rotation, trs->rotation, sizeof instance.rotation);
    memcpy(instance.scale, trs->scale, sizeof instance.scale);
    epi_document_set_instance(e->document, item.node, item.instance, &instance);
}

// cglm gives angles only in an order that has Y in the middle, where a plain turn past 90 degrees flips the others.
static void angles_of(const float rotation[4], double degrees[3])
{
    versor quaternion = {rotation[0], rotation[1], rotation[2], rotation[3]};
    glm_quat_normalize(quaternion);
    mat3 m;
    glm_quat_mat3(quaternion, m);
    float level = hypotf(m[2][0], m[2][2]);
    bool locked = level < 1e-3f;
    degrees[0] = glm_deg(atan2f(-m[2][1], level));
    degrees[1] = glm_deg(locked ? atan2f(-m[0][2], m[0][0]) : atan2f(m[2][0], m[2][2]));
    degrees[2] = locked ? 0 : glm_deg(atan2f(m[0][1], m[1][1]));
}

static void rotation_of(const double degrees[3], float rotation[4])
{
    vec3 angles;
    for (int i = 0; i < 3; i++)
        angles[i] = glm_rad((float)fmod(degrees[i], 360));
    mat4 matrix;
    glm_euler_yxz(angles, matrix);
    versor quaternion;
    glm_mat4_quat(matrix, quaternion);
    memcpy(rotation, quaternion, sizeof quaternion);
}

edit_placement edit_read_placement(const editor *e, edit_item item)
{
    epi_trs trs = read_trs(e, item);
    edit_placement placement;
    angles_of(trs.rotation, placement.channels[EDIT_ROTATION]);
    for (int i = 0; i < 3; i++) {
        placement.channels[EDIT_POSITION][i] = trs.translation[i];
        placement.channels[EDIT_SCALE][i] = trs.scale[i];
    }
    return placement;
}

bool edit_set_channel(editor *e, edit_channel channel, int axis, double value, epi_error *error)
{
    if (!(fabs(value) <= 1e9))
        return EPI_FAIL(error, "%g is too large; keep within a billion", value);
    if (channel == EDIT_SCALE && fabs(value) < 1e-6)
        return EPI_FAIL(error, "A scale of 0 would flatten it for good; use a small number instead");
    if (!edit_check_unlocked(e, error))
        return false;
    edit_begin(e, "Transform");
    for (guint i = 0; i < e->selection->len; i++) {
        edit_item item = g_array_index(e->selection, edit_item, i);
        epi_trs trs = read_trs(e, item);
        if (channel == EDIT_POSITION) {
            trs.translation[axis] = value;
        } else if (channel == EDIT_SCALE) {
            trs.scale[axis] = (float)value;
        } else {
            double degrees[3];
            angles_of(trs.rotation, degrees);
            degrees[axis] = value;
            rotation_of(degrees, trs.rotation);
        }
        write_trs(e, item, &trs);
    }
    return edit_finish(e, true, error);
}
