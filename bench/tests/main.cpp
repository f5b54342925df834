#include <gtest/gtest.h>

#include <optional>

#include "kokkos/runtime.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  std::optional<restride::bench::KokkosRuntime> kokkos;
  if (!testing::GTEST_FLAG(list_tests)) kokkos.emplace(std::vector<std::string>{});
  return RUN_ALL_TESTS();
}
