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

/// Words that are dense in every operand, unless a `KernelSet` member says otherwise. An input that
/// the operation lacks is never read.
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

/// The bytes of a tile's rows that are its own to write. A cut between two tiles may move back to
/// a line boundary.
struct RowCuts {
  std::int64_t start;
  std::int64_t end;
  int start_shift;  ///< A mask of the cut's offset in its line: all of it or none.
  int end_shift;

  [[nodiscard]] std::int64_t from(const std::byte* row) const {
    return std::max<std::int64_t>(start - (line_offset(row + start) & start_shift), 0);
  }
  [[nodiscard]] std::int64_t to(const std::byte* row) const {
    return end - (line_offset(row + end) & end_shift);
  }

  bool operator==(const RowCuts&) const = default;
};

/// Transposes a tile with no buffer: row i goes to `buffer + dst_rows[i]`. Columns must be at least
/// `through_lane` long, and rows a line.
using ThroughKernel = void (*)(const TileMove& move, const std::int64_t* dst_rows,
                               const RowCuts& cuts, Prefetcher& prefetcher);

/// Builds stripes of the buffer a vector at a time. Each of a vector's one or two lanes takes its
/// bytes from windows of the source that are as long as it is.
struct ShuffleMove {
  struct Load {
    std::int64_t offset;  ///< From the stripe's first cell.
    std::int64_t second;  ///< The same for a second lane.
    bool last;            ///< Of its vector.
  };
  /// In `picks`, for a byte that comes from another window.
  static constexpr std::uint8_t elsewhere = 0x80;

  const Load* windows;
  const std::uint8_t* picks;  ///< For each window, which of its bytes each byte of the vector is.
  std::int64_t vectors;       ///< Of a stripe.
  std::int64_t stripe_rows;
};

/// Does the tile's whole stripes.
using ShuffleKernel = void (*)(const TileMove& move, const ShuffleMove& shuffle,
                               Prefetcher& prefetcher);

/// What is compiled once for each instruction set.
struct KernelSet {
  /// Null for an operation that goes step by step.
  WriteKernel (*write)(const Problem& problem, bool streaming);
  /// Copies in which `Run::a` is one word for the whole run.
  WriteKernel (*write_repeated)(int word, bool streaming);
  /// Copies in which `Run::b` is a table of each word's offset from `Run::a`.
  WriteKernel (*write_listed)(int word, bool streaming);
  StepKernel (*convert)(Dtype to, Dtype from);
  StepKernel (*compute)(Dtype work);

  /// For all but `direct` and `gather`. A transposition reads a whole lane from each column,
  /// however few the rows, and past the last of its triples. Null for those without AVX2.
  BufferKernel (*buffer)(Reorder reorder, int cell_bytes, int fields);

  /// Reverses the order of the cells in so many bytes.
  void (*turn)(std::byte* buffer, std::int64_t bytes, int cell_bytes);

  /// Null if there is none for such cells or rows.
  ThroughKernel (*through)(int cell_bytes, bool streaming, bool whole_lines);

  ShuffleKernel shuffle;  ///< Null without an instruction for it.
  int shuffle_bytes;      ///< Of its vectors,
  int window_bytes;       ///< and of their lanes.

  /// Orders this thread's streaming stores before whatever it does next.
  void (*drain)();
};

const KernelSet& portable_kernels();
const KernelSet& avx2_kernels();
const KernelSet& avx512_kernels();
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

  /// A plain operation needs `Buffer`s, since it does whole lines.
  void apply(std::byte* dst, const std::byte* a, const std::byte* b, std::int64_t count) const;

  const Problem& problem;
  const Scalars& scalars;
  WriteKernel write = nullptr;  ///< The operation's own, or one that goes through `apply`.

 private:
  static void write_in_steps(std::span<const Run> runs, WriteState& state);

  std::array<StepKernel, max_operands> convert_{};  ///< Null where the type stays.
  StepKernel compute_ = nullptr;
  WriteKernel stream_out_ = nullptr;
  WriteKernel plain_ = nullptr;  ///< The whole of a plain operation, through the cache.
};

/// With `may_overread`, it may read up to a line past a cell.
BufferKernel gather_kernel(const TileMove& move, bool may_overread);

/// Moves rows that follow each other in a buffer to `dst + offsets[i]`.
void scatter_rows(std::byte* dst, std::span<const std::int64_t> offsets, const std::byte* buffer,
                  int row_bytes, Prefetcher& prefetcher);

/// Integers are unsigned so that they wrap, and the 16-bit formats are their bits.
template <Dtype Type>
using Number = std::conditional_t<Type == Dtype::f64, double,
                                  std::conditional_t<Type == Dtype::f32, float, WordOf<Type>>>;

}  // namespace restride::detail::cpu
