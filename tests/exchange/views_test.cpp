// An exchange of Kokkos's containers.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>
#include <Kokkos_DualView.hpp>

#include <utility>
#include <vector>

#include <restride/exchange.hpp>
#include <restride/restride.hpp>

#include "exchange/ranks.hpp"
#include "support/expect_error.hpp"

namespace restride::test {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Line = Kokkos::View<int*>;
using Dual = Kokkos::DualView<int*>;
using Values = std::vector<int>;

template <class V>
Values values_of(const V& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return {host.data(), host.data() + host.size()};
}

/// With one memory, Kokkos may keep none.
bool keeps_flags() {
  Dual probe("probe", 1);
  probe.modify_host();
  return probe.need_sync_device();
}

/// Of one whose device side has been written.
Values synced(Dual& dual) {
  EXPECT_EQ(dual.need_sync_host(), keeps_flags());
  dual.sync_host();
  return values_of(dual.view_host());
}

Line filled(const std::string& label, int value) {
  Line line(label, 3);
  fill(line, value);
  return line;
}

/// Each rank has one cell of a ring, between two ghost cells.
template <class Block>
Exchange ring(const Block& block, const Line& cells, ExchangeOptions options = {}) {
  options.period = {rank_count()};
  return Exchange(Exec(), MPI_COMM_WORLD, {{block, {my_rank() - 1}}},
                  {{Kokkos::subview(cells, std::pair(1, 2)), {my_rank()}}}, options);
}

/// The ring's block, if each cell holds its rank plus this.
Values neighbours(int plus) {
  const int ranks = rank_count();
  return {(my_rank() + ranks - 1) % ranks + plus, my_rank() + plus, (my_rank() + 1) % ranks + plus};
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

TEST(Exchange, ParametersFollowASwapAndAreNotKeptAlive) {
  Line u = filled("u", my_rank());
  Line v = filled("v", my_rank() + 10);
  Exchange halo = ring(u, u, {.parameters = {u}});
  EXPECT_EQ(u.use_count(), 1);
  std::swap(u, v);
  halo.run(Direction::forward, {u});
  EXPECT_EQ(values_of(u), neighbours(10));
  EXPECT_EQ(values_of(v), Values(3, my_rank()));

  halo.start(Direction::forward, {v});
  EXPECT_EQ(v.use_count(), 2);
  halo.finish();
  EXPECT_EQ(v.use_count(), 1);
  EXPECT_EQ(values_of(v), neighbours(0));
}

TEST(Exchange, ARunMayNameAnotherInstance) {
  const Line u = filled("u", my_rank());
  Exchange halo = ring(u, u, {.parameters = {u}});
  const Exec other;
  halo.run(other, Direction::forward, std::vector{u});
  EXPECT_EQ(values_of(u), neighbours(0));
  halo.start(other, Direction::fold, {u});
  halo.finish();
  halo.run(Direction::fold, {u});
  EXPECT_EQ(values_of(u)[1], 5 * my_rank());
  if (default_memory() == Memory::host) return;
  EXPECT_TRUE(throws_naming({"planned for a device"}, [&] {
    halo.run(Kokkos::DefaultHostExecutionSpace(), Direction::forward, {u});
  }));
}

TEST(Exchange, GhostsOfARingOf12AreFoldedByMaximumAndMinimum) {
  const Block mine = block_of({12}, {rank_count()}, my_rank());
  const auto cells = static_cast<int>(mine.extents[0]);
  const Line block("block", cells + 2);
  const auto interior = Kokkos::subview(block, std::pair(1, cells + 1));
  Exchange halo(Exec(), MPI_COMM_WORLD, {{block, {mine.first[0] - 1}}}, {{interior, mine.first}},
                {.period = {12}});
  for (const auto& [direction, first, last] :
       {std::tuple(Direction::fold_max, 9, 5), std::tuple(Direction::fold_min, 5, 2)}) {
    fill(block, 5);
    fill(Kokkos::subview(block, 0), 2);
    fill(Kokkos::subview(block, cells + 1), 9);
    halo.run(direction);
    Values expected(cells, 5);
    expected.front() = first;
    expected.back() = last;
    EXPECT_EQ(values_of(interior), expected);
  }
}

TEST(Exchange, ADualViewIsMarkedAndNeverUsedStale) {
  Dual dual("dual", 3);
  fill(dual.view_device(), my_rank());
  Exchange halo = ring(dual, dual.view_device());
  halo.start();
  Kokkos::fence();
  dual.sync_host();
  halo.finish();
  EXPECT_EQ(synced(dual), neighbours(0));
  halo.run(Direction::fold);
  EXPECT_EQ(synced(dual)[1], 3 * my_rank());

  dual.modify_host();
  if (!keeps_flags()) return;
  EXPECT_TRUE(throws_naming({"piece 0 of to (\"dual\")", "sync"}, [&] { halo.run(); }));
}

TEST(Exchange, ADualViewMayBeAnArgument) {
  const Line u("u", 3);
  Exchange halo = ring(u, u, {.parameters = {u}});
  Dual dual("dual", 3);
  fill(dual.view_device(), 2);
  halo.run(Direction::fold, {dual});
  EXPECT_EQ(synced(dual), (Values{2, 6, 2}));

  fill(dual.view_device(), my_rank());
  halo.start(Direction::forward, {dual});
  dual.clear_sync_state();
  dual.modify_host();
  if (keeps_flags()) {
    EXPECT_TRUE(throws_naming({"argument 0", "sync"}, [&] { halo.finish(); }));
  }
  dual.clear_sync_state();
  halo.finish();
  EXPECT_EQ(synced(dual), neighbours(0));
}

TEST(Exchange, ErrorsNameViewsByTheirLabels) {
  const Line rho("rho", 3);
  const Kokkos::View<float*> mask("mask", 3);
  EXPECT_TRUE(
      throws_naming({"piece 1 of to (\"mask\")", "piece 0 of to (\"rho\")", "field 0"}, [&] {
        Exchange(Exec(), MPI_COMM_WORLD, {{rho, {0}}, {flipped(mask), {0}}}, {});
      }));
  EXPECT_TRUE(throws_naming({"argument 0 (\"mask\")"}, [&] {
    ring(rho, rho, {.parameters = {rho}}).run(Direction::forward, {mask});
  }));
}

}  // namespace
}  // namespace restride::test
