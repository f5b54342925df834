// Brings any fill down to those of the library, which stores a word of 1, 2, 4, 8 or 16 bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <type_traits>

#include <restride/describe.hpp>
#include <restride/detail/checked_call.hpp>

namespace restride::detail {

/// The largest word that divides an element.
constexpr std::size_t fill_word(std::size_t element_size) { return std::gcd(element_size, 16U); }

/// Stores the value's first word everywhere, and then each word that differs in its own place.
template <class Space, class Dst>
void fill_by_words(const Space& exec, const Dst& given, Array dst, Array value,
                   const Options& options) {
  // A copy onto itself moves nothing, and checks the description.
  submit_on(exec, {Verb::copy, 2, {dst, dst}}, options, given, given);
  const std::size_t size = dst.element_size;
  const std::size_t word = fill_word(size);
  const auto unit = static_cast<std::int64_t>(dst.stride_unit > 0 ? dst.stride_unit : size);
  for (int k = 0; k < dst.rank; ++k) {
    dst.strides[k] = dst.extents[k] > 1 ? dst.strides[k] * unit : 0;
  }
  dst.stride_unit = 1;
  dst.element_size = value.element_size = word;

  Array all = dst;
  const bool has_room = all.rank < max_rank;
  if (has_room) {
    all.extents[all.rank] = static_cast<std::int64_t>(size / word);
    all.strides[all.rank++] = static_cast<std::int64_t>(word);
  }
  submit_on(exec, {Verb::fill, 1, {all, value}}, options, given);
  if (dst.data == nullptr) return;
  const void* const first = value.data;
  for (std::size_t at = word; at < size; at += word) {
    dst.data = static_cast<std::byte*>(dst.data) + word;
    value.data = static_cast<std::byte*>(value.data) + word;
    if (has_room && std::memcmp(value.data, first, word) == 0) continue;
    submit_on(exec, {Verb::fill, 1, {dst, value}}, options, given);
  }
}

/// The library converts one number to another, as a copy does. C++ converts the rest.
template <class Dst, class Value>
constexpr bool converts_in_cpp() {
  if constexpr (Typed<Dst> && !std::is_same_v<ValueOf<Dst>, Value>) {
    return std::is_convertible_v<const Value&, ValueOf<Dst>> &&
           (dtype_of<ValueOf<Dst>> == Dtype::opaque || dtype_of<Value> == Dtype::opaque);
  }
  return false;
}

/// Calls `use` with the fill, which refers to its value.
template <class Space, class Dst, class Value, class Use>
void with_fill_call(const Dst& dst, const Value& value, const Use& use) {
  if constexpr (converts_in_cpp<Dst, Value>()) {
    with_fill_call<Space>(dst, static_cast<ValueOf<Dst>>(value), use);
  } else {
    check_destination<Dst>();
    if constexpr (Typed<Dst>) check_conversion<ValueOf<Dst>, Value>();
    use(Call{Verb::fill, 1, {operand<Space>(dst), describe_value(value)}});
  }
}

template <class Space, class Dst, class Value>
void fill_on(const Space& exec, const Dst& dst, const Value& value, const Options& options) {
  const auto submit = [&](const Call& call) {
    const std::size_t size = call.arrays[src_operand].element_size;
    if (fill_word(size) == size || call.dst().element_size != size)
      return submit_on(exec, call, options, dst);
    fill_by_words(exec, dst, call.dst(), call.arrays[src_operand], options);
  };
  with_labels([&] { with_fill_call<Space>(whole_of(dst), value, submit); }, dst);
  mark_modified<Space>(dst);
}

}  // namespace restride::detail
