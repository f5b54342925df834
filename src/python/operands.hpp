// Reads the arrays of one call, and brings them onto one stream.
#pragma once

#include <optional>
#include <string>

#include "runtime/runtime.hpp"
#include "tensor.hpp"

namespace restride::python {

using runtime::Stream;

struct Library;

struct Operand : Tensor {
  const char* role = nullptr;  ///< The argument's name, for errors.
  nb::object object;
  const Library* library = nullptr;
  bool tracked = false;  ///< Whether autograd must see what is done with it.

  /// Such as "a is float32".
  [[nodiscard]] std::string type_phrase() const;
  /// An object that keeps this memory even if the user gives the array other data.
  [[nodiscard]] nb::object lasting_alias() const;
};

class Operands {
 public:
  Operand input(const char* role, nb::handle object);
  /// Comes before the inputs, so that its stream is the call's.
  Operand output(const char* role, nb::handle object);
  /// An output of the library and device of `like`. It has
  /// the extents of `shape` in C order or, with no shape, the extents and layout of `like`.
  Operand allocate(const Operand& like, Dtype dtype, const Array* shape);

  /// The current stream of the first operand that is on a GPU. The other libraries' earlier work is
  /// ordered before it.
  [[nodiscard]] const std::optional<Stream>& stream() const { return stream_; }

 private:
  void read_by_dlpack(Operand& operand);

  std::optional<Stream> stream_;
  const Library* leader_ = nullptr;
};

}  // namespace restride::python
