// A batch's kernel for any strides. A team takes a task from the table, and each thread works out
// the offsets of its own words.
#include "gpu/common/team.hpp"
#include "gpu/planner/kernels.hpp"

namespace restride::detail {
namespace {

using Digits = decltype(ChunkRecord<AnyCopy>::digits);

template <class Op>
constexpr int chunk_words = words_in_flight(Op::form, Op::inputs * sizeof(typename Op::Src));

/// Every `step`th word of a part, from `first` on.
struct Strand {
  int first;
  int step;
  int end;
  bool prefetches;
};

/// With each batch of loads issued before the first of its stores.
template <class Op>
RESTRIDE_FUNCTION void move(const Op& op, const Digits& digits, const Part& part, Strand strand) {
  using Src = typename Op::Src;
  constexpr int count = chunk_words<Op>;
  RESTRIDE_NO_UNROLL
  for (; strand.first < strand.end; strand.first += count * strand.step) {
    const auto exists = [&](int k) {
      return k == 0 || strand.first + k * strand.step < strand.end;
    };
    int indices[count];
    Offsets<int, max_operands> at[count];
    RESTRIDE_UNROLL
    for (int k = 0; k < count; ++k) indices[k] = strand.first + (exists(k) ? k * strand.step : 0);
    digits.decode(indices, at);
    Src x[count] = {};
    Src y[count] = {};
    RESTRIDE_UNROLL
    for (int k = 0; k < count; ++k) {
      if (has_source<Op> && exists(k))
        x[k] = load<Src>(part.at[src_operand] + at[k].of[src_operand]);
      if (has_addend<Op> && exists(k))
        y[k] = load<Src>(part.at[addend_operand] + at[k].of[addend_operand]);
    }
    // A sector that is written in part must be read first, which can start now.
    if (strand.prefetches) {
      RESTRIDE_UNROLL
      for (int k = 0; k < count; ++k) prefetch_line(part.at[dst_operand] + at[k].of[dst_operand]);
    }
    typename Op::Dst results[count] = {};
    with_function(op, [&](const auto& function) {
      RESTRIDE_UNROLL
      for (int k = 0; k < count; ++k) results[k] = function(x[k], y[k]);
    });
    RESTRIDE_UNROLL
    for (int k = 0; k < count; ++k) {
      if (exists(k)) store(part.at[dst_operand] + at[k].of[dst_operand], results[k]);
    }
  }
}

RESTRIDE_FUNCTION void move(const AnyCopy& op, const Digits& digits, const Part& part,
                            Strand strand) {
  if (op.word == 16) return move(Copy<16>{}, digits, part, strand);
  if (op.word == 8) return move(Copy<8>{}, digits, part, strand);
  if (op.word == 4) return move(Copy<4>{}, digits, part, strand);
  if (op.word == 2) return move(Copy<2>{}, digits, part, strand);
  move(Copy<1>{}, digits, part, strand);
}

RESTRIDE_FUNCTION void move(const General& op, const Digits& digits, const Part& part,
                            Strand strand) {
  RESTRIDE_NO_UNROLL
  for (int index = strand.first; index < strand.end; index += strand.step) {
    const auto at = digits.decode(index);
    op.move(part.at[dst_operand] + at.of[dst_operand], part.at[src_operand] + at.of[src_operand],
            part.at[addend_operand] + at.of[addend_operand]);
  }
}

/// The first teams ask for the whole table at once. Otherwise each would wait for memory three
/// times before its first word.
template <class Team>
RESTRIDE_FUNCTION void prefetch_table(const Team& team, int group, const Table& table) {
  constexpr int most_teams = 512;
  if (group >= most_teams) return;
  team.each([&](int thread) {
    const std::int64_t at = std::int64_t{group * team.size + thread} * sector_bytes;
    if (at < table.bytes) prefetch_line(table.records + at);
  });
}

template <class Op>
struct ChunkKernel {
  static constexpr bool uses_scratch = false;
  static constexpr int resident_threads = 1024;

  Table table;

  RESTRIDE_FUNCTION void take(const Task& task, int thread, int team_size) const {
    constexpr std::uint32_t field = 0xff;
    int number = task.part;
    Strand strand{task.first + thread, team_size, task.end, false};
    // The product has the sum of the bytes in its top one.
    const auto width = static_cast<int>(task.widths * 0x01010101U >> 24U);
    if (task.widths != Task::alone) {
      const int rows = team_size / width;
      const int row = thread / width;
      if (row >= rows) return;
      int column = thread - row * width;
      std::uint32_t widths = task.widths;
      for (; column >= static_cast<int>(widths & field); widths >>= 8U, ++number)
        column -= widths & field;
      const auto own = static_cast<int>(widths & field);
      strand = {(task.first + row) * own + column, rows * own, task.end * own, false};
    }
    const Part part = table.part(number);
    const auto& record = *reinterpret_cast<const ChunkRecord<Op>*>(table.record_of(part));
    strand.prefetches = width <= record.widest_with_gaps;
    move(record.op, record.digits, part, strand);
  }

  template <class Team>
  RESTRIDE_FUNCTION void operator()(const Team& team, int group) const {
    if (table.tasks == nullptr) return;
    prefetch_table(team, group, table);
    Task task = table.tasks[group];
    int next = 0;
    int end = 0;
    if (task.widths == Task::in_turn) {
      next = task.first;
      end = task.end;
      task = table.tasks[next++];
    }
    while (true) {
      team.each([&](int thread) { take(task, thread, team.size); });
      if (next == end) return;
      task = table.tasks[next++];
      team.barrier();
    }
  }
};

}  // namespace

void launch_chunks(const Work& work, const Table& table) {
  visit_chunk_operation(work.problem, work.scalars, [&]<class Op>(const Op& /*op*/) {
    launch_teams(work.exec, "restride::batch", work.grid, ChunkKernel<Op>{table});
  });
}

}  // namespace restride::detail
