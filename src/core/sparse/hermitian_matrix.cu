#include <sstream>

#include "Trigon/core/errors.hpp"
#include "Trigon/core/tolerances.hpp"
#include "runtime/for_each.cuh"
#include "runtime/scalar.hpp"
#include "runtime/staging.hpp"
#include "solver/placed.hpp"
#include "sparse/hermitian_matrix.hpp"

namespace Trigon::core {
namespace {

// In the order in which they are reported, since each can cause the ones after it.
enum ValueFault { offsetChanged, columnChanged, notFinite, notHermitian, diagonalNotPositive };

/// Compares the caller's pattern with the one analyzed, and checks and stores the values: one pass over the matrix.
template <class T>
struct Load {
  int entries;
  const int* oldOffsets;
  const int* oldColumns;
  const int* columns;
  const int* mirror;
  const int* diagonal;
  const T* input;
  T* values;
  FirstFault::Reporter report;
  // Set to compare a pattern with the old one.
  int newOffsetCount = 0;
  int newColumnCount = 0;
  OffsetReader newOffsets{};
  const int* newColumns = nullptr;
  // Set to move the columns of boundary rows aside.
  const char* interior = nullptr;
  char* coupled = nullptr;
  T* coupling = nullptr;

  TRIGON_HOST_DEVICE void operator()(int k) const {
    if (k < newOffsetCount && newOffsets[k] != oldOffsets[k]) report(offsetChanged, k == 0 ? 0 : k - 1);
    if (k < newColumnCount && newColumns[k] != oldColumns[k]) report(columnChanged, k);
    if (k >= entries) return;
    const int image = mirror[k];
    T value = input[k];
    const T other = conjugate(input[image]);
    if (!isFinite(value)) report(notFinite, k);
    const bool boundary = interior != nullptr && image != k && !(interior[columns[k]] && interior[columns[image]]);
    if (interior != nullptr) coupling[k] = boundary ? value : T(0);
    if (boundary) {
      if (value != T(0)) coupled[columns[image]] = 1;
      value = T(0);
    } else if (value != other) {
      if (magnitude(value - other) > asymmetryTolerance<RealOf<T>> * scale(k) * scale(image)) report(notHermitian, k);
      value = value * RealOf<T>(0.5) + other * RealOf<T>(0.5);
    }
    if (image == k && !(realPart(value) > 0)) report(diagonalNotPositive, k);
    values[k] = value;
  }

  TRIGON_HOST_DEVICE RealOf<T> scale(int k) const { return cuda::std::sqrt(magnitude(input[diagonal[columns[k]]])); }
};

/// With `oneTriangle`, an entry that the caller did not store mirrors the one that they did.
template <class T>
void sumSources(const InputPattern& input, bool oneTriangle, const T* given, T* sums) {
  const int* start = input.sourceStart.data();
  const int* sources = input.sources.data();
  const int* mirror = input.pattern.mirror.data();
  forEach(
      *input.pattern.executor, input.pattern.entries(), TRIGON_LAMBDA(int k) {
        // The sort was stable, so the caller's entries come first.
        const bool mirrored = oneTriangle && sources[start[k]] < 0;
        const int entry = mirrored ? mirror[k] : k;
        T sum(0);
        for (int s = start[entry]; s < start[entry + 1] && sources[s] >= 0; ++s) sum += given[sources[s]];
        sums[k] = mirrored ? conjugate(sum) : sum;
      });
}

/// Whether no entry off the diagonal has a value both itself and in its mirror image.
template <class T>
bool looksLikeOneTriangle(const Pattern& pattern, const T* values, FirstFault& fault) {
  const int* mirror = pattern.mirror.data();
  const auto report = fault.reporter();
  forEach(
      *pattern.executor, pattern.entries(), TRIGON_LAMBDA(int k) {
        if (k < mirror[k] && values[k] != T(0) && values[mirror[k]] != T(0)) report(0, 0);
      });
  return !fault.take();
}

template <class T>
std::string valueText(const Executor& executor, const T* address) {
  const T value = executor.read(address);
  std::ostringstream text;
  text.precision(cuda::std::numeric_limits<RealOf<T>>::digits10);
  text << realPart(value);
  if (isComplex<T>) text << std::showpos << imaginaryPart(value) << 'i';
  return text.str();
}

[[noreturn]] void refuseNewPattern(const std::string& difference, int row = -1) {
  Failure{Failure::Kind::patternChanged,
          "The matrix's pattern differs from the one analyzed: " + difference + ". Analyze it again.", row}
      .raise();
}

template <class T>
[[noreturn]] void refuse(const InputPattern& input, const T* values, FirstFault::Fault fault, FirstFault& scratch) {
  const Pattern& pattern = input.pattern;
  const int k = fault.position;
  if (fault.kind == offsetChanged) refuseNewPattern("row {row} has another length", k);
  if (fault.kind == columnChanged) {
    refuseNewPattern("row {row} has other columns", rowOf(input.offsets().toVector().data(), pattern.rows, k));
  }
  const int image = pattern.mirror.read(k);
  const std::string entry = "entry ({row}, {column}) is " + valueText(*pattern.executor, values + k);
  Failure failure{Failure::Kind::notFinite, "The matrix is not finite: " + entry + ".", pattern.columns.read(image),
                  pattern.columns.read(k)};
  if (fault.kind == notHermitian) {
    failure.kind = Failure::Kind::notHermitian;
    failure.text =
        std::string("The matrix is not ") + (isComplex<T> ? "Hermitian: " : "symmetric: ") + entry +
        (image == k ? ", which is not real."
                    : ", but entry ({column}, {row}) is " + valueText(*pattern.executor, values + image) + ".");
    if (image != k && looksLikeOneTriangle(pattern, values, scratch)) {
      failure.text += " If only one triangle is stored, set the option \"" + triangleOption().name + "\".";
    }
  } else if (fault.kind == diagonalNotPositive) {
    failure.kind = Failure::Kind::notPositiveDefinite;
    failure.text = "The matrix is not positive definite: the diagonal entry of row {row} is " +
                   valueText(*pattern.executor, values + k) + ".";
  }
  failure.raise();
}

}  // namespace

OptionSpec triangleOption() {
  return {
      "One triangle", false, {}, "Whether only one of a(i,j) and a(j,i) is stored. The other is then its conjugate."};
}

template <class T>
HermitianMatrix<T>::HermitianMatrix(const Executor& executor, const PatternView& view, const Options& options)
    : input_(readPattern(executor, view)),
      vectorMemory_(memoryOfVectors(view, executor.placement())),
      oneTriangle_(isSetTo(options, triangleOption().name, true)),
      values_(executor, input_.pattern.entries()),
      fault_(executor) {}

template <class T>
void HermitianMatrix<T>::load(const PatternView& view, const void* values) {
  const Pattern& pattern = input_.pattern;
  const int given = static_cast<int>(input_.columns().size());
  checkSizes(view);
  if (view.rows != pattern.rows || view.entries != given) {
    refuseNewPattern("it has " + std::to_string(view.rows) + " rows and " + std::to_string(view.entries) +
                     " entries, in place of " + std::to_string(pattern.rows) + " and " + std::to_string(given));
  }
  load(values, view.memory, &view);
}

template <class T>
void HermitianMatrix<T>::load(const void* values, Memory memory, const PatternView* toCompare) {
  const Pattern& pattern = input_.pattern;
  const Executor& executor = *pattern.executor;
  const int given = static_cast<int>(input_.columns().size());
  if (given > 0 && values == nullptr) throw InvalidArgument("The matrix's values are null.");
  if (pattern.rows == 0) return;

  const T* input = stageIn(executor, values, given, memory, staged_);
  if (!input_.canonical()) {
    sumSources(input_, oneTriangle_, input, summed_.reserve(executor, pattern.entries()));
    input = summed_.data();
  }
  Load<T> load{pattern.entries(),
               input_.offsets().data(),
               input_.columns().data(),
               pattern.columns.data(),
               pattern.mirror.data(),
               pattern.diagonal.data(),
               input,
               values_.data(),
               fault_.reporter()};
  if (toCompare != nullptr) {
    load.newOffsetCount = pattern.rows + 1;
    load.newColumnCount = given;
    load.newOffsets = stageOffsets(executor, *toCompare, stagedOffsets_);
    load.newColumns = stageIn(executor, toCompare->columns, given, memory, stagedColumns_);
  }
  const auto run = [&] {
    if (boundary_.present) {
      boundary_.find(pattern, input);
      load.interior = boundary_.interior.data();
      load.coupled = boundary_.coupled.data();
      load.coupling = boundary_.coupling.data();
    }
    forEach(executor, std::max({pattern.rows + 1, given, pattern.entries()}), load);
    return fault_.take();
  };
  // Only a matrix that is not Hermitian pays for the search for boundary rows. Its next values will have them too.
  auto fault = run();
  if (fault && fault->kind == notHermitian && !boundary_.present) {
    boundary_.present = true;
    fault = run();
  }
  if (fault) {
    boundary_.present = false;
    refuse(input_, input, *fault, fault_);
  }
}

template <class T>
std::int64_t HermitianMatrix<T>::bytes() const {
  return input_.bytes() + static_cast<std::int64_t>(values_.bytes()) * (input_.canonical() ? 1 : 2);
}

#define INSTANTIATE(T) template class HermitianMatrix<T>;
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
