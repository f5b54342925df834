#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/team.hpp"
#include "ops/visit.hpp"

namespace restride::detail {
namespace {

template <class Op>
struct ContiguousKernel {
  static constexpr bool uses_scratch = false;
  static constexpr int resident_threads = 2048;
  using W = typename Op::Dst;

  Contiguous plan;
  std::byte* dst;
  const std::byte* a;
  const std::byte* b;

  template <class T>
  RESTRIDE_FUNCTION void move(std::size_t offset) const {
    const T x = load<T>(a + offset);
    store(dst + offset, apply<Op>(x, has_addend<Op> ? load<T>(b + offset) : x));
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
  visit_operation(work.problem, [&]<class Op>(Op /*op*/) {
    if constexpr (Op::form <= Form::plain) {
      // Bits are counted in bytes, so that one kernel serves words of every size.
      using Body = ContiguousKernel<std::conditional_t<Op::form == Form::bits, Copy<1>, Op>>;
      const Pointers& at = work.pointers;
      const auto start = work.grid.is_range() ? launch_range<Body> : launch_teams<Body>;
      start(work.exec, "restride::contiguous", work.grid, Body{plan, at[0], at[1], at[2]});
    }
  });
}

}  // namespace restride::detail
