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
  static constexpr int most_axes = Indexed::most_axes(How);
  using Place = Offsets<std::int64_t, max_operands>;

  // A short call waits for each line of its arguments that it reads, so those in use come first.
  std::byte* dst;
  const std::byte* a;
  const std::byte* b;
  int words;
  Op op;
  Radix<std::int64_t, max_operands, most_axes> axes;

  /// Moves the first `valid` of `count` words, with every load issued before the first store.
  template <class Locate>
  RESTRIDE_FUNCTION void move([[maybe_unused]] int valid, const Locate& offset) const {
    if constexpr (How == Walk::general) {
      op.move(dst + offset(0, dst_operand), a + offset(0, src_operand),
              b + offset(0, addend_operand));
    } else {
      using Src = typename Op::Src;
      Src x[count] = {};
      Src y[count] = {};
      RESTRIDE_UNROLL
      for (int k = 0; k < count; ++k) {
        if (k >= valid) continue;
        if constexpr (has_source<Op>) x[k] = load<Src>(a + offset(k, src_operand));
        if constexpr (has_addend<Op>) y[k] = load<Src>(b + offset(k, addend_operand));
      }
      typename Op::Dst results[count] = {};
      with_function(op, [&](const auto& function) {
        RESTRIDE_UNROLL
        for (int k = 0; k < count; ++k) results[k] = function(x[k], y[k]);
      });
      RESTRIDE_UNROLL
      for (int k = 0; k < count; ++k) {
        if (k < valid) store(dst + offset(k, dst_operand), results[k]);
      }
    }
  }

  template <class Locate>
  RESTRIDE_FUNCTION void move_from(int first, int step, const Locate& offset) const {
    if constexpr (count == 1) {
      move(count, offset);
    } else if (Op::form <= Form::plain && first + (count - 1) * step < words) {
      move(count, offset);
    } else {
      // Without the case above, the types of a packed operation are compiled in only once.
      int valid = 0;
      RESTRIDE_UNROLL
      for (int k = 0; k < count; ++k) valid += first + k * step < words ? 1 : 0;
      move(valid, offset);
    }
  }

  template <class Team>
  RESTRIDE_FUNCTION void operator()(const Team& team, int group) const {
    team.each([&](int thread) {
      const int first = group * team.size * count + thread;
      if (first >= words) return;
      if constexpr (How == Walk::flat) {
        move_from(first, team.size, [&](int k, int operand) {
          return static_cast<std::uint32_t>(first + k * team.size) * axes.digits[0].weight[operand];
        });
      } else {
        int indices[count];
        Place places[count];
        RESTRIDE_UNROLL
        for (int k = 0; k < count; ++k) indices[k] = least(first + k * team.size, words - 1);
        axes.decode(indices, places);
        move_from(first, team.size, [&](int k, int operand) { return places[k].of[operand]; });
      }
    });
  }
};

template <Walk How, class Op>
void start(const Work& work, const Indexed& plan, const Op& op) {
  using Body = IndexedKernel<Op, How>;
  const Pointers& at = work.pointers;
  const Body body{at[0], at[1], at[2], plan.words, op, plan.axes.shrunk<Body::most_axes>()};
  if constexpr (How == Walk::brief) {
    launch_range(work.exec, "restride::indexed", work.grid, body);
  } else {
    launch_teams(work.exec, "restride::indexed", work.grid, body);
  }
}

}  // namespace

void launch(const Work& work, const Indexed& plan) {
  visit_operation<Form::general>(work.problem, work.scalars, [&]<class Op>(const Op& op) {
    if constexpr (Op::form == Form::general) {
      start<Walk::general>(work, plan, op);
    } else {
      with_constant<Walk::brief, Walk::nested, Walk::flat>(
          plan.walk, [&](auto walk) { start<decltype(walk)::value>(work, plan, op); });
    }
  });
}

}  // namespace restride::detail
