// A program of its own, in which Kokkos is never initialized.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <array>

#include <restride/restride.hpp>

#include "support/expect_error.hpp"

namespace restride::test {
namespace {

TEST(TooEarly, ABlockingCallSaysSoAndWritesNothing) {
  using Run = Kokkos::View<int*, Kokkos::HostSpace>;
  std::array values{1, 2, 3, 4};
  const Run a(values.data(), 2);
  const Run b(values.data() + 2, 2);
  const auto says_so = [](const auto& call) { return throws_naming({"Kokkos::initialize"}, call); };
  EXPECT_TRUE(says_so([&] { restride::copy(a, b); }));
  EXPECT_TRUE(says_so([&] { restride::permute(a, b, {0}); }));
  EXPECT_TRUE(says_so([&] { restride::add(a, a, b); }));
  EXPECT_TRUE(says_so([&] { restride::fill(a, 0); }));
  EXPECT_TRUE(says_so([&] { restride::deep_copy(a, b); }));
  EXPECT_TRUE(says_so([&] { restride::deep_copy(a, a); }));
  EXPECT_TRUE(says_so([&] { restride::deep_copy(a, 0); }));
  EXPECT_EQ(values, (std::array{1, 2, 3, 4}));
}

}  // namespace
}  // namespace restride::test
