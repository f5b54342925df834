// Applies an operation to words and to packs.
#pragma once

#include "ops/forms.hpp"

namespace restride::detail {

template <class Op>
inline constexpr bool has_source = Op::inputs >= 1;
template <class Op>
inline constexpr bool has_addend = Op::inputs == 2;

/// Words in one pack of the destination,
template <class Op>
inline constexpr int pack_words = pack_bytes / sizeof(typename Op::Dst);

/// and as many of an input's.
template <class Op>
using InputPack = Bits<pack_words<Op> * sizeof(typename Op::Src)>;

/// The tests run the GPU's kernels on a CPU, which is not worth a loop for each pair of types.
template <class Op>
[[gnu::noinline]] typename Op::Dst apply_out_of_line(const Op& op, typename Op::Src a,
                                                     typename Op::Src b) {
  typename Op::Dst result{};
  op.resolve([&](const auto& function) { result = function(a, b); });
  return result;
}

/// Calls `use` with the operation's function of two words. It ignores the inputs that it lacks.
template <class Op, class Use>
RESTRIDE_FUNCTION void with_function(const Op& op, const Use& use) {
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
  if constexpr (Op::form == Form::packed) {
    use([&](typename Op::Src a, typename Op::Src b) { return apply_out_of_line(op, a, b); });
  } else
#endif
  {
    op.resolve(use);
  }
}

template <class Op>
RESTRIDE_FUNCTION typename Op::Dst apply_word(const Op& op, typename Op::Src a,
                                              typename Op::Src b) {
  typename Op::Dst result{};
  with_function(op, [&](const auto& function) { result = function(a, b); });
  return result;
}

template <class Op>
RESTRIDE_FUNCTION Pack apply_pack(const Op& op, const InputPack<Op>& a, const InputPack<Op>& b) {
  if constexpr (Op::form == Form::packed) {
    using Src = typename Op::Src;
    Pack result{};
    with_function(op, [&](const auto& function) {
      RESTRIDE_UNROLL
      for (int k = 0; k < pack_words<Op>; ++k)
        set(result, k, function(get<Src>(a, k), get<Src>(b, k)));
    });
    return result;
  } else {
    return op.pack(a, b);
  }
}

}  // namespace restride::detail
