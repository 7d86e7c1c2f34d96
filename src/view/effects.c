// Remembers a sim's jolts, blasts and footprints for as long as they move decor.
#include "view/effects.h"

#include "math/vector.h"

#include <cglm/cglm.h>
#include <glib.h>

enum { MOST_PRINTS = 256, MOST_JOLTS = 256 };

static const float player_radius = 0.9f;
static const float body_margin = 0.45f; // grass bends before a body touches it
static const float print_seconds = 1.2f, blast_seconds = 2.5f;

// Where something pushed. A footprint is held for as long as its maker stays close.
typedef struct print {
    epi_pusher pusher;
    double made, held;
    bool blast;
} print;

typedef struct dated_jolt {
    epi_jolt jolt;
    double made;
} dated_jolt;

struct effects {
    GArray *present; // of epi_pusher: what pushes now
    GArray *prints, *jolts;
    epi_pusher shown_pushers[EPI_MAX_PUSHERS];
    epi_jolt shown_jolts[EPI_MAX_JOLTS];
};

effects *effects_create(void)
{
    effects *e = g_new0(effects, 1);
    e->present = g_array_new(false, false, sizeof(epi_pusher));
    e->prints = g_array_new(false, false, sizeof(print));
    e->jolts = g_array_new(false, false, sizeof(dated_jolt));
    return e;
}

void effects_destroy(effects *e)
{
    if (!e)
        return;
    g_array_unref(e->present);
    g_array_unref(e->prints);
    g_array_unref(e->jolts);
    g_free(e);
}

// --- Remembering ---

static void forget_the_spent(effects *e, double now)
{
    for (guint i = e->prints->len; i-- > 0;) {
        const print *p = &g_array_index(e->prints, print, i);
        if (now - p->held > (p->blast ? blast_seconds : print_seconds))
            g_array_remove_index_fast(e->prints, i);
    }
    for (guint i = e->jolts->len; i-- > 0;)
        if (now - g_array_index(e->jolts, dated_jolt, i).made > EPI_JOLT_SECONDS)
            g_array_remove_index_fast(e->jolts, i);
}

static void tread(effects *e, epi_pusher pusher, double now)
{
    g_array_append_val(e->present, pusher);
    for (guint i = 0; i < e->prints->len; i++) {
        print *p = &g_array_index(e->prints, print, i);
        // Taking up a print that has begun to fade would make the grass jump.
        if (!p->blast && now - p->held < 0.25 &&
            vec_distance(vec_of(p->pusher.position), vec_of(pusher.position)) < pusher.radius) {
            p->held = now;
            return;
        }
    }
    if (e->prints->len < MOST_PRINTS)
        g_array_append_val(e->prints, ((print){pusher, now, now, false}));
}

// The contacts of one landing come over several steps, and make one jolt.
static void add_jolt(effects *e, const sim_jolt *news, double now)
{
    for (guint i = 0; i < e->jolts->len; i++) {
        dated_jolt *old = &g_array_index(e->jolts, dated_jolt, i);
        if (EPI_SAME(old->jolt.body, news->body) && now - old->made < 0.06) {
            glm_vec3_add(old->jolt.velocity_change, (float *)news->velocity_change, old->jolt.velocity_change);
            return;
        }
    }
    dated_jolt fresh = {{.body = news->body}, now};
    glm_vec3_copy((float *)news->velocity_change, fresh.jolt.velocity_change);
    if (e->jolts->len < MOST_JOLTS)
        g_array_append_val(e->jolts, fresh);
}

void effects_add(effects *e, const sim_effects *news, const double feet[3], double now)
{
    forget_the_spent(e, now);
    g_array_set_size(e->present, 0);
    if (feet)
        tread(e, (epi_pusher){{feet[0], feet[1] + 0.25, feet[2]}, player_radius, 0.8f}, now);
    for (uint32_t i = 0; i < news->pusher_count; i++) {
        const sim_pusher *body = &news->pushers[i];
        float strength = fminf(glm_vec3_norm((float *)body->velocity), 0.8f);
        tread(e,
              (epi_pusher){{body->center[0], body->center[1], body->center[2]}, body->radius + body_margin, strength},
              now);
    }
    for (uint32_t i = 0; i < news->blast_count; i++) {
        const sim_burst *blast = &news->blasts[i];
        print p = {{{blast->at[0], blast->at[1], blast->at[2]}, 1.6f * blast->radius, 1.5f}, now, now, true};
        g_array_append_val(e->prints, p);
    }
    for (uint32_t i = 0; i < news->jolt_count; i++)
        add_jolt(e, &news->jolts[i], now);
}

// --- Showing ---

static epi_pusher push_of(const print *p, double now)
{
    epi_pusher pusher = p->pusher;
    float age = (float)(now - p->made), left = (float)(now - p->held);
    if (p->blast) {
        pusher.radius *= glm_smoothstep(-0.1f, 0.2f, age);
        pusher.strength *= expf(-1.5f * age) * (1 - glm_smoothstep(0, blast_seconds, age));
    } else {
        pusher.strength *= 0.6f * glm_smoothstep(0, 0.15f, age) * (1 - glm_smoothstep(0, print_seconds, left));
    }
    return pusher;
}

static double prominence(const epi_pusher *pusher, const double eye[3])
{
    return pusher->strength * pusher->radius / (vec_distance(vec_of(pusher->position), vec_of(eye)) + 2);
}

static gint compare_pushers(gconstpointer a, gconstpointer b, gpointer eye)
{
    double difference = prominence(b, eye) - prominence(a, eye);
    return (difference > 0) - (difference < 0);
}

static float vigour(const epi_jolt *jolt)
{
    return fminf(glm_vec3_norm((float *)jolt->velocity_change), 2) * (EPI_JOLT_SECONDS - jolt->age);
}

static gint compare_jolts(gconstpointer a, gconstpointer b)
{
    float difference = vigour(b) - vigour(a);
    return (difference > 0) - (difference < 0);
}

void effects_show(effects *e, const double eye[3], double now, epi_scene *scene)
{
    g_autoptr(GArray) pushers = g_array_copy(e->present);
    for (guint i = 0; i < e->prints->len; i++) {
        epi_pusher pusher = push_of(&g_array_index(e->prints, print, i), now);
        g_array_append_val(pushers, pusher);
    }
    g_array_sort_with_data(pushers, compare_pushers, (gpointer)eye);
    scene->pushers = e->shown_pushers;
    scene->pusher_count = MIN(pushers->len, EPI_MAX_PUSHERS);
    for (guint i = 0; i < scene->pusher_count; i++)
        e->shown_pushers[i] = g_array_index(pushers, epi_pusher, i);

    for (guint i = 0; i < e->jolts->len; i++) {
        dated_jolt *dated = &g_array_index(e->jolts, dated_jolt, i);
        dated->jolt.age = (float)(now - dated->made);
    }
    g_array_sort(e->jolts, compare_jolts);
    scene->jolts = e->shown_jolts;
    scene->jolt_count = MIN(e->jolts->len, EPI_MAX_JOLTS);
    for (guint i = 0; i < scene->jolt_count; i++)
        e->shown_jolts[i] = g_array_index(e->jolts, dated_jolt, i).jolt;
}
