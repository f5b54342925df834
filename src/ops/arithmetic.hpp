// An operation with its factors, on words of the type in which it works.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/integers.hpp"
#include "ops/verbs.hpp"

namespace restride::detail {

/// The types in which an operation with factors works.
template <Dtype Type>
inline constexpr bool scales = bytes_of<Type> >= (is_floating(Type) ? 4 : 8);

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
        one_(input.factor == 1.0),
        zero_(input.factor == 0.0) {}

  /// By their bits, so that a NaN equals itself.
  bool operator==(const Factor& other) const { return bits() == other.bits(); }
  [[nodiscard]] std::uint64_t hash() const { return mixed(bits()[0], bits()[1], bits()[2]); }

  template <Dtype Type>
  [[nodiscard]] RESTRIDE_FUNCTION WordOf<Type> times(WordOf<Type> word) const {
    if constexpr (Traits<Type>::integer) {
      return word * static_cast<std::uint64_t>(whole_);
    } else if constexpr (!Traits<Type>::complex) {
      return word_of<Type>(product(in<Type>().re, value_of<Type>(word)));
    } else {
      if (conjugate_) word = with_top_bit_flipped(word);
      const auto x = value_of<Type>(word);
      const auto a = in<Type>();
      const NumberOf<Type> by_parts{product(a.re, x.re), product(a.re, x.im)};
      return one_ ? word : word_of<Type>(real_ ? by_parts : product(a, x));
    }
  }

  [[nodiscard]] RESTRIDE_FUNCTION bool is_zero() const { return zero_; }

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
  bool zero_ = false;
};

/// The numbers that a call brings besides its arrays. A plan serves any.
struct Scalars {
  Factor a;
  Factor b;
  Pack value{};  ///< Of a fill, repeated.

  bool operator==(const Scalars& other) const {
    return a == other.a && b == other.b && std::ranges::equal(value.at, other.value.at);
  }
};

/// A verb that can't leave out an input whose factor is 0 is given the other's word in its place.
template <Verb V, Dtype Work>
RESTRIDE_FUNCTION WordOf<Work> combined(const Factor& first, WordOf<Work> a, const Factor& second,
                                        WordOf<Work> b) {
  const auto term = [](const Factor& factor, WordOf<Work> word) {
    return !Row<V>::linear && factor.is_zero() ? WordOf<Work>{} : factor.times<Work>(word);
  };
  return combined<V, Work>(term(first, a), term(second, b));
}

/// Calls `use` with the function that takes a word of each input to the result's, unless that is
/// the first word itself.
template <Dtype Work, class Use>
RESTRIDE_FUNCTION void with_arithmetic(Verb verb, bool scaled, const Scalars& scalars,
                                       const Use& use) {
  using W = WordOf<Work>;
  if (verb == Verb::fill) return use([&](W /*a*/, W /*b*/) { return get<W>(scalars.value, 0); });
  if (verb == Verb::copy) {
    if constexpr (scales<Work>) {
      if (scaled) use([&](W a, W /*b*/) { return scalars.a.times<Work>(a); });
    }
    return;
  }
  with_verb_from<Verb::add>(verb, [&](auto row) {
    using Its = decltype(row);
    if constexpr (scales<Work>) {
      if (scaled)
        return use([&](W a, W b) { return combined<Its::verb, Work>(scalars.a, a, scalars.b, b); });
    }
    use([](W a, W b) { return combined<Its::verb, Work>(a, b); });
  });
}

/// Whether there is more to do than to convert.
inline bool computes(const Operation& operation) {
  return operation.verb != Verb::copy || operation.scaled;
}

}  // namespace restride::detail
