// Searching for decor by sphere, box or ray.
#ifndef EPI_CORE_SPACE_QUERY_H
#define EPI_CORE_SPACE_QUERY_H

#include "core/store/group.h"

// Reads and checks one of the host's queries.
epi_status epi_read_query(const epi_world *world, const epi_query *queries, size_t index, epi_query *query);

// Is told of each decor that is found, in no order. It may queue decor, and add cells and clouds for that, but no
// decor may move.
typedef void found_function(void *context, uint32_t record, double distance);

void epi_search_world(const epi_world *world, const epi_query *query, found_function *found, void *context);

// Searches one group, whatever its kind, and hidden or not.
void epi_search_group(const epi_world *world, const epi_query *query, const summary *of, found_function *found,
                      void *context);

typedef struct finding {
    const epi_world *world;
    const epi_query *query;
    found_function *found;
    void *context;
    vec direction; // of a ray, of unit length

    // The group being searched, and the query in its carrier's frame.
    const kind_entry *kind;
    affine frame;
    vec local_point, local_direction, local_half;
} finding;

// For testing transforms in a carrier's frame one by one. The caller sets `kind`.
finding epi_aim_query(const epi_world *world, const epi_query *query, uint32_t carrier_index);

bool epi_may_hold_hits(const finding *find, const extent *bounds, double margin);

// Infinite if it is no hit.
double epi_distance_to_hit(const finding *find, const matrix *stored);

#endif
