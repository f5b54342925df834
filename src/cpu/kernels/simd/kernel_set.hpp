// Instantiates every vector kernel for one instruction set.
//
// An `Isa` gives `bytes` (of a vector), `store_streaming` and `drain`; `converts_f16`, with
// `read_f16` and `narrow_f16` if true; `window_bytes`, with `pick` if not zero; and `load_lanes`
// and `store_lane` if a vector has two lanes.
#pragma once

#include "cpu/kernels/simd/records.hpp"
#include "cpu/kernels/simd/reverse.hpp"
#include "cpu/kernels/simd/shuffle.hpp"
#include "cpu/kernels/simd/steps.hpp"
#include "cpu/kernels/simd/through.hpp"
#include "cpu/kernels/simd/transpose.hpp"
#include "cpu/kernels/simd/triples.hpp"
#include "cpu/kernels/simd/write.hpp"

namespace restride::detail::cpu {

template <class Isa>
BufferKernel select_buffer(Reorder reorder, int cell_bytes, int fields) {
  if (is_triple(cell_bytes)) {
    if constexpr (Isa::bytes == 2 * lane_bytes)
      return cell_bytes == 3 ? &Triples<Isa, 3>::transpose : &Triples<Isa, 6>::transpose;
    return nullptr;
  }
  return with_constant<1, 2, 4, 8>(cell_bytes, [&](auto cell) -> BufferKernel {
    if (reorder == Reorder::transpose) return &transpose<Isa, cell()>;
    if (reorder == Reorder::reverse) return &Reverser<Isa, cell()>::rows;
    return with_constant<2, 3, 4>(fields, [&](auto count) -> BufferKernel {
      using Kernels = Records<Isa, decltype(cell)::value, count()>;
      return reorder == Reorder::split ? &Kernels::split : &Kernels::zip;
    });
  });
}

template <class Isa>
void turn(std::byte* buffer, std::int64_t bytes, int cell_bytes) {
  with_constant<1, 2, 4, 8>(cell_bytes,
                            [&](auto cell) { Reverser<Isa, cell()>::in_place(buffer, bytes); });
}

template <class Isa>
inline constexpr KernelSet kernel_set{&select_write<Isa>,
                                      &select_reader<Isa, RepeatedVector>,
                                      &select_reader<Isa, ListedVector>,
                                      &select_convert<Isa>,
                                      &select_compute<Isa>,
                                      &select_buffer<Isa>,
                                      &turn<Isa>,
                                      &select_through<Isa>,
                                      select_shuffle<Isa>(),
                                      Isa::bytes,
                                      Isa::window_bytes,
                                      &Isa::drain};

}  // namespace restride::detail::cpu
