// Text files, plain or compressed. Errors are InvalidArgument and name the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct archive;

namespace Trigon::io {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

/// False if either does not exist, or is a pipe or a device.
bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b);

/// Skips a byte order mark.
class LineReader {
 public:
  static constexpr std::size_t longestLine = std::size_t{64} << 20;

  explicit LineReader(std::string path);

  /// The next line without its line feed, valid until the next call.
  std::optional<std::string_view> next();

  [[noreturn]] void failInFile(const std::string& problem) const;
  [[noreturn]] void failAtLine(const std::string& problem) const;

 private:
  /// Appends more of the file to the unread text. False at the end of the file.
  bool refill();

  std::string path_;
  Archive archive_;
  std::vector<char> buffer_;
  std::string_view unread_;
  std::int64_t line_ = 0;
  bool atEnd_ = false;
};

/// A file that takes its place only on commit(), so that a failure leaves an earlier one as it was.
/// A name that ends in .gz, .bz2, .xz or .zst is compressed.
class FileWriter {
 public:
  explicit FileWriter(const std::string& path);
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  ~FileWriter() = default;

  /// Throws if the file could not be written. Streams are left alone, since opening them has effects.
  static void probe(const std::string& path);

  void write(std::string_view bytes);
  void commit();

 private:
  struct Draft {
    std::filesystem::path path;
    ~Draft();
  };

  void check(bool succeeded) const;

  std::filesystem::path path_;
  Draft draft_;
  Archive archive_;
};

}  // namespace Trigon::io
