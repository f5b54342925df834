// The overlap check of a batch: its answers against marked bytes, and its count of steps.
#include "batch/conflicts.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include <restride/batch_plan.hpp>

#include "support/cases.hpp"
#include "support/expect_error.hpp"
#include "support/lowered.hpp"

namespace restride::test {
namespace {

using detail::find_meetings;
using detail::no_group;
using Layouts = std::vector<Layout>;

enum class Use { reads, accumulates, writes };

/// Each entry has one operand of interest, and another that meets nothing.
class Listing {
 public:
  Listing() = default;
  Listing(const Layouts& layouts, Use use) {
    for (const Layout& layout : layouts) add(layout, use);
  }

  void add(const Layout& layout, Use use) {
    const Layout apart = right(layout.element, layout.extents);
    const Array own = layout.at(reinterpret_cast<std::byte*>(std::intptr_t{1} << 32), Memory::host);
    const Array other = apart.at(reinterpret_cast<std::byte*>(free_), Memory::host);
    free_ += apart.end();
    batch_.append(lowered(use == Use::reads    ? Call{other, own}
                          : use == Use::writes ? Call{own, other}
                                               : Call{own, own, other}));
  }

  /// With no spare steps, this throws unless it takes about n log n.
  [[nodiscard]] detail::Meetings meetings(std::int64_t spare_steps = 0) const {
    return find_meetings(batch_.entries(), spare_steps);
  }

 private:
  detail::BatchList batch_;
  std::intptr_t free_ = std::intptr_t{1} << 44;
};

Layout box(Layout whole, const Extents& first, const Extents& extents) {
  for (int k = 0; k < whole.rank(); ++k) whole = whole.slice(k, first[k], first[k] + extents[k]);
  return whole;
}

/// The faces of each concentric shell.
Layouts shells(Layout whole) {
  Layouts faces;
  while (*std::min_element(whole.extents.begin(), whole.extents.end()) > 2) {
    for (int k = 0; k < whole.rank(); ++k) {
      const std::int64_t last = whole.extents[k] - 1;
      faces.push_back(whole.slice(k, 0, 1));
      faces.push_back(whole.slice(k, last, last + 1));
      whole = whole.slice(k, 1, last);
    }
  }
  return faces;
}

/// Takes one face after another off the array: from one corner, or from all sides in turn.
Layouts peeled(Layout whole, bool all_sides) {
  Layouts faces;
  for (int turn = 0; whole.extents[turn % whole.rank()] > 1; ++turn) {
    const int k = turn % whole.rank();
    faces.push_back(whole.slice(k, 0, 1));
    whole = whole.slice(k, 1, whole.extents[k]);
    if (all_sides) whole = whole.flipped(k);
  }
  return faces;
}

/// Rods along each axis of a cube, which pass each other like a woven stack of crosses.
Layouts rods(const Layout& cube) {
  const std::int64_t n = cube.extents[0];
  Layouts all;
  for (std::int64_t i = 0; i + 1 < n; i += 2) {
    for (std::int64_t j = 0; j + 1 < n; j += 2) {
      all.push_back(box(cube, {0, i, j + 1}, {n, 1, 1}));
      all.push_back(box(cube, {i, 0, j}, {1, n, 1}));
      all.push_back(box(cube, {i + 1, j + 1, 0}, {1, 1, n}));
    }
  }
  return all;
}

/// Planks in a herringbone, so that every line between two rows or columns crosses some.
Layouts herringbone(const Layout& floor, std::int64_t length) {
  const std::int64_t n = floor.extents[0];
  Layouts planks;
  for (std::int64_t y = 0; y + length <= n; ++y) {
    for (std::int64_t x = 0; x + length <= n; ++x) {
      const std::int64_t phase = (x - y + 2 * length * n) % (2 * length);
      if (phase == 0) planks.push_back(box(floor, {y, x}, {1, length}));
      if (phase == 2 * length - 1) planks.push_back(box(floor, {y, x}, {length, 1}));
    }
  }
  return planks;
}

/// Entry k takes element k of the first row, and each later row is shifted and spread further.
Layouts own_strides(std::int64_t count, std::int64_t length) {
  Layouts all;
  for (std::int64_t k = 0; k < count; ++k) {
    all.push_back(Layout{Dtype::f32, {length}, {(length + 1) * count + k}}.shifted(k));
  }
  return all;
}

TEST(Conflicts, BoxesInAnyArrangementTakeFewSteps) {
  const Layout padded{Dtype::f32, {900, 900, 900}, {900 * 903 + 17, 903, 1}};
  const Layout stepped{Dtype::f32, {70, 70, 70}, {211 * 211, 3 * 211, 3}};
  const std::vector<Layouts> arrangements{shells(right(Dtype::f64, {5000, 5000})),
                                          shells(right(Dtype::f64, {5000, 10'000}).shifted(1234)),
                                          shells(left(Dtype::u8, {1500, 1500, 1500})),
                                          shells(padded),
                                          shells(right(Dtype::u8, {300, 300, 300, 300})),
                                          peeled(right(Dtype::f32, {2500, 2500}), false),
                                          peeled(left(Dtype::f32, {2500, 2500}), true),
                                          peeled(padded, true),
                                          rods(right(Dtype::f32, {80, 80, 80})),
                                          rods(stepped),
                                          herringbone(right(Dtype::i32, {600, 600}), 60)};
  for (const Layouts& boxes : arrangements) {
    SCOPED_TRACE(testing::Message() << boxes.size() << " boxes, the first " << boxes[0]);
    for (const Use use : {Use::writes, Use::accumulates}) {
      Listing listing(boxes, use);
      const auto [conflict, groups] = listing.meetings();
      EXPECT_FALSE(conflict);
      EXPECT_EQ(std::count(groups.begin(), groups.end(), no_group), std::ssize(boxes));

      const Layout& chosen = boxes[boxes.size() / 3];
      listing.add(box(chosen, Extents(chosen.rank(), 0), Extents(chosen.rank(), 1)), Use::reads);
      const auto found = listing.meetings().conflict.value_or(detail::Conflict{});
      EXPECT_EQ(found.writer, boxes.size() / 3);
      EXPECT_EQ(found.other, boxes.size());
    }
  }
}

TEST(Conflicts, SmallKnotsOfBoxesNeedNoSpareSteps) {
  for (const std::int64_t side : {3, 4, 8, 20}) {
    const Layout cube = right(Dtype::f32, {side, side, side});
    EXPECT_FALSE(Listing(peeled(cube, true), Use::writes).meetings().conflict);
    EXPECT_FALSE(Listing(rods(cube), Use::writes).meetings().conflict);
  }
  EXPECT_FALSE(Listing(own_strides(8, 100'000), Use::writes).meetings().conflict);
}

TEST(Conflicts, CrowdsOfReadersAndOfAddsInsideRingsTakeFewSteps) {
  const Layout matrix = right(Dtype::f32, {4000, 4000});
  Layouts rings = shells(matrix);
  rings.erase(rings.begin() + 4000, rings.end());
  Listing listing(rings, Use::writes);
  // Three crowds, in each of which all rows cross all columns.
  const std::array uses{Use::reads, Use::accumulates, Use::accumulates};
  for (int k = 0; k < 9000; ++k) {
    const Layout part = box(matrix, {1000 + 600 * (k % 3), 1000}, {600, 2000});
    listing.add(part.slice(k % 2, k / 6 % 600, k / 6 % 600 + 1), uses.at(k % 3));
  }
  const auto [conflict, groups] = listing.meetings();
  EXPECT_FALSE(conflict);
  for (int k = 0; k < 9000; ++k) {
    ASSERT_EQ(groups[4000 + k], groups[4000 + k % 3]);
    ASSERT_EQ(groups[4000 + k] == no_group, k % 3 == 0);
  }
}

TEST(Conflicts, ShortEntriesMayEachHaveAStrideOfTheirOwn) {
  const Layouts layouts = own_strides(20'000, 4);
  Listing listing(layouts, Use::writes);
  EXPECT_FALSE(listing.meetings().conflict);
  listing.add(layouts[777].slice(0, 3, 4), Use::reads);
  EXPECT_EQ(listing.meetings().conflict.value_or(detail::Conflict{}).writer, 777);
}

TEST(Conflicts, FieldsOfRecordsMayEachHaveAStepOfTheirOwn) {
  Listing listing;
  for (std::int64_t k = 0; k < 500; ++k) {
    listing.add(Layout{Dtype::f32, {100'000}, {500 * (k + 1)}}.shifted(k), Use::writes);
  }
  EXPECT_FALSE(listing.meetings().conflict);
}

TEST(Conflicts, TooManyLongEntriesWithStridesOfTheirOwnAreRefused) {
  constexpr std::int64_t spare = 1 << 22;
  EXPECT_FALSE(Listing(own_strides(100, 1000), Use::writes).meetings(spare).conflict);
  EXPECT_TRUE(throws_naming({"too long", "2000 operands", "entry 0", "entry 1999"}, [] {
    static_cast<void>(Listing(own_strides(2000, 1000), Use::writes).meetings(spare));
  }));
}

/// A box of the array, perhaps with steps, or elements at any stride.
Layout random_operand(Random& random, const Layout& array) {
  Layout part = array;
  for (int k = 0; k < array.rank(); ++k) {
    const std::int64_t step = random.one_in(6) ? random.between(2, 3) : 1;
    const std::int64_t most = (array.extents[k] - 1) / step + 1;
    part.extents[k] = random.between(1, random.one_in(4) ? std::min<std::int64_t>(most, 40) : 1);
    part = part.shifted(random.between(0, most - part.extents[k]) * array.strides[k]);
    part.strides[k] *= step;
  }
  if (random.one_in(8)) {
    part.extents = {random.between(2, 5)};
    part.strides = {random.between(1, 300)};
  }
  return randomly_flipped(random, part);
}

TEST(Conflicts, RandomOperandsGiveWhatMarkedElementsGive) {
  Random random(145);
  for (int i = 0; i < cases(150) && !HasFailure(); ++i) {
    const int rank = static_cast<int>(random.between(1, 4));
    Layout array = random_destination(random, Dtype::i32, random_extents(random, rank, 20'000),
                                      random_order(random, rank));
    const auto slowest = std::max_element(array.strides.begin(), array.strides.end());
    if (random.one_in(3)) *slowest += random.between(1, 9);

    // Operands are drawn until many fit together, and then perhaps one that doesn't.
    Listing listing;
    std::vector<Use> uses;
    std::multimap<std::int64_t, int> users;
    std::set<std::pair<int, int>> clashes;
    std::set<std::pair<int, int>> ordered;
    for (int tries = 0; tries < 600 && clashes.empty(); ++tries) {
      const Layout layout = random_operand(random, array);
      const Use use = random.pick({Use::reads, Use::accumulates, Use::writes});
      const auto number = static_cast<int>(uses.size());
      std::set<int> met;
      for_each_element(std::array{&layout}, [&](auto at) {
        for (auto [user, end] = users.equal_range(at[0]); user != end; ++user) {
          met.insert(user->second);
        }
      });
      const auto clash = [&](int k) { return use == Use::writes || uses[k] != use; };
      if (std::any_of(met.begin(), met.end(), clash) && (i % 2 == 0 || tries < 400)) continue;
      for (const int k : met) {
        if (clash(k) || use == Use::accumulates) (clash(k) ? clashes : ordered).emplace(k, number);
      }
      for_each_element(std::array{&layout}, [&](auto at) { users.emplace(at[0], number); });
      uses.push_back(use);
      listing.add(layout, use);
    }

    const auto [conflict, groups] = listing.meetings(1 << 25);
    ASSERT_EQ(conflict.has_value(), !clashes.empty()) << array;
    if (conflict) {
      EXPECT_TRUE(clashes.contains(std::minmax(conflict->writer, conflict->other))) << array;
      EXPECT_NE(uses[conflict->writer], Use::reads);
      continue;
    }
    for (const auto& [a, b] : ordered) {
      EXPECT_TRUE(groups[a] == groups[b] && groups[a] != no_group) << array;
    }
  }
}

}  // namespace
}  // namespace restride::test
