// One plan on other arrays, against the same entries run one by one on those.
#include "support/cases.hpp"
#include "support/expect_error.hpp"
#include "support/fixture.hpp"
#include "support/lowered.hpp"

namespace restride::test {
namespace {

using Bytes = std::vector<std::byte>;
using Arrays = std::vector<Array>;

class Parameters : public SpaceTest {
 protected:
  /// No element is touched before a run, so the parameters need no memory.
  [[nodiscard]] Array nowhere(const Layout& layout, std::intptr_t number = 1) const {
    return layout.at(reinterpret_cast<std::byte*>(number << 40), space().memory());
  }
  [[nodiscard]] Array here(const Layout& layout, std::int64_t bytes = 0) const {
    return layout.at(memory_.data() + bytes, space().memory());
  }

  void execute(const BatchPlan& plan, const Arrays& arguments) const {
    submit(space().executor(), plan, arguments);
  }

  /// What the memory holds after `work`, from the same start each time.
  template <class Work>
  [[nodiscard]] Bytes after(const Work& work) const {
    Bytes bytes(memory_.size());
    // No NaN in any type.
    for (std::size_t k = 0; k < bytes.size(); ++k) bytes[k] = std::byte((k * k / 7 + k) % 59 + 1);
    memory_.write(0, bytes);
    work();
    space().fence();
    memory_.read(0, bytes);
    return bytes;
  }

  const Allocation memory_{space().memory(), 1 << 20};
};

TEST_P(Parameters, MoveTheirOperandsToArgumentsOfAnyAlignment) {
  Random random(270);
  for (int i = 0; i < cases(60) && !HasFailure(); ++i) {
    const Dtype dtype = random.pick(add_types);
    const Extents extents{6, random.between(1, 40), random.between(1, 40)};
    const Layout field =
        random.one_in(2)
            ? dense(dtype, extents, random_order(random, 3))
            : right(dtype, {6, 41, 41}).slice(1, 0, extents[1]).slice(2, 1, 1 + extents[2]);
    const Layout spare = left(dtype, {2, extents[1], extents[2]});
    const std::int64_t room = 200'000;
    const auto calls = [&](const auto& in_u, const auto& in_v) {
      const auto plane = [&](int k) { return field.slice(0, k, k + 1); };
      const auto fixed = [&](int k) { return here(spare.slice(0, k, k + 1), 4 * room); };
      return std::vector<Call>{{in_u(plane(0)), in_v(plane(4).flipped(2))},
                               {in_v(plane(5)), in_u(plane(1).scaled(2))},
                               {in_u(plane(2)), in_u(plane(2)), fixed(0)},
                               {.dst = in_u(plane(2)),
                                .src = in_v(plane(3)),
                                .addend = in_u(plane(2)),
                                .verb = Verb::maximum},
                               {in_u(plane(3)), in_v(plane(0).scaled(0))},
                               {fixed(1), in_v(plane(1))}};
    };
    detail::BatchList batch(Arrays{nowhere(field, 1), nowhere(field, 2)});
    for (const Call& call : calls([&](const Layout& part) { return nowhere(part, 1); },
                                  [&](const Layout& part) { return nowhere(part, 2); })) {
      batch.append(lowered(call));
    }
    const BatchPlan plan =
        space().plan(batch, {.kernel = i % 2 == 0 ? Kernel::automatic : Kernel::tiled});
    for (const std::int64_t step : {std::int64_t{32}, field.unit, std::int64_t{1}}) {
      const std::int64_t u = random.below(2) * room + random.below(9) * step;
      const std::int64_t v = (u < room ? room : 0) + random.below(9) * step;
      const Bytes expected = after([&] {
        for (const Call& call : calls([&](const Layout& part) { return here(part, u); },
                                      [&](const Layout& part) { return here(part, v); })) {
          space().run(call, {});
        }
      });
      EXPECT_TRUE(after([&] {
                    execute(plan, {here(field, u), here(field, v)});
                  }) == expected)
          << plan << field;
    }
  }
}

TEST_P(Parameters, RefuseArgumentsThatAreUnlikeThemOrShareWhatIsWritten) {
  const Layout line = right(Dtype::f32, {64});
  detail::BatchList batch(Arrays{nowhere(line, 1), nowhere(line, 2), nowhere(line, 3)});
  batch.append(lowered({nowhere(line, 1), nowhere(line, 2), here(line, 4096)}));
  batch.append(lowered({here(line, 8192), nowhere(line, 3)}));
  const BatchPlan plan = space().plan(batch, {});
  const Bytes untouched = after([] {});
  const auto refused = [&](std::initializer_list<std::string> words, const Arrays& arguments) {
    testing::AssertionResult result = testing::AssertionFailure();
    const Bytes bytes =
        after([&] { result = throws_naming(words, [&] { execute(plan, arguments); }); });
    return bytes == untouched ? result : testing::AssertionFailure() << "something was written";
  };
  const Array a = here(line);
  const Array b = here(line, 1024);
  EXPECT_TRUE(refused({"3 parameters", "0 arguments"}, {}));
  EXPECT_TRUE(refused({"argument 1", "f32", "i32"}, {a, here(right(Dtype::i32, {64}), 1024), b}));
  EXPECT_TRUE(refused({"argument 2", "(64)", "(63)"}, {a, b, here(line.slice(0, 0, 63), 1024)}));
  EXPECT_TRUE(refused({"argument 2", "(1)", "(-1)"}, {a, b, here(line.flipped(0), 1024)}));
  EXPECT_TRUE(
      refused({"argument 1", "pinned"}, {a, line.at(memory_.data() + 1024, Memory::pinned), b}));
  EXPECT_TRUE(refused({"argument 1", "scaled"}, {a, here(line.scaled(2), 1024), b}));
  EXPECT_TRUE(refused({"argument 0", "argument 1", "overlap"}, {a, here(line, 252), b}));
  EXPECT_TRUE(refused({"argument 0", "fixed"}, {here(line, 4000), b, b}));
  EXPECT_TRUE(refused({"argument 2", "fixed"}, {a, b, here(line, 8444)}));
  Array constant = a;
  constant.read_only = true;
  EXPECT_TRUE(refused({"argument 0", "read-only"}, {constant, b, b}));
  // What is only read may be shared.
  EXPECT_FALSE(refused({}, {b, constant, a}));
  EXPECT_FALSE(refused({}, {a, here(line, 4096), b}));
}

TEST_P(Parameters, MayInterleaveWithEachOtherAndWithFixedOperands) {
  const auto component = [](int k) { return right(Dtype::i32, {50, 3}).slice(1, k, k + 1); };
  detail::BatchList batch(Arrays{here(component(0)), here(component(1))});
  batch.append(lowered({here(component(0)), here(component(1)), here(component(2))}));
  const BatchPlan plan = space().plan(batch, {});
  EXPECT_EQ(after([&] {
              execute(plan, {here(component(1)), here(component(0))});
            }),
            after([&] {
              space().run({here(component(1)), here(component(0)), here(component(2))}, {});
            }));
  EXPECT_TRUE(throws_naming({"fixed"}, [&] {
    execute(plan, {here(component(2)), here(component(0))});
  }));
  const Layout line = right(Dtype::i32, {6});
  EXPECT_TRUE(throws_naming({"in part", "parameter 0", "entry 1"}, [&] {
    batch.append(lowered({here(line, 4096), here(line)}));
  }));
}

TEST_P(Parameters, AreApartAndWithinTheLimit) {
  const Layout line = right(Dtype::f32, {64});
  EXPECT_TRUE(throws_naming({"parameter 0", "parameter 1", "overlap"}, [&] {
    const detail::BatchList batch(Arrays{here(line), here(line, 128)});
  }));
  Arrays parameters;
  Arrays arguments;
  for (int k = 0; k < max_parameters; ++k) {
    parameters.push_back(nowhere(line, k + 1));
    arguments.push_back(here(line, 256 * k));
  }
  detail::BatchList batch(parameters);
  batch.append(lowered({parameters.back(), parameters.front()}));
  EXPECT_EQ(after([&] { execute(space().plan(batch, {}), arguments); }), after([&] {
              space().run({arguments.back(), arguments.front()}, {});
            }));
  parameters.push_back(here(line));
  EXPECT_TRUE(throws_naming({"33", "32"}, [&] { const detail::BatchList more(parameters); }));
}

RESTRIDE_ON_EVERY_SPACE(Parameters);

}  // namespace
}  // namespace restride::test
