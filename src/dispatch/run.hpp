// The way from a call to its kernels.
#pragma once

#include <restride/detail/call.hpp>
#include <restride/detail/executor.hpp>

#include "dispatch/request.hpp"
#include "dispatch/step.hpp"

namespace restride::detail {

/// Whether a blocking call belongs on the device: it has an operand there, and the device can take
/// it.
bool wants_device(const Call& call);

enum class Route { nothing, staged, kernels };

/// Makes every check that `resolve` leaves, on a resolved call.
Route route_of(const Executor& exec, const Call& call, const Options& options);

Request make_request(const Executor& exec, const Call& call, const Options& options);

/// Launches a resolved call whose route is `Route::kernels`. `planned` is as for `run_resolved`.
void run_kernels(const Executor& exec, const Call& call, const Request& request,
                 const Step* planned);

/// Takes a resolved call along its route. `planned`, if not null, is launched for each piece that
/// it fits, and the other pieces are planned.
void run_resolved(const Executor& exec, const Call& call, const Options& options,
                  const Step* planned);

}  // namespace restride::detail
