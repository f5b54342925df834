// The CPU family below the public interface, where small arrays can be sent down the paths that the
// planner keeps for large ones, for other processors or for many threads.
#include "cpu/kernels/launch.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include <restride/error.hpp>

#include "cpu/plan/grouping.hpp"
#include "cpu/plan/tiling.hpp"
#include "support/cases.hpp"
#include "support/lowered.hpp"
#include "support/numbers.hpp"
#include "support/one_by_one.hpp"
#include "support/trial.hpp"

namespace restride::test {
namespace {

using detail::Blocking;
using detail::cpu::Isa;
using detail::cpu::Reorder;
using detail::cpu::Walk;

class Job {
 public:
  explicit Job(const Case& spec)
      : trial_(spec, Memory::host), problem_(problem_of(trial_.call())) {}

  [[nodiscard]] const detail::Problem& problem() const { return problem_; }
  [[nodiscard]] const Array& destination() const { return trial_.call().dst; }

  [[nodiscard]] Blocking plan(Tile tile = {}) const {
    return detail::plan_blocking(problem_, 1, tile);
  }

  /// As if it were a small part of a call that is far too large for any cache.
  [[nodiscard]] Blocking large_plan(Isa isa) const {
    return detail::plan_blocking(problem_, 1, {}, std::int64_t{1} << 24, reference_cpu(isa));
  }

  testing::AssertionResult run(const Blocking& plan, const OneByOne& space = {}) {
    const auto [data, scalars] = arguments_of(trial_.call());
    detail::launch_blocked(detail::Executor(space), problem_, plan, pointers_of(problem_, data),
                           scalars);
    return trial_.holds_result() << " with " << to_string(plan);
  }

  /// With each instruction set that this processor has, and each kind of store.
  testing::AssertionResult run_variants(Blocking plan) {
    for (const Isa isa : {Isa::portable, Isa::avx2, Isa::avx512}) {
      if (isa > detail::cpu::this_cpu().isa) break;
      for (const bool streaming : {false, true}) {
        plan.isa = isa;
        plan.streaming = streaming;
        if (auto result = run(plan); !result) return result;
      }
    }
    return testing::AssertionSuccess();
  }

 private:
  Trial trial_;
  detail::Problem problem_;
};

/// Two elements make a copy or a conversion, and three an add.
/// Orders often share their fastest axis, which makes cells.
Case random_job(Random& random, const std::vector<Element>& elements) {
  const int rank = random.pick({1, 2, 2, 2, 3, 3, 3, 4, 5, 6, 8});
  const Extents extents = random_extents(random, rank, random.pick({40, 600, 5000, 30000}));
  const Order first = random_order(random, rank);
  const bool plain = random.one_in(2);
  std::vector<Layout> layouts;
  for (const Element element : elements) {
    Order order = layouts.empty() || random.one_in(6) ? first : random_order(random, rank);
    if (random.one_in(5)) std::iter_swap(std::ranges::find(order, first.back()), order.end() - 1);
    if (plain) {
      layouts.push_back(dense(element, extents, order).shifted(random.pick({0, 0, 1, 4, 13})));
    } else {
      layouts.push_back(layouts.empty() ? random_destination(random, element, extents, order)
                                        : random_source(random, element, extents, order));
    }
  }
  if (layouts.size() == 2) return {layouts[0], layouts[1]};
  if (random.one_in(4)) return {layouts[0], layouts[0], layouts[2], {}, true};
  return {layouts[0], layouts[1], layouts[2]};
}

/// Runs random jobs with the default plan and a random tile, and checks that every path was taken.
void check_random_jobs(std::uint64_t stream,
                       const std::function<std::vector<Element>(Random&)>& draw_elements) {
  Random random(stream);
  std::set<Walk> walks;
  bool copies = false;
  std::set<Reorder> reorders;
  for (int k = 0; k < 1000; ++k) {
    Job job(random_job(random, draw_elements(random)));
    const auto side = [&] { return random.pick({0, 1, 2, 3, 4, 7, 16, 17, 32, 40}); };
    for (const Tile tile : {Tile{}, Tile{side(), side()}}) {
      Blocking plan = job.plan(tile);
      plan.threads = random.pick({1, 1, 2, 3, 7, 64});
      plan.prefetch = random.one_in(2);
      ASSERT_TRUE(job.run_variants(plan));
      walks.insert(plan.walk);
      copies = copies || job.problem().moves_bits();
      if (plan.walk == Walk::tiles) reorders.insert(plan.reorder[detail::src_operand]);
    }
  }
  EXPECT_EQ(walks.size(), copies ? 4U : 3U);
  EXPECT_EQ(reorders.size(), 5U);
}

TEST(Blocked, RandomCopies) {
  check_random_jobs(1, [](Random& random) {
    const Element element =
        random.one_in(6) ? Element(random.pick({3, 6, 12, 24, 40})) : random.pick(word_types);
    return std::vector{element, element};
  });
}

TEST(Blocked, RandomConversions) {
  check_random_jobs(2, [](Random& random) {
    const int to = random.below(4);
    return std::vector<Element>{real_types[to], real_types[(to + 1 + random.below(3)) % 4]};
  });
}

TEST(Blocked, RandomAdds) {
  check_random_jobs(3,
                    [](Random& random) { return std::vector<Element>(3, random.pick(add_types)); });
}

TEST(Blocked, RandomOperandsOfEveryKind) {
  Random random(6);
  std::set<std::pair<Reorder, bool>> reorders;
  for (int k = 0; k < 1500; ++k) {
    Case spec = random_wild_case(random, random.pick({40, 600, 5000}));
    if (k % 3 == 0) {
      const Dtype dtype = random.pick(word_types);
      Extents extents{random.between(2, 4), random.between(2, 300)};
      if (random.one_in(2)) std::swap(extents[0], extents[1]);
      spec = {right(dtype, extents), randomly_flipped(random, left(dtype, extents))};
    }
    Job job(spec);
    for (const Tile tile :
         {Tile{}, Tile{random.pick({0, 2, 7, 17}), random.pick({0, 3, 40, 70})}}) {
      Blocking plan = job.plan(tile);
      plan.threads = random.pick({1, 1, 2, 7});
      plan.prefetch = random.one_in(2);
      ASSERT_TRUE(job.run_variants(plan));
      reorders.emplace(plan.reorder[detail::src_operand], plan.turned[detail::src_operand]);
    }
  }
  // Each of the six, and the three that shuffle also turned.
  EXPECT_EQ(reorders.size(), 9U);
}

TEST(Blocked, ManyShortAxesInLargeArrays) {
  Random random(5);
  for (int k = 0; k < 60; ++k) {
    const int rank = static_cast<int>(random.between(3, 8));
    const Extents extents = random_extents(random, rank, 400'000);
    const Element element = random.pick({Dtype::u8, Dtype::f16, Dtype::f32});
    Job job({dense(element, extents, random_order(random, rank)),
             dense(element, extents, random_order(random, rank))});
    Blocking plan = job.plan();
    plan.prefetch = true;
    ASSERT_TRUE(job.run_variants(plan));
  }
}

/// A large call compares every way to share out its axes, whatever its operands are like.
TEST(Blocked, SearchesTheGroupingsOfAnyOperands) {
  Random random(12);
  int changed = 0;
  for (int k = 0; k < 80; ++k) {
    const int rank = static_cast<int>(random.between(3, 7));
    const Extents extents = random_extents(random, rank, 300'000);
    const Dtype dtype = random.pick({Dtype::u8, Dtype::f16, Dtype::f32});
    const auto source = [&] {
      return randomly_flipped(random,
                              random_source(random, dtype, extents, random_order(random, rank)));
    };
    Case spec{random_destination(random, dtype, extents, random_order(random, rank)), source()};
    if (k % 3 == 0) spec.addend = source();
    Job job(spec);
    const Blocking plan = job.large_plan(random.pick({Isa::portable, Isa::avx2, Isa::avx512}));
    ASSERT_TRUE(job.run_variants(plan));
    if (plan.walk != Walk::tiles) continue;
    const auto usual = detail::cpu::group_axes(job.problem(), plan.grouping.cell > 1);
    changed += usual.across.rank != plan.grouping.across.rank ||
               usual.down.rank != plan.grouping.down.rank;
  }
  EXPECT_GT(changed, 0);
}

TEST(Blocked, FollowsEitherInputOfAnAddInThreeLayouts) {
  Random random(13);
  std::set<int> leads;
  for (int k = 0; k < 40; ++k) {
    const int rank = static_cast<int>(random.between(4, 7));
    const Extents extents = random_extents(random, rank, 300'000);
    const Dtype dtype = random.pick({Dtype::f16, Dtype::f32, Dtype::c64});
    const auto layout = [&] { return dense(dtype, extents, random_order(random, rank)); };
    Job job({layout(), randomly_flipped(random, layout()), randomly_flipped(random, layout())});
    const Blocking plan = job.large_plan(random.pick({Isa::portable, Isa::avx2, Isa::avx512}));
    ASSERT_TRUE(job.run_variants(plan));
    const int first = plan.grouping.cell > 1 ? 1 : 0;
    if (plan.walk == Walk::tiles &&
        detail::cpu::is_crossed(job.problem(), detail::src_operand, first))
      leads.insert(plan.grouping.lead);
  }
  EXPECT_EQ(leads.size(), 2U);
}

TEST(Blocked, ReadsFewSteppedColumnsWhereRowsAreWholeLines) {
  for (const Dtype dtype : {Dtype::u8, Dtype::f16, Dtype::f32, Dtype::f64}) {
    for (const std::int64_t width : {320, 321}) {
      const Extents extents{300, width};
      Layout stepped = left(dtype, extents);
      for (std::int64_t& stride : stepped.strides) stride *= 17;
      Job job({right(dtype, extents), stepped});
      const Blocking plan = job.large_plan(Isa::avx2);
      EXPECT_EQ(plan.columns <= 64, width == 320) << to_string(plan);
      ASSERT_TRUE(job.run_variants(plan));
    }
  }
}

TEST(Blocked, KeepsWideTilesWhereRowsUseTheGapsOfColumns) {
  const Extents extents{300, 320, 9};
  const Job job({right(Dtype::f16, extents), dense(Dtype::f16, extents, {0, 2, 1})});
  Blocking plan = job.large_plan(Isa::avx2);
  plan.grouping = detail::cpu::group_axes(job.problem(), false, {{2, 1, detail::src_operand}});
  detail::cpu::choose_tile(job.problem(), plan, {});
  EXPECT_GT(plan.columns, 64) << to_string(plan);
}

TEST(Blocked, PlansForLargeCalls) {
  Random random(7);
  int through = 0;
  int sheets = 0;
  int short_rows = 0;
  for (int k = 0; k < 600; ++k) {
    const std::int64_t count = random.pick({2000, 20'000, 60'000});
    Job job(k % 2 == 0 ? random_job(random, std::vector<Element>(2, random.pick(word_types)))
                       : random_wild_case(random, count));
    Blocking plan = job.large_plan(random.pick({Isa::portable, Isa::avx2, Isa::avx512}));
    plan.threads = random.pick({1, 1, 2, 7});
    ASSERT_TRUE(job.run_variants(plan));
    through += plan.through ? 1 : 0;
    sheets += plan.grouping.sheet.rank < plan.grouping.down.rank ? 1 : 0;
    short_rows += plan.packed && plan.joined_rows == 1 ? 1 : 0;
  }
  EXPECT_GT(std::min({through, sheets, short_rows}), 0);
}

/// There are enough rows for shuffles to be worked out, and the last tiles are ragged.
TEST(Blocked, ShufflesCellsThatLieCloseTogether) {
  for (const Element element :
       std::vector<Element>{Dtype::u8, Dtype::f16, Element(3), Dtype::f32}) {
    const Extents matrices{4001, 3, 3};
    const Extents pixels{41, 501, 3};
    const Layout image = right(element, pixels);
    const Layout stepped{element, {101, 2501}, {5003, 2}};
    for (const Case& spec :
         std::vector<Case>{{right(element, matrices), dense(element, matrices, {0, 2, 1})},
                           {image, image.flipped(1)},
                           {image, image.flipped(2)},
                           {image, right(element, {41, 501, 4}).slice(2, 0, 3)},
                           {right(element, stepped.extents), stepped}}) {
      Job job(spec);
      for (const Isa isa : {Isa::avx2, Isa::avx512}) {
        const Blocking plan = job.large_plan(isa);
        ASSERT_EQ(plan.walk, Walk::tiles) << spec;
        ASSERT_TRUE(job.run_variants(plan));
      }
    }
  }
}

/// Sides from under a block to several, run either way, and cut anywhere by tiles.
TEST(Blocked, TransposesPixels) {
  Random random(11);
  std::set<std::pair<int, bool>> kinds;
  for (int k = 0; k < 600; ++k) {
    const Dtype from = random.pick({Dtype::u8, Dtype::f16});
    const Dtype to = random.one_in(4) ? Dtype::f32 : from;
    const Extents extents{random.between(1, 3), random.between(2, 40), random.between(2, 40), 3};
    Layout src = dense(from, extents, {0, 2, 1, 3}).shifted(random.below(4));
    for (int axis = 0; axis < 3; ++axis) src = random.one_in(3) ? src.flipped(axis) : src;
    Job job({right(to, extents).shifted(random.below(9)), src});
    const auto side = [&] { return 3 * random.pick({0, 0, 2, 3, 5, 8, 13}); };
    Blocking plan =
        detail::plan_blocking(job.problem(), 1, {side(), side()}, 1, reference_cpu(Isa::avx2));
    plan.threads = random.pick({1, 3});
    ASSERT_TRUE(job.run_variants(plan));
    if (plan.grouping.cell == 3 && plan.reorder[detail::src_operand] == Reorder::transpose)
      kinds.emplace(job.problem().src_word, src.strides[1] < 0);
  }
  EXPECT_EQ(kinds.size(), 4U);
}

/// Shuffles are kept from tile to tile, whose offsets and widths change at the edges.
TEST(Blocked, RandomGathersOfManyTiles) {
  Random random(8);
  for (int k = 0; k < 150; ++k) {
    const int rank = static_cast<int>(random.between(2, 5));
    const Extents extents = random_extents(random, rank, 30'000);
    const Dtype from = random.pick({Dtype::u8, Dtype::f16, Dtype::f32});
    const Dtype to = random.one_in(3) ? random.pick({Dtype::f32, Dtype::f64}) : from;
    const Layout src = random_source(random, from, extents, random_order(random, rank));
    Job job({right(to, extents).shifted(random.below(9)), randomly_flipped(random, src)});
    for (int tile = 0; tile < 4; ++tile) {
      const auto side = [&] { return random.pick({0, 1, 3, 8, 16, 32, 64}); };
      Blocking plan = job.plan({side(), side()});
      plan.reorder[detail::src_operand] = Reorder::gather;
      plan.through = plan.turned[detail::src_operand] = false;
      plan.threads = random.pick({1, 2});
      ASSERT_TRUE(job.run_variants(plan));
    }
  }
}

/// One table serves tile after tile, and rows are cut at every place in a line and in a cell.
TEST(Blocked, RandomGathersByATableOfWords) {
  Random random(9);
  std::set<std::pair<int, bool>> kinds;
  for (int k = 0; k < 400; ++k) {
    const int rank = static_cast<int>(random.between(2, 5));
    const Extents extents = random_extents(random, rank, 6000);
    const Element element(random.pick({1, 2, 4, 8, 12, 16, 24, 48}));
    const Layout dst = dense(element, extents, random_order(random, rank));
    const Layout src = random_source(random, element, extents, random_order(random, rank));
    Job job({dst.shifted(random.below(5)), randomly_flipped(random, src)});
    const auto side = [&] { return random.pick({0, 1, 3, 8, 16, 33}); };
    for (Blocking plan : {job.large_plan(Isa::avx2), job.plan({side(), side()})}) {
      if (!plan.through || plan.reorder[detail::src_operand] != Reorder::gather) continue;
      plan.threads = random.pick({1, 2, 5});
      ASSERT_TRUE(job.run_variants(plan));
      kinds.emplace(job.problem().dst_word, plan.joined_rows > 1);
    }
  }
  // Each size of word, and the three widest also in joined rows.
  EXPECT_EQ(kinds.size(), 8U);
}

TEST(Blocked, WritesARepeatedWordAsARun) {
  for (const Dtype dtype : word_types) {
    for (std::int64_t start = 0; start < 64; start += 7) {
      const Extents extents{5, 257 + start};
      const Layout column{dtype, extents, {3, 0}};
      for (const Layout& dst : {right(dtype, extents).shifted(start),
                                right(dtype, {5, 400}).slice(1, start, start + extents[1])}) {
        Job job({dst, column});
        Blocking plan = job.large_plan(Isa::portable);
        plan.threads = 1 + static_cast<int>(start);
        ASSERT_EQ(plan.walk, Walk::runs) << dst;
        ASSERT_TRUE(job.run_variants(plan));
      }
    }
  }
}

/// The columns go on across a gap, and tiles start and end anywhere in a sheet.
TEST(Blocked, ReordersSheetsThatTilesCut) {
  Random random(10);
  std::set<std::pair<Reorder, bool>> reorders;
  for (int k = 0; k < 900; ++k) {
    const Dtype dtype = random.pick({Dtype::u8, Dtype::f16, Dtype::f32});
    const std::int64_t sheet = random.pick({3, 5, 9, 21, 70});
    const Extents extents{random.between(3, 9), sheet, random.pick({2, 3, 20, 75})};
    const Layout src{dtype, extents, {sheet + 2, 1, extents[0] * (sheet + 2)}};
    Job job({right(dtype, extents), randomly_flipped(random, src)});
    Blocking plan = job.plan({static_cast<int>(random.between(1, 3 * sheet)), 0});
    plan.threads = random.pick({1, 3});
    ASSERT_TRUE(job.run_variants(plan));
    const std::int64_t rows = plan.grouping.sheet.extent;
    if (rows < plan.grouping.down.extent && plan.rows % rows != 0)
      reorders.emplace(plan.reorder[detail::src_operand], plan.turned[detail::src_operand]);
  }
  for (const Reorder reorder : {Reorder::transpose, Reorder::zip}) {
    for (const bool turned : {false, true}) EXPECT_TRUE(reorders.contains({reorder, turned}));
  }
}

/// The addend makes the sheets, and the mirrored source has other steps from one to the next.
TEST(Blocked, ReversesRowsOfSheetsThatTilesCut) {
  const Extents extents{6, 5, 40};
  const Layout mirrored = dense(Dtype::f32, extents, {1, 0, 2}).flipped(2);
  Job job({right(Dtype::f32, extents), mirrored, Layout{Dtype::f32, extents, {7, 1, 42}}});
  for (int rows = 1; rows <= 17; ++rows) {
    const Blocking plan = job.plan({rows, 0});
    ASSERT_EQ(plan.reorder[detail::src_operand], Reorder::reverse);
    ASSERT_LT(plan.grouping.sheet.extent, plan.grouping.down.extent);
    ASSERT_TRUE(job.run_variants(plan));
  }
}

TEST(Blocked, RowsOfEveryAlignmentSkipTheBuffer) {
  for (const Dtype dtype : {Dtype::u8, Dtype::f16, Dtype::f32, Dtype::f64}) {
    for (std::int64_t start = 0; start < 64; start += 3) {
      const Extents extents{37 + start, 300 + start};
      Job job({right(dtype, extents).shifted(start), left(dtype, extents)});
      for (const Tile tile : {Tile{32, 128}, Tile{0, 400}}) {
        Blocking plan = job.plan(tile);
        plan.through = true;
        plan.threads = 3;
        ASSERT_TRUE(job.run_variants(plan));
      }
    }
  }
}

TEST(Blocked, EveryShortSide) {
  for (const Dtype dtype : word_types) {
    for (std::int64_t side = 2; side <= 34; ++side) {
      for (const Extents& extents : {Extents{side, 203}, Extents{203, side}}) {
        Job job({left(dtype, extents), right(dtype, extents)});
        ASSERT_TRUE(job.run_variants(job.plan()));
      }
    }
  }
}

TEST(Blocked, EveryAlignmentOfTheDestination) {
  for (const Dtype dtype : {Dtype::u8, Dtype::f16, Dtype::f32, Dtype::f64}) {
    for (const std::int64_t row : {320, 324, 331}) {
      for (std::int64_t start = 0; start < 64; ++start) {
        Layout dst = right(dtype, {19, row});
        dst.start = start;
        Job job({dst, left(dtype, {19, row})});
        ASSERT_TRUE(job.run_variants(job.plan({16, 64})));
      }
    }
  }
}

/// Every value of a 16-bit type. For a wider one, the neighbourhood of each tie of `narrow`.
std::vector<std::uint64_t> hard_values(Dtype dtype, Dtype narrow) {
  std::vector<std::uint64_t> values = special_values(dtype);
  for (std::uint64_t bits = 0; bits < 0x10000; ++bits) {
    if (size_of(dtype) == 2) {
      values.push_back(bits);
      continue;
    }
    const Dtype grid = size_of(narrow) == 2 ? narrow : Dtype::bf16;
    const double low = decode(grid, bits);
    const double high = decode(grid, (bits + 1) & 0xffffU);
    const double step = std::isinf(high) ? low - decode(grid, bits - 1) : high - low;
    const std::uint64_t tie = encode(dtype, low + step / 2);
    values.insert(values.end(), {tie - 1, tie, tie + 1});
  }
  return values;
}

TEST(Blocked, VectorsRoundOnceToNearestEven) {
  for (const Dtype to : real_types) {
    for (const Dtype from : real_types) {
      if (to == from) continue;
      const std::vector<std::uint64_t> values = hard_values(from, to);
      const Extents extents{std::ssize(values)};
      Job job({.dst = right(to, extents), .src = right(from, extents), .src_values = values});
      ASSERT_TRUE(job.run_variants(job.plan()));
    }
  }
}

TEST(Blocked, VectorsAddEveryHalf) {
  for (const Dtype dtype : {Dtype::f16, Dtype::bf16}) {
    const std::vector<std::uint64_t> values = hard_values(dtype, dtype);
    const Layout layout = right(dtype, {std::ssize(values)});
    // Rotations pair each value with itself, its neighbours, its negative and distant magnitudes.
    for (const int turn : {0, 1, 0x7fff, 0x123, 0x2a00}) {
      Case spec{layout, layout, layout};
      spec.src_values = spec.addend_values = values;
      std::rotate(spec.addend_values.begin(), spec.addend_values.begin() + turn,
                  spec.addend_values.end());
      Job job(spec);
      ASSERT_TRUE(job.run_variants(job.plan()));
    }
  }
}

TEST(Blocked, VectorsScaleEveryType) {
  const Extents extents{3, 333};
  for (const Dtype dtype : number_types) {
    const Layout rows = right(dtype, extents);
    const Layout columns = left(dtype, extents);
    std::vector<Case> cases{{rows, right(Dtype::u8, extents)}};
    for (const double factor : {-3.0, 1.0 / 255}) {
      cases.push_back({rows.shifted(1), rows.scaled(factor)});
      cases.push_back({rows, left(Dtype::u8, extents).scaled(factor)});
      cases.push_back({rows, columns.scaled(factor), rows.scaled(70001)});
      cases.push_back({rows, rows, columns.scaled(factor), {}, true});
    }
    for (const Case& spec : cases) {
      Job job(spec);
      ASSERT_TRUE(job.run_variants(job.plan()));
    }
  }
}

TEST(Blocked, SplitsTheRecordsOfAMirroredImage) {
  const Extents extents{3, 100, 500};
  for (const int axis : {1, 2}) {
    Job job({right(Dtype::u8, extents), dense(Dtype::u8, extents, {1, 2, 0}).flipped(axis)});
    EXPECT_EQ(job.plan().reorder[detail::src_operand], Reorder::split) << axis;
    ASSERT_TRUE(job.run_variants(job.plan()));
  }
}

TEST(Blocked, ThreadsShareNoLineWithinARow) {
  const Extents extents{45, 1001};
  // Padding of more than a line keeps the rows apart.
  const Layout dst = right(Dtype::f32, {45, 1021}).slice(1, 3, 1004);
  for (const Layout& src : {left(Dtype::f32, extents), right(Dtype::f32, extents)}) {
    Job job({dst, src});
    Blocking plan = job.plan();
    plan.threads = 7;
    const auto* now = static_cast<const std::byte*>(job.destination().data);
    std::vector<std::byte> seen(now, now + (dst.end() - dst.start));
    std::map<std::uintptr_t, std::set<std::int64_t>> writers;
    const OneByOne space{[&](std::int64_t thread) {
      for (std::size_t at = 0; at < seen.size(); ++at) {
        if (std::exchange(seen[at], now[at]) == now[at]) continue;
        writers[reinterpret_cast<std::uintptr_t>(now + at) / 64].insert(thread);
      }
    }};
    ASSERT_TRUE(job.run(plan, space));
    ASSERT_GT(writers.size(), 1000U);
    for (const auto& [line, threads] : writers) ASSERT_EQ(threads.size(), 1U) << to_string(plan);
  }
}

TEST(Blocked, EveryCandidateIsRight) {
  Random random(4);
  for (int k = 0; k < 60; ++k) {
    const Element element = random.pick(word_types);
    Job job(random_job(random, {element, element}));
    const std::vector<Blocking> candidates = detail::blocking_candidates(job.problem(), 4);
    EXPECT_EQ(to_string(candidates.at(0)), to_string(detail::plan_blocking(job.problem(), 4, {})));
    for (const Blocking& plan : candidates) ASSERT_TRUE(job.run(plan));
  }
}

TEST(Blocked, TheLargestTilesFitTheBuffer) {
  const Extents extents{600, 2100};
  for (const Dtype dtype : {Dtype::u8, Dtype::f64}) {
    Job job({right(dtype, extents).shifted(1), left(dtype, extents)});
    for (const Tile tile : {Tile{500, 0}, Tile{0, 2048}}) {
      ASSERT_TRUE(job.run_variants(job.plan(tile)));
    }
  }
}

TEST(Blocked, HonoursOrRefusesATile) {
  Job job({right(Dtype::f32, {300, 300}), left(Dtype::f32, {300, 300})});
  const Tile tile = tile_of(job.plan({24, 80}));
  EXPECT_EQ(tile.src, 24);
  EXPECT_EQ(tile.dst, 80);
  for (const Tile bad : {Tile{-1, 8}, Tile{8, 2049}, Tile{256, 256}}) {
    EXPECT_THROW(static_cast<void>(job.plan(bad)), Error);
  }
}

TEST(Blocked, StreamsAndThreadsOnlyWhereTheSizePays) {
  const auto plan_for = [](std::int64_t words, std::int64_t parts = 1) {
    detail::Problem problem;
    problem.rank = 1;
    problem.axes[0] = {words, {1, 1, 0}};
    return detail::plan_blocking(problem, 8, {}, parts, reference_cpu(Isa::avx2));
  };
  EXPECT_FALSE(plan_for(1024).streaming);
  EXPECT_EQ(plan_for(1024).threads, 1);
  EXPECT_TRUE(plan_for(std::int64_t{1} << 40).streaming);
  EXPECT_EQ(plan_for(std::int64_t{1} << 40).threads, 8);
  EXPECT_TRUE(plan_for(1024, 1 << 20).streaming);
  EXPECT_EQ(plan_for(1024, 1 << 20).threads, 1);
}

TEST(Blocked, PrefetchesRowsOnlyWhereItReadsShortRuns) {
  constexpr std::int64_t row = 2048;
  constexpr std::int64_t padded = row + 16;
  const auto prefetches = [](std::int64_t rows, std::int64_t dst_pitch, std::int64_t src_pitch) {
    detail::Problem problem;
    problem.rank = 2;
    problem.axes[0] = {row, {1, 1, 0}};
    problem.axes[1] = {rows, {dst_pitch, src_pitch, 0}};
    return detail::plan_blocking(problem, 1, {}, 1, reference_cpu(Isa::avx2)).prefetch;
  };
  EXPECT_TRUE(prefetches(100000, row, padded));
  EXPECT_FALSE(prefetches(100000, padded, row));
  // Too small to stream, so the destination is read as well.
  EXPECT_TRUE(prefetches(1000, padded, row));
}

TEST(Blocked, PrefetchesLongCellsUnlessTheHardwareFollowsThem) {
  constexpr std::int64_t words = 16;
  constexpr std::int64_t side = 1000;
  constexpr std::int64_t word = 16;
  constexpr std::int64_t cell = words * word;
  detail::Problem turned;
  turned.dst_word = turned.src_word = word;
  turned.rank = 3;
  turned.axes[0] = {words, {word, word, 0}};
  turned.axes[1] = {side, {cell, side * cell, 0}};
  turned.axes[2] = {side, {side * cell, cell, 0}};
  detail::Problem spread = turned;
  spread.rank = 2;
  spread.axes[1] = {side * side, {3 * cell, cell, 0}};
  detail::Problem shorter = turned;
  shorter.axes[0].extent /= 2;
  for (const int k : {1, 2}) {
    for (std::int64_t& stride : shorter.axes[k].stride) stride /= 2;
  }
  for (const detail::Problem& problem : {turned, shorter, spread}) {
    for (const bool follows : {false, true}) {
      const detail::cpu::CpuModel model{Isa::avx2, follows};
      EXPECT_NE(detail::plan_blocking(problem, 1, {}, 1, model).prefetch, follows);
    }
  }
}

}  // namespace
}  // namespace restride::test
