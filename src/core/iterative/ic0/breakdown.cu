#include "iterative/ic0/breakdown.hpp"

#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"

namespace Trigon::core {
namespace {

/// Iterations grow slowly with the shift, but soar just above the least one that works, so wide steps lose little. The
/// first suits errors that build up along a mesh, and the second the stiff couplings of beams and shells.
constexpr double mildShift = 0.04;
constexpr double strongShift = 0.25;
/// After so many factorizations with a shift that was kept, the values may no longer need it.
constexpr int mostReuses = 15;
template <class T>
constexpr RealOf<T> pivotNoise = 16 * epsilon<T>;

/// A breakdown proves nothing about A, but a 2 by 2 principal minor that is not positive does.
template <class T>
void refuseIndefinitePairs(const PreparedMatrix<T>& matrix) {
  const Pattern& pattern = matrix.pattern();
  const T* values = matrix.values();
  const int* columns = pattern.columns.data();
  const int* mirror = pattern.mirror.data();
  const int* diagonal = pattern.diagonal.data();
  const auto report = matrix.fault().reporter();
  forEach(
      *pattern.executor, pattern.entries(), TRIGON_LAMBDA(int k) {
        if (mirror[k] >= k) return;
        const RealOf<T> rowRoot = cuda::std::sqrt(realPart(values[diagonal[columns[mirror[k]]]]));
        const RealOf<T> columnRoot = cuda::std::sqrt(realPart(values[diagonal[columns[k]]]));
        if (squaredModulus(values[k] / rowRoot / columnRoot) > 1 + pivotNoise<T>) report(0, k);
      });
  if (const auto fault = matrix.fault().take()) {
    Failure{Failure::Kind::notPositiveDefinite,
            "The matrix is not positive definite: entry ({row}, {column}) exceeds the geometric mean of the diagonal "
            "entries of its row and column.",
            pattern.columns.read(pattern.mirror.read(fault->position)), pattern.columns.read(fault->position)}
        .raise();
  }
}

[[noreturn]] void reportBreakdown(int row, const char* advice) {
  Failure{Failure::Kind::notPositiveDefinite, std::string("IC0 broke down at row {row}. ") + advice, row, row}.raise();
}

}  // namespace

template <class T>
std::optional<int> findBadPivot(const PreparedMatrix<T>& matrix, const RealOf<T>* pivots, const int* order, int count) {
  const T* values = matrix.values();
  const int* diagonal = matrix.pattern().diagonal.data();
  const auto report = matrix.fault().reporter();
  forEach(
      matrix.executor(), count, TRIGON_LAMBDA(int i) {
        if (order && order[i] < 0) return;
        const RealOf<T> entry = realPart(values[diagonal[order ? order[i] : i]]);
        if (!(pivots[i] > pivotNoise<T> * entry && cuda::std::isfinite(pivots[i]))) report(0, i);
      });
  const auto fault = matrix.fault().take();
  if (!fault) return std::nullopt;
  return order ? matrix.executor().read(order + fault->position) : fault->position;
}

std::vector<OptionSpec> shiftOptions() {
  return {{"Shift", 0.0, {}, "IC0 factors A + Shift * diag(A)."},
          {"Shift on breakdown", true, {}, "When a pivot fails, raise the shift and try again, instead of throwing."}};
}

ShiftPolicy::ShiftPolicy(const Options& options)
    : first_(std::get<double>(options.at("Shift"))), retry_(std::get<bool>(options.at("Shift on breakdown"))) {}

template <class T>
double ShiftPolicy::factor(const PreparedMatrix<T>& matrix, const std::function<std::optional<int>(double)>& attempt) {
  reuses_ = kept_ > first_ && reuses_ < mostReuses ? reuses_ + 1 : 0;
  double shift = reuses_ > 0 ? kept_ : first_;
  // A shift could hide such a pair.
  if (reuses_ > 0) refuseIndefinitePairs(matrix);
  while (const auto row = attempt(shift)) {
    if (shift == first_) refuseIndefinitePairs(matrix);
    if (!retry_) {
      reportBreakdown(*row,
                      "The matrix may still be positive definite: raise \"Shift\" or set \"Shift on breakdown\".");
    }
    // By now the scaled matrix is diagonally dominant, and only overflow can fail a pivot.
    if (shift > matrix.pattern().rows) reportBreakdown(*row, "No shift helps, as the entries are too large.");
    shift = std::max(2 * shift, 2 * shift <= mildShift ? mildShift : strongShift);
  }
  return kept_ = shift;
}

#define INSTANTIATE(T)                                                                                   \
  template std::optional<int> findBadPivot(const PreparedMatrix<T>&, const RealOf<T>*, const int*, int); \
  template double ShiftPolicy::factor(const PreparedMatrix<T>&, const std::function<std::optional<int>(double)>&);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
