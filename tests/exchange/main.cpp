#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <restride/exchange.hpp>

#include "exchange/ranks.hpp"
#include "support/expect_error.hpp"

namespace restride::test {

detail::ExchangeBase make_exchange(const Pieces& to, const Pieces& from,
                                   const ExchangeOptions& options, MPI_Comm comm) {
  const auto listed = [](const Pieces& pieces) {
    std::vector<Piece> list;
    for (const auto& piece : pieces)
      list.emplace_back(piece.array, piece.first, piece.field).label = piece.label;
    return list;
  };
  return Exchange(Kokkos::DefaultExecutionSpace(), comm, listed(to), listed(from), options);
}

void run_with(detail::ExchangeBase& exchange, Direction direction,
              const std::vector<Array>& arguments, bool in_two_steps) {
  if (!in_two_steps) return exchange.run(direction, arguments);
  exchange.start(direction, arguments);
  exchange.test();
  exchange.finish();
}

}  // namespace restride::test

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  testing::InitGoogleTest(&argc, argv);
  Kokkos::initialize(argc, argv);
  int status = RUN_ALL_TESTS();
  // No test can end Kokkos or MPI.
  auto late = restride::test::make_exchange({}, {});
  Kokkos::finalize();
  if (!restride::test::throws_naming({"Kokkos::finalize"}, [&] { late.run(); })) status = 1;
  MPI_Finalize();
  if (!restride::test::throws_naming({"MPI_Finalize"}, [&] { late.run(); })) status = 1;
  return status;
}
