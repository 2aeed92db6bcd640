// Model problems, named FAMILY-SIZE:
//
//   lap2d-M, lap3d-M   the 5-point and 7-point Laplacians on a grid with M points a side
//   lshape-M           diffusion with jumping, anisotropic coefficients on an L-shaped part of M^3 cells
//   elast-M, shell-M   linear elasticity on a cube of M^3 hexahedra, and on a plate of M by M by 2
//   tri-K, tet-K       weighted graph Laplacians of Delaunay meshes of 1000 K random points in 2D and 3D
//   net-K              a network on such points in 2D: a spanning tree, and a third as many links again
//   helm-M, stokes-M, kkt-M   indefinite: Helmholtz, Taylor-Hood Stokes, and a late interior-point system
//   conv-M             unsymmetric: convection and diffusion
//   PATH.nas           linear elasticity on a Nastran deck of Debian's z88-data
#pragma once

#include <string>
#include <vector>

#include "tools/io/matrix.hpp"

namespace Trigon::gallery {

/// The named matrix. Scalar is float, double or std::complex of either.
///
/// A complex matrix is D A D^H for a diagonal unitary D: truly complex, Hermitian if A is symmetric, and with A's
/// eigenvalues. Only that of "helm" is another problem, which is complex symmetric.
/// Meshes take seconds to make, and are kept in `cacheFolder` if one is given.
template <class Scalar = double>
io::Matrix<Scalar> make(const std::string& name, const std::string& cacheFolder = {});

/// Like make(), but also takes the path of a Matrix Market file. A complex file needs a complex Scalar.
template <class Scalar = double>
io::Matrix<Scalar> load(const std::string& nameOrPath, const std::string& cacheFolder = {});

/// The coordinates of a real problem of elasticity that load() takes, as a coarse level wants them. Others have none.
io::Vectors<double> coordinates(const std::string& nameOrPath);

/// For the same problems, the axis along which each row moves its node.
std::vector<int> axes(const std::string& nameOrPath);

/// What load() was given, without a folder and suffixes.
std::string shortName(const std::string& source);

}  // namespace Trigon::gallery
