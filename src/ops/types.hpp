// The number types, and the type in which a mixed operation works.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <initializer_list>
#include <type_traits>

#include <restride/array.hpp>

#include "core/portable.hpp"

namespace restride::detail {

constexpr bool is_floating(Dtype type) { return is_real(type) || is_complex(type); }

/// `boolean` is neither this nor floating.
constexpr bool is_integer(Dtype type) {
  return type != Dtype::opaque && type != Dtype::boolean && !is_floating(type);
}

constexpr bool is_signed(Dtype type) {
  return type == Dtype::i8 || type == Dtype::i16 || type == Dtype::i32 || type == Dtype::i64;
}

/// The real type of a complex one; any other type itself.
constexpr Dtype part_of(Dtype type) {
  return type == Dtype::c64 ? Dtype::f32 : type == Dtype::c128 ? Dtype::f64 : type;
}

/// The type that stands for all that add alike, or are stored alike, in words of this size.
constexpr Dtype wrapping_type(std::size_t bytes) {
  using enum Dtype;
  return std::array{u8, u16, i32, i64, c128}[std::countr_zero(bytes)];
}

/// The narrower of f32 and f64, or of their complex types, that has the digits of all the types.
constexpr Dtype floating_type_for(std::initializer_list<Dtype> types, bool complex) {
  bool wide = false;
  for (const Dtype type : types)
    wide = wide || size_of(part_of(type)) > (is_floating(type) ? 4 : 2);
  if (complex) return wide ? Dtype::c128 : Dtype::c64;
  return wide ? Dtype::f64 : Dtype::f32;
}

/// NumPy's `promote_types`, in which bf16 stands beside f16.
constexpr Dtype promoted(Dtype a, Dtype b) {
  using enum Dtype;
  if (a == b || b == boolean) return a;
  if (a == boolean) return b;
  if (size_of(a) < size_of(b)) return promoted(b, a);
  if (is_integer(a) && is_integer(b)) {
    if (is_signed(a) == is_signed(b) || (is_signed(a) && size_of(a) > size_of(b))) return a;
    return size_of(a) == 1 ? i16 : size_of(a) == 2 ? i32 : size_of(a) == 4 ? i64 : f64;
  }
  if (is_real(a) && size_of(b) == 1) return a;
  return floating_type_for({a, b}, is_complex(a) || is_complex(b));
}

/// The same facts for device code, which can't call the host's functions.
template <Dtype Type>
struct Traits {
  static constexpr Dtype type = Type;
  static constexpr Dtype part = part_of(Type);
  static constexpr bool complex = is_complex(Type);
  static constexpr bool floating = is_floating(Type);
  static constexpr bool integer = is_integer(Type);
  static constexpr bool has_sign = is_signed(Type);
};

template <Dtype First, Dtype... Rest, class Use>
RESTRIDE_FUNCTION void with_type_among(Dtype type, const Use& use) {
  if constexpr (sizeof...(Rest) > 0) {
    if (type != First) return with_type_among<Rest...>(type, use);
  }
  use(Traits<First>{});
}

/// Calls `use` with the `Traits` of a number type that has this size.
template <int Bytes, class Use>
RESTRIDE_FUNCTION void with_type(Dtype type, const Use& use) {
  if constexpr (Bytes == 1) with_type_among<Dtype::u8, Dtype::i8, Dtype::boolean>(type, use);
  if constexpr (Bytes == 2)
    with_type_among<Dtype::f16, Dtype::bf16, Dtype::i16, Dtype::u16>(type, use);
  if constexpr (Bytes == 4) with_type_among<Dtype::f32, Dtype::i32, Dtype::u32>(type, use);
  if constexpr (Bytes == 8)
    with_type_among<Dtype::f64, Dtype::i64, Dtype::c64, Dtype::u64>(type, use);
  if constexpr (Bytes == 16) use(Traits<Dtype::c128>{});
}

/// The same for any number type.
template <class Use>
RESTRIDE_FUNCTION void with_any_type(Dtype type, const Use& use) {
  with_type_among<Dtype::f32, Dtype::f64, Dtype::f16, Dtype::bf16, Dtype::c64, Dtype::c128,
                  Dtype::i32, Dtype::i64, Dtype::u8, Dtype::i8, Dtype::i16, Dtype::u16, Dtype::u32,
                  Dtype::u64, Dtype::boolean>(type, use);
}

}  // namespace restride::detail
