// What a model's description points to, and digests of it, by which models share their copies on the GPU.
#include "gl/source.h"

gl_source epi_gl_open_source(const epi_model_desc *desc)
{
    return (gl_source){desc, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void epi_gl_close_source(gl_source *source)
{
    g_hash_table_unref(source->digests);
}

const epi_host_texture *epi_gl_find_host_texture(const gl_source *source, const epi_image *image)
{
    for (uint32_t i = 0; image && i < source->desc->texture_count; i++)
        if (source->desc->textures[i].image == image)
            return &source->desc->textures[i];
    return NULL;
}

// One to one in each argument, so a change in a single word always shows.
static uint64_t add_word(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * 0x9e3779b97f4a7c15u;
    return sum ^ sum >> 29;
}

// In four lanes, which keeps up with memory. GLib's hashes take a byte at a time.
static uint64_t add_bytes(uint64_t sum, const void *bytes, size_t size)
{
    uint64_t lanes[4] = {sum, size, 0, 0}, words[4];
    size_t at = 0;
    for (; size - at >= sizeof words; at += sizeof words) {
        memcpy(words, (const char *)bytes + at, sizeof words);
        for (int i = 0; i < 4; i++)
            lanes[i] = add_word(lanes[i], words[i]);
    }
    sum = add_word(add_word(add_word(add_word(1, lanes[0]), lanes[1]), lanes[2]), lanes[3]);
    for (; at < size; at++)
        sum = add_word(sum, ((const uint8_t *)bytes)[at]);
    return sum;
}

uint64_t epi_gl_digest_image(gl_source *source, const epi_image *image)
{
    const epi_host_texture *hosts = epi_gl_find_host_texture(source, image);
    if (hosts)
        return (uint64_t)hosts->name << 1 | hosts->has_srgb_format;
    if (!image || !image->rgba || source->desc->is_constant)
        return 0;
    const uint64_t *known = g_hash_table_lookup(source->digests, image);
    if (known)
        return *known;
    const uint64_t sum = add_bytes(image->width, image->rgba, 4 * (size_t)image->width * image->height);
    g_hash_table_insert(source->digests, (gpointer)image, g_memdup2(&sum, sizeof sum));
    return sum;
}

uint64_t epi_gl_digest_mesh(gl_source *source, const epi_mesh *mesh, const epi_companion *companion)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < mesh->section_count; i++) {
        const epi_section *section = &mesh->sections[i];
        sum = add_bytes(add_bytes(sum, section, sizeof *section), section->material, sizeof *section->material);
        sum = add_word(sum, epi_gl_digest_image(source, section->material->image));
        const epi_pbr *pbr = companion && companion->pbr ? companion->pbr[i] : NULL;
        if (!pbr)
            continue;
        sum = add_bytes(sum, pbr, sizeof *pbr);
        const epi_texture *maps[] = {&pbr->normal_map, &pbr->roughness_map, &pbr->occlusion_map, &pbr->emission_map};
        for (size_t k = 0; k < G_N_ELEMENTS(maps); k++)
            sum = add_word(sum, epi_gl_digest_image(source, maps[k]->image));
    }
    if (source->desc->is_constant)
        return sum;
    if (companion && companion->foliage)
        sum = add_bytes(sum, companion->foliage, mesh->vertex_count * sizeof *companion->foliage);
    sum = add_bytes(sum, mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices);
    return add_bytes(sum, mesh->indices, mesh->index_count * sizeof *mesh->indices);
}

uint64_t epi_gl_digest_impostor(gl_source *source, const epi_impostor *impostor)
{
    uint64_t sum = add_bytes(0, impostor, sizeof *impostor);
    const epi_image *images[] = {&impostor->color, &impostor->normal, &impostor->surface};
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++)
        sum = add_word(sum, epi_gl_digest_image(source, images[i]));
    return sum;
}
