// The inner loops, as the walks see them.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include "cpu/kernels/prefetch.hpp"
#include "cpu/plan/blocking.hpp"
#include "cpu/plan/limits.hpp"
#include "ops/visit.hpp"

namespace restride::detail::cpu {

/// Words that are dense in every operand. Without an addend, `b` is `a`.
struct Run {
  std::byte* dst;
  const std::byte* a;
  const std::byte* b;
  std::int64_t bytes;  ///< Of the destination.
};

using Strides = std::array<std::int64_t, max_operands>;

/// Two nested loops over words with any strides.
using StridedKernel = void (*)(const Pointers& start, const Axis& inner, const Axis& outer);

/// What a thread carries from one call of a write kernel to the next.
struct WriteState {
  StridedKernel strided;  ///< For runs too short for vectors.
  Prefetcher prefetcher{};

  /// A streamed run's last, partial line is held back, since the next run may complete it. It is
  /// the last `held` bytes of the first half of `seam`, and belongs just before `held_end`.
  std::byte* held_end = nullptr;
  int held = 0;
  alignas(line_bytes) std::array<std::byte, std::size_t{2} * line_bytes> seam{};

  void release() {
    if (held > 0) std::memcpy(held_end - held, seam.data() + line_bytes - held, held);
    held = 0;
  }
};

/// Applies the Problem's operation.
using WriteKernel = void (*)(std::span<const Run> runs, WriteState& state);

/// Cell (i, j) moves from `src + down[i] + across[j]` to `buffer + i * pitch + j * cell_bytes`.
/// A kernel may write up to a line past the buffer's last cell.
struct TileMove {
  std::byte* buffer;
  std::int64_t pitch;
  const std::byte* src;
  const std::int64_t* down;
  const std::int64_t* across;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t cell_bytes;
};

using BufferKernel = void (*)(const TileMove& move, Prefetcher& prefetcher);

/// Transposes a tile with no buffer: row i goes to `buffer + dst_rows[i]`. Columns must be at least
/// a lane long, and rows a line; whole lines if they are streamed.
using ThroughKernel = void (*)(const TileMove& move, const std::int64_t* dst_rows,
                               Prefetcher& prefetcher);

/// What is compiled once for each instruction set.
struct KernelSet {
  WriteKernel (*write)(const Problem& problem, bool streaming);

  /// For `transpose`, `split` and `zip`. A transposition reads a whole lane from each column,
  /// however few the rows.
  BufferKernel (*buffer)(Reorder reorder, int cell_bytes, int fields);

  ThroughKernel (*through)(int cell_bytes, bool streaming);

  /// Orders this thread's streaming stores before whatever it does next.
  void (*drain)();
};

const KernelSet& portable_kernels();
const KernelSet& kernels_for(Isa isa);

StridedKernel strided_kernel(const Problem& problem);
BufferKernel gather_kernel(int cell_bytes);

/// Integers are unsigned so that they wrap, and the 16-bit formats are their bits.
template <Dtype Type>
using Number = std::conditional_t<Type == Dtype::f64, double,
                                  std::conditional_t<Type == Dtype::f32, float, WordOf<Type>>>;

}  // namespace restride::detail::cpu
