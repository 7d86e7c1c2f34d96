// Decodes PNG, JPEG and WebP images.
#include "gltf/accessor.h"
#include "gltf/decode/assets.h"
#include "gltf/document_data.h"

#include <stb_image.h>
#include <webp/decode.h>

static bool starts_with(const uint8_t *data, size_t size, size_t offset, const char *magic)
{
    return size >= offset + strlen(magic) && memcmp(data + offset, magic, strlen(magic)) == 0;
}

const char *epi_image_mime_type(const uint8_t *data, size_t size)
{
    static const struct {
        size_t offset;
        const char *magic, *type;
    } formats[] = {{0, "\x89PNG", "image/png"},     {0, "\xff\xd8\xff", "image/jpeg"}, {8, "WEBP", "image/webp"},
                   {0, "\xabKTX 20", "image/ktx2"}, {4, "ftypavif", "image/avif"},     {0, "DDS ", "image/vnd-ms.dds"}};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (starts_with(data, size, formats[i].offset, formats[i].magic))
            return formats[i].type;
    return NULL;
}

// False if it has none, which for a missing file was reported when the document was opened.
static bool find_data(const epi_reader *image, const uint8_t **data, size_t *size)
{
    GBytes *bytes = epi_document_slot(image->document, EPI_LIST_IMAGES, image->index)->bytes;
    if (bytes) {
        *data = g_bytes_get_data(bytes, size);
        return true;
    }
    uint32_t view = epi_field_index(image, image->item, "bufferView", EPI_LIST_VIEWS);
    return view != EPI_NONE && epi_open_view(image, view, data, size);
}

// stb reads more formats than glTF allows, and those are kept away from it.
static bool measure(const uint8_t *data, size_t size, uint32_t *width, uint32_t *height)
{
    const char *type = epi_image_mime_type(data, size);
    int across = 0, down = 0;
    if (g_strcmp0(type, "image/png") == 0 && starts_with(data, size, 12, "IHDR") && size >= 24) {
        uint32_t sides[2]; // stb will not say how large an image is that it finds too large
        memcpy(sides, data + 16, sizeof sides);
        *width = GUINT32_FROM_BE(sides[0]);
        *height = GUINT32_FROM_BE(sides[1]);
        return true;
    }
    bool known = g_strcmp0(type, "image/webp") == 0 ? WebPGetInfo(data, size, &across, &down)
                                                    : g_strcmp0(type, "image/jpeg") == 0 &&
                                                          stbi_info_from_memory(data, (int)size, &across, &down, NULL);
    *width = (uint32_t)across;
    *height = (uint32_t)down;
    return known;
}

bool epi_measure_image(const epi_reader *image, uint32_t *width, uint32_t *height)
{
    const uint8_t *data = NULL;
    size_t size = 0;
    return find_data(image, &data, &size) && measure(data, size, width, height);
}

static uint8_t *decode_webp(const uint8_t *data, size_t size, uint32_t width, uint32_t height)
{
    size_t bytes = (size_t)width * height * 4;
    g_autofree uint8_t *pixels = g_try_malloc(bytes);
    return pixels && WebPDecodeRGBAInto(data, size, pixels, bytes, (int)width * 4) ? g_steal_pointer(&pixels) : NULL;
}

bool epi_decode_image(const epi_reader *image, epi_image *decoded)
{
    const uint8_t *data = NULL;
    size_t size = 0;
    if (!find_data(image, &data, &size)) {
        if (!json_object_get(image->item, "uri"))
            epi_reader_warn(image, NULL, "it has no data, so what uses it is drawn plain");
        return false;
    }
    if (!measure(data, size, &decoded->width, &decoded->height)) {
        epi_reader_warn(image, NULL, "it is not a PNG, JPEG or WebP image, so what uses it is drawn plain");
        return false;
    }
    int width = 0, height = 0;
    if (g_strcmp0(epi_image_mime_type(data, size), "image/webp") == 0) {
        decoded->rgba = decode_webp(data, size, decoded->width, decoded->height);
    } else {
        decoded->rgba = stbi_load_from_memory(data, (int)size, &width, &height, NULL, 4);
        decoded->width = (uint32_t)width;
        decoded->height = (uint32_t)height;
    }
    if (!decoded->rgba)
        epi_reader_warn(image, NULL, "it is damaged or does not fit in memory, so what uses it is drawn plain");
    return decoded->rgba != NULL;
}
