#include "numbers.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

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

int kind_of(Dtype dtype) {
  if (detail::is_floating(dtype)) return detail::is_complex(dtype) ? 3 : 2;
  return dtype == Dtype::boolean ? 0 : 1;
}

/// `opaque` for any but Python's own numbers.
Dtype builtin_type(PyObject* object) {
  if (PyFloat_CheckExact(object)) return Dtype::f64;
  if (PyLong_Check(object)) return PyBool_Check(object) ? Dtype::boolean : Dtype::i64;
  return PyComplex_CheckExact(object) ? Dtype::c128 : Dtype::opaque;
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

Term Promotion::operator()(Term x, Term y) const {
  if (x.weight < y.weight) std::swap(x, y);
  if (x.weight == y.weight) {
    const bool one_floats = detail::is_floating(x.dtype) != detail::is_floating(y.dtype);
    if (!default_float || !one_floats) return {detail::promoted(x.dtype, y.dtype), x.weight};
  }
  if (kind_of(y.dtype) <= kind_of(x.dtype)) return x;
  return {detail::is_real(x.dtype) ? detail::promoted(x.dtype, Dtype::c64) : settle(y), x.weight};
}

Dtype Promotion::settle(Term term) const {
  if (!default_float || term.weight != Term::Weight::python_number) return term.dtype;
  if (!detail::is_floating(term.dtype)) return term.dtype;
  const Dtype real = dtype_named(nb::str(default_float()).c_str());
  return detail::is_complex(term.dtype) ? detail::promoted(real, Dtype::c64) : real;
}

Term Promotion::of_array(Dtype dtype, int rank) const {
  return {dtype, default_float && rank == 0 ? Term::Weight::lone_element : Term::Weight::array};
}

Number::Number(nb::handle number, const Promotion& promote)
    : value(nb::borrow(number)), term{builtin_type(number.ptr()), Term::Weight::python_number} {
  if (term.dtype != Dtype::opaque) return;
  const nb::object found = nb::module_::import_("restride._libraries")
                               .attr("number_of")(number, promote.default_float.is_valid());
  value = found[0];
  const Dtype own = dtype_named(nb::str(nb::handle(found[1])).c_str());
  term.dtype = builtin_type(value.ptr());
  if (own != Dtype::opaque) term = promote.of_array(own, 0);
}

bool Number::is_absent(nb::handle factor) {
  int overflow = 0;
  return PyLong_Check(factor.ptr()) && PyLong_AsLongAndOverflow(factor.ptr(), &overflow) == 1;
}

std::complex<double> as_complex(nb::handle value) {
  const double real = PyComplex_RealAsDouble(value.ptr());
  if (real == -1.0 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return {real, PyComplex_Check(value.ptr()) ? PyComplex_ImagAsDouble(value.ptr()) : 0.0};
}

Value::Value(nb::handle plain, Dtype target) {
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
  floating_ = as_complex(plain);
  dtype_ = PyComplex_Check(plain.ptr()) ? Dtype::c128 : Dtype::f64;
}

Array Value::describe() {
  void* const data = detail::is_floating(dtype_) ? static_cast<void*>(&floating_) : &integer_;
  return {data, dtype_, size_of(dtype_), Memory::host, true};
}

}  // namespace restride::python
