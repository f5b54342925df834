#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>

#include <restride/exchange.hpp>

#include "exchange/ranks.hpp"

namespace restride::test {

detail::ExchangeBase make_exchange(const Pieces& to, const Pieces& from,
                                   const ExchangeOptions& options, MPI_Comm comm) {
  const auto listed = [](const Pieces& pieces) {
    std::vector<Piece> list;
    for (const auto& piece : pieces) list.emplace_back(piece.array, piece.first);
    return list;
  };
  return Exchange(Kokkos::DefaultExecutionSpace(), comm, listed(to), listed(from), options);
}

TEST(Exchange, KeepsItsViewsAlive) {
  const Kokkos::View<int*> wanted("wanted", 1);
  const int rank = my_rank();
  auto shift = [&] {
    const Kokkos::View<int*> owned("owned", 1);
    Kokkos::deep_copy(owned, rank + 10);
    return Exchange(Kokkos::DefaultExecutionSpace(), MPI_COMM_WORLD, {{wanted, {rank + 1}}},
                    {{owned, {rank}}}, {.period = {rank_count()}});
  }();
  const Kokkos::View<int*> other("in the same place, had that been freed", 1);
  shift.run();
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), wanted)(0),
            (rank + 1) % rank_count() + 10);
}

}  // namespace restride::test

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  testing::InitGoogleTest(&argc, argv);
  Kokkos::initialize(argc, argv);
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
