// Calls with lists, against a loop over their elements.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>

#include <restride/detail/lists.hpp>

#include "support/allocation.hpp"
#include "support/expect_error.hpp"
#include "support/layout.hpp"
#include "support/numbers.hpp"
#include "support/reference.hpp"
#include "support/space.hpp"

namespace restride::test {
namespace {

using Bytes = std::vector<std::byte>;

struct Side {
  Layout whole;
  int axis = -1;
  Extents list = {};
  Dtype index_type = Dtype::i32;
  std::int64_t list_step = 1;

  [[nodiscard]] std::int64_t offset(const Extents& index) const {
    std::int64_t bytes = whole.start;
    for (int k = 0; k < whole.rank(); ++k) {
      const std::int64_t place = k == axis ? list[index[k]] : index[k];
      bytes += (place < 0 ? place + whole.extents[k] : place) * whole.strides[k] * whole.unit;
    }
    return bytes;
  }
};

/// A call's operands in a space's memory. The value of a fill is its one input's first element.
class Scene {
 public:
  Scene(const Space& space, Verb verb, std::vector<Side> sides)
      : call{verb, verb == Verb::fill ? 1 : static_cast<int>(sides.size()), {}},
        space_(&space),
        sides_(std::move(sides)) {
    Random random(sides_[0].whole.end());
    for (std::size_t k = 0; k < sides_.size(); ++k) {
      const Side& side = sides_[k];
      Bytes& bytes = contents_.emplace_back(side.whole.end() + (k == 0 ? 64 : 0));
      fill_random(random, k == 0 ? Dtype::opaque : side.whole.element.dtype, bytes);
      call.arrays[k] = side.whole.at(place(bytes), space.memory());
      if (side.axis < 0) continue;
      const auto count = std::ssize(side.list);
      Layout list{side.index_type, {count}, {std::abs(side.list_step)}};
      if (side.list_step < 0) list = list.flipped(0);
      Bytes indices(list.end());
      for (std::int64_t n = 0; n < count; ++n)
        store_bits(&indices[list.start + n * side.list_step * list.unit], list.unit, side.list[n]);
      lists[k] =
          detail::list_for(call.arrays[k], side.axis, list.at(place(indices), space.memory()));
    }
    if (verb == Verb::fill) call.arrays[1] = sides_[1].whole.at(contents_[1].data(), Memory::host);
  }

  void run(const Options& options = {}, bool verifies = false) const {
    submit(space_->executor(), call, lists, options, verifies);
    space_->fence();
  }

  [[nodiscard]] bool is_untouched() const { return output() == contents_[0]; }

  [[nodiscard]] bool holds_result() const {
    Bytes expected = contents_[0];
    const Bytes actual = output();
    const Side& dst = sides_[0];
    const Side& a = sides_[1];
    const Side& b = sides_.back();
    Extents extents = dst.whole.extents;
    if (dst.axis >= 0) extents[dst.axis] = std::ssize(dst.list);
    const std::array inputs{&a.whole, &b.whole};
    const Element element = dst.whole.element;
    const bool copies =
        sides_.size() == 2 && a.whole.element.dtype == element.dtype && a.whole.factor == 1.0;
    Extents index(extents.size());
    for (std::int64_t left = right(element, extents).count(); left > 0; --left) {
      const std::int64_t at = dst.offset(index);
      const std::array from{&contents_[1][a.offset(index)], &contents_.back()[b.offset(index)]};
      if (copies) {
        std::memcpy(&expected[at], from[0], element.size);
      } else {
        Reference(call.verb, element.dtype, std::span(inputs).first(sides_.size() - 1))
            .compute(&expected[at], from);
        const Dtype part = scalar_of(element.dtype);
        const auto size = static_cast<std::int64_t>(size_of(part));
        for (std::int64_t k = at; k < at + element.size; k += size) {
          if (is_nan(part, load_bits(&expected[k], size)) &&
              is_nan(part, load_bits(&actual[k], size)))
            std::memcpy(&expected[k], &actual[k], size);
        }
      }
      for (int k = dst.whole.rank() - 1; k >= 0 && ++index[k] == extents[k]; --k) index[k] = 0;
    }
    return actual == expected;
  }

  detail::Call call;
  detail::Lists lists;

 private:
  std::byte* place(const Bytes& bytes) {
    allocations_.emplace_back(space_->memory(), bytes.size()).write(0, bytes);
    return allocations_.back().data();
  }

  [[nodiscard]] Bytes output() const {
    Bytes bytes(contents_[0].size());
    allocations_.front().read(0, bytes);
    return bytes;
  }

  const Space* space_;
  std::vector<Side> sides_;
  std::vector<Bytes> contents_;
  std::deque<Allocation> allocations_;
};

/// With a list along `axis`, unless that is negative.
Side random_side(Random& random, Element element, Extents extents, int axis, bool output) {
  Extents list;
  if (axis >= 0) {
    const std::int64_t count = extents[axis];
    extents[axis] = random.between(output ? count : 1, 2 * count);
    list.resize(std::max(count, extents[axis]));
    std::iota(list.begin(), list.end(), 0);
    for (std::size_t k = 0; k < list.size(); ++k) std::swap(list[k], list[random.below(k + 1)]);
    list.resize(count);
    if (!output) std::ranges::generate(list, [&] { return random.below(extents[axis]); });
    if (random.one_in(4)) std::ranges::sort(list);
  }
  const Order order = random_order(random, static_cast<int>(extents.size()));
  Layout whole = (output ? random_destination : random_source)(random, element, extents, order);
  if (random.one_in(4)) whole = whole.flipped(random.below(extents.size()));
  return {whole, axis, list, random.pick({Dtype::i32, Dtype::u32, Dtype::i64, Dtype::u64}),
          random.pick({1, 1, 1, -1, 3})};
}

class Taken : public SpaceTest {
 protected:
  /// One element type for each operand. Some have lists, mostly along one axis.
  void check_random(Random& random, Verb verb, const std::vector<Element>& types,
                    double factor = 1) {
    const int rank = random.pick({1, 2, 2, 2, 3, 3, 4, 8});
    const Extents extents = random_extents(random, rank, random.pick({1, 40, 3000, 20000}));
    const int usual = random.below(rank);
    const int chosen = 1 + random.below(verb == Verb::fill ? 1 : (1U << types.size()) - 1);
    std::vector<Side> sides;
    testing::Message trace;
    for (std::size_t k = 0; k < types.size(); ++k) {
      const int axis = (chosen >> k & 1) == 0 ? -1 : random.one_in(5) ? random.below(rank) : usual;
      sides.push_back(random_side(random, types[k], extents, axis, k == 0));
      trace << "\n  " << sides[k].whole << ", list along " << axis;
    }
    if (verb == Verb::fill) sides[1] = {{types[1], {}, {}}};
    if (factor != 1) sides.back().whole = sides.back().whole.scaled(factor);
    const bool shaped = verb == Verb::copy && factor == 1 && types[0].dtype == types[1].dtype &&
                        rank < 5 && chosen < 3 && random.one_in(2);
    const Scene scene(space(), verb, sides);
    scene.run(shaped ? Options{.teams = random.below(4), .team_size = random.pick({1, 96, 512})}
                     : Options{},
              random.one_in(4));
    ASSERT_TRUE(scene.holds_result()) << trace;
  }

  [[nodiscard]] Scene gather(const Extents& list, Dtype type = Dtype::i32) const {
    return {
        space(),
        Verb::copy,
        {{right(Dtype::f32, {std::ssize(list), 3})}, {right(Dtype::f32, {10, 3}), 0, list, type}}};
  }
};

TEST_P(Taken, CopiesAnyElements) {
  Random random(1);
  for (int k = 0; k < cases(400) && !HasFailure(); ++k) {
    const Element element =
        random.one_in(3) ? Element(random.between(1, 48)) : random.pick(word_types);
    check_random(random, Verb::copy, {element, element});
  }
}

TEST_P(Taken, ConvertsScalesAndFills) {
  Random random(2);
  for (int k = 0; k < cases(100) && !HasFailure(); ++k) {
    const Dtype type = random.pick(number_types);
    check_random(random, Verb::copy, {type, random.pick(real_types)},
                 random.pick({1.0, -2.5, 0.0}));
    check_random(random, Verb::fill, {type, type});
  }
}

TEST_P(Taken, TakesEveryVerb) {
  Random random(3);
  for (int k = 0; k < cases(200) && !HasFailure(); ++k) {
    const Dtype type = random.pick(add_types);
    check_random(random, random.one_in(2) ? Verb::add : random.pick(binary_verbs),
                 {type, type, random.one_in(5) ? Dtype::f32 : type},
                 random.pick({1.0, 1.0, 3.0, 0.0}));
  }
}

TEST_P(Taken, LongListsInEveryPairOfLayouts) {
  Random random(4);
  for (int k = 0; k < 16; ++k) {
    const bool scatters = (k & 1) != 0;
    const Extents extents{100'003, 3};
    Side listed = random_side(random, Dtype::f32, extents, 0, scatters);
    if ((k & 8) != 0) std::ranges::sort(listed.list);
    listed.whole = ((k & 2) != 0 ? left : right)(Dtype::f32, listed.whole.extents);
    const Side plain{((k & 4) != 0 ? left : right)(Dtype::f32, extents)};
    const Scene scene(space(), Verb::copy, {scatters ? listed : plain, scatters ? plain : listed});
    scene.run();
    EXPECT_TRUE(scene.holds_result()) << k;
  }
}

TEST_P(Taken, NegativeIndicesCanCountFromTheEnd) {
  Scene scene = gather({-1, 0, -10, 9});
  scene.lists[1].from_end = true;
  scene.run({}, true);
  EXPECT_TRUE(scene.holds_result());
}

TEST_P(Taken, AnIndexOutOfRangeIsRefusedWithNothingWritten) {
  for (const std::int64_t index : {10LL, -1LL, 1LL << 32, -0x7fffffffffffffffLL - 1}) {
    const Scene scene = gather({1, 2, index, 3}, Dtype::i64);
    EXPECT_TRUE(throws_naming({std::to_string(index), "src", "[0, 10)"},
                              [&] { scene.run({}, space().on_device()); }));
    EXPECT_TRUE(scene.is_untouched());
  }
  Scene unsigned_list = gather({-1}, Dtype::u64);
  unsigned_list.lists[1].from_end = true;
  EXPECT_TRUE(throws_naming({"18446744073709551615"}, [&] { unsigned_list.run({}, true); }));
}

TEST_P(Taken, AnIndexOutOfRangeStopsAQueuedCallOnAGpu) {
  if (!space().on_device()) GTEST_SKIP() << "a CPU throws";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(gather({1, 77, 3}).run(), "index .*out of range");
}

TEST_P(Taken, APromiseOfUniqueIndicesCanBeVerified) {
  for (const std::int64_t extent : {10, 10000}) {
    const Scene scene(space(), Verb::copy,
                      {{right(Dtype::u8, {extent}), 0, {4, 7, 2, 7}}, {right(Dtype::u8, {4})}});
    EXPECT_TRUE(throws_naming({"dst", "7", "twice"}, [&] { scene.run({}, true); }));
    EXPECT_TRUE(scene.is_untouched());
  }
}

TEST_P(Taken, MistakesAreRefused) {
  const auto refuses = [&](const char* word, const auto& spoil, const Options& options = {}) {
    Scene scene = gather({0, 1, 2, 3, 4, 5, 6, 7, 9, 8});
    spoil(scene.call.arrays[0], scene.call.arrays[1], scene.lists[1]);
    EXPECT_TRUE(throws_naming({word}, [&] { scene.run(options); }));
    EXPECT_TRUE(scene.is_untouched());
  };
  const Memory beyond = space().on_device() ? Memory::host : Memory::device;
  using List = detail::IndexList;
  refuses("overlap", [](Array& dst, Array& src, List&) { src = dst; });
  refuses("list of src overlap",
          [](Array& dst, Array&, List& list) { list.data = static_cast<std::byte*>(dst.data); });
  refuses("extents differ", [](Array&, Array&, List& list) { --list.count; });
  refuses("empty", [](Array&, Array& src, List&) { src.extents[0] = 0; });
  refuses("can't cross", [&](Array& dst, Array&, List&) { dst.memory = beyond; });
  refuses("list of src is in", [&](Array&, Array&, List& list) { list.memory = beyond; });
  refuses("takes no kernel", [](Array&, Array&, List&) {}, {.kernel = Kernel::tiled});
}

RESTRIDE_ON_EVERY_SPACE(Taken);

/// Only the bytes that are listed are ever touched.
TEST(Large, ListsReachPastFourGigabytes) {
  const std::int64_t size = (std::int64_t{1} << 32) + 4096;
  for (const std::string& name : space_names()) {
    if (available_bytes(default_memory()) < static_cast<std::uint64_t>(size))
      GTEST_SKIP() << "memory is short";
    const auto space = make_space(name);
    const Memory memory = space->memory();
    const Allocation wide(memory, size);
    const Allocation small(memory, 64);
    // Either the indices pass 32 bits, or only their products with the stride do.
    for (const std::int64_t stride : {1, 1024}) {
      const std::array<std::int64_t, 3> indices{size / stride - 1, 5, (size / 2 + 1024) / stride};
      const Bytes values{std::byte{11}, std::byte{22}, static_cast<std::byte>(stride % 5)};
      const Array whole = Layout{Dtype::u8, {size / stride}, {stride}}.at(wide.data(), memory);
      const Array dense = right(Dtype::u8, {3}).at(small.data() + 32, memory);
      const auto list = detail::list_for(whole, 0, right(Dtype::i64, {3}).at(small.data(), memory));
      for (const Options& options : {Options{}, Options{.team_size = stride > 1 ? 32 : 0}}) {
        Bytes found(3);
        small.write(0, std::as_bytes(std::span(indices)));
        small.write(32, values);
        for (const std::int64_t index : indices)
          wide.write(index * stride, std::span(found).first(1));
        submit(space->executor(), {Verb::copy, 2, {whole, dense}}, {list}, options);
        space->fence();
        for (int k = 0; k < 3; ++k) wide.read(indices[k] * stride, std::span(found).subspan(k, 1));
        EXPECT_EQ(found, values) << name;
        small.write(32, Bytes(3));
        submit(space->executor(), {Verb::copy, 2, {dense, whole}}, {{{}, list}}, options);
        space->fence();
        small.read(32, found);
        EXPECT_EQ(found, values) << name;
      }
    }
  }
}

}  // namespace
}  // namespace restride::test
