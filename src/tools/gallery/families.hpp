// The generators behind the gallery's names.
#pragma once

#include <string>

#include "tools/io/matrix.hpp"

namespace Trigon::gallery {

/// The finite-difference Laplacian on side^dimensions points, held at the boundary.
io::Matrix<double> laplacian(int side, int dimensions);

/// Diffusion on side^3 cells less a quarter, with a coefficient that jumps a thousandfold between layers and is ten
/// times smaller along them in one direction. It is held at the bottom only.
io::Matrix<double> layeredLShape(int side);

/// Trilinear hexahedra, side by side by `thickness`, with a face across the first side clamped. Blocks are stored
/// whole, zeros included.
io::Matrix<double> elasticity(int side, int thickness);

/// The graph Laplacian of a Delaunay mesh of random points in Morton order, held near the boundary.
io::Matrix<double> delaunayMesh(int points, int dimensions);

/// The stiffness matrix of a Nastran deck's tetrahedra, of 4 or 10 nodes, without the unknowns that SPC cards hold.
io::Matrix<double> cadPart(const std::string& path);

}  // namespace Trigon::gallery
