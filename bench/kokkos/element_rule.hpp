// What the oracle does to one element, by the rules of docs/api.md and with no code of the library.
#pragma once

#include "kokkos/numbers.hpp"

namespace restride::bench {

/// The bits of an element's parts. Those of a real number's second part are zero, and so mean +0.
struct Parts {
  std::uint64_t re = 0;
  std::uint64_t im = 0;
};

/// How an input is read.
struct Term {
  Format format;
  bool conjugate = false;
  bool scaled = false;
  bool turned = false;  ///< The factor has an imaginary part.
  Parts factor = {};    ///< In the format of the work.
};

struct ElementRule {
  Format to;
  Format work;  ///< Of the products and the sum.
  int inputs = 0;
  Term first = {};
  Term second = {};
  Parts constant = {};  ///< The result, if there are no inputs.

  KOKKOS_FUNCTION void operator()(std::byte* dst, const std::byte* src,
                                  const std::byte* addend) const {
    Parts x = inputs == 0 ? constant : read(first, src);
    if (inputs == 2) {
      const Parts y = read(second, addend);
      x = {sum(x.re, y.re), work.parts == 2 ? sum(x.im, y.im) : 0};
    }
    store_bits(to.bytes, dst, converted(to, work, x.re));
    if (to.parts == 2) store_bits(to.bytes, dst + to.bytes, converted(to, work, x.im));
  }

  [[nodiscard]] KOKKOS_FUNCTION Parts read(const Term& term, const std::byte* from) const {
    const Format& format = term.format;
    Parts x{converted(work, format, load_bits(format.bytes, from))};
    if (format.parts == 2)
      x.im = converted(work, format, load_bits(format.bytes, from + format.bytes));
    if (term.conjugate) x.im = negated(x.im);
    if (!term.scaled) return x;
    const Parts& a = term.factor;
    if (!term.turned) return {product(a.re, x.re), work.parts == 2 ? product(a.re, x.im) : 0};
    return {sum(product(a.re, x.re), negated(product(a.im, x.im))),
            sum(product(a.re, x.im), product(a.im, x.re))};
  }

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t negated(std::uint64_t a) const {
    return a ^ (std::uint64_t{1} << (8U * work.bytes - 1));
  }

  // double is wide enough that rounding a narrower sum or product twice does no harm.

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t sum(std::uint64_t a, std::uint64_t b) const {
    if (work.is_integer()) return wrapped(work, a + b);
    return nearest_float(work, value_of(work, a) + value_of(work, b));
  }

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t product(std::uint64_t a, std::uint64_t b) const {
    if (work.is_integer()) return a * b;
    // No compiler can fuse a multiplication into an addition through a volatile.
    const volatile double result = value_of(work, a) * value_of(work, b);
    return nearest_float(work, result);
  }
};

}  // namespace restride::bench
