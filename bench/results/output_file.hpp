#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace restride::bench {

/// A result file that is whole between any two writes, and that replaces an earlier one only when
/// the run has succeeded. Until then, if there is an earlier file, the rows go to `PATH.partial`.
class OutputFile {
 public:
  /// Throws `UsageError` if nothing can be written there. `in_place`, the rows go to the path
  /// itself from the start, whatever becomes of the run.
  explicit OutputFile(const std::string& path, bool in_place = false);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Renames the file, if there is one, to the first free `PATH.earlier-N`, and returns that.
  [[nodiscard]] std::optional<std::filesystem::path> set_aside() const;

  /// The first rows.
  void save(const std::string& text) const;
  /// More, in one write that replaces the last `dropped` bytes. So a long run's time goes as its
  /// rows.
  void extend(std::size_t dropped, const std::string& text) const;

  /// Returns where the text went.
  std::filesystem::path finish(const std::string& text, bool succeeded) const;

 private:
  void replace(const std::filesystem::path& path, const std::string& text) const;

  std::filesystem::path path_;
  std::filesystem::path draft_;  ///< Empty for a pipe or device, which is written once, at the end.
  std::filesystem::path temporary_;
  std::optional<std::filesystem::perms> mode_;  ///< The earlier file's.
};

}  // namespace restride::bench
