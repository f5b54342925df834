// Any operand: reversed axes, high ranks, any alignment, every type, and factors.
#include <algorithm>
#include <cmath>

#include "support/cases.hpp"
#include "support/expect_error.hpp"
#include "support/fixture.hpp"
#include "support/numbers.hpp"

namespace restride::test {
namespace {

using enum Kernel;
using enum Dtype;

bool is_complex(Dtype type) { return scalar_of(type) != type; }

/// The ends of every integer's range with their neighbours, and the ties of every float's rounding.
std::vector<std::uint64_t> edge_values(Dtype type) {
  const Dtype scalar = scalar_of(type);
  const bool real = std::ranges::count(real_types, scalar) > 0;
  if (type == boolean) return {0, 1, 1};
  std::vector<std::uint64_t> values = real ? special_values(scalar) : std::vector<std::uint64_t>{0};
  for (const int power : {0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 60, 63, 64}) {
    if (real) {
      for (const double sign : {-1, 1}) {
        const std::uint64_t bits = encode(scalar, std::ldexp(sign, power));
        values.insert(values.end(), {bits - 1, bits, bits + 1});
      }
    } else if (power < 64) {
      const std::uint64_t top = std::uint64_t{1} << power;
      for (const std::uint64_t bits :
           {top, top + (top >> 8), top + (top >> 11), top + (top >> 24)}) {
        values.insert(values.end(), {bits - 1, bits, bits + 1, -bits, -bits - 1});
      }
    }
  }
  return values;
}

class Operands : public PropertyTest {
 protected:
  void check_default(const Case& spec) {
    if (HasFailure()) return;
    Trial trial(spec, space().memory());
    EXPECT_TRUE(check_override(trial, {})) << "refused" << spec;
  }

  template <class Check>
  static void for_each_conversion(const Check& check) {
    for (const Dtype to : number_types) {
      for (const Dtype from : number_types) {
        if (is_complex(to) || !is_complex(from)) check(to, from);
      }
    }
  }
};

TEST_P(Operands, EveryPairOfTypesInEveryFamily) {
  for_each_conversion([&](Dtype to, Dtype from) {
    for (const double factor : {1.0, -0.3, -3.0}) {
      const std::vector<std::uint64_t> values = edge_values(from);
      const Layout src = right(from, {37, 41}).scaled(factor).shifted(1);
      check_families({.dst = left(to, src.extents), .src = src, .src_values = values});
      check_families({.dst = right(to, src.extents), .src = src, .src_values = values});
    }
  });
  expect_served({rows, tiled, indexed, blocked});
}

TEST_P(Operands, EveryPairOfTypesAdds) {
  Random random(141);
  for_each_conversion([&](Dtype a, Dtype b) {
    for (const Dtype c : {a, is_complex(a) ? c128 : random.pick(number_types)}) {
      check_families({.dst = right(c, {19, 23}),
                      .src = left(a, {19, 23}),
                      .addend = right(b, {19, 23}),
                      .src_values = edge_values(a),
                      .addend_values = edge_values(b)});
    }
  });
}

TEST_P(Operands, EveryTypeAddsWithFactors) {
  for (const Dtype type : number_types) {
    for (const double factor : {-7.0, 0.3}) {
      check_families({.dst = right(type, {37, 41}),
                      .src = right(type, {37, 41}).scaled(3.0),
                      .addend = left(type, {37, 41}).scaled(factor),
                      .src_values = edge_values(type),
                      .addend_values = edge_values(type)});
    }
  }
  expect_served({tiled, indexed, blocked});
}

TEST_P(Operands, SmallOnesOfEveryKind) {
  Random random(142);
  for (int i = 0; i < cases(700); ++i)
    check_families(random_wild_case(random, small_count(random) / 3));
  expect_served({rows, tiled, indexed, blocked});
}

TEST_P(Operands, MediumOnesOfEveryKind) {
  Random random(143);
  for (int i = 0; i < cases(25); ++i) check_default(random_wild_case(random, 300'000));
}

TEST_P(Operands, EveryCandidatePlanOfAnyKind) {
  Random random(144);
  for (int i = 0; i < cases(80); ++i) check_candidates(random_wild_case(random, 6'000));
}

TEST_P(Operands, EachAxisReversedOnEitherSide) {
  for (const Dtype dtype : word_types) {
    for (const Extents& extents :
         {Extents{2, 64, 96}, Extents{3, 67, 45}, Extents{35, 70, 3}, Extents{300, 3, 3}}) {
      for (const Order& order : {Order{0, 1, 2}, Order{0, 2, 1}, Order{2, 0, 1}}) {
        for (int axis = 0; axis < 3; ++axis) {
          const Layout other = dense(dtype, extents, order);
          check_families({other, right(dtype, extents).flipped(axis)});
          if (!brief()) check_families({right(dtype, extents).flipped(axis), other});
        }
      }
    }
  }
  expect_served({rows, tiled, indexed, blocked});
}

TEST_P(Operands, ReversedChannelsOfAnImage) {
  check_families({.dst = right(u8, {3, 4, 5}),
                  .src = right(u8, {4, 5, 3}).flipped(2),
                  .axes = Order{2, 0, 1}});
  check_families(
      {.dst = right(f32, {3, 4, 5}), .src = right(u8, {4, 5, 3}), .axes = Order{2, 0, 1}});
}

TEST_P(Operands, ReversedOnesThatOverlapAreRefusedExactly) {
  const Layout line = right(f32, {40});
  check_refused({.dst = line, .src = line.flipped(0), .src_with_dst = true});
  check_refused(
      {.dst = line.slice(0, 0, 20), .src = line.slice(0, 19, 39).flipped(0), .src_with_dst = true});
  check_families(
      {.dst = line.slice(0, 0, 20), .src = line.slice(0, 20, 40).flipped(0), .src_with_dst = true});
  const Layout evens{f32, {20}, {2}};
  check_families({.dst = evens.flipped(0), .src = evens.shifted(1), .src_with_dst = true});
  check_refused({Layout{f32, {4, 5}, {4, 1}}.flipped(0), right(f32, {4, 5})});
  check_refused({{f32, {5}, {1}, 0, 3}, right(f32, {5})});
}

TEST_P(Operands, RanksUpTo32) {
  check_families(dense_permute(f32, {1, 2, 3, 2, 2, 14, 2, 2, 14}, {0, 3, 6, 4, 7, 2, 1, 5, 8}));
  Random random(145);
  for (int i = 0; i < cases(40); ++i) {
    Extents extents(random.between(9, max_rank), 1);
    const Order axes = random_order(random, static_cast<int>(extents.size()));
    for (std::size_t k = 0; k < std::min<std::size_t>(extents.size(), i % 8 == 0 ? 19 : 13); ++k) {
      extents[axes[k]] = k < 2 ? random.between(2, 3) : 2;
    }
    check_families(dense_permute(random.pick(word_types), extents,
                                 random_order(random, static_cast<int>(extents.size()))));
  }
  expect_served({tiled, indexed, blocked});
}

TEST_P(Operands, AtAnyAlignment) {
  Layout odd = right(f32, {2, 3});
  odd.start = 2;
  check_families({right(f16, {2, 3}), odd});
  check_families({odd, odd, odd, {}, true, true});
  // Six of seven columns of f32, seen as complex numbers.
  const Layout pairs{c64, {2, 3}, {7, 2}, 0, 4};
  check_families({.dst = right(c64, {3, 2}), .src = pairs, .axes = Order{1, 0}});
  check_families({left(c128, {2, 3}), pairs.scaled({0, 1})});
}

TEST_P(Operands, ScaledInPlace) {
  for (const Dtype dtype : {f16, f32, f64, c64, c128, i64}) {
    const Layout u = right(dtype, {70, 93});
    check_families({.dst = u, .src = u.scaled(-3), .src_with_dst = true});
    check_families({u, u.scaled(2), left(dtype, u.extents).scaled(-7), {}, true});
    check_families({u, left(dtype, u.extents).scaled(5), u.scaled(3), {}, false, true});
  }
}

TEST_P(Operands, ScaledSumsOfThreeLayoutsRoundAsOthersDo) {
  const Extents cube{20, 30, 40};
  for (const Dtype dtype : {f16, f32, c64}) {
    check_families({right(dtype, cube), left(dtype, cube).scaled(0.1),
                    dense(dtype, cube, {0, 2, 1}).scaled(-0.7)});
  }
}

TEST_P(Operands, APlanServesOtherFactors) {
  const auto step = [](double factor) {
    return Case{right(f64, {50, 60}), left(f64, {50, 60}).scaled(factor), right(f64, {50, 60})};
  };
  const Plan plan = space().plan(Trial(step(0.5), space().memory()).call(), {});
  for (const double factor : {0.25, 1.0, -3.0}) {
    Trial trial(step(factor), space().memory());
    space().execute(plan, trial.call());
    space().fence();
    EXPECT_TRUE(trial.holds_result());
  }
}

TEST_P(Operands, WhatHasNoValueIsRefused) {
  const Trial trial({right(i64, {4}), right(i64, {4})}, space().memory());
  const auto refused = [&](const std::string& words, const auto& spoil) {
    Call call = trial.call();
    spoil(call);
    return throws_naming({words}, [&] { space().run(call, {}); });
  };
  EXPECT_TRUE(refused("complex", [](Call& call) { call.src.dtype = c64; }));
  EXPECT_TRUE(refused("complex", [](Call& call) { call.src.factor = {0, 1}; }));
  EXPECT_TRUE(refused("2^53", [](Call& call) { call.src.factor = 0x1p53; }));
  EXPECT_TRUE(refused("only an input", [](Call& call) { call.dst.factor = 2; }));
  EXPECT_TRUE(refused("opaque", [](Call& call) {
    call.src.dtype = opaque;
    call.src.factor = 2;
  }));
}

TEST_P(Operands, FillGivesWhatCopyingOneValueGives) {
  Random random(146);
  for (int i = 0; i < cases(300) && !HasFailure(); ++i) {
    const Case wild = random_wild_case(random, i % 30 == 0 ? 400'000 : small_count(random) / 3);
    const Layout dst =
        i % 4 == 0 ? right(wild.dst.element, wild.dst.extents).shifted(i % 3) : wild.dst;
    Trial trial({dst, {wild.src.element, dst.extents, Extents(dst.rank())}}, space().memory(),
                Memory::host);
    for (const Kernel kernel : {automatic, contiguous, rows, tiled, indexed}) {
      try {
        space().fill(trial.call().dst, trial.call().src, {.kernel = kernel});
      } catch (const Error&) {
        ASSERT_TRUE(kernel != automatic && kernel != indexed) << trial.spec();
        continue;
      }
      space().fence();
      EXPECT_TRUE(trial.holds_result()) << to_string(kernel);
    }
  }
}

RESTRIDE_ON_EVERY_SPACE(Operands);

}  // namespace
}  // namespace restride::test
