#include "kokkos/library.hpp"

#include <restride/restride.hpp>

#include "kokkos/dispatch.hpp"

namespace restride::bench {

Task one_shot_call(Place place, const Operands& operands, const Options& options) {
  return with_space(place, [&](const auto& exec) -> Task {
    if (operands.addend) {
      return [=] { restride::add(exec, operands.dst, operands.src, *operands.addend, options); };
    }
    return [=] { restride::copy(exec, operands.dst, operands.src, options); };
  });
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

}  // namespace restride::bench
