// An input, with the ends that a kernel must not read past.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/portable.hpp"
#include "core/problem.hpp"

namespace restride::detail {

struct Source {
  const std::byte* data = nullptr;
  std::int64_t begin = 0;  ///< The offsets from there that the array lies within.
  std::int64_t end = 0;

  [[nodiscard]] RESTRIDE_FUNCTION bool holds(std::int64_t offset) const {
    return offset >= begin && offset < end;
  }
};

inline Source source_of(const Problem& problem, const Pointers& pointers, int operand) {
  if (operand >= problem.operands()) return {};
  const std::int64_t begin = problem.lowest(operand);
  return {pointers[operand], begin, begin + problem.span(operand)};
}

}  // namespace restride::detail
