// A copy with one list reads it as it goes. Any other call turns a block of records into tables of
// offsets first.
#include "cpu/kernels/takes.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>

#include "cpu/kernels/walk.hpp"

namespace restride::detail {
namespace {

using cpu::line_bytes;

constexpr std::int64_t block = cpu::Steps::chunk;
constexpr std::int64_t ahead = 32;  ///< The records by which prefetches lead.
constexpr std::int64_t prefetched_bytes = 4 * line_bytes;  ///< The hardware follows longer rows.

using Table = std::array<std::int64_t, block>;

// Three ways to find an operand's record.

struct Stepped {
  std::byte* start;
  std::int64_t stride;

  std::byte* operator[](std::int64_t record) const { return start + record * stride; }
};

template <class Index>
struct Listed {
  Stepped whole;
  Lookup list;
  std::int64_t prefetching = 0;  ///< The records before this one prefetch a later one,
  std::int64_t last_byte = 0;    ///< up to here.

  std::byte* operator[](std::int64_t record) const {
    if (record < prefetching) {
      const std::byte* const later = find(record + ahead);
      for (std::int64_t at = 0; at < last_byte; at += line_bytes) __builtin_prefetch(later + at);
      __builtin_prefetch(later + last_byte);
    }
    return find(record);
  }

  [[nodiscard]] std::byte* find(std::int64_t record) const {
    return whole[static_cast<std::int64_t>(list.place(list.index<Index>(record)))];
  }
};

struct Tabled {
  std::byte* start;
  const std::int64_t* offsets;

  std::byte* operator[](std::int64_t record) const { return start + offsets[record]; }
};

/// One axis of each of some records.
struct Portion {
  Pointers start;
  Axis inner;
  std::int64_t first;
  std::int64_t end;
  const Records& records;
  const cpu::Steps& steps;
  bool prefetches;  ///< The source's records.
};

template <class Op, class To, class A, class B>
void move_words(const Op op, const To dst, const A a, const B b, const Axis inner,
                const std::int64_t first, const std::int64_t end) {
  for (std::int64_t k = first; k < end; ++k) {
    std::byte* to = dst[k];
    const std::byte* x_at = has_source<Op> ? a[k] : nullptr;
    const std::byte* y_at = has_addend<Op> ? b[k] : nullptr;
    // With a load of its own for each field, a Zen 5 follows a struct of arrays twice as fast.
#pragma GCC unroll 8
    for (std::int64_t j = 0; j < inner.extent; ++j) {
      typename Op::Src x{};
      typename Op::Src y{};
      if constexpr (has_source<Op>) std::memcpy(&x, x_at + j * inner.stride[1], sizeof x);
      if constexpr (has_addend<Op>) std::memcpy(&y, y_at + j * inner.stride[2], sizeof y);
      const auto result = apply_word(op, x, y);
      std::memcpy(to + j * inner.stride[0], &result, sizeof result);
    }
  }
}

/// Dense rows of `Piece` bytes or more. The last piece overlaps the one before.
template <int Piece, class To, class From>
void copy_rows(const To dst, const From src, const Portion& portion) {
  const std::int64_t bytes = portion.inner.extent * portion.steps.problem.dst_word;
  const std::int64_t last = bytes - Piece;
  const std::int64_t end = portion.end;
  for (std::int64_t k = portion.first; k < end; ++k) {
    std::byte* const to = dst[k];
    const std::byte* const from = src[k];
    if (Piece == 2 * pack_bytes && last > Piece) {
      std::memcpy(to, from, bytes);
    } else {
      std::memcpy(to, from, Piece);
      std::memcpy(to + last, from + last, Piece);
    }
  }
}

template <class To, class From>
void copy_between(const To& dst, const From& src, const Portion& portion) {
  const Problem& record = portion.steps.problem;
  if (record.dense_rows() || portion.inner.extent == 1) {
    const auto piece = std::bit_floor<std::uint64_t>(
        std::min<std::int64_t>(portion.inner.extent * record.dst_word, 2 * pack_bytes));
    return with_constant<1, 2, 4, 8, 16, 32>(
        static_cast<int>(piece), [&](auto size) { copy_rows<size()>(dst, src, portion); });
  }
  with_word_size(record.dst_word, [&](auto bytes) {
    move_words(Copy<bytes()>{}, dst, src, src, portion.inner, portion.first, portion.end);
  });
}

void copy_directly(const Portion& portion) {
  const Records& records = portion.records;
  const Stepped dst{portion.start[dst_operand], records.axes[0].stride[dst_operand]};
  const Stepped src{portion.start[src_operand], records.axes[0].stride[src_operand]};
  const Lookup& list = records.lists[records.scatters() ? dst_operand : src_operand];
  const int word = portion.steps.problem.src_word;
  const bool dense = portion.inner.extent == 1 || portion.inner.stride[src_operand] == word;
  const std::int64_t prefetching = portion.prefetches && dense ? records.count - ahead : 0;
  const std::int64_t last_byte = std::min(portion.inner.extent * word, prefetched_bytes) - 1;
  list.with_index_type([&]<class Index>(Index /*type*/) {
    records.scatters()
        ? copy_between(Listed<Index>{dst, list}, src, portion)
        : copy_between(dst, Listed<Index>{src, list, prefetching, last_byte}, portion);
  });
}

/// Gathers a chunk of each input, and scatters the result.
void move_in_steps(const std::array<Tabled, max_operands>& sides, const Portion& portion) {
  const Problem& problem = portion.steps.problem;
  const Axis& inner = portion.inner;
  const std::int64_t count = portion.end - portion.first;
  std::array<cpu::Steps::Buffer, max_operands> buffers;
  const std::int64_t most_columns = std::min(inner.extent, block);
  for (std::int64_t i = 0; i < count; i += block / most_columns) {
    for (std::int64_t j = 0; j < inner.extent; j += most_columns) {
      const std::int64_t rows = std::min(block / most_columns, count - i);
      const std::int64_t columns = std::min(most_columns, inner.extent - j);
      const auto move = [&](int o) {
        const int word = problem.word(o);
        const Tabled own{sides[o].start + j * inner.stride[o], sides[o].offsets + i};
        const Stepped buffer{buffers[o].bytes.data(), columns * word};
        with_word_size(word, [&](auto bytes) {
          const Copy<bytes()> copy;
          o == dst_operand
              ? move_words(copy, own, buffer, buffer, {columns, {inner.stride[o], word}}, 0, rows)
              : move_words(copy, buffer, own, own, {columns, {word, inner.stride[o]}}, 0, rows);
        });
      };
      for (int o = src_operand; o < problem.operands(); ++o) move(o);
      portion.steps.apply(buffers[0].bytes.data(), buffers[1].bytes.data(), buffers[2].bytes.data(),
                          rows * columns);
      move(dst_operand);
    }
  }
}

void move_by_tables(const Portion& portion) {
  const Problem& record = portion.steps.problem;
  const std::int64_t count = portion.end - portion.first;
  const auto place = [](const Lookup& list, std::int64_t k) {
    return static_cast<std::int64_t>(list.place(list.any_index(k)));
  };
  std::array<Table, max_operands> tables;
  std::array<Tabled, max_operands> sides{};
  for (int o = 0; o < record.operands(); ++o) {
    for (std::int64_t k = 0; k < count; ++k)
      tables[o][k] = portion.records.offset(o, portion.first + k, place);
    sides[o] = {portion.start[o], tables[o].data()};
  }
  if (record.operation.form > Form::plain) return move_in_steps(sides, portion);
  visit_operation<Form::plain>(record, portion.steps.scalars, [&](const auto& op) {
    move_words(op, sides[0], sides[1], sides[2], portion.inner, 0, count);
  });
}

/// Whether neighbours in a list lie far apart, to judge by two.
bool jumps(const Lookup& list, std::int64_t count) {
  if (list.data == nullptr || count < block) return false;
  const auto index = [&](int n) { return list.any_index(count / 2 + n); };
  return std::max(std::abs(index(1) - index(0)), std::abs(index(2) - index(0))) > 4 * block;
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

/// Whether these indices are in range, in a loop that has vectors where they are dense.
template <class Index>
bool in_range(const Lookup& list, std::int64_t first, std::int64_t end) {
  using Limits = std::numeric_limits<Index>;
  using Bits = std::make_unsigned_t<Index>;
  const std::int64_t low = std::max<std::int64_t>(list.first - list.wrap, Limits::min());
  const std::int64_t high = std::min<std::int64_t>(
      list.first + static_cast<std::int64_t>(list.extent) - 1, Limits::max());
  const auto start = static_cast<Bits>(low);
  const auto most = static_cast<Bits>(high - low);
  Bits bad = high < low ? 1 : 0;
  const auto scan = [&](const std::int64_t step) {
    for (std::int64_t k = first; k < end; ++k)
      bad |= reinterpret_cast<const Bits*>(list.data)[k * step] - start > most ? ~Bits{0} : 0;
  };
  constexpr std::int64_t size = sizeof(Index);
  list.stride == size ? scan(1) : scan(list.stride / size);
  return bad == 0;
}

}  // namespace

void check_range(const Executor& exec, int threads, const Lookup& list, std::int64_t count,
                 const char* name) {
  std::atomic<bool> found = false;
  share_out(exec, threads, count, 1, [&](std::int64_t first, std::int64_t end) {
    list.with_index_type([&](auto type) {
      if (!in_range<decltype(type)>(list, first, end)) found = true;
    });
  });
  for (std::int64_t k = 0; found && k < count; ++k) {
    if (list.place(list.any_index(k)) >= list.extent) refuse_index(list, k, name);
  }
}

void take_on_cpu(const Executor& exec, int threads, const Problem& record, const Records& records,
                 const Pointers& pointers, const Scalars& scalars) {
  const cpu::CpuModel& model = cpu::this_cpu();
  const cpu::Steps steps(record, scalars, cpu::kernels_for(model.isa), false);
  const bool gathers = records.lists[src_operand].data != nullptr;
  const bool direct = record.moves_bits() && records.rank == 1 && gathers != records.scatters();
  const bool scattered = direct && records.count * record.bytes() > model.private_cache &&
                         jumps(records.lists[gathers ? src_operand : dst_operand], records.count);
  // The cache may hold one field of a struct of arrays, where it can't hold them all.
  const bool by_fields = scattered && record.axes[0].extent > 1 &&
                         records.run_fastest(record, dst_operand) &&
                         records.run_fastest(record, src_operand);
  const Axis inner = by_fields ? Axis{} : record.axes[0];
  const AxisList outer = axes_from(record, by_fields ? 0 : 1);
  const std::int64_t most = by_fields || (direct && outer.extent == 1) ? records.count : block;
  share_out(
      exec, threads, records.count, record.bytes(), [&](std::int64_t first, std::int64_t end) {
        for (; first < end; first += most) {
          cpu::Odometer position(record, outer, 0);
          for (std::int64_t left = outer.extent; left > 0; --left, position.advance()) {
            (direct ? copy_directly : move_by_tables)({cpu::operator+(pointers, position.offset()),
                                                       inner, first, std::min(end, first + most),
                                                       records, steps, scattered && gathers});
          }
        }
      });
}

}  // namespace restride::detail
