#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/team.hpp"
#include "ops/visit.hpp"

namespace restride::detail {
namespace {

using Walk = Indexed::Walk;

template <class Op, Walk How>
struct IndexedKernel {
  static constexpr bool uses_scratch = false;
  static constexpr int resident_threads = 1024;
  static constexpr int count = Indexed::words_per_thread(How);
  using Src = typename Op::Src;
  using Place = Offsets<std::int64_t, max_operands>;

  // A short call waits for each line of its arguments that it reads, so those in use come first.
  std::byte* dst;
  const std::byte* a;
  const std::byte* b;
  Indexed plan;

  /// Moves the first `valid` of `count` words, with every load issued before the first store.
  template <class Locate>
  RESTRIDE_FUNCTION void move(int valid, const Locate& offset) const {
    Src x[count] = {};
    Src y[count] = {};
    RESTRIDE_UNROLL
    for (int k = 0; k < count; ++k) {
      if (k >= valid) continue;
      x[k] = load<Src>(a + offset(k, src_operand));
      if constexpr (has_addend<Op>) y[k] = load<Src>(b + offset(k, addend_operand));
    }
    RESTRIDE_UNROLL
    for (int k = 0; k < count; ++k) {
      if (k < valid) store(dst + offset(k, dst_operand), apply<Op>(x[k], y[k]));
    }
  }

  template <class Locate>
  RESTRIDE_FUNCTION void move_from(int first, int step, const Locate& offset) const {
    if (first + (count - 1) * step < plan.words) {
      move(count, offset);
    } else {
      move(ceil_div(plan.words - first, step), offset);
    }
  }

  template <class Team>
  RESTRIDE_FUNCTION void operator()(const Team& team, int group) const {
    team.each([&](int thread) {
      const int first = group * team.size * count + thread;
      if (first >= plan.words) return;
      if constexpr (How == Walk::flat) {
        move_from(first, team.size, [&](int k, int operand) {
          return static_cast<std::uint32_t>(first + k * team.size) *
                 plan.axes.digits[0].weight[operand];
        });
      } else {
        int indices[count];
        Place places[count];
        RESTRIDE_UNROLL
        for (int k = 0; k < count; ++k) indices[k] = least(first + k * team.size, plan.words - 1);
        plan.axes.decode(indices, places);
        move_from(first, team.size, [&](int k, int operand) { return places[k].of[operand]; });
      }
    });
  }
};

}  // namespace

void launch(const Work& work, const Indexed& plan) {
  visit_operation(work.problem, [&](auto op) {
    with_constant<Walk::brief, Walk::nested, Walk::flat>(plan.walk, [&](auto walk) {
      const Pointers& at = work.pointers;
      const IndexedKernel<decltype(op), decltype(walk)::value> body{at[0], at[1], at[2], plan};
      if constexpr (decltype(walk)::value == Walk::brief) {
        launch_range(work.exec, "restride::indexed", work.grid, body);
      } else {
        launch_teams(work.exec, "restride::indexed", work.grid, body);
      }
    });
  });
}

}  // namespace restride::detail
