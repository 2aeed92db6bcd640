// The rows that make the product of the diagonal largest, after Olschowka and Neumaier, and Duff and Koster.
#pragma once

#include <array>
#include <vector>

#include "sparse/matrix.hpp"

namespace Trigon::core {

struct Matching {
  std::vector<int> rows;  ///< for each column; a permutation, also if the matrix is structurally singular
  /// Scaled by these powers of two, the matched entries have size one and no other entry is larger.
  std::vector<double> rowExponents, columnExponents;
};

/// On one host thread, so it is kept for the matrices that need it. `factors` are a first guess at the scaling.
template <class T>
Matching matchRows(const Matrix<T>& matrix, std::array<const RealOf<T>*, 2> factors);

}  // namespace Trigon::core
