// Matrix Market files, plain or compressed. Errors are InvalidArgument and name the file and the line.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "io/files.hpp"
#include "io/matrix.hpp"

namespace Trigon::io {

/// The most rows, and the most entries with both triangles counted, that a file may hold.
inline constexpr int largestCount = std::numeric_limits<int>::max() - 1;
inline constexpr int mostVectors = 1 << 16;

struct MatrixFile {
  AnyMatrix matrix;          ///< a triangle that the header declares is mirrored
  bool oneTriangle = false;  ///< the header says "general", but one side of the diagonal is empty
  std::vector<std::string> warnings;
};

/// Reads a square matrix. Whether it is Hermitian is left for the solver to check. With `impliedTriangle`, a "general"
/// file is taken for a "hermitian" one.
MatrixFile readMatrix(const std::string& path, bool impliedTriangle = false);

/// Reads the right-hand sides for a matrix with this many rows.
AnyVectors readVectors(const std::string& path, int rows);

/// Writes an array with the digits that give the same values back. Scalar is double or Complex.
template <class Scalar>
void writeVectors(FileWriter& file, const Vectors<Scalar>& vectors);

}  // namespace Trigon::io
