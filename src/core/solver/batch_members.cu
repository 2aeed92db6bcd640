#include "algebra/vectors.hpp"
#include "engine/inverse.hpp"
#include "runtime/for_each.cuh"
#include "runtime/staging.hpp"
#include "solver/batch_members.hpp"

namespace Trigon::core {
namespace {

/// Exponents are raised by this, so that zero stands for none. The other stands for an entry that is not finite.
constexpr int bias = 4096;
constexpr int notFinite = 1 << 20;

}  // namespace

template <class T>
BatchMembers<T>::BatchMembers(const Executor& executor, const AnalyzedPattern& analysis, const std::vector<int>& starts,
                              bool apart, Statistics& statistics)
    : executor_(executor),
      starts_(starts),
      apart_(apart),
      oneTriangle_(isSetTo(analysis.choice.options, triangleOption().name, true)),
      input_(analysis.arrays->input.lendTo(executor)),
      canonical_{input_.pattern.lendTo(executor)},
      factorizer_(executor, analysis, canonical_, statistics) {}

template <class T>
void BatchMembers<T>::makeIdentity(int member) {
  const int first = starts_[member];
  const int* offsets = input_.pattern.offsets.data();
  const int* diagonal = input_.pattern.diagonal.data();
  T* values = values_.data();
  forEach(
      executor_, starts_[member + 1] - first, TRIGON_LAMBDA(int i) {
        for (int k = offsets[first + i]; k < offsets[first + i + 1]; ++k)
          values[k] = T(k == diagonal[first + i] ? 1 : 0);
      });
}

template <class T>
const BatchFailures& BatchMembers<T>::factor(const void* given, Memory memory) {
  failures_.clear();
  const std::size_t entries = input_.pattern.entries();
  if (given == nullptr && !input_.columns().empty()) throw InvalidArgument("The batch's values are null.");
  const T* values = stageIn(executor_, given, input_.columns().size(), memory, input_.canonical() ? values_ : staged_);
  if (!input_.canonical()) {
    sumSources(input_, oneTriangle_, values, values_.reserve(executor_, entries));
    values = values_.data();
  }
  while (true) {
    try {
      factorizer_.factor(values, executor_.memory(), nullptr, {});
      return failures_;
    } catch (const MatrixError& error) {
      Failure failure = error.failure();
      const int member = lowerBound(starts_.data(), 0, members(), static_cast<int>(failure.row) + 1) - 1;
      if (member < 0 || failures_.count(member) > 0) throw;
      failure.row -= starts_[member];
      if (failure.column >= 0) failure.column -= starts_[member];
      failures_.emplace(member, std::move(failure));
      if (values != values_.data())
        executor_.copy(values_.reserve(executor_, entries), executor_.memory(), values, executor_.memory(),
                       entries * sizeof(T));
      values = values_.data();
      makeIdentity(member);
    }
  }
}

template <class T>
DenseView<T> BatchMembers<T>::rowsOf(DenseView<T> x, int member) const {
  return {x.data + starts_[member], starts_[member + 1] - starts_[member], x.columns, x.stride, x.memory};
}

template <class T>
void BatchMembers<T>::addExponents(DenseView<const T> x, const RealOf<T>* units) {
  const int count = members();
  const int* starts = deviceStarts_.data();
  const std::int64_t size = std::int64_t{count} * x.columns;
  int* sums = exponents_.data();
  int* found = sums + size;
  const bool inUnits = units != nullptr;
  executor_.fillBytes(found, 0, size * sizeof(int));
  forEach(
      executor_, std::int64_t{x.rows} * x.columns, TRIGON_LAMBDA(std::int64_t k) {
        const auto row = static_cast<int>(k % x.rows);
        const T value = x.data[k / x.rows * x.stride + row];
        const int exponent =
            !isFinite(value) ? notFinite
            : value == T(0)  ? 0
                             : ::ilogb(double{magnitude(value)}) - (inUnits ? ::ilogb(double{units[row]}) : 0) + bias;
        raiseTo(found[k / x.rows * count + rowOf(starts, count, row)], exponent);
      });
  forEach(
      executor_, size, TRIGON_LAMBDA(std::int64_t k) { sums[k] += found[k] > 0 ? found[k] - bias : 0; });
}

template <class T>
void BatchMembers<T>::scale(DenseView<const T> from, DenseView<T> to, int sign) {
  const int count = members();
  const int* starts = deviceStarts_.data();
  const int* exponents = exponents_.data();
  forEach(
      executor_, std::int64_t{to.rows} * to.columns, TRIGON_LAMBDA(std::int64_t k) {
        const auto row = static_cast<int>(k % to.rows);
        const std::int64_t c = k / to.rows;
        const int exponent = exponents[c * count + rowOf(starts, count, row)];
        // Either half is in the range of a double.
        const T half = timesWide(from.data[c * from.stride + row], ::ldexp(1.0, sign * (exponent / 2)));
        to.data[c * to.stride + row] = exponent < notFinite / 2
                                           ? timesWide(half, ::ldexp(1.0, sign * (exponent - exponent / 2)))
                                           : T(sign < 0 ? 0 : NAN);
      });
}

template <class T>
std::optional<Failure> BatchMembers<T>::solveChecked(DenseView<const T> b, DenseView<T> x, bool adjoint) {
  try {
    if (factorizer_.solve(b, x, adjoint)) return std::nullopt;
    return Failure{Failure::Kind::inaccurate, "The solve has missed its bound."};
  } catch (const MatrixError& error) {
    return error.failure();
  }
}

// A check sees only the largest solution, so a first solve brings all to one size.
template <class T>
void BatchMembers<T>::solveInOwnUnits(DenseView<const T> b, DenseView<T> x, bool adjoint, BatchFailures& failures) {
  if (deviceStarts_.empty()) deviceStarts_ = {executor_, starts_};
  exponents_.reserve(executor_, std::size_t{2} * members() * b.columns);
  exponents_.fillBytes(0);
  const DenseView<T> work = vectorsIn(executor_, work_, b.rows, b.columns);
  addExponents(b, nullptr);
  scale(b, work, -1);
  if (factorizer_.checksSolves()) {
    applyInverse(factorizer_.engine(), factorizer_.prepared(), work.readOnly(), work, adjoint);
    addExponents(work.readOnly(), factorizer_.prepared().units(adjoint ? 0 : 1));
    scale(b, work, -1);
  }
  const bool anyFailed = solveChecked(work.readOnly(), x, adjoint).has_value();
  for (int member = 0; anyFailed && member < members(); ++member) {
    const DenseView<T> alone = vectorsIn(executor_, alone_, b.rows, b.columns);
    evaluate<T>(executor_, Formula::constant, T(0), {}, {}, alone);
    copyColumns(executor_, rowsOf(alone, member), rowsOf(work, member));
    if (const auto failure = solveChecked(alone.readOnly(), alone, adjoint)) failures.emplace(member, *failure);
    copyColumns(executor_, rowsOf(x, member), rowsOf(alone, member));
  }
  scale(x.readOnly(), x, 1);
}

template <class T>
BatchFailures BatchMembers<T>::solve(DenseView<const T> b, DenseView<T> x, bool adjoint) {
  BatchFailures failures = failures_;
  if (apart_ && !factorizer_.checksSolves()) {
    factorizer_.solve(b, x, adjoint);
  } else {
    solveInOwnUnits(b, x, adjoint, failures);
  }
  for (const auto& [member, failure] : failures)
    evaluate<T>(executor_, Formula::constant, T(NAN), {}, {}, rowsOf(x, member));
  return failures;
}

#define INSTANTIATE(T) template class BatchMembers<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
