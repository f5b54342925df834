// The number types by DLPack's codes and NumPy's names, and Python's own numbers.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <complex>
#include <cstdint>
#include <string>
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

struct Factor {
  /// Takes a number of Python's or NumPy's, and throws TypeError for anything else.
  explicit Factor(nb::handle number);

  /// NumPy's type for an array of `dtype` times a Python number of this kind.
  [[nodiscard]] Dtype times(Dtype dtype) const;

  std::complex<double> value;
  enum class Kind { integer, real, complex } kind;
};

/// The value of a fill.
class Value {
 public:
  /// Throws OverflowError, as NumPy does, for an integer that `target` can't hold.
  Value(nb::handle number, Dtype target);

  /// It refers to this object.
  Array describe();

 private:
  Dtype dtype_;
  std::uint64_t integer_ = 0;
  std::complex<double> floating_;
};

}  // namespace restride::python
