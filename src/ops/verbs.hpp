// The table of verbs, and what each one with two inputs computes. CONTRIBUTING.md says how to add
// one.
#pragma once

#include <cstdint>
#include <type_traits>

#include <restride/detail/call.hpp>

#include "ops/convert.hpp"

namespace restride::detail {

struct VerbTraits {
  const char* name;
  int inputs;
  /// An input of zeros can be left out, and a complex number's parts can be done one by one.
  bool linear;
  /// The low bits of an integer result depend only on those of the inputs, whatever their signs.
  bool wraps;
};

/// A verb that is missing here doesn't compile.
constexpr VerbTraits traits_of(Verb verb) {
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"
  switch (verb) {
    case Verb::copy:
      return {"copy", 1, true, true};
    case Verb::fill:
      return {"fill", 0, true, true};
    case Verb::add:
      return {"add", 2, true, true};
    case Verb::multiply:
      return {"multiply", 2, false, true};
    case Verb::minimum:
      return {"minimum", 2, false, false};
    case Verb::maximum:
      return {"maximum", 2, false, false};
  }
#pragma GCC diagnostic pop
  return {};
}

/// The same for device code, which can't call the host's functions. Past the last verb it has no
/// name.
template <Verb V>
struct Row {
  static constexpr Verb verb = V;
  static constexpr bool exists = traits_of(V).name != nullptr;
  static constexpr bool linear = traits_of(V).linear;
};

/// The verbs with two inputs are `add` and those after it.
template <Verb V>
inline constexpr Verb verb_after = static_cast<Verb>(static_cast<int>(V) + 1);

/// Calls `use` with the `Row` of a verb, which must be `First` or a later one.
template <Verb First, class Use>
RESTRIDE_FUNCTION void with_verb_from(Verb verb, const Use& use) {
  if constexpr (Row<verb_after<First>>::exists) {
    if (verb != First) return with_verb_from<verb_after<First>>(verb, use);
  }
  use(Row<First>{});
}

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

template <class Real>
RESTRIDE_FUNCTION Complex<Real> product(Complex<Real> a, Complex<Real> b) {
  const auto term = [](Real x, Real y) {
#if __GNUC__ >= 12 && !defined(__clang__) && !defined(__CUDACC__)
    // GCC 12's vectorizer fuses this pattern even under -ffp-contract=off.
    return __builtin_assoc_barrier(product(x, y));
#else
    return product(x, y);
#endif
  };
  return {term(a.re, b.re) - term(a.im, b.im), term(a.re, b.im) + term(a.im, b.re)};
}

template <class Number>
RESTRIDE_FUNCTION bool is_nan(Number x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <class Real>
RESTRIDE_FUNCTION bool is_nan(Complex<Real> x) {
  return is_nan(x.re) || is_nan(x.im);
}

/// By the real parts first, as in NumPy. False with a NaN.
template <class Real>
RESTRIDE_FUNCTION bool operator<(Complex<Real> a, Complex<Real> b) {
  return !is_nan(a) && !is_nan(b) && (a.re < b.re || (a.re == b.re && a.im < b.im));
}

/// A verb's result from a word of each input. Every kernel on every back end computes it here.
///
/// Integers wrap. A sum or product of two 16-bit numbers, rounded to a float first, still rounds
/// correctly: a float has more than twice their digits.
template <Verb V, Dtype Type>
RESTRIDE_FUNCTION WordOf<Type> combined(WordOf<Type> a, WordOf<Type> b) {
  using Is = Traits<Type>;
  [[maybe_unused]] const auto x = value_of<Type>(a);
  [[maybe_unused]] const auto y = value_of<Type>(b);
  if constexpr (V == Verb::add) {
    if constexpr (Is::integer) {
      return static_cast<WordOf<Type>>(a + b);
    } else if constexpr (Is::complex) {
      return word_of<Type>(NumberOf<Type>{x.re + y.re, x.im + y.im});
    } else {
      return word_of<Type>(x + y);
    }
  } else if constexpr (V == Verb::multiply) {
    if constexpr (Is::integer) {
      return static_cast<WordOf<Type>>(1U * a * b);
    } else if constexpr (Is::floating) {
      return word_of<Type>(product(x, y));
    } else {
      return word_of<Type>(x * y);
    }
  } else if constexpr (V == Verb::minimum) {
    return x < y || is_nan(x) ? a : b;
  } else {
    static_assert(V == Verb::maximum, "this verb has no formula");
    return y < x || is_nan(x) ? a : b;
  }
}

}  // namespace restride::detail
