#include "tools/driver/problem.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "tools/gallery/gallery.hpp"
#include "tools/io/matrix_market.hpp"

namespace Trigon::driver {

Input readInput(const Request& request, bool impliedTriangle) {
  for (const std::string& path : {request.matrix, request.rhs, request.parameters}) {
    if (io::isSameFile(request.output, path)) throw InvalidArgument("--output would replace the input " + path + ".");
  }
  if (!request.output.empty()) io::FileWriter::probe(request.output);
  Input input;
  if (request.gallery.empty()) {
    io::MatrixFile file = io::readMatrix(request.matrix, impliedTriangle);
    input.matrix = std::move(file.matrix);
    input.warnings = std::move(file.warnings);
  } else {
    input.matrix = gallery::make(request.gallery);
  }
  const int rows = std::visit([](const auto& a) { return a.rows; }, input.matrix);
  if (!request.rhs.empty()) input.rhs = io::readVectors(request.rhs, rows);
  return input;
}

template <class Scalar>
Problem<Scalar>::Problem(Input input) : a(io::convert<Scalar>(std::move(input.matrix))), b{a.rows, 1} {
  if (input.rhs) {
    b = io::convert<Scalar>(std::move(*input.rhs));
    return;
  }
  for (int row = 0; row < a.rows; ++row) {
    b.values.push_back(
        std::accumulate(a.values.begin() + a.offsets[row], a.values.begin() + a.offsets[row + 1], Scalar(0)));
  }
}

template <class Scalar>
double Problem<Scalar>::backwardError(const io::Vectors<Scalar>& x) const {
  // The longer type keeps the check's own rounding and overflow out of the figure.
  using Wide = std::conditional_t<io::isComplex<Scalar>, std::complex<long double>, long double>;
  long double normA = 0;
  for (int row = 0; row < a.rows; ++row) {
    long double sum = 0;
    for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) sum += std::abs(a.values[k]);
    normA = std::max(normA, sum);
  }
  long double worst = 0;
  for (std::size_t first = 0; first < b.values.size(); first += a.rows) {
    long double normR = 0;
    long double normX = 0;
    long double normB = 0;
    for (int row = 0; row < a.rows; ++row) {
      if (!std::isfinite(std::abs(x.values[first + row]))) return std::numeric_limits<double>::quiet_NaN();
      Wide residual = b.values[first + row];
      normB = std::max(normB, std::abs(residual));
      for (int k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
        residual -= Wide(a.values[k]) * Wide(x.values[first + a.columns[k]]);
      }
      normR = std::max(normR, std::abs(residual));
      normX = std::max<long double>(normX, std::abs(x.values[first + row]));
    }
    if (normR > 0) worst = std::max(worst, normR / (normA * normX + normB));
  }
  return static_cast<double>(worst);
}

template struct Problem<double>;
template struct Problem<io::Complex>;

}  // namespace Trigon::driver
