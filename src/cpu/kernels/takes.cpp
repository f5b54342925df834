// A thread turns a block of records into tables of offsets, which also tell it what to prefetch.
#include "cpu/kernels/takes.hpp"

#include <algorithm>
#include <atomic>
#include <limits>

#include "cpu/kernels/walk.hpp"

namespace restride::detail {
namespace {

using cpu::line_bytes;

constexpr std::int64_t block = cpu::Steps::chunk;
constexpr std::int64_t ahead = 32;  ///< The records by which prefetches lead.
constexpr std::int64_t prefetched_bytes = 4 * line_bytes;  ///< The hardware follows longer rows.

using Table = std::array<std::int64_t, block + ahead>;

/// An operand's share of a block.
struct Side {
  std::byte* start;
  const std::int64_t* offsets;
  bool prefetches;

  [[nodiscard]] std::byte* operator[](std::int64_t record) const { return start + offsets[record]; }
  void prefetch(std::int64_t record, std::int64_t at) const {
    if (prefetches) __builtin_prefetch((*this)[record + ahead] + at);
  }
};

using Sides = std::array<Side, max_operands>;

/// Moves one axis of each of so many records.
using Mover = void (*)(Sides sides, std::int64_t count, Axis inner, const cpu::Steps& steps);

/// Dense rows of `Piece` bytes or more. The last piece overlaps the one before.
template <int Piece>
void copy_rows(const Sides sides, const std::int64_t count, const Axis inner,
               const cpu::Steps& steps) {
  const Side dst = sides[dst_operand];
  const Side src = sides[src_operand];
  const std::int64_t bytes = inner.extent * steps.problem.dst_word;
  const std::int64_t last = bytes - Piece;
  const std::int64_t fetched = std::min(bytes, prefetched_bytes) - 1;
  for (std::int64_t k = 0; k < count; ++k) {
    for (const Side& side : {dst, src}) {
      side.prefetch(k, fetched);
      for (std::int64_t at = 0; side.prefetches && at < fetched; at += line_bytes)
        side.prefetch(k, at);
    }
    std::byte* const to = dst[k];
    const std::byte* const from = src[k];
    if (Piece == 2 * pack_bytes && bytes > 2 * Piece) {
      std::memcpy(to, from, bytes);
    } else {
      std::memcpy(to, from, Piece);
      std::memcpy(to + last, from + last, Piece);
    }
  }
}

/// A record at a time, or else a word of every record at a time.
template <class Op, bool ByRecords>
void move_words(const Sides sides, const std::int64_t count, const Axis inner,
                const cpu::Steps& steps) {
  Op op{};
  if constexpr (!has_source<Op>) op.value = steps.scalars.value;
  const Side dst = sides[dst_operand];
  const Side a = sides[src_operand];
  const Side b = sides[addend_operand];
  const bool prefetches = dst.prefetches || a.prefetches || b.prefetches;
  const auto [to_step, a_step, b_step] = inner.stride;
  for (std::int64_t i = 0; i < (ByRecords ? count : inner.extent); ++i) {
    for (std::int64_t j = 0; j < (ByRecords ? inner.extent : count); ++j) {
      const std::int64_t k = ByRecords ? i : j;
      const std::int64_t word = ByRecords ? j : i;
      if (prefetches) {
        dst.prefetch(k, word * to_step);
        if (has_source<Op>) a.prefetch(k, word * a_step);
        if (has_addend<Op>) b.prefetch(k, word * b_step);
      }
      typename Op::Src x{};
      typename Op::Src y{};
      if constexpr (has_source<Op>) std::memcpy(&x, a[k] + word * a_step, sizeof x);
      if constexpr (has_addend<Op>) std::memcpy(&y, b[k] + word * b_step, sizeof y);
      const auto result = apply_word(op, x, y);
      std::memcpy(dst[k] + word * to_step, &result, sizeof result);
    }
  }
}

/// Gathers a chunk of each input, and scatters the result.
void move_in_steps(const Sides sides, const std::int64_t count, const Axis inner,
                   const cpu::Steps& steps) {
  const Problem& problem = steps.problem;
  std::array<cpu::Steps::Buffer, max_operands> buffers;
  Table dense;
  const std::int64_t most_columns = std::min(inner.extent, block);
  for (std::int64_t i = 0; i < count; i += block / most_columns) {
    for (std::int64_t j = 0; j < inner.extent; j += most_columns) {
      const std::int64_t rows = std::min(block / most_columns, count - i);
      const std::int64_t columns = std::min(most_columns, inner.extent - j);
      const auto move = [&](int o) {
        const int word = problem.word(o);
        for (std::int64_t k = 0; k < rows; ++k) dense[k] = k * columns * word;
        const Side own{sides[o].start + j * inner.stride[o], sides[o].offsets + i,
                       sides[o].prefetches};
        const Side buffer{buffers[o].bytes.data(), dense.data(), false};
        with_word_size(word, [&](auto bytes) {
          constexpr Mover copy = move_words<Copy<bytes()>, true>;
          o == dst_operand ? copy({own, buffer}, rows, {columns, {inner.stride[o], word}}, steps)
                           : copy({buffer, own}, rows, {columns, {word, inner.stride[o]}}, steps);
        });
      };
      for (int o = src_operand; o < problem.operands(); ++o) move(o);
      steps.apply(buffers[0].bytes.data(), buffers[1].bytes.data(), buffers[2].bytes.data(),
                  rows * columns);
      move(dst_operand);
    }
  }
}

Mover mover_for(const Problem& record, const Records& records) {
  const std::int64_t bytes = record.axes[0].extent * record.dst_word;
  if (record.moves_bits() && record.dense_rows() && record.axes[0].extent > 1) {
    const auto piece = std::bit_floor<std::uint64_t>(std::min<std::int64_t>(bytes, 2 * pack_bytes));
    return with_constant<2, 4, 8, 16, 32>(static_cast<int>(piece),
                                          [](auto size) -> Mover { return copy_rows<size()>; });
  }
  Mover mover = move_in_steps;
  if (record.operation.form > Form::plain) return mover;
  const bool by_records = !records.run_fastest(record, dst_operand);
  visit_operation<Form::plain>(record, {}, [&]<class Op>(const Op& /*op*/) {
    mover = by_records ? move_words<Op, true> : move_words<Op, false>;
  });
  return mover;
}

/// The offsets of `count` records from `first` on.
void fill_table(Table& table, const Records& records, int operand, std::int64_t first,
                std::int64_t count) {
  const Lookup list = records.lists[operand];
  const std::int64_t stride = records.axes[0].stride[operand];
  if (records.rank > 1) {
    const auto place = [](const Lookup& own, std::int64_t k) {
      return static_cast<std::int64_t>(own.place(own.any_index(k)));
    };
    for (std::int64_t k = 0; k < count; ++k) table[k] = records.offset(operand, first + k, place);
  } else if (list.data == nullptr) {
    for (std::int64_t k = 0; k < count; ++k) table[k] = (first + k) * stride;
  } else {
    list.with_index_type([&](auto type) {
      for (std::int64_t k = 0; k < count; ++k)
        table[k] =
            static_cast<std::int64_t>(list.place(list.index<decltype(type)>(first + k))) * stride;
    });
  }
  std::fill_n(table.begin() + count, std::min(ahead, std::ssize(table) - count), table[count - 1]);
}

/// Calls `work(first, end)` for each thread's share.
template <class Work>
void share_out(const Executor& exec, int threads, std::int64_t count, std::int64_t bytes_each,
               const Work& work) {
  if (exec.on_device()) return work(0, count);
  const std::int64_t shares = std::clamp<std::int64_t>(
      count / ceil_div(cpu::this_cpu().thread_bytes, bytes_each), 1, threads);
  const std::int64_t share = ceil_div(count, shares);
  exec.for_blocks("restride::cpu", shares,
                  [&](std::int64_t k) { work(k * share, std::min(count, (k + 1) * share)); });
}

/// The least and the greatest of some indices, in a loop that has vectors where they are dense.
template <class Index>
std::pair<std::int64_t, std::int64_t> bounds_of(const Lookup& list, std::int64_t first,
                                                std::int64_t end) {
  Index low = list.index<Index>(0);
  Index high = low;
  const auto scan = [&](const std::int64_t step) {
    for (std::int64_t k = first; k < end; ++k) {
      const Index index = reinterpret_cast<const Index*>(list.data)[k * step];
      low = std::min(low, index);
      high = std::max(high, index);
    }
  };
  constexpr std::int64_t size = sizeof(Index);
  list.stride == size ? scan(1) : scan(list.stride / size);
  return {low, high};
}

}  // namespace

void check_range(const Executor& exec, int threads, const Lookup& list, std::int64_t count,
                 const char* name) {
  const auto is_bad = [&](std::int64_t index) { return list.place(index) >= list.extent; };
  std::atomic<bool> found = false;
  share_out(exec, threads, count, 1, [&](std::int64_t first, std::int64_t end) {
    list.with_index_type([&](auto type) {
      const auto [low, high] = bounds_of<decltype(type)>(list, first, end);
      if (is_bad(low) || is_bad(high)) found = true;
    });
  });
  for (std::int64_t k = 0; found && k < count; ++k) {
    if (is_bad(list.any_index(k))) refuse_index(list, k, name);
  }
}

void take_on_cpu(const Executor& exec, int threads, const Problem& record, const Records& records,
                 const Pointers& pointers, const Scalars& scalars) {
  const cpu::CpuModel& model = cpu::this_cpu();
  const cpu::Steps steps(record, scalars, cpu::kernels_for(model.isa), false);
  const Mover mover = mover_for(record, records);
  const AxisList outer = axes_from(record, 1);
  const bool misses = records.count * record.bytes() > model.private_cache;
  share_out(exec, threads, records.count, record.bytes(),
            [&](std::int64_t first, std::int64_t end) {
              std::array<Table, max_operands> tables;
              for (; first < end; first += block) {
                const std::int64_t count = std::min(block, end - first);
                for (int k = 0; k < record.operands(); ++k)
                  fill_table(tables[k], records, k, first, std::min(block + ahead, end - first));
                cpu::Odometer position(record, outer, 0);
                for (std::int64_t left = outer.extent; left > 0; --left, position.advance()) {
                  Sides sides{};
                  for (int k = 0; k < record.operands(); ++k) {
                    sides[k] = {pointers[k] + position.offset()[k], tables[k].data(),
                                misses && records.lists[k].data != nullptr};
                  }
                  mover(sides, count, record.axes[0], steps);
                }
              }
            });
}

}  // namespace restride::detail
