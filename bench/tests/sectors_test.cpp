#include "input/sectors.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "input/random.hpp"

namespace restride::bench {
namespace {

/// The bytes in use of each sector, by visiting every element.
std::map<std::int64_t, std::int64_t> visit(const Layout& layout, const Case& work) {
  const auto size = static_cast<std::int64_t>(size_of(layout.dtype));
  const Extents strides = layout.strides();
  std::set<std::int64_t> elements;
  for (std::int64_t n = 0; n < work.elements(); ++n) {
    std::int64_t at = layout.first_byte();
    std::int64_t rest = n;
    for (std::size_t k = 0; k < strides.size(); rest /= work.shape[k++])
      at += rest % work.shape[k] * strides[k] * size;
    elements.insert(at);
  }
  std::map<std::int64_t, std::int64_t> sectors;
  for (const std::int64_t at : elements) sectors[at / 32] += size;
  return sectors;
}

TEST(Sectors, AreThoseThatAVisitFinds) {
  int tried = 0;
  for (const Case& work : random_strided(Operation::copy, 400, 3)) {
    if (work.elements() > 60'000) continue;
    ++tried;
    auto sectors = std::ssize(visit(work.src(), work));
    for (const auto& [sector, bytes] : visit(work.dst(), work)) sectors += bytes < 32 ? 2 : 1;
    EXPECT_EQ(sector_bytes(work), 32 * sectors) << describe(work);
  }
  EXPECT_GT(tried, 10);
}

}  // namespace
}  // namespace restride::bench
