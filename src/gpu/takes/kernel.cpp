#include <cstdio>
#include <cstdlib>

#include "gpu/common/team.hpp"
#include "gpu/planner/kernels.hpp"
#include "gpu/takes/plan.hpp"
#include "ops/visit.hpp"

namespace restride::detail {
namespace {

using Variant = Takes::Variant;

/// Ends the program, as Kokkos's bounds check does.
RESTRIDE_FUNCTION void stop_at(const Lookup& list, std::int64_t position) {
#if defined(KOKKOS_VERSION) && KOKKOS_VERSION >= 40200
  using Kokkos::printf;
#endif
  printf("restride: index %lld in a list is outside [%lld, %lld)\n",
         static_cast<long long>(list.any_index(position)),
         static_cast<long long>(list.first - list.wrap),
         static_cast<long long>(list.first + list.extent));
  constexpr const char* why = "restride: an index in a list is out of range\n";
#ifdef KOKKOS_VERSION
  Kokkos::abort(why);
#else
  std::fflush(stdout);
  std::fputs(why, stderr);
  std::abort();
#endif
}

template <class Op, Variant How>
struct TakesKernel {
  static constexpr bool uses_scratch = false;
  static constexpr int resident_threads = Op::form == Form::bits ? 2048 : 1024;
  static constexpr int most_digits = Takes::most_digits(How);

  std::byte* at[max_operands];
  Takes::Shape shape;
  Records records;
  Op op;
  Radix<std::int64_t, max_operands, most_digits> digits;

  /// Every thread looks at the same few indices, and so gives the same answer.
  [[nodiscard]] RESTRIDE_FUNCTION bool is_scattered() const {
    int jumps = 0;
    RESTRIDE_UNROLL
    for (int k = 0; k < max_operands; ++k) {
      const Lookup& list = records.lists[k];
      if (list.data == nullptr) continue;
      const auto place = [&](int n) { return list.place(list.any_index(records.count / 2 + n)); };
      const std::uint64_t far = shape.far;
      RESTRIDE_UNROLL
      for (int n = 1; n < 4; ++n) jumps += place(n) - place(0) + far > 2 * far ? 1 : 0;
    }
    return jumps > 0;
  }

  /// Calls `use(k, bytes)` for each of the thread's records that exists, with the bytes to it. The
  /// indices are all loaded, and checked, before the first.
  template <int Operand, int Count, class Use>
  RESTRIDE_FUNCTION void locate(std::int64_t record, int valid, const Use& use) const {
    const Lookup& list = records.lists[Operand];
    const std::int64_t stride = records.axes[0].stride[Operand];
    const int step = shape.abreast.value();
    if (list.data == nullptr) {
      RESTRIDE_UNROLL
      for (int k = 0; k < Count; ++k) {
        if (k < valid) use(k, record * stride + k * (step * stride));
      }
      return;
    }
    list.with_index_type([&](auto type) {
      using Index = decltype(type);
      Index indices[Count];
      RESTRIDE_UNROLL
      for (int k = 0; k < Count; ++k)
        indices[k] = list.index<Index>(record + (k < valid ? k * step : 0));
      int bad = -1;
      RESTRIDE_UNROLL
      for (int k = Count - 1; k >= 0; --k) bad = list.place(indices[k]) >= list.extent ? k : bad;
      if (bad >= 0) return stop_at(list, record + bad * step);
      RESTRIDE_UNROLL
      for (int k = 0; k < Count; ++k) {
        if (k < valid) use(k, static_cast<std::int64_t>(list.place(indices[k])) * stride);
      }
    });
  }

  RESTRIDE_FUNCTION void move(std::byte* to, const std::byte* a, const std::byte* b,
                              std::int64_t record) const {
    if constexpr (How == Variant::general) {
      const auto checked = [](const Lookup& list, std::int64_t position) {
        const std::uint64_t place = list.place(list.any_index(position));
        if (place >= list.extent) stop_at(list, position);
        return static_cast<std::int64_t>(place);
      };
      op.move(to + records.offset(dst_operand, record, checked),
              a + records.offset(src_operand, record, checked),
              b + records.offset(addend_operand, record, checked));
    } else {
      using Src = typename Op::Src;
      constexpr int count = own;
      const int left = static_cast<int>(least<std::int64_t>(shape.end - record, 1 << 30));
      const int valid = count > 1 ? shape.abreast.divide(left - 1) + 1 : 1;
      Src x[count] = {};
      Src y[count] = {};
      if constexpr (has_source<Op>) {
        locate<src_operand, count>(record, valid,
                                   [&](int k, std::int64_t bytes) { x[k] = load<Src>(a + bytes); });
      }
      if constexpr (has_addend<Op>) {
        locate<addend_operand, count>(
            record, valid, [&](int k, std::int64_t bytes) { y[k] = load<Src>(b + bytes); });
      }
      locate<dst_operand, count>(record, valid, [&](int k, std::int64_t bytes) {
        store(to + bytes, apply_word(op, x[k], y[k]));
      });
    }
  }

  static constexpr int own = [] {
    if constexpr (How == Variant::ordered)
      return Takes::records_per_thread(How, sizeof(typename Op::Dst));
    return 1;
  }();

  template <class Team>
  RESTRIDE_FUNCTION void operator()(const Team& team, int group) const {
    team.each([&](int thread) {
      // Each pair is a number's two digits, in either order.
      const auto split = [](int number, const Divisor& base, int& low, int& high) {
        low = base.take(number);
        high = number;
      };
      int chunk = 0;
      int block = 0;
      int word = 0;
      int row = 0;
      How == Variant::ordered&& shape.far > 0 && is_scattered()
          ? split(group, shape.blocks, block, chunk)
          : split(group, shape.chunks, chunk, block);
      shape.records_fastest ? split(thread, shape.abreast, row, word)
                            : split(thread, shape.chunk, word, row);
      if (word >= shape.chunk.value() || row >= shape.abreast.value()) return;
      word += chunk * shape.chunk.value();
      const std::int64_t record =
          shape.first + std::int64_t{block} * (shape.abreast.value() * own) + row;
      if (word >= shape.words || record >= shape.end) return;
      const auto within = digits.decode(word);
      move(at[0] + within.of[0], at[1] + within.of[1], at[2] + within.of[2], record);
    });
  }
};

template <Variant How, class Op>
void start(const Work& work, const Records& records, const Takes& plan, const Op& op) {
  using Body = TakesKernel<Op, How>;
  const Pointers& at = work.pointers;
  const Body body{
      {at[0], at[1], at[2]}, plan.shape, records, op, plan.digits.shrunk<Body::most_digits>()};
  if constexpr (How == Variant::ordered) {
    launch_teams(work.exec, "restride::takes", work.grid, body);
  } else {
    launch_range(work.exec, "restride::takes", work.grid, body);
  }
}

}  // namespace

void launch_takes(const Work& work, const Records& records, const Takes& plan) {
  if (plan.variant == Variant::general) {
    Problem typed = work.problem;
    if (typed.moves_bits())
      typed.operation.types.fill(typed.operation.work = wrapping_type(typed.dst_word));
    return start<Variant::general>(work, records, plan, General(typed, work.scalars));
  }
  visit_operation<Form::plain>(work.problem, work.scalars, [&]<class Op>(const Op& op) {
    if constexpr (Op::form == Form::bits) {
      if (plan.variant == Variant::brief) return start<Variant::brief>(work, records, plan, op);
    }
    start<Variant::ordered>(work, records, plan, op);
  });
}

}  // namespace restride::detail
