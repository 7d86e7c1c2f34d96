#!/usr/bin/env python3
"""Translates the portable part of include/epiphyte/epiphyte.glsl into the shader files beside it.

With --check, only says whether they are current. With --translate LANGUAGE, translates standard input.

The translation goes word by word, so that names and comments survive. So the portable part keeps to what all of the
languages spell alike: no ?:, struct constructor, product with a matrix, assignment to a swizzle or a parameter, or
vector made from one scalar; braces around every body; and uintBitsToFloat only of a uvec4.
"""
import argparse
import re
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "include" / "epiphyte"

# What GLSL's words are in HLSL and in WGSL.
WORDS = {
    "float": ("float", "f32"), "vec2": ("float2", "vec2f"), "vec3": ("float3", "vec3f"), "vec4": ("float4", "vec4f"),
    "int": ("int", "i32"), "ivec4": ("int4", "vec4i"), "mat3": ("float3x3", "mat3x3f"),
    "uint": ("uint", "u32"), "uvec2": ("uint2", "vec2u"), "uvec4": ("uint4", "vec4u"),
    "fract": ("frac", "fract"), "mix": ("lerp", "mix"), "inversesqrt": ("rsqrt", "inverseSqrt"),
    "uintBitsToFloat": ("asfloat", "bitcast<vec4f>"),
}
TYPE = r"(?:float|u?int|[iu]?vec[234]|mat3|epi_(?:packed_)?(?:record|pose|instance))"

PLACING = """\
//     vec3 position = epi_place_vertex(record, pose, vertex);
//     position += epi_sway_offset(record, pose, position, epi_sway_weight(record, anchor, vertex));
//
// For a tree, call epi_tree_offset in place of epi_sway_offset. Positions are relative to the frame's origin.
// scripts/make-shaders.py makes this file from epiphyte.glsl, so change that.
"""

ES_HEAD = """\
// Epiphyte's pose and sway code, for a GLSL ES 3.00 or WebGL 2 vertex shader. Put this text after your #version line.
//
//     epi_instance instance = epi_unpack_instance(which); // a uvec2 from epi_read_instances
//     epi_record record = epi_fetch_record(records, instance.record);
//     epi_pose pose = epi_fetch_pose(poses, instance.pose);
""" + PLACING + """
// Set from the vectors that epi_read_sway gives. Left at zero, nothing sways.
uniform highp vec4 epi_sway[41];
"""

ES_TAIL = """
// A table is a 2D texture with GL_NEAREST filters, filled row by row. Its width is a multiple of 4.
ivec2 epi_texel(int index, int width)
{
    return ivec2(index % width, index / width);
}

// `records` is GL_RGBA32UI.
epi_record epi_fetch_record(highp usampler2D records, int index)
{
    ivec2 at = epi_texel(4 * index, textureSize(records, 0).x), next = ivec2(1, 0);
    return epi_unpack_record(epi_packed_record(texelFetch(records, at, 0), texelFetch(records, at + next, 0),
                                               texelFetch(records, at + 2 * next, 0),
                                               texelFetch(records, at + 3 * next, 0)));
}

// `poses` is GL_RGBA32F.
epi_pose epi_fetch_pose(highp sampler2D poses, int index)
{
    ivec2 at = epi_texel(2 * index, textureSize(poses, 0).x);
    return epi_unpack_pose(epi_packed_pose(texelFetch(poses, at, 0), texelFetch(poses, at + ivec2(1, 0), 0)), index);
}

// The game's own value for a record. `values` is GL_R32F, and is filled by epi_read_record_values.
float epi_fetch_value(highp sampler2D values, int index)
{
    return texelFetch(values, epi_texel(index, textureSize(values, 0).x), 0).x;
}
"""

UNPACKING = """\
//
//     epi_instance instance = epi_unpack_instance(which); // a uvec2 from epi_read_instances
//     epi_record record = epi_unpack_record(records[instance.record]);
//     epi_pose pose = epi_unpack_pose(poses[instance.pose], instance.pose);
""" + PLACING

VULKAN_HEAD = """\
// Epiphyte's pose and sway code, for a Vulkan GLSL shader. The bindings are yours. Declare `epi_sway`, which holds the
// vectors that epi_read_sway gives, before this text, and the tables after it.
//
//     layout(binding = 0) uniform Sway { vec4 epi_sway[41]; };
//     #include <epiphyte/epiphyte-vulkan.glsl>
//     layout(binding = 1) readonly buffer Records { epi_packed_record records[]; };
//     layout(binding = 2) readonly buffer Poses { epi_packed_pose poses[]; };
""" + UNPACKING

HLSL_HEAD = """\
// Epiphyte's pose and sway code, for an HLSL shader. The registers are yours. Declare `epi_sway`, which holds the
// vectors that epi_read_sway gives, before this text, and the tables after it.
//
//     cbuffer Sway : register(b0) { float4 epi_sway[41]; };
//     #include "epiphyte/epiphyte.hlsl"
//     StructuredBuffer<epi_packed_record> records : register(t1);
//     StructuredBuffer<epi_packed_pose> poses : register(t2);
""" + UNPACKING.replace("uvec2", "uint2").replace("vec3", "float3")

WGSL_HEAD = """\
// Epiphyte's pose and sway code, for a WGSL shader. Join this text to your own, in either order. The bindings are
// yours, and `epi_sway` holds the vectors that epi_read_sway gives.
//
//     @group(0) @binding(0) var<uniform> epi_sway: array<vec4f, 41>;
//     @group(0) @binding(1) var<storage> records: array<epi_packed_record>;
//     @group(0) @binding(2) var<storage> poses: array<epi_packed_pose>;
""" + re.sub(r"epi_\w+ (?=\w+ =)", "let ", UNPACKING).replace("uvec2", "vec2u").replace("vec3", "var")


def replace_words(text: str, column: int) -> str:
    """Leaves comments as they are."""
    return re.sub(r"//.*|\w+", lambda word: WORDS[word[0]][column] if word[0] in WORDS else word[0], text)


def split_at_commas(text: str) -> list[str]:
    """Only at those outside all parentheses."""
    parts = [""]
    for piece in text.split(","):
        if parts[-1].count("(") > parts[-1].count(")"):
            parts[-1] += "," + piece
        else:
            parts.append(piece.strip(" "))
    return parts[1:]


def expand_macros(text: str) -> str:
    """WGSL has no preprocessor: a macro with a default becomes an override, and any other a function."""
    text = re.sub(r"#ifndef \w+\n#define (\w+) (\w+)\n#endif", r"override \1: i32 = \2;", text)
    text = text.replace("by defining these first", "in its pipeline's constants")
    for name, parameter in re.findall(r"^#define (\w+)(\(i\))?", text, re.M):
        text = text if parameter else re.sub(rf"\b{name}\b", f"{name}()", text)

    def function(macro: re.Match[str]) -> str:
        body = macro[3].strip().replace("(i)", "i")
        result = "f32" if "][" in body else "vec4f"
        return f"fn {macro[1]}({macro[2] and 'i: i32'}) -> {result} {{ return {body}; }} {macro[4] or ''}".rstrip()

    return re.sub(r"^#define (\w+)\((i?)\) (.*?)(//.*)?$", function, text, flags=re.M)


def wgsl_struct(struct: re.Match[str]) -> str:
    def members(line: re.Match[str]) -> str:
        return " ".join(f"{name}: {line[1]}," for name in split_at_commas(line[2])) + (line[3] and " ")

    return struct[1] + re.sub(rf"\b({TYPE}) ([\w, ]+);( *)", members, struct[2]) + "}"


def wgsl_function(function: re.Match[str]) -> str:
    result, name, parameters, body = function.groups()

    def declarations(statement: re.Match[str]) -> str:
        lines = []
        for declarator in split_at_commas(statement[3]):
            variable, equals, value = declarator.partition(" =")
            changes = re.search(rf"(?<![\w.]){variable}(\.\w+)?( [-+*/]?= |\+\+)", body[statement.end():])
            lines.append(f"{'var' if changes else 'let'} {variable}: {statement[2]}{equals}{value};")
        return statement[1] + ("\n" + statement[1]).join(lines)

    parameters = re.sub(rf"({TYPE}) (\w+)", r"\2: \1", parameters)
    body = re.sub(rf"(^ +|for \()({TYPE}) ([^;]+);", declarations, body, flags=re.M)
    return f"fn {name}({parameters}) -> {result}\n{{{body}\n}}"


def translate(text: str, language: str) -> str:
    if language == "hlsl":
        return replace_words(text, 0)
    if language == "wgsl":
        text = re.sub(r"^(struct \w+ \{)(.*?)\};", wgsl_struct, expand_macros(text), flags=re.M | re.S)
        text = re.sub(rf"^({TYPE}) (\w+)\(([^)]*)\)\n\{{(.*?)\n\}}", wgsl_function, text, flags=re.M | re.S)
        return replace_words(text, 1)
    return text


def make_files() -> dict[str, str]:
    portable = re.split(r"^// --- .* ---\n", (FOLDER / "epiphyte.glsl").read_text(), flags=re.M)[1].rstrip() + "\n"
    return {
        "epiphyte-es.glsl": ES_HEAD + portable + ES_TAIL,
        "epiphyte-vulkan.glsl": VULKAN_HEAD + portable,
        "epiphyte.hlsl": HLSL_HEAD + translate(portable, "hlsl"),
        "epiphyte.wgsl": WGSL_HEAD + translate(portable, "wgsl"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--translate", choices=["glsl", "hlsl", "wgsl"])
    options = parser.parse_args()
    if options.translate:
        sys.stdout.write(translate(sys.stdin.read(), options.translate))
        return
    for name, text in make_files().items():
        if not options.check:
            (FOLDER / name).write_text(text)
        elif (FOLDER / name).read_text() != text:
            sys.exit(f"include/epiphyte/{name} is out of date; run scripts/make-shaders.py")


if __name__ == "__main__":
    main()
