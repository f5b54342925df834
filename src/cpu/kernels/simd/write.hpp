// Writes dense runs a cache line at a time, through the cache or past it.
#pragma once

#include "cpu/kernels/simd/operations.hpp"
#include "cpu/kernels/simd/readers.hpp"

namespace restride::detail::cpu {

template <class Isa, class Op>
class Writer {
 public:
  static WriteKernel kernel(bool streaming) {
    if (streaming) return &write<true>;
    return &write<false>;
  }

 private:
  template <bool Streaming>
  static void write(std::span<const Run> runs, WriteState& state) {
    const Op op = operation(state.steps);
    Prefetcher prefetcher = state.prefetcher;
    for (const Run& run : runs) {
      if (run.bytes < line_bytes) {
        write_short(run, state);
        prefetcher.advance(run.bytes);
      } else if constexpr (Streaming) {
        streamed(op, run, state, prefetcher);
      } else {
        cached(op, run, prefetcher);
      }
    }
    state.prefetcher = prefetcher;
  }

  [[gnu::always_inline]] static Op operation([[maybe_unused]] const Steps& steps) {
    if constexpr (std::is_empty_v<Op>) {
      return {};
    } else {
      return Op(steps);
    }
  }

  // Both copy the run, since the stores could alias it for all the compiler knows.
  [[gnu::always_inline]] static void cached(const Op& op, const Run& next, Prefetcher& prefetcher) {
    const Run run{next.dst, next.a, next.b, next.bytes};
    // The first and last lines overlap their neighbours, which are aligned. Both are computed
    // before anything is stored, since the destination may be a source.
    const std::int64_t last = run.bytes - line_bytes;
    const Line<Isa> head = compute(op, run, 0);
    const Line<Isa> tail = compute(op, run, last);
    const int misalignment = line_offset(run.dst) / Op::dst_word * Op::dst_word;
    for (std::int64_t at = line_bytes - misalignment; at < last; at += line_bytes) {
      store_line<Isa>(run.dst + at, compute(op, run, at));
      prefetcher.advance(line_bytes);
    }
    store_line<Isa>(run.dst, head);
    store_line<Isa>(run.dst + last, tail);
    prefetcher.advance(misalignment == 0 ? 2 * line_bytes : line_bytes);
  }

  /// The destination must be aligned to its words, and not be a source. Only whole lines are
  /// streamed: memory would have to read a partial one back to merge it.
  [[gnu::always_inline]] static void streamed(const Op& op, const Run& next, WriteState& state,
                                              Prefetcher& prefetcher) {
    const Run run{next.dst, next.a, next.b, next.bytes};
    std::int64_t at = (line_bytes - line_offset(run.dst)) % line_bytes;
    if (at > 0) write_head(op, next, at, state);
    for (; at + line_bytes <= run.bytes; at += line_bytes) {
      store_streaming(run.dst + at, compute(op, run, at));
      prefetcher.advance(line_bytes);
    }
    if (at < run.bytes) {
      state.release();
      store_line<Isa>(state.seam.data(), compute(op, run, run.bytes - line_bytes));
      state.held = static_cast<int>(run.bytes - at);
      state.held_end = run.dst + run.bytes;
      prefetcher.advance(line_bytes);
    }
  }

  /// The line that starts `at` bytes into the run's destination.
  [[gnu::always_inline]] static Line<Isa> compute(const Op& op, const Run& run, std::int64_t at) {
    const auto bytes = static_cast<std::size_t>(at);
    return line_of<Isa>(op, run.a + bytes * Op::src_word / Op::dst_word,
                        run.b + bytes * addend_word<Op> / Op::dst_word);
  }

  [[gnu::always_inline]] static void store_streaming(std::byte* to, const Line<Isa>& line) {
#pragma GCC unroll 4
    for (int k = 0; k < Line<Isa>::vectors; ++k)
      Isa::store_streaming(to + k * Isa::bytes, line.part[k]);
  }

  /// The bytes before the run's first line boundary, with those held back if they lead up to them.
  static void write_head(const Op& op, const Run& run, std::int64_t bytes, WriteState& state) {
    const bool joins = state.held > 0 && state.held_end == run.dst;
    if (std::is_same_v<Op, CopyVector<Isa>> && !joins) {
      // Reading back from the seam would wait for all earlier stores.
      std::memcpy(run.dst, run.a, bytes);
      return;
    }
    std::byte* head = state.seam.data() + line_bytes;
    store_line<Isa>(head, compute(op, run, 0));
    if (joins) {
      const std::byte* line = head - state.held;
      store_streaming(run.dst - state.held, line_of<Isa>(CopyVector<Isa>{}, line, line));
      state.held = 0;
    } else {
      std::memcpy(run.dst, head, bytes);
    }
  }

  static void write_short(const Run& run, const WriteState& state) {
    if constexpr (std::is_same_v<Op, CopyVector<Isa>>) {
      std::memcpy(run.dst, run.a, run.bytes);
    } else if constexpr (addend_word<Op> != Op::src_word) {
      const auto* offset = reinterpret_cast<const std::int64_t*>(run.b);
      for (std::int64_t at = 0; at < run.bytes; at += Op::dst_word)
        std::memcpy(run.dst + at, run.a + *offset++, Op::dst_word);
    } else {
      state.strided({run.dst, const_cast<std::byte*>(run.a), const_cast<std::byte*>(run.b)},
                    {run.bytes / Op::dst_word, {Op::dst_word, Op::src_word, Op::src_word}}, {},
                    state.steps);
    }
  }
};

// Only their types are used.
template <class Isa, int Size>
CopyVector<Isa> in_vectors(Copy<Size>);
template <class Isa, int Size>
FillVector<Isa, Size> in_vectors(Fill<Size>);
template <class Isa, Dtype Type>
AddVector<Isa, Type> in_vectors(Add<Type>);

template <class Isa, template <class, int> class Reader>
WriteKernel select_reader(int word, bool streaming) {
  return with_word_size(
      word, [&](auto size) { return Writer<Isa, Reader<Isa, size()>>::kernel(streaming); });
}

template <class Isa>
WriteKernel select_write(const Problem& problem, bool streaming) {
  const Operation& operation = problem.operation;
  WriteKernel kernel = nullptr;
  const auto take = [&]<class Op>(Writer<Isa, Op> /*writer*/) {
    kernel = Writer<Isa, Op>::kernel(streaming);
  };
  if (operation.form <= Form::plain) {
    visit_operation<Form::plain>(
        problem, {}, [&](auto op) { take(Writer<Isa, decltype(in_vectors<Isa>(op))>{}); });
  } else if (operation.form == Form::packed) {
    using enum Dtype;
    const Dtype dst = operation.types[dst_operand];
    const Dtype src = operation.types[src_operand];
    const auto take_scaled = [&](auto type) {
      take(Writer<Isa, ScaledVector<Isa, type(), type()>>{});
    };
    if (operation.inputs == 2 && operation.verb != Verb::add) {
      if (operation.scaled) return nullptr;
      with_any_type(dst, [&]<class Its>(Its /*traits*/) {
        take(Writer<Isa, CombineVector<Isa, Its::type>>{});
      });
    } else if (is_integer(dst) && operation.scaled && operation.work == i64) {
      with_constant<u8, u16, i32, i64>(wrapping_type(size_of(dst)), take_scaled);
    } else if (is_real(dst) && src == dst) {
      with_constant<f16, bf16, f32, f64>(dst, take_scaled);
    } else if (is_real(dst) && src == u8 && dst != f64) {
      with_constant<f16, bf16, f32>(
          dst, [&](auto to) { take(Writer<Isa, ScaledVector<Isa, to(), u8>>{}); });
    } else if (!computes(operation)) {
      with_conversion(dst, src, [&]<class To, class From>(To /*to*/, From /*from*/) {
        if constexpr (is_real(To::type) && is_real(From::type) && To::type != From::type) {
          take(Writer<Isa, ConvertVector<Isa, To::type, From::type>>{});
        }
      });
    }
  }
  return kernel;
}

}  // namespace restride::detail::cpu
