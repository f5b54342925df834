// A 3-D FFT over pencils. Each stage has one axis whole and fastest, for FFTW's 1-D transforms, and
// an exchange leads to the next. The result must match FFTW's serial transform.
#include <fftw3.h>
#include <mpi.h>
#include <Kokkos_Core.hpp>
#include <restride/exchange.hpp>
#include <restride/restride.hpp>

#include <algorithm>
#include <array>
#include <complex>
#include <cstdio>
#include <vector>

using Complex = std::complex<double>;
using Cube = Kokkos::View<Complex***, Kokkos::LayoutRight, Kokkos::HostSpace>;

constexpr std::array<int, 3> extents{30, 25, 32};

fftw_complex* for_fftw(const Cube& cube) { return reinterpret_cast<fftw_complex*>(cube.data()); }

// This rank's part of the array, with all of one axis.
class Pencil {
 public:
  Pencil(int axis, std::array<int, 2> process_grid, int rank) : axis_(axis) {
    std::array<int, 3> grid{1, 1, 1};
    grid[(axis + 1) % 3] = process_grid[0];
    grid[(axis + 2) % 3] = process_grid[1];
    block_ = restride::block_of(extents, grid, rank);
    lines_ = Cube("pencil", block_.extents[(axis + 1) % 3], block_.extents[(axis + 2) % 3],
                  extents[axis]);
  }

  // With its axes in the global order.
  [[nodiscard]] restride::Piece piece() const {
    return {restride::transposed(lines_, {(5 - axis_) % 3, (3 - axis_) % 3, (4 - axis_) % 3}),
            block_.first};
  }

  void transform() const {
    const int n = extents[axis_];
    fftw_plan plan =
        fftw_plan_many_dft(1, &n, static_cast<int>(lines_.size()) / n, for_fftw(lines_), nullptr, 1,
                           n, for_fftw(lines_), nullptr, 1, n, FFTW_FORWARD, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
  }

 private:
  int axis_;
  restride::Block block_;
  Cube lines_;
};

// The largest difference from the serial transform, which rank 0 finds.
double run(int rank, int ranks) {
  const Kokkos::DefaultHostExecutionSpace host;
  std::array<int, 2> process_grid{};
  MPI_Dims_create(ranks, 2, process_grid.data());

  // Rank 0 starts with the whole array, and ends with its transform.
  const int planes = rank == 0 ? extents[0] : 0;
  const Cube signal("signal", planes, extents[1], extents[2]);
  const Cube spectrum("spectrum", planes, extents[1], extents[2]);
  for (std::size_t k = 0; k < signal.size(); ++k) signal.data()[k] = Complex(k * k % 101, k % 7);

  restride::Piece last(signal, {0, 0, 0});
  for (int axis = 0; axis < 3; ++axis) {
    const Pencil pencil(axis, process_grid, rank);
    restride::Exchange(host, MPI_COMM_WORLD, {pencil.piece()}, {last}).run();
    host.fence();
    pencil.transform();
    last = pencil.piece();
  }
  restride::Exchange(host, MPI_COMM_WORLD, {{spectrum, {0, 0, 0}}}, {last}).run();
  host.fence();
  if (rank != 0) return 0;

  fftw_plan plan = fftw_plan_dft(3, extents.data(), for_fftw(signal), for_fftw(signal),
                                 FFTW_FORWARD, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  double error = 0;
  for (std::size_t k = 0; k < signal.size(); ++k)
    error = std::max(error, std::abs(spectrum.data()[k] - signal.data()[k]));
  std::printf("on %d ranks, the largest difference is %.1e\n", ranks, error);
  return error;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Kokkos::initialize(argc, argv);
  const double error = run(rank, ranks);
  Kokkos::finalize();
  MPI_Finalize();
  return error < 1e-8 ? 0 : 1;
}
