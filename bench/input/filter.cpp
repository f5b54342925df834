#include "input/filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <regex>

#include "errors.hpp"
#include "input/text.hpp"

namespace restride::bench {
namespace {

// By default libstdc++ backtracks, without a limit.
#ifdef __GLIBCXX__
constexpr auto syntax =
    std::regex::extended | std::regex::nosubs | std::regex_constants::__polynomial;
#else
constexpr auto syntax = std::regex::extended | std::regex::nosubs;
#endif

/// A count repeats what it follows, so this bounds the states, and with them the recursion.
double size_of(const std::string& pattern) {
  auto size = static_cast<double>(pattern.size());
  for (std::size_t at = pattern.find('{'); at != std::string::npos;
       at = pattern.find('{', at + 1)) {
    char* end = nullptr;
    const auto least = std::strtoull(&pattern[at + 1], &end, 10);
    size *= static_cast<double>(
        std::max({1ULL, least, *end == ',' ? std::strtoull(end + 1, nullptr, 10) : 0}));
  }
  return size;
}

}  // namespace

Filter::Filter(const std::string& pattern) {
  if (pattern == "all") return;
  if (pattern.size() > max_bytes || size_of(pattern) > max_size) {
    throw UsageError(
        fmt::format("{} is too large: the limit is {} bytes, or {} with its counts multiplied in",
                    quoted_text(pattern), max_bytes, max_size));
  }
  const bool negated = pattern.starts_with('-');
  const std::string plain = pattern.substr(negated ? 1 : 0);
  try {
    // Alone first, since a stray parenthesis could pair with those around it. One match of the
    // whole name then takes the place of a search from each of its letters.
    static_cast<void>(std::regex(plain, syntax));
    test_ = [negated, whole = std::regex(".*(" + plain + ").*", syntax)](const std::string& name) {
      return std::regex_match(name, whole) != negated;
    };
  } catch (const std::regex_error& error) {
    throw UsageError(
        fmt::format("{} is no regular expression: {}", quoted_text(pattern), error.what()));
  }
}

}  // namespace restride::bench
