#pragma once

#include <optional>

#include <restride/call.hpp>

#include "dispatch/run.hpp"
#include "plan/request.hpp"
#include "plan/step.hpp"

namespace restride::detail {

struct PlanData {
  Call call;  ///< As it was given, but with null addresses.
  Request request;
  Route route = Route::nothing;
  int pieces = 0;
  std::optional<Step> step = {};  ///< For the first piece, if the route is through kernels.
};

}  // namespace restride::detail
