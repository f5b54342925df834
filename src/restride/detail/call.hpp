// The boundary between the header templates and the compiled library.
#pragma once

#include <array>
#include <span>
#include <string>

#include <restride/array.hpp>
#include <restride/axes.hpp>
#include <restride/detail/executor.hpp>
#include <restride/error.hpp>
#include <restride/options.hpp>

namespace restride::detail {

/// The public function that was called. Only src/ops/ knows what each one means.
enum class Verb { copy, fill, add, multiply, minimum, maximum };

/// Operands are numbered: the destination, then the inputs.
inline constexpr int dst_operand = 0;
inline constexpr int src_operand = 1;
inline constexpr int addend_operand = 2;
inline constexpr int max_operands = 3;

struct Call {
  Verb verb;
  int count;
  std::array<Array, max_operands> arrays;  ///< The operands, and after them the value of a fill.
  /// As with `Kokkos::deep_copy`, a queued copy need not be done with pageable memory on return.
  bool waits_as_kokkos = false;

  [[nodiscard]] const Array& dst() const { return arrays[dst_operand]; }
  [[nodiscard]] std::span<const Array> operands() const { return std::span(arrays).first(count); }
  [[nodiscard]] std::span<const Array> inputs() const { return operands().subspan(1); }
};

/// Of a call's operands; empty where there is none.
using Labels = std::array<std::string, max_operands>;

/// The error, followed by the labels of a call's `count` operands.
Error labelled(const Error& error, const Labels& labels, int count);

void submit(const Executor& exec, const Call& call, const Options& options);

/// Fences, submits to the default instance of the space that suits the operands, and fences again.
void submit_blocking(const Call& call, const Options& options);

}  // namespace restride::detail
