#include "ops/operations.hpp"

#include <cstdint>

#include "core/text.hpp"
#include "core/validate.hpp"

namespace restride::detail {
namespace {

/// The real type of a complex one; any other type itself.
Dtype word_type(Dtype dtype) {
  if (dtype == Dtype::c64) return Dtype::f32;
  return dtype == Dtype::c128 ? Dtype::f64 : dtype;
}

Operation copy_of(const Array& dst, const Array& src) {
  if (dst.dtype == src.dtype && dst.element_size == src.element_size) return {};
  if (!is_real(dst.dtype) || !is_real(src.dtype)) {
    fail("a copy needs one type, or two of f16, bf16, f32 and f64: dst is ", to_string(dst.dtype),
         " of ", dst.element_size, " bytes and src is ", to_string(src.dtype), " of ",
         src.element_size);
  }
  return {Verb::copy, Form::packed, 1, {dst.dtype, src.dtype}};
}

Operation add_of(Dtype c, Dtype a, Dtype b) {
  if (c != a || c != b) {
    fail("the operands of add must have one type: c is ", to_string(c), ", a is ", to_string(a),
         " and b is ", to_string(b));
  }
  if (c == Dtype::opaque || c == Dtype::u8) {
    fail("add takes f16, bf16, f32, f64, i32, i64, c64 and c128, not ", to_string(c));
  }
  return {Verb::add, Form::plain, 2, {word_type(c), word_type(c), word_type(c)}};
}

}  // namespace

Operation operation_of(const Call& call) {
  const auto& [dst, a, b] = call.arrays;
  const Operation operation =
      call.verb == Verb::copy ? copy_of(dst, a) : add_of(dst.dtype, a.dtype, b.dtype);
  for (int k = 0; k < call.count && operation.form != Form::bits && !is_empty(dst); ++k) {
    const std::size_t alignment = size_of(operation.types[k]);
    if (reinterpret_cast<std::uintptr_t>(call.arrays[k].data) % alignment == 0) continue;
    fail(name_of(call, k), " at ", call.arrays[k].data, " is not aligned to the ", alignment,
         " bytes that ", to_string(call.arrays[k].dtype), " needs");
  }
  return operation;
}

std::optional<std::array<Operation, 2>> in_two_passes(const Operation& operation) {
  if (operation.verb != Verb::add) return {};
  return std::array{Operation{}, operation};
}

std::string to_string(const Operation& operation, int dst_word) {
  const auto& [dst, src, addend] = operation.types;
  if (operation.form == Form::bits) return text(dst_word, "-byte words");
  if (operation.verb == Verb::add) return text("add ", to_string(dst));
  return text(to_string(src), " to ", to_string(dst));
}

}  // namespace restride::detail
