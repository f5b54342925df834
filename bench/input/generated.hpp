// The suites that a rule makes. Most vary the shapes of copy-fields, and move about as many bytes.
#pragma once

#include <vector>

#include "input/case.hpp"

namespace restride::bench {

std::vector<Case> scaled_fields();
std::vector<Case> conjugated_fields();
/// `c = alpha a + beta b`, where `b` has the source's layout.
std::vector<Case> axpby_fields();
/// With each axis of the source flipped in turn.
std::vector<Case> flipped_fields();
/// For each of the common pairs of types.
std::vector<Case> converted_fields();

/// A matrix transpose for every pair of types that converts and is not a common one.
std::vector<Case> other_type_pairs();

/// 2^26 complex numbers as 26 axes of 2, in 20 permutations.
std::vector<Case> qubit_permutations();

}  // namespace restride::bench
