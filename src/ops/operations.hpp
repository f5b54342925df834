// From a call to its operation.
#pragma once

#include <array>
#include <optional>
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

/// Two operations with the same result, if there are such. The first takes the source alone; the
/// second takes the destination in its place, and the addend.
std::optional<std::array<Operation, 2>> in_two_passes(const Operation& operation);

/// For a printed plan.
std::string to_string(const Operation& operation, int dst_word);

}  // namespace restride::detail
