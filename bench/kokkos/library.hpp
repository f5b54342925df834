// restride's public calls, on the default instance of a place.
#pragma once

#include <restride/options.hpp>
#include <restride/plan.hpp>

#include "operands.hpp"

namespace restride::bench {

/// A call that plans anew each time, as most users' do.
Task one_shot_call(Place place, const Operands& operands, const Options& options);

Plan plan_call(Place place, const Operands& operands, const Options& options);
Plan tune_call(Place place, const Operands& operands, const Plan& plan);
Task planned_call(Place place, const Operands& operands, const Plan& plan);

}  // namespace restride::bench
