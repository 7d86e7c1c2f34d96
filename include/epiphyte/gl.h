// Epiphyte's renderer: draws a world's decor, instanced, into the caller's OpenGL 3.3 context.
//
// Every call needs the context that was current when the renderer was made. The conventions of
// <epiphyte/epiphyte.h> hold here too, but a failure returns false or NULL and fills `error`, which
// may be NULL.
//
// Effect on GL state. With `keep_state` there is none, and otherwise:
// - The framebuffer bindings, the viewport and the scissor test are left as they were found.
// - The program, the vertex array, the array, copy, texture and pixel-unpack buffers, and the textures
//   and samplers of units 0 to 7 may be left at 0, and unit 0 active. Unpack state is left at its defaults.
//   So may units 8 and 9, once a model has had an occlusion or emission map, unit 10 in a scene with the
//   host's shadows, and unit 11 once a model has shown its value.
// - epi_draw leaves the depth test on, with GL_LESS and depth writes; front faces counter-clockwise;
//   and blending, face culling, polygon offset and depth clamping off.
// - All else is left as it was found. The stencil test, the colour mask, the polygon mode and glClipControl
//   apply to what is drawn, and the rest is taken to be at GL's defaults.
#ifndef EPIPHYTE_GL_H
#define EPIPHYTE_GL_H

#include "draw.h"
#include "error.h"
#include "mesh.h"

#ifdef __cplusplus
extern "C" {
#endif

// --- The renderer ---

typedef struct epi_renderer epi_renderer;

typedef enum epi_quality {
    EPI_QUALITY_AUTO,   // low on a software rasteriser, otherwise high
    EPI_QUALITY_LOW,    // one pass, lit at vertices, with no shadows, half the detail and 60% of each view distance
    EPI_QUALITY_MEDIUM, // lit at pixels, with two shadow cascades
    EPI_QUALITY_HIGH    // three larger cascades with softer edges, and 1.4 times the detail
} epi_quality;

typedef struct epi_renderer_desc {
    uint32_t size;
    epi_quality quality;
    bool linear_output;  // write linear colour, for an sRGB or floating-point framebuffer. false: sRGB
    uint32_t max_texels; // the most that a texture buffer may hold, if less than the driver's limit
    bool keep_state;     // every call puts back all the GL state that it changed, for about 90 glGet calls
} epi_renderer_desc;

static inline epi_renderer_desc epi_renderer_defaults(void)
{
    epi_renderer_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    desc.max_texels = UINT32_MAX;
    return desc;
}
#define EPI_RENDERER_DEFAULTS epi_renderer_defaults()
EPI_API void epi_init_renderer_desc(epi_renderer_desc *desc, size_t size);

// `desc` may be NULL for the defaults.
EPI_API epi_renderer *epi_create_renderer(const epi_renderer_desc *desc, epi_error *error);
EPI_API void epi_destroy_renderer(epi_renderer *renderer);

// The quality in use, which is never EPI_QUALITY_AUTO.
EPI_API epi_quality epi_renderer_quality(const epi_renderer *renderer);

// Chooses the world to draw, or none with NULL, and takes away every kind's model. The renderer calls
// epi_clear_changes on it, so nothing else may.
EPI_API void epi_set_renderer_world(epi_renderer *renderer, epi_world *world);

// --- Models ---

// A GL_TEXTURE_2D of the host's, which is used wherever a material names `image`. That is then only a key, and needs
// no pixels. The texture is sampled with its own parameters and mipmaps, and must outlive the model.
typedef struct epi_host_texture {
    const epi_image *image;
    uint32_t name;
    bool has_srgb_format; // such as GL_SRGB8_ALPHA8. Either way, colour and emission are stored as sRGB
} epi_host_texture;

// What a kind looks like.
typedef struct epi_model_desc {
    uint32_t size;
    uint32_t lod_count;                 // where the kind has more levels, the last mesh serves for the rest
    const epi_mesh *lods[EPI_MAX_LODS]; // finest first, each within the kind's bounds
    bool casts_shadow;
    bool surface;                                  // a body's own mesh, which epi_draw_stats.drawn leaves out
    const epi_companion *companions[EPI_MAX_LODS]; // of those meshes; any may be NULL
    const epi_impostor *impostor;                  // drawn for the kind's levels from its `lod` on, or NULL
    const epi_host_texture *textures;
    uint32_t texture_count;
    // What it points to stays as it is while any model uses it, so it need not be read again to be shared.
    bool is_constant;

    // What a decor's value, from epi_set_decor_values, does to it: nothing up to 0, and all of this from 1.
    float value_color[3]; // linear; takes the place of its base colour, image and tint
    float value_blend;    // how far, from 0 to 1
    float value_size;     // that it shrinks to, about its anchor, from 0 to 1
} epi_model_desc;

static inline epi_model_desc epi_model_defaults(void)
{
    epi_model_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    desc.lod_count = 1;
    desc.casts_shadow = true;
    desc.value_size = 1;
    return desc;
}
#define EPI_MODEL_DEFAULTS epi_model_defaults()
EPI_API void epi_init_model_desc(epi_model_desc *desc, size_t size);

// Copies the meshes, materials and images to the GPU, replacing the model that the kind had. Decor of a
// kind with no model is not drawn. Models share one copy of a mesh, impostor or image that has the same
// address and the same contents.
EPI_API bool epi_set_model(epi_renderer *renderer, epi_kind kind, const epi_model_desc *desc, epi_error *error);

// Call it for each kind that leaves the world, before or after, or the next at its index would look the same.
EPI_API void epi_remove_model(epi_renderer *renderer, epi_kind kind);

// --- Drawing ---

// Colours are linear.
typedef struct epi_daylight {
    float up[3], to_sun[3]; // of any length
    float sun[3];
    float zenith[3], horizon[3]; // the sky, which also lights from above; haze has the horizon's colour
    float ground[3];             // light from below
    float haze_distance;         // metres at which half of a colour is haze. 0: none
    float shadow_distance;       // metres from the eye that shadows reach. 0: none
} epi_daylight;

#define EPI_MAX_SHADOW_MAPS 4

// One cascade, or the only map.
typedef struct epi_shadow_map {
    float view_projection[16]; // that it was drawn with, from relative to the frame's origin
    float area[4];             // its x, y, width and height in an atlas, as fractions of the texture
    uint32_t layer;            // in an array
} epi_shadow_map;

// The host's own shadows of the sun. A point takes the first map that holds it, and outside them all is lit.
typedef struct epi_shadows {
    uint32_t size;
    uint32_t texture;    // of a depth format. Its parameters do not matter
    bool is_array;       // it is a GL_TEXTURE_2D_ARRAY, and not a GL_TEXTURE_2D
    bool reversed_depth; // what is nearer the sun has the greater depth
    float lift;          // texels that a point is moved off its surface and towards the sun, against acne
    uint32_t map_count;
    epi_shadow_map maps[EPI_MAX_SHADOW_MAPS];
} epi_shadows;

static inline epi_shadows epi_shadows_defaults(void)
{
    epi_shadows shadows;
    memset(&shadows, 0, sizeof shadows);
    shadows.size = sizeof shadows;
    shadows.lift = 1.5f;
    shadows.map_count = 1;
    for (int i = 0; i < EPI_MAX_SHADOW_MAPS; i++)
        shadows.maps[i].area[2] = shadows.maps[i].area[3] = 1;
    return shadows;
}
#define EPI_SHADOWS_DEFAULTS epi_shadows_defaults()
EPI_API void epi_init_shadows(epi_shadows *desc, size_t size);

// All that decides a picture, other than the world.
typedef struct epi_scene {
    uint32_t size;
    epi_frame frame;
    float view[16]; // from relative to the frame's origin, to an eye that looks along -Z. It may mirror, but not scale
    float projection[16]; // perspective or orthographic, with depth from -1, or as glClipControl says, to 1
    double seconds;       // the wind's clock
    epi_wind wind;
    epi_daylight daylight;
    bool sky;             // paint the sky wherever depth is still at the far plane
    float detail;         // multiplies the distances at which levels of detail change
    float distance_scale; // multiplies view distances. 0: they are ignored
    // Most important first: those past EPI_MAX_PUSHERS and EPI_MAX_JOLTS, or 6 and 4 at low quality, are ignored.
    const epi_pusher *pushers;
    const epi_jolt *jolts;
    uint32_t pusher_count, jolt_count;
    // Or NULL. They darken what the renderer's own leave lit; a shadow_distance of 0 turns those off.
    const epi_shadows *shadows;
    bool reversed_depth; // of an orthographic projection. A perspective one shows that by itself
} epi_scene;

// A light breeze on a sunny afternoon, with Y up. The view and the projection are the identity.
static inline epi_scene epi_scene_defaults(void)
{
    const epi_daylight afternoon = {{0, 1, 0},
                                    {-0.64f, 0.62f, 0.45f},
                                    {1.2f, 1.0f, 0.68f},
                                    {0.1f, 0.33f, 0.8f},
                                    {0.58f, 0.76f, 0.92f},
                                    {0.3f, 0.3f, 0.22f},
                                    330,
                                    90};
    epi_scene scene;
    memset(&scene, 0, sizeof scene);
    scene.size = sizeof scene;
    scene.frame.alpha = 1;
    for (int i = 0; i < 16; i += 5)
        scene.view[i] = scene.projection[i] = 1;
    scene.wind = epi_sway_defaults().wind;
    scene.daylight = afternoon;
    scene.sky = true;
    scene.detail = scene.distance_scale = 1;
    return scene;
}
#define EPI_SCENE_DEFAULTS epi_scene_defaults()
EPI_API void epi_init_scene(epi_scene *desc, size_t size);

// Uploads what changed, culls, and draws into the bound framebuffer and viewport, whose depth the
// caller has cleared or filled with its own scene. Alpha is written as 1. From medium up, a
// multisampled framebuffer smooths alpha-tested edges and fades too. Fails if the world outgrows the
// limit on texture buffers.
EPI_API bool epi_draw(epi_renderer *renderer, const epi_scene *scene, epi_error *error);

// Draws the depth of all that casts a shadow into the bound framebuffer and viewport, which the caller has cleared,
// from a light of any projection. Give it the frame's scene, whose camera sets detail and thinning as for the
// renderer's own shadows. It uses the host's polygon offset and depth clamp, and always leaves GL state as it found it.
EPI_API bool epi_draw_depth(epi_renderer *renderer, const epi_scene *scene, const float *view_projection,
                            bool reversed_depth, epi_error *error);

// Of the last epi_draw, all passes together, with the calls of epi_draw_depth that came before it.
typedef struct epi_draw_stats {
    uint32_t passes, draw_calls;
    uint32_t drawn; // decor in the camera's pass alone
    uint64_t triangles;
    // Every buffer and texture write since the draw before: the sum of the four that follow.
    uint64_t uploaded_bytes;
    uint64_t record_bytes, pose_bytes, visibility_bytes, model_bytes;
    double upload_seconds, cull_seconds, submit_seconds; // on the calling thread
} epi_draw_stats;

EPI_API void epi_read_draw_stats(const epi_renderer *renderer, epi_draw_stats *stats, size_t size);

// --- A host's own shaders ---

// As epi_read_sway, for a scene and with no world. Needs no GL context.
EPI_API void epi_compute_sway(const epi_scene *scene, epi_sway *sway);

#ifdef __cplusplus
}
#endif

#endif
