#include "direct/ordering/minimum_fill.hpp"

#include <algorithm>

#include "direct/ordering/tuning.hpp"
#include "runtime/hash.hpp"
#include "runtime/host_device.hpp"

namespace Trigon::core {
namespace {

using Word = std::uint64_t;
constexpr int wordBits = 64;
constexpr std::uint32_t eliminated = ~0U;
constexpr int indexBits = 10;
static_assert(MinimumFill::mostVertices == 1 << indexBits);

Word bit(int i) { return Word{1} << (i % wordBits); }

/// Orders vertices by the edges that their elimination would add, if none of their neighbors were joined yet but for
/// the `joined` that lie in the latest clique.
std::uint32_t keyOf(int vertex, int neighbors, int joined) {
  const int others = neighbors - joined;
  const int fill = others * (2 * joined + others - 1) / 2;
  return static_cast<std::uint32_t>(std::min(fill, (1 << (32 - indexBits)) - 2)) << indexBits | vertex;
}

/// Row v of `matrix` holds v and its neighbors, and a last row is scratch. Bits from n on are never eliminated.
TRIGON_ALSO_FOR("avx2") void eliminate(int n, int words, Word* matrix, std::uint32_t* keys, int* clique, int* order) {
  Word* alive = matrix + static_cast<std::size_t>(n) * words;
  std::fill_n(alive, words, ~Word{0});
  int* sizes = clique + n;
  for (int v = 0; v < n; ++v) {
    int size = 0;
    for (int w = 0; w < words; ++w) size += __builtin_popcountll(matrix[v * words + w]);
    keys[v] = keyOf(v, size - 1, 0);
  }
  for (int done = 0; done < n;) {
    std::uint32_t least = eliminated;
    for (int v = 0; v < n; ++v) least = std::min(least, keys[v]);
    const int p = static_cast<int>(least & ((1U << indexBits) - 1));
    const auto remove = [&](int v) {
      order[done++] = v;
      keys[v] = eliminated;
      alive[v / wordBits] &= ~bit(v);
    };
    remove(p);

    Word* pivotRow = matrix + p * words;
    int cliqueSize = 0;
    for (int w = 0; w < words; ++w) cliqueSize += __builtin_popcountll(pivotRow[w] &= alive[w]);
    int members = 0;
    for (int w = 0; w * wordBits < n; ++w) {
      Word rest = pivotRow[w] & (n - w * wordBits < wordBits ? bit(n) - 1 : ~Word{0});
      for (; rest != 0; rest &= rest - 1) clique[members++] = w * wordBits + __builtin_ctzll(rest);
    }
    for (int i = 0; i < members; ++i) {
      Word* row = matrix + clique[i] * words;
      int size = 0;
      for (int w = 0; w < words; ++w) {
        row[w] = (row[w] & alive[w]) | pivotRow[w];
        size += __builtin_popcountll(row[w]);
      }
      sizes[i] = size;
    }
    // A vertex with no neighbor outside the clique costs nothing now.
    const int before = done;
    for (int i = 0; i < members; ++i) {
      if (sizes[i] == cliqueSize) remove(clique[i]);
    }
    const int gone = done - before + 1;
    for (int i = 0; i < members; ++i) {
      if (sizes[i] != cliqueSize) keys[clique[i]] = keyOf(clique[i], sizes[i] - gone, cliqueSize - gone);
    }
  }
}

}  // namespace

int MinimumFill::load(const Graph& graph, const Buffer<int>& vertices) {
  const int n = static_cast<int>(vertices.size());
  int edges = 0;
  for (const int v : vertices) edges += graph.degree(v);
  const int mostBits = n + std::min(edges, tuning::mostHaloBits);
  const auto slots = static_cast<std::uint32_t>(2 * mostBits);
  Slot* table = atLeast(table_, slots);
  std::fill_n(table, slots, Slot{-1, 0});
  int used = 0;
  const auto bitOf = [&](int v) {
    std::uint32_t at = hashBelow(v, slots);
    while (table[at].vertex != v) {
      if (table[at].vertex >= 0) {
        at = at + 1 == slots ? 0 : at + 1;
      } else if (used < mostBits) {
        table[at] = {v, used++};
      } else {
        return n + static_cast<int>(hashBelow(v, mostBits - n));
      }
    }
    return table[at].bit;
  };
  for (const int v : vertices) bitOf(v);
  int* next = atLeast(bits_, edges);
  for (const int v : vertices) {
    for (const int u : graph.adjacent(v)) *next++ = bitOf(u);
  }

  const int words = ceilDiv(used, wordBits);
  Word* row = atLeast(matrix_, static_cast<std::size_t>(n + 1) * words);
  std::fill_n(row, n * words, 0);
  next = bits_.data();
  for (int i = 0; i < n; ++i, row += words) {
    row[i / wordBits] |= bit(i);
    for (const int* end = next + graph.degree(vertices[i]); next != end; ++next) row[*next / wordBits] |= bit(*next);
  }
  return words;
}

void MinimumFill::order(const Graph& graph, const Buffer<int>& vertices, int* order) {
  const int n = static_cast<int>(vertices.size());
  if (n == 0) return;
  const int words = load(graph, vertices);
  eliminate(n, words, matrix_.data(), atLeast(keys_, n), atLeast(clique_, 2 * vertices.size()), order);
  for (int i = 0; i < n; ++i) order[i] = vertices[order[i]];
}

}  // namespace Trigon::core
