#include "direct/safeguards/gmres.hpp"

#include <cmath>
#include <vector>

#include "algebra/vectors.hpp"
#include "direct/safeguards/tuning.hpp"

namespace Trigon::core {
namespace {

/// The small least-squares problem, kept triangular by Givens rotations.
template <class T>
class Hessenberg {
 public:
  /// Takes a column with one entry below the diagonal. Returns the residual, which starts at 1.
  double append(std::vector<T> column) {
    const std::size_t last = columns_.size();
    for (std::size_t k = 0; k < last; ++k) rotate(rotations_[k], column[k], column[k + 1]);
    const RealOf<T> length = std::hypot(std::sqrt(squaredModulus(column[last])), realPart(column[last + 1]));
    rotations_.emplace_back(column[last] / length, column[last + 1] / length);
    column[last] = length;
    columns_.push_back(std::move(column));
    right_.push_back(T(0));
    rotate(rotations_.back(), right_[last], right_[last + 1]);
    return magnitude(right_.back());
  }

  std::vector<T> solution() const {
    std::vector<T> y(right_.begin(), right_.end() - 1);
    for (std::size_t j = y.size(); j-- > 0;) {
      y[j] /= realPart(columns_[j][j]);
      for (std::size_t i = 0; i < j; ++i) y[i] -= columns_[j][i] * y[j];
    }
    return y;
  }

 private:
  static void rotate(const std::pair<T, T>& by, T& upper, T& lower) {
    const T turned = conjugate(by.first) * upper + conjugate(by.second) * lower;
    lower = by.first * lower - by.second * upper;
    upper = turned;
  }

  std::vector<std::vector<T>> columns_;
  std::vector<std::pair<T, T>> rotations_;
  std::vector<T> right_{T(1)};
};

}  // namespace

template <class T>
int runGmres(Totals& totals, const GmresProblem<T>& problem, DenseView<T> x) {
  const Executor& executor = totals.executor();
  std::vector<Array<T>> storage;
  const auto newVector = [&] { return vectorAt(executor, storage.emplace_back(executor, x.rows).data(), x.rows); };
  const auto normalize = [&](DenseView<const T> from, DenseView<T> to) {
    const auto length = static_cast<RealOf<T>>(sumOfSquares(totals, from).root());
    evaluate<T>(executor, Formula::scaled, 1 / length, from, {}, to);
    return length;
  };

  std::vector<DenseView<T>> basis{newVector()};
  std::vector<DenseView<T>> directions;
  const RealOf<T> start = normalize(problem.residual, basis.front());
  Hessenberg<T> small;
  for (double left = 1; left > problem.reduction && directions.size() < tuning::gmresLength;) {
    const DenseView<T> w = newVector();
    problem.apply(basis.back().readOnly(), directions.emplace_back(newVector()), w);
    std::vector<T> column;
    for (const DenseView<T>& v : basis) {
      column.push_back(dot(totals, v.readOnly(), w.readOnly(), true));
      evaluate(executor, Formula::axpy, -column.back(), v.readOnly(), w.readOnly(), w);
    }
    column.push_back(normalize(w.readOnly(), w));
    basis.push_back(w);
    left = small.append(std::move(column));
  }

  // The terms may be far larger than their sum, so x gets only that.
  const std::vector<T> y = small.solution();
  const DenseView<T> sum = basis.front();
  evaluate<T>(executor, Formula::constant, T(0), {}, {}, sum);
  for (std::size_t j = 0; j < y.size(); ++j)
    evaluate(executor, Formula::axpy, y[j], directions[j].readOnly(), sum.readOnly(), sum);
  if (std::isfinite(sumOfSquares(totals, sum.readOnly()).root()))
    evaluate<T>(executor, Formula::axpy, start, sum.readOnly(), x.readOnly(), x);
  return static_cast<int>(y.size());
}

#define INSTANTIATE(T) template int runGmres(Totals&, const GmresProblem<T>&, DenseView<T>);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
