// The heat equation on a periodic grid that is split over the ranks. Two arrays swap at each step,
// and one exchange serves both. The inner cells are worked on while the halo travels. The result
// must have the bits that one rank gives.
#include <mpi.h>
#include <Kokkos_Core.hpp>
#include <restride/exchange.hpp>

#include <array>
#include <cstdio>
#include <utility>

constexpr int nx = 101;
constexpr int ny = 70;

using Grid = Kokkos::View<double**>;
using Cells = Kokkos::MDRangePolicy<Kokkos::Rank<2>>;

auto interior(const Grid& u) {
  return Kokkos::subview(u, std::pair(1, u.extent_int(0) - 1), std::pair(1, u.extent_int(1) - 1));
}

void initialize(const Grid& u, int x0, int y0) {
  const auto cells = interior(u);
  Kokkos::parallel_for(
      "start", Cells({0, 0}, {cells.extent_int(0), cells.extent_int(1)}),
      KOKKOS_LAMBDA(int x, int y) { cells(x, y) = (x0 + x) * (y0 + y) % 17; });
}

// Works on the cells at the block's rim, which need the halo, or on the others.
void step(const Grid& next, const Grid& u, bool rim) {
  const int m = u.extent_int(0) - 2;
  const int n = u.extent_int(1) - 2;
  Kokkos::parallel_for(
      "step", Cells({1, 1}, {m + 1, n + 1}), KOKKOS_LAMBDA(int x, int y) {
        if ((x == 1 || x == m || y == 1 || y == n) != rim) return;
        next(x, y) = 0.2 * (u(x, y) + (u(x - 1, y) + u(x + 1, y)) + (u(x, y - 1) + u(x, y + 1)));
      });
}

// Returns the whole grid, on every rank.
auto solve(MPI_Comm comm) {
  const Kokkos::DefaultExecutionSpace exec;
  int rank = 0;
  int ranks = 0;
  std::array<int, 2> process_grid{};
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  MPI_Dims_create(ranks, 2, process_grid.data());
  const restride::Block mine = restride::block_of({nx, ny}, process_grid, rank);
  const int x0 = mine.first[0];
  const int y0 = mine.first[1];
  const int m = mine.extents[0];
  const int n = mine.extents[1];

  Grid u("u", m + 2, n + 2);
  Grid next("next", m + 2, n + 2);
  initialize(u, x0, y0);

  restride::Exchange halo(exec, comm, {{u, {x0 - 1, y0 - 1}}}, {{interior(u), {x0, y0}}},
                          {.period = {nx, ny}, .parameters = {u}});
  for (int time = 0; time < 50; ++time) {
    halo.start(restride::Direction::forward, {u});
    step(next, u, false);
    halo.finish();
    step(next, u, true);
    std::swap(u, next);
  }

  const Grid whole("whole", nx, ny);
  restride::Exchange(exec, comm, {{whole, {0, 0}}}, {{interior(u), {x0, y0}}}).run();
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), whole);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int different = 0;
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    const auto together = solve(MPI_COMM_WORLD);
    const auto alone = solve(MPI_COMM_SELF);
    for (int x = 0; x < nx; ++x) {
      for (int y = 0; y < ny; ++y)
        different += together(x, y) != alone(x, y) || alone(x, y) <= 0 ? 1 : 0;
    }
  }
  std::printf("%d cells differ from one rank's\n", different);
  MPI_Finalize();
  return different == 0 ? 0 : 1;
}
