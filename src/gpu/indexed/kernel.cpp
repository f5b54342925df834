#include "gpu/common/team.hpp"
#include "gpu/planner/kernels.hpp"
#include "ops/visit.hpp"

namespace restride::detail {
namespace {

using Variant = Indexed::Variant;

template <class Op>
constexpr int most_words = most_words_per_thread(sizeof(typename Op::Dst), sizeof(typename Op::Src),
                                                 has_addend<Op>);

/// Narrow words keep few bytes in flight, so a plain add of them needs every thread.
template <class Op>
constexpr bool wants_every_thread = false;
template <Dtype Type>
constexpr bool wants_every_thread<Add<Type>> = bytes_of<Type> <= 4;

template <class Op, Variant How>
struct IndexedKernel {
  static constexpr bool uses_scratch = false;
  static constexpr int resident_threads = wants_every_thread<Op> ? 2048 : 1024;
  static constexpr int most_digits = Indexed::most_digits(How);
  static constexpr int usual_digits = 9;  ///< An order cuts some axes into several.

  // The host takes 0.15 us longer over 500 more bytes of arguments.
  using Digits = std::conditional_t<How == Variant::brief, Radix<int, max_operands, most_digits>,
                                    Radix<std::int64_t, Indexed::places + 1, most_digits>>;

  // A short call waits for each line of its arguments that it reads, so those in use come first.
  std::byte* dst;
  const std::byte* a;
  const std::byte* b;
  int threads;
  Op op;
  Digits digits;
  Indexed::OwnWords words;

  /// Moves the first `valid` of its words, with every load issued before the first store.
  template <int Count>
  RESTRIDE_FUNCTION void move(std::byte* to, const std::byte* x_at, const std::byte* y_at,
                              int valid) const {
    using Src = typename Op::Src;
    const auto exists = [&](int k) { return k == 0 || k < valid; };
    const auto offset = [&](std::int64_t k, int operand) { return k * words.step[operand]; };
    Src x[Count] = {};
    Src y[Count] = {};
    RESTRIDE_UNROLL
    for (int k = 0; k < Count; ++k) {
      if (has_source<Op> && exists(k)) x[k] = load<Src>(x_at + offset(k, src_operand));
      if (has_addend<Op> && exists(k)) y[k] = load<Src>(y_at + offset(k, addend_operand));
    }
    // A sector that is written in part must be read first, which can start now.
    if (Count > 1 && words.prefetches) {
      RESTRIDE_UNROLL
      for (int k = 0; k < Count; ++k) {
        if (exists(k)) prefetch_line(to + offset(k, dst_operand));
      }
    }
    typename Op::Dst results[Count] = {};
    with_function(op, [&](const auto& function) {
      RESTRIDE_UNROLL
      for (int k = 0; k < Count; ++k) results[k] = function(x[k], y[k]);
    });
    RESTRIDE_UNROLL
    for (int k = 0; k < Count; ++k) {
      if (exists(k)) store(to + offset(k, dst_operand), results[k]);
    }
  }

  template <class Team>
  RESTRIDE_FUNCTION void operator()(const Team& team, int group) const {
    team.each([&](int thread) {
      const int index = group * team.size + thread;
      if (index >= threads) return;
      const auto at = digits.template decode<usual_digits>(index);
      [[maybe_unused]] int left = 1;
      if constexpr (How != Variant::brief) {
        const std::int64_t places = at.of[Indexed::places] + words.bias;
        left = words.extent - (static_cast<int>(places) & words.own_field);
        if (left <= 0 || (places & words.ends) != 0) return;
      }
      std::byte* to = dst + at.of[dst_operand];
      const std::byte* x = a + at.of[src_operand];
      const std::byte* y = b + at.of[addend_operand];
      if constexpr (How == Variant::general) {
        op.move(to, x, y);
      } else if constexpr (How == Variant::brief) {
        move<1>(to, x, y, 1);
      } else {
        constexpr int most = most_words<Op>;
        const int valid = least(words.count, words.spacing.divide(left - 1) + 1);
        // A packed operation does without this case, so that its types are compiled in only once.
        if constexpr (Op::form <= Form::plain) {
          if (valid == most) {
#ifdef __CUDA_ARCH__
            // Otherwise both cases share the first loads, and the others wait for those to arrive.
            asm volatile("" ::: "memory");
#endif
            return move<most>(to, x, y, most);
          }
        }
        move<most>(to, x, y, valid);
      }
    });
  }
};

template <Variant How, class Op>
void start(const Work& work, const Indexed& plan, const Op& op) {
  using Body = IndexedKernel<Op, How>;
  const Pointers& at = work.pointers;
  const Body body{at[0],        at[1], at[2],
                  plan.threads, op,    plan.digits.shrunk<typename Body::Digits>(),
                  plan.words};
  if constexpr (How == Variant::brief) {
    launch_range(work.exec, "restride::indexed", work.grid, body);
  } else {
    launch_teams(work.exec, "restride::indexed", work.grid, body);
  }
}

}  // namespace

void launch(const Work& work, const Indexed& plan) {
  if (plan.variant == Variant::general)
    return start<Variant::general>(work, plan, General(work.problem, work.scalars));
  visit_operation<Form::packed>(work.problem, work.scalars, [&](const auto& op) {
    if (plan.variant == Variant::brief) return start<Variant::brief>(work, plan, op);
    start<Variant::ordered>(work, plan, op);
  });
}

}  // namespace restride::detail
