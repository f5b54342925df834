// Kokkos Kernels as a second oracle for add.
#include <gtest/gtest.h>
#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_update.hpp>
#include <Kokkos_Core.hpp>

#include <tuple>

#include <restride/restride.hpp>

#include "support/random.hpp"

namespace restride::test {
namespace {

using Vector = Kokkos::View<double*, Kokkos::LayoutLeft>;

Vector random_vector(Random& random, std::size_t length) {
  Vector vector("vector", length);
  const auto values = Kokkos::create_mirror_view(vector);
  for (std::size_t i = 0; i < length; ++i) {
    values(i) = static_cast<double>(random.between(-1'000'000, 1'000'000)) / 997;
  }
  Kokkos::deep_copy(vector, values);
  return vector;
}

TEST(KokkosKernels, UpdateGivesTheSameSums) {
  Random random(101);
  for (const std::size_t length : {1, 255, 4096, 300'007}) {
    const Vector a = random_vector(random, length);
    const Vector b = random_vector(random, length);
    const Vector oracle("oracle", length);
    KokkosBlas::update(1.0, a, 1.0, b, 0.0, oracle);
    const auto expected = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), oracle);
    for (const Access access : {Access::packed, Access::gather}) {
      const Vector c("c", length);
      restride::add(c, a, b, {.access = access});
      const auto actual = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), c);
      for (std::size_t i = 0; i < length; ++i) {
        ASSERT_EQ(actual(i), expected(i)) << i << " of " << length << ", " << to_string(access);
      }
    }
  }
}

TEST(KokkosKernels, AxpbyGivesTheSameButForAFusedRounding) {
  Random random(102);
  const std::size_t length = 30'007;
  const Vector x = random_vector(random, length);
  const Vector y = random_vector(random, length);
  const Vector ours("ours", length);
  for (const auto& [a, b, tolerance] :
       {std::tuple(0.25, -2.0, 0.0), std::tuple(0.3, -0.7, 1e-12)}) {
    restride::add(ours, scaled(a, x), scaled(b, y));
    KokkosBlas::axpby(a, x, b, y);
    const auto expected = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), y);
    const auto actual = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), ours);
    for (std::size_t i = 0; i < length; ++i) ASSERT_NEAR(actual(i), expected(i), tolerance) << i;
  }
}

}  // namespace
}  // namespace restride::test
