#include "tools/io/matrix_market_syntax.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>

#include "Trigon/core/options.hpp"
#include "tools/io/matrix.hpp"

namespace Trigon::io {
namespace {

using core::equalIgnoringCase;

bool isBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

bool removePrefix(std::string_view& text, std::string_view prefix) {
  if (text.substr(0, prefix.size()) != prefix) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// A word of the file as it is safe to show on a terminal.
std::string quote(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string shown(word.substr(0, longest));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return '"' + shown + (word.size() > longest ? "...\"" : "\"");
}

std::string_view withoutPlus(std::string_view word) {
  return word.size() > 1 && word[0] == '+' && word[1] != '-' ? word.substr(1) : word;
}

/// Reads the longest number at the start of `text`, and returns its length. Out of range it is zero or infinite.
std::size_t readLeadingNumber(std::string_view text, double& value) {
  return fast_float::from_chars(text.data(), text.data() + text.size(), value).ptr - text.data();
}

std::optional<double> toNumber(std::string_view word) {
  double value = 0;
  const std::size_t length = readLeadingNumber(word, value);
  if (length == word.size()) return value;
  // Fortran writes exponents as 0.4D+01 and, with three digits, as 0.4+001.
  std::string_view exponent = word.substr(length);
  const bool bare = exponent.size() == 4 && (exponent[0] == '+' || exponent[0] == '-');
  if (!bare && !removePrefix(exponent, "D") && !removePrefix(exponent, "d")) return std::nullopt;
  const std::string respelt = std::string(word.substr(0, length)).append("e").append(exponent);
  return readLeadingNumber(respelt, value) == respelt.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

Scanner::Scanner(const std::string& path) : file_(path) {
  readBanner();
  pastBanner_ = true;
  readSizes();
}

void Scanner::readBanner() {
  while (atLineEnd()) {
    const auto line = file_.next();
    if (!line) file_.failInFile("the file is empty");
    line_ = *line;
  }
  if (line_.find('\r') < line_.find_last_not_of(" \t\r")) {
    file_.failInFile("the lines end with a bare carriage return; save the file with LF or CRLF line ends");
  }
  if (removePrefix(line_, "version https://git-lfs")) {
    file_.failInFile("this is a Git LFS pointer, not the matrix; fetch it with \"git lfs pull\"");
  }
  if (!(removePrefix(line_, "%%") || removePrefix(line_, "%")) || atLineEnd() ||
      !equalIgnoringCase(word("banner"), "MatrixMarket")) {
    file_.failAtLine("not a Matrix Market file: it must start with %%MatrixMarket");
  }

  const auto choose = [this](const char* what, std::initializer_list<std::string_view> choices) {
    const std::string_view given = word(what);
    std::string valid;
    for (const std::string_view choice : choices) {
      if (equalIgnoringCase(given, choice)) return choice;
      valid.append(valid.empty() ? "" : ", ").append(choice);
    }
    file_.failAtLine(std::string("the ") + what + " " + quote(given) + " is not one of " + valid);
  };
  header_.vector = choose("object", {"matrix", "vector"}) == "vector";
  header_.coordinate = choose("format", {"coordinate", "array"}) == "coordinate";
  const auto field = choose("field", {"real", "double", "integer", "complex", "pattern"});
  if (field == "pattern") file_.failAtLine("a pattern file has no values");
  header_.complex = field == "complex";
  if (header_.vector && atLineEnd()) return;
  const auto symmetry = choose("symmetry", {"general", "symmetric", "hermitian", "skew-symmetric"});
  if (symmetry == "skew-symmetric") header_.symmetry = Header::Symmetry::skew;
  if (symmetry == "symmetric") header_.symmetry = Header::Symmetry::symmetric;
  if (symmetry == "hermitian") header_.symmetry = Header::Symmetry::hermitian;
}

void Scanner::readSizes() {
  if (!nextLine()) file_.failInFile("the file ends before the line with its sizes");
  header_.rows = size("number of rows");
  if (!header_.vector) header_.columns = size("number of columns");
  const bool triangle = header_.symmetry != Header::Symmetry::general;
  if (triangle && header_.rows != header_.columns) {
    file_.failAtLine(std::to_string(header_.rows) + " by " + std::to_string(header_.columns) +
                     " is not square, so it cannot be symmetric");
  }
  const std::int64_t rows = header_.rows;
  if (!header_.coordinate) {
    header_.entries = triangle ? rows * (header_.symmetry == Header::Symmetry::skew ? rows - 1 : rows + 1) / 2
                               : rows * header_.columns;
  } else if (!header_.vector || !atLineEnd()) {
    header_.entries = size("number of entries");
  }
  if (header_.entries > largestCount) {
    file_.failAtLine(std::to_string(header_.entries) + " entries are beyond the limit of " +
                     std::to_string(largestCount));
  }
  if (!atLineEnd()) file_.failAtLine("unexpected " + quote(word("size")) + " after the sizes");
}

bool Scanner::nextLine() {
  while (const auto line = file_.next()) {
    line_ = *line;
    if (!atLineEnd()) return true;
  }
  return false;
}

bool Scanner::atLineEnd() {
  while (!line_.empty() && isBlank(line_.front())) line_.remove_prefix(1);
  return line_.empty() || (pastBanner_ && line_.front() == '%');
}

std::string_view Scanner::word(const char* what) {
  if (atLineEnd()) file_.failAtLine(std::string("the ") + what + " is missing");
  std::size_t length = 1;
  while (length < line_.size() && !isBlank(line_[length])) ++length;
  const std::string_view found(line_.data(), length);
  line_.remove_prefix(length);
  return found;
}

std::int64_t Scanner::integer(const char* what) {
  const std::string_view text = withoutPlus(word(what));
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size()) {
    file_.failAtLine(std::string("the ") + what + " " + quote(text) + " is not a whole number");
  }
  if (error != std::errc() || value > largestCount) {
    file_.failAtLine(std::string("the ") + what + " " + quote(text) + " is beyond the limit of " +
                     std::to_string(largestCount));
  }
  return value;
}

int Scanner::size(const char* what) {
  const std::int64_t value = integer(what);
  if (value < 0) file_.failAtLine(std::string("the ") + what + " is negative");
  return static_cast<int>(value);
}

int Scanner::index(const char* what, int size) {
  const std::int64_t value = integer(what);
  if (value < 1 || value > size) {
    file_.failAtLine(std::string("the ") + what + " " + std::to_string(value) + " is outside 1 to " +
                     std::to_string(size) + (value == 0 ? "; Matrix Market indices start at 1" : ""));
  }
  return static_cast<int>(value - 1);
}

double Scanner::number(const char* what) {
  const std::string_view text = word(what);
  const std::optional<double> value = toNumber(withoutPlus(text));
  if (!value) {
    const bool comma = text.find(',') != std::string_view::npos;
    file_.failAtLine(quote(text) + " is not a number" + (comma ? "; the decimal mark must be a point" : ""));
  }
  if (!std::isfinite(*value)) file_.failAtLine(quote(text) + " is not finite in double precision");
  return *value;
}

void Scanner::endEntry() {
  if (atLineEnd()) return;
  const std::string_view extra = word("value");
  const bool looksComplex = !header_.complex && toNumber(withoutPlus(extra));
  file_.failAtLine("unexpected " + quote(extra) + " after the value" +
                   (looksComplex ? "; the entries look complex, but the header does not say so" : ""));
}

}  // namespace Trigon::io
