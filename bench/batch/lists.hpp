// The batches that the benchmark knows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "boxes.hpp"
#include "input/case.hpp"

namespace restride::bench {

inline constexpr std::int64_t max_boxes = 1'000'000;

enum class GhostMode {
  exchange,  ///< Each block's ghost cells take its periodic neighbours' cells.
  fold,      ///< They are added to those cells.
  pack,      ///< The cells that the neighbours want go into dense buffers.
  unpack,    ///< The ghost cells come from such buffers.
};

GhostMode parse_ghost_mode(const std::string& text);

/// Cubic blocks, each with its fields one after another in LayoutRight, and 26 neighbours.
struct Mesh {
  Extents blocks{8, 8, 8};
  std::int64_t cells = 16;
  std::int64_t ghosts = 2;
  std::int64_t fields = 5;
  Dtype dtype = Dtype::f64;
  GhostMode mode = GhostMode::exchange;
};

struct BatchCase {
  std::string list;
  std::string name;
  std::string description;
  Boxes boxes;
  bool is_mesh = false;
};

std::vector<std::string> batch_suite_names();

/// With neither, the suite `ghosts`. Throws `UsageError` for a batch that is too large.
std::vector<BatchCase> select_batches(const std::vector<std::string>& suites,
                                      const std::optional<Mesh>& mesh, double scale,
                                      std::uint64_t seed);

}  // namespace restride::bench
