// The heat equation on a mesh of blocks, periodic along x and between reflecting walls along y. One
// batch fills every ghost cell, of whichever of two arrays holds the present step. The result must
// have the bits that a single block gives.
#include <Kokkos_Core.hpp>
#include <restride/restride.hpp>

#include <cstdio>
#include <utility>

constexpr int size = 96;
constexpr int ghosts = 2;

// Its axes are the block's place along x and y, and the cell's within the block.
using Mesh = Kokkos::View<double****, Kokkos::LayoutRight>;
using Cells = Kokkos::MDRangePolicy<Kokkos::Rank<4>>;

restride::BatchPlan plan_ghosts(const Kokkos::DefaultExecutionSpace& exec, const Mesh& u) {
  const int blocks = u.extent_int(0);
  const int n = size / blocks;
  const std::pair inside(ghosts, ghosts + n);
  const auto x_layers = [&](int i, int j, int first) {
    return Kokkos::subview(u, (i + blocks) % blocks, j, std::pair(first, first + ghosts), inside);
  };
  const auto y_layers = [&](int i, int j, int first) {
    return Kokkos::subview(u, i, j, inside, std::pair(first, first + ghosts));
  };

  restride::Batch batch({u});
  for (int i = 0; i < blocks; ++i) {
    for (int j = 0; j < blocks; ++j) {
      batch.copy(x_layers(i, j, 0), x_layers(i - 1, j, n));
      batch.copy(x_layers(i, j, ghosts + n), x_layers(i + 1, j, ghosts));
      if (j > 0) batch.copy(y_layers(i, j, 0), y_layers(i, j - 1, n));
      if (j + 1 < blocks) batch.copy(y_layers(i, j, ghosts + n), y_layers(i, j + 1, ghosts));
    }
    const int last = blocks - 1;
    batch.copy(y_layers(i, 0, 0), restride::flipped(y_layers(i, 0, ghosts), {1}));
    batch.copy(y_layers(i, last, ghosts + n), restride::flipped(y_layers(i, last, n), {1}));
  }
  return restride::plan_batch(exec, batch);
}

// Returns the temperatures in the order of the whole grid.
Kokkos::View<double**, Kokkos::HostSpace> solve(int blocks) {
  const Kokkos::DefaultExecutionSpace exec;
  const int n = size / blocks;
  Mesh u("u", blocks, blocks, n + 2 * ghosts, n + 2 * ghosts);
  Mesh next("next", blocks, blocks, n + 2 * ghosts, n + 2 * ghosts);
  const Cells cells({0, 0, ghosts, ghosts}, {blocks, blocks, ghosts + n, ghosts + n});
  Kokkos::parallel_for(
      "start", cells, KOKKOS_LAMBDA(int i, int j, int x, int y) {
        u(i, j, x, y) = i * n + x - ghosts < 20 && j * n + y - ghosts < 30 ? 1 : 0;
      });

  const restride::BatchPlan plan = plan_ghosts(exec, u);
  for (int step = 0; step < 200; ++step) {
    restride::execute(exec, plan, {u});
    Kokkos::parallel_for(
        "step", cells, KOKKOS_LAMBDA(int i, int j, int x, int y) {
          const auto around = [&](int d) {
            return (u(i, j, x - d, y) + u(i, j, x + d, y)) +
                   (u(i, j, x, y - d) + u(i, j, x, y + d));
          };
          next(i, j, x, y) =
              u(i, j, x, y) + 0.1 / 12 * (16 * around(1) - around(2) - 15 * around(0));
        });
    std::swap(u, next);
  }

  const std::pair inside(ghosts, ghosts + n);
  const auto interior = Kokkos::subview(u, Kokkos::ALL, Kokkos::ALL, inside, inside);
  Kokkos::View<double**, Kokkos::HostSpace> grid("grid", size, size);
  restride::permute(restride::reshaped(grid, {blocks, n, blocks, n}), interior, {0, 2, 1, 3});
  return grid;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto many = solve(6);
  const auto one = solve(1);
  int different = 0;
  double heat = 0;
  for (int x = 0; x < size; ++x) {
    for (int y = 0; y < size; ++y) {
      different += many(x, y) != one(x, y) ? 1 : 0;
      heat += many(x, y);
    }
  }
  // No heat leaves through a periodic or a reflecting wall.
  std::printf("%d cells differ from a single block's; the heat is %.9f of 600\n", different, heat);
  return different == 0 && heat > 599.999999 && heat < 600.000001 ? 0 : 1;
}
