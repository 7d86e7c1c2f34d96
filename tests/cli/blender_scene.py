"""Builds a grove in Blender from parenting and custom properties alone, and exports it.

Run with: blender --background --factory-startup --python-exit-code 1 --python blender_scene.py -- FILE.glb
"""
import math
import sys

import bpy
import numpy

setattr(numpy, "bool", bool)  # Debian's exporter uses this alias, which its NumPy no longer has

Point = tuple[float, float, float]


def box(low: Point, high: Point) -> bpy.types.Mesh:
    corners = [[(low, high)[i >> axis & 1][axis] for axis in range(3)] for i in range(8)]
    faces = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
    mesh = bpy.data.meshes.new("Box")
    mesh.from_pydata(corners, [], faces)
    return mesh


def add(name: str, mesh: bpy.types.Mesh, parent: bpy.types.Object = None, at: Point = (0, 0, 0),
        **properties: object) -> bpy.types.Object:
    added = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(added)
    added.parent = parent
    added.location = at
    for key, value in properties.items():
        added[key] = value
    return added


def add_palm() -> None:
    trunk = add("Palm", box((-0.2, -0.2, 0), (0.2, 0.2, 5)), epi_body="static", epi_break="cut")
    leaf = box((0.15, -0.25, 4.9), (2.5, 0.25, 4.95))
    berry = box((-0.05, -0.05, -0.05), (0.05, 0.05, 0.05))
    berry["epi_attach"] = "nearest"
    for i in range(4):
        turn = i * math.pi / 2
        add(f"Leaf.{i}", leaf, trunk, epi_body="dynamic", epi_joint="spring", epi_mass=2).rotation_euler.z = turn
        add(f"Berry.{i}", berry, trunk, (2 * math.cos(turn), 2 * math.sin(turn), 4.85))


def add_tree() -> None:
    trunk = add("Tree", box((-0.25, -0.25, 0), (0.25, 0.25, 4)), at=(8, 0, 0), epi_body="Static", epi_break="cut")
    add("Crown", box((-1, -1, 3.5), (1, 1, 5.5)), trunk, epi_sway=0.2)
    add("Moss", box((-0.1, -0.1, -0.1), (0.1, 0.1, 0.1)), trunk, (0.3, 0, 0.5))
    add("Sketch", box((0, 0, 0), (1, 1, 1)), trunk, epi_ignore=True)


def add_meadow() -> None:
    slab = box((-20, -20, -1), (20, 20, 0))
    for vertex, paint in zip(slab.vertices, slab.color_attributes.new("Mask", "FLOAT_COLOR", "POINT").data):
        paint.color = (vertex.co.x > 0, 0, 0, 1)
    slab.color_attributes.render_color_index = 0
    ground = add("Ground", slab, epi_body="static", epi_vertex_colors=0)
    add("Grass", box((-0.1, -0.1, 0), (0.1, 0.1, 0.3)), ground, epi_cover=4, epi_slope="0, 35", epi_scale=[0.8, 1.2],
        epi_mask="COLOR_0.r")


bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.context.scene["epi_wind_strength"] = 0.5
add_meadow()
add("Lamp", bpy.data.lights.new("Lamp", "POINT"), at=(8.4, 0, 3), epi_attach="nearest")
add_palm()
add_tree()
bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_extras=True, export_lights=True, use_visible=True)
