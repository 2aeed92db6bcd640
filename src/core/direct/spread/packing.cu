#include "direct/spread/packing.hpp"
#include "runtime/for_each.cuh"

namespace Trigon::core {
namespace {

// The host would call a lambda through a pointer.
template <class T>
struct Gather {
  const int *sources, *mirror;
  const T *values, *borderEnd;
  T* gathered;

  TRIGON_HOST_DEVICE void operator()(int k) const {
    const int source = sources[k];
    gathered[k] = source < 0          ? borderEnd[source]
                  : mirror != nullptr ? conjugate(values[mirror[source]])
                                      : values[source];
  }
};

}  // namespace

void detachSources(const Executor& executor, TileEntry* entries, int count, int* sources) {
  forEach(
      executor, count, TRIGON_LAMBDA(int k) {
        sources[k] = entries[k].source;
        entries[k].source = k;
      });
}

void subtractFrom(const Executor& executor, int* values, int count, int amount) {
  forEach(
      executor, count, TRIGON_LAMBDA(int k) { values[k] -= amount; });
}

void countUp(const Executor& executor, int* values, int count, int step) {
  forEach(
      executor, count, TRIGON_LAMBDA(int k) { values[k] = k * step; });
}

void shiftPartners(const Executor& executor, PivotRecord* records, int count, int pivotsBefore) {
  forEach(
      executor, count, TRIGON_LAMBDA(int k) {
        for (std::uint64_t& largest : records[k].largest) largest += largest != 0 ? pivotsBefore : 0;
      });
}

template <class T>
void gatherValues(const Executor& executor, const int* sources, int count, const T* values, const int* mirror,
                  const T* borderEnd, T* gathered) {
  forEach(executor, count, Gather<T>{sources, mirror, values, borderEnd, gathered});
}

template <class T>
void interleave(const Executor& executor, const int* order, DenseView<T> x, T* rows, bool back) {
  forEach(
      executor, std::int64_t{x.rows} * x.columns, TRIGON_LAMBDA(std::int64_t k) {
        T& given = x.data[k % x.columns * x.stride + order[k / x.columns]];
        back ? given = rows[k] : rows[k] = given;
      });
}

#define INSTANTIATE(T)                                                                              \
  template void gatherValues(const Executor&, const int*, int, const T*, const int*, const T*, T*); \
  template void interleave(const Executor&, const int*, DenseView<T>, T*, bool);
TRIGON_FOR_KERNEL_SCALARS(INSTANTIATE)

}  // namespace Trigon::core
