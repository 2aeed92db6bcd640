#include "runtime/buffer.hpp"

#include <sys/mman.h>

namespace Trigon::core {

void adviseHugePages(void* data, std::size_t bytes) {
  constexpr std::size_t page = std::size_t{2} << 20;
  // It is only advice, so a system that refuses it is no error.
  if (std::align(page, page, data, bytes) != nullptr) madvise(data, bytes / page * page, MADV_HUGEPAGE);
}

}  // namespace Trigon::core
