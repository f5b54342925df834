#include "ops/operations.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/strides.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"

namespace restride::detail {
namespace {

template <class Test>
bool any_input(const Call& call, const Test& test) {
  return std::any_of(call.inputs().begin(), call.inputs().end(), test);
}

template <class Test>
bool all_operands(const Call& call, const Test& test) {
  return std::all_of(call.operands().begin(), call.operands().end(), test);
}

bool has_factor(const Array& array) { return array.factor != 1.0; }
bool has_complex_factor(const Array& array) { return array.factor.imag() != 0; }

/// Whether converting one to the other would keep the bits. Opaque elements have only those.
bool same_bits(const Array& a, const Array& b) {
  return a.element_size == b.element_size &&
         (a.dtype == b.dtype || a.dtype == Dtype::opaque || b.dtype == Dtype::opaque ||
          (is_integer(a.dtype) && is_integer(b.dtype)));
}

void check_converts(const Array& dst, const char* dst_name, const Array& src, const char* name) {
  if (dst.dtype == Dtype::opaque || src.dtype == Dtype::opaque) {
    fail("only numbers can be converted, scaled or added: ", dst_name, " is ", to_string(dst.dtype),
         " of ", dst.element_size, " bytes and ", name, " is ", to_string(src.dtype), " of ",
         src.element_size);
  }
  if (!is_complex(dst.dtype) && (is_complex(src.dtype) || has_complex_factor(src))) {
    fail("a complex number does not convert to a real one: ", dst_name, " is ",
         to_string(dst.dtype), " and ", name, " is ", to_string(src.dtype),
         has_factor(src) ? text(" times ", src.factor) : "");
  }
}

bool is_aligned(const Array& array, std::size_t word) {
  auto bits = reinterpret_cast<std::uintptr_t>(array.data);
  for (int k = 0; k < array.rank && stride_unit(array) % word != 0; ++k) {
    bits |= static_cast<std::uintptr_t>(array.strides[k]) * array.stride_unit *
            (array.extents[k] > 1 ? 1 : 0);
  }
  return bits % word == 0;
}

/// docs/api.md states these rules.
Dtype work_type(const Call& call) {
  const Dtype dst = call.dst().dtype;
  const Dtype a = call.inputs().front().dtype;
  const Dtype b = call.inputs().back().dtype;
  const bool whole = all_operands(call, [](const Array& array) {
    return !is_floating(array.dtype) && std::trunc(array.factor.real()) == array.factor;
  });
  if (!any_input(call, has_factor))
    return whole && promoted(a, b) == Dtype::f64 ? Dtype::i64 : promoted(a, b);
  if (!whole) {
    return floating_type_for({dst, a, b},
                             is_complex(a) || is_complex(b) || any_input(call, has_complex_factor));
  }
  for (const Array& input : call.inputs()) {
    if (std::abs(input.factor) < 0x1p53) continue;
    fail("the factor ", input.factor.real(),
         " is too large to scale integers exactly; the limit is 2^53");
  }
  return Dtype::i64;
}

Operation fill_of(const Array& dst, const Array& value) {
  if (!same_bits(dst, value)) check_converts(dst, "dst", value, "the value");
  if (!std::has_single_bit(dst.element_size) || dst.element_size > pack_bytes) {
    fail("fill takes elements of 1, 2, 4, 8 or 16 bytes, not ", dst.element_size);
  }
  const Dtype word = wrapping_type(dst.element_size);
  return {
      Verb::fill, is_aligned(dst, dst.element_size) ? Form::plain : Form::general, 0, {word}, word};
}

/// The simplest form that has the operation's result, on aligned words.
void narrow_down(Operation& operation, const Call& call) {
  const Array& dst = call.dst();
  const auto& types = operation.types;
  const bool wraps = operation.scaled && is_integer(dst.dtype) && operation.work == Dtype::i64;
  if (operation.verb == Verb::copy) {
    const Dtype src = types[src_operand];
    const bool rounds = (is_floating(dst.dtype) || is_floating(src)) &&
                        is_complex(operation.work) == is_complex(src);
    if (!operation.scaled || rounds || (wraps && src == dst.dtype)) operation.form = Form::packed;
  } else if (all_operands(call, [&](const Array& array) { return same_bits(dst, array); })) {
    if (is_floating(dst.dtype) || wraps) {
      operation.form = operation.scaled ? Form::packed : Form::plain;
    } else if (is_integer(dst.dtype) && !operation.scaled) {
      operation.form = Form::plain;
      operation.types.fill(operation.work = wrapping_type(dst.element_size));
    }
  }
}

}  // namespace

Operation operation_of(const Call& call) {
  const Array& dst = call.dst();
  const Array& src = call.arrays[src_operand];
  if (call.verb == Verb::fill) return fill_of(dst, src);
  const bool scaled = any_input(call, is_scaled);
  if (call.verb == Verb::copy && !scaled && same_bits(dst, src)) return {};

  for (int k = src_operand; k < call.count; ++k) {
    check_converts(dst, name_of(call, dst_operand), call.arrays[k], name_of(call, k));
  }
  Operation operation{call.verb, Form::general, call.count - 1, {}, work_type(call), scaled};
  const bool parts_alike = all_operands(call, [](const Array& array) {
    return is_complex(array.dtype) && !has_complex_factor(array) && !array.conjugate;
  });
  if (parts_alike) operation.work = part_of(operation.work);
  bool aligned = true;
  for (int k = 0; k < call.count; ++k) {
    const Array& array = call.arrays[k];
    operation.types[k] = parts_alike ? part_of(array.dtype) : array.dtype;
    aligned = aligned && is_aligned(array, size_of(operation.types[k]));
  }
  if (aligned) narrow_down(operation, call);
  return operation;
}

Arguments arguments_of(const Call& call, const Operation& operation) {
  Arguments arguments;
  for (int k = 0; k < call.count; ++k)
    arguments.data[k] = static_cast<std::byte*>(call.arrays[k].data);
  Scalars& scalars = arguments.scalars;
  if (operation.scaled) {
    scalars.a = Factor(call.arrays[src_operand]);
    scalars.b = Factor(call.arrays[addend_operand]);
  } else if (call.verb == Verb::fill) {
    const Array& dst = call.dst();
    const Array& value = call.arrays[src_operand];
    Pack word{};
    std::memcpy(&word, value.data, value.element_size);
    if (!same_bits(dst, value)) word = convert(dst.dtype, value.dtype, word);
    for (std::size_t at = 0; at < pack_bytes; at += dst.element_size) {
      std::memcpy(reinterpret_cast<std::byte*>(&scalars.value) + at, &word, dst.element_size);
    }
  }
  return arguments;
}

std::string to_string(const Operation& operation, int dst_word) {
  const auto& [dst, src, addend] = operation.types;
  if (operation.form == Form::bits) return text(dst_word, "-byte words");
  if (operation.verb == Verb::fill) return text("fill ", dst_word, "-byte words");
  const bool adds = operation.verb == Verb::add;
  const bool one_type = src == dst && (!adds || addend == dst);
  return text(adds ? "add " : "", operation.scaled ? "scaled " : "", to_string(src),
              adds && !one_type ? text(" and ", to_string(addend)) : "",
              one_type ? "" : text(" to ", to_string(dst)));
}

}  // namespace restride::detail
