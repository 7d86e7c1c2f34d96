// The host's own renderer in Vulkan, with the core alone. It draws what records.c does, without a window.
#include "vulkan_host.h"

#include <epiphyte/draw.h>

// The shaders' bindings, and then their vertex buffers.
enum { SWAY, RECORDS, POSES, VERTICES, INSTANCES, BUFFER_COUNT };

// The core writes straight into mapped memory. This host waits for each frame: one that does not writes the ranges into
// a staging buffer instead, and has the GPU copy them.
static size_t upload_changes(epi_world *world, const epi_frame *frame, epi_record *records, epi_draw_pose *poses)
{
    size_t uploaded = 0;
    for (epi_range range = {0}; epi_next_changed_records(world, &range); uploaded += range.count * sizeof *records)
        check(epi_read_records(world, range, records + range.first));
    for (epi_range range = {0}; epi_next_changed_poses(world, frame, &range); uploaded += range.count * sizeof *poses)
        check(epi_read_poses(world, frame, range, poses + range.first));
    epi_clear_changes(world, frame);
    return uploaded;
}

// One call for each kind, level of detail and handedness. A game would bind each batch's mesh too.
static size_t draw_view(VkCommandBuffer commands, const epi_world *world, const epi_view *view,
                        epi_draw_instance *instances)
{
    epi_span spans[WHEEL_DECOR];
    epi_batch batches[WHEEL_DECOR];
    size_t span_count;
    check(epi_cull(world, view, spans, WHEEL_DECOR, &span_count));
    size_t batch_count = epi_batch_spans(spans, span_count, batches, WHEEL_DECOR, NULL);
    check(epi_read_instances(spans, span_count, instances));
    for (const epi_batch *batch = batches; batch != batches + batch_count; batch++) {
        // Vulkan's Y points down the picture, which turns every winding over.
        vkCmdSetFrontFace(commands, batch->mirrored ? VK_FRONT_FACE_COUNTER_CLOCKWISE : VK_FRONT_FACE_CLOCKWISE);
        vkCmdDraw(commands, 3, batch->instances.count, 0, batch->instances.first);
    }
    return batch_count;
}

static VkPipeline add_leaf_pipeline(const gpu *g)
{
    const VkVertexInputBindingDescription bindings[] = {{0, sizeof(float[3]), VK_VERTEX_INPUT_RATE_VERTEX},
                                                        {1, sizeof(epi_draw_instance), VK_VERTEX_INPUT_RATE_INSTANCE}};
    const VkVertexInputAttributeDescription attributes[] = {{0, 0, VK_FORMAT_R32G32B32_SFLOAT, 0},
                                                            {1, 1, VK_FORMAT_R32G32_UINT, 0}};
    const VkPipelineVertexInputStateCreateInfo input = {INFO(PIPELINE_VERTEX_INPUT_STATE_CREATE),
                                                        .vertexBindingDescriptionCount = 2, bindings, 2, attributes};
    return add_pipeline(g, SHADER_FOLDER "vulkan.vert.spv", SHADER_FOLDER "vulkan.frag.spv", &input);
}

int main(void)
{
    epi_world *world;
    check(epi_create_world(NULL, &world));
    epi_body wheel = add_wheel(world);

    // A host that adds decor or bodies later reads these lengths each frame, and grows its buffers.
    epi_stats stats;
    epi_read_stats(world, &stats, sizeof stats);
    gpu g = open_gpu();
    const gpu_buffer buffers[BUFFER_COUNT] = {
        [SWAY] = add_buffer(&g, sizeof(epi_sway)),
        [RECORDS] = add_buffer(&g, stats.records * sizeof(epi_record)),
        [POSES] = add_buffer(&g, stats.poses * sizeof(epi_draw_pose)),
        [VERTICES] = add_buffer(&g, sizeof leaf_corners),
        [INSTANCES] = add_buffer(&g, WHEEL_DECOR * sizeof(epi_draw_instance)),
    };
    memcpy(buffers[VERTICES].mapped, leaf_corners, sizeof leaf_corners);
    bind_buffers(&g, buffers, POSES + 1);
    VkPipeline pipeline = add_leaf_pipeline(&g);
    const gpu_canvas canvas = add_canvas(&g);

    size_t uploaded = 0, draws = 0;
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        roll_wheel(world, wheel, frame);
        epi_sway_desc breeze = EPI_SWAY_DEFAULTS;
        breeze.seconds = frame / 60.0;
        epi_sway sway;
        check(epi_read_sway(world, &breeze, &sway));
        epi_view view = camera_view();
        view.bend = sway.bend;

        memcpy(buffers[SWAY].mapped, sway.vectors, sizeof sway.vectors);
        uploaded = upload_changes(world, &view.frame, buffers[RECORDS].mapped, buffers[POSES].mapped);
        begin_frame(&g, &canvas, pipeline);
        vkCmdBindVertexBuffers(g.commands, 0, 2, (VkBuffer[]){buffers[VERTICES].buffer, buffers[INSTANCES].buffer},
                               (VkDeviceSize[]){0, 0});
        draws = draw_view(g.commands, world, &view, buffers[INSTANCES].mapped);
        end_frame(&g, &canvas);
    }
    report_picture(canvas.pixels.mapped);
    printf("It uploaded %zu bytes of records and poses, and made %zu draws\n", uploaded, draws);
    epi_destroy_world(world);
    return 0;
}
