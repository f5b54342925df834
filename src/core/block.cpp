#include <restride/block.hpp>

#include <algorithm>

#include "core/text.hpp"

namespace restride {

Block block_of(const Axes& extents, const Axes& grid, std::int64_t rank) {
  using detail::fail;
  const std::size_t axes = extents.size();
  if (axes != grid.size() || axes > max_rank) {
    fail("an array of rank ", axes, " can't be split over a grid of rank ", grid.size());
  }
  if (rank < 0) fail("there is no rank ", rank);
  Block block{std::vector<std::int64_t>(axes), std::vector<std::int64_t>(axes)};
  for (std::size_t k = axes; k-- > 0; rank /= grid[k]) {
    if (extents[k] < 0 || grid[k] < 1)
      fail("an extent of ", extents[k], " can't be cut into ", grid[k], " parts");
    const std::int64_t part = rank % grid[k];
    const std::int64_t longer = extents[k] % grid[k];
    block.first[k] = extents[k] / grid[k] * part + std::min(part, longer);
    block.extents[k] = extents[k] / grid[k] + (part < longer ? 1 : 0);
  }
  if (rank > 0) block.extents.assign(axes, 0);
  return block;
}

}  // namespace restride
