#include "gpu/common/team.hpp"
#include "gpu/planner/kernels.hpp"
#include "ops/visit.hpp"

namespace restride::detail {
namespace {

template <class Op>
struct ContiguousKernel {
  static constexpr bool uses_scratch = false;
  static constexpr int resident_threads = Op::form == Form::packed ? 1024 : 2048;
  using W = typename Op::Dst;

  Contiguous plan;
  std::byte* dst;
  const std::byte* a;
  const std::byte* b;
  Op op;

  template <class T>
  RESTRIDE_FUNCTION void move(std::size_t offset) const {
    const T x = has_source<Op> ? load<T>(a + offset) : T{};
    const T y = has_addend<Op> ? load<T>(b + offset) : x;
    if constexpr (std::is_same_v<T, Pack>) {
      store(dst + offset, apply_pack(op, x, y));
    } else {
      store(dst + offset, apply_word(op, x, y));
    }
  }

  template <class Team>
  RESTRIDE_FUNCTION void operator()(const Team& team, int group) const {
    team.each([&](int thread) {
      const std::size_t head = plan.head * sizeof(W);
      const int pack = group * team.size + thread;
      if (pack < plan.packs) move<Pack>(head + pack * sizeof(Pack));
      if (group > 0) return;
      RESTRIDE_NO_UNROLL
      for (int k = thread; k < plan.head + plan.tail; k += team.size) {
        move<W>(k * sizeof(W) + (k < plan.head ? 0 : plan.packs * sizeof(Pack)));
      }
    });
  }
};

}  // namespace

void launch(const Work& work, const Contiguous& plan) {
  const auto start = [&]<class Op>(const Op& op) {
    using Body = ContiguousKernel<Op>;
    const Pointers& at = work.pointers;
    (work.grid.is_range() ? launch_range<Body>
                          : launch_teams<Body>)(work.exec, "restride::contiguous", work.grid,
                                                Body{plan, at[0], at[1], at[2], op});
  };
  visit_operation<Form::packed>(work.problem, work.scalars, [&]<class Op>(const Op& op) {
    // Bits are counted in bytes, so that one kernel serves words of every size.
    if constexpr (Op::form == Form::bits) {
      start(Copy<1>{});
    } else if constexpr (Op::form == Form::plain || has_addend<Op>) {
      start(op);
    }
  });
}

}  // namespace restride::detail
