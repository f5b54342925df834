// Random batches, against the same entries run one by one.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <set>
#include <vector>

#include "support/cases.hpp"
#include "support/expect_error.hpp"
#include "support/fixture.hpp"
#include "support/lowered.hpp"
#include "support/numbers.hpp"

namespace restride::test {
namespace {

using Bytes = std::vector<std::byte>;
using Cases = std::vector<Case>;

/// The default, and each of the GPU's two kernels.
constexpr std::array batch_kernels{Kernel::automatic, Kernel::indexed, Kernel::tiled};

Call call_in(const Case& spec, std::byte* data, Memory memory) {
  Call call{spec.dst.at(data, memory), spec.src.at(data, memory)};
  if (spec.addend) call.addend = spec.addend->at(data, memory);
  return call;
}

detail::BatchList batch_in(const Cases& entries, std::byte* data, Memory memory) {
  detail::BatchList batch;
  for (const Case& spec : entries) batch.append(lowered(call_in(spec, data, memory)));
  return batch;
}

Case add_in_place(const Layout& c, const Layout& b) { return {c, c, b}; }

Layout box(Layout whole, const Extents& first, const Extents& extents) {
  for (int k = 0; k < whole.rank(); ++k) whole = whole.slice(k, first[k], first[k] + extents[k]);
  return whole;
}

/// One that need not be dense, anywhere in the array.
Layout random_box(Random& random, Layout whole, const Extents& extents) {
  for (int k = 0; k < whole.rank(); ++k) {
    const std::int64_t step = 2 * extents[k] <= whole.extents[k] && random.one_in(5) ? 2 : 1;
    whole = whole.shifted(random.between(0, whole.extents[k] - 1 - (extents[k] - 1) * step) *
                          whole.strides[k]);
    whole.extents[k] = extents[k];
    whole.strides[k] *= step;
  }
  return random.one_in(4) ? randomly_flipped(random, whole) : whole;
}

/// `mesh` has the axes block, field, y and x. Each block's ghost cells take the cells of its
/// neighbours in a ring or, to fold, are added to them.
Cases ghost_entries(const Layout& mesh, std::int64_t ghosts, bool fold) {
  const std::int64_t blocks = mesh.extents[0];
  Cases entries;
  for (std::int64_t block = 0; block < blocks; ++block) {
    for (const int side : {0, 1, 2, 3, 5, 6, 7, 8}) {
      Extents to{block, 0};
      Extents from{(block + side) % blocks, 0};
      Extents extents{1, mesh.extents[1]};
      for (const int step : {side / 3 - 1, side % 3 - 1}) {
        const std::int64_t cells = mesh.extents[to.size()] - 2 * ghosts;
        to.push_back(step < 0 ? 0 : step == 0 ? ghosts : ghosts + cells);
        from.push_back(to.back() - step * cells);
        extents.push_back(step == 0 ? cells : ghosts);
      }
      const Layout outer = box(mesh, to, extents);
      const Layout inner = box(mesh, from, extents);
      entries.push_back(fold ? add_in_place(inner, outer) : Case{outer, inner});
    }
  }
  return entries;
}

/// By marking every element.
bool in_conflict(const Case& first, const Case& second) {
  const auto meet = [](const Layout& a, const Layout& b) {
    std::set<std::int64_t> marked;
    bool found = false;
    for_each_element(std::array{&a}, [&](auto at) { marked.insert(at[0]); });
    for_each_element(std::array{&b}, [&](auto at) { found = found || marked.contains(at[0]); });
    return found;
  };
  const auto read = [](const Case& spec) { return spec.addend.value_or(spec.src); };
  return meet(first.dst, read(second)) || meet(second.dst, read(first)) ||
         (!(first.addend && second.addend) && meet(first.dst, second.dst));
}

class Batches : public SpaceTest {
 protected:
  /// The entries all lie in one allocation of this type and size. Returns the last plan's launches.
  int check_in_one_array(const Cases& entries, Dtype dtype, std::int64_t size) {
    Random random(size);
    Bytes initial(size);
    // Numbers of about one size, whose sums depend on their order, and no NaN.
    const std::size_t scalar = size_of(scalar_of(dtype));
    for (std::size_t at = 0; at + scalar <= initial.size(); at += scalar) {
      store_bits(&initial[at], scalar, random.bits() & ~(std::uint64_t{1} << (8 * scalar - 2)));
      if (scalar >= 4) initial[at + scalar - 1] |= std::byte{0x3F};
    }
    const Allocation memory(space().memory(), size);
    const auto result = [&] {
      space().fence();
      Bytes bytes(size);
      memory.read(0, bytes);
      memory.write(0, initial);
      return bytes;
    };
    memory.write(0, initial);
    for (const Case& spec : entries) space().run(call_in(spec, memory.data(), memory.memory()), {});
    const Bytes expected = result();
    EXPECT_NE(expected, initial);

    const auto batch = batch_in(entries, memory.data(), memory.memory());
    int launches = 0;
    for (const Kernel kernel : batch_kernels) {
      const BatchPlan plan = space().plan(batch, {.kernel = kernel});
      space().execute(plan);
      EXPECT_TRUE(result() == expected) << plan << "\nthe first entry:" << entries.front();
      launches = plan.launches();
    }
    return launches;
  }

  /// For planning alone, which touches no element.
  [[nodiscard]] BatchPlan plan_nowhere(const Cases& entries, const Options& options = {}) const {
    return space().plan(
        batch_in(entries, reinterpret_cast<std::byte*>(std::intptr_t{1} << 40), space().memory()),
        options);
  }
};

TEST_P(Batches, EntriesOfAnyRankTypeLayoutAndSizeGiveWhatTheyGiveAlone) {
  Random random(140);
  for (int i = 0; i < cases(40) && !HasFailure(); ++i) {
    std::deque<Trial> trials;
    detail::BatchList batch;
    for (int count = random.below(12); count >= 0; --count) {
      const std::int64_t size = random.one_in(40)  ? 300'000
                                : random.one_in(8) ? 1
                                                   : small_count(random);
      const Case spec =
          random.one_in(2) ? random_wild_case(random, size) : random_case(random, size);
      batch.append(lowered(trials.emplace_back(spec, space().memory()).call()));
    }
    for (const Kernel kernel : batch_kernels) {
      const BatchPlan plan = space().plan(batch, {.kernel = kernel});
      space().execute(plan);
      space().fence();
      for (Trial& trial : trials) EXPECT_TRUE(trial.holds_result()) << plan;
    }
  }
}

TEST_P(Batches, DenseRunsOfAnyLengthAndAlignmentAreExact) {
  Random random(141);
  std::deque<Trial> trials;
  detail::BatchList batch;
  for (int i = 0; i < cases(300); ++i) {
    const Layout run = right(random.pick(word_types), {random.between(1, 6000)});
    const std::int64_t shift = random.between(0, 17);
    const Case spec{run.shifted(shift),
                    run.shifted(random.one_in(3) ? random.between(0, 17) : shift)};
    batch.append(lowered(trials.emplace_back(spec, space().memory()).call()));
  }
  const BatchPlan plan = space().plan(batch, {.kernel = Kernel::indexed});
  EXPECT_EQ(plan.launches(), 1);
  space().execute(plan);
  space().fence();
  for (Trial& trial : trials) EXPECT_TRUE(trial.holds_result());
}

TEST_P(Batches, GhostCellsAreFilledAndFoldedInAnyLayout) {
  Random random(142);
  for (int i = 0; i < cases(60) && !HasFailure(); ++i) {
    const std::int64_t ghosts = random.between(1, 3);
    const Dtype dtype = random.pick(add_types);
    const Extents extents{random.between(1, 9), random.between(1, 12),
                          2 * ghosts + random.between(3, 90), 2 * ghosts + random.between(3, 40)};
    const Layout mesh =
        dense(dtype, extents, random.one_in(2) ? identity(4) : random_order(random, 4));
    check_in_one_array(ghost_entries(mesh, ghosts, i % 2 == 1), dtype, mesh.end());
  }
}

TEST_P(Batches, AddsInPlaceIntoTheSameElementsApplyInTheOrderListed) {
  Random random(143);
  for (int i = 0; i < cases(60) && !HasFailure(); ++i) {
    const Dtype dtype = random.pick({Dtype::f32, Dtype::f64, Dtype::c64, Dtype::f16, Dtype::i32});
    const int rank = static_cast<int>(random.between(1, 3));
    const Extents whole = random_extents(random, rank, random.pick({50, 3'000, 60'000}));
    const Layout sums = random_destination(random, dtype, whole, random_order(random, rank));
    const Layout terms =
        dense(dtype, whole, random_order(random, rank)).shifted(sums.end() / sums.unit);
    const bool alike = random.one_in(2);
    Cases entries;
    for (int count = static_cast<int>(random.between(2, 30)); count > 0; --count) {
      Extents extents = whole;
      for (std::int64_t& extent : extents) extent = random.between(extent / 3 + 1, extent);
      Case spec =
          add_in_place(random_box(random, sums, extents), random_box(random, terms, extents));
      if (!alike && random.one_in(3)) spec.src.factor = -1;
      if (!alike && dtype == Dtype::c64 && random.one_in(3)) spec.addend->conjugate = true;
      if (random.one_in(3)) std::swap(spec.src, *spec.addend);
      entries.push_back(spec);
    }
    check_in_one_array(entries, dtype, terms.end());
  }
}

TEST_P(Batches, AddsIntoRowsThatInterleaveOrAreUnalignedKeepTheirOrder) {
  const Layout terms = right(Dtype::f32, {3, 4000}).shifted(20'000);
  const Layout woven{Dtype::f32, {3, 4000}, {2, 3}};
  Layout unaligned = right(Dtype::f32, {3, 4000});
  unaligned.start = 2;
  for (const Layout& sums : {woven, unaligned}) {
    check_in_one_array({add_in_place(sums, terms), add_in_place(sums.shifted(3), terms.flipped(1)),
                        add_in_place(sums, terms.flipped(0))},
                       Dtype::f16, terms.end());
  }
}

TEST_P(Batches, AThousandAddsIntoOneArrayAreOneLaunch) {
  const Layout sums = right(Dtype::f32, {700});
  Cases entries;
  for (int k = 1; k <= 1000; ++k) entries.push_back(add_in_place(sums, sums.shifted(700 + k)));
  EXPECT_EQ(check_in_one_array(entries, Dtype::f32, 2400 * sizeof(float)), 1);
}

TEST_P(Batches, ExactlyTheBatchesWithAConflictAreRefusedAndTheErrorNamesOne) {
  Random random(144);
  int refused = 0;
  const int count = cases(400);
  for (int i = 0; i < count && !HasFailure(); ++i) {
    const int rank = static_cast<int>(random.between(1, 4));
    const Extents whole = random_extents(random, rank, 2000);
    const Layout array = random_destination(random, Dtype::i32, whole, random_order(random, rank));
    // Entries are drawn until many fit together, and then perhaps one that doesn't.
    Cases entries;
    bool conflicts = false;
    for (int tries = 0; tries < 60; ++tries) {
      Extents extents = whole;
      for (std::int64_t& extent : extents)
        extent = random.between(
            1, random.one_in(3) ? std::min<std::int64_t>(extent, 40) : 1 + extent / 40);
      const Layout dst = random_box(random, array, extents);
      const Layout src = random_box(random, array, extents);
      const Case spec = random.one_in(3) ? add_in_place(dst, src) : Case{dst, src};
      if (in_conflict({dst, dst.shifted(1 << 20)}, {src, src.shifted(1 << 21)})) continue;
      const bool fits = std::none_of(entries.begin(), entries.end(),
                                     [&](const Case& other) { return in_conflict(spec, other); });
      if (!fits && (conflicts || i % 2 == 0 || tries < 40)) continue;
      conflicts = conflicts || !fits;
      entries.insert(entries.begin() + random.below(entries.size() + 1), spec);
    }
    if (!conflicts) {
      check_in_one_array(entries, Dtype::i32, array.end());
      continue;
    }
    try {
      static_cast<void>(plan_nowhere(entries));
      ADD_FAILURE() << "a conflict was missed in " << array;
    } catch (const Error& error) {
      ++refused;
      int first = 0;
      int second = 0;
      ASSERT_EQ(std::sscanf(error.what(), "restride: entries %d and %d", &first, &second), 2)
          << error.what();
      EXPECT_TRUE(in_conflict(entries.at(first), entries.at(second))) << error.what();
    }
  }
  EXPECT_GT(refused, count / 4);
}

TEST_P(Batches, TilesThatNoCutSeparatesAreCheckedExactly) {
  // Dominoes in a herringbone, so that every line between two rows or columns crosses some.
  const Layout floor = right(Dtype::i32, {64, 64});
  Cases entries;
  for (std::int64_t y = 0; y < 63; ++y) {
    for (std::int64_t x = 0; x < 63; ++x) {
      const std::int64_t phase = (x - y + 64) % 4;
      if (phase != 0 && phase != 3) continue;
      const Layout domino = box(floor, {y, x}, phase == 0 ? Extents{1, 2} : Extents{2, 1});
      entries.push_back({domino, domino.shifted(floor.count())});
    }
  }
  check_in_one_array(entries, Dtype::i32, 2 * floor.end());
  const std::string last = std::to_string(entries.size());
  for (std::size_t k = 0; k < entries.size(); k += brief() ? 401 : 37) {
    Cases more = entries;
    more.push_back({box(floor, {0, 0}, {1, 1}).shifted(3 * floor.count()),
                    box(entries[k].dst, {0, 0}, {1, 1})});
    EXPECT_TRUE(throws_naming({"entries " + std::to_string(k) + " and " + last, "writes", "reads"},
                              [&] { static_cast<void>(plan_nowhere(more)); }));
  }
}

TEST_P(Batches, TheTablesAreSmallAndTheLaunchesFewHoweverManyTheBoxes) {
  // With the block fastest, every box spans the whole array.
  for (const Layout& mesh :
       {right(Dtype::f64, {4000, 20, 20, 20}), left(Dtype::f64, {4000, 20, 20, 20})}) {
    for (const bool fold : {false, true}) {
      const BatchPlan plan =
          plan_nowhere(ghost_entries(mesh, 2, fold), {.kernel = Kernel::indexed});
      EXPECT_EQ(plan.launches(), 1);
      EXPECT_LT(plan.device_bytes(), 4000 * 20 * (400 - 256) * sizeof(double) / 20) << plan;
    }
  }
}

TEST_P(Batches, ManyLargeTransposesKeepTheirTilesInAFewLaunches) {
  const Case one{right(Dtype::f32, {4000, 3000}),
                 left(Dtype::f32, {4000, 3000}).shifted(12'000'000)};
  Cases entries;
  for (std::int64_t k = 0; k < 20; ++k)
    entries.push_back({one.dst.shifted(k << 25), one.src.shifted(k << 25)});
  const BatchPlan plan = plan_nowhere(entries);
  EXPECT_LE(plan.launches(), 5);
  EXPECT_EQ(to_string(plan).find("indexed"), std::string::npos) << plan;
}

TEST_P(Batches, EmptyEntriesKeepTheirNumbersAndWrongOnesAreNotListed) {
  const Layout four = right(Dtype::f32, {4});
  const Layout none = right(Dtype::f32, {0});
  EXPECT_EQ(plan_nowhere({}).launches(), 0);
  const BatchPlan idle = plan_nowhere({{none, none}, {four, four}});
  EXPECT_EQ(to_string(idle), "2 entries; nothing to do");
  space().execute(idle);
  EXPECT_TRUE(throws_naming({"entries 1 and 3", "writes", "writes"}, [&] {
    static_cast<void>(plan_nowhere(
        {{none, none}, {four, four.shifted(8)}, {none, none}, {four.shifted(3), four.shifted(8)}}));
  }));

  std::array<std::byte, 64> memory{};
  auto batch = batch_in({{four, four.shifted(8)}}, memory.data(), Memory::host);
  EXPECT_TRUE(throws_naming({"extents differ", "(4)", "(0)", "entry 1"}, [&] {
    batch.append(lowered(call_in({four, none}, memory.data(), Memory::host)));
  }));
  EXPECT_EQ(batch.size(), 1U);
}

TEST_P(Batches, MemoryOutOfReachAndOtherOverridesAreRefused) {
  const Layout four = right(Dtype::f32, {4});
  const Cases entries{{four, four.shifted(8)}};
  std::array<std::byte, 64> memory{};
  const auto elsewhere =
      batch_in(entries, memory.data(), space().on_device() ? Memory::host : Memory::device);
  EXPECT_TRUE(throws_naming({"can't reach entry 0"},
                            [&] { static_cast<void>(space().plan(elsewhere, {})); }));
  for (const Options& options : {Options{.teams = 3}, Options{.kernel = Kernel::rows}}) {
    EXPECT_THROW(static_cast<void>(plan_nowhere(entries, options)), Error);
  }
}

RESTRIDE_ON_EVERY_SPACE(Batches);

}  // namespace
}  // namespace restride::test
