// Packs a face of a grid into a dense buffer, as for MPI, and unpacks it into the opposite ghost
// cells: a periodic boundary.
#include <Kokkos_Core.hpp>
#include <restride/restride.hpp>

#include <cstdio>
#include <utility>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int n = 64;
  const int ghosts = 2;
  const int total = n + 2 * ghosts;

  const Kokkos::View<float***> grid("grid", total, total, total);
  Kokkos::parallel_for(
      "fill", Kokkos::MDRangePolicy<Kokkos::Rank<3>>({0, 0, 0}, {total, total, total}),
      KOKKOS_LAMBDA(int i, int j, int k) { grid(i, j, k) = 10000 * i + 100 * j + k; });

  const std::pair interior(ghosts, ghosts + n);
  const auto last_layers = Kokkos::subview(grid, interior, std::pair(n, n + ghosts), interior);
  const auto first_ghosts = Kokkos::subview(grid, interior, std::pair(0, ghosts), interior);
  const Kokkos::View<float***> buffer("buffer", n, ghosts, n);

  // Both calls are queued on `exec`, and neither waits nor allocates.
  const Kokkos::DefaultExecutionSpace exec;
  restride::copy(exec, buffer, last_layers);
  restride::copy(exec, first_ghosts, buffer);
  exec.fence();

  float ghost = 0;
  Kokkos::deep_copy(ghost, Kokkos::subview(grid, 7, 1, 9));
  std::printf("grid(7, 1, 9) = %.0f\n", ghost);
  return ghost == 76509 ? 0 : 1;
}
