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

/// The coordinates of its nodes.
io::Vectors<double> elasticityPoints(int side, int thickness);

/// The graph Laplacian of a Delaunay mesh of random points in Morton order, held near the boundary.
io::Matrix<double> delaunayMesh(int points, int dimensions);

/// The same in a plane, of only the shortest spanning tree and a third as many of the other edges.
io::Matrix<double> network(int points);

/// The Laplacian on side^3 points less the square of a wave number that gives ten points to a wave.
io::Matrix<double> helmholtz(int side);
/// The same with walls that absorb, which makes it complex symmetric.
io::Matrix<io::Complex> absorbing(io::Matrix<double> helmholtz);

/// Stokes flow on side^2 Taylor-Hood squares, with three walls and an outlet.
io::Matrix<double> stokes(int side);

/// A late interior-point step for the control of a Laplacian on side^2 points, with bounds on state and control.
io::Matrix<double> lateKkt(int side);

/// Central differences on side^3 points, in a swirl with cell Peclet numbers up to 4.
io::Matrix<double> convectionDiffusion(int side);

/// The stiffness matrix of a Nastran deck's tetrahedra, of 4 or 10 nodes, without the unknowns that SPC cards hold.
io::Matrix<double> cadPart(const std::string& path);
/// The coordinates of each of its rows.
io::Vectors<double> cadPoints(const std::string& path);
/// The direction in which each moves its node.
std::vector<int> cadAxes(const std::string& path);

}  // namespace Trigon::gallery
