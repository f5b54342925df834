// Hands a row-major C++ field to a routine that expects Fortran's column-major order.
#include <Kokkos_Core.hpp>
#include <restride/restride.hpp>

#include <cstdio>
#include <vector>

// What Fortran reads as u(i + 1, j + 1, k + 1), given `real(8) :: u(nx, ny, nz)`.
double fortran_element(const double* u, int nx, int ny, int i, int j, int k) {
  return u[i + nx * (j + ny * k)];
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int nx = 60;
  const int ny = 50;
  const int nz = 40;

  // The field lives on the GPU, where there is one.
  const Kokkos::View<double***, Kokkos::LayoutRight> field("field", nx, ny, nz);
  Kokkos::parallel_for(
      "fill", Kokkos::MDRangePolicy<Kokkos::Rank<3>>({0, 0, 0}, {nx, ny, nz}),
      KOKKOS_LAMBDA(int i, int j, int k) { field(i, j, k) = 10000 * i + 100 * j + k; });

  // One call changes the layout and brings the data to memory that the caller owns.
  std::vector<double> u(field.size());
  restride::copy(
      Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::HostSpace>(u.data(), nx, ny, nz), field);

  const double value = fortran_element(u.data(), nx, ny, 12, 34, 5);
  std::printf("u(13, 35, 6) = %.0f\n", value);
  return value == 123405 ? 0 : 1;
}
