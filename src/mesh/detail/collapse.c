// Half-edge collapses by the quadric error metric, over positions. A corner's normal and paint ride along, so flat
// shading and palette textures, which have a seam at every edge, hold nothing up. meshoptimizer 0.18 locks such seams,
// and cannot see colour.
#include "mesh/detail/collapse.h"

#include "mesh/builder.h"
#include "mesh/detail/shells.h"
#include "mesh/detail/texel.h"
#include "mesh/triangle.h"

#include <string.h>

// The hub of a larger fan is left alone, since it would cost the square of its size.
enum { MOST_PASSES = 40, LARGEST_FAN = 128 };

// How far the far end of a plant is taken to sway, as a fraction of the model's diameter.
static const double usual_bend = 0.08;

// An edge that is too long to bend already may still grow by a tenth, which is 1.2 in its square, or it would lock its
// neighbours. And where twigs are spared, a fan's area may grow by this factor.
static const double most_stretch = 1.2, most_growth = 1.15;

// The weighted sum of the squared distances to some planes.
typedef struct quadric {
    float xx, yy, zz, xy, xz, yz, x, y, z, constant, weight;
} quadric;

typedef struct point {
    vec position; // in units of the error, from the mesh's first corner
    // About its own position, where floats are exact enough. `edges` holds planes that stand on borders and seams.
    quadric surface, edges;
    uint32_t first_face, face_count; // in `fans`
    uint32_t mark;
    bool is_stale; // its fan has changed since it last looked for a collapse
    bool is_taken; // by a collapse in this pass, so `fans` is wrong for it
} point;

typedef struct face {
    uint32_t points[3];
    uint32_t paints[3], normals[3]; // the vertices that each corner has these from
    const epi_material *material;   // NULL once it has collapsed
} face;

typedef struct collapser {
    const epi_mesh *mesh;
    double error;
    double longest;    // the square of the longest edge that stays within the error as the model bends
    epi_shells shells; // whose triangles are counted down
    point *points;     // at the welded vertices' indices
    face *faces;
    uint32_t face_count, *fans, mark;
    bool spares_twigs;
} collapser;

// --- Quadrics ---

// A normal shorter than 1 makes a plane count for less.
static void add_plane(quadric *q, vec n, double weight)
{
    vec m = vec_scale(n, weight);
    q->xx += (float)(m.x * n.x);
    q->yy += (float)(m.y * n.y);
    q->zz += (float)(m.z * n.z);
    q->xy += (float)(m.x * n.y);
    q->xz += (float)(m.x * n.z);
    q->yz += (float)(m.y * n.z);
    q->weight += (float)weight;
}

static vec gradient(const quadric *q, vec p)
{
    return (vec){q->xx * p.x + q->xy * p.y + q->xz * p.z + q->x, q->xy * p.x + q->yy * p.y + q->yz * p.z + q->y,
                 q->xz * p.x + q->yz * p.y + q->zz * p.z + q->z};
}

static double sum_at(const quadric *q, vec p)
{
    return vec_dot(vec_add(gradient(q, p), (vec){q->x, q->y, q->z}), p) + q->constant;
}

static double mean_at(const quadric *q, vec p)
{
    return q->weight > 0 ? fabs(sum_at(q, p)) / q->weight : 0;
}

// `step` goes from the origin of `from` to that of `to`.
static void add_quadric(quadric *to, const quadric *from, vec step)
{
    vec slope = gradient(from, step);
    *to = (quadric){to->xx + from->xx,        to->yy + from->yy,
                    to->zz + from->zz,        to->xy + from->xy,
                    to->xz + from->xz,        to->yz + from->yz,
                    to->x + (float)slope.x,   to->y + (float)slope.y,
                    to->z + (float)slope.z,   to->constant + (float)sum_at(from, step),
                    to->weight + from->weight};
}

// --- Faces ---

#define FAN(c, at, i) (&(c)->faces[(c)->fans[(c)->points[at].first_face + (i)]])

// False too if the face has collapsed.
static bool has_point(const face *f, uint32_t at)
{
    return f->material && (f->points[0] == at || f->points[1] == at || f->points[2] == at);
}

static int corner_at(const face *f, uint32_t at)
{
    return f->points[0] == at ? 0 : f->points[1] == at ? 1 : 2;
}

static vec face_cross(const collapser *c, const uint32_t points[3])
{
    vec first = c->points[points[0]].position;
    return vec_cross(vec_sub(c->points[points[1]].position, first), vec_sub(c->points[points[2]].position, first));
}

// Drops the faces that have collapsed, and lists the rest by point.
static void make_fans(collapser *c)
{
    uint32_t kept = 0, end = 0;
    for (uint32_t i = 0; i < c->mesh->vertex_count; i++)
        c->points[i].face_count = 0;
    for (uint32_t i = 0; i < c->face_count; i++)
        if (c->faces[i].material)
            c->faces[kept++] = c->faces[i];
    c->face_count = kept;
    for (uint32_t i = 0; i < 3 * kept; i++)
        c->points[c->faces[i / 3].points[i % 3]].face_count++;
    for (uint32_t i = 0; i < c->mesh->vertex_count; i++) {
        c->points[i].first_face = end += c->points[i].face_count;
        c->points[i].is_taken = false;
    }
    for (uint32_t i = 0; i < 3 * kept; i++)
        c->fans[--c->points[c->faces[i / 3].points[i % 3]].first_face] = i / 3;
}

// How plain the edge between two paints is, from 0 to 1.
static double contrast(const epi_material *const materials[2], const epi_vertex *const vertices[2], bool with_images)
{
    const float *linear = epi_linear_table();
    float colors[2][3], most = 0;
    for (int k = 0; k < 2; k++) {
        const uint8_t *texel = epi_texel(with_images ? materials[k]->image : NULL, materials[k]->wrap, vertices[k]->uv);
        for (int i = 0; i < 3; i++)
            colors[k][i] = sqrtf(fabsf(materials[k]->color[i] * vertices[k]->color[i] * linear[texel[i]]));
    }
    for (int i = 0; i < 3; i++)
        most = max_float(most, fabsf(colors[0][i] - colors[1][i]));
    return min_float(3 * most, 1);
}

// 1 for a border or the edge of a material, and less for a seam in the paint.
static double edge_strength(const collapser *c, const face *f, int corner)
{
    uint32_t from = f->points[corner], to = f->points[(corner + 1) % 3];
    uint32_t hub = c->points[from].face_count <= c->points[to].face_count ? from : to;
    for (uint32_t i = 0; i < MIN(c->points[hub].face_count, LARGEST_FAN); i++) {
        const face *other = FAN(c, hub, i);
        if (other == f || !has_point(other, from) || !has_point(other, to))
            continue;
        const epi_vertex *all = c->mesh->vertices;
        const epi_vertex *ends[2] = {all + f->paints[corner], all + other->paints[corner_at(other, from)]};
        // The two sides of a thin sheet meet at what is a border in all but name.
        bool is_folded = vec_dot(vec_unit(face_cross(c, f->points)), vec_unit(face_cross(c, other->points))) < -0.8;
        if (is_folded || other->material != f->material)
            return 1;
        return ends[0] == ends[1] ? 0 : contrast((const epi_material *[]){f->material, f->material}, ends, true);
    }
    return 1;
}

static void make_quadrics(collapser *c)
{
    for (const face *f = c->faces; f != c->faces + c->face_count; f++) {
        vec cross = face_cross(c, f->points), normal = vec_unit(cross);
        for (int i = 0; i < 3; i++) {
            point *from = &c->points[f->points[i]], *to = &c->points[f->points[(i + 1) % 3]];
            add_plane(&from->surface, normal, sqrt(vec_length(cross)));
            double strength = edge_strength(c, f, i);
            if (strength < 0.15)
                continue;
            vec edge = vec_sub(to->position, from->position);
            vec across = vec_scale(vec_unit(vec_cross(edge, normal)), strength);
            add_plane(&from->edges, across, vec_length(edge) * strength);
            add_plane(&to->edges, across, vec_length(edge) * strength);
        }
    }
}

// --- One collapse, of the point `from` on to `to` ---

typedef struct collapse {
    uint32_t from, to;
    float cost;
} collapse;

// The faces that have the edge, and so go.
typedef struct hinge {
    const face *faces[4];
    uint32_t count;
} hinge;

static hinge find_hinge(const collapser *c, uint32_t from, uint32_t to)
{
    hinge found = {0};
    for (uint32_t i = 0; i < c->points[from].face_count; i++)
        if (has_point(FAN(c, from, i), to) && found.count < G_N_ELEMENTS(found.faces))
            found.faces[found.count++] = FAN(c, from, i);
    return found;
}

static bool has_same_paint(const epi_material *material, const epi_vertex *a, const epi_vertex *b)
{
    bool same = !material->image || (a->uv[0] == b->uv[0] && a->uv[1] == b->uv[1]);
    for (int i = 0; i < 4; i++)
        same &= a->color[i] == b->color[i];
    return same;
}

// The face of the hinge whose paint runs on into this corner, or NULL if a seam lies between.
static const face *find_donor(const collapser *c, const hinge *h, uint32_t from, const face *f)
{
    const epi_vertex *all = c->mesh->vertices, *own = all + f->paints[corner_at(f, from)];
    for (uint32_t i = 0; i < h->count; i++)
        if (h->faces[i]->material == f->material &&
            has_same_paint(f->material, own, all + h->faces[i]->paints[corner_at(h->faces[i], from)]))
            return h->faces[i];
    return NULL;
}

// The link condition: the two share no neighbours but those of the hinge. It keeps a tube from being pinched flat.
static bool keeps_topology(collapser *c, uint32_t from, uint32_t to, const hinge *h)
{
    uint32_t mark = ++c->mark, shared = 0;
    for (uint32_t i = 0; i < c->points[from].face_count; i++)
        for (int k = 0; k < 3 && FAN(c, from, i)->material; k++)
            c->points[FAN(c, from, i)->points[k]].mark = mark;
    for (uint32_t i = 0; i < c->points[to].face_count; i++) {
        for (int k = 0; k < 3 && FAN(c, to, i)->material; k++) {
            point *neighbour = &c->points[FAN(c, to, i)->points[k]];
            shared += neighbour->mark == mark;
            neighbour->mark = 0;
        }
    }
    const epi_shell *shell = &c->shells.items[c->shells.of_vertex[from]];
    uint32_t fewest = shell->material->alpha_cutoff > 0 ? 2 : epi_shell_is_sheet(shell) ? 1 : 4;
    return h->count > 0 && shared <= 2 + h->count && shell->triangles >= fewest + h->count;
}

// Squared.
static double longest_edge(const collapser *c, const uint32_t points[3])
{
    double longest = 0;
    for (int k = 0; k < 3; k++) {
        const vec edge = vec_sub(c->points[points[(k + 1) % 3]].position, c->points[points[k]].position);
        longest = fmax(longest, vec_dot(edge, edge));
    }
    return longest;
}

// Twice the area of the faces about `hub`, if it were where `at` is.
static double fan_area(const collapser *c, uint32_t hub, uint32_t at)
{
    double area = 0;
    for (uint32_t i = 0; i < c->points[hub].face_count; i++) {
        face moved = *FAN(c, hub, i);
        moved.points[corner_at(&moved, hub)] = at;
        area += moved.material ? vec_length(face_cross(c, moved.points)) : 0;
    }
    return area;
}

// What a collapse does to paint, as a squared distance. Infinite if it would spoil the surface.
static double side_effects(collapser *c, uint32_t from, uint32_t to)
{
    hinge h = find_hinge(c, from, to);
    double smear = 0;
    for (uint32_t i = 0; i < c->points[from].face_count; i++) {
        const face *f = FAN(c, from, i);
        if (!f->material || has_point(f, to))
            continue;
        uint32_t moved[3] = {f->points[0], f->points[1], f->points[2]};
        moved[corner_at(f, from)] = to;
        vec before = face_cross(c, f->points), after = face_cross(c, moved);
        if (vec_dot(before, after) < 0.2 * sqrt(vec_dot(before, before) * vec_dot(after, after)))
            return INFINITY;
        const double longest = longest_edge(c, moved);
        if (longest > c->longest && longest > most_stretch * longest_edge(c, f->points))
            return INFINITY;
        const face *donor = find_donor(c, &h, from, f);
        const epi_vertex *all = c->mesh->vertices, *own = all + f->paints[corner_at(f, from)];
        // With no donor the image is dragged along, which matters where it makes the outline.
        if (donor)
            smear =
                fmax(smear, contrast((const epi_material *[]){f->material, f->material},
                                     (const epi_vertex *[]){own, all + donor->paints[corner_at(donor, to)]}, false) /
                                4);
        else if (f->material->image && f->material->alpha_cutoff > 0)
            smear = 1;
    }
    if (c->spares_twigs && fan_area(c, from, to) > most_growth * fan_area(c, from, from))
        return INFINITY;
    vec step = vec_sub(c->points[to].position, c->points[from].position);
    return keeps_topology(c, from, to, &h) ? smear * smear * vec_dot(step, step) : INFINITY;
}

// Its cost is over 1 if there is none within the error.
static collapse find_collapse(collapser *c, uint32_t from)
{
    const point *own = &c->points[from];
    collapse best = {from, from, 1.001f};
    uint32_t tried[2 * LARGEST_FAN], count = 0;
    for (uint32_t i = 0; i < 3 * own->face_count; i++) {
        uint32_t to = FAN(c, from, i / 3)->points[i % 3], k = 0;
        while (k < count && tried[k] != to)
            k++;
        if (to == from || k < count || c->points[to].face_count > LARGEST_FAN)
            continue;
        tried[count++] = to;
        vec step = vec_sub(c->points[to].position, own->position);
        // On flat ground the shortest edge goes first, which keeps fans small.
        double cost =
            fmax(mean_at(&own->surface, step), mean_at(&own->edges, step)) + fmin(1e-7 * vec_dot(step, step), 0.01);
        if (cost < best.cost && (cost += side_effects(c, from, to)) < best.cost)
            best = (collapse){from, to, (float)cost};
    }
    return best;
}

static void apply(collapser *c, uint32_t from, uint32_t to)
{
    hinge h = find_hinge(c, from, to);
    point *gone = &c->points[from], *kept = &c->points[to];
    for (uint32_t i = 0; i < gone->face_count; i++) {
        face *f = FAN(c, from, i);
        for (int k = 0; k < 3; k++)
            c->points[f->points[k]].is_stale = true;
        if (!f->material || has_point(f, to))
            continue;
        int corner = corner_at(f, from);
        const face *donor = find_donor(c, &h, from, f);
        if (donor)
            f->paints[corner] = donor->paints[corner_at(donor, to)];
        if (donor && donor->normals[corner_at(donor, from)] == f->normals[corner])
            f->normals[corner] = donor->normals[corner_at(donor, to)];
        f->points[corner] = to;
    }
    for (uint32_t i = 0; i < gone->face_count; i++) {
        if (has_point(FAN(c, from, i), from)) {
            FAN(c, from, i)->material = NULL;
            c->shells.items[c->shells.of_vertex[from]].triangles--;
        }
    }
    vec step = vec_sub(kept->position, gone->position);
    add_quadric(&kept->surface, &gone->surface, step);
    add_quadric(&kept->edges, &gone->edges, step);
    gone->is_taken = kept->is_taken = true;
}

// --- The whole mesh ---

static int compare_collapses(const void *left, const void *right)
{
    const collapse *a = left, *b = right;
    return a->cost != b->cost ? (a->cost < b->cost ? -1 : 1) : a->from < b->from ? -1 : a->from > b->from;
}

// Makes as many collapses as do not touch each other, cheapest first, and returns how many.
static uint32_t run_pass(collapser *c, collapse *found)
{
    uint32_t count = 0, made = 0;
    for (uint32_t i = 0; i < c->mesh->vertex_count; i++) {
        point *at = &c->points[i];
        if (!at->is_stale || at->face_count == 0 || at->face_count > LARGEST_FAN)
            continue;
        found[count] = find_collapse(c, i);
        at->is_stale = found[count].cost <= 1;
        count += at->is_stale;
    }
    qsort(found, count, sizeof *found, compare_collapses);
    for (const collapse *next = found; next != found + count; next++) {
        if (!c->points[next->from].is_taken && !c->points[next->to].is_taken &&
            side_effects(c, next->from, next->to) <= 1) {
            apply(c, next->from, next->to);
            made++;
        }
    }
    make_fans(c);
    return made;
}

static double *measure_shells(const collapser *c)
{
    double *areas = g_new0(double, c->shells.count + 1);
    for (const face *f = c->faces; f != c->faces + c->face_count; f++)
        areas[c->shells.of_vertex[f->points[0]]] += vec_length(face_cross(c, f->points)) / 2 * c->error * c->error;
    return areas;
}

// A twig with fewer sides is thinner, and a leaf with fewer corners smaller, which over a whole tree shows as lost
// coverage. So a small sheet is scaled back to its area, and anything else inflated, if half the error is enough.
static void restore_areas(collapser *c)
{
    g_autofree double *shrunk = measure_shells(c);
    g_autofree vec *steps = g_new0(vec, c->mesh->vertex_count + 1);
    for (const face *f = c->faces; f != c->faces + c->face_count; f++)
        for (int k = 0; k < 3; k++)
            steps[f->points[k]] = vec_add(steps[f->points[k]], vec_unit(face_cross(c, f->points)));
    for (uint32_t i = 0; i < c->mesh->vertex_count; i++) {
        const epi_shell *shell = &c->shells.items[c->shells.of_vertex[i]];
        vec outward = vec_sub(vec_of_floats(c->mesh->vertices[i].position), shell->center);
        steps[i] = c->points[i].face_count == 0 || shell->area == 0 ? (vec){0}
                   : epi_shell_is_sheet(shell)                      ? vec_scale(outward, 1 / epi_shell_diameter(shell))
                                                                    : vec_scale(vec_unit(steps[i]), 0.5);
        c->points[i].position = vec_add(c->points[i].position, steps[i]);
    }
    g_autofree double *grown = measure_shells(c);
    for (uint32_t i = 0; i < c->mesh->vertex_count; i++) {
        uint32_t shell = c->shells.of_vertex[i];
        double lost = c->shells.items[shell].area - shrunk[shell], gained = grown[shell] - shrunk[shell];
        double fraction = lost > 0.01 * shrunk[shell] &&
                                  gained > (epi_shell_is_sheet(&c->shells.items[shell]) ? 0.05 : 0.25) * shrunk[shell]
                              ? fmin(lost / gained, 1)
                              : 0;
        // From here on a point's position is how far it moves.
        c->points[i].position = vec_scale(steps[i], fraction * c->error);
    }
}

static epi_mesh *build(const collapser *c)
{
    const epi_vertex *all = c->mesh->vertices;
    epi_box box = epi_mesh_bounds(c->mesh);
    epi_builder *builder = epi_builder_new();
    for (const face *f = c->faces; f != c->faces + c->face_count; f++) {
        epi_vertex corners[3];
        for (int k = 0; k < 3; k++) {
            corners[k] = all[f->paints[k]];
            memcpy(corners[k].normal, all[f->normals[k]].normal, sizeof corners[k].normal);
            vec position = vec_add(vec_of_floats(all[f->points[k]].position), c->points[f->points[k]].position);
            vec_store_canonical(box_closest(&box, position), corners[k].position);
        }
        epi_builder_add(builder, f->material, &corners[0], &corners[1], &corners[2]);
    }
    return epi_builder_finish(builder);
}

epi_mesh *epi_collapse_edges(const epi_mesh *mesh, double error, bool spares_twigs)
{
    g_autofree point *points = g_new0(point, mesh->vertex_count + 1);
    g_autofree face *faces = g_new(face, mesh->index_count / 3 + 1);
    g_autofree uint32_t *fans = g_new(uint32_t, mesh->index_count + 1);
    g_autofree collapse *found = g_new(collapse, mesh->vertex_count + 1);
    g_auto(epi_shells) shells = epi_find_shells(mesh, false);
    // Sway grows with the square of the length, so an edge's middle lags by a quarter of what its own length would
    // give.
    collapser c = {mesh,
                   error,
                   4 * epi_mesh_diagonal(mesh) / (usual_bend * error),
                   shells,
                   points,
                   faces,
                   .fans = fans,
                   .spares_twigs = spares_twigs};
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        vec offset = vec_sub(vec_of_floats(mesh->vertices[i].position), vec_of_floats(mesh->min));
        points[i] = (point){.position = vec_scale(offset, 1 / error), .is_stale = true};
    }
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        const uint32_t *v = mesh->indices + 3 * t, *welded = shells.welded;
        face f = {{welded[v[0]], welded[v[1]], welded[v[2]]},
                  {v[0], v[1], v[2]},
                  {v[0], v[1], v[2]},
                  epi_mesh_material(mesh, t)};
        if (f.points[0] != f.points[1] && f.points[1] != f.points[2] && f.points[2] != f.points[0])
            faces[c.face_count++] = f;
        else
            shells.items[shells.of_vertex[v[0]]].triangles--;
    }
    make_fans(&c);
    make_quadrics(&c);
    for (int pass = 0; pass < MOST_PASSES && run_pass(&c, found) > c.face_count / 200;)
        pass++;
    restore_areas(&c);
    return build(&c);
}
