#include <limits>
#include <string>

#include "Trigon/core/errors.hpp"
#include "runtime/algorithms.hpp"
#include "runtime/repeat.cuh"
#include "runtime/scalar.hpp"
#include "runtime/staging.hpp"
#include "sparse/for_each_entry.cuh"
#include "sparse/input_pattern.hpp"

namespace Trigon::core {
namespace {

constexpr int mostEntries = std::numeric_limits<int>::max() - 1;

enum PatternFault { badOffset, badColumn, notCanonical, hasLongRows };

void refuseAbove(std::int64_t entries, const char* counted) {
  if (entries <= mostEntries) return;
  throw InvalidArgument("The matrix has " + std::to_string(entries) + " entries" + counted + ". The limit is " +
                        std::to_string(mostEntries) + ".");
}

Array<int> narrowOffsets(const Executor& executor, const PatternView& view, FirstFault& fault) {
  Array<char> buffer;
  const OffsetReader given = stageOffsets(executor, view, buffer);
  Array<int> result(executor, view.rows + std::size_t{1});
  int* offsets = result.data();
  const int rows = view.rows;
  const std::int64_t entries = view.entries;
  const auto report = fault.reporter();
  forEach(
      executor, rows + 1, TRIGON_LAMBDA(int row) {
        const std::int64_t offset = given[row];
        const bool valid = row == 0 ? offset == 0 : offset >= given[row - 1] && offset <= entries;
        if (!valid || (row == rows && offset != entries)) report(badOffset, row == 0 ? 0 : row - 1);
        offsets[row] = static_cast<int>(offset);
      });
  if (const auto found = fault.take()) {
    Failure{Failure::Kind::invalidArgument,
            "The row offsets must rise from 0 to the number of entries, and do not at row {row}.", found->position}
        .raise();
  }
  return result;
}

/// Finds each row's diagonal and each entry's mirror image. The findings say why, if the pattern is not canonical.
FirstFault::Findings linkEntries(Pattern& pattern, FirstFault& fault) {
  const Executor& executor = *pattern.executor;
  pattern.diagonal = Array<int>(executor, pattern.rows);
  pattern.mirror = Array<int>(executor, pattern.entries());
  const int rows = pattern.rows;
  const int* offsets = pattern.offsets.data();
  const int* columns = pattern.columns.data();
  int* diagonal = pattern.diagonal.data();
  int* mirror = pattern.mirror.data();
  const int longRow = pattern.longRow = std::max(128, 16 * std::min(pattern.entries() / rows, mostEntries / 16));
  const auto report = fault.reporter();
  forEach(
      executor, rows, TRIGON_LAMBDA(int row) {
        const int k = diagonal[row] = lowerBound(columns, offsets[row], offsets[row + 1], row);
        if (k == offsets[row + 1] || columns[k] != row) report.mark(notCanonical);
        if (offsets[row + 1] - offsets[row] > longRow) report.mark(hasLongRows);
      });
  forEachEntry(
      pattern, false, TRIGON_LAMBDA(int row, int k) {
        const int column = columns[k];
        if (column < 0 || column >= rows) return report(badColumn, k);
        const int image = mirror[k] = lowerBound(columns, offsets[column], offsets[column + 1], row);
        const bool sorted = k == offsets[row] || columns[k - 1] < column;
        if (!sorted || image == offsets[column + 1] || columns[image] != row) report.mark(notCanonical);
      });
  const FirstFault::Findings findings = fault.takeAll();
  std::vector<int> longRows;
  const std::vector<int> starts = findings.has(hasLongRows) ? pattern.offsets.toVector() : std::vector<int>();
  for (int row = 0; row + 1 < static_cast<int>(starts.size()); ++row) {
    if (starts[row + 1] - starts[row] > longRow) longRows.push_back(row);
  }
  pattern.longRows = {executor, longRows};
  return findings;
}

/// Sorts the given entries together with their mirror images and the diagonal, and merges equal positions.
void makeCanonical(InputPattern& input) {
  Pattern& pattern = input.pattern;
  const Executor& executor = *pattern.executor;
  const int rows = pattern.rows;
  const int given = pattern.entries();
  refuseAbove(2 * std::int64_t{given} + rows,
              " with their mirror images, which an unsorted or unsymmetric pattern needs");
  const int count = 2 * given + rows;
  const int bits = bitsFor(rows);
  input.givenOffsets = std::move(pattern.offsets);
  input.givenColumns = std::move(pattern.columns);
  input.sources = Array<int>(executor, count);

  Array<std::uint64_t> keyArray(executor, count);
  std::uint64_t* keys = keyArray.data();
  int* sources = input.sources.data();
  const int* givenOffsets = input.givenOffsets.data();
  const int* givenColumns = input.givenColumns.data();
  forEach(
      executor, given + rows, TRIGON_LAMBDA(int k) {
        const std::uint64_t row = k < given ? rowOf(givenOffsets, rows, k) : k - given;
        const std::uint64_t column = k < given ? givenColumns[k] : row;
        keys[given + k] = column << bits | row;
        sources[given + k] = -1;
        if (k >= given) return;
        keys[k] = row << bits | column;
        sources[k] = k;
      });
  sortByKey(executor, keys, sources, count, 2 * bits);

  Array<int> rankArray(executor, count + std::size_t{1});
  int* rank = rankArray.data();
  forEach(
      executor, count + 1, TRIGON_LAMBDA(int k) { rank[k] = k < count && (k == 0 || keys[k] != keys[k - 1]); });
  exclusiveScan(executor, rank, rankArray.size());
  const int entries = rankArray.read(count);

  pattern.offsets = Array<int>(executor, rows + std::size_t{1});
  pattern.columns = Array<int>(executor, entries);
  input.sourceStart = Array<int>(executor, entries + std::size_t{1});
  int* offsets = pattern.offsets.data();
  int* columns = pattern.columns.data();
  int* sourceStart = input.sourceStart.data();
  forEach(
      executor, count + 1, TRIGON_LAMBDA(int k) {
        if (k == count) {
          offsets[rows] = entries;
          sourceStart[entries] = count;
        } else if (rank[k + 1] != rank[k]) {
          const std::uint64_t row = keys[k] >> bits;
          if (k == 0 || keys[k - 1] >> bits != row) offsets[row] = rank[k];
          columns[rank[k]] = static_cast<int>(keys[k] - (row << bits));
          sourceStart[rank[k]] = k;
        }
      });
}

[[noreturn]] void refuseNewPattern(const std::string& difference, int row = -1) {
  Failure{Failure::Kind::patternChanged,
          "The matrix's pattern differs from the one analyzed: " + difference + ". Analyze it again.", row}
      .raise();
}

}  // namespace

InputPattern InputPattern::lendTo(const Executor& other) const {
  return {pattern.lendTo(other), givenOffsets.lendTo(other), givenColumns.lendTo(other), sourceStart.lendTo(other),
          sources.lendTo(other)};
}

void PatternComparison::start(const InputPattern& input, const PatternView& view, FirstFault::Reporter report) {
  const Executor& executor = *input.pattern.executor;
  const int rows = input.pattern.rows;
  const int entries = static_cast<int>(input.columns().size());
  checkSizes(view);
  if (view.rows != rows || view.entries != entries) {
    refuseNewPattern("it has " + std::to_string(view.rows) + " rows and " + std::to_string(view.entries) +
                     " entries, in place of " + std::to_string(rows) + " and " + std::to_string(entries));
  }
  if (rows == 0) return;
  const OffsetReader offsets = stageOffsets(executor, view, offsets_);
  const int* columns = stageIn(executor, view.columns, entries, view.memory, columns_);
  const int* oldOffsets = input.offsets().data();
  const int* oldColumns = input.columns().data();
  // One comparison a thread would leave too few loads in flight.
  constexpr int each = 4;
  const int threads = std::max(rows, entries) / each + 1;
  forEach(
      executor, threads, TRIGON_LAMBDA(int thread) {
        std::int64_t changed = -1;
        for (int i = each - 1; i >= 0; --i) {
          const std::int64_t k = thread + std::int64_t{i} * threads;
          if (k < entries && columns[k] != oldColumns[k]) changed = k;
        }
        if (changed >= 0) report(columnChanged, static_cast<int>(changed));
        for (std::int64_t k = thread; k <= rows; k += threads) {
          if (offsets[k] != oldOffsets[k]) report(offsetChanged, k == 0 ? 0 : k - 1);
        }
      });
}

void PatternComparison::judge(const InputPattern& input, const FirstFault::Findings& findings) {
  if (findings.has(offsetChanged)) refuseNewPattern("row {row} has another length", findings.at(offsetChanged));
  if (findings.has(columnChanged)) {
    refuseNewPattern("row {row} has other columns",
                     rowOf(input.offsets().toVector().data(), input.pattern.rows, findings.at(columnChanged)));
  }
}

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

#define INSTANTIATE(T) template void sumSources(const InputPattern&, bool, const T*, T*);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

void repeatPattern(InputPattern& input, int copies) {
  Pattern& pattern = input.pattern;
  const int given = static_cast<int>(input.columns().size());
  const int entries = pattern.entries();
  const auto shift = [&](Array<int>& array, int step, Repeat how = Repeat::inRow) {
    repeat(*pattern.executor, array, copies, how, Shift<int>{step});
  };
  shift(pattern.offsets, entries, Repeat::asOffsets);
  shift(input.givenOffsets, given, Repeat::asOffsets);
  shift(input.sourceStart, static_cast<int>(input.sources.size()), Repeat::asOffsets);
  for (Array<int>* rows : {&pattern.columns, &pattern.longRows, &input.givenColumns}) shift(*rows, pattern.rows);
  for (Array<int>* positions : {&pattern.diagonal, &pattern.mirror}) shift(*positions, entries);
  shift(input.sources, given);
  pattern.rows *= copies;
}

std::int64_t InputPattern::bytes() const {
  std::size_t total = 0;
  for (const Array<int>* array : {&pattern.offsets, &pattern.columns, &pattern.diagonal, &pattern.mirror, &givenOffsets,
                                  &givenColumns, &sourceStart, &sources}) {
    total += array->bytes();
  }
  return static_cast<std::int64_t>(total);
}

void checkSizes(const PatternView& view) {
  if (view.rows < 0 || view.entries < 0) throw InvalidArgument("The matrix has a negative number of rows or entries.");
  refuseAbove(std::max<std::int64_t>(view.entries, view.rows), "");
  if ((view.rows > 0 && view.offsets.data() == nullptr) || (view.entries > 0 && view.columns == nullptr)) {
    throw InvalidArgument("The matrix's row offsets or columns are null.");
  }
  if (view.rows == 0 && view.entries > 0) throw InvalidArgument("The matrix has entries but no rows.");
}

OffsetReader stageOffsets(const Executor& executor, const PatternView& view, Array<char>& buffer) {
  const int bytesEach = view.offsets.bytesEach();
  const std::size_t bytes = (view.rows + std::size_t{1}) * bytesEach;
  return {stageIn(executor, view.offsets.data(), bytes, view.memory, buffer), bytesEach};
}

InputPattern readPattern(const Executor& executor, const PatternView& view) {
  checkSizes(view);
  InputPattern input;
  Pattern& pattern = input.pattern;
  pattern.executor = &executor;
  pattern.rows = view.rows;
  if (view.rows == 0) return input;

  FirstFault fault(executor);
  pattern.offsets = narrowOffsets(executor, view, fault);
  pattern.columns = Array<int>(executor, view.columns, view.entries, view.memory);
  const auto found = linkEntries(pattern, fault).first();
  if (!found || found->kind == hasLongRows) return input;
  if (found->kind == badColumn) {
    Failure{Failure::Kind::invalidArgument,
            "Row {row} has column index " + std::to_string(pattern.columns.read(found->position)) +
                ", but the matrix has " + std::to_string(view.rows) + " columns, counted from 0.",
            rowOf(pattern.offsets.toVector().data(), view.rows, found->position)}
        .raise();
  }
  makeCanonical(input);
  linkEntries(pattern, fault);
  return input;
}

}  // namespace Trigon::core
