#pragma once

#include <optional>

#include <restride/detail/call.hpp>

#include "dispatch/request.hpp"
#include "dispatch/run.hpp"
#include "dispatch/step.hpp"

namespace restride::detail {

struct PlanData {
  Call call;  ///< As it was given, but with null addresses.
  Request request;
  Route route = Route::nothing;
  int pieces = 0;
  std::optional<Step> step = {};  ///< For the first piece, if the route is through kernels.
};

}  // namespace restride::detail
