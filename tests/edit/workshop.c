// Models and levels for the editor's tests.
#include "edit/workshop.h"

#include "author/save.h"
#include "edit/palette/source.h"
#include "edit/rig.h"
#include "edit/setting.h"
#include "edit/split.h"
#include "gltf/art.h"
#include "gltf/nodes.h"
#include "mesh/primitives.h"

epi_error why;

static epi_mesh *box_at(float x, float y, float z, const float half_extents[3], const epi_material *material)
{
    epi_mesh *box = epi_mesh_box(half_extents, material);
    epi_mesh_transform(box, (const float[]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1});
    return box;
}

const char *palm_path(void)
{
    static const epi_material wood = {.color = {0.3f, 0.15f, 0.05f, 1}}, leaf = {.color = {0.1f, 0.5f, 0.1f, 1}};
    static const float along_x[] = {0.9f, 0.02f, 0.15f}, along_z[] = {0.15f, 0.02f, 0.9f};
    epi_mesh *parts[] = {box_at(0, 2, 0, (const float[]){0.2f, 2, 0.2f}, &wood), box_at(1.1f, 3.9f, 0, along_x, &leaf),
                         box_at(0, 3.9f, 1.1f, along_z, &leaf), box_at(-1.1f, 3.9f, 0, along_x, &leaf),
                         box_at(0, 3.9f, -1.1f, along_z, &leaf)};
    g_autoptr(epi_mesh) mesh = epi_mesh_merge((const epi_mesh *const *)parts, NULL, G_N_ELEMENTS(parts));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        epi_mesh_free(parts[i]);
    epi_mesh_transform(mesh, (const float[]){0.01f, 0, 0, 0, 0, 0, 0.01f, 0, 0, -0.01f, 0, 0, 0, 0, 0, 1});

    g_autoptr(epi_document) document = epi_document_new(NULL);
    epi_document_add_material(document, &wood, "Wood");
    epi_document_add_material(document, &leaf, "Leaf");
    uint32_t node = epi_document_add_node(document, epi_document_add_node(document, EPI_NONE, "RootNode"), "Mesh");
    epi_document_set_mesh(document, node, epi_document_add_mesh(document, mesh, NULL));
    epi_document_set_trs(document, node,
                         &(epi_trs){.rotation = {-0.70710678f, 0, 0, 0.70710678f}, .scale = {100, 100, 100}});
    must(epi_document_save(document, scratch_path("Palm.glb"), &why));
    return scratch_path("Palm.glb");
}

const char *box_path(const char *name, float width, float height, float depth)
{
    static const epi_material red = {.color = {0.8f, 0.05f, 0.05f, 1}};
    g_autoptr(epi_mesh) mesh = box_at(0, height / 2, 0, (const float[]){width / 2, height / 2, depth / 2}, &red);
    g_autoptr(epi_document) document = epi_document_new(NULL);
    epi_document_set_mesh(document, epi_document_add_node(document, EPI_NONE, NULL),
                          epi_document_add_mesh(document, mesh, NULL));
    must(epi_document_save(document, scratch_path(name), &why));
    return scratch_path(name);
}

const char *berry_path(void)
{
    return box_path("Berry.glb", 0.2f, 0.2f, 0.2f);
}

const edit_model *import(editor *e, const char *path)
{
    must(edit_import(e, path, false, &why));
    return e->chosen;
}

editor *open_level(const char *path)
{
    editor *e = edit_open(path, NULL, &why);
    must(e);
    return e;
}

editor *rigged_palm(void)
{
    editor *e = open_level(NULL);
    const edit_model *palm = import(e, palm_path());
    must(edit_add_ground(e, &why));
    place(e, palm, 0, 0, 0);
    must(edit_split(e, EDIT_SPLIT_CONNECTED, &why));
    must(edit_join(e, node_named(e, "Wood"), &why));
    select_named(e, "Wood");
    must(edit_set_setting(e, EPI_KEY_BREAK, &(epi_key_value){.given = true, .number = EPI_BREAK_CUT}, &why));
    return e;
}

uint32_t node_named(const editor *e, const char *name)
{
    g_autoptr(GArray) nodes = edit_level_nodes(e);
    for (guint i = 0; i < nodes->len; i++) {
        if (strcmp(edit_name(e, g_array_index(nodes, uint32_t, i)), name) == 0)
            return g_array_index(nodes, uint32_t, i);
    }
    fail_msg("there is no node \"%s\"", name);
    abort();
}

void select_named(editor *e, const char *name)
{
    edit_select_node(e, node_named(e, name));
}

uint32_t place(editor *e, const edit_model *model, double x, double y, double z)
{
    must(edit_place(e, model, (vec){x, y, z}, EPI_NONE, &why));
    return g_array_index(e->selection, edit_item, 0).node;
}

edit_ray ray_down(double x, double z)
{
    return (edit_ray){{x, 50, z}, {{0, -1, 0}}};
}

GArray *mix_of(const edit_model *model, const edit_brush *brush)
{
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(edit_species)), &(edit_species){model, *brush}, 1);
}

GArray *places_of(const editor *e, const char *name)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(vec));
    uint32_t node = node_named(e, name), count;
    epi_document_instances(e->document, node, &count);
    for (uint32_t i = 0; i < count; i++)
        g_array_append_vals(places, edit_world(e, (edit_item){node, i}).position, 1);
    return places;
}

size_t sweep(editor *e, const edit_brush *brush, const edit_model *model, bool erasing, edit_ray from, edit_ray to)
{
    g_autoptr(GArray) mix = mix_of(model, brush);
    return sweep_mix(e, mix, erasing, from, to);
}

size_t sweep_mix(editor *e, GArray *mix, bool erasing, edit_ray from, edit_ray to)
{
    edit_stroke *stroke = edit_begin_stroke(e, mix, erasing);
    for (int i = 0; i <= 8; i++) {
        edit_ray ray = {edit_along(from.from, edit_between(from.from, to.from), i / 8.0), from.direction};
        must(edit_stroke_to(stroke, ray, &why));
    }
    size_t count = edit_stroke_count(stroke);
    must(edit_end_stroke(stroke, true, &why));
    return count;
}

const char *carrier_of(const editor *e, edit_item item)
{
    epi_body_state body;
    epi_decor decor = edit_decor(e, item);
    require(epi_has_decor(e->world, decor));
    if (epi_read_body(e->world, edit_read_decor(e, decor).body, &body, sizeof body) != EPI_OK)
        return "";
    return edit_name(e, EPI_USER_NODE(body.user));
}

GBytes *encoded(const editor *e)
{
    GBytes *bytes = epi_document_encode(e->document, true, &why);
    must(bytes);
    return bytes;
}

void assert_same_place(epi_transform actual, epi_transform expected)
{
    for (int i = 0; i < 3; i++)
        assert_near(actual.position[i], expected.position[i], 1e-3);
    for (int i = 0; i < 9; i++)
        assert_near(actual.basis[i], expected.basis[i],
                    1e-3 * glms_vec3_norm(edit_vector_of(&expected.basis[i - i % 3])));
}
