// Adds in place into the same elements must keep their order, and yet run side by side. So their
// destinations are all cut at the same addresses. Slabs between cuts share nothing, and within one
// the adds take turns.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "core/problem.hpp"
#include "core/tasks.hpp"

namespace restride::detail {

struct Member {
  const Problem* problem;
  std::uintptr_t dst;
};

/// Visits each slab with its lowest address, and with a range of words for each member that has any
/// there, in the members' order. A slab has about `grain` words or more.
void for_each_slab(std::span<const Member> members, std::int64_t grain,
                   const std::function<void(std::uintptr_t, std::span<const Task>)>& visit);

}  // namespace restride::detail
