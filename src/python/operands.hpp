// Reads the arrays of one call, and brings them onto one stream.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "numbers.hpp"
#include "runtime/runtime.hpp"
#include "tensor.hpp"

namespace restride::python {

using runtime::Stream;

struct Library;

struct Operand : Tensor {
  using Tensor::Tensor;

  const char* role = nullptr;  ///< The argument's name, for errors.
  nb::object object;
  const Library* library = nullptr;  ///< Null for a scalar.

  /// Such as "a is float32".
  [[nodiscard]] std::string type_phrase() const;
  /// Its library's rules.
  [[nodiscard]] Promotion promotion() const;
  /// Tells autograd that it was written.
  void raise_version() const;
};

class Operands {
 public:
  /// Unless `watchful`, nothing is ever left to PyTorch.
  explicit Operands(bool watchful) : watchful_(watchful) {}
  void stop_watching() { watchful_ = false; }

  /// Whether PyTorch must see what is done with this array or factor: autograd, a transform or a
  /// tracer follows it.
  bool is_followed(nb::handle object);

  /// These two read nothing, and return false, if the object `is_followed`.
  bool input(Operand& operand, const char* role, nb::handle object);
  /// Comes before the inputs, so that its stream is the call's.
  bool output(Operand& operand, const char* role, nb::handle object);

  /// Makes `operand` a new array of the library and device of `like`. It has the extents of
  /// `shape` in C order or, with no shape, the extents and layout of `like`.
  void allocate(Operand& operand, const Operand& like, Dtype dtype, const Array* shape);

  /// The current stream of the first operand that is on a GPU. The other libraries' earlier work is
  /// ordered before it.
  [[nodiscard]] const std::optional<Stream>& stream() const { return stream_; }
  /// Orders the other libraries' later work after it, so that they may change or free their arrays.
  void release() const;

 private:
  bool is_followed(nb::handle object, const Library& library);
  void read(Operand& operand);
  void read_by_dlpack(Operand& operand);

  bool watchful_;
  bool torch_is_idle_ = false;
  std::optional<Stream> stream_;
  const Library* leader_ = nullptr;
  nb::object leading_array_;
  std::vector<std::uintptr_t> other_streams_;
};

}  // namespace restride::python
