// Moves particles, packs those that leave, fills their holes, and sorts the rest by position.
#include <Kokkos_Core.hpp>
#include <restride/restride.hpp>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

namespace {

/// Rows of the particles' array, for the GPU or wherever Kokkos runs.
Kokkos::View<int*> list_of(const std::vector<int>& rows) {
  Kokkos::View<int*> list("list", rows.size());
  restride::copy(list, Kokkos::View<const int*, Kokkos::HostSpace>(rows.data(), rows.size()));
  return list;
}

/// This example makes its lists on the host, where a real code has a scan and a sort.
template <class Particles>
Kokkos::View<double*, Kokkos::HostSpace> x_of(const Particles& particles, int count) {
  Kokkos::View<double*, Kokkos::HostSpace> x("x", count);
  restride::copy(x, Kokkos::subview(particles, std::pair(0, count), 0));
  return x;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace restride;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const int count = 100000;

  // A particle is a position and a velocity, in a struct of arrays. Each has an x of its own.
  const Kokkos::View<double* [6], Kokkos::LayoutLeft> particles("particles", count);
  Kokkos::parallel_for(
      "start", count, KOKKOS_LAMBDA(int p) {
        particles(p, 0) = p * 7919 % count;
        particles(p, 3) = 2000;
      });
  const auto position = sliced(particles, 1, 0, 3);
  add(exec, position, position, scaled(0.5, sliced(particles, 1, 3, 3)));

  // Those past the end of the domain leave, in a message that is an array of structs.
  const auto x = x_of(particles, count);
  std::vector<int> leavers;
  for (int p = 0; p < count; ++p) {
    if (x(p) >= count) leavers.push_back(p);
  }
  const Kokkos::View<double* [6], Kokkos::LayoutRight> message("message", leavers.size());
  const auto leaving = list_of(leavers);
  copy(exec, message, taken(particles, 0, leaving));

  // The last ones that stay fill the holes.
  const int kept = count - static_cast<int>(leavers.size());
  std::vector<int> stayers;
  for (int p = kept; p < count; ++p) {
    if (x(p) < count) stayers.push_back(p);
  }
  const auto fillers = list_of(stayers);
  fill_holes(exec, particles, 0, kept, unique(sliced(leaving, 0, 0, std::ssize(stayers))), fillers);

  const auto unsorted = x_of(particles, kept);
  std::vector<int> rows(kept);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [&](int p) { return unsorted(p); });
  const Kokkos::View<double* [6], Kokkos::LayoutLeft> sorted("sorted", kept);
  const auto order = list_of(rows);
  copy(exec, sorted, taken(particles, 0, order));

  const auto result = x_of(sorted, kept);
  std::printf("%d left, and x now runs from %.0f to %.0f\n", count - kept, result(0),
              result(kept - 1));
  for (int p = 0; p < kept; ++p) {
    if (result(p) != 1000 + p) return 1;
  }
  return kept == count - 1000 ? 0 : 1;
}
