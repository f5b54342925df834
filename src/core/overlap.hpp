// Decides exactly whether strided arrays share bytes, so that interleaved ones are accepted.
#pragma once

#include <restride/array.hpp>

namespace restride::detail {

/// The question is NP-hard in general. Strides that no View has can exhaust the search.
enum class Overlap { no, yes, undecided };

/// Both take valid arrays that are not empty.
Overlap overlap(const Array& first, const Array& second);
Overlap self_overlap(const Array& array);

/// The same bytes at the same indices.
bool identical(const Array& a, const Array& b);

}  // namespace restride::detail
