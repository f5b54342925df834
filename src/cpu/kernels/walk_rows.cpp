// The two walks that follow the destination's order, row after row.
#include "cpu/kernels/walk.hpp"

namespace restride::detail::cpu {
namespace {

/// About what memory delivers to a core while one read is under way.
constexpr std::int64_t batch_bytes = 2048;
constexpr int max_batch_runs = 32;

/// A range of words, in order. A row is the Problem's first axis.
class RowCursor {
 public:
  RowCursor(const Job& job, Range words)
      : job_(job),
        row_(job.problem.axes[0]),
        left_(words.end - words.first),
        column_(words.first % row_.extent),
        odometer_(job.problem, axes_from(job.problem, 1), words.first / row_.extent) {}

  [[nodiscard]] bool done() const { return left_ == 0; }

  [[nodiscard]] Pointers position() const {
    return job_.pointers + odometer_.offset() + times(row_.stride, column_);
  }

  [[nodiscard]] std::int64_t words_in_row() const { return std::min(left_, row_.extent - column_); }

  /// The whole rows ahead that differ in the second axis alone.
  [[nodiscard]] std::int64_t whole_rows() const {
    return column_ > 0 ? 0 : std::min(odometer_.ahead(), left_ / row_.extent);
  }

  void skip_words(std::int64_t words) {
    left_ -= words;
    column_ += words;
    if (column_ == row_.extent) {
      column_ = 0;
      odometer_.advance();
    }
  }

  void skip_rows(std::int64_t rows) {
    left_ -= rows * row_.extent;
    odometer_.advance(rows);
  }

 private:
  const Job& job_;
  const Axis& row_;
  std::int64_t left_;
  std::int64_t column_;
  Odometer odometer_;
};

struct RunList {
  std::array<Run, max_batch_runs> runs;
  std::size_t count = 0;
  std::int64_t bytes = 0;

  void fill(RowCursor& cursor, int word) {
    count = 0;
    bytes = 0;
    while (!cursor.done() && count < runs.size() && bytes < batch_bytes) {
      const auto [dst, a, b] = cursor.position();
      const std::int64_t words = cursor.words_in_row();
      runs[count++] = {dst, a, b, words * word};
      bytes += words * word;
      cursor.skip_words(words);
    }
  }

  /// A line that a run fills in part can't be streamed. It has to be read first, and the stores
  /// behind it would wait for that.
  [[gnu::always_inline]] void prefetch_partial_lines() const {
    for (const Run& run : std::span(runs.data(), count)) {
      const std::byte* end = run.dst + run.bytes;
      if (line_offset(run.dst) != 0) __builtin_prefetch(run.dst, 1);
      if (line_offset(end) != 0) __builtin_prefetch(end - 1, 1);
    }
  }
};

bool has_gaps_between_rows(const Problem& problem) {
  return problem.rank > 1 &&
         problem.axes[1].stride[dst_operand] != problem.axes[0].extent * problem.dst_word;
}

}  // namespace

std::int64_t line_start(const Job& job, std::int64_t word) {
  const Axis& row = job.problem.axes[0];
  const std::int64_t column = word % row.extent;
  const std::int64_t stride = row.stride[dst_operand];
  const Odometer at(job.problem, axes_from(job.problem, 1), word / row.extent);
  const std::byte* dst = job.pointers[dst_operand] + at.offset()[dst_operand];
  return word - std::min(column, line_offset(dst + column * stride) / stride);
}

void walk_runs(const Job& job, Range range) {
  const Problem& problem = job.problem;
  const bool prefetch = job.blocking.prefetch;
  const bool repeats = problem.moves_bits() && problem.axes[0].stride[src_operand] == 0;
  const WriteKernel write =
      repeats ? job.kernels.write_repeated(problem.dst_word, job.streaming) : job.steps.write;
  const int word_shift = std::countr_zero(static_cast<unsigned>(problem.dst_word));
  WriteState state{job.steps, strided_kernel(problem)};
  if (problem.rank == 1) {
    // Small dense calls are the commonest, and a cursor would cost more than their work.
    const auto [dst, a, b] = job.pointers + times(problem.axes[0].stride, range.first);
    const Run run{dst, a, b, (range.end - range.first) * problem.dst_word};
    write({&run, 1}, state);
    return finish(job, state);
  }
  RowCursor cursor(job, range);
  const bool partial_lines = job.streaming && has_gaps_between_rows(problem);
  PrefetchList<256> ahead;
  std::array<RunList, 2> lists;
  RunList* now = lists.data();
  RunList* next = now + 1;
  for (now->fill(cursor, problem.dst_word); now->count > 0; std::swap(now, next)) {
    next->fill(cursor, problem.dst_word);
    if (partial_lines) next->prefetch_partial_lines();
    if (prefetch) {
      ahead.truncate(0);
      for (const Run& run : std::span(next->runs.data(), next->count)) {
        const std::int64_t words = run.bytes >> word_shift;
        if (problem.operation.inputs > 0)
          ahead.add(run.a, (repeats ? 1 : words) * problem.src_word);
        if (problem.operation.inputs > 1) ahead.add(run.b, words * problem.addend_word);
        if (!job.streaming && run.dst != run.a && run.dst != run.b) ahead.add(run.dst, run.bytes);
      }
      state.prefetcher = ahead.spread_over(now->bytes);
    }
    write({now->runs.data(), now->count}, state);
    state.prefetcher.finish();
  }
  finish(job, state);
}

void walk_strided(const Job& job, Range range) {
  // A short row makes a poor inner loop. Few enough rows to stay in cache are taken crosswise.
  constexpr std::int64_t short_row = 4;
  constexpr std::int64_t crosswise_rows = 32;
  const Problem& problem = job.problem;
  const StridedKernel strided = strided_kernel(problem);
  const Axis& row = problem.axes[0];
  const Strides& pitch = problem.axes[1].stride;
  for (RowCursor cursor(job, range); !cursor.done();) {
    std::int64_t rows = cursor.whole_rows();
    if (rows <= 1) {
      const std::int64_t words = cursor.words_in_row();
      strided(cursor.position(), {words, row.stride}, {}, job.steps);
      cursor.skip_words(words);
      continue;
    }
    if (row.extent <= short_row && pitch[dst_operand] <= line_bytes &&
        std::abs(pitch[src_operand]) <= line_bytes) {
      rows = std::min(rows, crosswise_rows);
      strided(cursor.position(), {rows, pitch}, row, job.steps);
    } else {
      strided(cursor.position(), row, {rows, pitch}, job.steps);
    }
    cursor.skip_rows(rows);
  }
}

}  // namespace restride::detail::cpu
