// Makes one mesh of several nodes' meshes.
#include "author/merge.h"

#include "author/tree.h"

uint32_t epi_count_authored_levels(const epi_level *level, const epi_level_rider *rider)
{
    const json_t *item = epi_document_item(level->document, EPI_LIST_NODES, rider->node);
    return rider->model && json_array_size(json_object_get(epi_json_extension(item, "MSFT_lod"), "ids"))
               ? rider->model->lod_count
               : 1;
}

epi_mesh *epi_merge_riders(const epi_level *level, const epi_node_data *top, const epi_transform *frame, uint32_t lod)
{
    g_autoptr(GPtrArray) meshes = g_ptr_array_new();
    g_autoptr(GArray) matrices = g_array_new(FALSE, FALSE, sizeof(float));
    size_t bytes = 0;
    for (uint32_t i = top->first_rider; i < top->rider_end; i++) {
        const epi_rider_data *data = epi_rider_data_at(level, i);
        const epi_level_rider *rider = &data->rider;
        if (!rider->model || (rider->hidden && !top->hidden) || rider->piece != top->piece)
            continue;
        const epi_mesh *mesh = rider->model->lods[MIN(lod, epi_count_authored_levels(level, rider) - 1)];
        for (uint32_t k = 0; k < rider->count; k++) {
            epi_transform world = epi_place_instance(&data->world, epi_rider_instance(data, k)), local;
            bytes += epi_mesh_work_bytes(mesh);
            if (bytes > 4 * EPI_MAX_MESH_BYTES || !epi_transform_relative(frame, &world, &local))
                return NULL;
            float matrix[16];
            epi_transform_to_matrix(&local, matrix);
            g_array_append_vals(matrices, matrix, 16);
            g_ptr_array_add(meshes, (void *)mesh);
        }
    }
    return meshes->len && epi_has_memory(bytes)
               ? epi_mesh_merge((const epi_mesh *const *)meshes->pdata, (float *)matrices->data, meshes->len)
               : NULL;
}

epi_mesh *epi_merge_scene(const epi_level *level, uint32_t lod)
{
    const epi_node_data scene = {.rider_end = level->info.rider_count, .piece = EPI_NONE};
    return epi_merge_riders(level, &scene, &EPI_TRANSFORM_IDENTITY, lod);
}
