#include "iterative/coarse/coarse_solver.hpp"

#include <limits>

#include "algebra/vectors.hpp"
#include "direct/multifrontal.hpp"
#include "direct/safeguards/definite.hpp"
#include "engine/inverse.hpp"
#include "runtime/algorithms.hpp"

namespace Trigon::core {
namespace {

const Options& coarseOptions() {
  static const Options options = [] {
    std::vector<OptionSpec> table = assemblyTreeOptions();
    for (const OptionSpec& spec : safeguardOptions()) table.push_back(spec);
    table.push_back(triangleOption());
    return resolveOptions("The coarse solver", table,
                          {{triangleOption().name, true}, {nullPivotsKey, std::string("fix")}});
  }();
  return options;
}

}  // namespace

template <class T>
struct CoarseSolver<T>::Root {
  Root(const Executor& executor, InputPattern pattern, const AssemblyTree& tree)
      : input(std::move(pattern)),
        plan(input.pattern, tree, coarseOptions(), sizeof(T)),
        given(executor, input, coarseOptions()),
        matrix(given, preparationForSafeguards(Form::definite, coarseOptions())),
        engine(plan, matrix, coarseOptions(), statistics),
        safeguards(engine, matrix, coarseOptions(), statistics, true) {}

  Statistics statistics;
  InputPattern input;
  FactorPlan plan;
  Matrix<T> given;
  PreparedMatrix<T> matrix;
  Multifrontal<T> engine;
  DefiniteSafeguards<T> safeguards;
};

template <class T>
template <class Item>
const Item* CoarseSolver<T>::gather(const Shares& shares, const Array<Item>& own, Array<Item>& buffer) {
  if (!ties_.distributed()) return own.data();
  ties_.together([&] { buffer.reserve(executor_, isRoot() ? shares.starts.back() : 0); });
  ties_.move(shares, true, own.data(), buffer.data());
  return buffer.data();
}

template <class T>
CoarseSolver<T>::CoarseSolver(const Executor& executor, Ties<T>& ties, const Galerkin<T>& matrix, double mostEntries)
    : executor_(executor),
      ties_(ties),
      matrix_(matrix),
      rows_(ties.shares(matrix.lengths().size())),
      entries_{rows_.root, ties.shares(matrix.columns().size()).starts} {
  fits_ = static_cast<double>(entries_.starts.back()) <= std::min(mostEntries, std::numeric_limits<int>::max() / 2.0);
  if (!fits_ || rows() == 0) return;
  Array<int> allLengths;
  Array<int> allColumns;
  const int* lengths = gather(rows_, matrix.lengths(), allLengths);
  const int* columns = gather(entries_, matrix.columns(), allColumns);
  ties.together([&] {
    if (!isRoot()) return;
    Array<int> offsets(executor, rows() + 1);
    offsets.fillBytes(0);
    executor.copy(offsets.data(), executor.memory(), lengths, executor.memory(), rows() * sizeof(int));
    exclusiveScan(executor, offsets.data(), offsets.size());
    InputPattern input = readPattern(
        executor, {static_cast<int>(rows()), entries_.starts.back(), offsets.data(), columns, executor.memory()});
    const AssemblyTree tree = buildAssemblyTree(input.pattern, coarseOptions(), true);
    if (static_cast<double>(tree.factorEntries) > mostEntries) return;
    root_ = std::make_unique<Root>(executor, std::move(input), tree);
    vector_.reserve(executor, ties.distributed() ? rows() : 0);
  });
  double made = root_ ? 1 : 0;
  ties.sum(&made, 1);
  fits_ = made > 0;
}

template <class T>
CoarseSolver<T>::~CoarseSolver() = default;

template <class T>
std::int64_t CoarseSolver<T>::bytes() const {
  return (root_ ? root_->statistics.peakBytes : 0) + static_cast<std::int64_t>(values_.bytes() + vector_.bytes());
}

template <class T>
void CoarseSolver<T>::factor() {
  const T* values = gather(entries_, matrix_.values(), values_);
  ties_.together([&] {
    if (!root_) return;
    try {
      root_->given.load(values, executor_.memory());
      root_->safeguards.factor();
    } catch (const MatrixError&) {
      Failure{Failure::Kind::notPositiveDefinite,
              "The matrix is not positive definite: a smooth vector has negative energy. Trigon_Direct takes any "
              "square matrix."}
          .raise();
    }
  });
}

template <class T>
void CoarseSolver<T>::solve(const T* b, T* x, int columns) {
  const auto invert = [&](const T* from, T* to, int count) {
    const auto size = static_cast<int>(rows());
    if (root_) {
      applyInverse<T>(root_->engine, root_->matrix, {from, size, count, size, executor_.memory()},
                      {to, size, count, size, executor_.memory()}, false);
    }
  };
  if (!ties_.distributed()) return invert(b, x, columns);
  const std::size_t own = matrix_.lengths().size();
  for (int c = 0; c < columns; ++c) {
    ties_.move(rows_, true, b + c * own, vector_.data());
    invert(vector_.data(), vector_.data(), 1);
    ties_.move(rows_, false, vector_.data(), x + c * own);
  }
}

#define INSTANTIATE(T) template class CoarseSolver<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
