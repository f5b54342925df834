// Plans made once and run many times.
#include <sstream>

#include "support/cases.hpp"
#include "support/fixture.hpp"

#include <restride/error.hpp>

namespace restride::test {
namespace {

class Plans : public PropertyTest {
 protected:
  void check_serves(const Plan& plan, const Case& spec) {
    Trial trial(spec, space().memory());
    space().execute(plan, trial.call());
    space().fence();
    EXPECT_TRUE(trial.holds_result()) << "plan: " << plan;
  }

  /// The operands that it is made for are gone by the time the plan runs.
  Plan plan_for(const Case& spec, const Options& options = {}) {
    return space().plan(Trial(spec, space().memory()).call(), options);
  }

  const Case transpose_{left(Dtype::f32, {70, 50}), right(Dtype::f32, {70, 50})};
};

TEST_P(Plans, ServeOtherOperandsAtAnyAlignment) {
  Random random(41);
  for (int i = 0; i < cases(120) && !HasFailure(); ++i) {
    Case spec = random_case(random, i % 20 == 0 ? 200'000 : small_count(random) / 2);
    const auto move = [&](std::int64_t most) {
      for (Layout* layout : {&spec.dst, &spec.src, spec.addend ? &*spec.addend : &spec.src}) {
        layout->start = layout->element.size * random.between(0, most);
      }
    };
    move(i % 2 == 0 ? 0 : 15);
    const std::vector<Plan> plans = plan_for(spec).candidates();
    for (const std::int64_t most : {0, 15, 15}) {
      move(most);
      check_serves(most == 0 ? plans.front() : random.pick(plans), spec);
    }
  }
}

TEST_P(Plans, KeepThePermutation) {
  const Case spec = dense_permute(Dtype::f16, {20, 31, 42}, {2, 0, 1});
  check_serves(plan_for(spec), spec);
}

TEST_P(Plans, MadeOutOfPlaceServeAnAddInPlace) {
  Case spec{transpose_.dst, transpose_.dst, transpose_.src};
  const Plan plan = plan_for(spec);
  spec.src_with_dst = true;
  check_serves(plan, spec);
}

TEST_P(Plans, MadeInPlaceServeOtherOperands) {
  Case copy{.dst = transpose_.dst, .src = transpose_.dst, .src_with_dst = true};
  const Plan copy_plan = plan_for(copy);
  copy.src_with_dst = false;
  check_serves(copy_plan, copy);

  Case add{transpose_.dst, transpose_.dst, transpose_.src, {}, true};
  const Plan add_plan = plan_for(add);
  add.src_with_dst = false;
  check_serves(add_plan, add);
}

TEST_P(Plans, RefuseOperandsThatDoNotMatch) {
  const Plan plan = plan_for(transpose_);
  const auto [dst, src] = std::pair{transpose_.dst, transpose_.src};
  for (const Case& other : {
           Case{dst.slice(1, 0, 49), src.slice(1, 0, 49)},
           Case{dst, src.slice(0, 0, 69)},
           Case{dst, right(Dtype::f32, {70, 51}).slice(1, 0, 50)},
           Case{src, src},
           Case{left(Dtype::f64, dst.extents), right(Dtype::f64, dst.extents)},
           Case{left(Dtype::f16, dst.extents), src},
           Case{left(Dtype::f32, {70, 50, 2}), right(Dtype::f32, {70, 50, 2})},
           Case{dst, src, src},
           Case{.dst = dst, .src = src, .src_with_dst = true},
       }) {
    // Trial's own loop needs equal extents, so the source is narrowed after it has run.
    Case whole = other;
    whole.src.extents = whole.dst.extents;
    Trial trial(whole, space().memory());
    Call call = trial.call();
    call.src.extents[0] = other.src.extents[0];
    EXPECT_THROW(space().execute(plan, call), Error) << other;
    space().fence();
    EXPECT_TRUE(trial.is_untouched());
  }
}

TEST_P(Plans, WriteNothingWhenMadeAndPrintOneLine) {
  Trial trial(transpose_, space().memory());
  const Plan plan = space().plan(trial.call(), {.kernel = Kernel::tiled});
  space().fence();
  EXPECT_TRUE(trial.is_untouched());
  std::ostringstream printed;
  printed << plan;
  EXPECT_EQ(printed.str(), to_string(plan));
  EXPECT_NE(printed.str().find("tiled"), std::string::npos) << plan;
  EXPECT_EQ(printed.str().find('\n'), std::string::npos) << plan;
}

TEST_P(Plans, PrintEveryLaunch) {
  // Planning never looks through the addresses, so the arrays may claim more than they have.
  Trial trial(transpose_, space().memory());
  Call call = trial.call();
  constexpr std::int64_t side = 40'000;
  for (Array* array : {&call.dst, &call.src}) array->extents[0] = array->extents[1] = side;
  call.dst.strides[1] = side;
  call.src.strides[0] = call.src.strides[1] = 0;
  call.src.data = static_cast<std::byte*>(call.dst.data) - sizeof(float);
  const Plan plan = space().plan(call, {.kernel = Kernel::indexed});
  EXPECT_TRUE(to_string(plan).starts_with("indexed: 4-byte words")) << plan;
  EXPECT_NE(to_string(plan).find("; then indexed: 4-byte words"), std::string::npos) << plan;
}

TEST_P(Plans, OnACpuKeepToItsOwnKernelsUnlessAnotherIsNamed) {
  if (space().on_device()) GTEST_SKIP() << "this is not a CPU";
  for (const Options& options : {Options{}, Options{.teams = 1}, Options{.team_size = 64}}) {
    for (const Plan& plan : plan_for(transpose_, options).candidates()) {
      EXPECT_EQ(plan.kernel(), Kernel::blocked) << plan;
    }
  }
  const Case large{left(Dtype::f32, {700, 500}), right(Dtype::f32, {700, 500})};
  EXPECT_TRUE(to_string(plan_for(large, {.teams = 1})).ends_with(" 1 thread"));
}

TEST_P(Plans, CandidatesStartWithThePlanAndKeepItsOverrides) {
  const Case spec{left(Dtype::f32, {700, 500}), right(Dtype::f32, {700, 500})};
  const Plan plan = plan_for(spec, {.kernel = Kernel::tiled, .teams = 9});
  const std::vector<Plan> candidates = plan.candidates();
  EXPECT_EQ(candidates.size() > 1, space().on_device());
  EXPECT_EQ(to_string(candidates.front()), to_string(plan));
  for (const Plan& candidate : candidates) {
    EXPECT_EQ(candidate.kernel(), Kernel::tiled) << candidate;
    EXPECT_EQ(candidate.teams(), 9) << candidate;
  }
}

TEST_P(Plans, TuningLeavesTheResultAndReturnsAWorkingPlan) {
  for (const Case& spec : {transpose_, dense_permute(Dtype::u8, {9, 40, 33}, {1, 2, 0}),
                           Case{transpose_.dst, transpose_.src, transpose_.dst}}) {
    Trial trial(spec, space().memory());
    const Plan tuned = space().tune(space().plan(trial.call(), {}), trial.call());
    EXPECT_TRUE(trial.holds_result());
    check_serves(tuned, spec);
    if (brief()) break;
  }
}

TEST_P(Plans, TuningRefusesAnAddInPlace) {
  Trial trial({transpose_.dst, transpose_.dst, transpose_.src, {}, true}, space().memory());
  EXPECT_THROW((void)space().tune(space().plan(trial.call(), {}), trial.call()), Error);
  EXPECT_TRUE(trial.is_untouched());
}

RESTRIDE_ON_EVERY_SPACE(Plans);

}  // namespace
}  // namespace restride::test
