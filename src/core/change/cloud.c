// Orphans of about the same velocity fall together, on one carrier.
#include "core/change/cloud.h"

#include "core/change/carrier.h"

uint32_t epi_first_shared_cloud(const epi_world *world)
{
    uint32_t first = table_length(world, TABLE_CLOUDS);
    while (world->reserved.fixed && first > 0 && world->clouds.at[first - 1].age == 0)
        first--;
    return first;
}

// Orphans fall together if their velocities are this close. It loosens with each cloud that is made, so a spinning lawn
// makes dozens and not thousands, and the faster the fewer a fixed world has left.
static double cloud_tolerance(const epi_world *world, uint32_t made)
{
    double pace = 1 / 8.0, used = table_length(world, TABLE_CLOUDS), reserved = world->reserved.cells;
    if (world->reserved.fixed && used >= reserved)
        return INFINITY;
    if (world->reserved.fixed)
        pace += 1500 * used / (reserved - used) / reserved;
    return 0.01 * (1 + made * pace) * (1 + made * pace);
}

// With none of this step's to share and none to spare, an orphan joins the youngest.
epi_status epi_find_cloud(epi_world *world, uint32_t first_shared, vec position, vec velocity, uint32_t *carrier_index)
{
    const cloud *clouds = world->clouds.at;
    uint32_t end = table_length(world, TABLE_CLOUDS), found = NONE;
    double tolerance = cloud_tolerance(world, end - first_shared);
    for (uint32_t i = first_shared; i < end && tolerance > 0; i++) {
        double difference = vec_distance(clouds[i].velocity, velocity);
        if (difference <= tolerance) {
            tolerance = difference;
            found = i;
        }
    }
    for (uint32_t i = 0; tolerance == INFINITY && i < end; i++)
        found = found == NONE || clouds[i].age < clouds[found].age ? i : found;
    if (found == NONE)
        return epi_add_cloud(world, position, velocity, carrier_index);
    *carrier_index = clouds[found].carrier;
    return EPI_OK;
}

vec epi_velocity_at(const epi_world *world, uint32_t body, vec point)
{
    const float seconds = world->state.step_seconds;
    if (!has_moved(world, body) || seconds <= 1 / MAX_LENGTH)
        return (vec){0, 0, 0};
    const affine now = carrier_transform(world, body), before = affine_of_pose(previous_pose(world, body));
    return vec_scale(vec_sub(affine_point(&now, point), affine_point(&before, point)), 1.0 / seconds);
}
