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

}  // namespace
}  // namespace restride::test
