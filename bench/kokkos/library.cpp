#include "kokkos/library.hpp"

#include <restride/restride.hpp>

#include "kokkos/dispatch.hpp"

namespace restride::bench {
namespace {

template <class Space>
void call(const Space& exec, const Operands& operands, const Options& options) {
  if (operands.value) {
    restride::fill(exec, operands.dst, *operands.value, options);
  } else if (operands.addend) {
    restride::add(exec, operands.dst, operands.src, *operands.addend, options);
  } else {
    restride::copy(exec, operands.dst, operands.src, options);
  }
}

/// How many extents `first_calls` gives an axis.
std::int64_t variants_of(std::int64_t extent) { return extent / 4 + 1; }

}  // namespace

Task one_shot_call(Place place, const Operands& operands, const Options& options) {
  return with_space(
      place, [&](const auto& exec) -> Task { return [=] { call(exec, operands, options); }; });
}

bool has_fresh_shapes(const Array& array) {
  constexpr std::int64_t enough = 4096;
  std::int64_t shapes = 1;
  for (int axis = 0; axis < array.rank; ++axis) shapes *= variants_of(array.extents[axis]);
  return shapes >= enough;
}

Task first_calls(Place place, const Operands& operands, const Options& options) {
  return with_space(place, [&](const auto& exec) -> Task {
    return [exec, options, whole = operands.dst.extents, part = operands]() mutable {
      call(exec, part, options);
      // The extents count down as the digits of a number do.
      for (int axis = 0; axis < part.dst.rank; ++axis) {
        std::int64_t& extent = part.dst.extents[axis];
        if (--extent == whole[axis] - variants_of(whole[axis])) extent = whole[axis];
        part.src.extents[axis] = extent;
        if (part.addend) part.addend->extents[axis] = extent;
        if (extent != whole[axis]) break;
      }
    };
  });
}

const detail::GpuModel& gpu_model() {
  const Kokkos::DefaultExecutionSpace exec;
  return detail::Executor(exec).gpu();
}

Plan plan_call(Place place, const Operands& operands, const Options& options) {
  return with_space(place, [&](const auto& exec) {
    return operands.addend ? plan_add(exec, operands.dst, operands.src, *operands.addend, options)
                           : plan_copy(exec, operands.dst, operands.src, options);
  });
}

Plan tune_call(Place place, const Operands& operands, const Plan& plan) {
  return with_space(place, [&](const auto& exec) {
    return operands.addend
               ? restride::tune(exec, plan, operands.dst, operands.src, *operands.addend)
               : restride::tune(exec, plan, operands.dst, operands.src);
  });
}

Task planned_call(Place place, const Operands& operands, const Plan& plan) {
  return with_space(place, [&](const auto& exec) -> Task {
    if (operands.addend) {
      return [=] { execute(exec, plan, operands.dst, operands.src, *operands.addend); };
    }
    return [=] { execute(exec, plan, operands.dst, operands.src); };
  });
}

BatchPlan plan_boxes(Place place, const Boxes& boxes, std::byte* base, const Options& options) {
  Batch batch;
  for (const Box& box : boxes.list) {
    const Array dst = boxes.dst(box, base, place);
    const Array src = boxes.src(box, base, place);
    boxes.adds ? batch.add(dst, dst, src) : batch.copy(dst, src);
  }
  return with_space(place, [&](const auto& exec) { return plan_batch(exec, batch, options); });
}

Task planned_batch(Place place, const BatchPlan& plan) {
  return with_space(place, [&](const auto& exec) -> Task { return [=] { execute(exec, plan); }; });
}

}  // namespace restride::bench
