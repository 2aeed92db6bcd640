// A set of row numbers that lists itself in ascending order, in time proportional to its size.
#pragma once

#include <cstdint>
#include <vector>

namespace Trigon::core {

/// A bit for each row, under two levels of bits that tell which words may be in use.
class RowSet {
 public:
  explicit RowSet(int rows) : bits_((rows >> 6) + 1), words_((rows >> 12) + 1), blocks_((rows >> 18) + 1) {}

  bool contains(int row) const { return (bits_[row >> 6] & bit(row)) != 0; }

  /// Returns whether the row is new.
  bool insert(int row) {
    const bool fresh = !contains(row);
    bits_[row >> 6] |= bit(row);
    words_[row >> 12] |= bit(row >> 6);
    blocks_[row >> 18] |= bit(row >> 12);
    return fresh;
  }

  void erase(int row) { bits_[row >> 6] &= ~bit(row); }

  /// Writes the rows to `out` in ascending order, and leaves the set empty.
  void drain(int* out) {
    for (int top = 0; top < static_cast<int>(blocks_.size()); ++top) {
      drain(blocks_, top, [&](int block) {
        drain(words_, block, [&](int word) { drain(bits_, word, [&](int row) { *out++ = row; }); });
      });
    }
  }

 private:
  using Word = std::uint64_t;

  static Word bit(int index) { return Word{1} << (index & 63); }

  template <class Visit>
  static void drain(std::vector<Word>& level, int index, const Visit& visit) {
    for (Word rest = level[index]; rest != 0; rest &= rest - 1) visit(index * 64 + __builtin_ctzll(rest));
    level[index] = 0;
  }

  std::vector<Word> bits_;
  std::vector<Word> words_;
  std::vector<Word> blocks_;
};

}  // namespace Trigon::core
