#include "measure/floats.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>

namespace restride::bench {
namespace {

double value_of(Dtype dtype, int bits) {
  const auto word = static_cast<std::uint16_t>(bits);
  return load_number(dtype, reinterpret_cast<const std::byte*>(&word));
}

int bits_of(Dtype dtype, double value) {
  std::uint16_t word = 0;
  store_rounded(dtype, reinterpret_cast<std::byte*>(&word), value);
  return word;
}

TEST(Floats, KnownValues) {
  EXPECT_EQ(value_of(Dtype::f16, 0x3C00), 1);
  EXPECT_EQ(value_of(Dtype::f16, 0x8001), -0x1p-24);
  EXPECT_EQ(value_of(Dtype::f16, 0x7BFF), 65504);
  EXPECT_EQ(value_of(Dtype::bf16, 0x4049), 3.140625);
  EXPECT_EQ(bits_of(Dtype::f16, 65519.9), 0x7BFF);
  EXPECT_EQ(bits_of(Dtype::f16, 65520), 0x7C00);
  EXPECT_EQ(bits_of(Dtype::bf16, -1e300), 0xFF80);
  EXPECT_EQ(bits_of(Dtype::f16, -0.0), 0x8000);
  EXPECT_TRUE(std::isnan(value_of(Dtype::f16, bits_of(Dtype::f16, NAN))));
}

TEST(Floats, EveryGapRoundsToTheNearerEndAndTiesToEven) {
  for (const Dtype dtype : {Dtype::f16, Dtype::bf16}) {
    for (int bits = 0; std::isfinite(value_of(dtype, bits + 1)); ++bits) {
      const double low = value_of(dtype, bits);
      const double high = value_of(dtype, bits + 1);
      const double tie = (low + high) / 2;
      ASSERT_EQ(bits_of(dtype, low), bits);
      ASSERT_EQ(bits_of(dtype, std::nextafter(tie, low)), bits);
      ASSERT_EQ(bits_of(dtype, tie), bits + bits % 2);
      ASSERT_EQ(bits_of(dtype, std::nextafter(tie, high)), bits + 1);
    }
  }
}

}  // namespace
}  // namespace restride::bench
