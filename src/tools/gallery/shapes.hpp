// Patterns that are hard on an ordering. Their values are all 1, so they are not for factoring.
#pragma once

#include <string>
#include <vector>

#include "tools/io/matrix.hpp"

namespace Trigon::gallery {

/// path, star, arrow (a grid with ten dense rows), diagonal, components (of ten rows each), powerlaw, beam (6 by 6
/// points across), sponge (a grid with round holes) and blocks (a grid of 1 to 4 rows a point).
std::vector<std::string> shapeNames();

/// The named shape with this many rows.
io::Matrix<double> shape(const std::string& name, int rows);

/// The same matrix with its rows and columns in a random order.
io::Matrix<double> shuffled(const io::Matrix<double>& a, unsigned seed);

}  // namespace Trigon::gallery
