// The epi_ keys of a node's or a scene's extras: what each means, and reading and writing them.
#include "gltf/change.h"
#include "gltf/limit.h"
#include "gltf/nodes.h"
#include "level/settings.h"

#include <math.h>

#define RIDERS (EPI_ON_DECOR | EPI_ON_MARKER | EPI_ON_KINEMATIC | EPI_ON_COVER)
#define DRAWN (EPI_ON_DECOR | EPI_ON_SURFACE | EPI_ON_COVER)
#define BOOLEAN .unit = "", .type = EPI_KEY_TYPE_BOOLEAN, .max = 1
#define NUMBER(in, low, high) .unit = (in), .type = EPI_KEY_TYPE_NUMBER, .min = (low), .max = (high)
#define VECTOR(low, high) .unit = "", .type = EPI_KEY_TYPE_VECTOR, .min = (low), .max = (high)
#define RANGE(in, low, high) .unit = (in), .type = EPI_KEY_TYPE_RANGE, .min = (low), .max = (high)
#define CHOICE(list) .unit = "", .type = EPI_KEY_TYPE_CHOICE, .choices = (list)
#define LARGE EPI_MAX_NUMBER

static const char *const attachments[] = {"parent", "nearest", NULL};
static const char *const details[] = {"auto", "mesh", "none", NULL};
static const char *const policies[] = {"delete", "stay", "fall", NULL};
static const char *const breaks[] = {"none", "cut", "shatter", "pieces", "vanish", "chip", NULL};
static const char *const motions[] = {"static", "kinematic", "dynamic", NULL};
static const char *const fits[] = {"hull", "mesh", "box", "sphere", "capsule", "fit", NULL};
static const char *const clearings[] = {"path", "area", NULL};
static const char *const joins[] = {"fixed", "spring", NULL};

static const epi_key_info keys[EPI_KEY_COUNT] = {
    [EPI_KEY_ATTACH] = {"epi_attach", "Attach to", "Ride the parent, or the nearest body at or below the parent.",
                        CHOICE(attachments), .subjects = RIDERS | EPI_ON_EMPTY},
    [EPI_KEY_ANCHOR] = {"epi_anchor", "Anchor", "The point of the mesh that gaps are measured and sway bends from.",
                        VECTOR(-LARGE, LARGE), .subjects = DRAWN,
                        .otherwise = "the origin, clamped into the mesh's bounds"},
    [EPI_KEY_REACH] = {"epi_reach", "Reach", "How much a break may add to its gap before it is lost.",
                       NUMBER("m", 0, LARGE), .subjects = RIDERS | EPI_ON_JOINT, .fallback = 0.25},
    [EPI_KEY_ORPHAN] = {"epi_orphan", "When orphaned", "What it does when a break leaves no piece in reach.",
                        CHOICE(policies), .subjects = RIDERS},
    [EPI_KEY_SWAY] = {"epi_sway", "Sway", "How much it bends in the wind, from rigid to grass.", NUMBER("", 0, 1),
                      .subjects = DRAWN},
    [EPI_KEY_VIEW_DISTANCE] = {"epi_view_distance", "View distance", "It thins out towards this distance.",
                               NUMBER("m", 0, LARGE), .subjects = EPI_ON_DECOR | EPI_ON_COVER,
                               .otherwise = "unlimited; 60 for cover"},
    [EPI_KEY_LOD] = {"epi_lod", "Levels of detail", "Coarser meshes and an impostor, meshes alone, or full detail.",
                     CHOICE(details), .subjects = DRAWN},
    [EPI_KEY_VERTEX_COLORS] = {"epi_vertex_colors", "Vertex colours", "Off where they hold data, such as wind weights.",
                               BOOLEAN, .subjects = DRAWN, .fallback = 1},
    [EPI_KEY_SURFACE] = {"epi_surface", "Surface", "This mesh is part of its body, and is cut with it.", BOOLEAN,
                         .subjects = EPI_ON_DECOR | EPI_ON_SURFACE},
    [EPI_KEY_DIVIDE] = {"epi_divide", "Divide", "A break may share its loose parts among the pieces.", BOOLEAN,
                        .subjects = EPI_ON_DECOR, .otherwise = "if it is over 1 m across"},
    [EPI_KEY_TINT] = {"epi_tint", "Tint", "An sRGB colour that multiplies its own.", VECTOR(0, 1),
                      .subjects = DRAWN | EPI_ON_COPY, .otherwise = "white"},
    [EPI_KEY_PHASE] = {"epi_phase", "Sway phase", "Where in its swing it starts.", NUMBER("turns", 0, 1),
                       .subjects = EPI_ON_DECOR | EPI_ON_SURFACE | EPI_ON_COPY, .otherwise = "one of its own"},
    [EPI_KEY_RANK] = {"epi_rank", "Thinning rank", "At 0 it is seen to its whole view distance; at 1 it goes first.",
                      NUMBER("", 0, 1), .subjects = EPI_ON_DECOR, .otherwise = "one of its own"},
    [EPI_KEY_COVER] = {"epi_cover", "Cover", "Its mesh grows all over the body that it rides, this densely.",
                       NUMBER("for each m²", 0, LARGE), .subjects = EPI_ON_DECOR | EPI_ON_COVER,
                       .otherwise = "not cover"},
    [EPI_KEY_SEED] = {"epi_seed", "Seed", "Another gives other plants.", .unit = "", EPI_KEY_TYPE_COUNT, EPI_ON_COVER,
                      .min = -1e15, .max = 1e15, .otherwise = "from its name"},
    [EPI_KEY_SLOPE] = {"epi_slope", "Slope", "It grows between these: 0 faces up, and 90 is a wall.",
                       RANGE("degrees", 0, 180), .subjects = EPI_ON_COVER, .otherwise = "any"},
    [EPI_KEY_HEIGHT] = {"epi_height", "Height", "It grows between these heights in the world.", RANGE("m", -1e12, 1e12),
                        .subjects = EPI_ON_COVER, .otherwise = "any"},
    [EPI_KEY_SCALE] = {"epi_scale", "Plant scale", "Each plant is scaled by a factor between these.",
                       RANGE("", 1e-6, 1e6), .subjects = EPI_ON_COVER, .otherwise = "1"},
    [EPI_KEY_ALIGN] = {"epi_align", "Align", "From upright, at 0, to along the surface's normal.", NUMBER("", 0, 1),
                       .subjects = EPI_ON_COVER},
    [EPI_KEY_MASK] = {"epi_mask", "Mask", "A channel such as COLOR_1.r, or an image's name, that scales the density.",
                      .unit = "", EPI_KEY_TYPE_NAME, EPI_ON_COVER, .otherwise = "none"},
    [EPI_KEY_CLUMPING] = {"epi_clumping", "Clumping", "How bare it is between clumps.", NUMBER("", 0, 1),
                          .subjects = EPI_ON_COVER},
    [EPI_KEY_CLUMP_SIZE] = {"epi_clump_size", "Clump size", "About how wide a clump is.", NUMBER("m", 0.01, 1e6),
                            .subjects = EPI_ON_COVER, .fallback = 4},
    [EPI_KEY_COVER_STATE] = {"epi_cover_state", "Saved state", "Which of its plants are gone, as a save wrote it.",
                             .unit = "", EPI_KEY_TYPE_NAME, EPI_ON_COVER, .otherwise = "none"},
    [EPI_KEY_SOIL] = {"epi_soil", "Soil", "The cover beneath it is judged in its frame, in which this is up.",
                      VECTOR(-1, 1), .subjects = EPI_ON_EMPTY, .otherwise = "none"},
    [EPI_KEY_KEEP_OUT] = {"epi_keep_out", "Keeps cover out",
                          "Of the path through its children, or the area within them.", CHOICE(clearings),
                          .subjects = EPI_ON_EMPTY, .otherwise = "none"},
    [EPI_KEY_WIDTH] = {"epi_width", "Width", "Of its path.", NUMBER("m", 0.01, 1e4), .subjects = EPI_ON_EMPTY,
                       .fallback = 2},
    [EPI_KEY_BREAK] = {"epi_break", "Break", "How it breaks.", CHOICE(breaks), .subjects = EPI_ON_BODY},
    [EPI_KEY_STRENGTH] = {"epi_strength", "Strength", "The impulse of a shot or blast that breaks it.",
                          NUMBER("N·s", 0, 1e30), .subjects = EPI_ON_BODY, .fallback = 100},
    [EPI_KEY_IMPACT_SPEED] = {"epi_impact_speed", "Impact speed", "The speed of a collision that breaks it.",
                              NUMBER("m/s", 0, LARGE), .subjects = EPI_ON_BODY, .otherwise = "none does"},
    [EPI_KEY_DENSITY] = {"epi_density", "Density", "Gives it a mass where none is given.", NUMBER("kg/m³", 1e-3, LARGE),
                         .subjects = EPI_ON_BODY, .fallback = 600},
    [EPI_KEY_CELLS] = {"epi_cells", "Cells", "How many pieces it shatters into.", .unit = "", EPI_KEY_TYPE_COUNT,
                       EPI_ON_BODY, .min = 2, .max = 1024, .fallback = 8},
    [EPI_KEY_INTERIOR] = {"epi_interior", "Interior", "The name of a material for its cut faces.", .unit = "",
                          EPI_KEY_TYPE_NAME, EPI_ON_BODY, .otherwise = "a colour of the rim"},
    [EPI_KEY_ASLEEP] = {"epi_asleep", "Asleep", "It lies still until something touches it.", BOOLEAN,
                        .subjects = EPI_ON_BODY},
    [EPI_KEY_PIECE] = {"epi_piece", "Piece", "It appears when the body above it breaks.", BOOLEAN,
                       .subjects = EPI_ON_BODY_CHILD},
    [EPI_KEY_PREFAB] = {"epi_prefab", "Prefab", "It and all beneath it are only a pattern for copies.", BOOLEAN,
                        .subjects = EPI_ON_NODE},
    [EPI_KEY_COPY] = {"epi_copy", "Copy of", "The name of the prefab that is placed here.", .unit = "",
                      EPI_KEY_TYPE_NAME, EPI_ON_COPY, .otherwise = "none"},
    [EPI_KEY_IGNORE] = {"epi_ignore", "Ignore", "Leave out this node and all beneath it.", BOOLEAN,
                        .subjects = EPI_ON_NODE},
    [EPI_KEY_SHEAR] = {"epi_shear", "Holds shear", "It is only there to shear its child, and links pass over it.",
                       BOOLEAN, .subjects = EPI_ON_EMPTY},
    [EPI_KEY_BODY] = {"epi_body", "Body", "Makes it a rigid body.", CHOICE(motions),
                      .subjects = EPI_ON_MESH | EPI_ON_EMPTY | EPI_ON_BODY, .otherwise = "not a body"},
    [EPI_KEY_COLLIDER] = {"epi_collider", "Collider", "The shape that is fitted to its mesh.", CHOICE(fits),
                          .subjects = EPI_ON_BODY | EPI_ON_COLLIDER,
                          .otherwise = "hull; mesh on a static body that is unbreakable or chips"},
    [EPI_KEY_MASS] = {"epi_mass", "Mass", "Its mass.", NUMBER("kg", 1e-6, LARGE), .subjects = EPI_ON_BODY,
                      .otherwise = "from its density"},
    [EPI_KEY_JOINT] = {"epi_joint", "Joint", "Joins it to the first body above it, where the two meet.", CHOICE(joins),
                       .subjects = EPI_ON_BODY, .otherwise = "none"},
    [EPI_KEY_STIFFNESS] = {"epi_stiffness", "Stiffness", "Of its spring joint.", NUMBER("N·m/rad", 0, 1e15),
                           .subjects = EPI_ON_JOINT, .otherwise = "what holds it up"},
    [EPI_KEY_DAMPING] = {"epi_damping", "Damping", "Of its spring joint.", NUMBER("N·m·s/rad", 0, 1e15),
                         .subjects = EPI_ON_JOINT, .otherwise = "a few swings"},
    [EPI_KEY_WIND_DIRECTION] = {"epi_wind_direction", "Wind direction", "Where the wind blows towards.",
                                VECTOR(-LARGE, LARGE), .subjects = EPI_ON_SCENE, .otherwise = "0.8, 0, 0.6"},
    [EPI_KEY_WIND_STRENGTH] = {"epi_wind_strength", "Wind strength", "0 is calm, and 1 a strong wind.",
                               NUMBER("", 0, 4), .subjects = EPI_ON_SCENE, .fallback = 0.3},
    [EPI_KEY_WIND_GUSTS] = {"epi_wind_gusts", "Gusts", "The fraction of the wind that comes in gusts.",
                            NUMBER("", 0, 1), .subjects = EPI_ON_SCENE, .fallback = 0.5},
    [EPI_KEY_WIND_GUST_SPEED] = {"epi_wind_gust_speed", "Gust speed", "How fast gusts travel.", NUMBER("m/s", 0, 1000),
                                 .subjects = EPI_ON_SCENE, .fallback = 5},
    [EPI_KEY_WIND_GUST_SIZE] = {"epi_wind_gust_size", "Gust size", "The distance from one gust to the next.",
                                NUMBER("m", 0.1, 1e5), .subjects = EPI_ON_SCENE, .fallback = 20},
    [EPI_KEY_SUN_HEIGHT] = {"epi_sun_height", "Sun height", "Above the horizon. A low sun is redder.",
                            NUMBER("degrees", 1, 90), .subjects = EPI_ON_SCENE, .fallback = 38},
    [EPI_KEY_SUN_BEARING] = {"epi_sun_bearing", "Sun bearing", "Where it stands: 0 is towards -Z, and 90 towards +X.",
                             NUMBER("degrees", 0, 360), .subjects = EPI_ON_SCENE, .fallback = 235},
    [EPI_KEY_SUN_STRENGTH] = {"epi_sun_strength", "Sun strength", "0 is overcast, and 1 a clear day.", NUMBER("", 0, 4),
                              .subjects = EPI_ON_SCENE, .fallback = 1},
    [EPI_KEY_HAZE] = {"epi_haze", "Haze", "The distance at which half of a colour is haze; 0 for none.",
                      NUMBER("m", 0, LARGE), .subjects = EPI_ON_SCENE, .fallback = 330},
};

_Static_assert(EPI_KEY_COUNT < 64, "a set of keys is one word");

const epi_key_info *epi_key_about(epi_key key)
{
    return &keys[key];
}

// --- Reading ---

// Lower case, without the spaces around it, and with full-width letters and no-break spaces made plain.
static char *tidy(const char *text)
{
    g_autofree char *plain = text && !g_str_is_ascii(text) ? g_utf8_normalize(text, -1, G_NORMALIZE_NFKC) : NULL;
    return g_strstrip(g_ascii_strdown(plain ? plain : (text ? text : ""), -1));
}

static bool is_ours(const char *name)
{
    while (g_ascii_isspace(*name))
        name++;
    return g_ascii_strncasecmp(name, "epi_", 4) == 0;
}

static epi_key find_key(const char *name)
{
    g_autofree char *plain = tidy(name);
    epi_key key = 0;
    while (key < EPI_KEY_COUNT && strcmp(keys[key].name, plain) != 0)
        key++;
    return key;
}

// NaN unless the value is a number or spells one.
static double number_of(const json_t *value)
{
    if (json_is_number(value))
        return json_number_value(value);
    g_autofree char *text = tidy(json_string_value(value));
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' ? number : NAN;
}

// Blender keeps its numbers as floats, so a limit that was typed may come back a hair beyond itself.
static bool take_number(const epi_key_info *info, double number, double *result)
{
    if (!(number >= info->min - fabs(info->min) * 1e-6 && number <= info->max + fabs(info->max) * 1e-6))
        return false;
    *result = CLAMP(number, info->min, info->max);
    return info->type == EPI_KEY_TYPE_NUMBER || epi_key_components(info) > 0 || number == floor(number);
}

static bool take_word(const json_t *value, const char *const *words, double *index)
{
    g_autofree char *text = tidy(json_string_value(value));
    for (int i = 0; words[i]; i++) {
        if (strcmp(text, words[i]) == 0) {
            *index = i;
            return true;
        }
    }
    return false;
}

static bool take_vector(const epi_key_info *info, const json_t *value, float vector[3])
{
    json_auto_t *typed = json_array();
    if (json_is_string(value) && json_string_length(value) < 256) {
        g_auto(GStrv) words = g_strsplit_set(json_string_value(value), "[](), \t", -1);
        for (char **word = words; *word; word++)
            if (**word)
                json_array_append_new(typed, json_string(*word));
        value = typed;
    }
    // One number stands for both ends of a range.
    const bool is_range = info->type == EPI_KEY_TYPE_RANGE, is_single = is_range && json_array_size(value) <= 1;
    const bool with_alpha = info == &keys[EPI_KEY_TINT] && json_array_size(value) == 4;
    for (int i = 0; i < epi_key_components(info); i++) {
        const json_t *item =
            is_single && !json_is_array(value) ? value : json_array_get(value, is_single ? 0 : (size_t)i);
        double number = 0;
        if (!take_number(info, number_of(item), &number))
            return false;
        vector[i] = (float)number;
    }
    return is_range ? json_array_size(value) <= 2 && vector[0] <= vector[1] : json_array_size(value) == 3 || with_alpha;
}

static bool take_value(const epi_key_info *info, const json_t *value, epi_key_value *result)
{
    static const char *const truths[] = {"false", "true", "no", "yes", "off", "on", NULL};
    if (info->type == EPI_KEY_TYPE_CHOICE)
        return take_word(value, info->choices, &result->number);
    if (epi_key_components(info) > 0)
        return take_vector(info, value, result->vector);
    if (info->type == EPI_KEY_TYPE_NAME) // Blender writes a property that points to an object as one with its name
        return (result->name = json_string_value(json_is_object(value) ? json_object_get(value, "name") : value));
    double word = json_is_true(value);
    if (info->type == EPI_KEY_TYPE_BOOLEAN && (json_is_boolean(value) || take_word(value, truths, &word))) {
        result->number = fmod(word, 2);
        return true;
    }
    return take_number(info, number_of(value), &result->number);
}

static char *right_values(const epi_key_info *info)
{
    switch (info->type) {
    case EPI_KEY_TYPE_BOOLEAN:
        return g_strdup("true or false (or 1 or 0)");
    case EPI_KEY_TYPE_CHOICE:
        return epi_list_choices(info->choices);
    case EPI_KEY_TYPE_NAME:
        return g_strdup("a name, in quotes");
    case EPI_KEY_TYPE_VECTOR:
        return g_strdup_printf("three numbers, [x, y, z], each from %g to %g", info->min, info->max);
    case EPI_KEY_TYPE_RANGE:
        return g_strdup_printf("two numbers, [low, high] in that order, each from %g to %g", info->min, info->max);
    default:
        return g_strdup_printf("a %snumber from %g to %g%s%s", info->type == EPI_KEY_TYPE_COUNT ? "whole " : "",
                               info->min, info->max, *info->unit ? " " : "", info->unit);
    }
}

static void warn_of_unknown(const epi_reader *reader, const char *name)
{
    const char *names[EPI_KEY_COUNT + 1] = {0};
    for (epi_key key = 0; key < EPI_KEY_COUNT; key++)
        names[key] = keys[key].name;
    g_autofree char *known = epi_list_choices(names);
    epi_reader_warn(reader, name, "\"%.80s\" is not a known key; use %s", name, known);
}

void epi_default_settings(epi_settings *settings)
{
    for (epi_key key = 0; key < EPI_KEY_COUNT; key++)
        settings->of[key] = (epi_key_value){.number = keys[key].fallback};
}

uint64_t epi_read_settings(const epi_reader *reader, epi_settings *settings)
{
    uint64_t given = 0;
    json_t *extras = json_object_get(reader->item, "extras"), *value;
    const char *name;
    json_object_foreach(extras, name, value)
    {
        if (!is_ours(name) || json_is_null(value))
            continue;
        epi_key key = find_key(name);
        if (key == EPI_KEY_COUNT) {
            warn_of_unknown(reader, name);
        } else if (take_value(&keys[key], value, &settings->of[key])) {
            settings->of[key].given = true;
            given |= UINT64_C(1) << key;
        } else {
            g_autofree char *right = right_values(&keys[key]);
            epi_reader_fail(reader, "%s is %s; use %s", keys[key].name, epi_excerpt_of(value).text, right);
        }
    }
    return given;
}

bool epi_document_key(const epi_document *document, uint32_t node, epi_key key, epi_key_value *value, epi_error *error)
{
    epi_outcome outcome = {.error = error};
    epi_reader reader = {.document = (epi_document *)document, .outcome = &outcome};
    epi_reader own = node == EPI_NONE ? epi_reader_at(&reader, EPI_LIST_SCENES, epi_document_scene(document))
                                      : epi_reader_at(&reader, EPI_LIST_NODES, node);
    epi_reader mesh = epi_reader_at(&reader, EPI_LIST_MESHES, epi_json_whole(json_object_get(own.item, "mesh")));
    epi_settings settings;
    epi_default_settings(&settings);
    epi_read_settings(&mesh, &settings);
    epi_read_settings(&own, &settings);
    *value = settings.of[key];
    return !outcome.failed;
}

// --- Writing ---

json_t *epi_key_json(epi_key key, const epi_key_value *value)
{
    const epi_key_info *info = &keys[key];
    switch (info->type) {
    case EPI_KEY_TYPE_BOOLEAN:
        return json_boolean(value->number != 0);
    case EPI_KEY_TYPE_CHOICE:
        return json_string(info->choices[(size_t)value->number]);
    case EPI_KEY_TYPE_VECTOR:
    case EPI_KEY_TYPE_RANGE:
        return epi_json_floats(value->vector, (size_t)epi_key_components(info));
    case EPI_KEY_TYPE_NAME:
        return epi_json_text(value->name);
    case EPI_KEY_TYPE_COUNT:
        return json_integer(llround(value->number));
    default:
        return epi_json_float((float)value->number);
    }
}

// The first spelling of the key in an item's extras, or NULL.
static const char *spelling_in(const json_t *item, epi_key key)
{
    json_t *extras = json_object_get(item, "extras");
    for (void *at = json_object_iter(extras); at; at = json_object_iter_next(extras, at))
        if (is_ours(json_object_iter_key(at)) && find_key(json_object_iter_key(at)) == key)
            return json_object_iter_key(at);
    return NULL;
}

void epi_document_set_key(epi_document *document, uint32_t node, epi_key key, const epi_key_value *value)
{
    epi_list list = node == EPI_NONE ? EPI_LIST_SCENES : EPI_LIST_NODES;
    uint32_t index = node == EPI_NONE ? epi_document_need_scene(document) : node;
    bool given = value && value->given;
    if (!given && !spelling_in(epi_document_item(document, list, index), key))
        return;
    epi_key_value was;
    if (key == EPI_KEY_PIECE && node != EPI_NONE && !(given && value->number != 0) &&
        epi_document_key(document, node, key, &was, NULL) && was.number != 0)
        epi_document_set_visible(document, node, true); // it was hidden only for being a piece
    json_t *item = epi_document_edit(document, list, index), *extras = epi_json_open(item, "extras");
    for (const char *spelling; (spelling = spelling_in(item, key));)
        json_object_del(extras, spelling);
    if (given)
        json_object_set_new(extras, keys[key].name, epi_key_json(key, value));
    epi_json_drop_empty(item, "extras");
}

void epi_document_set_number(epi_document *document, uint32_t node, epi_key key, double number)
{
    epi_document_set_key(document, node, key, &(epi_key_value){.given = true, .number = number});
}

void epi_document_set_choice(epi_document *document, uint32_t node, epi_key key, const char *choice)
{
    json_auto_t *word = json_string(choice);
    double index = 0;
    bool known = keys[key].choices && take_word(word, keys[key].choices, &index);
    g_return_if_fail(known);
    epi_document_set_number(document, node, key, index);
}

void epi_document_set_vector(epi_document *document, uint32_t node, epi_key key, const float vector[3])
{
    epi_document_set_key(document, node, key,
                         &(epi_key_value){.given = true, .vector = {vector[0], vector[1], vector[2]}});
}

void epi_document_set_tint(epi_document *document, uint32_t node, const uint8_t tint[3])
{
    epi_key_value value = {.given = (tint[0] & tint[1] & tint[2]) != 255};
    for (int i = 0; i < 3; i++)
        value.vector[i] = (float)tint[i] / 255;
    epi_document_set_key(document, node, EPI_KEY_TINT, &value);
}

bool epi_is_foreign_key(const char *name)
{
    g_autofree char *plain = g_strstrip(g_ascii_strdown(name, -1));
    return !g_str_has_prefix(plain, "epi_") && !g_str_has_prefix(plain, "msft_");
}
