// The kernels' index arithmetic, against plain division.
#include "gpu/common/radix.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <vector>

#include "support/cases.hpp"

namespace restride::test {
namespace {

constexpr int largest = std::numeric_limits<int>::max();

TEST(Divisor, IsExactOnBothSidesOfEveryKindOfMultiple) {
  Random random(171);
  std::vector<std::int64_t> values{largest};
  for (int bit = 0; bit < 31; ++bit) {
    const std::int64_t power = std::int64_t{1} << bit;
    values.insert(values.end(), {power, power + 1, 2 * power - 1});
    for (int k = 0; k < 50; ++k) values.push_back(random.between(power, 2 * power - 1));
  }
  for (const std::int64_t value : values) {
    const detail::Divisor divisor(value);
    const std::int64_t last = largest / value * value;
    for (const std::int64_t n : {std::int64_t{0}, value - 1, value, last - 1, last,
                                 std::int64_t{largest}, random.between(0, largest)}) {
      ASSERT_EQ(divisor.divide(static_cast<int>(n)), n / value) << n << " / " << value;
    }
  }
}

template <class Int>
void check_sums(std::int64_t most_weight) {
  Random random(172);
  for (int trial = 0; trial < 2000; ++trial) {
    detail::Radix<Int, 1, 12> radix;
    std::vector<std::int64_t> extents(random.between(1, 12));
    std::int64_t index = 0;
    std::int64_t place = 1;
    std::int64_t sum = 0;
    for (std::int64_t& extent : extents) {
      extent = random.between(1, 5);
      const std::int64_t weight = random.between(-most_weight, most_weight);
      const std::int64_t digit = random.between(0, extent - 1);
      radix.push(extent, {weight});
      index += digit * place;
      place *= extent;
      sum += digit * weight;
    }
    ASSERT_EQ(radix.decode(static_cast<int>(index)).of[0], sum) << testing::PrintToString(extents);
  }
}

TEST(Radix, SumsSignedWeightsEvenWhereItsStepsWrapAround) {
  check_sums<int>(largest / 48);
  check_sums<std::int64_t>(std::numeric_limits<std::int64_t>::max() / 48);
}

}  // namespace
}  // namespace restride::test
