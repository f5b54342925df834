#include "support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "support/numbers.hpp"

namespace restride::test {
namespace {

using enum Dtype;
using detail::Verb;

static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold any integer exactly");

struct Number {
  long double re;
  long double im;
};

bool is_complex(Dtype type) { return scalar_of(type) != type; }
bool is_float(Dtype type) { return std::ranges::count(real_types, scalar_of(type)) > 0; }
bool has_sign(Dtype type) { return type == i8 || type == i16 || type == i32 || type == i64; }
int bits_in(Dtype type) { return 8 * static_cast<int>(size_of(scalar_of(type))); }
int digits(Dtype type) { return type == boolean ? 1 : bits_in(type) - (has_sign(type) ? 1 : 0); }

/// NumPy's `can_cast`.
bool casts_safely(Dtype from, Dtype to) {
  if (from == to || from == boolean) return true;
  if (!is_float(to))
    return !is_float(from) && digits(to) >= digits(from) && (has_sign(to) || !has_sign(from));
  if (!is_float(from)) return bits_in(to) >= std::min(2 * bits_in(from), 64);
  return (is_complex(to) || !is_complex(from)) && bits_in(to) >= std::max(bits_in(from), 32);
}

template <class Types>
Dtype first_that_holds(const Types& types, std::initializer_list<Dtype> all) {
  return *std::ranges::find_if(types, [&](Dtype to) {
    return std::ranges::all_of(all, [&](Dtype from) { return casts_safely(from, to); });
  });
}

long double wrapped(Dtype type, std::uint64_t bits) {
  const int spare = 64 - bits_in(type);
  if (type == boolean) return bits != 0 ? 1 : 0;
  if (has_sign(type))
    return static_cast<long double>(static_cast<std::int64_t>(bits << spare) >> spare);
  return static_cast<long double>(bits << spare >> spare);
}

std::uint64_t bits_of(long double whole) {
  return whole < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(whole))
                   : static_cast<std::uint64_t>(whole);
}

Number rounded(Dtype type, Number x) {
  const Dtype part = scalar_of(type);
  return {decode(part, encode(part, x.re)), decode(part, encode(part, x.im))};
}

Number cast(Dtype to, Dtype from, Number x) {
  if (is_float(to)) return rounded(to, x);
  if (to == boolean) return {x.re != 0 ? 1.0L : 0, 0};
  if (!is_float(from)) return {wrapped(to, bits_of(x.re)), 0};
  const long double past = std::ldexp(1.0L, digits(to));
  return {std::isnan(x.re) ? 0 : std::clamp(std::trunc(x.re), has_sign(to) ? -past : 0, past - 1),
          0};
}

Number read(Dtype type, const std::byte* from) {
  const std::size_t size = size_of(scalar_of(type));
  if (!is_float(type)) return {wrapped(type, load_bits(from, size)), 0};
  return {decode(scalar_of(type), load_bits(from, size)),
          is_complex(type) ? decode(scalar_of(type), load_bits(from + size, size)) : 0};
}

/// A double has more than twice the digits of the narrower types, so rounding its result again
/// gives the correctly rounded one.
long double in(Dtype work, double result) { return rounded(work, {result, 0}).re; }

double product(Dtype work, long double p, long double q) {
  return static_cast<double>(in(work, static_cast<double>(p) * static_cast<double>(q)));
}

Number multiplied(Dtype work, Number x, Number y) {
  if (!is_float(work)) return {wrapped(work, bits_of(x.re) * bits_of(y.re)), 0};
  if (!is_complex(work)) return {product(work, x.re, y.re), 0};
  return {in(work, product(work, x.re, y.re) - product(work, x.im, y.im)),
          in(work, product(work, x.re, y.im) + product(work, x.im, y.re))};
}

Number times(Dtype work, std::complex<double> factor, Number x) {
  if (!is_float(work)) return {wrapped(work, bits_of(factor.real()) * bits_of(x.re)), 0};
  const Number a = rounded(work, {factor.real(), factor.imag()});
  return factor.imag() == 0
             ? Number{product(work, a.re, x.re), is_complex(work) ? product(work, a.re, x.im) : 0}
             : multiplied(work, a, x);
}

Number plus(Dtype work, Number x, Number y) {
  if (!is_float(work)) return {wrapped(work, bits_of(x.re) + bits_of(y.re)), 0};
  return {in(work, static_cast<double>(x.re) + static_cast<double>(y.re)),
          in(work, static_cast<double>(x.im) + static_cast<double>(y.im))};
}

Number combined(Verb verb, Dtype work, Number x, Number y) {
  if (verb == Verb::add) return plus(work, x, y);
  if (verb == Verb::multiply) return multiplied(work, x, y);
  for (const Number z : {x, y}) {
    if (std::isnan(z.re) || std::isnan(z.im)) return z;
  }
  const std::pair first(x.re, x.im);
  const std::pair second(y.re, y.im);
  return (verb == Verb::minimum ? first < second : first > second) ? x : y;
}

}  // namespace

Reference::Reference(Verb verb, Dtype dst, std::span<const Layout* const> inputs)
    : verb_(verb), dst_(dst), inputs_(inputs) {
  const Layout& a = *inputs.front();
  const Layout& b = *inputs.back();
  const Dtype first = a.element.dtype;
  const Dtype second = b.element.dtype;
  const auto is_whole = [](const Layout& input) {
    return !is_float(input.element.dtype) && input.factor == std::round(input.factor.real());
  };
  const bool whole = !is_float(dst) && is_whole(a) && is_whole(b);
  const bool compares = inputs.size() == 2 && (verb == Verb::minimum || verb == Verb::maximum);
  if (a.factor == 1.0 && b.factor == 1.0 &&
      (inputs.size() == 1 || !(a.has_factor || b.has_factor))) {
    work_ = first_that_holds(number_types, {first, second});
    if (whole && is_float(work_) && !compares) work_ = i64;
  } else if (whole && compares && (first == u64 || second == u64)) {
    const bool negative = std::min(a.factor.real(), b.factor.real()) < 0;
    work_ = negative || has_sign(first) || has_sign(second) ? f64 : u64;
  } else {
    const bool turns = a.factor.imag() != 0 || b.factor.imag() != 0;
    work_ = whole ? i64
                  : first_that_holds(std::array{f32, f64, c64, c128},
                                     {scalar_of(dst), first, second, turns ? c64 : f32});
  }
}

void Reference::compute(std::byte* dst, std::span<const std::byte* const> elements) const {
  Number result{};
  bool started = false;
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    const Layout& input = *inputs_[k];
    const Dtype type = input.element.dtype;
    Number x = read(type, elements[k]);
    if (input.conjugate && is_complex(type)) x.im = -x.im;
    if (type != work_) x = cast(work_, type, x);
    if (input.factor != 1.0) x = times(work_, input.factor, x);
    if (input.factor == 0.0) x = {};
    if (input.factor == 0.0 && verb_ == Verb::add) continue;
    result = std::exchange(started, true) ? combined(verb_, work_, result, x) : x;
  }
  const Dtype part = scalar_of(dst_);
  const std::size_t size = size_of(part);
  store_bits(dst, size,
             is_float(dst_) ? encode(part, result.re) : bits_of(cast(dst_, work_, result).re));
  if (is_complex(dst_)) store_bits(dst + size, size, encode(part, result.im));
}

}  // namespace restride::test
