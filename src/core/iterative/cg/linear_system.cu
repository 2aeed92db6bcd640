#include "iterative/cg/linear_system.hpp"

#include "algebra/accurate_row.cuh"
#include "algebra/vectors.hpp"
#include "runtime/for_each.cuh"

namespace Trigon::core {
namespace {

/// A row of the block, and of the coupling if there are ghosts.
template <class Product>
struct Coupled {
  Product own, others;

  TRIGON_HOST_DEVICE auto operator()(std::int64_t row, const Lanes& lanes) const {
    auto sum = own(row, lanes);
    if (others.x != nullptr) sum += others(row, lanes);
    return sum;
  }
};

/// Adds to the two sums of squares, from `first` on, of which Norms are the roots.
template <int Count, class T>
TRIGON_HOST_DEVICE void addToNorms(Sums<Count>& sums, int first, T value, double scale) {
  addSquares(sums, 3 * first, value);
  addSquares(sums, 3 * first + 3, value, scale * scale);
}

}  // namespace

template <class T>
LinearSystem<T>::LinearSystem(const PreparedMatrix<T>& matrix)
    : matrix_(matrix),
      totals_(matrix.executor()),
      ties_(matrix.executor(), rows()),
      settled_(matrix.executor(), rows()) {}

template <class T>
void LinearSystem<T>::settleBoundaryRows(const T* b, T* x) {
  const SparseRows<T> own = rowsOf(matrix_.pattern(), matrix_.given().values());
  const SparseRows<T> others = ties_.coupling();
  const int* diagonal = matrix_.pattern().diagonal.data();
  char* settled = settled_.data();
  forEach(
      executor(), rows(), TRIGON_LAMBDA(int row) {
        const auto holdsOnly = [row](const SparseRows<T>& a, std::int64_t allowed) {
          for (std::int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
            if (k != allowed && a.values[k] != T(0)) return false;
          }
          return true;
        };
        settled[row] = holdsOnly(own, diagonal[row]) && (others.rows == 0 || holdsOnly(others, -1));
        const T pivot = own.values[diagonal[row]];
        if (settled[row]) x[row] = imaginaryPart(pivot) == 0 ? b[row] / realPart(pivot) : b[row] / pivot;
      });
}

template <class T>
void LinearSystem<T>::multiply(const T* p, T* q, int result) {
  const Coupled<RowProduct<T>> product{{block(), p}, {ties_.coupling(), ties_.exchange(p)}};
  gatherAndReduce<1>(
      totals_, itemsOf(product.own.a), product,
      TRIGON_LAMBDA(std::int64_t row, T sum, Sums<1> & sums) {
        q[row] = sum;
        sums.values[0] += realDot(p[row], sum);
      },
      result);
  sumOverRanks(result, 1);
}

template <class T>
ResidualNorms LinearSystem<T>::residual(const T* b, const T* x, T* r) {
  const Coupled<AccurateProduct<T>> product{{rowsOf(matrix_.pattern(), matrix_.given().values()), x},
                                            {ties_.coupling(), ties_.exchange(x)}};
  const RealOf<T>* scales = matrix_.scales();
  const char* settled = settled_.data();
  const bool anySettled = mayHaveBoundaryRows();
  gatherAndReduce<15>(
      totals_, itemsOf(product.own.a), product,
      TRIGON_LAMBDA(std::int64_t i, const AccurateRow<T>& row, Sums<15>& sums) {
        const T whole = row.residual(b[i]);
        const double terms = row.sizes[0] + magnitude(b[i]);
        const bool rounding = magnitude(whole) <= terms * (epsilon<T> / 2) && terms < HUGE_VAL;
        r[i] = rounding || (anySettled && settled[i]) ? T(0) : whole;
        addSquares(sums, 0, whole);
        addToNorms(sums, 1, r[i], scales[i]);
        addToNorms(sums, 3, terms, scales[i]);
      });
  const std::vector<double> roots = readNorms(5);
  return {roots[0], {roots[1], roots[2]}, {roots[3], roots[4]}};
}

template <class T>
Norms LinearSystem<T>::norms(const T* v) {
  const RealOf<T>* scales = matrix_.scales();
  reduce<6>(
      totals_, rows(), TRIGON_LAMBDA(std::int64_t i, Sums<6> & sums) { addToNorms(sums, 0, v[i], scales[i]); });
  const std::vector<double> roots = readNorms(2);
  return {roots[0], roots[1]};
}

template <class T>
double LinearSystem<T>::rayleighQuotient(const T* v) {
  const double length = norm({v, rows()});
  const Coupled<AccurateProduct<T>> product{{block(), v}, {ties_.coupling(), ties_.exchange(v)}};
  const RealOf<T>* scales = matrix_.scales();
  gatherAndReduce<2>(totals_, itemsOf(product.own.a), product, RayleighTerms<T>{v, scales, length});
  sumOverRanks(0, 2);
  const auto sums = totals_.read();
  return sums[0] / sums[1];
}

template <class T>
std::vector<double> LinearSystem<T>::readNorms(int count) {
  auto sums = totals_.read();
  ties_.sum(sums.data(), 3 * count);
  std::vector<double> roots(count);
  for (int k = 0; k < count; ++k) roots[k] = SumOfSquares{{sums[3 * k], sums[3 * k + 1], sums[3 * k + 2]}}.root();
  return roots;
}

template <class T>
double LinearSystem<T>::norm(DenseView<const T> x) {
  SumOfSquares squares = sumOfSquares(totals_, x);
  ties_.sum(squares.parts.data(), static_cast<int>(squares.parts.size()));
  return squares.root();
}

template <class T>
void LinearSystem<T>::sumOverRanks(int firstResult, int count) {
  if (!distributed()) return;
  auto sums = totals_.read();
  ties_.sum(sums.data() + firstResult, count);
  executor().copy(totals_.results(), executor().memory(), sums.data(), Memory::host, sizeof(sums));
}

#define INSTANTIATE(T) template class LinearSystem<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
