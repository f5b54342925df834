#include "gpu/common/fetch.hpp"
#include "gpu/common/team.hpp"
#include "gpu/planner/kernels.hpp"
#include "ops/visit.hpp"

namespace restride::detail {
namespace {

/// The first `bytes` of one pack and the rest of another.
RESTRIDE_FUNCTION Pack splice(const Pack& first, const Pack& second, int bytes) {
  Pack result;
  RESTRIDE_UNROLL
  for (int k = 0; k < Pack::size; ++k) {
    const int kept = least(4, bytes > 4 * k ? bytes - 4 * k : 0);
    const auto mask = static_cast<std::uint32_t>(~std::uint64_t{0} << (8 * kept));
    result.at[k] = (first.at[k] & ~mask) | (second.at[k] & mask);
  }
  return result;
}

template <class Op>
struct RowsKernel {
  static constexpr bool uses_scratch = false;
  static constexpr int resident_threads = 1024;
  static constexpr int count = Rows::packs_per_thread;
  static constexpr int width = pack_words<Op>;
  static constexpr int src_word = sizeof(typename Op::Src);
  static constexpr int dst_word = sizeof(typename Op::Dst);
  static constexpr bool joins = Op::form == Form::bits;

  Rows plan;
  std::byte* dst;
  Source a;
  Source b;
  Op op;

  /// One aligned pack of the destination, which may hang over an end of its run.
  struct Item {
    std::int64_t offset = 0;
    int first = 0;      ///< Its first word's place in the run.
    int split = width;  ///< How many of its words come before the next row.
    Fetch<typename Op::Src, width> x;
    Fetch<typename Op::Src, width> y;  ///< From the addend, or from the next row.
  };

  [[nodiscard]] RESTRIDE_FUNCTION bool touches_run(const Item& item) const {
    return item.first > -width && item.first < plan.run_words;
  }

  RESTRIDE_FUNCTION void start(Item& item, int pack) const {
    item.first = plan.run_words;
    if (pack >= plan.packs) return;
    const int place = plan.packs_per_run.take(pack);
    const auto run = plan.runs.decode(pack);
    item.first = place * width - low_bits(dst + run.of[dst_operand], plan.window) / dst_word;
    item.offset = run.of[dst_operand] + std::int64_t{item.first} * dst_word;
    if (!has_source<Op> || !touches_run(item)) return;

    int column = item.first;
    std::int64_t from = run.of[src_operand];
    if constexpr (joins) {
      const int row = plan.row_words.divide(item.first > 0 ? item.first : 0);
      column -= row * plan.row_words.value();
      const int left = plan.row_words.value() - column;
      if (width > 1 && plan.straddles && left < width && item.first + left < plan.run_words) {
        item.split = left;
        item.y.start(a, from + plan.rows.decode(row + 1).of[0] - left * src_word, false);
      }
      from += plan.rows.decode(row).of[0];
    }
    const std::int64_t along = std::int64_t{column} * src_word;
    item.x.start(a, from + along, plan.aligned[src_operand]);
    if constexpr (has_addend<Op>) {
      item.y.start(b, run.of[addend_operand] + along, plan.aligned[addend_operand]);
    }
  }

  RESTRIDE_FUNCTION void finish(const Item& item) const {
    if (!touches_run(item)) return;
    Pack result = apply_pack(op, item.x.finish(), item.y.finish());
    if constexpr (joins && width > 1) {
      if (item.split < width) result = splice(result, item.y.finish(), item.split * dst_word);
    }
    if (item.first >= 0 && item.first + width <= plan.run_words) {
      store(dst + item.offset, result);
      return;
    }
    RESTRIDE_UNROLL
    for (int k = 0; k < width; ++k) {
      if (item.first + k < 0 || item.first + k >= plan.run_words) continue;
      store(dst + (item.offset + k * dst_word), get<typename Op::Dst>(result, k));
    }
  }

  template <class Team>
  RESTRIDE_FUNCTION void operator()(const Team& team, int group) const {
    team.each([&](int thread) {
      Item items[count];
      RESTRIDE_UNROLL
      for (int k = 0; k < count; ++k) start(items[k], (group * count + k) * team.size + thread);
      RESTRIDE_UNROLL
      for (int k = 0; k < count; ++k) finish(items[k]);
    });
  }
};

}  // namespace

void launch(const Work& work, const Rows& plan) {
  visit_operation<Form::packed>(work.problem, work.scalars, [&](auto op) {
    launch_teams(
        work.exec, "restride::rows", work.grid,
        RowsKernel<decltype(op)>{plan, work.pointers[dst_operand],
                                 source_of(work.problem, work.pointers, src_operand),
                                 source_of(work.problem, work.pointers, addend_operand), op});
  });
}

}  // namespace restride::detail
