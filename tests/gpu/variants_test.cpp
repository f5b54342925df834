// A family has variants, and the planner picks among them. If a change to it leaves one that these
// cases no longer reach, this fails, rather than the variant going untested.
#include <set>
#include <string>

#include "dispatch/launch.hpp"
#include "support/cases.hpp"
#include "support/fixture.hpp"
#include "support/lowered.hpp"

namespace restride::test {
namespace {

using Names = std::set<std::string>;

/// Each flag gives a name for the way that it is set.
Names variants_of(const detail::Launch& launch) {
  const auto& family = launch.on_gpu->family;
  Names names;
  const auto flag = [&](const std::string& name, bool set) {
    names.insert(set ? name : "not " + name);
  };
  if (const auto* tiling = std::get_if<detail::Tiling>(&family)) {
    const detail::TileShape& shape = tiling->shape;
    const std::string tile = shape.frame.fused ? "fused tile " : "tile ";
    flag(tile + "with an overhang", shape.overhang > 0);
    flag(tile + "ragged", shape.ragged);
    flag(tile + "reversed", shape.frame.src_stride < 0);
    flag(tile + "with a reversed core", shape.frame.src_back > 0);
    flag(tile + "that repeats words", std::abs(shape.frame.src_stride) < shape.frame.src_span);
    flag("shifted", shape.shifted);
    flag("interleaved", shape.interleaved);
    flag("rotated", shape.is_rotated());
    flag("swizzled", shape.is_swizzled());
    flag("abreast", shape.i_block > 1);
    flag("two images", tiling->addend == detail::Addend::like_src);
    flag("addend in the image", tiling->source == detail::addend_operand);
  } else if (const auto* squares = std::get_if<detail::Squares>(&family)) {
    flag("reversed squares of " + std::to_string(squares->width), squares->src_step < 0);
  } else if (const auto* bricks = std::get_if<detail::Bricks>(&family)) {
    flag("overlapping bricks", bricks->cuts[0].last_start % std::max(1, bricks->cuts[0].count) > 0);
  } else if (const auto* rows = std::get_if<detail::Rows>(&family)) {
    flag("straddling rows", rows->straddles);
    flag("aligned rows", rows->aligned[detail::src_operand]);
    flag("rows in sectors", rows->window == detail::sector_bytes);
  } else if (const auto* indexed = std::get_if<detail::Indexed>(&family)) {
    names.insert("walk " + std::to_string(static_cast<int>(indexed->variant)));
    flag("threads past an end", indexed->words.ends != 0);
  } else {
    flag("contiguous head", std::get<detail::Contiguous>(family).head > 0);
  }
  return names;
}

class Variants : public PropertyTest {};

TEST_P(Variants, AreAllReachedAndRight) {
  std::vector<Case> specs;
  for (const Dtype dtype : {Dtype::f16, Dtype::f32, Dtype::f64}) {
    const Layout even = right(dtype, {128, 64});
    specs.push_back({left(dtype, even.extents), even});
    specs.push_back({left(dtype, even.extents), even.flipped(1)});
  }
  const Layout line = right(Dtype::u8, {300'001});
  specs.insert(specs.end(),
               {{line, line},
                {line.shifted(1), line.shifted(1)},
                {right(Dtype::f64, {65, 150'001}).slice(0, 0, 2), left(Dtype::f64, {2, 150'001})},
                {right(Dtype::c128, {16, 33'000}), left(Dtype::c128, {16, 33'000})},
                {left(Dtype::u8, {1 << 23, 2}), right(Dtype::u8, {1 << 23, 2})}});
  const Extents cube{151, 67, 71};
  specs.push_back(
      {right(Dtype::f64, cube), left(Dtype::f64, cube), dense(Dtype::f64, cube, {2, 0, 1})});
  // The variants that other seeds reach would vary.
  Random random(161 - (seed() << 32U));
  for (int i = 0; i < 400; ++i)
    specs.push_back(i % 2 == 0 ? random_wild_case(random, 20'000) : random_case(random, 20'000));

  Names reached;
  for (const Case& spec : specs) {
    const std::size_t before = reached.size();
    const detail::Request request{{}, true, 1, spec.dst.element.size, 1, &detail::reference_gpu()};
    for (const detail::Launches& launches : candidate_launches(problem_of(spec), request)) {
      reached.merge(variants_of(launches.front()));
    }
    if (reached.size() > before) check_candidates(spec);
  }
  constexpr std::size_t flags = 26;
  constexpr std::size_t walks = 3;
  std::string list;
  for (const std::string& name : reached) list += name + '\n';
  EXPECT_EQ(reached.size(), 2 * flags + walks) << list;
}

RESTRIDE_ON_EVERY_SPACE(Variants);

}  // namespace
}  // namespace restride::test
