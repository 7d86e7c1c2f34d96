// Finds each cover a channel of its own, and mixes a stroke into it.
#include "edit/ground/mask.h"

#include "edit/ground/cover.h"
#include "edit/paint/stroke.h"
#include "edit/selection.h"
#include "level/keys.h"

// A note on the ground: the first set of colours that is not the artist's own.
#define FIRST_SET "editor_first_mask"

// A channel is numbered as four times its set, plus its place in that.
enum { CHANNELS = 40, NO_MASK = -1, IMAGE_MASK = -2 };

static const char letters[] = "rgba";

static int channel_of(const editor *e, uint32_t cover)
{
    epi_key_value mask;
    if (!epi_document_key(e->document, cover, EPI_KEY_MASK, &mask, NULL) || !mask.given)
        return NO_MASK;
    g_autofree char *name = g_strstrip(g_ascii_strdown(mask.name, -1));
    if (!g_regex_match_simple("^color_[0-9]\\.[rgba]$", name, 0, 0))
        return *name ? IMAGE_MASK : NO_MASK;
    return 4 * (name[6] - '0') + (int)(strchr(letters, name[8]) - letters);
}

static GArray *find_covers(const editor *e, uint32_t body_node, epi_error *error)
{
    g_autoptr(GArray) all = edit_list_covers(e, body_node);
    g_autoptr(GArray) selected = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < all->len; i++)
        if (edit_is_selected(e, EDIT_NODE(g_array_index(all, uint32_t, i))))
            g_array_append_val(selected, g_array_index(all, uint32_t, i));
    GArray *covers = selected->len > 0 ? selected : all;
    bool ok =
        covers->len > 0 || EPI_FAIL(error, "No cover grows on \"%s\"; grow some first (G)", edit_name(e, body_node));
    for (guint i = 0; ok && i < covers->len; i++)
        ok = channel_of(e, g_array_index(covers, uint32_t, i)) != IMAGE_MASK ||
             EPI_FAIL(error, "\"%s\" has an image as its mask; paint that elsewhere, or empty its Mask field",
                      edit_name(e, g_array_index(covers, uint32_t, i)));
    return ok ? g_array_ref(covers) : NULL;
}

static void dab(edit_masking *stroke, vec center)
{
    for (uint32_t i = 0; i < stroke->draft.mesh->vertex_count; i++) {
        const double distance = vec_distance(stroke->draft.points[i], center);
        const double dose = isinf(stroke->radius) ? 1 : edit_falloff(stroke->radius, stroke->softness, distance);
        stroke->doses[i] = fmaxf(stroke->doses[i], (float)dose);
    }
    stroke->last = center;
}

edit_masking *edit_begin_masking(editor *e, const edit_hit *hit, float radius, float softness, float target,
                                 epi_error *error)
{
    g_autoptr(GArray) covers = find_covers(e, edit_carrier_of(e, hit->item.node), error);
    edit_draft draft;
    if (!covers)
        return NULL;
    edit_begin(e, "Paint Mask");
    if (!edit_begin_draft(e, hit->item.node, &draft, error)) {
        edit_finish(e, false, NULL);
        return NULL;
    }
    edit_masking *stroke = g_new(edit_masking, 1);
    *stroke = (edit_masking){
        draft, g_array_ref(covers), radius, softness, target, .doses = g_new0(float, draft.mesh->vertex_count)};
    dab(stroke, hit->point);
    return stroke;
}

void edit_mask_to(edit_masking *stroke, vec point)
{
    vec centers[EDIT_MOST_DABS];
    const int count = edit_plan_dabs(stroke->last, point, stroke->radius / 3, centers);
    for (int i = 0; i < count; i++)
        dab(stroke, centers[i]);
}

// --- Keeping it ---

typedef struct mixing {
    const edit_masking *stroke;
    uint64_t painted, fresh; // a bit for each channel; a fresh one starts full
    int set;
} mixing;

static void mix_vertex(const float position[3], float value[4], void *user)
{
    const mixing *m = user;
    const uint32_t vertex = edit_draft_vertex(&m->stroke->draft, position);
    for (int i = 0; i < 4; i++) {
        value[i] = m->fresh >> (4 * m->set + i) & 1 ? 1 : value[i];
        if (m->painted >> (4 * m->set + i) & 1 && vertex != EPI_NONE)
            value[i] += (m->stroke->target - value[i]) * m->stroke->doses[vertex];
    }
}

static bool choose_channels(const edit_masking *stroke, mixing *m, epi_error *error)
{
    editor *e = stroke->draft.editor;
    g_autoptr(GArray) all = edit_list_covers(e, stroke->draft.body_node);
    uint64_t used = 0;
    for (guint i = 0; i < all->len; i++) {
        const int channel = channel_of(e, g_array_index(all, uint32_t, i));
        used |= channel >= 0 ? UINT64_C(1) << channel : 0;
    }
    if (!json_is_integer(edit_note(e, stroke->draft.node, FIRST_SET)))
        edit_set_note(e, stroke->draft.node, FIRST_SET,
                      json_integer(epi_count_color_sets(e->document, stroke->draft.index)));
    unsigned next = 4 * (unsigned)clamp(json_number_value(edit_note(e, stroke->draft.node, FIRST_SET)), 1, CHANNELS);
    for (guint i = 0; i < stroke->covers->len; i++) {
        const uint32_t cover = g_array_index(stroke->covers, uint32_t, i);
        int channel = channel_of(e, cover);
        if (channel < 0) {
            while (next < CHANNELS && used >> next & 1)
                next++;
            channel = (int)(next % CHANNELS);
            if (next++ >= CHANNELS)
                return EPI_FAIL(error, "\"%s\" has no channel left for another mask", edit_name(e, stroke->draft.node));
            g_autofree char *name = g_strdup_printf("COLOR_%d.%c", channel / 4, letters[channel % 4]);
            epi_document_set_key(e->document, cover, EPI_KEY_MASK, &(epi_key_value){.given = true, .name = name});
            m->fresh |= UINT64_C(1) << channel;
        }
        m->painted |= UINT64_C(1) << channel;
    }
    return true;
}

static bool keep_masks(edit_masking *stroke, epi_error *error)
{
    epi_document *document = stroke->draft.editor->document;
    mixing m = {.stroke = stroke};
    if (!choose_channels(stroke, &m, error))
        return false;
    edit_fork_draft(&stroke->draft);
    // glTF allows no gap in the sets, so those before a new one are added as white.
    const int known = (int)epi_count_color_sets(document, stroke->draft.index);
    for (; m.painted >> 4 * m.set; m.set++) {
        g_autofree char *name = g_strdup_printf("COLOR_%d", m.set);
        if ((m.set >= known || m.painted >> 4 * m.set & 15) &&
            !epi_document_rewrite_attribute(document, stroke->draft.index, name, 4, mix_vertex, &m, error))
            return false;
    }
    return true;
}

bool edit_end_masking(edit_masking *stroke, bool keep, epi_error *error)
{
    keep = edit_finish(stroke->draft.editor, keep && keep_masks(stroke, error), error);
    edit_clear_draft(&stroke->draft);
    g_array_unref(stroke->covers);
    g_free(stroke->doses);
    g_free(stroke);
    return keep;
}
