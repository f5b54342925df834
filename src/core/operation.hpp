// What happens to each element, as a value. src/ops/ makes it and gives it its meaning; planners
// look only at its form and its number of inputs.
#pragma once

#include <array>

#include <restride/array.hpp>
#include <restride/detail/call.hpp>

namespace restride::detail {

/// From the simplest on. Whatever serves a form serves those before it.
enum class Form {
  bits,    ///< It moves bytes as they are, so words may have any size.
  plain,   ///< It has one type, and needs no more registers than a copy.
  packed,  ///< It can work on a pack at a time.
};

struct Operation {
  Verb verb = Verb::copy;
  Form form = Form::bits;
  int inputs = 1;
  std::array<Dtype, max_operands> types{};  ///< Of each operand's words; `opaque` for bits.

  bool operator==(const Operation&) const = default;
};

}  // namespace restride::detail
