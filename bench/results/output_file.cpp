#include "results/output_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "errors.hpp"

namespace restride::bench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path) {
  throw UsageError(fmt::format("can't write {}: {}", path.string(), std::strerror(errno)));
}

bool write_text(const fs::path& path, const std::string& text, std::ios::openmode mode) {
  std::ofstream file(path, mode);
  file << text;
  file.close();
  return !file.fail();
}

}  // namespace

OutputFile::OutputFile(const std::string& path, bool in_place) : path_(path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (fs::is_directory(status)) throw UsageError(fmt::format("{} is a folder", path));
  const bool earlier = fs::exists(status);
  if (earlier && access(path.c_str(), W_OK) != 0) fail(path_);
  if (earlier && (!fs::is_regular_file(status) || path == "/dev/stdout")) return;

  if (earlier) mode_ = status.permissions();
  if (earlier) path_ = fs::canonical(path_);
  draft_ = earlier && !in_place ? fs::path(path_.string() + ".partial") : path_;
  temporary_ = fmt::format("{}.{}.tmp", path_.string(), getpid());
  if (!write_text(temporary_, "", std::ios::trunc)) fail(path_);
  fs::remove(temporary_);
}

std::optional<fs::path> OutputFile::set_aside() const {
  if (!mode_) return {};
  for (int number = 1;; ++number) {
    const fs::path aside = fmt::format("{}.earlier-{}", path_.string(), number);
    if (fs::exists(aside)) continue;
    fs::rename(path_, aside);
    return aside;
  }
}

void OutputFile::save(const std::string& text) const {
  if (!draft_.empty()) replace(draft_, text);
}

void OutputFile::extend(std::size_t dropped, const std::string& text) const {
  if (draft_.empty()) return;
  std::fstream file;
  file.rdbuf()->pubsetbuf(nullptr, 0);
  file.open(draft_, std::ios::in | std::ios::out);
  file.seekp(-static_cast<std::streamoff>(dropped), std::ios::end);
  file << text;
  file.close();
  if (file.fail()) fail(draft_);
}

fs::path OutputFile::finish(const std::string& text, bool succeeded) const {
  if (draft_.empty()) {
    if (!write_text(path_, text, std::ios::app)) fail(path_);
    return path_;
  }
  replace(draft_, text);
  if (!succeeded) return draft_;
  fs::rename(draft_, path_);
  return path_;
}

void OutputFile::replace(const fs::path& path, const std::string& text) const {
  if (mode_ && write_text(temporary_, "", std::ios::trunc)) {
    // A file system without modes may refuse.
    std::error_code ignored;
    fs::permissions(temporary_, *mode_ | fs::perms::owner_write, ignored);
  }
  if (!write_text(temporary_, text, std::ios::trunc)) {
    const int cause = errno;
    fs::remove(temporary_);
    errno = cause;
    fail(path);
  }
  fs::rename(temporary_, path);
}

}  // namespace restride::bench
