#include "tools/io/files.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <system_error>
#include <utility>

#include "Trigon/core/errors.hpp"

namespace Trigon::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t blockBytes = std::size_t{1} << 20;

std::string reason(archive* failed) {
  if (archive_errno(failed) > 0 && archive_errno(failed) != EILSEQ) {
    return std::generic_category().message(archive_errno(failed));
  }
  const char* text = archive_error_string(failed);
  return text != nullptr ? text : "the compressed data is damaged or cut short";
}

/// The descriptor of standard output or standard error, if that goes to the file.
std::optional<int> standardStreamTo(const fs::path& path) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (isSameFile(path, "/dev/fd/" + std::to_string(descriptor))) return descriptor;
  }
  return std::nullopt;
}

}  // namespace

bool isSameFile(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

LineReader::LineReader(std::string path)
    : path_(std::move(path)), archive_(archive_read_new(), archive_read_free), buffer_(blockBytes) {
  if (path_.empty()) throw InvalidArgument("the file name is empty");
  archive* in = archive_.get();
  archive_read_support_filter_all(in);
  archive_read_support_format_raw(in);
  archive_read_support_format_empty(in);
  archive_read_support_format_tar(in);
  archive_read_support_format_zip(in);
  if (archive_read_open_filename(in, path_.c_str(), blockBytes) != ARCHIVE_OK) failInFile("cannot read: " + reason(in));
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(in, &entry);
  if (status == ARCHIVE_EOF) failInFile("the file is empty");
  if (status != ARCHIVE_OK) failInFile("cannot read: " + reason(in));
  if (archive_format(in) != ARCHIVE_FORMAT_RAW)
    failInFile("this is a zip or tar archive; unpack it and name the file in it");
  refill();
  const auto startsWith = [this](std::string_view mark) { return unread_.substr(0, mark.size()) == mark; };
  if (startsWith("\xFF\xFE") || startsWith("\xFE\xFF")) failInFile("the text is in UTF-16; save it as ASCII or UTF-8");
  if (const std::string_view mark = "\xEF\xBB\xBF"; startsWith(mark)) unread_.remove_prefix(mark.size());
}

std::optional<std::string_view> LineReader::next() {
  ++line_;
  std::size_t length = unread_.find('\n');
  while (length == std::string_view::npos) {
    const std::size_t searched = unread_.size();
    if (!refill()) return unread_.empty() ? std::nullopt : std::optional(std::exchange(unread_, {}));
    length = unread_.find('\n', searched);
  }
  const std::string_view line = unread_.substr(0, length);
  unread_.remove_prefix(length + 1);
  return line;
}

bool LineReader::refill() {
  if (atEnd_) return false;
  const std::size_t kept = unread_.size();
  if (kept >= longestLine) failAtLine("the line is longer than " + std::to_string(longestLine >> 20) + " MiB");
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  if (kept == buffer_.size()) buffer_.resize(2 * kept);
  const auto added = archive_read_data(archive_.get(), buffer_.data() + kept, buffer_.size() - kept);
  if (added < 0) failInFile("cannot read: " + reason(archive_.get()));
  unread_ = {buffer_.data(), kept + static_cast<std::size_t>(added)};
  atEnd_ = added == 0;
  return !atEnd_;
}

void LineReader::failInFile(const std::string& problem) const { throw InvalidArgument(path_ + ": " + problem); }

void LineReader::failAtLine(const std::string& problem) const {
  throw InvalidArgument(path_ + ":" + std::to_string(line_) + ": " + problem);
}

FileWriter::Draft::~Draft() {
  std::error_code ignored;
  fs::remove(path, ignored);
}

FileWriter::FileWriter(const std::string& path) : path_(path), archive_(archive_write_new(), archive_write_free) {
  static const std::map<std::string, int> filters = {{".gz", ARCHIVE_FILTER_GZIP},
                                                     {".bz2", ARCHIVE_FILTER_BZIP2},
                                                     {".xz", ARCHIVE_FILTER_XZ},
                                                     {".zst", ARCHIVE_FILTER_ZSTD}};
  archive* out = archive_.get();
  if (const auto filter = filters.find(path_.extension()); filter != filters.end()) {
    check(archive_write_add_filter(out, filter->second) == ARCHIVE_OK);
  }
  // Pipes, devices and redirected streams are written in place, and a link keeps pointing at its file.
  const std::optional<int> stream = standardStreamTo(path_);
  if (!stream && (!fs::exists(path_) || fs::is_regular_file(path_))) {
    while (fs::is_symlink(path_)) path_ = path_.parent_path() / fs::read_symlink(path_);
    draft_.path = path_.string() + "." + std::to_string(getpid()) + ".part";
  }
  archive_write_set_format_raw(out);
  archive_write_set_bytes_in_last_block(out, 1);
  const fs::path& target = draft_.path.empty() ? path_ : draft_.path;
  check((stream ? archive_write_open_fd(out, *stream) : archive_write_open_filename(out, target.c_str())) ==
        ARCHIVE_OK);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  check(archive_write_header(out, entry.get()) == ARCHIVE_OK);
}

void FileWriter::probe(const std::string& path) {
  if (!fs::is_other(path) && !standardStreamTo(path)) const FileWriter trial(path);
}

void FileWriter::write(std::string_view bytes) {
  check(archive_write_data(archive_.get(), bytes.data(), bytes.size()) >= 0);
}

void FileWriter::commit() {
  check(archive_write_close(archive_.get()) == ARCHIVE_OK);
  if (draft_.path.empty()) return;
  if (fs::exists(path_)) fs::permissions(draft_.path, fs::status(path_).permissions());
  fs::rename(draft_.path, path_);
}

void FileWriter::check(bool succeeded) const {
  if (!succeeded) throw InvalidArgument(path_.string() + ": cannot write: " + reason(archive_.get()));
}

}  // namespace Trigon::io
