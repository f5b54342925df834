// What the environment may change about a test run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>

namespace restride::test {

/// RESTRIDE_TEST_QUICK: only the default space and a tenth of the cases, for slow checkers such as
/// compute-sanitizer.
inline bool quick() { return std::getenv("RESTRIDE_TEST_QUICK") != nullptr; }

/// How many of `count` random cases to run.
inline int cases(int count, bool brief = quick()) {
  return brief ? std::max(count / 10, 2) : count;
}

/// RESTRIDE_TEST_SEED: draws other random cases.
inline std::uint64_t seed() {
  const char* text = std::getenv("RESTRIDE_TEST_SEED");
  return text == nullptr ? 0 : std::stoull(text);
}

}  // namespace restride::test
