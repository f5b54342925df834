// A batch of Kokkos's containers.
#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>
#include <Kokkos_DualView.hpp>

#include <optional>
#include <utility>

#include <restride/restride.hpp>

#include "support/expect_error.hpp"

namespace restride::test {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Line = Kokkos::View<double*>;

template <class V>
double at(const V& view, int index) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view)(index);
}

TEST(BatchOfViews, APlanKeepsViewsAliveThroughSubviewsAndAdaptors) {
  const Line sums("sums", 10);
  const Line kept("kept", 10);
  std::optional<BatchPlan> plan;
  {
    const Line threes("threes", 20);
    fill(threes, 3.0);
    Batch batch;
    batch.copy(Kokkos::subview(sums, std::pair(0, 5)), Kokkos::subview(threes, std::pair(1, 6)));
    const auto rest = Kokkos::subview(sums, std::pair(5, 10));
    batch.add(rest, rest, scaled(2.0, flipped(Kokkos::subview(threes, std::pair(9, 14)))));
    batch.copy(flipped(kept), broadcast(Kokkos::subview(threes, 0), kept));
    EXPECT_EQ(batch.size(), 3U);
    plan = plan_batch(Exec(), batch);
  }
  EXPECT_EQ(kept.use_count(), 2);
  for (int step = 0; step < 2; ++step) execute(Exec(), *plan);
  EXPECT_EQ(at(sums, 4), 3);
  EXPECT_EQ(at(sums, 5), 12);
  EXPECT_EQ(at(kept, 9), 3);
  plan.reset();
  EXPECT_EQ(kept.use_count(), 1);
}

TEST(BatchOfViews, CopiesAndLaterEntriesLeaveAPlanAsItWas) {
  const Line first("first", 3);
  const Line second("second", 3);
  const Line ones("ones", 3);
  fill(ones, 1.0);
  Batch batch;
  batch.copy(first, ones);
  const BatchPlan plan = plan_batch(Exec(), batch);
  const Batch copied = batch;
  batch.copy(second, ones);
  execute(Exec(), plan);
  execute(Exec(), plan_batch(Exec(), copied));
  EXPECT_EQ(at(first, 2), 1);
  EXPECT_EQ(at(second, 2), 0);
}

TEST(BatchOfViews, ADualViewIsMarkedAndNeverUsedStale) {
  Kokkos::DualView<double*> dual("dual", 3);
  const Line twos("twos", 3);
  fill(twos, 2.0);
  Batch batch;
  batch.copy(dual, twos);
  const BatchPlan plan = plan_batch(Exec(), batch);
  execute(Exec(), plan);
  dual.sync_host();
  EXPECT_EQ(dual.view_host()(1), 2);

  dual.modify_host();
  // With one memory, Kokkos keeps no flags.
  if (!dual.need_sync_device()) return;
  EXPECT_TRUE(throws_naming({"device side", "sync"}, [&] { execute(Exec(), plan); }));
}

TEST(BatchOfViews, ParametersFollowASwapAndAreNotKeptAlive) {
  Line u("u", 4);
  Line v("v", 4);
  Batch batch({u, v});
  batch.copy(Kokkos::subview(u, 0), scaled(2.0, Kokkos::subview(v, 2)));
  batch.fill(Kokkos::subview(u, 3), -1);
  const BatchPlan plan = plan_batch(Exec(), batch);
  EXPECT_EQ(u.use_count(), 1);
  fill(u, 5);
  std::swap(u, v);
  execute(Exec(), plan, {u, v});
  EXPECT_EQ(at(u, 0), 10);
  EXPECT_EQ(at(u, 3), -1);
  EXPECT_EQ(at(v, 0), 5);

  Kokkos::DualView<double*> dual("dual", 4);
  execute(Exec(), plan, {dual, v});
  dual.sync_host();
  EXPECT_EQ(dual.view_host()(0), 10);

  const std::vector<Line> fields{Line("w", 4), v};
  execute(Exec(), plan, fields);
  EXPECT_EQ(at(fields[0], 0), 10);
  EXPECT_EQ(Batch(fields).size() + Batch({u}).size(), 0U);
  EXPECT_TRUE(throws_naming({"2 parameters"}, [&] { execute(Exec(), plan); }));
}

TEST(BatchOfViews, ErrorsNameViewsByTheirLabels) {
  const Line rho("rho", 4);
  const Line mask("mask", 5);
  EXPECT_TRUE(
      throws_naming({"dst is \"rho\"", "src is \"mask\""}, [&] { copy(rho, flipped(mask)); }));
  Batch batch({rho});
  EXPECT_TRUE(throws_naming({"entry 0", "c is \"rho\"", "b is \"mask\""},
                            [&] { batch.add(rho, rho, mask); }));
  batch.fill(rho, 0);
  EXPECT_TRUE(throws_naming({"argument 0 (\"mask\")"},
                            [&] { execute(Exec(), plan_batch(Exec(), batch), {mask}); }));
  batch.copy(Kokkos::subview(mask, 0), Kokkos::subview(rho, 1));
  EXPECT_TRUE(throws_naming({"entries 0 and 1", "\"rho\""},
                            [&] { static_cast<void>(plan_batch(Exec(), batch)); }));
}

}  // namespace
}  // namespace restride::test
