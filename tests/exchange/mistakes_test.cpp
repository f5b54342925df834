// A mistake on the last rank must give every rank the same error, and leave the pieces alone.
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "exchange/ranks.hpp"
#include "support/allocation.hpp"
#include "support/expect_error.hpp"
#include "support/layout.hpp"

namespace restride::test {
namespace {

class Mistakes : public testing::Test {
 protected:
  Mistakes() {
    for (std::size_t k = 0; k < initial_.size(); ++k)
      initial_[k] = static_cast<std::byte>((k + my_rank()) % 61);
    memory_.write(0, initial_);
  }

  [[nodiscard]] Array rows(std::int64_t start, Dtype dtype = Dtype::f32) const {
    return right(dtype, {4, 3}).shifted(start).at(memory_.data(), default_memory());
  }

  /// Each rank wants the next one's rows, until the last spoils that.
  void expect_refused(std::initializer_list<std::string> words, const std::function<void()>& spoil,
                      Direction direction = Direction::forward) {
    to = {{rows(0), {4 * my_rank() + 4, 0}}};
    from = {{rows(50), {4 * my_rank(), 0}}};
    options = {.period = {4 * rank_count(), 0}};
    if (my_rank() == rank_count() - 1) spoil();
    std::string message(1000, ' ');
    EXPECT_TRUE(throws_naming(words, [&] {
      try {
        make_exchange(to, from, options).run(direction);
      } catch (const Error& error) {
        message.insert(0, error.what());
        throw;
      }
    }));
    std::string first = message;
    MPI_Bcast(first.data(), 1000, MPI_CHAR, 0, MPI_COMM_WORLD);
    EXPECT_EQ(first, message);
    expect_untouched();
  }

  void expect_untouched() const {
    std::vector<std::byte> now(initial_.size());
    memory_.read(0, now);
    EXPECT_EQ(now, initial_);
  }

  Pieces to;
  Pieces from;
  ExchangeOptions options;
  const std::string last = "rank " + std::to_string(rank_count() - 1);

 private:
  std::vector<std::byte> initial_ = std::vector<std::byte>(2048);
  Allocation memory_{default_memory(), initial_.size()};
};

TEST_F(Mistakes, TwoOwnersOfAnElement) {
  expect_refused({"element", "two owners", last, "Owner::first"}, [&] {
    from.push_back({rows(100), {3, 2}});
  });
  expect_refused({"two owners"}, [&] { from.push_back({rows(100), {-400 * rank_count(), 0}}); });
}

TEST_F(Mistakes, PiecesThatAreWrongByThemselves) {
  expect_refused({last, "piece 0 of to", "rank 2", "1 numbers"}, [&] { to[0].first = {0}; });
  expect_refused({last, "piece 0 of to", "read-only"}, [&] { to[0].array.read_only = true; });
  expect_refused({last, "piece 0 of to", "scaled"}, [&] { to[0].array.factor = 2; });
  expect_refused({last, "piece 0 of from", "null"}, [&] { from[0].array.data = nullptr; });
  expect_refused({last, "negative extent"}, [&] { from[0].array.extents[1] = -3; });
  expect_refused({last, "2^58"}, [&] { to[0].first = {std::int64_t{1} << 62, 0}; });
  expect_refused({last, "period", "-4"}, [&] { options.period = {-4, 0}; });
  expect_refused({last, "(0, 0, 0)", "2 axes"}, [&] { options.period = {0, 0, 0}; });
  expect_refused({last, "piece 0 of from", "field -1"}, [&] { from[0].field = -1; });
  expect_refused({last, "no Owner"}, [&] { options.owner = Owner{2}; });
  expect_refused({last, "piece 0 of from", "rank 1", "piece 0 of to", "rank 2"}, [&] {
    from[0].array.rank = 1;
    from[0].first = {0};
  });
  expect_refused({last, "piece 1 of to", "f64", "f32"}, [&] {
    to.push_back({rows(100, Dtype::f64), {0, 0}});
  });
  expect_refused({last, "overlaps itself"}, [&] { to[0].array.strides[0] = 0; });
  expect_refused({last, "can't reach"}, [&] {
    from[0].array.memory = default_memory() == Memory::host ? Memory::device : Memory::host;
  });
}

TEST_F(Mistakes, PiecesThatShareMemory) {
  expect_refused({last, "piece", "of to", "piece", "of to"}, [&] {
    to.push_back({rows(11), {0, 0}});
  });
  // One of the two is wanted where it already lies.
  expect_refused({last, "piece 0 of to (\"rho\")", "where piece 1 of to"}, [&] {
    to[0].label = "rho";
    to[0].array = rows(55);
    to.push_back(from[0]);
  });
}

TEST_F(Mistakes, Parameters) {
  expect_refused({last, "in part", "parameter 0", "piece 0 of from"},
                 [&] { options.parameters = {rows(51)}; });
  expect_refused({last, "parameter 0", "parameter 1", "overlap"}, [&] {
    options.parameters = {rows(100), rows(101)};
  });
}

TEST_F(Mistakes, ArgumentsAreRefusedAndThePeersAreTold) {
  const std::int64_t own = 4 * std::int64_t{my_rank()};
  auto exchange =
      make_exchange({{rows(0), {own + 4, 0}}, {rows(150), {own + 4, 0}}}, {{rows(50), {own, 0}}},
                    {.period = {4 * rank_count(), 0}, .parameters = {rows(0), rows(50)}});
  const auto expect = [&](std::initializer_list<std::string> words,
                          const std::vector<Array>& arguments) {
    const auto run = [&](const std::vector<Array>& given) {
      run_with(exchange, Direction::forward, given);
    };
    const auto run_rightly = [&] { run({rows(200), rows(250)}); };
    if (my_rank() == 0) {
      EXPECT_TRUE(throws_naming(words, [&] { run(arguments); }));
      expect_untouched();
    } else if (my_rank() == 1 || my_rank() == rank_count() - 1) {
      EXPECT_TRUE(throws_naming({"rank 0 refused"}, run_rightly));
    } else {
      run_rightly();
    }
  };
  expect({"2 parameters", "0 arguments"}, {});
  expect({"argument 1", "f64"}, {rows(0), rows(50, Dtype::f64)});
  expect({"argument 0", "argument 1", "overlap"}, {rows(200), rows(200)});
  expect({"argument 1", "fixed"}, {rows(200), rows(155)});
  run_with(exchange, Direction::forward, {rows(200), rows(250)});
}

TEST_F(Mistakes, OnlyNumbersFold) {
  Array wanted = rows(0);
  Array owned = rows(50);
  wanted.dtype = owned.dtype = Dtype::opaque;
  auto exchange = make_exchange({{wanted, {0, 0}, 3}}, {{owned, {4 * my_rank(), 0}, 3}});
  EXPECT_TRUE(throws_naming({"field 3", "folded"}, [&] { exchange.run(Direction::fold_min); }));
  expect_untouched();
}

TEST_F(Mistakes, AnElementThatIsWantedTwiceCannotBeSentBack) {
  expect_refused(
      {"more than once", "fold"},
      [&] {
        to.push_back({rows(100), {2, 0}});
      },
      Direction::backward);
}

TEST_F(Mistakes, TooManyPeriodicImages) {
  expect_refused({"more than 4194304 boxes"},
                 [&] { to[0].array.extents[0] = std::int64_t{1} << 40; });
}

TEST_F(Mistakes, RanksThatDisagree) {
  if (rank_count() == 1) {
    expect_refused({"c64", "f32"}, [&] { from[0].array = rows(50, Dtype::c64); });
    expect_refused({"twice"}, [&] { options.period = {3, 0}; });
    return;
  }
  expect_refused({"disagree on the period"}, [&] { options.period = {}; });
  expect_refused({"disagree on the type of from", "f32", "f64"},
                 [&] { from[0].array = rows(50, Dtype::f64); });
  expect_refused({"disagree on the number of axes"}, [&] {
    to = {};
    from[0].array.rank = 1;
    from[0].first = {0};
  });
  expect_refused({"disagree on the owner", "sole", "first"}, [&] { options.owner = Owner::first; });
}

TEST_F(Mistakes, CallsOutOfTurn) {
  auto exchange = make_exchange({{rows(0), {0, 0}}}, {{rows(50), {4 * my_rank(), 0}}});
  EXPECT_TRUE(throws_naming({"not been started"}, [&] { exchange.finish(); }));
  EXPECT_TRUE(throws_naming({"no Direction"}, [&] { exchange.run(Direction{5}); }));
  EXPECT_TRUE(throws_naming({"not been started"}, [&] { exchange.test(); }));
  exchange.start();
  EXPECT_TRUE(throws_naming({"must finish"}, [&] { exchange.start(); }));
  EXPECT_TRUE(throws_naming({"communicator"}, [] { make_exchange({}, {}, {}, MPI_COMM_NULL); }));
}

TEST_F(Mistakes, TheCallersOwnMessagesAreNotTaken) {
  int token = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&token, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  make_exchange({{rows(0), {0, 0}}}, {{rows(50), {4 * my_rank(), 0}}}).run();
  const int sent = 7;
  MPI_Send(&sent, 1, MPI_INT, my_rank(), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(token, sent);
}

}  // namespace
}  // namespace restride::test
