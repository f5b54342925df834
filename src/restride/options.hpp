#pragma once

#include <string_view>

namespace restride {

class Workspace;

/// The kernel families. All but `blocked` are a GPU's; on a CPU, `blocked` does their work.
enum class Kernel {
  automatic,
  contiguous,  ///< One dense run, equally aligned in every operand.
  rows,        ///< Every operand has the same fastest axis, with unit stride.
  tiled,       ///< Through team scratch, for operands whose fastest axes differ.
  indexed,     ///< One computed index an element; serves any strides.
  blocked,     ///< Cache blocks and SIMD, for CPUs only.
};

enum class Access {
  automatic,
  packed,  ///< 16-byte accesses: any family but `indexed`.
  gather,  ///< Gather and scatter by computed index: the `indexed` family.
};

std::string_view to_string(Kernel kernel);
std::string_view to_string(Access access);

/// How many elements of a tile lie in one run of the source, and of the destination.
struct Tile {
  int src = 0;
  int dst = 0;
};

inline constexpr int max_team_size = 1024;

/// Overrides for the planner, which chooses whatever is left at zero or `automatic`.
/// An override that can't be honoured throws `Error`.
struct Options {
  Kernel kernel = Kernel::automatic;
  Access access = Access::automatic;
  Tile tile = {};     ///< For `tiled` and `blocked`.
  int teams = 0;      ///< CUDA's blocks. Teams stride over the work, so any number is right.
  int team_size = 0;  ///< CUDA's threads a block. It has no effect on a CPU.
  Workspace* workspace = nullptr;  ///< Staging memory for copies between host and device.
};

namespace detail {

/// Whether any choice is taken from the planner.
constexpr bool has_overrides(const Options& options) {
  return options.kernel != Kernel::automatic || options.access != Access::automatic ||
         options.tile.src != 0 || options.tile.dst != 0 || options.teams != 0 ||
         options.team_size != 0;
}

}  // namespace detail
}  // namespace restride
