// The generators behind the gallery's names.
#pragma once

#include "io/matrix.hpp"

namespace Trigon::gallery {

/// The finite-difference Laplacian on side^dimensions points, held at the boundary.
io::Matrix<double> laplacian(int side, int dimensions);

/// Trilinear hexahedra on a cube of side^3 elements with one face clamped. Blocks are stored whole, zeros included.
io::Matrix<double> elasticity(int side);

/// The graph Laplacian of a Delaunay mesh of random points in Morton order, held near the boundary.
io::Matrix<double> delaunayMesh(int points, int dimensions);

}  // namespace Trigon::gallery
