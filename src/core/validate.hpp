// Everything that makes a call an error, checked before anything is planned or written.
#pragma once

#include <restride/detail/call.hpp>
#include <restride/options.hpp>

#include "core/operation.hpp"

namespace restride::detail {

/// The operand's name in the public function's signature.
inline const char* name_among(int count, int operand) {
  if (count > 2) return operand == dst_operand ? "c" : operand == src_operand ? "a" : "b";
  return operand == dst_operand ? "dst" : "src";
}

inline const char* name_of(const Call& call, int operand) {
  return name_among(call.count, operand);
}

/// Whether two valid arrays have the same type, extents and strides.
bool is_like(const Array& given, const Array& planned);

/// Throws the error for two that don't.
[[noreturn]] void refuse_unlike(const Array& given, const Array& planned, std::string_view name);

void check_array(const Array& array, const char* name);

/// Checks each operand alone, and their extents together.
void check_shapes(const Call& call);

/// Whether a call whose shapes are right is empty, or a plain copy onto itself.
bool moves_nothing(const Call& call, const Operation& operation);

/// Checks what depends on where the operands of a call that is not empty are: null pointers and
/// shared elements.
void check_addresses(const Call& call, const Operation& operation);

void check_options(const Options& options);

}  // namespace restride::detail
