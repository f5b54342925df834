// restride's public calls, on the default instance of a place.
#pragma once

#include <restride/batch_plan.hpp>
#include <restride/options.hpp>
#include <restride/plan.hpp>

#include "boxes.hpp"
#include "gpu/common/model.hpp"
#include "operands.hpp"

namespace restride::bench {

/// A call without a `Plan`, as most users' are.
Task one_shot_call(Place place, const Operands& operands, const Options& options);

/// Whether `first_calls` has far more shapes to go through than the library keeps plans.
bool has_fresh_shapes(const Array& array);

/// One-shot calls of which the library has no plan. The first is the whole operation, and each
/// later one leaves out another few indices, at most a quarter of any axis.
Task first_calls(Place place, const Operands& operands, const Options& options);

/// What the library plans for on the default instance.
const detail::GpuModel& gpu_model();

Plan plan_call(Place place, const Operands& operands, const Options& options);
Plan tune_call(Place place, const Operands& operands, const Plan& plan);
Task planned_call(Place place, const Operands& operands, const Plan& plan);

/// Lists the boxes in a batch, and plans that.
BatchPlan plan_boxes(Place place, const Boxes& boxes, std::byte* base, const Options& options);
Task planned_batch(Place place, const BatchPlan& plan);

}  // namespace restride::bench
