// What happens between the ranks during a run, and among many exchanges.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include "exchange/calls.hpp"
#include "exchange/ranks.hpp"
#include "support/allocation.hpp"
#include "support/expect_error.hpp"
#include "support/layout.hpp"

namespace restride::test {
namespace {

/// Each rank wants the next one's square, in the other layout. In an open chain the last gets none.
class Shift {
 public:
  explicit Shift(std::int64_t side, bool ring = true, MPI_Comm comm = MPI_COMM_WORLD)
      : side_(side),
        memory_(default_memory(), 8 * side * side),
        exchange(make_exchange(
            {{at(left(Dtype::i32, {side, side})), {(my_rank() + 1) * side, 0}}},
            {{at(right(Dtype::i32, {side, side}).shifted(side * side)), {my_rank() * side, 0}}},
            {.period = {ring ? rank_count() * side : 0, 0}}, comm)) {}

  void write(int mark) {
    std::vector<int> values(side_ * side_);
    for (int k = 0; k < std::ssize(values); ++k) values[k] = value(k, my_rank(), mark);
    memory_.write(4 * side_ * side_, std::as_bytes(std::span(values)));
  }

  [[nodiscard]] bool holds(int mark) const {
    std::vector<int> values(side_ * side_);
    memory_.read(0, std::as_writable_bytes(std::span(values)));
    for (std::int64_t k = 0; k < std::ssize(values); ++k) {
      if (values[k] != value(k % side_ * side_ + k / side_, (my_rank() + 1) % rank_count(), mark))
        return false;
    }
    return true;
  }

 private:
  static int value(std::int64_t k, int rank, int mark) {
    return static_cast<int>(k * 100 + std::int64_t{mark} * 7 + rank);
  }
  [[nodiscard]] Array at(const Layout& layout) const {
    return layout.at(memory_.data(), default_memory());
  }

  std::int64_t side_;
  Allocation memory_;

 public:
  detail::ExchangeBase exchange;
};

TEST(Runs, ThousandsOfExchangesLiveAtOnceAndFinishInAnyOrder) {
  // On more ranks than cores, so many collective calls would take long.
  const int count = rank_count() <= 2 ? 2100 : 20;
  std::vector<std::unique_ptr<Shift>> all;
  for (int k = 0; k < count; ++k) all.emplace_back(std::make_unique<Shift>(2))->write(k);
  for (const auto& shift : all) shift->exchange.start();
  for (int k = 0; k < count; ++k) {
    const int own = my_rank() % 2 == 0 ? k : count - 1 - k;
    all[own]->exchange.finish();
    EXPECT_TRUE(all[own]->holds(own)) << own;
  }
}

TEST(Runs, TestLetsThePeersFinishFirst) {
  Shift shift(512);
  shift.write(1);
  shift.exchange.start();
  while (my_rank() == 0 && !shift.exchange.test()) continue;
  if (my_rank() != 0) shift.exchange.finish();
  MPI_Barrier(MPI_COMM_WORLD);
  if (my_rank() == 0) shift.exchange.finish();
  EXPECT_TRUE(shift.holds(1));
}

TEST(Runs, RanksThatDisagreeOnTheDirectionGetAnErrorAndMayGoOn) {
  if (rank_count() == 1) return;
  for (const std::int64_t side : {2, 512}) {
    // In a chain, the first two ranks would both only send, or both only receive.
    Shift shift(side, false);
    for (const auto& [first, others] : {std::pair(Direction::fold, Direction::forward),
                                        std::pair(Direction::forward, Direction::backward),
                                        std::pair(Direction::fold_min, Direction::fold_max)}) {
      const Direction own = my_rank() == 0 ? first : others;
      const auto run = [&] { shift.exchange.run(own); };
      my_rank() > 1 ? run() : [&] {
        EXPECT_TRUE(throws_naming({"disagree on the direction", "rank", "runs"}, run));
      }();
    }
    shift.write(2);
    shift.exchange.run();
    EXPECT_TRUE(my_rank() == rank_count() - 1 || shift.holds(2));
  }
}

TEST(Runs, RoundsNeedNoBufferOfTheArraysSizeAndOutlastTheirCommunicator) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  const SmallSlices slices(64 << 10);
  Shift shift(500, true, comm);
  const std::string plan = to_string(shift.exchange);
  if (default_memory() == Memory::host) {
    EXPECT_EQ(plan.starts_with("in rounds"), rank_count() > 1) << plan;
    EXPECT_NE(plan.find("; 0 bytes of buffers"), std::string::npos) << plan;
  }
  for (const int mark : {1, 2}) {
    shift.write(mark);
    shift.exchange.run();
    EXPECT_TRUE(shift.holds(mark));
    if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
  }
}

TEST(Runs, AnErrorThatMpiReturnsIsThrown) {
  EXPECT_THROW(detail::exchange::check(MPI_ERR_COMM), std::runtime_error);
}

#ifdef OPEN_MPI
TEST(Runs, OpenMpiIsAskedWhatIsSwitchedOn) {
  if (rank_count() > 1) return;
  using detail::exchange::is_switched_on;
  EXPECT_TRUE(is_switched_on("mpi_param_check"));
  EXPECT_FALSE(is_switched_on("mpi_show_handle_leaks"));
  EXPECT_FALSE(is_switched_on("no_such_switch"));
}
#endif

}  // namespace
}  // namespace restride::test
