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
RESTRIDE_FUNCTION void stop_at(long long index, long long first, long long end) {
#if defined(KOKKOS_VERSION) && KOKKOS_VERSION >= 40200
  using Kokkos::printf;
#endif
  printf("restride: index %lld in a list is outside [%lld, %lld)\n", index, first, end);
  constexpr const char* why = "restride: an index in a list is out of range\n";
#ifdef __SYCL_DEVICE_ONLY__
  __assert_fail(why, __FILE__, __LINE__, "restride");  // With NDEBUG, Kokkos only prints.
#elif defined(KOKKOS_VERSION)
  Kokkos::abort(why);
#else
  std::fflush(stdout);
  std::fputs(why, stderr);
  std::abort();
#endif
}

/// Moves a word of one record, for any operation and any lists.
struct AnyMover {
  static constexpr int own = 1;

  Records records;
  General op;

  [[nodiscard]] RESTRIDE_FUNCTION bool jumps(std::int64_t /*far*/,
                                             std::int64_t /*position*/) const {
    return false;
  }

  RESTRIDE_FUNCTION void move(std::byte* to, std::byte* a, std::byte* b, std::int64_t record,
                              int /*step*/, int /*valid*/) const {
    const auto checked = [](const Lookup& list, std::int64_t position) {
      const std::int64_t index = list.any_index(position);
      if (list.place(index) < list.extent) return static_cast<std::int64_t>(list.place(index));
      stop_at(index, list.first - list.wrap, list.first + static_cast<std::int64_t>(list.extent));
      return std::int64_t{0};  // A SYCL device may go on for a while.
    };
    op.move(to + records.offset(dst_operand, record, checked),
            a + records.offset(src_operand, record, checked),
            b + records.offset(addend_operand, record, checked));
  }
};

/// An operand along the one listed axis, in 32 bits, so that an address takes one instruction.
struct Track {
  Track() = default;
  Track(const Records& records, int operand)
      : list(records.lists[operand].data),
        list_stride(static_cast<int>(records.lists[operand].stride)),
        stride(static_cast<int>(records.axes[0].stride[operand])),
        first(static_cast<int>(records.lists[operand].first)),
        wrap(static_cast<int>(records.lists[operand].wrap)),
        extent(static_cast<unsigned>(records.lists[operand].extent)),
        wide(size_of(records.lists[operand].dtype) == 8),
        is_u32(records.lists[operand].dtype == Dtype::u32) {}

  const std::byte* list = nullptr;
  int list_stride = 0;
  int stride = 0;
  int first = 0;
  int wrap = 0;
  unsigned extent = 0;
  bool wide = false;
  bool is_u32 = false;

  /// Calls `use(k, address)` for records that are `step` apart. False, with no call, if an index is
  /// out of range.
  template <int Count, class Use>
  RESTRIDE_FUNCTION bool locate(std::byte* start, int record, int step, int valid,
                                const Use& use) const {
    // Those past the last read it again, which takes fewer instructions than leaving them out.
    const int last = record + (valid - 1) * step;
    const auto position = [&](int k) -> std::int64_t { return least(record + k * step, last); };
    int places[Count];
    bool good = true;
    if (list == nullptr) {
      RESTRIDE_UNROLL
      for (int k = 0; k < Count; ++k) places[k] = static_cast<int>(position(k));
    } else {
      if (wide) {
        RESTRIDE_UNROLL
        for (int k = 0; k < Count; ++k) {
          const auto index = load<std::int64_t>(list + position(k) * list_stride);
          places[k] = static_cast<int>(index);
          good &= places[k] == index;
        }
      } else {
        RESTRIDE_UNROLL
        for (int k = 0; k < Count; ++k) places[k] = load<int>(list + position(k) * list_stride);
      }
      RESTRIDE_UNROLL
      for (int k = 0; k < Count; ++k) {
        places[k] += places[k] < 0 ? wrap : -first;
        good &= static_cast<unsigned>(places[k]) < extent;
      }
      if (!good) return false;
    }
    RESTRIDE_UNROLL
    for (int k = 0; k < Count; ++k) use(k, start + std::int64_t{places[k]} * stride);
    return true;
  }

  [[nodiscard]] RESTRIDE_FUNCTION std::int64_t index(std::int64_t position) const {
    const std::byte* const at = list + position * list_stride;
    return wide     ? load<std::int64_t>(at)
           : is_u32 ? std::int64_t{load<unsigned>(at)}
                    : load<int>(at);
  }
};

/// Moves one word of `Count` records, with all its loads ahead of its stores.
template <class Op, int Count>
struct Mover {
  static constexpr int own = Count;

  Mover(const Records& records, const Op& op) : op(op) {
    for (int k = 0; k <= Op::inputs; ++k) tracks[k] = Track(records, k);
  }

  Track tracks[Op::inputs + 1];
  Op op;

  /// Whether a list's neighbours lie far apart here.
  [[nodiscard]] RESTRIDE_FUNCTION bool jumps(std::int64_t far, std::int64_t position) const {
    bool found = false;
    RESTRIDE_UNROLL
    for (const Track& track : tracks) {
      if (track.list == nullptr) continue;
      // The low half of an index will do.
      const auto low = [&](int n) {
        return load<unsigned>(track.list + (position + n) * track.list_stride);
      };
      const auto reach = static_cast<unsigned>(far);
      found |= (low(1) - low(0) + reach > 2 * reach) | (low(2) - low(0) + reach > 2 * reach);
    }
    return found;
  }

  RESTRIDE_FUNCTION void move(std::byte* to, std::byte* a, std::byte* b, std::int64_t number,
                              int step, int valid) const {
    using Src = typename Op::Src;
    const int record = static_cast<int>(number);
    Src x[Count] = {};
    Src y[Count] = {};
    const auto read = [&](int operand, std::byte* start, Src(&words)[Count]) {
      return tracks[operand].template locate<Count>(
          start, record, step, valid, [&](int k, std::byte* from) { words[k] = load<Src>(from); });
    };
    bool good = true;
    if constexpr (has_source<Op>) good = read(src_operand, a, x);
    if constexpr (has_addend<Op>) good &= read(addend_operand, b, y);
    std::byte* places[Count];
    if (good && tracks[dst_operand].template locate<Count>(
                    to, record, step, valid, [&](int k, std::byte* word) { places[k] = word; })) {
      typename Op::Dst results[Count] = {};
      with_function(op, [&](const auto& function) {
        RESTRIDE_UNROLL
        for (int k = 0; k < Count; ++k) results[k] = function(x[k], y[k]);
      });
      RESTRIDE_UNROLL
      for (int k = 0; k < Count; ++k) {
        if (k < valid) store(places[k], results[k]);
      }
      return;
    }
    RESTRIDE_UNROLL
    for (const Track& track : tracks) {
      RESTRIDE_NO_UNROLL
      for (int k = 0; track.list != nullptr && k < valid; ++k) {
        const std::int64_t index = track.index(record + k * step);
        const std::int64_t end = std::int64_t{track.first} + track.extent;
        if (index < track.first - track.wrap || index >= end)
          stop_at(index, track.first - track.wrap, end);
      }
    }
  }
};

template <class Moves, int Digits>
struct TakesKernel {
  static constexpr bool uses_scratch = false;
  static constexpr int resident_threads = 1024;

  std::byte* at[max_operands];
  Takes::Shape shape;
  Moves mover;
  Radix<std::int64_t, max_operands, Digits> digits;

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
      // Every thread looks at the same indices, and so takes the same order.
      shape.far > 0 && mover.jumps(shape.far, shape.end / 2)
          ? split(group, shape.blocks, block, chunk)
          : split(group, shape.chunks, chunk, block);
      shape.records_fastest ? split(thread, shape.abreast, row, word)
                            : split(thread, shape.chunk, word, row);
      const int step = shape.abreast.value();
      if (word >= shape.chunk.value() || row >= step) return;
      word += chunk * shape.chunk.value();
      const std::int64_t record = shape.first + std::int64_t{block} * (step * Moves::own) + row;
      if (word >= shape.words || record >= shape.end) return;
      const int valid =
          Moves::own > 1 ? least(Moves::own,
                                 shape.abreast.divide(static_cast<int>(shape.end - record) - 1) + 1)
                         : 1;
      const auto within = digits.decode(word);
      mover.move(at[0] + within.of[0], at[1] + within.of[1], at[2] + within.of[2], record, step,
                 valid);
    });
  }
};

template <Variant How, class Moves>
void start(const Work& work, const Takes& plan, const Moves& mover) {
  constexpr int digits = Takes::most_digits(How);
  const Pointers& at = work.pointers;
  const TakesKernel<Moves, digits> body{
      {at[0], at[1], at[2]},
      plan.shape,
      mover,
      plan.digits.shrunk<Radix<std::int64_t, max_operands, digits>>()};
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
    return start<Variant::general>(work, plan, AnyMover{records, General(typed, work.scalars)});
  }
  visit_operation<Form::packed>(work.problem, work.scalars, [&]<class Op>(const Op& op) {
    constexpr int dst_word = sizeof(typename Op::Dst);
    if constexpr (Op::form == Form::bits) {
      if (plan.variant == Variant::brief)
        return start<Variant::brief>(work, plan, Mover<Op, 1>(records, op));
    }
    if constexpr (Takes::has_ordered_kernel(Op::form, dst_word, sizeof(typename Op::Src))) {
      with_constant<true, false>(records.scatters(), [&](auto scatters) {
        constexpr int count =
            Takes::records_per_thread(Op::form, dst_word, decltype(scatters)::value);
        start<Variant::ordered>(work, plan, Mover<Op, count>(records, op));
      });
    }
  });
}

}  // namespace restride::detail
