#pragma once

#include <functional>
#include <string>

namespace restride::bench {

/// A POSIX extended regular expression, as Google Benchmark takes: `all` is every name, and a
/// leading minus sign negates it. Matching takes time in proportion to the name's length.
class Filter {
 public:
  static constexpr std::size_t max_bytes = 2000;
  /// Its length times all its counts in braces.
  static constexpr double max_size = 10'000;

  /// Takes every name.
  Filter() = default;
  /// Throws `UsageError` for one that is malformed or past a limit.
  explicit Filter(const std::string& pattern);

  [[nodiscard]] bool takes(const std::string& name) const { return !test_ || test_(name); }

 private:
  std::function<bool(const std::string&)> test_;
};

}  // namespace restride::bench
