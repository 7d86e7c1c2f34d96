// Cutting a mesh by planes.
#ifndef EPI_MESH_CUT_H
#define EPI_MESH_CUT_H

#include "mesh/mesh.h"
#include "mesh/plane.h"

// `pieces` receives what is behind the plane, then what is in front, or two NULLs. They are in the mesh's frame and
// keep its materials, colours and texture coordinates.
//
// Any mesh will do. Wherever the cross-section closes, or nearly does, it is capped in `interior`, or with NULL in the
// material of its rim; sheets such as leaves are only divided. A closed mesh gives closed pieces, whose volumes add
// up to its own.
epi_cut_result epi_mesh_cut(const epi_mesh *mesh, const epi_plane *plane, const epi_material *interior,
                            epi_mesh *pieces[2]);

// The same with no caps.
epi_cut_result epi_mesh_slice(const epi_mesh *mesh, const epi_plane *plane, epi_mesh *pieces[2]);

epi_vertex epi_vertex_between(const epi_vertex *a, const epi_vertex *b, double fraction);

#endif
