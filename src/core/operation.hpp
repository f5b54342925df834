// What happens to each element, as a value. src/ops/ makes it and gives it its meaning; planners
// look only at its form and its number of inputs.
#pragma once

#include <array>

#include <restride/array.hpp>
#include <restride/detail/call.hpp>

namespace restride::detail {

/// From the simplest on. Whatever serves a form serves those before it.
enum class Form {
  bits,     ///< It moves bytes as they are, so words may have any size.
  plain,    ///< It has one type, takes its inputs in either order, and needs few registers.
  packed,   ///< It can work on a pack at a time, and its inputs have one type.
  general,  ///< Word by word, at any alignment.
};

struct Operation {
  Verb verb = Verb::copy;
  Form form = Form::bits;
  int inputs = 1;
  std::array<Dtype, max_operands> types{};  ///< Of each operand's words; `opaque` for bits.
  Dtype work = Dtype::opaque;  ///< The inputs are converted to this, and the result from it.
  bool scaled = false;         ///< Some input has a factor or is conjugated.
  /// Which of the call's operands each one is. An input whose factor is 0 is not among them.
  std::array<int, max_operands> operand{dst_operand, src_operand, addend_operand};

  bool operator==(const Operation&) const = default;
};

/// The array in the place of an operation's operand.
inline const Array& array_of(const Call& call, const Operation& operation, int operand) {
  return call.arrays[operation.operand[operand]];
}

}  // namespace restride::detail
