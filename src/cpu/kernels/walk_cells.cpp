// The walk for copies of short rows between gaps, such as a grid's faces.
//
// Stores leave a core in order, so those that wait for memory hold up all others, even a cursor's.
// Three loops in registers leave the queue to the data.
#include "cpu/kernels/walk.hpp"

namespace restride::detail::cpu {
namespace {

/// A row has `bytes`, which is `Piece` or more. Its last piece overlaps the one before.
template <int Piece>
void copy_planes(std::byte* dst, const std::byte* src, const std::int64_t bytes, const Axis rows,
                 const Axis planes, const bool prefetch) {
  constexpr std::int64_t rows_ahead = 24;
  const Strides ahead = rows.extent > rows_ahead
                            ? times(rows.stride, rows_ahead)
                            : times(planes.stride, ceil_div(rows_ahead, rows.extent));
  const std::int64_t last = bytes - Piece;
  for (std::int64_t plane = 0; plane < planes.extent; ++plane) {
    for (std::int64_t row = 0; row < rows.extent; ++row) {
      std::byte* to = dst + plane * planes.stride[0] + row * rows.stride[0];
      const std::byte* from = src + plane * planes.stride[1] + row * rows.stride[1];
      for (std::int64_t at = bytes - 1; prefetch && at > -line_bytes / 2; at -= line_bytes) {
        __builtin_prefetch(to + ahead[0] + std::max<std::int64_t>(at, 0), 1);
        __builtin_prefetch(from + ahead[1] + std::max<std::int64_t>(at, 0));
      }
      if constexpr (Piece == lane_bytes) {
        // The C library's vectors are wider, so fewer stores wait for each line.
        if (bytes >= 2 * line_bytes) {
          std::memcpy(to, from, bytes);
          continue;
        }
        for (std::int64_t at = 0; at < last; at += Piece) std::memcpy(to + at, from + at, Piece);
      } else {
        if (last > 0) std::memcpy(to, from, Piece);
      }
      std::memcpy(to + last, from + last, Piece);
    }
  }
}

}  // namespace

void walk_cells(const Job& job, Range words) {
  const Problem& problem = job.problem;
  const int first = problem.dense_rows() ? 1 : 0;
  const std::int64_t row_words = first > 0 ? problem.axes[0].extent : 1;
  const std::int64_t bytes = row_words * problem.dst_word;
  const Axis& rows = problem.axes[first];
  const AxisList outer = axes_from(problem, first + 1);
  const Strides pitch = outer.rank > 0 ? problem.axes[first + 1].stride : Strides{};
  const auto copy = [&](const Pointers& at, std::int64_t size, std::int64_t count,
                        std::int64_t planes) {
    const auto piece = std::bit_floor<std::uint64_t>(std::min<std::int64_t>(size, lane_bytes));
    with_word_size(static_cast<int>(piece), [&](auto constant) {
      copy_planes<constant()>(at[0], at[1], size, {count, rows.stride}, {planes, pitch},
                              job.blocking.prefetch);
    });
  };

  // Part of a row, the rest of its plane, whole planes, and the same again at the end.
  const std::int64_t plane_words = row_words * rows.extent;
  Odometer plane(problem, outer, words.first / plane_words);
  std::int64_t within = words.first % plane_words;
  for (std::int64_t left = words.end - words.first; left > 0;) {
    const Pointers start = job.pointers + plane.offset();
    if (within == 0 && left >= plane_words) {
      const std::int64_t planes = std::min(plane.ahead(), left / plane_words);
      copy(start, bytes, rows.extent, planes);
      plane.advance(planes);
      left -= planes * plane_words;
      continue;
    }
    const std::int64_t column = within % row_words;
    const Pointers at =
        start + times(rows.stride, within / row_words) + times(problem.axes[0].stride, column);
    const std::int64_t length = std::min(left, row_words - column);
    const std::int64_t count =
        length < row_words ? 1 : std::min(left, plane_words - within) / row_words;
    copy(at, length * problem.dst_word, count, 1);
    left -= count * length;
    within = (within + count * length) % plane_words;
    if (within == 0) plane.advance();
  }
}

}  // namespace restride::detail::cpu
