// Rasterises a mesh into coarse cells, closes small gaps, floods the outside, and marks where that meets the rest.
#include "silhouette.h"

enum { EMPTY, COVERED, GROWN, OUTSIDE };
enum { CELL_PIXELS = 2, MARGIN = 4, GROWTH = 2 };

typedef struct grid {
    int left, top, width, height; // in cells
    uint8_t *cells;
} grid;

typedef struct corner {
    double at[2]; // in cells
    bool is_seen;
} corner;

static bool is_solid(const epi_material *material, double u, double v)
{
    const epi_image *image = material->alpha_cutoff > 0 ? material->image : NULL;
    if (!image)
        return true;
    const size_t x = (size_t)((u - floor(u)) * (image->width - 1)), y = (size_t)((v - floor(v)) * (image->height - 1));
    return (float)image->rgba[4 * (y * image->width + x) + 3] >= 255 * material->alpha_cutoff;
}

static double cross(const double a[2], const double b[2], double x, double y)
{
    return (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]);
}

static void fill_triangle(grid *g, const epi_mesh *mesh, const epi_material *material, const uint32_t index[3],
                          const corner *corners)
{
    const double *a = corners[index[0]].at, *b = corners[index[1]].at, *c = corners[index[2]].at;
    const double area = cross(a, b, c[0], c[1]);
    if (!corners[index[0]].is_seen || !corners[index[1]].is_seen || !corners[index[2]].is_seen || fabs(area) < 1e-9)
        return;
    const int first[2] = {g->left + MARGIN, g->top + MARGIN},
              last[2] = {g->left + g->width - MARGIN, g->top + g->height - MARGIN};
    int low[2], high[2];
    for (int i = 0; i < 2; i++) {
        low[i] = (int)clamp(ceil(fmin(a[i], fmin(b[i], c[i]))), first[i], last[i]);
        high[i] = (int)clamp(floor(fmax(a[i], fmax(b[i], c[i]))) + 1, first[i], last[i]);
    }
    const float *uvs[3] = {mesh->vertices[index[0]].uv, mesh->vertices[index[1]].uv, mesh->vertices[index[2]].uv};
    for (int y = low[1]; y < high[1]; y++) {
        for (int x = low[0]; x < high[0]; x++) {
            uint8_t *cell = &g->cells[(y - g->top) * g->width + x - g->left];
            const double p = cross(b, c, x, y) / area, q = cross(c, a, x, y) / area, r = 1 - p - q;
            if (*cell == EMPTY && p >= 0 && q >= 0 && r >= 0 &&
                is_solid(material, p * uvs[0][0] + q * uvs[1][0] + r * uvs[2][0],
                         p * uvs[0][1] + q * uvs[1][1] + r * uvs[2][1]))
                *cell = COVERED;
        }
    }
}

static void grow(grid *g)
{
    for (int i = 0; i < g->width * g->height; i++) {
        for (int y = -GROWTH; g->cells[i] == COVERED && y <= GROWTH; y++) {
            for (int x = abs(y) - GROWTH; x <= GROWTH - abs(y); x++)
                if (g->cells[i + y * g->width + x] == EMPTY)
                    g->cells[i + y * g->width + x] = GROWN;
        }
    }
}

// Marks each cell of the outside that borders on something else. Rows wrap round, but only within the empty margin.
static void trace(grid *g, sketch *s, sketch_color color, float pixels)
{
    const int count = g->width * g->height, steps[4] = {-1, 1, -g->width, g->width};
    g_autofree int *stack = g_new0(int, (size_t)count);
    g->cells[0] = OUTSIDE;
    for (int size = 1; size > 0;) {
        const int at = stack[--size];
        bool borders = false;
        for (int i = 0; i < 4; i++) {
            const int next = at + steps[i];
            if (next < 0 || next >= count || g->cells[next] == OUTSIDE)
                continue;
            borders |= g->cells[next] != EMPTY;
            if (g->cells[next] == EMPTY)
                g->cells[stack[size++] = next] = OUTSIDE;
        }
        const int x = g->left + at % g->width, y = g->top + at / g->width;
        if (borders)
            sketch_rectangle(s, color, ((float)x - 0.5f) * pixels, ((float)y - 0.5f) * pixels, pixels, pixels);
    }
}

void draw_silhouette(const workbench *w, sketch *s, const epi_mesh *mesh, const epi_transform *world,
                     sketch_color color)
{
    const double pixels = CELL_PIXELS * w->lens.scale, size[2] = {w->lens.width / pixels, w->lens.height / pixels};
    double low[2] = {size[0], size[1]}, high[2] = {0, 0};
    g_autofree corner *corners = g_new0(corner, mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        corners[i].is_seen = edit_project(&w->lens, edit_place_point(world, mesh->vertices[i].position), corners[i].at);
        for (int k = 0; k < 2 && corners[i].is_seen; k++) {
            corners[i].at[k] /= pixels;
            low[k] = fmax(fmin(low[k], corners[i].at[k]), 0);
            high[k] = fmin(fmax(high[k], corners[i].at[k]), size[k]);
        }
    }
    if (low[0] >= high[0] || low[1] >= high[1])
        return;
    grid g = {(int)low[0] - MARGIN, (int)low[1] - MARGIN, (int)(high[0] - low[0]) + 2 * MARGIN + 2,
              .height = (int)(high[1] - low[1]) + 2 * MARGIN + 2};
    g.cells = g_new0(uint8_t, (size_t)(g.width * g.height));
    for (const epi_section *section = mesh->sections; section < mesh->sections + mesh->section_count; section++)
        for (uint32_t i = section->first_index; i < section->first_index + section->index_count; i += 3)
            fill_triangle(&g, mesh, section->material, &mesh->indices[i], corners);
    grow(&g);
    trace(&g, s, color, (float)pixels);
    g_free(g.cells);
}
