// Matrix Market files, plain or compressed. Errors are InvalidArgument and name the file and the line.
#pragma once

#include <string>
#include <vector>

#include "tools/io/files.hpp"
#include "tools/io/matrix.hpp"

namespace Trigon::io {

struct MatrixFile {
  AnyMatrix matrix;  ///< a triangle that the header declares is mirrored
  std::vector<std::string> warnings;
};

/// What to make of a "general" file that has values on one side of the diagonal only.
enum class Triangle { refused, implied, asGiven };

/// Reads a square matrix. If a triangle is implied, any "general" file is taken for a "hermitian" one.
MatrixFile readMatrix(const std::string& path, Triangle triangle = Triangle::refused);

/// Reads the right-hand sides for a matrix with this many rows.
AnyVectors readVectors(const std::string& path, int rows);

/// Reads 1 to 3 columns, with a row for each unknown or for each node of up to six.
Vectors<double> readCoordinates(const std::string& path, int unknowns);

/// Reads one row or column of row numbers that count from 1, and counts them from 0.
std::vector<std::int64_t> readRows(const std::string& path, int rows);

/// Writes an array with the digits that give the same values back. Scalar is double or Complex.
template <class Scalar>
void writeVectors(FileWriter& file, const Vectors<Scalar>& vectors);

}  // namespace Trigon::io
