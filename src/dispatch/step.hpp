// A problem with the kernel that was chosen for it.
#pragma once

#include <array>
#include <string>
#include <variant>

#include <restride/options.hpp>

#include "core/problem.hpp"
#include "cpu/plan/blocking.hpp"
#include "gpu/plan/grid.hpp"
#include "gpu/plan/squares.hpp"
#include "gpu/plan/tiling.hpp"
#include "gpu/plan/untiled.hpp"

namespace restride::detail {

/// An add of three layouts that no tile serves at once: `c = a`, then `c = c + b`.
struct TwoPasses {};

struct Step {
  Problem problem;
  Grid grid;
  std::variant<TwoPasses, Contiguous, Rows, Tiling, Squares, Indexed, Blocking> plan;
};

struct Pass {
  Problem problem;
  Pointers pointers;
};

std::array<Pass, 2> split_add(const Problem& problem, const Pointers& pointers);

Kernel kernel_of(const Step& step);

/// In words.
Tile tile_of(const Step& step);

std::string to_string(const Step& step);

}  // namespace restride::detail
