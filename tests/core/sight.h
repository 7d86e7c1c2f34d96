// Checks what a cull or a query gives against a look at every decor, as epi_read_decor gives it.
#ifndef EPI_TESTS_CORE_SIGHT_H
#define EPI_TESTS_CORE_SIGHT_H

#include "fixture.h"

// Gives a kind up to eight levels of detail, and most often a view distance.
void add_random_ranges(epi_kind_desc *desc);

// Each is somewhere within `spread` of the origin.
epi_view random_view(float spread);
epi_query random_query(float spread);

// A renderer's copies of the tables, kept up by changed ranges alone. Start from a zeroed one.
typedef struct mirror {
    epi_record *records;
    uint32_t *record_poses;
    float *values;
    epi_draw_pose *poses;
} mirror;

void free_mirror(mirror *copies);

// Brings the mirror up to date, and checks that drawing the view from it shows all that is in view: once, in its
// place, and at a level that suits its distance. Returns how many are in view.
size_t check_drawing(epi_world *world, mirror *copies, epi_view view);

// Checks the hits of a sphere or a box, for which there must be room. Returns their number.
size_t check_query(const epi_world *world, const epi_query *query, epi_hit *hits, size_t capacity);

#endif
