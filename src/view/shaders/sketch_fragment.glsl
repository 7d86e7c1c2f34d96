// A flat colour, through the coverage of some text or of one solid texel.

uniform sampler2D coverage;

in vec2 texel;
flat in vec4 color;
out vec4 pixel;

void main()
{
    pixel = vec4(color.rgb, color.a * texelFetch(coverage, ivec2(texel), 0).r);
}
