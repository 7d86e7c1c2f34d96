// Reading and writing settings.
#include "edit/setting.h"

#include "author/rig.h"
#include "edit/rig.h"

static bool is_spring_key(epi_key key)
{
    return key == EPI_KEY_STIFFNESS || key == EPI_KEY_DAMPING;
}

static bool is_from_extension(const editor *e, uint32_t node)
{
    return edit_body(e, node) != EPI_NONE && !edit_has_key(e, node, EPI_KEY_BODY);
}

// The joint of a node if a physics extension describes it, or else NULL.
static const epi_level_joint *extension_joint(const editor *e, uint32_t node)
{
    const epi_level_joint *joint = edit_joint(e, node);
    return joint && !edit_has_key(e, joint->node, EPI_KEY_JOINT) ? joint : NULL;
}

static bool read_spring(const editor *e, uint32_t node, epi_key key, epi_key_value *value)
{
    const epi_level_joint *joint = edit_joint(e, node);
    for (uint32_t i = 0; joint && i < joint->limit_count; i++) {
        if (isfinite(joint->limits[i].stiffness)) {
            value->number = key == EPI_KEY_STIFFNESS ? joint->limits[i].stiffness : joint->limits[i].damping;
            value->given |= extension_joint(e, node) != NULL;
            return true;
        }
    }
    return value->given;
}

static bool has_body_above(const editor *e, uint32_t node)
{
    const epi_level_node *parent = epi_level_node_at(e->level, epi_document_parent(e->document, node));
    return parent && parent->used && parent->body != EPI_NONE;
}

static bool read_body_setting(const editor *e, uint32_t node, const epi_level_body *body, epi_key key,
                              epi_key_value *value)
{
    switch (key) {
    case EPI_KEY_BODY:
        *value = (epi_key_value){.given = true, .number = body->motion};
        return true;
    case EPI_KEY_MASS:
        *value = (epi_key_value){.given = body->has_mass, .number = body->mass};
        return body->motion == EPI_MOTION_DYNAMIC || body->has_mass;
    case EPI_KEY_SURFACE:
        return false;
    case EPI_KEY_COLLIDER:
        return body->surface_count > 0;
    case EPI_KEY_JOINT:
        return body->motion == EPI_MOTION_DYNAMIC && has_body_above(e, node) && !extension_joint(e, node);
    case EPI_KEY_STRENGTH:
    case EPI_KEY_IMPACT_SPEED:
        return body->break_mode != EPI_BREAK_NONE;
    case EPI_KEY_CELLS:
        return body->break_mode == EPI_BREAK_SHATTER || body->break_mode == EPI_BREAK_CHIP;
    case EPI_KEY_INTERIOR:
        return body->break_mode != EPI_BREAK_NONE && body->break_mode != EPI_BREAK_VANISH;
    case EPI_KEY_ASLEEP:
        return body->motion == EPI_MOTION_DYNAMIC;
    default:
        return epi_key_about(key)->subjects & epi_level_subjects(e->level, node);
    }
}

bool edit_read_setting(const editor *e, uint32_t node, epi_key key, epi_key_value *value)
{
    const epi_key_info *info = epi_key_about(key);
    // A node that the level leaves out may have any value.
    if (!epi_document_key(e->document, node, key, value, NULL))
        *value = (epi_key_value){0};
    if (!value->given && info->otherwise)
        value->number = NAN;
    for (int i = 0; !value->given && i < 3; i++)
        value->vector[i] = key == EPI_KEY_WIND_DIRECTION ? epi_level_about(e->level)->wind->direction[i]
                                                         : (float)(key == EPI_KEY_TINT);
    if (!value->given && info->type == EPI_KEY_TYPE_RANGE) {
        value->vector[0] = key == EPI_KEY_SCALE ? 1 : key == EPI_KEY_SLOPE ? 0 : -1e4f;
        value->vector[1] = key == EPI_KEY_SCALE ? 1 : key == EPI_KEY_SLOPE ? 180 : 1e4f;
    }
    if (key == EPI_KEY_PREFAB || key == EPI_KEY_COPY || key == EPI_KEY_SHEAR || key == EPI_KEY_SOIL ||
        key == EPI_KEY_COVER_STATE)
        return false;
    if (node == EPI_NONE)
        return info->subjects & EPI_ON_SCENE;
    if (key == EPI_KEY_KEEP_OUT || key == EPI_KEY_WIDTH)
        return value->given || epi_level_subjects(e->level, node) & EPI_ON_KEEP_OUT;
    if (is_spring_key(key))
        return read_spring(e, node, key, value);
    const epi_level_body *body = epi_level_body_at(e->level, edit_body(e, node));
    if (body)
        return read_body_setting(e, node, body, key, value) || value->given;
    if (value->given || key == EPI_KEY_IGNORE)
        return true;
    if (key == EPI_KEY_BODY) {
        const epi_level_rider *rider = edit_rider(e, node);
        return rider && rider->model && !epi_document_is_instanced(e->document, node);
    }
    bool needs_body = key == EPI_KEY_COLLIDER || key == EPI_KEY_MASS || key == EPI_KEY_JOINT || key == EPI_KEY_BREAK;
    return !needs_body && info->subjects & epi_level_subjects(e->level, node);
}

static bool write_extension_spring(editor *e, const epi_level_joint *old, epi_key key, const epi_key_value *value,
                                   epi_error *error)
{
    int connected;
    const json_t *node = epi_document_item(e->document, EPI_LIST_NODES, old->node);
    if (json_unpack((json_t *)node, "{s:{s:{s:{s:i}}}}", "extensions", "KHR_physics_rigid_bodies", "joint",
                    "connectedNode", &connected) != 0)
        return EPI_FAIL(error, "The joint \"%s\" is written as OMI_physics_joint; remove it and join the body again",
                        edit_name(e, old->node));
    if (!value->given)
        return EPI_FAIL(error, "The joint \"%s\" has no default; give a number", edit_name(e, old->node));
    g_autofree epi_level_limit *limits = g_memdup2(old->limits, old->limit_count * sizeof *limits);
    for (uint32_t i = 0; i < old->limit_count; i++) {
        if (isfinite(limits[i].stiffness))
            *(key == EPI_KEY_STIFFNESS ? &limits[i].stiffness : &limits[i].damping) = (float)value->number;
    }
    epi_level_joint joint = *old;
    joint.limits = limits;
    epi_document_set_joint(e->document, joint.node, (uint32_t)connected, &joint);
    return true;
}

static bool write_setting(editor *e, uint32_t node, epi_key key, const epi_key_value *value, epi_error *error)
{
    if (key == EPI_KEY_BODY && value->given)
        return edit_set_motion(e, node, (epi_level_motion)value->number, error);
    if (key == EPI_KEY_BODY) {
        edit_clear_body(e, node);
        return edit_check_key_gone(e, node, key, error);
    }
    if (is_spring_key(key) && extension_joint(e, node))
        return write_extension_spring(e, extension_joint(e, node), key, value, error);
    if (key == EPI_KEY_MASS && is_from_extension(e, node) && !edit_has_key(e, node, key)) {
        epi_level_body body = *epi_level_body_at(e->level, edit_body(e, node));
        body.has_mass = value->given;
        body.mass = (float)value->number;
        body.has_inertia = false;
        epi_document_set_body(e->document, node, &body);
        return true;
    }
    if (key == EPI_KEY_BREAK && value->given && value->number != EPI_BREAK_NONE && value->number != EPI_BREAK_CHIP)
        edit_fit_collider(e, node);
    // A fitted collider takes the place of all that the body had.
    if (key == EPI_KEY_COLLIDER && value->given)
        edit_clear_colliders(e, node);
    epi_document_set_key(e->document, node, key, value);
    if (value->given)
        return true;
    // A switch that the mesh sets is put back on the node.
    if (epi_key_about(key)->type == EPI_KEY_TYPE_BOOLEAN && edit_has_key(e, node, key)) {
        epi_document_set_number(e->document, node, key, epi_key_about(key)->fallback);
        return true;
    }
    return edit_check_key_gone(e, node, key, error);
}

static bool check_range(const epi_key_info *info, const epi_key_value *value, epi_error *error)
{
    if (!value->given || info->type == EPI_KEY_TYPE_BOOLEAN || info->type == EPI_KEY_TYPE_CHOICE ||
        info->type == EPI_KEY_TYPE_NAME)
        return true;
    for (int i = 0; i < 3; i++) {
        double number = epi_key_components(info) > 0 ? value->vector[i % epi_key_components(info)] : value->number;
        if (!(number >= info->min && number <= info->max && isfinite(number)))
            return EPI_FAIL(error, "%s is %g; use %g to %g", info->label, number, info->min, info->max);
    }
    if (info->type == EPI_KEY_TYPE_RANGE && value->vector[0] > value->vector[1])
        return EPI_FAIL(error, "%s is from %g to %g; put the lower first", info->label, value->vector[0],
                        value->vector[1]);
    if (info->type == EPI_KEY_TYPE_COUNT && value->number != floor(value->number))
        return EPI_FAIL(error, "%s is %g; use a whole number", info->label, value->number);
    return true;
}

bool edit_set_setting(editor *e, epi_key key, const epi_key_value *value, epi_error *error)
{
    if (!check_range(epi_key_about(key), value, error))
        return false;
    edit_begin(e, epi_key_about(key)->label);
    if (e->selection->len == 0 && epi_key_about(key)->subjects & EPI_ON_SCENE)
        epi_document_set_key(e->document, EPI_NONE, key, value);
    bool ok = true;
    for (guint i = 0; ok && i < e->selection->len; i++) {
        const edit_item *item = &g_array_index(e->selection, edit_item, i);
        epi_key_value old;
        if ((i == 0 || item[-1].node != item->node) && edit_read_setting(e, item->node, key, &old))
            ok = write_setting(e, item->node, key, value, error);
    }
    return edit_finish(e, ok, error);
}
