#include "numbers.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/text.hpp"
#include "ops/types.hpp"

namespace restride::python {
namespace {

using Code = nb::dlpack::dtype_code;

struct NumberType {
  Dtype dtype;
  Code code;
  const char* name;
};

constexpr std::array<NumberType, 15> number_types{{
    {Dtype::f32, Code::Float, "float32"},
    {Dtype::f16, Code::Float, "float16"},
    {Dtype::f64, Code::Float, "float64"},
    {Dtype::bf16, Code::Bfloat, "bfloat16"},
    {Dtype::c64, Code::Complex, "complex64"},
    {Dtype::c128, Code::Complex, "complex128"},
    {Dtype::i8, Code::Int, "int8"},
    {Dtype::i16, Code::Int, "int16"},
    {Dtype::i32, Code::Int, "int32"},
    {Dtype::i64, Code::Int, "int64"},
    {Dtype::u8, Code::UInt, "uint8"},
    {Dtype::u16, Code::UInt, "uint16"},
    {Dtype::u32, Code::UInt, "uint32"},
    {Dtype::u64, Code::UInt, "uint64"},
    {Dtype::boolean, Code::Bool, "bool"},
}};

template <class Test>
NumberType find_type(const Test& test) {
  constexpr auto opaque_handle = static_cast<Code>(3);
  const auto found = std::ranges::find_if(number_types, test);
  return found != number_types.end() ? *found : NumberType{Dtype::opaque, opaque_handle, "opaque"};
}

NumberType type_named(std::string_view name) {
  return find_type([&](const NumberType& type) { return type.name == name; });
}

/// As an int, a float or a complex.
nb::object builtin(nb::handle number) {
  PyObject* const object = number.ptr();
  if (PyLong_Check(object) || PyFloat_Check(object) || PyComplex_Check(object)) {
    return nb::borrow(number);
  }
  return nb::module_::import_("restride._libraries").attr("builtin_number")(number);
}

}  // namespace

Dtype dtype_of(nb::dlpack::dtype dtype) {
  const auto matches = [&](const NumberType& type) {
    return type.code == static_cast<Code>(dtype.code) && 8 * size_of(type.dtype) == dtype.bits;
  };
  return dtype.lanes == 1 ? find_type(matches).dtype : Dtype::opaque;
}

Dtype dtype_named(std::string_view name) { return type_named(name).dtype; }

const char* name_of(Dtype dtype) {
  return find_type([&](const NumberType& type) { return type.dtype == dtype; }).name;
}

std::uint8_t code_of(std::string_view name) {
  return static_cast<std::uint8_t>(type_named(name).code);
}

Factor::Factor(nb::handle number) {
  const nb::object plain = builtin(number);
  PyObject* const object = plain.ptr();
  if (PyLong_Check(object)) {
    kind = Kind::integer;
    value = PyLong_AsDouble(object);
    if (value == -1.0 && PyErr_Occurred() != nullptr) throw nb::python_error();
  } else {
    kind = PyFloat_Check(object) ? Kind::real : Kind::complex;
    value = {PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object)};
  }
}

Dtype Factor::times(Dtype dtype) const {
  if (dtype == Dtype::opaque) return dtype;
  if (kind == Kind::integer) return dtype == Dtype::boolean && value != 1.0 ? Dtype::i64 : dtype;
  const Dtype floating = detail::is_floating(dtype) ? dtype : Dtype::f64;
  return kind == Kind::complex ? detail::promoted(floating, Dtype::c64) : floating;
}

Value::Value(nb::handle number, Dtype target) {
  const nb::object plain = builtin(number);
  if (PyLong_Check(plain.ptr())) {
    std::int64_t with_sign = 0;
    const bool negative = nb::try_cast(plain, with_sign) && with_sign < 0;
    const bool small = negative || nb::try_cast(plain, integer_);
    if (negative) integer_ = static_cast<std::uint64_t>(with_sign);
    dtype_ = negative ? Dtype::i64 : Dtype::u64;
    if (detail::is_integer(target)) {
      const bool has_sign = detail::is_signed(target);
      const std::uint64_t most = ~std::uint64_t{0} >> (64 - 8 * size_of(target) + has_sign);
      if (!small || (negative ? !has_sign || ~integer_ > most : integer_ > most)) {
        throw std::overflow_error(detail::text("restride: ", nb::str(plain).c_str(),
                                               " is out of bounds for ", name_of(target)));
      }
    }
    if (small) return;
  }
  const Factor as_factor(plain);
  floating_ = as_factor.value;
  dtype_ = as_factor.kind == Factor::Kind::complex ? Dtype::c128 : Dtype::f64;
}

Array Value::describe() {
  void* const data = detail::is_floating(dtype_) ? static_cast<void*>(&floating_) : &integer_;
  return {data, dtype_, size_of(dtype_), Memory::host, true};
}

}  // namespace restride::python
