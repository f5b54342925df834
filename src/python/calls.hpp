// From a function's arguments to the library's call, with Python's errors for what doesn't fit.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include <restride/detail/call.hpp>

#include "numbers.hpp"
#include "operands.hpp"

namespace restride::python {

/// The library would copy the bits of an opaque element to any type of its size.
void require_convertible(const Operand& dst, const Operand& input);

class Request {
 public:
  /// `constants` is a batch's dict of the arrays that hold its scalars.
  Request(std::string_view verb, bool watchful, nb::handle constants = {});
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  /// Each term is a tuple of an input, its factor and whether it is conjugated. `axes` permute a
  /// copy's source. Except in a plain copy, an `out` of None asks for a new array.
  /// False, with nothing done, if PyTorch must see the call.
  bool read(nb::handle out, const nb::tuple& terms, nb::handle axes);

  /// Returns the output.
  nb::object perform(const Options& options);

  [[nodiscard]] const detail::Call& call() const { return call_; }
  [[nodiscard]] std::span<const Operand> operands() const {
    return std::span(operands_).first(call_.count);
  }

 private:
  std::span<Operand> inputs() { return std::span(operands_).subspan(1, call_.count - 1); }

  void allocate_output(const Operand& like, Dtype dtype, bool permutes);
  void scale_instead(Dtype result, const Promotion& promote);
  void place_scalar(Operand& operand, const Operand& like, Dtype dtype);
  void run(detail::Call& call, const Options& options);

  detail::Call call_;
  std::array<Operand, detail::max_operands> operands_;
  Operands reader_;
  nb::handle constants_;
  std::optional<Value> value_;  ///< Of a fill.
  bool output_is_new_ = false;
};

}  // namespace restride::python
