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

/// Words that are dense in every operand. An input that the operation lacks is never read.
struct Run {
  std::byte* dst;
  const std::byte* a;
  const std::byte* b;
  std::int64_t bytes;  ///< Of the destination.
};

using Strides = std::array<std::int64_t, max_operands>;

class Steps;

/// Two nested loops over words with any strides.
using StridedKernel = void (*)(const Pointers& start, const Axis& inner, const Axis& outer,
                               const Steps& steps);

/// One step of an operation, on words that are dense and may have any alignment.
using StepKernel = void (*)(std::byte* dst, const std::byte* a, const std::byte* b,
                            std::int64_t count, const Steps& steps);

/// What a thread carries from one call of a write kernel to the next.
struct WriteState {
  const Steps& steps;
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
  /// Null for an operation that goes step by step.
  WriteKernel (*write)(const Problem& problem, bool streaming);
  StepKernel (*convert)(Dtype to, Dtype from);
  StepKernel (*compute)(Dtype work);

  /// For all but `direct` and `gather`. A transposition reads a whole lane from each column,
  /// however few the rows.
  BufferKernel (*buffer)(Reorder reorder, int cell_bytes, int fields);

  /// Reverses the order of the cells in so many bytes.
  void (*turn)(std::byte* buffer, std::int64_t bytes, int cell_bytes);

  ThroughKernel (*through)(int cell_bytes, bool streaming);

  /// Orders this thread's streaming stores before whatever it does next.
  void (*drain)();
};

const KernelSet& portable_kernels();
const KernelSet& kernels_for(Isa isa);

StridedKernel strided_kernel(const Problem& problem);

/// An operation as the steps of `General`, each a loop over a chunk that stays in the first-level
/// cache. So any operation runs in vectors, with no kernel for each mix of types.
class Steps {
 public:
  /// A chunk has at most this many words.
  static constexpr std::int64_t chunk = 256;
  struct alignas(line_bytes) Buffer {
    std::array<std::byte, chunk * pack_bytes> bytes;
  };

  Steps(const Problem& problem, const Scalars& scalars, const KernelSet& kernels, bool streaming);

  void apply(std::byte* dst, const std::byte* a, const std::byte* b, std::int64_t count) const;

  const Problem& problem;
  const Scalars& scalars;
  WriteKernel write = nullptr;  ///< The operation's own, or one that goes through `apply`.

 private:
  static void write_in_steps(std::span<const Run> runs, WriteState& state);

  std::array<StepKernel, max_operands> convert_{};  ///< Null where the type stays.
  StepKernel compute_ = nullptr;
  WriteKernel stream_out_ = nullptr;
};

BufferKernel gather_kernel(int cell_bytes);

/// Integers are unsigned so that they wrap, and the 16-bit formats are their bits.
template <Dtype Type>
using Number = std::conditional_t<Type == Dtype::f64, double,
                                  std::conditional_t<Type == Dtype::f32, float, WordOf<Type>>>;

}  // namespace restride::detail::cpu
