// The Kokkos oracle against values worked out by hand. In a GPU build it runs on the GPU.
#include "kokkos/oracle.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numeric>
#include <vector>

#include "measure/gpu.hpp"

namespace restride::bench {
namespace {

using testing::ElementsAre;
using Bits = std::vector<std::uint16_t>;

double value_of(Dtype dtype, int bits) {
  const auto word = static_cast<std::uint16_t>(bits);
  return load_number(dtype, reinterpret_cast<const std::byte*>(&word));
}

class Oracle : public testing::Test {
 protected:
  /// The result of a copy, or of an add if there is a `b`. `reshape` may edit the flat operands.
  template <class To, class From>
  std::vector<To> run(Dtype to, Dtype from, const std::vector<From>& a,
                      const std::vector<From>& b = {},
                      const std::function<void(Operands&)>& reshape = {}) {
    const std::int64_t count = std::ssize(a);
    const std::int64_t room = 16 * count;
    std::byte* buffer = space_->buffer(Memory::device, 3 * room);
    const auto flat = [&](int slot, Dtype dtype) {
      return make_array(static_cast<void*>(buffer + slot * room), dtype, Memory::device,
                        std::array{count}, std::array<std::int64_t, 1>{1});
    };
    const auto input = [&](int slot, const std::vector<From>& values) {
      space_->copy(buffer + slot * room, reinterpret_cast<const std::byte*>(values.data()),
                   count * sizeof(From));
      return flat(slot, from);
    };
    Operands operands{flat(0, to), input(1, a)};
    if (!b.empty()) operands.addend = input(2, b);
    if (reshape) reshape(operands);
    kokkos_oracle(space_->place(), operands);
    std::vector<To> result(count);
    space_->copy(reinterpret_cast<std::byte*>(result.data()), buffer, count * sizeof(To));
    space_->fence();
    return result;
  }

  Bits rounded(Dtype dtype, const std::vector<double>& values) {
    return run<std::uint16_t>(dtype, Dtype::f64, values);
  }

  template <class T>
  T sum(Dtype dtype, T a, T b) {
    return run<T, T>(dtype, dtype, {a}, {b})[0];
  }

  std::unique_ptr<Space> space_ = built_for_gpu() ? make_gpu_space(1) : make_host_space(1);
};

TEST_F(Oracle, KnownValues) {
  EXPECT_EQ(value_of(Dtype::f16, 0x3C00), 1);
  EXPECT_EQ(value_of(Dtype::f16, 0x8001), -0x1p-24);
  EXPECT_EQ(value_of(Dtype::f16, 0x7BFF), 65504);
  EXPECT_EQ(value_of(Dtype::bf16, 0x4049), 3.140625);
  const std::int32_t negative = -7;
  EXPECT_EQ(load_number(Dtype::i32, reinterpret_cast<const std::byte*>(&negative)), -7);
  EXPECT_THAT(rounded(Dtype::f16, {65519.9, 65520, -0.0}), ElementsAre(0x7BFF, 0x7C00, 0x8000));
  EXPECT_THAT(rounded(Dtype::bf16, {-1e300}), ElementsAre(0xFF80));
  EXPECT_TRUE(std::isnan(value_of(Dtype::f16, rounded(Dtype::f16, {NAN})[0])));
  EXPECT_THAT(run<float>(Dtype::f32, Dtype::f16, Bits{0xC100}), ElementsAre(-2.5F));
}

TEST_F(Oracle, EveryGapRoundsToTheNearerEndAndTiesToEven) {
  for (const Dtype dtype : {Dtype::f16, Dtype::bf16}) {
    std::vector<double> values;
    Bits expected;
    for (int bits = 0; std::isfinite(value_of(dtype, bits + 1)); ++bits) {
      const double low = value_of(dtype, bits);
      const double high = value_of(dtype, bits + 1);
      const double tie = (low + high) / 2;
      values.insert(values.end(), {low, std::nextafter(tie, low), tie, std::nextafter(tie, high)});
      for (const int step : {0, 0, bits % 2, 1}) expected.push_back(bits + step);
    }
    EXPECT_EQ(rounded(dtype, values), expected);
  }
}

TEST_F(Oracle, ACopyKeepsEvenTheBitsOfANan) {
  EXPECT_THAT(run<std::uint16_t>(Dtype::f16, Dtype::f16, Bits{0xFC01}), ElementsAre(0xFC01));
}

TEST_F(Oracle, SumsRoundOnceOrWrap) {
  EXPECT_EQ(sum<std::uint16_t>(Dtype::f16, 0x3C01, 0x1000), 0x3C02);
  EXPECT_EQ(sum(Dtype::f32, 1.0F, 0x1.000002p-24F), 0x1.000002p0F);
  EXPECT_EQ(sum<std::int32_t>(Dtype::i32, INT32_MAX, 1), INT32_MIN);
  EXPECT_EQ(sum<std::int64_t>(Dtype::i64, INT64_MAX - 2, 1), INT64_MAX - 1);
  EXPECT_EQ(sum<std::complex<float>>(Dtype::c64, {1, 2}, {3, 5}), std::complex<float>(4, 7));
}

TEST_F(Oracle, FloatsSaturateAndIntegersWrap) {
  EXPECT_THAT((run<std::int8_t, float>(Dtype::i8, Dtype::f32, {-1.9F, 300, -300, NAN})),
              ElementsAre(-1, 127, -128, 0));
  EXPECT_THAT((run<std::uint8_t, std::int32_t>(Dtype::u8, Dtype::i32, {-1, 258})),
              ElementsAre(255, 2));
}

TEST_F(Oracle, AConjugateIsTakenBeforeItsFactor) {
  using Complex = std::complex<double>;
  const auto adapt = [](Operands& operands) {
    operands.src.conjugate = true;
    operands.src.factor = {0, 2};
  };
  EXPECT_THAT((run<Complex, Complex>(Dtype::c128, Dtype::c128, {{1, 3}}, {{10, 20}}, adapt)),
              ElementsAre(Complex(16, 22)));
}

TEST_F(Oracle, StridesMayHaveEitherSignAtTheHighestRank) {
  std::vector<std::int32_t> numbers(6);
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto transpose_and_flip = [](Operands& operands) {
    for (Array* array : {&operands.dst, &operands.src}) {
      array->rank = max_rank;
      array->extents.fill(1);
      array->extents.front() = 2;
      array->extents.back() = 3;
    }
    operands.dst.strides.back() = 2;
    operands.src.strides.front() = 3;
    operands.src.strides.back() = -1;
    operands.src.data = static_cast<std::int32_t*>(operands.src.data) + 2;
  };
  EXPECT_THAT(run<std::int32_t>(Dtype::i32, Dtype::i32, numbers, {}, transpose_and_flip),
              ElementsAre(2, 5, 1, 4, 0, 3));
}

}  // namespace
}  // namespace restride::bench
