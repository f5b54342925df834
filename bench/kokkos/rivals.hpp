// What a Kokkos user would write without restride.
#pragma once

#include "operands.hpp"

namespace restride::bench {

bool has_deep_copy(Place place, const Array& array);
Task deep_copy_call(Place place, const Operands& operands);

/// Whether a Kokkos kernel of this build can add the type.
bool loops_can_add(Dtype dtype);

/// One element an iteration of a `RangePolicy`, in the destination's order.
Task plain_loop(Place place, const Operands& operands);

/// A grid-stride loop over flat operands in a `TeamPolicy`.
Task grid_stride_loop(Place place, const Operands& operands, LaunchShape launch);

/// `KokkosBlas::update` over flat f32 or f64 operands. Defined only if Kokkos Kernels was found.
Task blas_update(Place place, const Operands& operands);

}  // namespace restride::bench
