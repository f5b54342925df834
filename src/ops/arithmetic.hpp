// What each verb computes, on words of the type in which it works.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/integers.hpp"
#include "ops/convert.hpp"

namespace restride::detail {

/// Rounded by itself, never fused with a sum, so that every back end gives the same bits. Other
/// compilers than nvcc are told so by a flag.
template <class Real>
RESTRIDE_FUNCTION Real product(Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#else
  return a * b;
#endif
}

/// The types in which an operation with factors works.
template <Dtype Type>
inline constexpr bool scales = Type == Dtype::i64 || (is_floating(Type) && bytes_of<Type> >= 4);

/// An input's factor and conjugation.
class Factor {
 public:
  Factor() = default;
  explicit Factor(const Array& input)
      : wide_{input.factor.real(), input.factor.imag()},
        narrow_{static_cast<float>(wide_.re), static_cast<float>(wide_.im)},
        whole_(truncated<std::int64_t>(wide_.re)),
        conjugate_(input.conjugate && is_complex(input.dtype)),
        real_(wide_.im == 0),
        one_(input.factor == 1.0) {}

  /// By their bits, since 0 and -0 give different products.
  bool operator==(const Factor& other) const { return bits() == other.bits(); }
  [[nodiscard]] std::uint64_t hash() const { return mixed(bits()[0], bits()[1], bits()[2]); }

  template <Dtype Type>
  [[nodiscard]] RESTRIDE_FUNCTION WordOf<Type> times(WordOf<Type> word) const {
    if constexpr (Type == Dtype::i64) {
      return word * static_cast<std::uint64_t>(whole_);
    } else if constexpr (!Traits<Type>::complex) {
      return word_of<Type>(product(in<Type>().re, value_of<Type>(word)));
    } else {
      if (conjugate_) word = with_top_bit_flipped(word);
      const auto x = value_of<Type>(word);
      const auto a = in<Type>();
      NumberOf<Type> y{product(a.re, x.re), product(a.re, x.im)};
      if (!real_) y = {y.re - product(a.im, x.im), y.im + product(a.im, x.re)};
      return one_ ? word : word_of<Type>(y);
    }
  }

 private:
  [[nodiscard]] std::array<std::uint64_t, 3> bits() const {
    return {bits_as<std::uint64_t>(wide_.re), bits_as<std::uint64_t>(wide_.im), conjugate_};
  }

  template <Dtype Type>
  [[nodiscard]] RESTRIDE_FUNCTION auto in() const {
    if constexpr (Traits<Type>::part == Dtype::f32) {
      return narrow_;
    } else {
      return wide_;
    }
  }

  /// That is the imaginary part's sign. A negation could change a NaN's other bits.
  static RESTRIDE_FUNCTION std::uint64_t with_top_bit_flipped(std::uint64_t word) {
    return word ^ std::uint64_t{1} << 63U;
  }
  static RESTRIDE_FUNCTION Pack with_top_bit_flipped(Pack word) {
    const auto parts = bits_as<Complex<std::uint64_t>>(word);
    return bits_as<Pack>(Complex<std::uint64_t>{parts.re, with_top_bit_flipped(parts.im)});
  }

  Complex<double> wide_{1, 0};
  Complex<float> narrow_{1, 0};
  std::int64_t whole_ = 1;
  bool conjugate_ = false;
  bool real_ = true;
  bool one_ = true;
};

/// The numbers that a call brings besides its arrays. A plan serves any.
struct Scalars {
  Factor a;
  Factor b;
  Pack value{};  ///< Of a fill, repeated.
};

/// Integers wrap. A sum of two 16-bit numbers, rounded to a float first, still rounds correctly: a
/// float has more than twice their digits.
template <Dtype Type>
RESTRIDE_FUNCTION WordOf<Type> sum(WordOf<Type> a, WordOf<Type> b) {
  if constexpr (Traits<Type>::complex) {
    const auto x = value_of<Type>(a);
    const auto y = value_of<Type>(b);
    return word_of<Type>(NumberOf<Type>{x.re + y.re, x.im + y.im});
  } else if constexpr (Traits<Type>::floating || Type == Dtype::boolean) {
    return word_of<Type>(value_of<Type>(a) + value_of<Type>(b));
  } else {
    return static_cast<WordOf<Type>>(a + b);
  }
}

/// Calls `use` with the function that takes a word of each input to the result's. Every back end
/// can run an operation that is written here.
template <Dtype Work, class Use>
RESTRIDE_FUNCTION void with_arithmetic(Verb verb, bool scaled, const Scalars& scalars,
                                       const Use& use) {
  using W = WordOf<Work>;
  if (verb == Verb::fill) return use([&](W /*a*/, W /*b*/) { return get<W>(scalars.value, 0); });
  if constexpr (scales<Work>) {
    if (scaled && verb == Verb::copy)
      return use([&](W a, W /*b*/) { return scalars.a.times<Work>(a); });
    if (scaled && verb == Verb::add) {
      return use(
          [&](W a, W b) { return sum<Work>(scalars.a.times<Work>(a), scalars.b.times<Work>(b)); });
    }
  }
  if (verb == Verb::add) use([](W a, W b) { return sum<Work>(a, b); });
}

/// Whether there is more to do than to convert.
inline bool computes(const Operation& operation) {
  return operation.verb != Verb::copy || operation.scaled;
}

}  // namespace restride::detail
