// The commonest operations, written in vectors. Each gives one vector of the destination from dense
// sources. All others go by steps.hpp.
#pragma once

#include "cpu/kernels/simd/formats.hpp"

namespace restride::detail::cpu {

template <class Isa>
using Bytes = Vector<std::uint8_t, Isa::bytes>;

template <class Isa>
struct CopyVector {
  static constexpr int dst_word = 1;
  static constexpr int src_word = 1;

  [[gnu::always_inline]] static Bytes<Isa> at(const std::byte* a, const std::byte* /*b*/) {
    return Simd<Isa, std::uint8_t>::load(a);
  }
};

template <class Isa, Dtype Dst, Dtype Src>
struct ConvertVector {
  static constexpr int dst_word = bytes_of<Dst>;
  static constexpr int src_word = bytes_of<Src>;

  /// An f64 destination takes two vectors from each of floats: `Part` says which.
  template <int Part = 0>
  [[gnu::always_inline]] static Bytes<Isa> at(const std::byte* a, const std::byte* /*b*/) {
    using F = Formats<Isa>;
    const auto first = F::template read<Src, Dst>(a);
    if constexpr (Dst == Dtype::f32) {
      return reinterpret_cast<Bytes<Isa>>(first);
    } else if constexpr (Dst == Dtype::f64) {
      return widen<Part>(first, std::make_integer_sequence<int, F::size / 2>{});
    } else {
      const auto second = F::template read<Src, Dst>(a + F::size * src_word);
      return reinterpret_cast<Bytes<Isa>>(F::template narrow<Dst>(first, second));
    }
  }

 private:
  template <int Part, int... K>
  [[gnu::always_inline]] static Bytes<Isa> widen(Vector<float, Isa::bytes> floats,
                                                 std::integer_sequence<int, K...>) {
    const auto doubles = __builtin_convertvector(floats, Vector<double, 2 * Isa::bytes>);
    return reinterpret_cast<Bytes<Isa>>(
        Vector<double, Isa::bytes>{doubles[Part * sizeof...(K) + K]...});
  }
};

template <class Isa, Dtype Type>
struct AddVector {
  static constexpr int dst_word = bytes_of<Type>;
  static constexpr int src_word = dst_word;

  [[gnu::always_inline]] static Bytes<Isa> at(const std::byte* a, const std::byte* b) {
    if constexpr (dst_word == 2 && is_real(Type)) {
      // A float has more than twice the precision, so rounding twice gives the same as once.
      using F = Formats<Isa>;
      constexpr int half = Isa::bytes / 2;
      return reinterpret_cast<Bytes<Isa>>(F::template narrow<Type>(
          F::template read<Type, Type>(a) + F::template read<Type, Type>(b),
          F::template read<Type, Type>(a + half) + F::template read<Type, Type>(b + half)));
    } else {
      using S = Simd<Isa, Number<Type>>;
      return reinterpret_cast<Bytes<Isa>>(S::load(a) + S::load(b));
    }
  }
};

/// The other verbs with two inputs, in one type. The compiler makes vectors of their formulas.
template <class Isa, Dtype Type>
class CombineVector {
 public:
  static constexpr int dst_word = bytes_of<Type>;
  static constexpr int src_word = dst_word;

  explicit CombineVector(const Steps& steps) : verb_(steps.problem.operation.verb) {}

  [[gnu::always_inline]] Bytes<Isa> at(const std::byte* a, const std::byte* b) const {
    if constexpr (dst_word == 2 && is_real(Type)) {
      using F = Formats<Isa>;
      constexpr int half = Isa::bytes / 2;
      return reinterpret_cast<Bytes<Isa>>(F::template narrow<Type>(
          in<Dtype::f32>(F::template read<Type, Type>(a), F::template read<Type, Type>(b)),
          in<Dtype::f32>(F::template read<Type, Type>(a + half),
                         F::template read<Type, Type>(b + half))));
    } else {
      return in<Type>(Simd<Isa, std::uint8_t>::load(a), Simd<Isa, std::uint8_t>::load(b));
    }
  }

 private:
  template <Dtype Work, Verb V = verb_after<Verb::add>, class Words>
  [[gnu::always_inline]] Words in(Words a, Words b) const {
    if constexpr (Row<verb_after<V>>::exists) {
      if (verb_ != V) return in<Work, verb_after<V>>(a, b);
    }
    constexpr int count = Isa::bytes / bytes_of<Work>;
    WordOf<Work> x[count];  // NOLINT(modernize-avoid-c-arrays): std::array is not of this Isa.
    WordOf<Work> y[count];  // NOLINT(modernize-avoid-c-arrays)
    std::memcpy(x, &a, sizeof a);
    std::memcpy(y, &b, sizeof b);
#pragma GCC unroll 1
    for (int k = 0; k < count; ++k) x[k] = combined<V, Work>(x[k], y[k]);
    std::memcpy(&a, x, sizeof a);
    return a;
  }

  Verb verb_;
};

/// A product, or a sum of two, in one real or wrapping type, or from bytes to real numbers.
template <class Isa, Dtype Dst, Dtype Src>
class ScaledVector {
 public:
  static constexpr int dst_word = bytes_of<Dst>;
  static constexpr int src_word = bytes_of<Src>;

  explicit ScaledVector(const Steps& steps)
      : first_(number(steps.scalars.a)),
        second_(number(steps.scalars.b)),
        adds_(steps.problem.operation.inputs == 2) {}

  [[gnu::always_inline]] Bytes<Isa> at(const std::byte* a, const std::byte* b) const {
    if constexpr (dst_word == 2 && in_floats) {
      constexpr int half = Formats<Isa>::size * src_word;
      return reinterpret_cast<Bytes<Isa>>(
          Formats<Isa>::template narrow<Dst>(compute(a, b), compute(a + half, b + half)));
    } else {
      return reinterpret_cast<Bytes<Isa>>(compute(a, b));
    }
  }

 private:
  static constexpr bool in_floats = is_real(Dst) && dst_word <= 4;
  using Value = std::conditional_t<in_floats, float, Number<Dst>>;
  using Values = Vector<Value, Isa::bytes>;

  [[gnu::always_inline]] static Value number(const Factor& factor) {
    constexpr Dtype work = in_floats ? Dtype::f32 : is_real(Dst) ? Dst : Dtype::i64;
    return static_cast<Value>(value_of<work>(factor.times<work>(word_of<work>(1))));
  }

  [[gnu::always_inline]] static Values read(const std::byte* from) {
    if constexpr (in_floats) {
      return Formats<Isa>::template read<Src, Dst>(from);
    } else {
      return Simd<Isa, Value>::load(from);
    }
  }

  [[gnu::always_inline]] Values compute(const std::byte* a, const std::byte* b) const {
    const Values product = read(a) * first_;
    if (Dst != Src || !adds_) return product;
    return product + read(b) * second_;
  }

  Value first_;
  Value second_;
  bool adds_;
};

template <class Isa, int Size>
struct FillVector {
  static constexpr int dst_word = Size;
  static constexpr int src_word = Size;

  explicit FillVector(const Steps& steps) {
    for (int at = 0; at < Isa::bytes; at += pack_bytes) {
      std::memcpy(reinterpret_cast<std::byte*>(&value) + at, &steps.scalars.value, pack_bytes);
    }
  }

  [[gnu::always_inline]] Bytes<Isa> at(const std::byte* /*a*/, const std::byte* /*b*/) const {
    return value;
  }

  Bytes<Isa> value;
};

template <class Isa>
struct Line {
  static constexpr int vectors = line_bytes / Isa::bytes;
  Bytes<Isa> part[vectors];  // NOLINT(modernize-avoid-c-arrays): std::array is not of this Isa.
};

/// The bytes by which the second input moves for each word.
template <class Op>
inline constexpr int addend_word = Op::src_word;
template <class Op>
requires requires { Op::addend_word; }
inline constexpr int addend_word<Op> = Op::addend_word;

template <class Isa, class Op>
[[gnu::always_inline]] inline Line<Isa> line_of(const Op& op, const std::byte* a,
                                                const std::byte* b) {
  constexpr int step = Isa::bytes / Op::dst_word * Op::src_word;
  constexpr int addend_step = Isa::bytes / Op::dst_word * addend_word<Op>;
  Line<Isa> line;
#pragma GCC unroll 4
  for (std::ptrdiff_t k = 0; k < Line<Isa>::vectors; k += 2) {
    line.part[k] = op.at(a + k * step, b + k * addend_step);
    if constexpr (Op::dst_word == 8 && Op::src_word < 8 && Op::src_word > 0) {
      line.part[k + 1] = op.template at<1>(a + k * step, b);
    } else {
      line.part[k + 1] = op.at(a + (k + 1) * step, b + (k + 1) * addend_step);
    }
  }
  return line;
}

template <class Isa>
[[gnu::always_inline]] inline void store_line(std::byte* to, const Line<Isa>& line) {
#pragma GCC unroll 4
  for (int k = 0; k < Line<Isa>::vectors; ++k)
    Simd<Isa, std::uint8_t>::store(to + k * Isa::bytes, line.part[k]);
}

}  // namespace restride::detail::cpu
