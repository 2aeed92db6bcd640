#include <sstream>
#include <utility>

#include "Trigon/core/hermitian_rules.hpp"
#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"
#include "runtime/staging.hpp"
#include "sparse/matrix.hpp"

namespace Trigon::core {
namespace {

// Each gap has two kinds: unclear, and wide.
enum Finding {
  notFinite = PatternComparison::kinds,
  diagonalNotPositive,
  extreme,
  hermitianGap,
  symmetricGap = hermitianGap + 2
};

template <class T>
struct Load {
  using Real = RealOf<T>;
  /// Half the exponents leave room for products, and for the short mantissas of the tensor cores.
  static constexpr Real largest = sizeof(Real) == 4 ? 0x1p64 : 0x1p512;

  const int* columns;
  const int* mirror;
  const int* diagonal;
  const T* input;
  T* copy;  ///< or null
  Real* scales;
  FirstFault::Reporter report;

  TRIGON_HOST_DEVICE void operator()(int k) const {
    const int image = mirror[k];
    const T value = input[k];
    if (!isFinite(value)) report(notFinite, k);
    if (copy != nullptr) copy[k] = value;
    if (image > k) return;
    const T other = input[image];
    compare(hermitianGap, k, value, conjugate(other));
    if constexpr (isComplex<T>) compare(symmetricGap, k, value, other);
    if (image != k) return;
    const Real size = value == T(0) ? 1 : magnitude(value);
    scales[columns[k]] = 1 / cuda::std::sqrt(size);
    if (!(realPart(value) > 0)) report.mark(diagonalNotPositive);
    if (size > largest || size < 1 / largest) report.mark(extreme);
  }

  TRIGON_HOST_DEVICE void compare(int gap, int k, T value, T other) const {
    if (value == other || report.marked(gap + 1)) return;
    const Real diagonals[2] = {diagonalOf(k), diagonalOf(mirror[k])};
    if (differOnlyByRounding(value, other, std::min(diagonals[0], diagonals[1]))) return;
    const Real size = std::max({std::min(magnitude(value), magnitude(other)), diagonals[0], diagonals[1]});
    const bool wide =
        mirror[k] != k && value != T(0) && other != T(0) && magnitude(value - other) > asymmetryTolerance<Real> * size;
    report.mark(wide ? gap + 1 : gap);
  }

  TRIGON_HOST_DEVICE Real diagonalOf(int k) const { return magnitude(input[diagonal[columns[k]]]); }
};

}  // namespace

OptionSpec triangleOption() {
  return {
      "One triangle", false, {}, "Whether only one of a(i,j) and a(j,i) is stored. The other is then its conjugate."};
}

template <class T>
Matrix<T>::Matrix(const Executor& executor, const InputPattern& input, const Options& options, bool borrows)
    : input_(input.lendTo(executor)),
      oneTriangle_(isSetTo(options, triangleOption().name, true)),
      borrows_(borrows && input.canonical()),
      own_(executor, borrows_ ? 0 : pattern().entries()),
      scales_(executor, pattern().rows),
      fault_(executor) {}

template <class T>
void Matrix<T>::load(const void* values, Memory memory, const PatternView* view,
                     const std::function<bool()>& workAhead) {
  const Pattern& own = pattern();
  if (view != nullptr) comparison_.start(input_, *view, fault_.reporter());
  if (own.rows == 0) return;
  try {
    if (!input_.columns().empty() && values == nullptr) throw InvalidArgument("The matrix's values are null.");
    const T* input = stageIn(executor(), values, input_.columns().size(), memory, input_.canonical() ? own_ : staged_);
    if (!input_.canonical()) {
      sumSources(input_, oneTriangle_, input, own_.data());
      input = own_.data();
    }
    values_ = borrows_ ? input : own_.data();
    forEach(executor(), own.entries(),
            Load<T>{own.columns.data(), own.mirror.data(), own.diagonal.data(), input,
                    values_ != input ? own_.data() : nullptr, scales_.data(), fault_.reporter()});
    if (regular_ && workAhead && workAhead()) return;
  } catch (const Error&) {
    fault_.take();  // or the next values would be blamed for this pattern
    throw;
  }
  const FirstFault::Findings found = fault_.takeAll();
  regular_ = !found.first();
  PatternComparison::judge(input_, found);
  if (const int k = found.at(notFinite); found.has(notFinite)) {
    failureAt(k, Failure::Kind::notFinite, "The matrix is not finite: entry ({row}, {column}) is " + valueText(k) + ".")
        .raise();
  }
  const auto gap = [&](int kind) {
    return found.has(kind + 1) ? Survey::Gap::wide : found.has(kind) ? Survey::Gap::unclear : Survey::Gap::rounding;
  };
  survey_ = {gap(hermitianGap), gap(isComplex<T> ? symmetricGap : hermitianGap), found.has(diagonalNotPositive),
             found.has(extreme)};
}

template <class T>
void Matrix<T>::endLoan(bool keep) {
  if (values_ == own_.data()) return;
  const T* borrowed = std::exchange(values_, keep ? own_.reserve(executor(), pattern().entries()) : nullptr);
  if (!keep) return;
  borrows_ = false;
  executor().copy(own_.data(), executor().memory(), borrowed, executor().memory(), own_.bytes());
  executor().synchronize();
}

template <class T>
std::int64_t Matrix<T>::bytes() const {
  return input_.bytes() + static_cast<std::int64_t>(scales_.bytes() + own_.bytes());
}

template <class T>
Failure Matrix<T>::failureAt(int k, Failure::Kind kind, std::string text) const {
  return {kind, std::move(text), pattern().columns.read(pattern().mirror.read(k)), pattern().columns.read(k)};
}

template <class T>
std::string Matrix<T>::valueText(int k) const {
  const T value = executor().read(values_ + k);
  std::ostringstream text;
  text.precision(cuda::std::numeric_limits<RealOf<T>>::digits10);
  text << realPart(value);
  if (isComplex<T>) text << std::showpos << imaginaryPart(value) << 'i';
  return text.str();
}

#define INSTANTIATE(T) template class Matrix<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
