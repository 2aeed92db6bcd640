#include "iterative/ic0/factor_size.hpp"

#include "algebra/reduce.cuh"

namespace Trigon::core {

void countFactor(const Executor& executor, const Array<int>& offsets, int blockSize, bool withDiagonal,
                 Statistics& statistics) {
  Totals totals(executor);
  const int* starts = offsets.data();
  reduce<2>(
      totals, static_cast<std::int64_t>(offsets.size()) - 1, TRIGON_LAMBDA(std::int64_t row, Sums<2> & sums) {
        const int blocks = starts[row + 1] - starts[row] + (withDiagonal ? 0 : 1);
        for (int k = 0; k < blockSize; ++k) {
          const double count = blocks * blockSize - k;
          sums = sums + Sums<2>{{count, count * count}};
        }
      });
  const auto sums = totals.read();
  statistics.factorEntries = static_cast<std::int64_t>(sums[0]);
  statistics.factorFlops = sums[1];
}

}  // namespace Trigon::core
