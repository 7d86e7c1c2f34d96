// Reads scripts strictly, and runs their actions.
#include "sim/script.h"

#include "level/keys.h"
#include "sim/copies.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>

#define LARGEST_FILE (16u << 20)
#define LARGEST_NUMBER 1e30
#define MOST_LISTED 12

typedef enum verb { PUSH, CUT, BREAK, REMOVE, SHOOT, BLAST, CLEAR } verb;

// In the order of `verb`. Each key is needed, except one marked with a question mark.
static const struct {
    const char *name, *keys[4];
} VERBS[] = {
    {"push", {"body", "impulse", "?at"}},
    {"cut", {"body", "at", "normal"}},
    {"break", {"body"}},
    {"remove", {"body"}},
    {"shoot", {"from", "direction", "impulse"}},
    {"blast", {"at", "radius", "impulse"}},
    {"clear", {"at", "radius", "?name"}},
};

typedef struct action {
    uint32_t step, index;
    verb verb;
    char *name; // of the body, or NULL if `id` is given; or of the cover, or NULL for all
    sim_id id;
    bool has_point;
    double point[3];
    float vector[3], impulse, radius;
} action;

struct sim_script {
    char *name;
    GArray *actions; // by step, and then in the file's order
};

// Where a message points.
typedef struct place {
    const char *file;
    uint32_t index;
    epi_error *error;
} place;

G_GNUC_PRINTF(2, 3) static bool fail(const place *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return EPI_FAIL(at->error, "%s: action %u: %s", at->file, at->index, cause);
}

// --- Reading ---

static bool wrong(const place *at, const char *key, const json_t *value, const char *cure)
{
    if (!value)
        return fail(at, "\"%s\" is missing; use %s", key, cure);
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    fail(at, "\"%s\" is %.80s; use %s", key, text ? text : "wrong", cure);
    free(text);
    return false;
}

static bool is_amount(const json_t *value)
{
    return json_is_number(value) && fabs(json_number_value(value)) <= LARGEST_NUMBER;
}

static bool is_count(const json_t *value)
{
    const double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number < UINT32_MAX && number == floor(number);
}

static bool read_vector(const place *at, const char *key, const json_t *value, double vector[3])
{
    for (size_t i = 0; i < 3; i++) {
        if (json_array_size(value) != 3 || !is_amount(json_array_get(value, i)))
            return wrong(at, key, value, "three numbers, as [x, y, z], each within " G_STRINGIFY(LARGEST_NUMBER));
        vector[i] = json_number_value(json_array_get(value, i));
    }
    return true;
}

static bool read_body(const place *at, const json_t *value, action *result)
{
    if (json_is_string(value))
        result->name = g_strdup(json_string_value(value));
    else if (is_count(value))
        result->id = (sim_id)json_number_value(value);
    else
        return wrong(at, "body", value, "a body's name or id");
    return true;
}

static bool read_field(const place *at, const char *key, const json_t *value, action *result)
{
    if (g_str_equal(key, "body"))
        return read_body(at, value, result);
    if (g_str_equal(key, "name"))
        return (result->name = g_strdup(json_string_value(value))) ||
               wrong(at, key, value, "the name of a node with epi_cover");
    if (g_str_equal(key, "at") || g_str_equal(key, "from"))
        return result->has_point = read_vector(at, key, value, result->point);
    if (g_str_equal(key, "radius")) {
        result->radius = is_amount(value) ? (float)json_number_value(value) : 0;
        return result->radius > 0 || wrong(at, key, value, "metres above 0, up to " G_STRINGIFY(LARGEST_NUMBER));
    }
    const bool is_impulse = g_str_equal(key, "impulse");
    if (is_impulse && result->verb != PUSH) {
        result->impulse = is_amount(value) ? (float)json_number_value(value) : -1;
        return result->impulse >= 0 ||
               wrong(at, key, value, "one number of newton seconds, from 0 to " G_STRINGIFY(LARGEST_NUMBER));
    }
    double vector[3] = {0};
    if (!read_vector(at, key, value, vector))
        return false;
    vec_store_canonical(is_impulse ? vec_of(vector) : vec_unit(vec_of(vector)), result->vector);
    return is_impulse || vec_length(vec_of(vector)) > 0 || wrong(at, key, value, "a direction that is not zero");
}

static const char *bare(const char *key)
{
    return key + (key[0] == '?');
}

// A misspelt "at" would otherwise be passed over in silence.
static bool check_keys(const place *at, json_t *object, verb chosen)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        g_autoptr(GString) known = g_string_new("step, do");
        bool found = g_str_equal(key, "step") || g_str_equal(key, "do") || g_str_equal(key, "note");
        for (const char *const *name = VERBS[chosen].keys; *name; name++) {
            found |= g_str_equal(key, bare(*name));
            g_string_append_printf(known, ", %s", bare(*name));
        }
        if (!found)
            return fail(at, "%s has no key \"%.80s\"; use %s or note", VERBS[chosen].name, key, known->str);
    }
    return true;
}

static bool read_action(const place *at, json_t *object, action *result)
{
    if (!json_is_object(object))
        return fail(at, "it is not an object; write it as {\"step\": 0, \"do\": \"break\", \"body\": \"Crate\"}");
    const json_t *step = json_object_get(object, "step"), *name = json_object_get(object, "do");
    if (!is_count(step))
        return wrong(at, "step", step, "a whole number of steps, from 0");
    result->step = (uint32_t)json_number_value(step);

    g_autofree char *word = g_strstrip(g_strdup(json_is_string(name) ? json_string_value(name) : ""));
    size_t chosen = 0;
    while (chosen < G_N_ELEMENTS(VERBS) && g_ascii_strcasecmp(word, VERBS[chosen].name) != 0)
        chosen++;
    if (chosen == G_N_ELEMENTS(VERBS))
        return wrong(at, "do", name, "push, cut, break, remove, shoot, blast or clear");
    result->verb = (verb)chosen;

    for (const char *const *key = VERBS[chosen].keys; *key; key++) {
        const json_t *value = json_object_get(object, bare(*key));
        if ((value || bare(*key) == *key) && !read_field(at, bare(*key), value, result))
            return false;
    }
    return check_keys(at, object, result->verb);
}

static void clear_action(gpointer data)
{
    g_free(((action *)data)->name);
}

static gint by_step(gconstpointer a, gconstpointer b)
{
    const uint32_t first = ((const action *)a)->step, second = ((const action *)b)->step;
    return (first > second) - (first < second);
}

// Windows tools save text with a byte order mark, and PowerShell as UTF-16.
static json_t *parse_json(const char *text, size_t length, const char *name, epi_error *error)
{
    g_autofree char *converted = NULL;
    if (length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0)) {
        text = converted = g_convert(text, (gssize)length, "UTF-8", "UTF-16", NULL, &length, NULL);
        if (!converted) {
            epi_set_error(error, "%s: the text is not valid UTF-16; save it as UTF-8", name);
            return NULL;
        }
    }
    const size_t mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t problem;
    json_t *root = json_loadb(length ? text + mark : "", length - mark,
                              JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        epi_set_error(error, "%s: line %d, column %d: not valid JSON: %s", name, problem.line, problem.column,
                      problem.text);
    return root;
}

sim_script *sim_script_parse(const char *text, size_t length, const char *name, epi_error *error)
{
    json_auto_t *root = parse_json(text, length, name, error);
    if (!root)
        return NULL;
    if (!json_is_array(root)) {
        epi_set_error(error, "%s: the top level is not an array; put the actions between [ and ]", name);
        return NULL;
    }
    sim_script *script = g_new(sim_script, 1);
    *script = (sim_script){g_strdup(name), g_array_new(FALSE, FALSE, sizeof(action))};
    g_array_set_clear_func(script->actions, clear_action);
    for (uint32_t i = 0; i < json_array_size(root); i++) {
        action next = {.index = i};
        const bool good = read_action(&(place){name, i, error}, json_array_get(root, i), &next);
        g_array_append_val(script->actions, next);
        if (!good) {
            sim_script_free(script);
            return NULL;
        }
    }
    g_array_sort(script->actions, by_step); // which is stable
    return script;
}

// A pipe will do, so the size is known only by reading.
sim_script *sim_script_read(const char *path, epi_error *error)
{
    g_autofree char *text = g_malloc(LARGEST_FILE + 1);
    FILE *file = fopen(path, "rb");
    const size_t length = file ? fread(text, 1, LARGEST_FILE + 1, file) : 0;
    const int problem = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (problem)
        epi_set_error(error, "%s: cannot read the script: %s", path, g_strerror(problem));
    else if (length > LARGEST_FILE)
        epi_set_error(error, "%s: the script is over the limit of %u MiB", path, LARGEST_FILE >> 20);
    else
        return sim_script_parse(text, length, path, error);
    return NULL;
}

void sim_script_free(sim_script *script)
{
    if (!script)
        return;
    g_array_unref(script->actions);
    g_free(script->name);
    g_free(script);
}

// --- Running ---

// Lists the bodies whose names start so, or all of them, as a hint.
static bool list_names(const sim *s, const char *start, GString *list)
{
    uint32_t count = 0;
    for (sim_id id = 0; id < sim_id_limit(s) && count <= MOST_LISTED; id++) {
        const sim_body *body = sim_find(s, id);
        if (!body || !g_str_has_prefix(body->name, start))
            continue;
        if (count++ == MOST_LISTED)
            g_string_append(list, " and more");
        else
            g_string_append_printf(list, "%s\"%.40s\" (%u)", count > 1 ? ", " : "", body->name, id);
    }
    return count > 0;
}

static bool fail_to_find(const place *at, const sim *s, const action *todo)
{
    g_autofree char *wanted =
        todo->name ? g_strdup_printf("is named \"%.200s\"", todo->name) : g_strdup_printf("has the id %u", todo->id);
    g_autofree char *stem = g_strconcat(todo->name, "/", NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    if (todo->name && list_names(s, stem, list))
        return fail(at, "no body %s at step %u, since it broke; its pieces are %s", wanted, todo->step, list->str);
    return fail(at, "no body %s at step %u; there are %s", wanted, todo->step,
                list_names(s, "", list) ? list->str : "none");
}

// NULL if there are none. Some may be gone, or not there yet.
static const GArray *ids_named(sim *s, const char *name)
{
    for (; s->named_count < sim_id_limit(s); s->named_count++) {
        const sim_body *body = s->bodies->pdata[s->named_count];
        if (!body)
            continue;
        if (!g_hash_table_contains(s->ids_by_name, body->name))
            g_hash_table_insert(s->ids_by_name, g_strdup(body->name), g_array_new(FALSE, FALSE, sizeof(sim_id)));
        g_array_append_val(g_hash_table_lookup(s->ids_by_name, body->name), body->id);
    }
    return g_hash_table_lookup(s->ids_by_name, name);
}

// The first body of a copy's node that has the name, or else the body of that name in a prefab that has one copy.
static bool find_in_copies(const place *at, sim *s, const action *todo, sim_id *id)
{
    uint32_t copy = 0, body = 0, count = 0;
    const epi_copy_group *group;
    for (uint32_t i = 0; (group = epi_copy_group_at(s->level, i)); i++) {
        const epi_level *prefab = epi_prefab_at(s->level, group->prefab)->level;
        const bool is_named = g_str_equal(epi_level_node_at(s->level, group->node)->name, todo->name);
        uint32_t index = 0;
        while (!is_named && epi_level_body_at(prefab, index) &&
               !g_str_equal(epi_level_node_at(prefab, epi_level_body_at(prefab, index)->node)->name, todo->name))
            index++;
        if (epi_level_body_at(prefab, index) && group->count > 0) {
            copy = group->first;
            body = index;
            count += group->count;
        }
    }
    if (count > 1)
        return fail(
            at, "\"%.200s\" could be any of %u copies of a prefab; use shoot or blast, or the name of one copy's node",
            todo->name, count);
    const sim_site *site = count == 1 ? sim_wake(s, copy) : NULL;
    *id = site ? sim_id_in(site, body) : SIM_NO_BODY;
    return (count == 1 && !site) || sim_find(s, *id) || fail_to_find(at, s, todo);
}

static bool find_body(const place *at, sim *s, const action *todo, sim_id *id)
{
    *id = todo->id;
    if (!todo->name)
        return sim_find(s, *id) || fail_to_find(at, s, todo);
    g_autoptr(GString) ids = g_string_new(NULL);
    uint32_t count = 0;
    const GArray *named = ids_named(s, todo->name);
    for (guint i = 0; named && i < named->len; i++) {
        const sim_id candidate = g_array_index(named, sim_id, i);
        if (!sim_find(s, candidate))
            continue;
        *id = candidate;
        g_string_append_printf(ids, count++ ? ", %u" : "%u", candidate);
    }
    if (count > 1)
        return fail(at, "%u bodies are named \"%.200s\"; use one of their ids: %s", count, todo->name, ids->str);
    return count == 1 || find_in_copies(at, s, todo, id);
}

static bool clear(const place *at, sim *s, const action *todo)
{
    bool is_known = !todo->name;
    for (uint32_t node = 0; !is_known && epi_level_node_at(s->level, node); node++)
        is_known = epi_level_subjects(s->level, node) & EPI_ON_COVER &&
                   g_str_equal(epi_level_node_at(s->level, node)->name, todo->name);
    if (!is_known)
        return fail(at, "no node with epi_cover is named \"%.200s\"", todo->name);
    return sim_clear(s, todo->point, todo->radius, todo->name) ||
           fail(at, "the sphere holds over %d plants; use a smaller radius", EPI_MAX_PLANTS);
}

static bool run_action(const place *at, sim *s, const action *todo)
{
    sim_id id = SIM_NO_BODY;
    if (todo->verb < SHOOT && !find_body(at, s, todo, &id))
        return false;
    switch (todo->verb) {
    case PUSH:
        sim_push(s, id, todo->vector, todo->has_point ? todo->point : NULL);
        break;
    case CUT:
        sim_cut(s, id, todo->point, todo->vector);
        break;
    case BREAK:
        sim_break(s, id);
        break;
    case REMOVE:
        sim_remove(s, id);
        break;
    case SHOOT:
        sim_shoot(s, todo->point, todo->vector, todo->impulse, NULL);
        break;
    case BLAST:
        sim_blast(s, todo->point, todo->radius, todo->impulse);
        break;
    case CLEAR:
        return clear(at, s, todo);
    }
    return true;
}

// The index of the first action at or after a step.
static guint first_from(const sim_script *script, uint64_t step)
{
    guint low = 0, high = script->actions->len;
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        if (g_array_index(script->actions, action, middle).step < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool sim_script_run_due(const sim_script *script, sim *s, epi_error *error)
{
    if (!script)
        return true;
    const uint64_t step = s->stats.step;
    for (guint i = first_from(script, step), end = first_from(script, step + 1); i < end; i++) {
        const action *todo = &g_array_index(script->actions, action, i);
        if (!run_action(&(place){script->name, todo->index, error}, s, todo))
            return false;
    }
    return true;
}

size_t sim_script_count_after(const sim_script *script, uint32_t steps)
{
    return script->actions->len - first_from(script, (uint64_t)steps + 1);
}
