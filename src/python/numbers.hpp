// The number types by DLPack's codes and NumPy's names, the type of an expression, and scalars.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <complex>
#include <cstdint>
#include <string_view>

#include <restride/array.hpp>

namespace restride::python {

namespace nb = nanobind;

/// These two give `opaque` for any type but the library's numbers.
Dtype dtype_of(nb::dlpack::dtype dtype);
Dtype dtype_named(std::string_view name);

/// NumPy's name for a number type, such as "float32".
const char* name_of(Dtype dtype);

/// DLPack's code for the kind of the type that has this name.
std::uint8_t code_of(std::string_view name);

/// The type of an array or a number, and how much it counts in an expression.
struct Term {
  /// A lighter term changes a heavier one's type only if it is of a higher kind.
  enum class Weight { python_number, lone_element, array };

  Dtype dtype;
  Weight weight;
};

/// A library's rules for the type of an expression.
struct Promotion {
  /// Null for NumPy's rules. For PyTorch's it names the type that a Python float stands for.
  nb::handle default_float;

  [[nodiscard]] Term operator()(Term x, Term y) const;
  /// The type of an array that holds it.
  [[nodiscard]] Dtype settle(Term term) const;
  [[nodiscard]] Term of_array(Dtype dtype, int rank) const;
};

/// A factor, or a scalar operand.
struct Number {
  /// Takes a number of Python's or NumPy's, or an array without axes. Throws TypeError otherwise.
  Number(nb::handle number, const Promotion& promote);

  /// Python's own 1, which stands for no factor.
  static bool is_absent(nb::handle factor);

  nb::object value;  ///< An int, a float or a complex.
  Term term;
};

std::complex<double> as_complex(nb::handle value);

/// The value of a fill.
class Value {
 public:
  /// Takes a `Number`'s value. Throws OverflowError, as NumPy does, for an integer that `target`
  /// can't hold.
  Value(nb::handle plain, Dtype target);

  /// It refers to this object.
  Array describe();

 private:
  Dtype dtype_;
  std::uint64_t integer_ = 0;
  std::complex<double> floating_;
};

}  // namespace restride::python
