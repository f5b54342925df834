// Turns particles from an array of structs into a struct of arrays, and moves them.
#include <Kokkos_Core.hpp>
#include <restride/restride.hpp>

#include <cstdio>
#include <iostream>
#include <utility>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int count = 100000;

  // A particle is six numbers side by side: its position, and its displacement in one step.
  const Kokkos::View<double* [6], Kokkos::LayoutRight> structs("structs", count);
  Kokkos::parallel_for(
      "fill", count, KOKKOS_LAMBDA(int particle) {
        for (int field = 0; field < 6; ++field) structs(particle, field) = particle + field;
      });

  // A conversion that comes back in every step can be planned once.
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double**, Kokkos::LayoutRight> arrays("arrays", 6, count);
  const restride::Plan to_arrays = restride::plan_permute(exec, arrays, structs, {1, 0});
  std::cout << to_arrays << '\n';
  restride::execute(exec, to_arrays, arrays, structs);

  const auto position = Kokkos::subview(arrays, std::pair(0, 3), Kokkos::ALL);
  const auto displacement = Kokkos::subview(arrays, std::pair(3, 6), Kokkos::ALL);
  restride::add(exec, position, position, displacement);
  exec.fence();

  double y = 0;
  Kokkos::deep_copy(y, Kokkos::subview(arrays, 1, 500));
  std::printf("y of particle 500 = %.0f\n", y);
  return y == 501 + 504 ? 0 : 1;
}
