// Bad operands throw an Error that names the values, before anything is written.
#include <limits>
#include <stdexcept>
#include <type_traits>

#include "support/expect_error.hpp"
#include "support/fixture.hpp"

namespace restride::test {
namespace {

static_assert(std::is_base_of_v<std::invalid_argument, Error>);

class Errors : public SpaceTest {
 protected:
  /// Spoils a valid call, and expects running and planning it to be refused alike.
  template <class Spoil>
  testing::AssertionResult refused(bool add, std::initializer_list<std::string> named,
                                   const Spoil& spoil) {
    Case spec{left(Dtype::f32, {17, 23, 29}), right(Dtype::f32, {17, 23, 29})};
    if (add) spec.addend = spec.src;
    Trial trial(spec, space().memory());
    Call call = trial.call();
    spoil(call);
    auto result = throws_naming(named, [&] { space().run(call, {}); });
    if (result) result = throws_naming(named, [&] { (void)space().plan(call, {}); });
    if (result && (!space().on_device() || default_memory() == Memory::device))
      result = throws_naming(named, [&] { run_blocking(call); });
    space().fence();
    return result ? trial.is_untouched() : result;
  }

  static constexpr bool in_copy = false;
  static constexpr bool in_add = true;
};

TEST_P(Errors, UnequalExtents) {
  EXPECT_TRUE(refused(in_copy, {"19"}, [](Call& call) { call.src.extents[1] = 19; }));
  EXPECT_TRUE(refused(in_copy, {"17", "23", "29"}, [](Call& call) { call.src.extents[1] = 0; }));
  EXPECT_TRUE(refused(in_copy, {}, [](Call& call) { call.src.rank = 2; }));
  EXPECT_TRUE(refused(in_add, {"11"}, [](Call& call) { call.addend->extents[2] = 11; }));
  EXPECT_TRUE(refused(in_copy, {"29", "17", "23"}, [](Call& call) { call.axes = {2, 0, 1}; }));
}

TEST_P(Errors, BadPermutations) {
  EXPECT_TRUE(refused(in_copy, {"1, 0"}, [](Call& call) { call.axes = {1, 0}; }));
  EXPECT_TRUE(refused(in_copy, {"0, 1, 1"}, [](Call& call) { call.axes = {0, 1, 1}; }));
  EXPECT_TRUE(refused(in_copy, {"0, 1, 3"}, [](Call& call) { call.axes = {0, 1, 3}; }));
  EXPECT_TRUE(refused(in_copy, {"0, 1, -4"}, [](Call& call) { call.axes = {0, 1, -4}; }));
  EXPECT_TRUE(refused(in_copy, {"0, 1, 2, 3"}, [](Call& call) { call.axes = {0, 1, 2, 3}; }));
  EXPECT_TRUE(refused(in_copy, {"4294967298"}, [](Call& call) { call.axes = {0, 1, 4294967298}; }));
  EXPECT_TRUE(refused(in_copy, {"0, 1, 2"}, [](Call& call) { call.axes = identity(1000); }));
  EXPECT_TRUE(refused(in_copy, {}, [](Call& call) { call.axes = Axes(); }));
}

TEST_P(Errors, MalformedArrays) {
  EXPECT_TRUE(
      refused(in_copy, {"-4"}, [](Call& call) { call.dst.extents[0] = call.src.extents[0] = -4; }));
  EXPECT_TRUE(refused(in_copy, {"33"}, [](Call& call) { call.dst.rank = call.src.rank = 33; }));
  EXPECT_TRUE(refused(in_copy, {"-1"}, [](Call& call) { call.dst.rank = call.src.rank = -1; }));
  EXPECT_TRUE(refused(in_copy, {"null"}, [](Call& call) { call.src.data = nullptr; }));
  EXPECT_TRUE(refused(in_copy, {}, [](Call& call) { call.dst.read_only = true; }));
  EXPECT_TRUE(refused(in_copy, {}, [](Call& call) { call.src.element_size = 2; }));
  EXPECT_TRUE(refused(in_copy, {}, [](Call& call) {
    call.dst.dtype = call.src.dtype = Dtype::opaque;
    call.dst.element_size = call.src.element_size = 0;
  }));
}

TEST_P(Errors, SizesThatOverflow) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  EXPECT_TRUE(refused(in_copy, {}, [](Call& call) { call.src.strides[0] = most; }));
  EXPECT_TRUE(refused(in_copy, {}, [](Call& call) { call.src.strides[0] = most / 32; }));
  EXPECT_TRUE(refused(in_copy, {}, [](Call& call) { call.src.strides[0] = -most - 1; }));
  EXPECT_TRUE(refused(in_copy, {}, [](Call& call) { call.src.stride_unit = most / 64; }));
  EXPECT_TRUE(refused(in_copy, {}, [](Call& call) {
    call.dst.extents = call.src.extents = {1LL << 32, 1LL << 32, 1};
    call.dst.strides = {1, 1LL << 32, 1};
    call.src.strides = {};
  }));
}

TEST_P(Errors, WrongTypes) {
  EXPECT_TRUE(refused(in_add, {"opaque"}, [](Call& call) {
    call.dst.dtype = call.src.dtype = call.addend->dtype = Dtype::opaque;
  }));
  EXPECT_TRUE(refused(in_copy, {}, [](Call& call) {
    call.dst.dtype = call.src.dtype = Dtype::opaque;
    call.src.element_size = 2;
  }));
}

TEST_P(Errors, AddAcrossMemorySpaces) {
  const Memory other = space().on_device() ? Memory::host : Memory::device;
  EXPECT_TRUE(refused(in_add, {}, [&](Call& call) { call.addend->memory = other; }));
}

RESTRIDE_ON_EVERY_SPACE(Errors);

TEST(MakeArray, DescribesItsArgumentsAndChecksTheirLengths) {
  float value = 0;
  const auto make = [&](const Extents& extents, const Extents& strides) {
    return make_array(&value, Dtype::f32, Memory::host, extents, strides);
  };
  const Array array = make({2, 3}, {4, 1});
  EXPECT_EQ(array.data, &value);
  EXPECT_EQ(array.element_size, sizeof value);
  EXPECT_EQ(array.rank, 2);
  EXPECT_EQ(array.extents[1], 3);
  EXPECT_EQ(array.strides[0], 4);
  EXPECT_FALSE(array.read_only);
  EXPECT_THROW(make({2, 3}, {1}), Error);
  EXPECT_THROW(make(Extents(33, 1), Extents(33, 1)), Error);
}

TEST(MakeArray, TakesOpaqueElementsAndConstPointers) {
  const std::array<char, 7> text{"abcdef"};
  std::array<char, 7> copied{};
  const Array src = make_array(text.data(), 3, Memory::host, Extents{2}, Extents{1});
  EXPECT_TRUE(src.read_only);
  run_blocking({make_array(copied.data(), 3, Memory::host, Extents{2}, Extents{1}), src});
  EXPECT_STREQ(copied.data(), "abcdef");
  EXPECT_TRUE(make_array(text.data(), Dtype::u8, Memory::host, {}, {}).read_only);
}

}  // namespace
}  // namespace restride::test
