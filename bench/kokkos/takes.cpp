#include "kokkos/takes.hpp"

#include <restride/operations.hpp>
#include <restride/taken.hpp>

#include "kokkos/dispatch.hpp"

namespace restride::bench {
namespace {

template <class T, bool Scatters, bool ByRecords>
struct Loop {
  T* dst;
  const T* src;
  const int* list;
  unsigned count;
  unsigned fields;
  std::int64_t dst_record, dst_field, src_record, src_field;

  KOKKOS_FUNCTION void operator()(unsigned k) const {
    const bool left = dst_record < dst_field;
    const unsigned record = ByRecords ? k : left ? k % count : k / fields;
    const unsigned first = ByRecords ? 0 : left ? k / count : k % fields;
    const std::int64_t index = list[record];
    T* const to = dst + (Scatters ? index : record) * dst_record;
    const T* const from = src + (Scatters ? record : index) * src_record;
    for (unsigned field = first; field < (ByRecords ? fields : first + 1); ++field)
      to[field * dst_field] = from[field * src_field];
  }
};

template <class T, bool Scatters, bool ByRecords, class Space>
Task loop_on(const Space& exec, const TakeOperands& operands) {
  const auto& [dst, src, list, scatters] = operands;
  const Loop<T, Scatters, ByRecords> loop{static_cast<T*>(dst.data),
                                          static_cast<const T*>(src.data),
                                          static_cast<const int*>(list.data),
                                          static_cast<unsigned>(list.extents[0]),
                                          static_cast<unsigned>(dst.extents[1]),
                                          dst.strides[0],
                                          dst.strides[1],
                                          src.strides[0],
                                          src.strides[1]};
  const Kokkos::RangePolicy<Space, Kokkos::IndexType<unsigned>> policy(
      exec, 0, loop.count * (ByRecords ? 1 : loop.fields));
  return [policy, loop] { Kokkos::parallel_for("take", policy, loop); };
}

template <bool ByRecords>
Task loop(Place place, const TakeOperands& operands) {
  return with_space(place, [&](const auto& exec) {
    return with_word(operands.dst.element_size, [&](auto word) {
      return operands.scatters ? loop_on<decltype(word), true, ByRecords>(exec, operands)
                               : loop_on<decltype(word), false, ByRecords>(exec, operands);
    });
  });
}

}  // namespace

Task taken_copy(Place place, const TakeOperands& operands) {
  return with_space(place, [&](const auto& exec) -> Task {
    return [exec, operands] {
      const auto& [dst, src, list, scatters] = operands;
      scatters ? copy(exec, taken(dst, 0, unique(list)), src)
               : copy(exec, dst, taken(src, 0, list));
    };
  });
}

Task thread_a_record(Place place, const TakeOperands& operands) {
  return loop<true>(place, operands);
}

Task thread_an_element(Place place, const TakeOperands& operands) {
  return loop<false>(place, operands);
}

}  // namespace restride::bench
