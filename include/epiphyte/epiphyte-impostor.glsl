// Draws an epi_impostor as one quad, in any GLSL 3.30 program. Put this text after the #version line of both shaders,
// and `#define EPI_IMPOSTOR_FRAGMENT` before it in the fragment shader. All is in the frame of the model's mesh.
//
//     vec3 back = ...;                                      // of unit length, towards the eye or the sun
//     vec3 vertex = epi_impostor_corner(back, corner);      // corner is (±1, ±1); place it as any vertex
//     epi_aim_impostor(back, vertex, rays, cells);          // out vec4 rays[3]; flat out vec3 cells[3];
//
//     float mip = epi_impostor_mip(color, rays);
//     epi_impostor_texel texel = epi_sample_impostor(color, normal, surface, rays, cells, mip);
//     vec4 facet = epi_impostor_facet(color, normal, texel, mip, i); // for highlights, with i from 0 to 3
//
// Discard or dither by texel.coverage. The three images are plain RGBA8 with linear filters and five levels of
// mipmaps. Do not cull the quad's back.

uniform vec4 epi_impostor_sphere; // center, and radius
uniform vec4 epi_impostor_box;    // half, and views

// 3 blends the nearest views. 1 takes the nearest alone, which costs less and changes in steps.
#ifndef EPI_IMPOSTOR_VIEWS
#define EPI_IMPOSTOR_VIEWS 3
#endif

// Views lie on a grid over an equal-area octahedral map of the sphere. Its poles are along Y, and it is stretched as the
// box is. These two go between a direction and its place in that direction's quarter of the map, from 0 to 1.
vec2 epi_impostor_place(vec3 direction)
{
    float around = atan(abs(direction.z), abs(direction.x) + 1e-9) / 1.5707963;
    vec2 at = sqrt(max(1.0 - abs(direction.y), 0.0)) * vec2(1.0 - around, around);
    return direction.y < 0.0 ? 1.0 - at.yx : at;
}

vec3 epi_impostor_direction(vec2 at)
{
    float side = at.x + at.y > 1.0 ? -1.0 : 1.0;
    at = side < 0.0 ? 1.0 - at.yx : at;
    float ring = at.x + at.y, angle = 1.5707963 * at.y / (ring + 1e-9), width = ring * sqrt(2.0 - ring * ring);
    return vec3(width * cos(angle), side * (1.0 - ring * ring), width * sin(angle));
}

// The right and up of the picture from a direction, and its half-width and half-height in their w.
void epi_impostor_frame(vec3 back, out vec4 right, out vec4 up)
{
    right.xyz = abs(back.y) > 0.9999 ? vec3(1.0, 0.0, 0.0) : normalize(vec3(back.z, 0.0, -back.x));
    up.xyz = cross(back, right.xyz);
    right.w = 1.05 * min(epi_impostor_sphere.w, dot(abs(right.xyz), epi_impostor_box.xyz));
    up.w = 1.05 * min(epi_impostor_sphere.w, dot(abs(up.xyz), epi_impostor_box.xyz));
}

vec3 epi_impostor_corner(vec3 back, vec2 corner)
{
    vec4 right, up;
    epi_impostor_frame(back, right, up);
    return epi_impostor_sphere.xyz + right.xyz * (corner.x * right.w) + up.xyz * (corner.y * up.w);
}

// A cell is a view's column and row, and its weight. A ray is where the line of sight is in that view, from -1 to 1,
// at a depth of 0, and how far it is moved for a depth of one radius: a little short, which spares a loose crown's rim.
void epi_aim_impostor(vec3 back, vec3 vertex, out vec4 rays[EPI_IMPOSTOR_VIEWS], out vec3 cells[EPI_IMPOSTOR_VIEWS])
{
    float middle = floor(0.5 * epi_impostor_box.w);
    vec3 stretch = epi_impostor_box.xyz / epi_impostor_sphere.w + 0.5;
    // Counted outward on one axis and inward on the other, so that a cell is split along its shorter diagonal.
    vec2 quarter = 2.0 * step(0.0, back.xz) - 1.0, at = epi_impostor_place(normalize(back / stretch)) * middle;
    at.y = middle - at.y;
#if EPI_IMPOSTOR_VIEWS == 1
    cells[0] = vec3(floor(at + 0.5), 1.0);
#else
    vec2 low = clamp(floor(at), 0.0, middle - 1.0), within = clamp(at - low, 0.0, 1.0);
    vec3 weights = vec3(1.0 - max(within.x, within.y), abs(within.x - within.y), min(within.x, within.y));
    cells[0] = vec3(low, weights.x);
    cells[1] = vec3(low + (within.x > within.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0)), weights.y);
    cells[2] = vec3(low + 1.0, weights.z);
#endif
    vec3 offset = vertex - epi_impostor_sphere.xyz;
    for (int i = 0; i < EPI_IMPOSTOR_VIEWS; i++) {
        vec2 place = vec2(cells[i].x, middle - cells[i].y);
        vec3 own = normalize(epi_impostor_direction(place / middle) * stretch * vec3(quarter.x, 1.0, quarter.y));
        cells[i].xy = middle + quarter * place;
        vec4 right, up;
        epi_impostor_frame(own, right, up);
        mat3x2 to_view = transpose(mat2x3(right.xyz / right.w, up.xyz / up.w));
        vec3 slope = back / dot(back, own);
        rays[i] = vec4(to_view * (offset - slope * dot(offset, own)), to_view * slope * (0.85 * epi_impostor_sphere.w));
    }
}

#ifdef EPI_IMPOSTOR_FRAGMENT

// Means over the part of a pixel that is covered.
struct epi_impostor_texel {
    float coverage;
    vec3 color;     // linear
    vec3 normal;    // the shorter, the more that the normals differ
    float openness; // to the sky, as for a foliage vertex
    float depth;    // along `back` from the quad, in radii
    float leaf;     // the fraction that light passes through
    float gloss;    // specular times (1 - roughness)
    float glow;     // the fraction of its colour that is emitted or unlit
    vec2 at;        // in the images, for the view that shows most of it
};

// The width of a view, in texels.
float epi_impostor_width(sampler2D colors)
{
    return float(textureSize(colors, 0).x) / epi_impostor_box.w;
}

// In the last of its mipmaps, a view is 2 or 3 texels wide.
float epi_impostor_mip(sampler2D colors, vec4 rays[EPI_IMPOSTOR_VIEWS])
{
    float halvings = log2(0.5 * epi_impostor_width(colors));
    vec2 across = dFdx(rays[0].xy), down = dFdy(rays[0].xy);
    float mip = halvings + 0.5 * log2(abs(across.x * down.y - across.y * down.x) + 1e-9) - 0.5;
    return clamp(mip, 0.0, floor(halvings + 0.01));
}

epi_impostor_texel epi_sample_impostor(sampler2D colors, sampler2D normals, sampler2D surfaces,
                                       vec4 rays[EPI_IMPOSTOR_VIEWS], vec3 cells[EPI_IMPOSTOR_VIEWS], float mip)
{
    float rim = 1.0 - exp2(ceil(mip)) / epi_impostor_width(colors), scale = 0.5 / epi_impostor_box.w;
    vec4 color = vec4(0.0), normal = vec4(0.0), surface = vec4(0.0);
    vec3 best = vec3(0.0);
    float total = 0.0;
    for (int i = 0; i < EPI_IMPOSTOR_VIEWS; i++) {
        // Parallax: the depth that is found first tells where the line of sight meets the model.
        vec2 middle = 2.0 * cells[i].xy + 1.0;
        vec4 its_surface = textureLod(surfaces, (middle + clamp(rays[i].xy, -rim, rim)) * scale, mip);
        vec2 place = rays[i].xy + rays[i].zw * (2.0 * its_surface.r - 1.0);
        vec2 at = (middle + clamp(place, -rim, rim)) * scale;
        float weight = cells[i].z;
#if EPI_IMPOSTOR_VIEWS > 1
        // If the depth there would send it elsewhere, it has slid off an edge, and the other views know better.
        its_surface = textureLod(surfaces, at, mip);
        vec2 slip = (rays[i].xy + rays[i].zw * (2.0 * its_surface.r - 1.0) - place) / 0.0225;
        weight /= 1.0 + dot(slip, slip);
#endif
        total += weight;
        weight = max(abs(place.x), abs(place.y)) > 1.0 ? 0.0 : weight;
        vec4 its_color = weight * textureLod(colors, at, mip);
        best = its_color.a > best.z ? vec3(at, its_color.a) : best;
        color += its_color;
        normal += weight * textureLod(normals, at, mip);
        surface += its_color.a * its_surface;
    }
    float each = 1.0 / max(color.a, 1e-4 * total);
    color.rgb *= each;
    normal *= each;
    surface *= each;
    return epi_impostor_texel(color.a / total, color.rgb * color.rgb, 2.0 * normal.xyz - 1.0, normal.w,
                              2.0 * surface.r - 1.0, surface.g, surface.b, surface.a, best.xy);
}

// A mean normal misses the glint of a flat face. So work out a highlight for each of four unfiltered ones, and take the
// mean of those by their weights, which are in w. They lie on a lattice about a pixel apart, so they do not sparkle.
vec4 epi_impostor_facet(sampler2D colors, sampler2D normals, epi_impostor_texel texel, float mip, int index)
{
    float stride = floor(exp2(mip) + 0.5);
    vec2 at = texel.at * vec2(textureSize(colors, 0)) / stride - 0.5, corner = vec2(index % 2, index / 2);
    vec2 nearness = 1.0 - abs(fract(at) - corner);
    ivec2 own = clamp(ivec2((floor(at) + corner + 0.5) * stride), ivec2(0), textureSize(colors, 0) - 1);
    float coverage = texelFetch(colors, own, 0).a;
    vec3 normal = 2.0 * texelFetch(normals, own, 0).xyz - coverage;
    // The mean stands in where all four fall between leaves.
    return vec4((normal + 0.01 * texel.normal) / (coverage + 0.01), nearness.x * nearness.y * (coverage + 0.01));
}

#endif
