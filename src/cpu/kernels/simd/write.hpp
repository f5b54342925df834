// Writes dense runs a cache line at a time, through the cache or past it.
#pragma once

#include "cpu/kernels/simd/operations.hpp"

namespace restride::detail::cpu {

template <class Isa, class Op>
class Writer {
 public:
  template <bool Streaming>
  static void write(std::span<const Run> runs, WriteState& state) {
    Prefetcher prefetcher = state.prefetcher;
    for (const Run& run : runs) {
      if (run.bytes < line_bytes) {
        write_short(run, state);
        prefetcher.advance(run.bytes);
      } else if constexpr (Streaming) {
        streamed(run, state, prefetcher);
      } else {
        cached(run, prefetcher);
      }
    }
    state.prefetcher = prefetcher;
  }

 private:
  static constexpr int vectors = line_bytes / Isa::bytes;

  struct Line {
    Bytes<Isa> part[vectors];  // NOLINT(modernize-avoid-c-arrays): std::array is not of this Isa.
  };

  // Both copy the run, since the stores could alias it for all the compiler knows.
  [[gnu::always_inline]] static void cached(const Run& next, Prefetcher& prefetcher) {
    const Run run{next.dst, next.a, next.b, next.bytes};
    // The first and last lines overlap their neighbours, which are aligned. Both are computed
    // before anything is stored, since the destination may be a source.
    const std::int64_t last = run.bytes - line_bytes;
    const Line head = compute(run, 0);
    const Line tail = compute(run, last);
    const int misalignment = line_offset(run.dst) / Op::dst_word * Op::dst_word;
    for (std::int64_t at = line_bytes - misalignment; at < last; at += line_bytes) {
      store(run.dst + at, compute(run, at));
      prefetcher.advance(line_bytes);
    }
    store(run.dst, head);
    store(run.dst + last, tail);
    prefetcher.advance(misalignment == 0 ? 2 * line_bytes : line_bytes);
  }

  /// The destination must be aligned to its words, and not be a source. Only whole lines are
  /// streamed: memory would have to read a partial one back to merge it.
  [[gnu::always_inline]] static void streamed(const Run& next, WriteState& state,
                                              Prefetcher& prefetcher) {
    const Run run{next.dst, next.a, next.b, next.bytes};
    std::int64_t at = (line_bytes - line_offset(run.dst)) % line_bytes;
    if (at > 0) write_head(next, at, state);
    for (; at + line_bytes <= run.bytes; at += line_bytes) {
      store_streaming(run.dst + at, compute(run, at));
      prefetcher.advance(line_bytes);
    }
    if (at < run.bytes) {
      state.release();
      store(state.seam.data(), compute(run, run.bytes - line_bytes));
      state.held = static_cast<int>(run.bytes - at);
      state.held_end = run.dst + run.bytes;
      prefetcher.advance(line_bytes);
    }
  }

  /// The line that starts `at` bytes into the run's destination.
  template <class Source = Op>
  [[gnu::always_inline]] static Line compute(const Run& run, std::int64_t at) {
    constexpr int step = Isa::bytes / Source::dst_word * Source::src_word;
    const auto from = static_cast<std::size_t>(at) * Source::src_word / Source::dst_word;
    const std::byte* a = run.a + from;
    const std::byte* b = run.b + from;
    Line line;
#pragma GCC unroll 4
    for (std::ptrdiff_t k = 0; k < vectors; k += 2) {
      line.part[k] = Source::at(a + k * step, b + k * step);
      if constexpr (Source::dst_word == 8 && Source::src_word < 8) {
        line.part[k + 1] = Source::template at<1>(a + k * step, b);
      } else {
        line.part[k + 1] = Source::at(a + (k + 1) * step, b + (k + 1) * step);
      }
    }
    return line;
  }

  [[gnu::always_inline]] static void store(std::byte* to, const Line& line) {
#pragma GCC unroll 4
    for (int k = 0; k < vectors; ++k) {
      Simd<Isa, std::uint8_t>::store(to + k * Isa::bytes, line.part[k]);
    }
  }

  [[gnu::always_inline]] static void store_streaming(std::byte* to, const Line& line) {
#pragma GCC unroll 4
    for (int k = 0; k < vectors; ++k) Isa::store_streaming(to + k * Isa::bytes, line.part[k]);
  }

  /// The bytes before the run's first line boundary, with those held back if they lead up to them.
  static void write_head(const Run& run, std::int64_t bytes, WriteState& state) {
    const bool joins = state.held > 0 && state.held_end == run.dst;
    if (std::is_same_v<Op, CopyVector<Isa>> && !joins) {
      // Reading back from the seam would wait for all earlier stores.
      std::memcpy(run.dst, run.a, bytes);
      return;
    }
    std::byte* head = state.seam.data() + line_bytes;
    store(head, compute(run, 0));
    if (joins) {
      const std::byte* line = head - state.held;
      store_streaming(run.dst - state.held, compute<CopyVector<Isa>>({nullptr, line, line, 0}, 0));
      state.held = 0;
    } else {
      std::memcpy(run.dst, head, bytes);
    }
  }

  static void write_short(const Run& run, const WriteState& state) {
    if constexpr (std::is_same_v<Op, CopyVector<Isa>>) {
      std::memcpy(run.dst, run.a, run.bytes);
    } else {
      state.strided({run.dst, const_cast<std::byte*>(run.a), const_cast<std::byte*>(run.b)},
                    {run.bytes / Op::dst_word, {Op::dst_word, Op::src_word, Op::src_word}}, {});
    }
  }
};

template <class Isa>
WriteKernel select_write(const Problem& problem, bool streaming) {
  return visit_operation(problem, [&](auto op) -> WriteKernel {
    using Kernels = Writer<Isa, decltype(in_vectors<Isa>(op))>;
    if (streaming) return &Kernels::template write<true>;
    return &Kernels::template write<false>;
  });
}

}  // namespace restride::detail::cpu
