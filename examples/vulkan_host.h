// Stands in for a Vulkan 1.3 engine: a device, mapped buffers, a pipeline and a picture. All of it lasts until exit.
#ifndef EXAMPLES_VULKAN_HOST_H
#define EXAMPLES_VULKAN_HOST_H

#include "wheel.h"

#include <vulkan/vulkan.h>

#define INFO(name) .sType = VK_STRUCTURE_TYPE_##name##_INFO
#define MUST(call) insist((call) >= VK_SUCCESS, "Vulkan failed: " #call)

typedef struct gpu {
    VkPhysicalDevice hardware;
    VkDevice device;
    VkQueue queue;
    VkCommandBuffer commands;
    VkPipelineLayout layout; // of the one set
    VkDescriptorSet set;
} gpu;

// The first device, and its first queue.
static inline gpu open_gpu(void)
{
    gpu g = {0};
    VkInstance instance;
    const VkApplicationInfo application = {INFO(APPLICATION), .apiVersion = VK_API_VERSION_1_3};
    MUST(vkCreateInstance(&(VkInstanceCreateInfo){INFO(INSTANCE_CREATE), .pApplicationInfo = &application}, NULL,
                          &instance));
    MUST(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &g.hardware));
    insist(g.hardware, "There is no Vulkan device; install mesa-vulkan-drivers");

    const VkDeviceQueueCreateInfo queue = {INFO(DEVICE_QUEUE_CREATE), .queueCount = 1, (const float[]){1}};
    VkPhysicalDeviceVulkan13Features features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                 .synchronization2 = true, .dynamicRendering = true};
    const VkDeviceCreateInfo device = {INFO(DEVICE_CREATE), &features, .queueCreateInfoCount = 1, &queue};
    MUST(vkCreateDevice(g.hardware, &device, NULL, &g.device));
    vkGetDeviceQueue(g.device, 0, 0, &g.queue);

    const VkCommandPoolCreateInfo pool = {INFO(COMMAND_POOL_CREATE),
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo commands = {INFO(COMMAND_BUFFER_ALLOCATE), .commandBufferCount = 1};
    MUST(vkCreateCommandPool(g.device, &pool, NULL, &commands.commandPool));
    MUST(vkAllocateCommandBuffers(g.device, &commands, &g.commands));
    return g;
}

// --- Buffers ---

static inline VkDeviceMemory allocate(const gpu *g, VkMemoryRequirements needs, VkMemoryPropertyFlags properties)
{
    VkPhysicalDeviceMemoryProperties all;
    vkGetPhysicalDeviceMemoryProperties(g->hardware, &all);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) || (all.memoryTypes[type].propertyFlags & properties) != properties)
        insist(++type < all.memoryTypeCount, "The device has no such memory");
    VkDeviceMemory memory;
    MUST(vkAllocateMemory(g->device, &(VkMemoryAllocateInfo){INFO(MEMORY_ALLOCATE), NULL, needs.size, type}, NULL,
                          &memory));
    return memory;
}

typedef struct gpu_buffer {
    VkBuffer buffer;
    void *mapped;
} gpu_buffer;

static inline gpu_buffer add_buffer(const gpu *g, size_t size)
{
    const VkBufferUsageFlags any_use = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                       VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    gpu_buffer made;
    VkMemoryRequirements needs;
    MUST(vkCreateBuffer(g->device, &(VkBufferCreateInfo){INFO(BUFFER_CREATE), .size = size, any_use}, NULL,
                        &made.buffer));
    vkGetBufferMemoryRequirements(g->device, made.buffer, &needs);
    VkDeviceMemory memory =
        allocate(g, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    MUST(vkBindBufferMemory(g->device, made.buffer, memory, 0));
    MUST(vkMapMemory(g->device, memory, 0, VK_WHOLE_SIZE, 0, &made.mapped));
    return made;
}

// Makes the set. Binding 0 is a uniform buffer, and up to seven more are storage buffers.
static inline void bind_buffers(gpu *g, const gpu_buffer *buffers, uint32_t count)
{
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 7}};
    VkDescriptorSetLayoutBinding bindings[8];
    for (uint32_t i = 0; i < count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, sizes[i > 0].type, 1, VK_SHADER_STAGE_ALL, NULL};
    const VkDescriptorSetLayoutCreateInfo shape = {INFO(DESCRIPTOR_SET_LAYOUT_CREATE), .bindingCount = count, bindings};
    VkDescriptorSetLayout set_layout;
    MUST(vkCreateDescriptorSetLayout(g->device, &shape, NULL, &set_layout));
    const VkPipelineLayoutCreateInfo layout = {INFO(PIPELINE_LAYOUT_CREATE), .setLayoutCount = 1,
                                               .pSetLayouts = &set_layout};
    MUST(vkCreatePipelineLayout(g->device, &layout, NULL, &g->layout));

    const VkDescriptorPoolCreateInfo pool = {INFO(DESCRIPTOR_POOL_CREATE), .maxSets = 1, 2, sizes};
    VkDescriptorSetAllocateInfo set = {INFO(DESCRIPTOR_SET_ALLOCATE), .descriptorSetCount = 1, &set_layout};
    MUST(vkCreateDescriptorPool(g->device, &pool, NULL, &set.descriptorPool));
    MUST(vkAllocateDescriptorSets(g->device, &set, &g->set));
    for (uint32_t i = 0; i < count; i++) {
        const VkDescriptorBufferInfo whole = {buffers[i].buffer, 0, VK_WHOLE_SIZE};
        const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                            .dstSet = g->set,
                                            .dstBinding = i,
                                            .descriptorCount = 1,
                                            sizes[i > 0].type,
                                            .pBufferInfo = &whole};
        vkUpdateDescriptorSets(g->device, 1, &write, 0, NULL);
    }
}

// --- Pipelines ---

static inline VkPipelineShaderStageCreateInfo load_shader(const gpu *g, VkShaderStageFlagBits stage, const char *path)
{
    static uint32_t code[1 << 16];
    FILE *file = fopen(path, "rb");
    insist(file, "Cannot read a compiled shader");
    const size_t size = fread(code, 1, sizeof code, file);
    fclose(file);
    VkPipelineShaderStageCreateInfo made = {INFO(PIPELINE_SHADER_STAGE_CREATE), .stage = stage, .pName = "main"};
    MUST(vkCreateShaderModule(g->device,
                              &(VkShaderModuleCreateInfo){INFO(SHADER_MODULE_CREATE), .codeSize = size, code}, NULL,
                              &made.module));
    return made;
}

// Draws triangles on a canvas and culls their backs. Each draw sets its own winding.
static inline VkPipeline add_pipeline(const gpu *g, const char *vertex_path, const char *fragment_path,
                                      const VkPipelineVertexInputStateCreateInfo *input)
{
    const VkPipelineShaderStageCreateInfo stages[] = {load_shader(g, VK_SHADER_STAGE_VERTEX_BIT, vertex_path),
                                                      load_shader(g, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_path)};
    const VkPipelineRenderingCreateInfo target = {INFO(PIPELINE_RENDERING_CREATE), .colorAttachmentCount = 1,
                                                  &(VkFormat){VK_FORMAT_R8G8B8A8_UNORM}};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {INFO(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE),
                                                             .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewport = {INFO(PIPELINE_VIEWPORT_STATE_CREATE), .viewportCount = 1,
                                                        &(VkViewport){0, 0, WINDOW_SIZE, WINDOW_SIZE, 0, 1}, 1,
                                                        &(VkRect2D){.extent = {WINDOW_SIZE, WINDOW_SIZE}}};
    const VkPipelineRasterizationStateCreateInfo raster = {INFO(PIPELINE_RASTERIZATION_STATE_CREATE),
                                                           .cullMode = VK_CULL_MODE_BACK_BIT, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples = {INFO(PIPELINE_MULTISAMPLE_STATE_CREATE),
                                                          .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendStateCreateInfo blend = {INFO(PIPELINE_COLOR_BLEND_STATE_CREATE), .attachmentCount = 1,
                                                       &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}};
    const VkPipelineDynamicStateCreateInfo dynamic = {INFO(PIPELINE_DYNAMIC_STATE_CREATE), .dynamicStateCount = 1,
                                                      &(VkDynamicState){VK_DYNAMIC_STATE_FRONT_FACE}};
    const VkGraphicsPipelineCreateInfo all = {INFO(GRAPHICS_PIPELINE_CREATE),
                                              &target,
                                              .stageCount = 2,
                                              stages,
                                              input,
                                              &assembly,
                                              .pViewportState = &viewport,
                                              &raster,
                                              &samples,
                                              .pColorBlendState = &blend,
                                              &dynamic,
                                              g->layout};
    VkPipeline pipeline;
    MUST(vkCreateGraphicsPipelines(g->device, VK_NULL_HANDLE, 1, &all, NULL, &pipeline));
    return pipeline;
}

// --- Frames ---

static inline void begin_commands(const gpu *g, VkPipelineBindPoint point, VkPipeline pipeline)
{
    MUST(vkBeginCommandBuffer(g->commands, &(VkCommandBufferBeginInfo){INFO(COMMAND_BUFFER_BEGIN)}));
    vkCmdBindPipeline(g->commands, point, pipeline);
    vkCmdBindDescriptorSets(g->commands, point, g->layout, 0, 1, &g->set, 0, NULL);
}

// Returns once what they wrote can be read from mapped memory.
static inline void run_commands(const gpu *g)
{
    const VkMemoryBarrier2 written = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,   NULL,
                                      VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, VK_ACCESS_2_MEMORY_WRITE_BIT,
                                      VK_PIPELINE_STAGE_2_HOST_BIT,         VK_ACCESS_2_HOST_READ_BIT};
    vkCmdPipelineBarrier2(g->commands, &(VkDependencyInfo){INFO(DEPENDENCY), .memoryBarrierCount = 1, &written});
    MUST(vkEndCommandBuffer(g->commands));
    MUST(vkQueueSubmit(g->queue, 1, &(VkSubmitInfo){INFO(SUBMIT), .commandBufferCount = 1, &g->commands},
                       VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(g->queue));
}

typedef struct gpu_canvas {
    VkImage image;
    VkImageView view;
    gpu_buffer pixels; // a copy of the last frame
} gpu_canvas;

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static inline gpu_canvas add_canvas(const gpu *g)
{
    gpu_canvas made = {.pixels = add_buffer(g, sizeof(uint32_t[WINDOW_SIZE][WINDOW_SIZE]))};
    const VkImageCreateInfo image = {INFO(IMAGE_CREATE),
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     VK_FORMAT_R8G8B8A8_UNORM,
                                     {WINDOW_SIZE, WINDOW_SIZE, 1},
                                     1,
                                     1,
                                     VK_SAMPLE_COUNT_1_BIT,
                                     .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    VkMemoryRequirements needs;
    MUST(vkCreateImage(g->device, &image, NULL, &made.image));
    vkGetImageMemoryRequirements(g->device, made.image, &needs);
    MUST(vkBindImageMemory(g->device, made.image, allocate(g, needs, 0), 0));
    const VkImageViewCreateInfo view = {INFO(IMAGE_VIEW_CREATE), .image = made.image, VK_IMAGE_VIEW_TYPE_2D,
                                        image.format, .subresourceRange = whole_image};
    MUST(vkCreateImageView(g->device, &view, NULL, &made.view));
    return made;
}

static inline void change_layout(const gpu *g, const gpu_canvas *canvas, VkImageLayout from, VkImageLayout to)
{
    const VkImageMemoryBarrier2 barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                           NULL,
                                           VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                           VK_ACCESS_2_MEMORY_WRITE_BIT,
                                           VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                           VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
                                           from,
                                           to,
                                           0,
                                           0,
                                           canvas->image,
                                           whole_image};
    vkCmdPipelineBarrier2(g->commands, &(VkDependencyInfo){INFO(DEPENDENCY), .imageMemoryBarrierCount = 1, &barrier});
}

// Clears the canvas to black.
static inline void begin_frame(const gpu *g, const gpu_canvas *canvas, VkPipeline pipeline)
{
    begin_commands(g, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    change_layout(g, canvas, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    const VkRenderingAttachmentInfo color = {INFO(RENDERING_ATTACHMENT), .imageView = canvas->view,
                                             VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    vkCmdBeginRendering(g->commands,
                        &(VkRenderingInfo){INFO(RENDERING), .renderArea.extent = {WINDOW_SIZE, WINDOW_SIZE},
                                           .layerCount = 1, .colorAttachmentCount = 1, &color});
}

static inline void end_frame(const gpu *g, const gpu_canvas *canvas)
{
    vkCmdEndRendering(g->commands);
    change_layout(g, canvas, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    const VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = {WINDOW_SIZE, WINDOW_SIZE, 1}};
    vkCmdCopyImageToBuffer(g->commands, canvas->image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, canvas->pixels.buffer, 1,
                           &all);
    run_commands(g);
}

#endif
