// From a call to its operation.
#pragma once

#include <string>

#include "core/problem.hpp"
#include "ops/arithmetic.hpp"

namespace restride::detail {

/// Throws `Error` if the verb does not take these types.
Operation operation_of(const Call& call);

/// What a plan leaves open.
struct Arguments {
  Pointers data{};
  Scalars scalars;
};

Arguments arguments_of(const Call& call, const Operation& operation);

/// For a printed plan.
std::string to_string(const Operation& operation, int dst_word);

}  // namespace restride::detail
