#include <sstream>

#include "device/for_each.cuh"
#include "sparse/pivots.hpp"

namespace Trigon::core {

template <class T>
std::optional<Failure> findBadPivot(const HermitianMatrix<T>& matrix, const RealOf<T>* pivots, const int* order) {
  const Pattern& pattern = matrix.pattern();
  const Executor& executor = *pattern.executor;
  const T* values = matrix.values();
  const int* diagonal = pattern.diagonal.data();
  const auto report = matrix.fault().reporter();
  forEach(
      executor, pattern.rows, TRIGON_LAMBDA(int i) {
        if (!acceptablePivot(pivots[i], realPart(values[diagonal[order ? order[i] : i]]))) report(0, i);
      });
  const auto fault = matrix.fault().take();
  if (!fault) return std::nullopt;

  const int row = order ? executor.read(order + fault->position) : fault->position;
  const RealOf<T> ratio =
      executor.read(pivots + fault->position) / realPart(executor.read(values + pattern.diagonal.read(row)));
  const bool singular = cuda::std::fabs(ratio) <= pivotNoise<T>;
  std::ostringstream text;
  text.precision(2);
  text << (singular ? "The matrix is singular to working precision" : "The matrix is not positive definite")
       << ": the pivot of row {row} is " << ratio << " times its diagonal entry.";
  return Failure{singular ? Failure::Kind::singular : Failure::Kind::notPositiveDefinite, text.str(), row, row};
}

#define INSTANTIATE(T) \
  template std::optional<Failure> findBadPivot(const HermitianMatrix<T>&, const RealOf<T>*, const int*);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
