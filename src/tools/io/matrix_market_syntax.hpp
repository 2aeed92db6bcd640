// The words, numbers and header of a Matrix Market file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tools/io/files.hpp"

namespace Trigon::io {

struct Header {
  enum class Symmetry { general, symmetric, hermitian, skew };

  bool coordinate = false;
  bool vector = false;  ///< sizes and entries have no column
  bool complex = false;
  Symmetry symmetry = Symmetry::general;
  int rows = 0;
  int columns = 1;
  std::int64_t entries = -1;  ///< the lines of data, or -1 where a coordinate vector does not say
};

/// Takes a file apart line by line. Every word must be consumed whole, so no number is ever read in part.
class Scanner {
 public:
  /// Opens the file and reads its header.
  explicit Scanner(const std::string& path);

  const Header& header() const { return header_; }
  void assumeHermitian() { header_.symmetry = Header::Symmetry::hermitian; }
  const LineReader& file() const { return file_; }

  /// Moves to the next line that is neither blank nor a comment. False at the end of the file.
  bool nextLine();
  /// An index from 1 to `size`, returned counted from 0.
  int index(const char* what, int size);
  double number(const char* what);
  void endEntry();

 private:
  void readBanner();
  void readSizes();
  bool atLineEnd();
  std::string_view word(const char* what);
  std::int64_t integer(const char* what);
  int size(const char* what);

  LineReader file_;
  std::string_view line_;
  Header header_;
  bool pastBanner_ = false;  ///< from then on, % starts a comment
};

}  // namespace Trigon::io
